"""From a seaborn plot to a figure that a phone can show: at 390 px wide, none of its text is under 11 px."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Iterator
from math import ceil, floor
from typing import Any, Literal

import matplotlib.pyplot as plt
import matplotlib.style
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from trepsim.show.blocks import Html, data_address, tag
from trepsim.words.sentences import sentence

# Okabe and Ito's colours for the sides, and Tol's for everything else: both safe for colour-blind readers.
SIDES = {"a": "#D55E00", "b": "#0072B2", "draw": "#777777", "unresolved": "#C4C4C4"}
COLOURS = ["#332288", "#44AA99", "#882255", "#999933", "#CC6677", "#117733", "#AA4499", "#555555"]
FAIR = "#DDEEDD"
WIDTH, FONT = 4.9, 11  # inches and points
LINE, LINE_HEIGHT = 54, 0.19  # the characters across a figure, and the inches that they take
THEME: Any = {
    **matplotlib.style.library["seaborn-v0_8-whitegrid"],
    **{f"axes.spines.{edge}": False for edge in ("top", "right", "left")},
    **dict.fromkeys(["font.size", "axes.titlesize", "figure.labelsize"], FONT),
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#E6E6E6",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",  # text stays text, so the reader's own fonts show any script
    "svg.hashsalt": "trepsim",
    "text.parse_math": False,
}


def style() -> None:
    """Give the plots that follow the pages' look."""
    matplotlib.rcParams.update(THEME)
    warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text, so ours need not have it


def with_interval(rows: pd.DataFrame, name: str, scale: float = 1) -> dict[str, Any]:
    """Keywords that make seaborn draw NAME with its own interval. There must be one row for each point."""
    ends = [rows.assign(**{name: scale * rows[name + end].astype(float)}) for end in ("_low", "", "_high")]
    data = pd.concat(ends, ignore_index=True)
    return {"data": data, "estimator": "median", "errorbar": lambda three: (min(three), max(three))}


def bins(values: pd.Series) -> dict[str, Any]:
    """Keywords for a seaborn histogram of whole numbers, in percent, with at most 70 bars."""
    least, most = floor(values.min()), ceil(values.max())
    size = ceil((most - least + 1) / 70)
    return {"stat": "percent", "bins": [edge - 0.5 for edge in range(least, most + size + 1, size)]}


def panels(rows: pd.DataFrame, by: str) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """A small plot for each value of a column, two abreast and on one scale, with the rows to draw in it."""
    groups = rows.groupby(by, sort=False)
    across = min(2, len(groups))
    drawing = plt.figure()
    grid = drawing.subplots(ceil(len(groups) / across), across, sharey=True, squeeze=False).ravel()
    for spare in grid[len(groups) :]:
        spare.remove()
    for axes, (name, own) in zip(grid, groups, strict=False):
        axes.set_title(wrap(name, 44 // across))
        yield axes, own


def shade_fair(tolerance: float, along: Literal["x", "y"] = "y") -> None:
    """Shade the win percentages that are fair when nothing is drawn."""
    span = plt.axhspan if along == "y" else plt.axvspan
    span(50 - tolerance / 2, 50 + tolerance / 2, color=FAIR, zorder=0, label="fair", gid="band")


def mark_zero(along: Literal["x", "y"] = "y") -> None:
    """Draw a line where a change is no change."""
    line = plt.axhline if along == "y" else plt.axvline
    line(0, color="black", linewidth=0.8)


def log_scales(x: pd.Series, y: pd.Series) -> None:
    """Where a plot's values span more than tenfold, give each doubling the same room."""
    axes = plt.gca()
    for name, values, axis in (("x", x, axes.xaxis), ("y", y, axes.yaxis)):
        if values.max() > 10 * values.min():
            axes.set(**{f"{name}scale": "log", f"{name}lim": (values.min() / 1.4, values.max() * 1.4)})
            axis.set_major_locator(LogLocator(subs=(1, 3) if values.max() < 1_000 * values.min() else (1,)))
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_locator(NullLocator())


def figure(caption: str, x: str = "", y: str = "") -> Html:
    """Finish the plot that this cell drew, with a caption that states its point, and labels for its axes."""
    drawing = plt.gcf()
    plt.close(drawing)
    return finished(drawing, caption, x, y)


def finished(drawing: Figure, caption: str, x: str, y: str) -> Html:
    """Size a drawing to what it holds, and put it in the page with its caption and its alt text."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        height = max(map(_fit, drawing.axes)) if len(drawing.axes) < 2 else _fit_panels(drawing)
        if x:
            drawing.supxlabel(wrap(x, LINE))
        if y:
            drawing.supylabel(wrap(y, int(9 * height)), multialignment="center")
        drawing.set_size_inches(WIDTH, height + LINE_HEIGHT * (_move_legend(drawing) + ceil(len(x) / LINE)))
        drawing.set_layout_engine("constrained")
        file = io.BytesIO()
        drawing.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    ways = [f"{way}: {name}." for way, name in (("Across", x), ("Up", y)) if name]
    alt = " ".join(["A chart.", *ways, sentence(caption)])
    image = tag("img", src=data_address(file.getvalue(), "image/svg+xml"), alt=alt)
    return tag("figure", tag("figcaption", sentence(caption)), image)


def wrap(text: Any, width: int, lines: int = 3) -> str:
    return textwrap.fill(str(text), width, max_lines=lines, placeholder="…")


def _fit_panels(drawing: Figure) -> float:
    for axes in drawing.axes:
        _fit(axes)
    return 0.2 + 1.7 * max(1, *(axes.get_gridspec().nrows for axes in drawing.axes))  # type: ignore[union-attr]


def _fit(axes: Axes) -> float:
    """Wrap the names along a plot's edges, and give the height that they need."""
    axes.set(xlabel="", ylabel="")
    height = 3.0
    span = axes.get_xlim()
    names = [name.get_text() for name in axes.get_xticklabels()]
    if isinstance(axes.xaxis.get_major_locator(), MaxNLocator):
        is_whole = all((np.asarray(line.get_xdata(orig=False)) % 1 == 0).all() for line in axes.lines)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole and span[1] - span[0] > 1))
    elif names:
        room = (LINE - 14) // len(names) // min(2, len(axes.figure.axes))
        if max(len(word) for name in names for word in name.split() or [""]) <= max(room, 2):
            axes.set_xticks(axes.get_xticks(), [wrap(name, max(room, 2)) for name in names], rotation=0)
        else:
            axes.set_xticks(axes.get_xticks(), [wrap(name, 16, 1) for name in names], rotation=90)
            height += 0.09 * min(16, max(map(len, names)))
    if axes.yaxis_inverted() or isinstance(axes.yaxis.get_major_locator(), StrCategoryLocator):  # a row for each name
        names = [wrap(name.get_text(), 22, 5) for name in axes.get_yticklabels()]
        axes.set_yticks(axes.get_yticks(), names, rotation=0)
        row = 0.11 + LINE_HEIGHT * max(1 + name.count("\n") for name in names)
        height += len(names) * row - 2.5
    return height


def _move_legend(drawing: Figure) -> int:
    """Make one legend of them all, above the plots. Gives its number of lines."""
    keys: dict[Any, Any] = {}
    for legend in [*filter(None, (axes.get_legend() for axes in drawing.axes)), *drawing.legends]:
        keys |= {text.get_text(): handle for text, handle in zip(legend.texts, legend.legend_handles, strict=True)}
        legend.remove()
    keys |= {shade.get_label(): shade for axes in drawing.axes for shade in axes.patches if shade.get_gid() == "band"}
    if not keys:
        return 0
    names = [wrap(name, LINE - 8, 1) for name in keys]
    across = max(1, min(len(names), LINE // (5 + max(map(len, names)))))
    look: Any = {"ncols": across, "handlelength": 1.4, "columnspacing": 1, "labelspacing": 0.25}
    drawing.legend(keys.values(), names, loc="outside upper left", **look)
    return 1 + ceil(len(names) / across)
