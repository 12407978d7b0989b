"""A notebook that has run, as one HTML page that needs no other file."""

import json
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from trepsim import __version__

TEMPLATES = Environment(loader=PackageLoader("trepsim.site", "templates"), autoescape=True, trim_blocks=True)
TEMPLATES.globals.update(version=__version__)


@cache
def _exporter() -> Any:
    from nbconvert import HTMLExporter

    # The default template loads scripts from other sites.
    return HTMLExporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True, exclude_anchor_links=True
    )


def gather_opening(finding: Any) -> Any:
    """A finding's output, joined by those after it that hold only a cause, a lever, a link or a caveat."""
    opening = finding.parent
    for output in finding.find_all_next(class_="trepsim"):
        if output.select(":scope > :not(.reason, .see-also, .doubt)"):
            break
        opening.extend(list(output.children))
    return opening


class Page:
    def __init__(self, notebook: Any, kind: str, is_extra: bool, name: str = ""):
        """`kind` is the notebook's name, and `name` the page's own, which its downloads take."""
        for cell in notebook.cells:  # warnings carry local paths
            if cell.cell_type == "code":
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        self.body = BeautifulSoup(_exporter().from_notebook_node(notebook)[0], "html.parser")
        self.kind = kind
        self.is_extra = is_extra
        self._lift_finding()
        self._name_headings()
        for link in self.body.select("a.file[download]"):
            link["download"] = (name or kind) + Path(str(link["download"])).suffix
        self._drop_repeated_styles()

    def _drop_repeated_styles(self) -> None:
        styles = set()
        for style in self.body.select("style"):  # each output brings the same one
            if style.text in styles:
                style.decompose()
            else:
                styles.add(style.text)

    def _lift_finding(self) -> None:
        """A notebook comes to its answer at the end, and a page opens with it.

        The notebook's own introduction follows the first sentence, since it explains the words that the rest uses.
        """
        title = self.body.select_one("h1")
        finding = self.body.select_one(".trepsim > .finding")
        if title and finding:
            introduction = title.find_next_siblings()
            title.insert_after(gather_opening(finding))
            finding.insert_after(*introduction)

    def _name_headings(self) -> None:
        """As JupyterLab names them, so that a link such as `#Every-rule-set` works in both."""
        for heading in self.body.select("h1, h2, h3, h4, h5, h6"):
            heading["id"] = heading.text.replace(" ", "-")

    def text(self, selector: str) -> str:
        found = self.body.select_one(selector)
        return found.text.strip() if found else ""

    def downloads(self) -> dict[str, bytes]:
        """The files that the page's links hold, by name."""
        files = {}
        for link in self.body.select("a[download][href*=';base64,']"):
            _, _, content = str(link["href"]).partition(",")
            files[Path(str(link["download"])).name] = b64decode(content)
        return files

    def dossiers(self) -> list[dict[str, Any]]:
        """The settings of each dossier that the page links to."""
        return [json.loads(str(link["data-dossier"])) for link in self.body.select("a[data-dossier]")]

    def html(self) -> str:
        summary = {
            "kind": self.kind,
            "is_extra": self.is_extra,
            "title": self.text("h1") or self.kind,
            "game": self.text(".game"),
            "finding": self.text(".finding"),
            "description": self.text(".description"),
        }
        return TEMPLATES.get_template("page.html").render(
            body=Markup(self.body), summary=json.dumps(summary), **summary
        )
