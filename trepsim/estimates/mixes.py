"""Play that may be left to chance: each side draws its choices afresh before every fight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from trepsim.engine.cells import Cell
from trepsim.engine.totals import Measure, measures_of
from trepsim.rules.rules import Rules
from trepsim.words.keys import settings
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side

Parts = list[tuple[Cell, range]]  # some fights, shared out among rule sets


class Choice(NamedTuple):
    settings: Mapping[str, Any]
    share: float  # of fights


@dataclass(frozen=True)
class Chosen:
    """What each side does, with the likeliest first."""

    a: tuple[Choice, ...]
    b: tuple[Choice, ...]
    remarks: tuple[str, ...] = ()  # sentences on what was not chosen, or what it was chosen for

    def to_dict(self) -> dict[str, Any]:
        return {letter: [choice._asdict() for choice in getattr(self, letter)] for letter in "ab"}

    def text(self, letter: str) -> str:
        choices = getattr(self, letter)
        if len(choices) == 1:
            return settings(choices[0].settings) or "its script"
        return listing(f"{settings(choice.settings)} in {choice.share:.0%}" for choice in choices) + " of fights"

    def lines(self, rules: Rules) -> list[str]:
        lines = [sentence(f"{side(rules, letter)} plays {self.text(letter)}.") for letter in "ab"]
        if len(self.a) > 1 or len(self.b) > 1:
            lines.append("Any one choice could be punished, so good play draws lots before each fight.")
        return [*lines, *self.remarks]


class Mix(NamedTuple):
    """Rule sets that share some fights between them. Scripted play has just one."""

    cells: Sequence[Cell]
    shares: Sequence[float] = (1.0,)
    chosen: Chosen | None = None

    @property
    def rules(self) -> Rules:
        """The first rule set. The others differ from it only in what the sides choose."""
        return self.cells[0].rules

    def measures(self) -> Sequence[Measure]:
        """With bounds that hold in all of its rule sets."""
        if len(self.cells) == 1:
            return measures_of(self.cells[0])
        widest = []
        for same in zip(*map(measures_of, self.cells), strict=True):
            low = min(measure.low for measure in same)
            high = max(measure.high for measure in same)
            widest.append(replace(same[0], low=low, high=high))
        return widest

    def parts(self, fights: range) -> Parts:
        """Share out some fights. Each gets its exact share, which varies less than lots would, so intervals hold."""
        cuts = [round(share * len(fights)) for share in accumulate(self.shares[:-1])]
        portions = [fights[start:stop] for start, stop in pairwise([0, *cuts, len(fights)])]
        return [(cell, portion) for cell, portion in zip(self.cells, portions, strict=True) if portion]
