"""How one fight differs between two rule sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trepsim.estimates.difficulty import difficulty_of
from trepsim.estimates.measures import Estimate, Measured, estimate_of, own
from trepsim.estimates.pairs import Difference
from trepsim.questions.changes.edits import Edits, in_brief
from trepsim.questions.simulate import Result
from trepsim.words.numbers import counted


@dataclass(frozen=True)
class Change(Measured):
    """One rule set's figures less the first's, each with the 95% interval of the paired difference."""

    result: Result
    altered: int | None  # the fights whose outcome or measures changed; None, if it was solved
    win_a: float
    win_a_low: float
    win_a_high: float
    measures: Mapping[str, Estimate]  # those that both rule sets have
    _before: Result

    @cached_property
    def before(self) -> Result:
        """The first rule set's result. A measure of this name takes its place, so our code calls `result_before`."""
        return self._before

    @cached_property
    def difficulty(self) -> tuple[str, str]:
        """The band before, and after."""
        return bands(self)

    @cached_property
    def differences(self) -> Edits:
        """Each rule that differs, with its value before and after."""
        return self._before.rules.differences(self.result.rules)

    def of(self, figure: str) -> Estimate:
        """The change in `win_a` or a measure."""
        return estimate_of(self, figure)

    def is_clear(self, figure: str = "win_a") -> bool:
        """Whether the change can be told from zero."""
        return self.of(figure).is_clear()

    @property
    def label(self) -> str:
        count = counted(len(self.differences), "change")
        return in_brief(self.differences) or f"the {count} in “{self.result.rules.name}”"

    def to_dict(self) -> dict[str, Any]:
        return {"differences": dict(self.differences), "change": self.figures(), "result": self.result.to_dict()}


def change_of(before: Result, after: Result, difference: Difference) -> Change:
    wins = difference.win_a
    return Change(after, difference.altered, wins.value, wins.low, wins.high, difference.measures, before)


def result_before(change: Change) -> Result:
    return change._before


def bands(change: Change) -> tuple[str, str]:
    before = result_before(change)
    return difficulty_of(before.rules, before).band, difficulty_of(change.result.rules, change.result).band


def has_new_verdict(change: Change) -> bool:
    """Whether the fight is in another of the game's bands; or in a game with none, has another verdict."""
    verdicts = result_before(change).verdict, change.result.verdict
    if change.result.rules.difficulty and "stalls" not in verdicts:
        band_before, band_after = bands(change)
        return band_before != band_after and bool(result_before(change).rules.difficulty)
    return verdicts[0] != verdicts[1]


def is_untouched(change: Change) -> bool:
    """Whether every fight has the same outcome, length and measures as before."""
    if change.altered is None:
        return not any(map(change.is_clear, ["win_a", *change.measures]))
    return change.altered == 0


def main_figure(change: Change) -> str:
    """Side a's wins; or the first measure, where fights are cut short on purpose."""
    measures = own(change.measures)
    return measures[0] if measures and change.result.verdict == "none" else "win_a"


def size(change: Change) -> tuple[float, bool, int]:
    """What changes are ranked by: a clear change in wins, then a new verdict, and then the fights altered."""
    main = change.of(main_figure(change))
    return abs(main.value) if main.is_clear() else 0, has_new_verdict(change), change.altered or 0
