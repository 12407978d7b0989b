"""The exact odds of some formulas: side by side, and over axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, product
from typing import TYPE_CHECKING, Any

from trepsim import limits
from trepsim.arguments.values import axis
from trepsim.errors import TrepsimError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.odds import distribution
from trepsim.formulas.parse import Formula
from trepsim.rules.document import span
from trepsim.words.answer import Answer, frame, listing, settings

if TYPE_CHECKING:
    import pandas as pd

BARS = 40  # characters, shared between the formulas
RARE = 1e-5  # of the likeliest value's chance. Rarer values aren't printed


@dataclass(frozen=True)
class Roll:
    """One formula, at one setting of the axes."""

    formula: str
    settings: Mapping[str, Any]
    distribution: Mapping[int, Fraction]  # value: probability

    @property
    def mean(self) -> Fraction:
        return sum((value * chance for value, chance in self.distribution.items()), Fraction())

    @property
    def at_least(self) -> dict[int, Fraction]:
        below = accumulate(self.distribution.values(), initial=Fraction())
        return {value: 1 - chance for value, chance in zip(self.distribution, below, strict=False)}

    def to_dict(self) -> dict[str, Any]:
        chances = {"distribution": self.distribution, "at_least": self.at_least}
        floats = {name: {value: float(chance) for value, chance in some.items()} for name, some in chances.items()}
        return {"formula": self.formula, "settings": self.settings, "mean": float(self.mean), **floats}


@dataclass(frozen=True, repr=False)
class Odds(Answer):
    each: Sequence[Roll]  # with the formulas changing fastest

    def __getattr__(self, name: str) -> Any:
        """With just one roll, its `formula`, `mean`, `distribution` and `at_least`."""
        if name not in ("formula", "mean", "distribution", "at_least"):
            raise AttributeError(name)
        if len(self.each) > 1:
            raise AttributeError(f"there are {len(self.each)} rolls here, so look for `{name}` in one of `.each`")
        return getattr(self.each[0], name)

    @cached_property
    def formulas(self) -> list[str]:
        return list(dict.fromkeys(roll.formula for roll in self.each))

    @cached_property
    def tests(self) -> list[str]:
        """The formulas that are true or false, and not always the same."""
        values = [{v for roll in self.each if roll.formula == one for v in roll.distribution} for one in self.formulas]
        return [formula for formula, some in zip(self.formulas, values, strict=True) if some == {0, 1}]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each value of each roll."""
        taken = ("formula", "value", "chance", "at_least", "mean")
        return frame(
            {f"params.{key}" if key in taken else key: setting for key, setting in roll.settings.items()}
            | dict(zip(taken, (roll.formula, value, float(roll.distribution[value]), float(tail), mean), strict=True))
            for roll in self.each
            for mean in [float(roll.mean)]
            for value, tail in roll.at_least.items()
        )

    def to_dict(self) -> dict[str, Any]:
        return self.each[0].to_dict() if len(self.each) == 1 else {"each": [roll.to_dict() for roll in self.each]}

    def lines(self) -> list[str]:
        if self.each[0].settings:
            return [*map(self._trend, self.formulas), *self._over_axes()]
        return [*map(self._summary, self.each), *([] if self.tests == self.formulas else self._by_value())]

    def _summary(self, roll: Roll) -> str:
        if roll.formula in self.tests:
            fraction = f" ({roll.mean})" if roll.mean.denominator < 10**6 else ""
            return f"{roll.formula} is true {float(roll.mean):.4%} of the time{fraction}."
        least, most = min(roll.distribution), max(roll.distribution)
        return f"{roll.formula} averages {float(roll.mean):.6g}, from {least} to {most}."

    def _trend(self, formula: str) -> str:
        rolls = sorted((roll for roll in self.each if roll.formula == formula), key=lambda roll: roll.mean)
        low, high = (f"{self._mean(roll)} at {settings(roll.settings)}" for roll in (rolls[0], rolls[-1]))
        return f"{formula} {'is true' if formula in self.tests else 'averages'} from {low} to {high}."

    def _mean(self, roll: Roll) -> str:
        return f"{float(roll.mean):.2%}" if roll.formula in self.tests else f"{float(roll.mean):.3f}"

    def _by_value(self) -> list[str]:
        top = max(chance for roll in self.each for chance in roll.distribution.values())
        values = sorted({v for roll in self.each for v, chance in roll.distribution.items() if chance >= top * RARE})
        columns = [[f"{heading:>8}" for heading in ("", "value", *values)]]
        for roll in self.each:
            tails, cells = roll.at_least, []
            for value in values:
                chance = roll.distribution.get(value, 0)
                cells.append(
                    f"{float(chance):9.3%} {float(tails[value]):9.3%} {self._bar(chance / top)}" if chance else ""
                )
            columns.append([f"   {roll.formula}", f"{'chance':>9} {'at least':>9}", *cells])
        return _side_by_side(columns)[len(self.each) == 1 :]

    def _over_axes(self) -> list[str]:
        formulas = self.formulas
        columns = [["", *(f"  {settings(roll.settings)}" for roll in self.each[:: len(formulas)])]]
        top = max((abs(roll.mean) for roll in self.each if roll.formula not in self.tests), default=1)
        for place, formula in enumerate(formulas):
            rolls, full = self.each[place :: len(formulas)], 1 if formula in self.tests else top or 1
            columns.append([f"  {formula}", *(f"{self._mean(r):>9} {self._bar(r.mean / full)}" for r in rolls)])
        return _side_by_side(columns)

    def _bar(self, share: float | Fraction) -> str:
        return "#" * round(max(8, BARS // len(self.formulas) ** 2) * share)


def _side_by_side(columns: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in columns]
    return [" ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)]


def odds_of(texts: Sequence[str | int], rolls: Mapping[str, Any]) -> tuple[Roll, ...]:
    """Each formula at each setting of those `rolls` that have several values."""
    formulas = {one.text: one for one in (Formula(str(text)) for text in texts)}
    axes = {name: axis(name, values) for name, values in rolls.items() if _is_axis(values)}
    if (count := len(formulas) * math.prod(map(len, axes.values()))) > limits.ODDS:
        raise TrepsimError(f"odds takes at most {limits.ODDS:,} formulas and settings together, not {count:,}")
    each = []
    for values in product(*axes.values()):
        at = dict(zip(axes, values, strict=True))
        named = {name: Formula(str(text), name) for name, text in {**rolls, **at}.items()}
        if idle := [name for name in axes if not any(name in mentions(one, named) for one in formulas.values())]:
            raise TrepsimError(f"no formula mentions {listing(idle, 'or')}, so it would change nothing")
        each += [Roll(text, at, distribution(one, named)) for text, one in formulas.items()]
    return tuple(each)


def _is_axis(values: Any) -> bool:
    return bool(span(values)) if isinstance(values, str) else isinstance(values, Iterable)
