"""Running a notebook in this process, and reading what it shows."""

import ast
import re
from base64 import b64decode
from functools import cache
from unittest import mock

import matplotlib
import nbformat
from bs4 import BeautifulSoup
from conftest import ROOT

from trepsim.games import monitors
from trepsim.site.page import Page, gather_opening

matplotlib.use("svg")
GENERAL = ["grid", "dossier", "tweak", "survey", "worth", "encounters", "tournament", "tactics", "levels"]
REPORTS = [*GENERAL, "readings", "exhaustion", "poison", "defence", "characters", "questions", "choices", "good-play"]
REPORTS += ["rate", "armoury"]


class Run:
    """`names` are the notebook's variables at its end, and `page` is what its cells showed."""

    def __init__(self, name, folder=ROOT, **parameters):
        self.name, self.names = name, {}
        self.notebook = nbformat.read(folder / "notebooks" / f"{name}.ipynb", 4)
        with mock.patch("IPython.display.display", self._display), matplotlib.rc_context():
            for cell in (cell for cell in self.notebook.cells if cell.cell_type == "code"):
                self.cell = cell
                self._run(ast.parse(self.cell.source).body)
                if "parameters" in self.cell.metadata.get("tags", ()):
                    self.names |= parameters
        shown = [output.data["text/html"] for cell in self.notebook.cells for output in cell.get("outputs", ())]
        self.page = BeautifulSoup(re.sub(r"<style>.*?</style>", "", "".join(shown), flags=re.DOTALL), "html.parser")

    def _run(self, statements):
        last = statements.pop().value if isinstance(statements[-1], ast.Expr) else ast.Constant(None)
        exec(compile(ast.Module(statements, []), self.cell.id, "exec"), self.names)
        if (shown := eval(ast.unparse(last), self.names)) is not None:
            self._display(shown)

    def _display(self, shown):
        self.cell.outputs.append(nbformat.v4.new_output("display_data", {"text/html": shown._repr_html_()}))

    @property
    def finding(self):
        return self.page.select_one(".finding").text

    @property
    def opening(self):
        """The finding, and all that the page lifts to its top with it."""
        opening = gather_opening(self.page.select_one(".finding"))
        return " ".join(part.text for part in opening.select(".finding, .finding ~ *"))

    @property
    def text(self):
        return self.page.get_text(" ")

    @property
    def pictures(self):
        return [b64decode(image["src"].partition(",")[2]).decode() for image in self.page.select("img")]

    def rows(self, heading):
        """Of the last table with this heading, each as heading: text."""
        table = [table for table in self.page.select(".table") if table.find("th", string=heading)][-1]
        titles = [title.text for title in table.select("th")]
        return [dict(zip(titles, (cell.text for cell in row), strict=True)) for row in table.select("tbody tr")]

    def publish(self, path):
        path.write_text(Page(self.notebook, self.name, False, path.stem).html(), "utf-8")
        return path


def few_builds():
    """Within this, Monitors has a fiftieth of its builds, since thousands take seconds."""
    few = monitors.builds().query("Learning == 5 and Perception in (5, 10)").reset_index(drop=True)
    return mock.patch.object(monitors, "builds", return_value=few)


@cache
def usual(name):
    """A notebook on its own rules, with just enough fights to come to a conclusion."""
    if name == "rate":  # whose own bestiary takes many seconds
        return Run(name, rules=ROOT / "tests" / "cases" / "small-bestiary.toml", fights=40_000)
    with few_builds():
        return Run(name, fights={"grid": 500, "readings": 500, "poison": 100_000}.get(name, 4_000))


def assert_is_clean(run):
    """Nothing that a reader sees is a missing value, or a word of the rule format."""
    assert not re.search(r"(?<!--set )\b(nan|None|[Ss]ide [ab]|params?|fields?)\b", run.text + "".join(run.pictures))
