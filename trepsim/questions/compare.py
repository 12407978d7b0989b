"""What a tweak did: rule sets fought on the same dice, and compared fight by fight."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from trepsim.arguments.options import Effort, Options, manner
from trepsim.errors import TrepsimError
from trepsim.estimates.measures import BUILT_IN, Estimate, Measured, own
from trepsim.questions.differences import differences_of
from trepsim.questions.simulate import Result, stall_advice
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.choices import chosen_among
from trepsim.words.answer import Answer, frame
from trepsim.words.numbers import counted
from trepsim.words.sentences import sentence
from trepsim.words.sides import side

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Change(Measured):
    """One rule set less the first, with the 95% interval of the paired difference."""

    result: Result
    differences: Mapping[str, tuple[Any, Any]]  # key: (before, after)
    altered: int | None  # the fights whose outcome or measures changed
    win_a: float
    win_a_low: float
    win_a_high: float
    measures: Mapping[str, Estimate]  # those that both rule sets have

    def of(self, figure: str) -> Estimate:
        """The change in `win_a` or a measure."""
        return self.measures.get(figure) or Estimate.of(self, figure, is_share=True)

    def is_clear(self, figure: str = "win_a") -> bool:
        """Whether the change can be told from zero."""
        return self.of(figure).is_clear()

    @property
    def label(self) -> str:
        edits = ", ".join(self.edits()) or "no change of rules"
        if len(edits) < 70:
            return edits
        return f"the {counted(len(self.differences), 'change')} in “{self.result.rules.name}”"

    def edits(self) -> list[str]:
        shown = {key: ["(none)" if v is None else str(v) for v in pair] for key, pair in self.differences.items()}
        return [f"{key} {before} → {after}" for key, (before, after) in shown.items()]

    def to_dict(self) -> dict[str, Any]:
        return {"differences": dict(self.differences), "change": self.figures(), "result": self.result.to_dict()}


@dataclass(frozen=True, repr=False)
class Comparison(Answer):
    before: Result
    changes: tuple[Change, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"before": self.before.to_dict(), "changes": [change.to_dict() for change in self.changes]}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each later rule set: its changes, and then its own results as `after.NAME`."""
        return frame(
            {"label": change.label, **change.figures(), **{f"after.{k}": v for k, v in change.result.figures().items()}}
            for change in self.changes
        )

    def _headline(self, change: Change) -> str:
        before, after = self.before, change.result
        if change.altered == 0:
            return f"With {change.label}, all {after.fights:,} fights go exactly as before: a change of 0."
        if self._lead(change) != "win_a":
            return f"With {change.label}, the change in {self._lead(change)} is {self._moved(change)}."
        if before.rules.matchup.a == after.rules.matchup.a:
            wins, shares = f"{side(before.rules, 'a')} wins", f"from {before.win_a:.1%} to {after.win_a:.1%}"
        else:
            wins, (first, second) = "side a wins", (_fighters(result.rules) for result in (before, after))
            shares = f"from {before.win_a:.1%} for {first} to {after.win_a:.1%} for {second}"
        if before.effort.exact and not change.is_clear():
            return f"With {change.label}, {wins} just as often: {after.win_a:.1%}."
        if not change.is_clear():
            moved = change.of("win_a").as_change()
            return f"With {change.label}, the change in how often {wins} can't be told from zero: {moved}."
        way = "more" if change.win_a > 0 else "less"
        return f"With {change.label}, {wins} {way} often: {change.of('win_a').as_change()}, {shares}."

    def lines(self) -> list[str]:
        lines, before = [], self.before
        for change in self.changes:
            lines.append(sentence(self._headline(change)))
            lines += [f"  {edit}" for edit in change.edits() if edit not in change.label]
            lines += [f"  {line}" for line in self._details(change)]
        how, play = f"{counted(before.fights or 0, 'fight')} each on the same dice", manner(before.effort)
        how += f"{play}, seed {before.effort.seed}. Brackets are 95% intervals of the paired change"
        how = f"Solved exactly{play}" if before.effort.exact else how
        return [*lines, f"{how}.", *self._stalls()]

    def _stalls(self) -> list[str]:
        return stall_advice([self.before, *(change.result for change in self.changes)])

    def _lead(self, change: Change) -> str:
        """The figure to begin with: a measure, where fights are cut short on purpose."""
        return next((name for name in own(change.measures) if change.result.verdict == "none"), "win_a")

    def _moved(self, change: Change, name: str = "") -> str:
        name = name or self._lead(change)
        found = change.of(name)
        before, after = (found._replace(value=result[name]).briefly() for result in (self.before, change.result))
        doubt = f"at {after}" if self.before.effort.exact else "which may be zero"
        return f"{found.as_change()}, {f'from {before} to {after}' if found.is_clear() else doubt}"

    def _details(self, change: Change) -> list[str]:
        lines, before, after = [], self.before, change.result
        for name in ("win_a", *change.measures) if change.altered != 0 else ():
            if name != self._lead(change) and (before[name] or after[name] or name in own(change.measures)):
                label = f"{BUILT_IN[name].capitalize()} a fight" if name in BUILT_IN else name
                lines.append(f"{'Wins of side a' if name == 'win_a' else label}: {self._moved(change, name)}.")
        if change.altered == 0:
            lines.append(f"An effect on under {100 * change.win_a_high:.2g}% of fights could have been missed.")
        for when, result in (("before", before), ("after", after)):
            alone = [name for name in result.measures if name not in change.measures]
            lines += [f"{name}: {result.measures[name]}, measured only {when}." for name in alone]
        if before.choices and after.choices:
            lines += [f"Best play overrules {key}." for key in chosen_among(after.rules, change.differences)]
            for letter in "ab":
                old, new = before.choices.text(letter), after.choices.text(letter)
                lines.append(
                    f"Side {letter} plays {new}{', as before' if new == old else f'. Before, it played {old}'}."
                )
        if {before.verdict, after.verdict} != {"none"}:
            lines.append(f"Verdict: {before.verdict} before, {after.verdict} after.")
        return lines


def _fighters(rules: Rules) -> str:
    return " + ".join(rules.head_count(rules.matchup.a))


def compare(before: Source, *after: Source, fights: float | None = None, **options: Unpack[Options]) -> Comparison:
    """How each later rule set differs from the first. `precision` is for the change in `win_a`."""
    if not after:
        raise TrepsimError("there is nothing to compare with: give a second rule set")
    if options.get("adaptive"):
        raise TrepsimError("a comparison takes fights, precision or exact, but not adaptive")
    effort, rule_sets = Effort.of(fights, options), [load(source) for source in (before, *after)]
    (first, *later), differences = differences_of(rule_sets, effort)
    changes = (
        Change(result, first.rules.differences(result.rules), altered, win_a.value, win_a.low, win_a.high, measures)
        for result, (altered, win_a, _, measures) in zip(later, differences, strict=True)
    )
    return Comparison(first, tuple(changes))
