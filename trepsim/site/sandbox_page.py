"""The sandbox's page."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from trepsim import limits
from trepsim.arguments.options import FIGHTS, SEED, TOLERANCE
from trepsim.engine.browser import modules
from trepsim.engine.plan import Cell
from trepsim.engine.totals import measures_of
from trepsim.estimates import measures, statistics
from trepsim.rules.reading import FORMAT
from trepsim.rules.rules import Rules
from trepsim.shipped import built_ins
from trepsim.site.page import TEMPLATES
from trepsim.workbench import SCRIPT, STYLE
from trepsim.workbench.answers import wording
from trepsim.workbench.form import Control
from trepsim.workbench.sandbox.controls import controls_in, sections_of
from trepsim.workbench.sandbox.spaces import spaces_of

MOST_FIGHTS = 1_000_000  # a page keeps a record of each under the published rules
INVITATION = "Move the sliders, and see what they do to the fight. It all runs in this page."


def sandbox(rules: Rules, fights: int = FIGHTS, seed: int = SEED, tolerance: float = TOLERANCE) -> str:
    sections = sections_of(rules)
    spaces, served = spaces_of(rules, controls_in(sections))
    for section in sections:
        section["controls"] = [control for control in section["controls"] if control in served]
    base = rules.source if rules.source in built_ins() else Path(rules.source).name
    game = {
        "form": {"sections": [section for section in sections if section["controls"]]},
        "variant": {"format": FORMAT, "extends": base, "name": f"{rules.name}, tweaked"},
        "wording": wording(rules, tolerance),
        "is_named": [f"matchup.{side}" in rules.about and rules.about[f"matchup.{side}"].label for side in "ab"],
        "fights": min(max(fights, FIGHTS), MOST_FIGHTS),
        "seed": str(seed),  # which may be too large for a number
        "constants": {
            "Z": statistics.Z,
            "SKEW": statistics.SKEW,
            "FEW_FIGHTS": statistics.FEW_FIGHTS,
            "UNBOUNDED": measures.UNBOUNDED,
            "FREAK": measures.FREAK,
        },
        "most_on_a_side": limits.SIDE,
        "measures": [(one.name, one.low, one.high, one.is_share) for one in measures_of(Cell(rules))],
        "spaces": spaces,
        "modules": modules(),
    }
    summary: dict[str, Any] = {
        "kind": "sandbox",
        "is_extra": False,
        "title": "Sandbox",
        "game": rules.name,
        "finding": INVITATION,
    }
    summary["takes"] = {control["key"]: _values(control) for control in served}
    return TEMPLATES.get_template("sandbox.html").render(
        **summary,
        summary=json.dumps(summary),
        description=rules.description,
        data=htmlsafe_json_dumps(game),  # unlike the template's own filter, it keeps tables in order
        style=Markup(STYLE),
        script=Markup(SCRIPT + _script("host")),
        worker=Markup(_script("statistics", "kernel", "worker")),
    )


def _values(control: Control) -> dict[str, Any]:
    """What a link from another page may set a control to, so that the site shows no link that this page refuses."""
    if control["kind"] == "number":
        return {"range": control["range"]}
    if control["kind"] == "pick":
        return {"options": [value for value, _ in control["options"]]}
    return {}


def _script(*parts: str) -> str:
    return "\n".join((files("trepsim.workbench.sandbox") / f"{part}.js").read_text("utf-8") for part in parts)
