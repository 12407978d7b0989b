"""All that a sandbox's page holds: the game as plain data, the front end, and the worker that fights."""

from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.arguments.options import FIGHTS
from trepsim.engine.browser import modules
from trepsim.engine.cells import Cell
from trepsim.estimates import measures, statistics
from trepsim.rules.reading import FORMAT
from trepsim.rules.rules import Rules
from trepsim.shipped import built_ins
from trepsim.words.sides import BY_PLACE
from trepsim.workbench import scripts
from trepsim.workbench.form import Control, Form, controls_in, labels_of
from trepsim.workbench.sandbox.controls import movable_controls, shown_sections
from trepsim.workbench.sandbox.spaces import compiled_for, described_measures
from trepsim.workbench.wording import matchup_in_words, wording

MOST_FIGHTS = 1_000_000  # a page keeps a record of each under the published rules
CONSTANTS = {
    "Z": statistics.Z,
    "SKEW": statistics.SKEW,
    "FEW_FIGHTS": statistics.FEW_FIGHTS,
    "UNBOUNDED": measures.UNBOUNDED,
    "FREAK": measures.FREAK,
}
ABOUT_FORMULAS = (
    "This page can't change a formula. To change one, press Download as a variant, "
    "and edit that file or open it in trepsim's lab."
)


def page_script() -> str:
    return scripts.front_end("sandbox", "requests", "sharing", "host")


def worker_script() -> str:
    return scripts.joined("sandbox", "statistics", "tallies", "kernel", "worker")


def game_data(rules: Rules, fights: int, seed: int, tolerance: float) -> dict[str, Any]:
    base = rules.source if rules.source in built_ins() else Path(rules.source).name
    return {
        "scenarios": {"": _fight_data(rules, tolerance)},
        "scenario_key": "@scenario" if "scenario" in rules.params else "scenario",  # in an address
        "variant": {"format": FORMAT, "extends": base, "name": f"{rules.name}, tweaked"},
        "fights": min(max(fights, FIGHTS), MOST_FIGHTS),
        "seed": str(seed),  # which may be too large for a number
        "constants": CONSTANTS,
        "most_on_a_side": limits.SIDE,
        "sides_by_place": list(BY_PLACE.values()),
        "modules": modules(),
    }


def linkable_settings(game: dict[str, Any]) -> dict[str, Any]:
    """What a link from another page may set each control to, so that the site shows no link that this page refuses."""
    controls = controls_in(game["scenarios"][""]["form"]["sections"])
    return {control["key"]: _allowed(control) for control in controls if control["kind"] in ("number", "pick")}


def _allowed(control: Control) -> dict[str, Any]:
    if control["kind"] == "number":
        return {"range": control["range"]}
    return {"options": [option["value"] for option in control["options"]]}


def _fight_data(rules: Rules, tolerance: float) -> dict[str, Any]:
    form = Form(rules)
    sections = form.sections()
    compiled = compiled_for(rules, movable_controls(rules, sections), is_brief=False)
    live = [control | {"toml": control["path"].toml} for control in compiled.live]
    return {
        "form": {
            "sections": shown_sections(rules, sections, live, compiled.idle),
            "notes": {"Weapons": ABOUT_FORMULAS},
            "scenarios": [],
            "matchup": f"The published fight is {matchup_in_words(rules)}.",
        },
        "labels": {"fighters": labels_of(rules, "fighters", form.in_play.fighters)},
        "wording": wording(rules, tolerance),
        "measures": described_measures(Cell(rules)),
        "spaces": compiled.spaces,
        "ignores": [],
    }
