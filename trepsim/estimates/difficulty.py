"""Which of a game's difficulty bands a result is in, and which others its intervals reach.

`found` is anything that has a result's figures by name: a result, or one row of a sweep.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from trepsim.estimates import statistics
from trepsim.estimates.statistics import Columns, rows_of
from trepsim.rules.promise import HAIR, Promise
from trepsim.rules.result_names import ENDS
from trepsim.rules.rules import Rules
from trepsim.words.sentences import listing

COLUMNS = ("difficulty", "difficulty_perhaps")
NO_BAND = "in none of the bands"
ALL_DRAWN = "always a draw"
# How far inside a band a figure is comfortably inside it.
SHARE_ROOM = 2.5  # percentage points
MEAN_ROOM = 0.1  # of the band's edge
Figures = Mapping[str, float]


class Difficulty(NamedTuple):
    band: str  # the first that holds for the estimates, or empty if none does
    perhaps: tuple[str, ...]  # the others that their intervals reach, hardest first. Empty text stands for no band

    def __str__(self) -> str:
        return in_words(self.band, listing((band or NO_BAND for band in self.perhaps), "or") if self.perhaps else "")

    def figures(self) -> dict[str, str]:
        others = " or ".join(band or NO_BAND for band in self.perhaps)
        return dict(zip(COLUMNS, [self.band, others], strict=True))


def in_words(band: str, perhaps: str) -> str:
    """Such as `hard, or perhaps deadly`."""
    return f"{band or NO_BAND}, or perhaps {perhaps}" if perhaps else band or NO_BAND


def difficulty_of(rules: Rules, found: Any, z: float = statistics.Z) -> Difficulty:
    spans = {figure: _span(found, figure, z) for figure in _figures_in(rules)}
    band = _first_band(rules, {figure: value for figure, (value, _, _) in spans.items()})
    points = [_points_to_try(rules, figure, low, high) for figure, (_, low, high) in spans.items()]
    reached = {_first_band(rules, dict(zip(spans, point, strict=True))) for point in product(*points)}
    return Difficulty(band, tuple(other for other in [*rules.difficulty, ""] if other in reached and other != band))


def verdict_of(rules: Rules, found: Any) -> str:
    """The word for how a fight goes: its difficulty where the game has bands, and otherwise its verdict."""
    if rules.difficulty and found["verdict"] != "stalls":
        return str(difficulty_of(rules, found))
    is_never_won = found["wins_a"] + found["wins_b"] == 0
    return ALL_DRAWN if found["verdict"] == "fair" and is_never_won else str(found["verdict"])


def has_difficulty_columns(rules: Rules) -> bool:
    """A param or a measure with the name of one keeps it."""
    return bool(rules.difficulty) and not any(name in rules.params or name in rules.measures for name in COLUMNS)


def with_difficulty(columns: Columns, rule_sets: Sequence[Rules]) -> Columns:
    """Result columns, with the difficulty of each row after its verdict."""
    each = [difficulty_of(rules, row).figures() for rules, row in zip(rule_sets, rows_of(columns), strict=True)]
    joined = {}
    for name, column in columns.items():
        joined[name] = column
        if name == "verdict":
            joined |= {added: np.array([figures[added] for figures in each]) for added in COLUMNS}
    return joined


def depth_in(bands: Sequence[str], rules: Rules, found: Any) -> float:
    """How far a result lies inside some neighbouring bands: 1 is comfortably inside, and below 0 is outside."""
    figures = {figure: _span(found, figure, statistics.Z)[0] for figure in _figures_in(rules)}
    names = list(rules.difficulty)
    depths = {name: _depth(statements, figures) for name, statements in rules.difficulty.items()}
    harder = names[: names.index(bands[0])]
    return min([max(depths[name] for name in bands), *(-depths[name] for name in harder)])


def _depth(statements: Iterable[Promise], figures: Figures) -> float:
    """How far some figures are from breaking any of a band's statements."""
    depths = [math.inf]
    for statement in statements:
        value = _in_unit(statement, figures)
        for edge, inward in [(statement.low, 1), (statement.high, -1)]:
            if math.isfinite(edge):
                room = SHARE_ROOM if statement.unit == "%" else MEAN_ROOM * (abs(round(edge, 4)) or 1)
                depths.append(-math.inf if math.isnan(value) else inward * (value - edge) / room)
    return min(depths)


def _figures_in(rules: Rules) -> list[str]:
    return list(dict.fromkeys(statement.figure for band in rules.difficulty.values() for statement in band))


def _span(found: Any, figure: str, z: float) -> tuple[float, float, float]:
    """A figure and its interval. A count of fights is given as a share of them."""
    if figure in ("wins_b", "draws", "unresolved"):
        fights = found["fights"]
        is_exact = fights is None or math.isnan(fights)
        value, low, high = [found[figure]] * 3 if is_exact else statistics.share(found[figure], fights, z)
    else:
        value, low, high = (found[("win_a" if figure == "wins_a" else figure) + end] for end in ENDS)
    return float(value), float(low), float(high)


def _scale(statement: Promise) -> int:
    return 100 if statement.unit == "%" else 1


def _in_unit(statement: Promise, figures: Figures) -> float:
    return round(figures[statement.figure] * _scale(statement), 7)  # so that an exact half is 50%


def _first_band(rules: Rules, figures: Figures) -> str:
    for band, statements in rules.difficulty.items():
        if all(statement.low <= _in_unit(statement, figures) <= statement.high for statement in statements):
            return band
    return ""


def _points_to_try(rules: Rules, figure: str, low: float, high: float) -> list[float]:
    """A value from each stretch of an interval, between the edges of bands that cross it."""
    statements = [statement for band in rules.difficulty.values() for statement in band if statement.figure == figure]
    beside_edges = [
        (edge + step) / _scale(statement)
        for statement in statements
        for edge in (statement.low, statement.high)
        for step in (-2 * HAIR, 2 * HAIR)
    ]
    return [low, *(point for point in beside_edges if low < point < high)]
