"""A whole grid or survey in one heatmap: the last two axes make a small table, and the others repeat it.

It is HTML and not a plot, so that it folds to fit a phone and each cell can be pressed.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

import pandas as pd

from trepsim.estimates.difficulty import ALL_DRAWN, difficulty_of, verdict_of
from trepsim.questions.survey import SurveyOver
from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, say, tag
from trepsim.show.difficulty import band_style
from trepsim.show.tables import MOST_ROWS
from trepsim.words.keys import label, setting
from trepsim.words.numbers import estimate, percent
from trepsim.words.sentences import listing, sentence

STEPS = (10, 20, 40)  # of edge, where a shade gives way to a deeper one
MOST_ACROSS = 10  # cells, which a phone has room for
LETTERS_ACROSS = 44  # likewise
SIGNS = "★◆●▲■"


class _Axis(NamedTuple):
    name: str
    values: Sequence[str]


class _Look(NamedTuple):
    """Of one cell."""

    text: str
    hint: str
    classes: str
    style: str | None = None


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

    A cell's shade is its difficulty where the game has bands, and otherwise the lead of the side that is ahead.
    Each cell leads to its row of a `table(..., name="cell")`.
    """
    marks = marks or {}
    signs = dict(zip(marks, SIGNS, strict=False))
    rows = cells.head(MOST_ROWS).to_dict("records")
    if rules.difficulty:
        looks = [_by_difficulty(rules, row) for row in rows]
        key = _difficulty_key(rules, names[0], looks)
    else:
        steps = [tolerance, *(step for step in STEPS if step > tolerance)]
        looks = [_by_lead(row, steps) for row in rows]
        key = _lead_key(names, steps, set(cells["verdict"]))
    links = [tag("a", f"{sign} {marks[row]}", href=f"#cell-{row}") for row, sign in signs.items()]
    key += tag("p", *links, class_="key")
    boxes = [_box(look, f"#cell-{row}", signs.get(row)) for row, look in enumerate(looks)]

    moved = [
        _Axis(label(rules, name), [str(setting(rules, name, value)) for value in values])
        for name, values in axes.items()
        if len(values) > 1
    ]
    *outer, block, down, across = [_Axis("", [""])] * (3 - len(moved)) + moved
    notes = [f"{way}: {axis.name}." for way, axis in (("Down", down), ("Across", across)) if axis.name]
    if len(cells) > MOST_ROWS:
        notes.append(f"Only the first {MOST_ROWS:,} cells or so are drawn.")
    groups = _groups(outer, block, down, across, boxes)
    return tag("figure", tag("figcaption", caption), key, say(*notes), *groups, class_="map")


def survey_map(survey: SurveyOver, caption: str) -> Html:
    """How often side a wins each scenario at each setting, shaded by difficulty where there are bands."""
    first = survey.each[0]
    looks = [_by_difficulty(result.rules, result) for name in first.hardest_first for result in survey.scenarios[name]]
    boxes = [_box(look) for look in looks]
    down = [first.label(name) for name in first.hardest_first]
    across = [listing(map(str, at.values())) for at in survey.settings]
    axes = listing(label(survey.rules, key) for key in survey.settings[0])
    key = _difficulty_key(survey.rules, "the first side", looks) + say(f"Across: {axes}.")
    tables = tag("div", *_tables("", down, across, boxes), class_="blocks")
    return tag("figure", tag("figcaption", sentence(caption)), key, tables, class_="map")


def _by_lead(cell: Any, steps: Sequence[float]) -> _Look:
    if cell["verdict"] == "fair" and not cell["wins_a"] + cell["wins_b"]:
        return _Look("=", ALL_DRAWN, "")
    lead = cell["out_of_balance"]
    leader = "a" if cell["edge"] > 0 else "b"
    text = f"{lead:.1f}" if lead < 9.95 else f"{lead:.0f}"
    return _Look(text, estimate(cell, "out_of_balance"), f"{leader}{bisect_left(steps, lead)} {cell['verdict']}")


def _by_difficulty(rules: Rules, cell: Any) -> _Look:
    text = f"{100 * cell['win_a']:.0f}"
    hint = f"{verdict_of(rules, cell)}; wins {percent(cell)}"
    if cell["verdict"] == "stalls":
        return _Look(text, hint, "stalls")
    found = difficulty_of(rules, cell)
    style = band_style(rules, found.band) if found.band else None
    return _Look(text, hint, "undecided" if found.perhaps else "", style)


def _box(look: _Look, address: str | None = None, sign: str | None = None) -> Html:
    # The table's filters reach a cell from the keyboard sooner than hundreds of tab stops would.
    link = tag("a", look.text, href=address, tabindex=-1, title=look.hint)
    return tag("td", link, class_=look.classes, style=look.style, data_sign=sign)


def _groups(outer: Sequence[_Axis], block: _Axis, down: _Axis, across: _Axis, boxes: Sequence[Html]) -> Iterator[Html]:
    """For each setting of the outer axes, a row of small tables: one for each value of `block`."""
    each = len(down.values) * len(across.values)
    first = 0
    for values in product(*(axis.values for axis in outer)):
        tables: list[Html] = []
        for value in block.values:
            is_drawn = first + each <= len(boxes) or not first
            if is_drawn:
                title = f"{block.name}: {value}" if block.name else ""
                tables += _tables(title, down.values, across.values, boxes[first : first + each])
            first += each
        if tables:
            shared = " · ".join(f"{axis.name}: {value}" for axis, value in zip(outer, values, strict=True))
            yield say(shared, kind="shared") + tag("div", *tables, class_="blocks")


def _tables(title: str, down: Sequence[str], across: Sequence[str], boxes: Sequence[Html]) -> Iterator[Html]:
    """One small table, or several where it would be too wide."""
    room = LETTERS_ACROSS - min(12, max(map(len, down)))
    column_width = min(14, 1 + max(map(len, across)))
    most = max(1, min(MOST_ACROSS, room // column_width))
    lines = [boxes[first : first + len(across)] for first in range(0, len(boxes), len(across))]
    for left in range(0, len(across), most):
        shown = slice(left, left + most)
        head = tag("tr", tag("td"), *(tag("th", value, scope="col") for value in across[shown]))
        rows = [
            tag("tr", tag("th", value, scope="row"), *line[shown]) for value, line in zip(down, lines, strict=False)
        ]
        yield tag("table", tag("caption", title), head, *rows)


def _lead_key(names: tuple[str, str], steps: Sequence[float], verdicts: set[str]) -> Html:
    sizes = [f"{low:g}–{high:g}" for low, high in pairwise([*steps, 100])]
    key = Html()
    for side, name in zip("ab", names, strict=True):
        shades = [tag("span", size, class_=f"{side}{depth}") for depth, size in enumerate(sizes, 1)]
        key += tag("p", tag("span", f"{name} leads by"), *shades, class_="key")
    words = [tag("span", word, class_=word) for word in ("fair", "undecided", "stalls") if word in verdicts]
    return key + tag("p", *words, class_="key")


def _difficulty_key(rules: Rules, party: str, looks: Sequence[_Look]) -> Html:
    marked = {look.classes for look in looks}
    meanings = {"undecided": "may be another band", "stalls": "stalls"}
    others = [tag("span", words, class_=kind) for kind, words in meanings.items() if kind in marked]
    shades = [tag("span", band, class_="band", style=band_style(rules, band)) for band in rules.difficulty]
    key = tag("p", *reversed(shades), *others, class_="key")
    return key + say(f"A cell's number is how many fights in 100 {party} wins.")
