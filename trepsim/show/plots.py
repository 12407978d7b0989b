"""The picture that goes with a replay."""

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html
from trepsim.show.figures import SIDES, THEME, finished


def timeline(rules: Rules, stats: pd.DataFrame, title: str) -> Html:
    """Each fighter's stats by round, in its side's colour."""
    with matplotlib.rc_context(THEME):
        drawing, dashes = Figure(), {"a": 0, "b": 0}
        grid = dict(zip(rules.stats, drawing.subplots(len(rules.stats), sharex=True, squeeze=False)[:, 0], strict=True))
        for (name, side), own in stats.groupby(["fighter", "side"], sort=False):
            for stat, axes in grid.items():
                rows, dash = own[own["stat"] == stat], ["-", "--", ":", "-."][dashes[str(side)] % 4]
                axes.step(rows["round"], rows["value"], dash, where="post", color=SIDES[str(side)], label=name)
                axes.set_title(stat)
                axes.locator_params(integer=True, nbins=6)
            dashes[str(side)] += 1
        axes.legend()
        return finished(drawing, title, "Round", "Points left")
