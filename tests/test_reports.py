"""What the pages say, and how make keeps them up to date."""

import html
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from base64 import b64decode

import nbformat
import pandas as pd
import pytest
from conftest import ROOT, case

import trepsim
from trepsim.games.monitors.report import MonitorsReport
from trepsim.games.trep.reports.defence import DefenceReport
from trepsim.games.trep.reports.exhaustion import ExhaustionReport
from trepsim.games.trep.reports.poison import PoisonReport
from trepsim.games.trep.reports.readings import ReadingsReport
from trepsim.show.dossier import Dossier
from trepsim.show.encounters import EncountersReport
from trepsim.show.grid import GridReport
from trepsim.show.tweak import TweakReport
from trepsim.study.blows import blow_by_blow

GENERAL = ["grid", "dossier", "tweak", "worth", "encounters"]


def words(part):
    return html.unescape(re.sub(r"<[^>]*>", " ", part.markup))


def run_cells(notebook, **parameters):
    """A notebook from top to bottom in this process, and what its cells show."""
    names, shown = {}, []
    for cell in nbformat.read(ROOT / "notebooks" / f"{notebook}.ipynb", 4).cells:
        if "parameters" in cell.metadata.get("tags", ()):
            exec(cell.source, names)
            names |= parameters
        elif cell.cell_type == "code":
            *statements, last = cell.source.split("\n")
            exec("\n".join(statements), names)
            shown.append(eval(last, names).markup)
    return "".join(shown)


def pictures(markup):
    return [b64decode(data).decode() for data in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', markup)]


@pytest.mark.parametrize("notebook", GENERAL)
@pytest.mark.parametrize("rules", ["monitors", "examples/d20", "examples/wounds"])
def test_the_general_notebooks_suit_any_game(notebook, rules):
    page = run_cells(notebook, rules=rules, fights=500)
    assert pictures(page)
    assert not re.search(r"\bnan\b|None", re.sub(r"<[^>]*>", " ", page))
    assert "with seed 1" in page
    assert "Fighters pick targets" in page


@pytest.mark.parametrize("notebook", GENERAL)
@pytest.mark.parametrize(("settings", "fights"), [({"fields.armour": 50, "turn.max_rounds": 5}, 300), ({}, 1)])
def test_pages_cope_with_stalemates_and_single_fights(notebook, settings, fights):
    rules = trepsim.load("trep").tweak({"grid": False}).tweak({"grid.str_bonus": [0, 1]})
    page = run_cells(notebook, rules=rules, settings=settings, fights=fights)
    assert not re.search(r"\bnan\b", re.sub(r"<[^>]*>", " ", page))


@pytest.mark.parametrize(
    ("report", "before", "settings", "after"),
    [
        (Dossier, "The fight is fair", {"str_bonus": 0}, "favours DEX fighter"),
        (TweakReport, "stamina 0 → 1", {"str_bonus": 0}, "wins less often"),
        (EncountersReport, "one more DEX fighter makes it", {"str_bonus": 0}, "Against just DEX fighter"),
        (ExhaustionReport, "helps DEX fighter", {"fighters.dex.END": 1}, "helps STR fighter"),
        (DefenceReport, "it takes 1 free shot", {"str_bonus": 0}, "no edge for free shots"),
    ],
)
def test_findings_follow_the_rules(report, before, settings, after):
    first, second = (words(report("trep", given, 40_000).finding()) for given in ({}, settings))
    assert (before in first, after in first, after in second) == (True, False, True)


@pytest.mark.parametrize(
    ("report", "rules", "settings"),
    [
        (ReadingsReport, "trep", {"fields.armour": 1}),
        (PoisonReport, "trep", {"str_bonus": 5}),
        (MonitorsReport, "monitors", {"training": 2}),
    ],
)
def test_the_studies_findings_are_computed(report, rules, settings):
    first, second = (
        re.search('class="finding">(.*?)<', report(rules, given, 400).finding().markup)[1] for given in ({}, settings)
    )
    assert first != second


def test_the_grid_opens_with_its_count_and_its_largest_doubt():
    report = GridReport("trep", {"str_stamina": 0, "dex_cap": 1, "dex_crit": 0}, 50_000)
    opening = words(report.finding())
    assert f"Under our assumed rules, {(report.cells.verdict == 'fair').sum()} of 36 rule sets are fair" in opening
    assert re.search(r"47\.7% .* we have 3\d\.\d% .*: they do not match", opening)
    assert "a fit, not a confirmation" in opening
    assert not report.finalists.wins_a.equals(10 * report.ranked.wins_a.head(5))
    assert "Every fair rule set has STR damage bonus (st) at 1" in words(report.heatmap())
    lopsided = GridReport("trep", {"fighters.dex.armour": 3}, 2_000, axes={"str_crit": "0..2"})
    assert "3 favouring DEX fighter" in words(lopsided.finding())


def test_how_a_scripted_fight_feels():
    script = {"exhaustion": False, "fighters": {"str": {"DEX": 8, "END": 6}}}
    script["weapons"] = {"heavy": {"hit": "round == 1", "damage": 15}, "light": {"hit": "round == 3", "damage": 30}}
    sample = blow_by_blow(case("trep-sevens", script), 300, 1)
    assert sample.fights.drop_duplicates().to_numpy().tolist() == [["b", True, 6, 1, 1, 4]]
    assert sample.attacks.groupby("weapon").damage.sum().to_dict() == {"heavy": 4_500, "light": 9_000}


@pytest.mark.parametrize("name", ["<script>", "=1+1", "$x$", "Épée 剣"])
def test_a_designers_text_stays_text(name):
    rules = trepsim.load("examples/starter").tweak(
        {"name": name, "weapons": {name: {"damage": "1d6"}}, "about.plate.label": name}
    )
    page = run_cells("worth", rules=rules, fights=200)
    assert "<script>" not in page
    assert f'class="game">{html.escape(name)}<' in page
    assert all(f">{html.escape(name)}</text>" in picture for picture in pictures(page))
    exported = b64decode(re.search(r'base64,([^"]+)" download="[^"]+csv"', page)[1]).decode("utf-8-sig")
    assert f",{name}," in exported.replace("'=", "=")
    assert not re.search("(^|,)=", exported, re.MULTILINE)


def test_notebooks_are_stored_without_outputs():
    cells = [cell for path in (ROOT / "notebooks").glob("*.ipynb") for cell in json.loads(path.read_text())["cells"]]
    assert cells
    assert not any(cell.get("outputs") for cell in cells)


def test_init_overwrites_nothing(command, tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    status, _, errors = command("init", tmp_path)
    assert (status, "Makefile is there already" in errors, os.listdir(tmp_path)) == (2, True, ["Makefile"])


@pytest.mark.parametrize("base", ["trep", "trep/variants/fire", "examples/pool"])
def test_init_from_a_built_in(command, tmp_path, base):
    assert command("init", tmp_path / "My game", "--from", base)[0] == 0
    assert not trepsim.load(tmp_path / "My game" / "data" / "My-game.toml").differences(trepsim.load(base))


@pytest.mark.slow
def test_notebook_parameters_as_people_type_them(command, tmp_path):
    given = ["-p", 'axes={ str_bonus = "[0,1,2]" }', "-p", "fights=1e3", "--to", tmp_path]
    assert command("report", "trep", "--notebook", "grid", *given)[0] == 0
    cells = pd.read_csv(tmp_path / "trep-grid.csv")
    assert (cells.str_bonus.tolist(), set(cells.fights)) == ([0, 1, 2], {1_000})
    before = (tmp_path / "trep-grid.html").read_bytes()
    status, _, errors = command(
        "report", "trep", "--notebook", "grid", "--set", "exhaustion.pause=1d(dex_cap)!", *given
    )
    assert (status, "never stops" in errors, (tmp_path / "trep-grid.html").read_bytes()) == (2, True, before)


@pytest.mark.slow
def test_a_dossier_of_every_cell(command, tmp_path):
    assert (
        command("report", "trep", "--every-cell", "--axis", "str_bonus=0..2", "--fights", 300, "--to", tmp_path)[0] == 0
    )
    pages = {"index", "trep-dossier", "trep-dossier-str_bonus-0", "trep-dossier-str_bonus-2"}
    assert {path.stem for path in tmp_path.glob("*.html")} == pages


@pytest.mark.slow
def test_make_rebuilds_only_what_an_edit_affects(tmp_path):
    subprocess.run([sys.executable, "-m", "trepsim", "init", tmp_path / "game"], check=True)
    project, make = tmp_path / "game", ["make", "-j4", "FIGHTS=300"]
    options = {"cwd": project, "text": True, "stdout": subprocess.PIPE, "env": os.environ | {"MAKEFLAGS": ""}}

    def stale(*more):
        plan = subprocess.run([*make, "--dry-run", *more], check=True, **options).stdout
        return sorted(re.findall(r"data/(\S+).toml --notebook (\w+)", plan))

    (project / "data" / "tough.toml").write_text('extends = "game.toml"\nfighters.knight.HP = 20')
    interrupted = subprocess.Popen(make, start_new_session=True, **options)
    interrupted.stdout.readline()
    os.killpg(interrupted.pid, signal.SIGINT)
    assert interrupted.wait(60)
    time.sleep(1)
    assert all(page.read_text().rstrip().endswith("</html>") for page in (project / "reports").glob("*.html"))

    subprocess.run(make, check=True, **options)
    assert stale() == []
    (project / "notebooks" / "worth.ipynb").touch()
    assert stale() == [("game", "worth")]
    shutil.copy(project / "data" / "tough.toml", project / "data" / "new.toml")
    assert stale() == [("game", "worth"), ("new", "dossier"), ("new", "tweak")]
    (project / "data" / "game.toml").touch()
    assert ("tough", "tweak") in stale()
    assert len(stale("SEED=2")) == 8
