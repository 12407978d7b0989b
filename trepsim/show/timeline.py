"""The picture that goes with a replay."""

from itertools import cycle

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html
from trepsim.show.charts import SIDES, THEME, finished

DASHES = ["-", "--", ":", "-.", (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 4)), (0, (4, 5))]  # within a side


def timeline(rules: Rules, stats: pd.DataFrame, title: str) -> Html:
    """Each fighter's stats by round, in its side's colour."""
    with matplotlib.rc_context(THEME):
        drawing = Figure()
        panels = drawing.subplots(len(rules.stats), sharex=True, squeeze=False)[:, 0]
        dashes = {side: cycle(DASHES) for side in "ab"}
        for (name, side), own in stats.groupby(["fighter", "side"], sort=False):
            look = {"linestyle": next(dashes[str(side)]), "color": SIDES[str(side)]}
            for stat, axes in zip(rules.stats, panels, strict=True):
                rows = own[own["stat"] == stat]
                axes.step(rows["round"], rows["value"], where="post", label=name, **look)
                axes.set_title(stat)
                axes.locator_params(integer=True, nbins=6)
        axes.legend()
        return finished(drawing, title, "Round", "Points left")
