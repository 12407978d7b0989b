"""The exact odds of some formulas: side by side, and over axes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, product
from typing import Any

from trepsim import limits
from trepsim.arguments.values import axis
from trepsim.errors import TrepsimError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.odds import distribution
from trepsim.formulas.parse import Formula
from trepsim.rules.document import span
from trepsim.words.answer import Tabular
from trepsim.words.keys import settings
from trepsim.words.sentences import listing
from trepsim.words.tables import Row, after_settings, side_by_side

BARS = 40  # characters, shared between the formulas
RARE = 1e-5  # of the likeliest value's chance. Rarer values aren't printed


@dataclass(frozen=True)
class FormulaOdds:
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
        return {
            "formula": self.formula,
            "settings": self.settings,
            "mean": float(self.mean),
            "distribution": {value: float(chance) for value, chance in self.distribution.items()},
            "at_least": {value: float(chance) for value, chance in self.at_least.items()},
        }


@dataclass(frozen=True, repr=False)
class Odds(Tabular):
    each: Sequence[FormulaOdds]  # with the formulas changing fastest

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

        def values_of(formula: str) -> set[int]:
            return {value for roll in self._rolls_of(formula) for value in roll.distribution}

        return [formula for formula in self.formulas if values_of(formula) == {0, 1}]

    def _rolls_of(self, formula: str) -> list[FormulaOdds]:
        return [roll for roll in self.each if roll.formula == formula]

    def rows(self) -> Iterable[Row]:
        """A row for each value of each roll."""
        for roll in self.each:
            mean = float(roll.mean)
            for value, at_least in roll.at_least.items():
                chances = {"chance": float(roll.distribution[value]), "at_least": float(at_least)}
                yield after_settings(roll.settings, {"formula": roll.formula, "value": value, **chances, "mean": mean})

    def to_dict(self) -> dict[str, Any]:
        return self.each[0].to_dict() if len(self.each) == 1 else {"each": [roll.to_dict() for roll in self.each]}

    def lines(self) -> list[str]:
        if self.each[0].settings:
            return [*map(self._trend, self.formulas), *self._over_axes()]
        summaries = list(map(self._summary, self.each))
        return summaries if self.tests == self.formulas else [*summaries, *self._by_value()]

    def _summary(self, roll: FormulaOdds) -> str:
        if roll.formula in self.tests:
            fraction = f" ({roll.mean})" if roll.mean.denominator < 10**6 else ""
            return f"{roll.formula} is true {float(roll.mean):.4%} of the time{fraction}."
        least, most = min(roll.distribution), max(roll.distribution)
        return f"{roll.formula} averages {float(roll.mean):.6g}, from {least} to {most}."

    def _trend(self, formula: str) -> str:
        rolls = sorted(self._rolls_of(formula), key=lambda roll: roll.mean)
        low, high = (f"{self._mean(roll)} at {settings(roll.settings)}" for roll in (rolls[0], rolls[-1]))
        return f"{formula} {'is true' if formula in self.tests else 'averages'} from {low} to {high}."

    def _mean(self, roll: FormulaOdds) -> str:
        return f"{float(roll.mean):.2%}" if roll.formula in self.tests else f"{float(roll.mean):.3f}"

    def _by_value(self) -> list[str]:
        """A line for each value, with its chances under each formula."""
        chances = [pair for roll in self.each for pair in roll.distribution.items()]
        likeliest = max(chance for _, chance in chances)
        values = sorted({value for value, chance in chances if chance >= likeliest * RARE})
        columns = [[f"{heading:>8}" for heading in ("", "value", *values)]]
        for roll in self.each:
            at_least = roll.at_least
            column = [f"   {roll.formula}", f"{'chance':>9} {'at least':>9}"]
            for value in values:
                chance = roll.distribution.get(value)
                bar = self._bar(chance / likeliest) if chance else ""
                column.append(f"{float(chance):9.3%} {float(at_least[value]):9.3%} {bar}" if chance else "")
            columns.append(column)
        formulas, *lines = side_by_side(columns, gap=" ")
        return [formulas, *lines] if len(self.each) > 1 else lines

    def _over_axes(self) -> list[str]:
        """A line for each setting, with each formula's mean."""
        columns = [["", *(f"  {settings(roll.settings)}" for roll in self._rolls_of(self.formulas[0]))]]
        largest = max((abs(roll.mean) for roll in self.each if roll.formula not in self.tests), default=1)
        for formula in self.formulas:
            full_bar = 1 if formula in self.tests else largest or 1
            cells = [f"{self._mean(roll):>9} {self._bar(roll.mean / full_bar)}" for roll in self._rolls_of(formula)]
            columns.append([f"  {formula}", *cells])
        return side_by_side(columns, gap=" ")

    def _bar(self, share: float | Fraction) -> str:
        longest = max(8, BARS // len(self.formulas) ** 2)
        return "#" * round(longest * share)


def odds_of(texts: Sequence[str | int], rolls: Mapping[str, Any]) -> tuple[FormulaOdds, ...]:
    """Each formula at each setting of those `rolls` that have several values."""
    formulas = {one.text: one for one in (Formula(str(text)) for text in texts)}
    axes = {name: axis(name, values) for name, values in rolls.items() if _is_axis(values)}
    count = len(formulas) * math.prod(map(len, axes.values()))
    if count > limits.ODDS:
        raise TrepsimError(f"odds takes at most {limits.ODDS:,} formulas and settings together, not {count:,}")
    each = []
    for values in product(*axes.values()):
        at = dict(zip(axes, values, strict=True))
        named = {name: Formula(str(text), name) for name, text in {**rolls, **at}.items()}
        mentioned = {name for formula in formulas.values() for name in mentions(formula, named)}
        idle = [name for name in axes if name not in mentioned]
        if idle:
            raise TrepsimError(f"no formula mentions {listing(idle, 'or')}, so it would change nothing")
        each += [FormulaOdds(text, at, distribution(one, named)) for text, one in formulas.items()]
    return tuple(each)


def _is_axis(values: Any) -> bool:
    return bool(span(values)) if isinstance(values, str) else isinstance(values, Iterable)
