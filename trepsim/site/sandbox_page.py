"""The sandbox's page."""

import json

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from trepsim.arguments.options import FIGHTS, SEED, TOLERANCE
from trepsim.rules.rules import Rules
from trepsim.site.page import TEMPLATES
from trepsim.workbench import scripts
from trepsim.workbench.sandbox.contents import game_data, linkable_settings

INVITATION = "Move the sliders, and see what they do to the fight. It all runs in this page."


def sandbox(rules: Rules, fights: int = FIGHTS, seed: int = SEED, tolerance: float = TOLERANCE) -> str:
    game = game_data(rules, fights, seed, tolerance)
    summary = {
        "kind": "sandbox",
        "is_extra": False,
        "title": "Sandbox",
        "game": rules.name,
        "finding": INVITATION,
        "takes": linkable_settings(game),
    }
    return TEMPLATES.get_template("sandbox.html").render(
        **summary,
        summary=json.dumps(summary),
        description=rules.description,
        seed=seed,
        data=htmlsafe_json_dumps(game),  # unlike the template's own filter, it keeps tables in order
        style=Markup(scripts.STYLE),
        script=Markup(scripts.SANDBOX),
        worker=Markup(scripts.WORKER),
    )
