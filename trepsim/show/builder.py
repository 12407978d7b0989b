"""A small form on a rating's page: pick fighters, and see their total and what it predicts."""

import json
import math
from importlib.resources import files

import numpy as np

from trepsim.estimates.costs import PAR
from trepsim.questions.rate.rating import Rating
from trepsim.show.blocks import Html, tag
from trepsim.words.keys import label
from trepsim.words.sentences import sentence
from trepsim.words.sides import side_name

SCRIPT = (files("trepsim.show") / "builder.js").read_text("utf-8")
SHARE_RATIOS = np.geomspace(0.2, 5, 201)
MEAN_RATIOS = np.geomspace(0.5, 1.6, 51)  # a mean's curve says little outside the totals that it was fitted to


def encounter_builder(rating: Rating) -> Html:
    """It begins with the file's own fight, as far as those fighters were rated."""
    scale = rating.curve.scale
    rules = rating.rules
    ratios = SHARE_RATIOS if scale.is_share else MEAN_RATIOS
    figure = f"{label(rules, rating.measure)} is"
    if rating.measure == "win_a":
        figure = "The first side wins" if scale.is_armies else sentence(f"{side_name(rules, 'a')} wins")
    fighters = sorted((one for one in rating.entries if one.kind == "fighter"), key=lambda one: one.name.lower())
    sides = {"First side": rules.matchup.a, "Second side": rules.matchup.b}
    data = {
        "fighters": [
            {
                "name": one.name,
                "cost": rating.summed[one.name],
                "listed": one.listed,
                "isTooStrong": math.isinf(one.cost_high),
                "isHarmless": one.is_harmless,
            }
            for one in fighters
        ],
        "sides": list(sides.items()) if scale.is_armies else [("The foes", rules.matchup.b)],
        "par": PAR,
        "most": rating.most,
        "listed": rating.listed,
        "bands": [(name, start) for name, start in rating.band_starts().items() if math.isfinite(start)],
        "curve": list(zip(ratios.tolist(), rating.curve.at(ratios).tolist(), strict=True)),
        "isShare": scale.is_share,
        "figure": figure,
    }
    form = tag("div", "The encounter builder needs JavaScript.", class_="builder", data_rating=json.dumps(data))
    return form + Html(f"<script>{{{SCRIPT}}}</script>")
