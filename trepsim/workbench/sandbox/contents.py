"""A game as the plain data that a sandbox's page holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.arguments.options import FIGHTS
from trepsim.engine.browser import modules
from trepsim.engine.cells import Cell
from trepsim.estimates import measures, statistics
from trepsim.rules.files.reading import FORMAT
from trepsim.rules.rules import Rules
from trepsim.shipped import built_ins
from trepsim.words.sides import BY_PLACE
from trepsim.workbench.form import Control, Form, controls_in, labels_of
from trepsim.workbench.sandbox.controls import movable_controls, shown_sections
from trepsim.workbench.sandbox.spaces import compiled_for, described_measures
from trepsim.workbench.scenarios import OWN_FIGHT, scenario_menu
from trepsim.workbench.wording import matchup_in_words, wording

MOST_FIGHTS = 1_000_000  # a page keeps a record of each under the published rules
CONSTANTS = {
    "Z": statistics.Z,
    "SKEW": statistics.SKEW,
    "FEW_FIGHTS": statistics.FEW_FIGHTS,
    "UNBOUNDED": measures.UNBOUNDED,
    "FREAK": measures.FREAK,
}


def game_data(rules: Rules, fights: int, seed: int, tolerance: float) -> dict[str, Any]:
    base = rules.source if rules.source in built_ins() else Path(rules.source).name
    each = {scenario: _Fight(rules, scenario) for scenario in (OWN_FIGHT, *rules.scenarios)}
    every_control = [control for fight in each.values() for control in fight.compiled.live]
    return {
        "scenarios": {scenario: fight.data(tolerance, every_control) for scenario, fight in each.items()},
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
    controls = controls_in(game["scenarios"][OWN_FIGHT]["form"]["sections"])
    settings = {control["key"]: _allowed(control) for control in controls if control["kind"] in ("number", "pick")}
    scenarios = [name for name in game["scenarios"] if name != OWN_FIGHT]
    return settings | ({game["scenario_key"]: {"options": scenarios}} if scenarios else {})


def _allowed(control: Control) -> dict[str, Any]:
    if control["kind"] == "number":
        return {"range": control["range"]}
    return {"options": [option["value"] for option in control["options"]]}


class _Fight:
    """One scenario's part of the page. Only the game's own fight gets the extra programs that answer sooner."""

    def __init__(self, game: Rules, scenario: str):
        self.game = game
        self.form = Form(game, scenario)
        self.rules = self.form.rules
        self.sections = self.form.sections()
        movable = movable_controls(self.rules, self.sections)
        self.compiled = compiled_for(self.rules, movable, is_brief=scenario != OWN_FIGHT)

    def data(self, tolerance: float, every_control: Sequence[Control]) -> dict[str, Any]:
        rules = self.rules
        spaces, live, idle = self.compiled
        live = [one | {"toml": one["place"].toml, "setting": one["path"].short} for one in live]
        return {
            "form": {
                "sections": shown_sections(rules, self.sections, live, idle),
                "scenarios": scenario_menu(self.game),
                "matchup": f"The published fight is {matchup_in_words(rules)}.",
            },
            "labels": {"fighters": labels_of(rules, "fighters", self.form.in_play.fighters)},
            "wording": wording(rules, tolerance) | {"remarks": rules.cautions},
            "measures": described_measures(Cell(rules)),
            "spaces": spaces,
            "ignores": list(dict.fromkeys(one["key"] for one in every_control if self._ignores(one))),
        }

    def _ignores(self, control: Control) -> bool:
        """Whether a control of some scenario can make no difference to this one."""
        path = control["path"]
        if self.form.places.of(path) != control["place"] or any(one["path"] == path for one in self.compiled.idle):
            return True
        if path.param:
            return self.form.in_play.is_idle(path.param)
        return path[0] == "fighters" and path[1] not in self.rules.with_models(self.form.in_play.fighters)
