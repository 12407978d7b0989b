"""The kinds of picture that reports use. Each takes a tidy table, and a title that states its point.

A `value` is a column, with its interval in `_low` and `_high` if it has one. Win shares are drawn as percentages.
"""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, figure

# Okabe and Ito's colours for the sides, and Tol's for everything else: both safe for colour-blind readers.
SIDES = {"a": "#D55E00", "b": "#0072B2", "draw": "#777777", "unresolved": "#C4C4C4"}
OTHERS = ["#332288", "#44AA99", "#882255", "#999933", "#CC6677", "#117733", "#AA4499", "#555555"]
FAIR, INK, WIDTH = "#DDEEDD", "#222222", 6.4
MARKERS = "osD^vPX*"
THEME: Any = {
    **matplotlib.style.library["seaborn-v0_8-whitegrid"],
    **{f"axes.spines.{edge}": False for edge in ("top", "right", "left")},
    "grid.color": "#E6E6E6",
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",  # text stays text, so the reader's own fonts show any script
    "svg.hashsalt": "trepsim",
    "text.parse_math": False,
}


@contextmanager
def canvas(height: float, width: float = WIDTH, layout: Any = "constrained") -> Iterator[Figure]:
    with matplotlib.rc_context(THEME), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield Figure((width, height), layout=layout)


def svg(drawing: Figure, **options: Any) -> bytes:
    drawing.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None}, **options)
    return file.getvalue()


def wrap(label: Any, width: int = 26) -> str:
    return textwrap.fill(str(label), width, max_lines=3, placeholder="…")


def legend(drawing: Figure, handles: Mapping[Any, Any]) -> None:
    named = {name: handle for name, handle in handles.items() if name != ""}
    if len(named) > 1 or "fair" in named:
        labels = [wrap(name, 28) for name in named]
        widest = max(len(label.partition("\n")[0]) for label in labels)
        columns = max(1, min(len(labels), 62 // (6 + widest)))
        drawing.legend(named.values(), labels, loc="outside upper left", ncols=columns)


def _groups(table: pd.DataFrame, value: str, hue: str | None, colours: Mapping[Any, str] | None) -> Iterator[Any]:
    """Each one's name, rows, colour and marker."""
    if not hue:
        yield "", table, SIDES["a"] if value == "win_a" else OTHERS[0], MARKERS[0]
        return
    for index, (name, rows) in enumerate(table.groupby(hue, sort=False)):
        yield name, rows, (colours or {}).get(name, OTHERS[index % len(OTHERS)]), MARKERS[index % len(MARKERS)]


def _ends(rows: pd.DataFrame, value: str) -> list[Any]:
    scale = 100 if value in ("win_a", "win_b") else 1
    return [scale * rows.get(value + end, rows[value]).to_numpy(float) for end in ("", "_low", "_high")]


def intervals(
    table: pd.DataFrame,
    value: str,
    title: str,
    axis: str,
    *,
    hue: str | None = None,
    colours: Mapping[Any, str] | None = None,
    band: tuple[float, float] | None = None,
    mark: float | None = None,
    width: int = 26,
) -> Html:
    """A dot and its 95% interval for each `label`. `band` shades what is fair, and `mark` draws a line."""
    labels = list(dict.fromkeys(table["label"]))
    groups = list(_groups(table, value, hue, colours))
    dodges = len(groups) if len(table) > len(labels) else 0  # the dots that share a label
    row_height = max(0.28 + 0.12 * max(wrap(label, width).count("\n") for label in labels), 0.15 * dodges)
    legend_height = 0.4 if len(groups) > 1 else 0
    with canvas(1 + legend_height + len(labels) * row_height) as drawing:
        axes, handles = drawing.subplots(), dict[str, Any]()
        for index, (name, rows, colour, marker) in enumerate(groups):
            middle, low, high = _ends(rows, value)
            heights = rows["label"].map(labels.index) + (0.6 * (index + 0.5) / dodges - 0.3 if dodges else 0)
            axes.hlines(heights, low, high, colour, linewidth=2)
            (handles[name],) = axes.plot(middle, heights, marker, color=colour, markersize=6)
        if band:
            handles["fair"] = axes.axvspan(*band, color=FAIR, zorder=0)
        if mark is not None:
            axes.axvline(mark, color=INK, linewidth=0.8)
        axes.set_yticks(range(len(labels)), [wrap(label, width) for label in labels])
        axes.set(xlabel=wrap(axis, 78 - min(width, max(map(len, map(str, labels))))), ylim=(len(labels) - 0.5, -0.5))
        legend(drawing, handles)
        return figure(svg(drawing), title, f"Dots with 95% intervals. Across: {axis}.")


def lines(
    table: pd.DataFrame,
    x: str,
    value: str,
    title: str,
    labels: tuple[str, str],
    *,
    hue: str | None = None,
    colours: Mapping[Any, str] | None = None,
    band: tuple[float, float] | None = None,
    panels: str | None = None,
    steps: bool = False,
) -> Html:
    """A line for each `hue`, shaded with its 95% interval; and a small plot for each of `panels`."""
    parts: Any = list(table.groupby(panels, sort=False)) if panels else [("", table)]
    across = min(len(parts), 2 if len(parts) == 4 else 3)
    down, handles = math.ceil(len(parts) / across), {}
    styles = {name: style for name, _, *style in _groups(table, value, hue, colours)}
    legend_height = 0.25 * math.ceil(len(styles) / 2) if len(styles) > 1 else 0
    with canvas(1.2 + legend_height + (2.5 if len(parts) == 1 else 1.7 * down)) as drawing:
        grid = drawing.subplots(down, across, sharey=True, squeeze=False).ravel()
        for axes, (heading, part) in zip(grid, parts, strict=False):
            for name, rows, _, _ in _groups(part, value, hue, colours):
                (colour, marker), (middle, low, high) = styles[name], _ends(rows, value)
                places = rows[x].tolist()
                look = {"drawstyle": "steps-post"} if steps else {"marker": marker, "markersize": 5}
                (handles[name],) = axes.plot(places, middle, color=colour, linewidth=1.8, **look)
                axes.fill_between(places, low, high, color=colour, alpha=0.18, linewidth=0)
            if band:
                handles["fair"] = axes.axhspan(*band, color=FAIR, zorder=0)
            if all(isinstance(place, int) for place in part[x].tolist()):
                axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            axes.set_title(wrap(heading, 66 // across))
        for axes in grid[len(parts) :]:
            axes.remove()
        drawing.supxlabel(labels[0], fontsize="medium")
        drawing.supylabel(wrap(labels[1], 34 if down == 1 else 50), fontsize="medium", multialignment="center")
        legend(drawing, handles)
        return figure(svg(drawing), title, f"Lines. Across: {labels[0]}. Up: {labels[1]}.")


def histogram(
    groups: Mapping[str, Any],
    title: str,
    labels: tuple[str, str],
    colours: Sequence[str] = OTHERS,
    stacked: bool = False,
) -> Html:
    """The spread of some whole numbers: as shares of all when stacked, and otherwise of each group."""
    shown = [(name, np.asarray(v), c) for (name, v), c in zip(groups.items(), colours, strict=False) if len(v)]
    everything = np.concatenate([values for _, values, _ in shown])
    least, most = int(everything.min()), int(everything.max())
    most = most if most - least < 30 else int(np.quantile(everything, 0.995))
    size = math.ceil((most - least + 1) / 70)
    edges, floor = np.arange(least, most + size + 1, size) - 0.5, 0.0
    with canvas(3.3) as drawing:
        axes, handles = drawing.subplots(), dict[str, Any]()
        for name, values, colour in shown:
            shares = 100 * np.histogram(values, edges)[0] / len(everything if stacked else values)
            axes.stairs(floor + shares, edges, baseline=floor, fill=True, color=colour, alpha=1 if stacked else 0.15)
            handles[name] = Patch(color=colour)
            if stacked:
                floor = floor + shares
            else:
                axes.stairs(shares, edges, color=colour, linewidth=1.8)
        beyond = np.mean(everything > edges[-1])
        cut = f" (the top {beyond:.1%} are off the scale)" if beyond >= 5e-4 else ""
        axes.set(xlabel=wrap(labels[0] + cut, 72), ylabel=labels[1], ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        legend(drawing, handles)
        return figure(svg(drawing), title, f"A histogram. Across: {labels[0]}. Up: {labels[1]}.")


def heatmap(table: pd.DataFrame, title: str, labels: tuple[str, str], palette: str = "Greens") -> Html:
    """Percentages, written in their cells."""
    import seaborn as sns  # which takes a second, and few pages have a heatmap

    with canvas(1.7 + 0.3 * len(table)) as drawing:
        axes = drawing.subplots()
        table = table.rename(index=wrap, columns=wrap)
        look = {"annot": True, "fmt": ".0f", "linewidths": 1, "cbar": False, "xticklabels": True, "yticklabels": True}
        sns.heatmap(table, vmin=0, vmax=100, cmap=palette, ax=axes, **look)
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.grid(False)
        axes.tick_params("y", rotation=0)
        slant: Any = {"rotation": 35, "ha": "right"} if len(table.columns) > 4 else {"rotation": 0}
        for label in axes.get_xticklabels():
            label.set(rotation_mode="anchor", **slant)
        return figure(svg(drawing), title, f"A table of shaded percentages. Across: {labels[0]}. Down: {labels[1]}.")


def timeline(rules: Rules, stats: pd.DataFrame, title: str) -> Html:
    """Each fighter's stats by round, in its side's colour."""
    with canvas(0.9 + 1.3 * len(rules.stats) + 0.1 * stats["fighter"].nunique()) as drawing:
        handles, dashes = {}, {"a": 0, "b": 0}
        grid = dict(zip(rules.stats, drawing.subplots(len(rules.stats), sharex=True, squeeze=False)[:, 0], strict=True))
        for (name, side), own in stats.groupby(["fighter", "side"], sort=False):
            for stat, axes in grid.items():
                rows, dash = own[own["stat"] == stat], ["-", "--", ":", "-."][dashes[str(side)] % 4]
                (handles[name],) = axes.step(rows["round"], rows["value"], dash, where="post", color=SIDES[str(side)])
                axes.set_ylabel(wrap(stat, 12))
                axes.locator_params(integer=True, nbins=6)
            dashes[str(side)] += 1
        axes.set_xlabel("Round")
        legend(drawing, handles)
        return figure(svg(drawing), title, "Each fighter's stats, round by round.")
