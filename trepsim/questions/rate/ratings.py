"""A rating at each setting of some axes, such as each level, and who doesn't keep their rank."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trepsim.questions.rate.findings import Cost
from trepsim.questions.rate.rating import Rating
from trepsim.questions.rate.sentences import SHOWN, UNPREDICTED, Sentences, amount, bounded
from trepsim.questions.series import Series
from trepsim.words.keys import settings
from trepsim.words.numbers import counted
from trepsim.words.sentences import roll_call
from trepsim.words.tables import aligned, indented, under

MOST_SURPRISES = 2  # that are printed for each setting


@dataclass(frozen=True)
class Mover:
    """A fighter or a trait that clearly costs more than another at one setting, and clearly less at another."""

    name: str
    best_rank: int  # from 1, for the dearest
    best_at: Mapping[str, Any]
    worst_rank: int
    worst_at: Mapping[str, Any]
    passes: Sequence[str]  # those that it changes places with


class Ratings(Series[Rating]):
    @cached_property
    def movers(self) -> list[Mover]:
        """Those who don't keep their rank, with the one that passes most others first."""
        names = self._names
        ranked = [[one.name for one in _ranked(rating) if one.name in names] for rating in self.each]
        is_ever_above = np.any([_is_above(rating, names) for rating in self.each], axis=0)
        swaps = is_ever_above & is_ever_above.T
        movers = []
        for name, row in zip(names, swaps, strict=True):
            ranks = [order.index(name) + 1 for order in ranked]
            best = int(np.argmin(ranks))
            worst = int(np.argmax(ranks))
            passes = [names[other] for other in np.flatnonzero(row)]
            if passes:
                movers.append(Mover(name, ranks[best], self.settings[best], ranks[worst], self.settings[worst], passes))
        return sorted(movers, key=lambda mover: -len(mover.passes))

    @property
    def _names(self) -> list[str]:
        """Those that were rated at every setting."""
        everywhere = set.intersection(*({one.name for one in _ranked(rating)} for rating in self.each))
        return [one.name for one in _ranked(self.each[-1]) if one.name in everywhere]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"movers": list(map(asdict, self.movers))}

    def lines(self) -> list[str]:
        count = counted(len(self.each), "setting")
        lines = [f"Over {count}, none of these clearly changes places with another."]
        if self.movers:
            lines = [f"Over {count}, {len(self.movers)} of these {len(self._names)} don't keep their rank."]
        for mover in self.movers[:SHOWN]:
            best = f"{mover.best_rank} at {settings(mover.best_at)}"
            worst = f"{mover.worst_rank} at {settings(mover.worst_at)}"
            others = roll_call(mover.passes, most=3)
            lines.append(f"  {mover.name} ranks {best}, and {worst}. It changes places with {others}.")
        return [
            *lines,
            *self.gathered(lambda one: Sentences(one).meaning()),
            *self._columns(),
            *self.gathered(_doubts),
            *under(UNPREDICTED, self.gathered(lambda one: Sentences(one).surprises()[:MOST_SURPRISES])),
            self._method(),
        ]

    def _method(self) -> str:
        first = self.each[0]
        error = f"An error is how far totals miss {first.measure} on fresh groups"
        unit = ", in percentage points" if first.curve.scale.is_share else ""
        return f"{error}{unit}. Each ± is the reach of a 95% interval. Seed {first.effort.seed}."

    def _columns(self) -> list[str]:
        """A column for each setting: the costs, then the budgets, and then the errors."""
        rows = [["", *map(settings, self.settings)]]
        costs = [{one.name: one for one in _ranked(rating)} for rating in self.each]
        for name in self._names:
            rows.append([name, *(_briefly(own[name].cost, own[name].cost_low, own[name].cost_high) for own in costs)])
        for band in reversed(list(self.each[0].bands)):
            found = [_briefly(*rating.bands[band]) if band in rating.bands else "" for rating in self.each]
            rows.append([f"{band} from", *found])
        rows.append(["error", *(_briefly(*one.miss[:3]) if one.miss else "" for one in self.each)])
        if self.each[0].listed:
            misses = [rating.listed_miss for rating in self.each]
            rows.append(["listed error", *(_briefly(*miss[:3]) if miss else "" for miss in misses)])
        return indented(aligned(rows))


def _doubts(rating: Rating) -> list[str]:
    words = Sentences(rating)
    return words.doubts() if rating.miss else [*words.accuracy(), *words.doubts()]


def _ranked(rating: Rating) -> list[Cost]:
    """The traits, if those were priced, and else the fighters. The dearest is first."""
    return [one for one in rating.entries if one.kind == ("trait" if rating.bearer else "fighter")]


def _is_above(rating: Rating, names: Sequence[str]) -> Any:
    """For each row and each column, whether the row's interval lies wholly above the column's."""
    entries = {one.name: one for one in _ranked(rating)}
    lows = np.array([entries[name].cost_low for name in names])
    highs = np.array([entries[name].cost_high for name in names])
    return lows[:, None] > highs


def _briefly(value: float | None, low: float, high: float) -> str:
    if value is None:
        return bounded(value, low, high)
    return f"{amount(value)} ±{max(high - value, value - low):.2g}"
