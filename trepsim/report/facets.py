"""A whole grid in one picture: the last two axes make a small heatmap, and the others repeat it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch, Rectangle

from trepsim.report.blocks import Html, figure
from trepsim.report.plots import INK, SIDES, canvas, svg, wrap
from trepsim.rules.rules import Rules

MOST_LABELLED, MOST_SHOWN = 1_500, 20_000  # cells
CELL_WIDTH, CELL_HEIGHT = 0.56, 0.34  # inches
OUTLINES = {"fair": "-", "undecided": (0, (1.5, 1.2))}
DEPTHS = (0.14, 0.32, 0.52, 0.75)  # of each band's colour: pale enough to write on
STALLS = "#9A9A9A"


def _shades(rules: Rules, tolerance: float) -> dict[str, tuple[float, Any]]:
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
    keys = [key for key, values in axes.items() if len(values) > 1]
    *outer, down, across = [None, None, *keys][-max(2, len(keys)) :]
    sizes = {key: len(axes[key]) if key else 1 for key in (*outer, down, across)}
    height, width = sizes[down], sizes[across]
    facets = list(product(*(axes[key] for key in outer if key)))[: max(1, MOST_SHOWN // (height * width))]
    cells, is_labelled = cells.head(len(facets) * height * width), len(cells) <= MOST_LABELLED
    tall = sizes[outer[-1]] if outer else 1  # facets run down the last outer axis, if that fits the page
    tall = tall if -(-len(facets) // tall) * (width + 1) <= 30 else -(-len(facets) // max(1, 30 // (width + 1)))
    gap = 1 + (len(outer) + 1) // 2 * bool(outer)

    facet, row, column = np.unravel_index(np.arange(len(cells)), (len(facets), height, width))
    y, x = facet % tall * (height + gap) + row, facet // tall * (width + 1) + column
    shades = _shades(rules, tolerance)
    bands = np.searchsorted([end for end, _ in shades.values()], cells["edge"]).clip(max=len(shades) - 1)
    matrix = np.full((y.max() + 1, x.max() + 1), np.nan)
    matrix[y, x] = np.where(cells["verdict"] == "stalls", len(shades), bands)
    colours = [colour for _, colour in shades.values()]

    zoom = 1 if is_labelled else min(1, 30 / max(matrix.shape))
    zoom *= max(1, min(1.6, 9 / matrix.shape[1]))
    size = zoom * CELL_HEIGHT * matrix.shape[0], zoom * CELL_WIDTH * matrix.shape[1]
    with canvas(*size, layout="none") as drawing:
        plot = drawing.add_axes((0, 0, 1, 1))
        look = {"cbar": False, "xticklabels": False, "yticklabels": False, "rasterized": not is_labelled}
        sns.heatmap(matrix, cmap=ListedColormap([*colours, STALLS]), vmin=-0.5, vmax=len(shades) + 0.5, ax=plot, **look)
        plot.grid(False)

        def write(x: float, y: float, text: Any, size: float = 10, ha: str = "center", **more: Any) -> None:
            plot.text(x, y, str(text), fontsize=size * min(1, 2 * zoom), ha=ha, **{"va": "center", **more})

        for left, top, cell in zip(x, y, cells.to_dict("records"), strict=True):
            if is_labelled:
                reach = f"{cell['out_of_balance_low']:.1f}–{cell['out_of_balance_high']:.1f}"
                write(
                    left + 0.5, top + 0.36, f"{cell['out_of_balance']:.1f}", 10 * zoom, color="black", in_layout=False
                )
                write(left + 0.5, top + 0.77, reach, 6.8 * zoom, color="black", in_layout=False)
            if dash := OUTLINES.get(cell["verdict"]):
                plot.add_patch(
                    Rectangle((left + 0.03, top + 0.04), 0.94, 0.92, fill=False, ec=INK, lw=1.3, ls=dash, clip_on=False)
                )

        for index, values in enumerate(facets):
            top, left = index % tall * (height + gap), index // tall * (width + 1)
            named = [
                f"{rules.describe(key).label}: {value}" for key, value in zip(filter(None, outer), values, strict=True)
            ]
            heading = "\n".join(" · ".join(named[n : n + 2]) for n in range(0, len(named), 2))
            write(left + width / 2, top - 0.15, heading, min(9.5, 1.6 * width * zoom + 2), va="bottom")
            for place, value in list(enumerate(axes[across] if across else ()))[:: -(-width // 30)]:
                write(left + place + 0.5, top + height + 0.1, wrap(value, 8), 8.5, va="top", color="#555")
            for place, value in list(enumerate(axes[down] if down else ()))[:: -(-height // 60)]:
                write(left - 0.1, top + place + 0.5, wrap(value, 16), 8.5, "right", color="#555")

        ways = [f"{way}: {rules.describe(key).label}" for way, key in (("Down", down), ("Across", across)) if key]
        names, middle = list(shades), len(shades) // 2
        names = [*reversed(names[:middle]), *names[middle + 1 :], names[middle]]  # a column for each side
        keyed = {name: Patch(fc=shades[name][1], ec="#BBB") for name in names}
        keyed |= {name: Patch(fc="white", ec=INK, lw=1.3, ls=dash) for name, dash in OUTLINES.items()}
        keyed |= {"stalls": Patch(fc=STALLS)} if (cells["verdict"] == "stalls").any() else {}
        above = (0, 1 + (gap - 0.4) / matrix.shape[0])
        options = {"ncols": 3, "title": ". ".join(ways), "alignment": "left", "fontsize": 11 if size[1] > 9 else 9}
        key = plot.legend(keyed.values(), keyed, loc="lower left", bbox_to_anchor=above, **options)
        key.get_title().set_fontweight("bold")
        about = "A heatmap of each rule set's out-of-balance percentage, coloured by the side that it favours."
        return figure(svg(drawing, bbox_inches="tight"), title, about, wide=size[1] > 9)
