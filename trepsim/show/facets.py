"""A whole grid in one picture: the last two axes make a small heatmap, and the others repeat it."""

from collections.abc import Mapping, Sequence
from itertools import islice, pairwise, product
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch, Rectangle

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, figure
from trepsim.show.plots import INK, SIDES, canvas, svg, wrap

MOST_LABELLED, MOST_SHOWN = 1_500, 20_000  # cells
PAGE_WIDTH = 30  # cells
CELL_WIDTH, CELL_HEIGHT = 0.56, 0.34  # inches
OUTLINES = {"fair": "-", "undecided": (0, (1.5, 1.2))}
DEPTHS = (0.14, 0.32, 0.52, 0.75)  # of each band's colour: pale enough to write on
STALLS, GREY = "#9A9A9A", "#555"
Shades = dict[str, tuple[float, Any]]


def _shades(rules: Rules, tolerance: float) -> Shades:
    """Each band of edge, by its name: where it ends, and its colour."""
    steps = [tolerance, *(step for step in (10, 20, 40) if step > tolerance), 100]
    names = [f"{low:g}–{high:g}" for low, high in pairwise(steps)]
    tints = {side: [sns.light_palette(SIDES[side], as_cmap=True)(depth) for depth in DEPTHS] for side in "ab"}
    b = {f"{rules.side_name('b')} by {n}": (-low, t) for n, low, t in zip(names, steps, tints["b"], strict=False)}
    a = {f"{rules.side_name('a')} by {n}": (high, t) for n, high, t in zip(names, steps[1:], tints["a"], strict=False)}
    return {**dict(reversed(b.items())), f"within {tolerance:g}": (tolerance, "#FFFFFF"), **a}


def balance_map(
    rules: Rules, cells: pd.DataFrame, axes: Mapping[str, Sequence[Any]], tolerance: float, title: str
) -> Html:
    """`cells` has a row for each combination of the axes, in the order of a sweep."""
    chart, shades = _Chart(rules, axes, cells), _shades(rules, tolerance)
    height, width = chart.zoom * CELL_HEIGHT * chart.shape[0], chart.zoom * CELL_WIDTH * chart.shape[1]
    with canvas(height, width, layout="none") as drawing:
        plot, is_wide = drawing.add_axes((0, 0, 1, 1)), width > 9
        chart.shade(plot, shades)
        chart.mark_cells(plot)
        chart.label_facets(plot)
        chart.explain(plot, shades, font_size=11 if is_wide else 9)
        about = "A heatmap of each rule set's out-of-balance percentage, coloured by the side that it favours."
        return figure(svg(drawing, bbox_inches="tight"), title, about, is_wide)


class _Chart:
    """Where each cell goes, and how it is drawn. Lengths are in cells."""

    def __init__(self, rules: Rules, axes: Mapping[str, Sequence[Any]], cells: pd.DataFrame):
        self.rules, self.axes, self.is_labelled = rules, axes, len(cells) <= MOST_LABELLED
        keys = [key for key, values in axes.items() if len(values) > 1]
        self.outer, (self.down, self.across) = keys[:-2], [None, None, *keys][-2:]
        self.height, self.width = (len(axes[key]) if key else 1 for key in (self.down, self.across))
        each = self.height * self.width
        self.facets = list(islice(product(*(axes[key] for key in self.outer)), max(1, MOST_SHOWN // each)))
        self.cells = cells.head(len(self.facets) * each)
        self.gap = 1 + ceil(len(self.outer) / 2)  # above a facet, for its heading
        self.tall = len(axes[self.outer[-1]]) if self.outer else 1  # facets run down the last outer axis
        if ceil(len(self.facets) / self.tall) * (self.width + 1) > PAGE_WIDTH:
            self.tall = ceil(len(self.facets) / max(1, PAGE_WIDTH // (self.width + 1)))

        facet, row, column = np.unravel_index(np.arange(len(self.cells)), (len(self.facets), self.height, self.width))
        left, top = self.corner(facet)
        self.x, self.y = left + column, top + row
        self.shape = self.y.max() + 1, self.x.max() + 1
        self.zoom = 1 if self.is_labelled else min(1, PAGE_WIDTH / max(self.shape))
        self.zoom *= max(1, min(1.6, 9 / self.shape[1]))

    def corner(self, facet: Any) -> tuple[Any, Any]:
        return facet // self.tall * (self.width + 1), facet % self.tall * (self.height + self.gap)

    def write(self, plot: Axes, x: float, y: float, text: Any, size: float, **look: Any) -> None:
        plot.text(x, y, str(text), fontsize=size * min(1, 2 * self.zoom), **{"ha": "center", "va": "center", **look})

    def shade(self, plot: Axes, shades: Shades) -> None:
        ends, colours = zip(*shades.values(), strict=True)
        bands = np.searchsorted(ends, self.cells["edge"]).clip(max=len(shades) - 1)
        matrix = np.full(self.shape, np.nan)
        matrix[self.y, self.x] = np.where(self.cells["verdict"] == "stalls", len(shades), bands)
        look = {"cbar": False, "xticklabels": False, "yticklabels": False, "rasterized": not self.is_labelled}
        sns.heatmap(matrix, cmap=ListedColormap([*colours, STALLS]), vmin=-0.5, vmax=len(shades) + 0.5, ax=plot, **look)
        plot.grid(False)

    def mark_cells(self, plot: Axes) -> None:
        ink: Any = {"color": "black", "in_layout": False}
        for left, top, cell in zip(self.x, self.y, self.cells.to_dict("records"), strict=True):
            if self.is_labelled:
                interval = f"{cell['out_of_balance_low']:.1f}–{cell['out_of_balance_high']:.1f}"
                self.write(plot, left + 0.5, top + 0.36, f"{cell['out_of_balance']:.1f}", 10 * self.zoom, **ink)
                self.write(plot, left + 0.5, top + 0.77, interval, 6.8 * self.zoom, **ink)
            if dash := OUTLINES.get(cell["verdict"]):
                corner = left + 0.03, top + 0.04
                plot.add_patch(Rectangle(corner, 0.94, 0.92, fill=False, ec=INK, lw=1.3, ls=dash, clip_on=False))

    def label_facets(self, plot: Axes) -> None:
        for index, values in enumerate(self.facets):
            left, top = self.corner(index)
            named = [f"{self.label(key)}: {value}" for key, value in zip(self.outer, values, strict=True)]
            heading = "\n".join(" · ".join(named[n : n + 2]) for n in range(0, len(named), 2))
            size = min(9.5, 1.6 * self.width * self.zoom + 2)
            self.write(plot, left + self.width / 2, top - 0.15, heading, size, va="bottom")
            for place, value in self.ticks(self.across, most=30):
                self.write(plot, left + place + 0.5, top + self.height + 0.1, wrap(value, 8), 8.5, va="top", color=GREY)
            for place, value in self.ticks(self.down, most=60):
                self.write(plot, left - 0.1, top + place + 0.5, wrap(value, 16), 8.5, ha="right", color=GREY)

    def ticks(self, key: str | None, most: int) -> list[tuple[int, Any]]:
        return list(enumerate(self.axes[key]))[:: ceil(len(self.axes[key]) / most)] if key else []

    def label(self, key: str) -> str:
        return self.rules.describe(key).label

    def explain(self, plot: Axes, shades: Shades, font_size: int) -> None:
        names, middle = list(shades), len(shades) // 2
        names = [*reversed(names[:middle]), *names[middle + 1 :], names[middle]]  # a column for each side
        keyed = {name: Patch(fc=shades[name][1], ec="#BBB") for name in names}
        keyed |= {name: Patch(fc="white", ec=INK, lw=1.3, ls=dash) for name, dash in OUTLINES.items()}
        if (self.cells["verdict"] == "stalls").any():
            keyed["stalls"] = Patch(fc=STALLS)
        ways = [f"{way}: {self.label(key)}" for way, key in (("Down", self.down), ("Across", self.across)) if key]
        above = (0, 1 + (self.gap - 0.4) / self.shape[0])
        look: Any = {"ncols": 3, "title": ". ".join(ways), "alignment": "left", "fontsize": font_size}
        legend = plot.legend(keyed.values(), keyed, loc="lower left", bbox_to_anchor=above, **look)
        legend.get_title().set_fontweight("bold")
