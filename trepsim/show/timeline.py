"""The picture that goes with a replay."""

from itertools import cycle, product

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html
from trepsim.show.charts import SIDES, THEME, finished
from trepsim.show.story import fighter_labels

DASHES = ["-", "--", ":", "-.", (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 4)), (0, (4, 5))]
MARKERS = ["", "o", "s", "^", "D", "x", "v"]  # with the dashes, enough for each of a side's fighters to differ


def timeline(rules: Rules, stats: pd.DataFrame, title: str) -> Html:
    """Each fighter's stats by round, in its side's colour."""
    labels = fighter_labels(rules)
    with matplotlib.rc_context(THEME):
        drawing = Figure()
        panels = drawing.subplots(len(rules.stats), sharex=True, squeeze=False)[:, 0]
        looks = {side: cycle(product(MARKERS, DASHES)) for side in "ab"}
        for (name, side), own in stats.groupby(["fighter", "side"], sort=False):
            marker, dashes = next(looks[str(side)])
            look = {"linestyle": dashes, "marker": marker, "markersize": 4, "color": SIDES[str(side)]}
            for stat, axes in zip(rules.stats, panels, strict=True):
                rows = own[own["stat"] == stat]
                axes.step(rows["round"], rows["value"], where="post", label=labels[str(name)], **look)
                axes.set_title(stat)
                axes.locator_params(integer=True, nbins=6)
        axes.legend()
        return finished(drawing, title, "Round", "Points left")
