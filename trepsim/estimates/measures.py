"""A game's measures, from the totals of its fights to estimates that an answer carries by name."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.errors import unknown
from trepsim.estimates import statistics
from trepsim.estimates.mixes import Mix
from trepsim.estimates.nobody import measures_of_nobody
from trepsim.estimates.statistics import Columns, Numbers
from trepsim.rules.result_names import ENDS
from trepsim.words.numbers import plain, with_interval

BUILT_IN = {"mean_rounds": "rounds", "mean_pauses": "pauses"}  # each with what it counts
UNBOUNDED = 1_000_000  # a bound so large only says that the rules give none
FREAK = 100  # then a rare fight is taken to reach at least so many times the usual size


class Estimate(NamedTuple):
    """A measure's mean, or the change in it, with its 95% interval."""

    value: float
    low: float
    high: float
    is_share: bool

    @classmethod
    def of(cls, row: Any, name: str, is_share: bool) -> Estimate:
        return cls(row[name], row[f"{name}_low"], row[f"{name}_high"], is_share)

    def __str__(self) -> str:
        return self._text(unit="%" if self.is_share else "")

    def as_change(self) -> str:
        """With its sign, and for a share in percentage points."""
        return self._text(sign="+") + (" percentage points" if self.is_share and self.has_value else "")

    @property
    def has_value(self) -> bool:
        """A measure of a kind of fighter has none, if nobody of that kind fights."""
        return not math.isnan(self.value)

    def briefly(self) -> str:
        """Without its interval."""
        if not self.has_value:
            return str(self)
        return f"{self.value:.1%}" if self.is_share else plain(self.value, 2)

    def is_clear(self) -> bool:
        """Whether it can be told from zero."""
        return self.has_value and not self.low - 1e-8 <= 0 <= self.high + 1e-8

    def reversed(self) -> Estimate:
        """The same change, the other way."""
        return Estimate(0.0 - self.value, 0.0 - self.high, 0.0 - self.low, self.is_share)  # never -0.0

    def _text(self, **style: str) -> str:
        scale = 100 if self.is_share else 1
        return with_interval(scale * self.value, scale * self.low, scale * self.high, **style)


class Measured:
    """For an answer that has each of its `measures` as the attributes and items M, M_low and M_high."""

    measures: Mapping[str, Estimate]

    def __post_init__(self) -> None:
        vars(self).update(figures_of(self.measures))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(unknown("figure", name, Measured.figures(self)))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def figures(self) -> dict[str, Any]:
        """Its numbers and words by name, as a row of a table."""
        return {name: value for name, value in vars(self).items() if isinstance(value, int | float | str | None)}


class Measures:
    """The measures of some mixes, which all have the same ones. Arrays have a row for each mix."""

    def __init__(self, mixes: Sequence[Mix]):
        self.names = measure_names(mixes[0].rules)
        self.width = len(OUTCOMES) + 2 * len(self.names)  # of a row of totals
        each = [mix.measures() for mix in mixes]
        self.low = np.array([[measure.low for measure in measures] for measures in each], float)
        self.high = np.array([[measure.high for measure in measures] for measures in each], float)
        self.is_share = np.array([[measure.is_share for measure in measures] for measures in each])
        of_nobody = [measures_of_nobody(mix.cells[0]) for mix in mixes]
        self.is_of_nobody = np.array([[name in names for name in self.names] for names in of_nobody])
        self.has_verdict = np.array([mix.rules.turn.rounds is None for mix in mixes])

    def summarise(
        self,
        totals: NDArray[Any],
        tolerance: float,
        z: float = statistics.Z,
        exact: bool = False,
        cautious: bool = False,
    ) -> Columns:
        """The result columns, from a row of totals for each cell. `cautious` allows for stalls that no fight met."""
        columns = statistics.summarise(totals, tolerance, z, exact)
        columns["verdict"] = np.where(self.has_verdict, columns["verdict"], "none")
        _, sums, _ = parts(totals)
        found = np.array([sums] * len(ENDS)) if exact else self._with_intervals(totals, z, cautious)
        found[:, self.is_of_nobody] = np.nan
        for place, name in enumerate(self.names):
            columns |= statistics.named(name, found[..., place])
        return columns

    def _with_intervals(self, totals: NDArray[Any], z: float, cautious: bool) -> Numbers:
        """Every measure's mean, then the low ends of their intervals, and then the high ends."""
        fights, sums, squares = parts(totals)
        reach = np.where(cautious | self.met_a_stall(totals), np.inf, statistics.usual_reach(sums, squares, fights))
        means = statistics.average(sums, squares, fights, z, self.bounds(totals), reach)
        shares = statistics.share(sums * self.is_share, fights, z)
        return np.where(self.is_share, shares, means)

    def met_a_stall(self, totals: NDArray[Any]) -> NDArray[np.bool_]:
        """A column that says whether some fight ran out of rounds, in a game whose fights are meant to end."""
        unresolved = totals[:, OUTCOMES.index("unresolved")]
        return np.asarray(self.has_verdict & (unresolved > 0))[:, None]

    def bounds(self, totals: NDArray[Any]) -> tuple[Numbers, Numbers]:
        """The least and the most that a fight too rare to have been seen could give.

        Where the rules set no bound, that is a fight which piles the measure up until the last round allowed.
        """
        fights, sums, squares = parts(totals)
        length = self.names.index("mean_rounds")
        rounds = sums[:, [length]] / fights
        most_rounds = self.high[:, [length]]
        usual = np.maximum(np.sqrt(squares / fights), 1)
        times_usual = np.maximum(FREAK, most_rounds / np.maximum(rounds, 1))
        freak = np.maximum(most_rounds, usual * times_usual)
        is_own = np.array([name not in BUILT_IN for name in self.names])
        low = np.where(is_own & (self.low <= -UNBOUNDED), np.maximum(self.low, -freak), self.low)
        high = np.where(is_own & (self.high >= UNBOUNDED), np.minimum(self.high, freak), self.high)
        return low, high


def parts(totals: NDArray[Any]) -> tuple[Numbers, Numbers, Numbers]:
    """From rows of totals: a column of their fights, and each measure's sums and sums of squares."""
    outcomes, rest = np.hsplit(totals, [len(OUTCOMES)])
    return outcomes.sum(axis=1, keepdims=True), rest[:, 0::2], rest[:, 1::2]


def figures_of(estimates: Mapping[str, Estimate]) -> dict[str, float]:
    """Each as NAME, NAME_low and NAME_high."""
    return {name + end: value for name, found in estimates.items() for end, value in zip(ENDS, found[:3], strict=True)}


def estimate_of(found: Measured, figure: str) -> Estimate:
    """`win_a` or a measure: of a result, a change or a price."""
    return found.measures.get(figure) or Estimate.of(found, figure, is_share=True)


def own(names: Iterable[str]) -> list[str]:
    """The measures that the designer wrote."""
    return [name for name in names if name not in BUILT_IN]
