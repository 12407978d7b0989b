"""A whole grid in one heatmap: the last two axes make a small table, and the others repeat it.

It is HTML and not a plot, so that it folds to fit a phone and each cell can be pressed.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import pandas as pd

from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, say, tag
from trepsim.show.tables import MOST_ROWS
from trepsim.show.words import estimate, label, setting

STEPS = (10, 20, 40)  # of edge, where a shade gives way to a deeper one
MOST_ACROSS = 10  # cells, which a phone has room for
SIGNS = "★◆●▲■"


def balance_map(
    rules: Rules,
    cells: pd.DataFrame,
    axes: Mapping[str, Sequence[Any]],
    caption: str,
    *,
    names: tuple[str, str],
    tolerance: float,
    marks: Mapping[int, str] | None = None,
) -> Html:
    """`cells` is the sweep of the `axes`, `names` are the sides', and `marks` names some cells by their row.

    Each cell leads to its row of a `table(..., name="cell")`.
    """
    steps = [tolerance, *(step for step in STEPS if step > tolerance)]
    signs = dict(zip(marks or {}, SIGNS, strict=False))
    boxes = [_box(row, cell, steps, signs) for row, cell in enumerate(cells.head(MOST_ROWS).to_dict("records"))]
    levers = [
        (label(rules, key), [str(setting(rules, key, value)) for value in values])
        for key, values in axes.items()
        if len(values) > 1
    ]
    *outer, block, down, across = [("", [""])] * (3 - len(levers)) + levers
    each, groups, first = len(down[1]) * len(across[1]), [], 0
    for values in product(*(values for _, values in outer)):
        blocks = []
        for value in block[1]:
            if first + each <= len(boxes) or not first:
                title = f"{block[0]}: {value}" if block[0] else ""
                blocks += _blocks(title, down[1], across[1], boxes[first : first + each])
            first += each
        if blocks:
            shared = " · ".join(f"{name}: {value}" for (name, _), value in zip(outer, values, strict=True))
            groups.append(say(shared, kind="shared") + tag("div", *blocks, class_="blocks"))
    ways = [f"{way}: {name}." for way, (name, _) in (("Down", down), ("Across", across)) if name]
    cut = f"Only the first {MOST_ROWS:,} cells or so are drawn." if len(cells) > MOST_ROWS else ""
    marked = [_link(row, f"{sign} {(marks or {})[row]}") for row, sign in signs.items()]
    key = _key(names, steps, set(cells["verdict"])) + tag("p", *marked, class_="key")
    return tag("figure", tag("figcaption", caption), key, say(*ways, cut), *groups, class_="map")


def _link(row: int, *parts: Any, **attributes: Any) -> Html:
    return tag("a", *parts, href=f"#cell-{row}", **attributes)


def _box(row: int, cell: Mapping[Any, Any], steps: Sequence[float], signs: Mapping[int, str]) -> Html:
    size = cell["out_of_balance"]
    shade = f"{'a' if cell['edge'] > 0 else 'b'}{bisect_left(steps, size)}"
    # The table's filters reach a cell from the keyboard sooner than hundreds of tab stops would.
    text = f"{size:.1f}" if size < 9.95 else f"{size:.0f}"
    link = _link(row, text, tabindex=-1, title=estimate(cell, "out_of_balance"))
    return tag("td", link, class_=f"{shade} {cell['verdict']}", data_sign=signs.get(row))


def _blocks(title: str, down: Sequence[str], across: Sequence[str], boxes: Sequence[Html]) -> list[Html]:
    """One small table, or several where it would be too wide."""
    most = max(1, min(MOST_ACROSS, (44 - min(12, max(map(len, down)))) // min(14, 1 + max(map(len, across)))))
    blocks = []
    for left in range(0, len(across), most):
        head = tag("tr", tag("td"), *(tag("th", value, scope="col") for value in across[left : left + most]))
        rows = [
            tag("tr", tag("th", value, scope="row"), *boxes[n * len(across) :][: len(across)][left : left + most])
            for n, value in enumerate(down[: len(boxes) // len(across) + 1])
        ]
        blocks.append(tag("table", tag("caption", title), head, *rows))
    return blocks


def _key(names: tuple[str, str], steps: Sequence[float], verdicts: set[str]) -> Html:
    bands = [f"{low:g}–{high:g}" for low, high in pairwise([*steps, 100])]
    lines = [
        [tag("span", f"{name} leads by"), *(tag("span", band, class_=f"{side}{n}") for n, band in enumerate(bands, 1))]
        for side, name in zip("ab", names, strict=True)
    ]
    lines.append([tag("span", kind, class_=kind) for kind in ("fair", "undecided", "stalls") if kind in verdicts])
    return sum((tag("p", *line, class_="key") for line in lines), Html())
