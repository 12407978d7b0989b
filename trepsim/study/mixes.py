"""Play that may be left to chance: each side draws its choices afresh before every fight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from trepsim.engine.plan import Cell
from trepsim.engine.totals import Measure, measures_of
from trepsim.rules.rules import Rules
from trepsim.study.answer import listing, sentence, settings, side

Parts = list[tuple[Cell, range]]  # some fights, shared out among rule sets


class Choice(NamedTuple):
    settings: Mapping[str, Any]
    share: float  # of fights


class Chosen(NamedTuple):
    """What each side does, with the likeliest first."""

    a: tuple[Choice, ...]
    b: tuple[Choice, ...]

    def to_dict(self) -> dict[str, Any]:
        return {letter: [one._asdict() for one in some] for letter, some in self._asdict().items()}

    def text(self, letter: str) -> str:
        some = getattr(self, letter)
        if len(some) == 1:
            return settings(some[0].settings) or "its script"
        return listing(f"{settings(one.settings)} in {one.share:.0%}" for one in some) + " of fights"

    def lines(self, rules: Rules) -> list[str]:
        lines = [sentence(f"{side(rules, letter)} plays {self.text(letter)}.") for letter in "ab"]
        lots = "Any one choice could be punished, so good play draws lots before each fight."
        return [*lines, lots] if len(self.a) + len(self.b) > 2 else lines


class Mix(NamedTuple):
    """Rule sets that share some fights between them. Scripted play has just one."""

    cells: Sequence[Cell]
    shares: Sequence[float] = (1.0,)
    chosen: Chosen | None = None

    def measures(self) -> Sequence[Measure]:
        """With bounds that hold in all of its rule sets."""
        if len(self.cells) == 1:
            return measures_of(self.cells[0])
        each = zip(*map(measures_of, self.cells), strict=True)
        return [replace(same[0], low=min(one.low for one in same), high=max(one.high for one in same)) for same in each]

    def parts(self, fights: range) -> Parts:
        """Each takes its share exactly, which varies less than drawing lots would, so the usual intervals hold."""
        ends = [0, *(round(share * len(fights)) for share in accumulate(self.shares[:-1])), len(fights)]
        return [(cell, fights[a:b]) for cell, (a, b) in zip(self.cells, pairwise(ends), strict=True) if a < b]
