"""The exact odds of one formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from trepsim.formulas.odds import distribution
from trepsim.formulas.parse import Formula
from trepsim.study.answer import Answer


@dataclass(frozen=True, repr=False)
class Odds(Answer):
    formula: str
    distribution: Mapping[int, Fraction]  # value: probability

    @property
    def mean(self) -> Fraction:
        return sum((value * chance for value, chance in self.distribution.items()), Fraction())

    def to_dict(self) -> dict[str, Any]:
        chances = {value: float(chance) for value, chance in self.distribution.items()}
        return {"formula": self.formula, "mean": float(self.mean), "distribution": chances}

    def lines(self) -> list[str]:
        values, chances = list(self.distribution), [float(chance) for chance in self.distribution.values()]
        if values == [0, 1]:
            fraction = f" ({self.mean})" if self.mean.denominator < 10**6 else ""
            return [f"{self.formula} is true {chances[1]:.4%} of the time{fraction}."]
        lines = [f"{self.formula} averages {float(self.mean):.6g}, from {values[0]} to {values[-1]}."]
        lines.append(f"{'value':>8} {'chance':>9} {'at least':>9}")
        at_least, top = 1.0, max(chances)
        for value, chance in zip(values, chances, strict=True):
            if chance >= top * 1e-5:
                lines.append(f"{value:8} {chance:9.3%} {at_least:9.3%} {'#' * round(40 * chance / top)}")
            at_least = max(0.0, at_least - chance)
        return lines


def odds(formula: str | int, /, **rolls: str | int) -> Odds:
    """Every value of a formula, with its exact chance. Each keyword names a number or a roll, made once."""
    main = Formula(str(formula))
    return Odds(main.text, distribution(main, {name: Formula(str(text), name) for name, text in rolls.items()}))
