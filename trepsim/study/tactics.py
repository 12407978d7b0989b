"""What happens when the sides choose well: each one's best reply to the other's script, and both at their best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Unpack

from trepsim.errors import TrepsimError
from trepsim.rules.rules import Source, load
from trepsim.study.answer import Answer, counted, estimate, frame, percent, sentence, side
from trepsim.study.choices import choices_of, has_own
from trepsim.study.equilibrium import ROUNDING
from trepsim.study.forbidding import Option, options_of
from trepsim.study.mixes import Mix
from trepsim.study.options import Effort, Options
from trepsim.study.play import Search
from trepsim.study.sampling import results_of, work, workers_for
from trepsim.study.simulate import Result

if TYPE_CHECKING:
    import pandas as pd

PLAYS = {
    "scripted": "Both as scripted",
    "best_a": "Side a's best reply",
    "best_b": "Side b's best reply",
    "equilibrium": "Both at their best",
}
VERDICTS = {
    "essential": ": it can't do without",
    "useful": "",
    "unclear": ": which may be nothing",
    "idle": ": it makes no difference",
    "harmful": ": it does better without",
}


@dataclass(frozen=True, repr=False)
class Tactics(Answer):
    scripted: Result
    best_a: Result  # against b's script
    best_b: Result
    equilibrium: Result
    options: Sequence[Option]
    counts: tuple[int, int]  # of each side's choices
    is_covered: bool  # whether every choice was tried as a reply
    pairs: int  # that were tried, for the equilibrium

    def to_dict(self) -> dict[str, Any]:
        search = {
            "counts": dict(zip("ab", self.counts, strict=True)),
            "is_covered": self.is_covered,
            "pairs": self.pairs,
        }
        return (
            {name: getattr(self, name).to_dict() for name in PLAYS}
            | {"options": list(map(asdict, self.options))}
            | search
        )

    @property
    def table(self) -> pd.DataFrame:
        """A row for each of the four kinds of play."""
        results = {name: getattr(self, name) for name in PLAYS}
        return frame(
            {"play": name, "label": PLAYS[name], "play_a": one.choices.text("a"), "play_b": one.choices.text("b")}
            | one.figures()
            for name, one in results.items()
        )

    @property
    def worth(self) -> pd.DataFrame:
        """A row for each weapon and reaction."""
        return frame(map(asdict, self.options)).reindex(columns=[field.name for field in fields(Option)])

    @property
    def better_as_scripted(self) -> list[str]:
        """The sides whose best reply is clearly worse than their script."""
        script, a, b = self.scripted, self.best_a, self.best_b
        shortfalls = {"a": script.edge_low - a.edge_high, "b": b.edge_low - script.edge_high}
        return [letter for letter, points in shortfalls.items() if points > 100 * ROUNDING]

    def lines(self) -> list[str]:
        rules, best = self.scripted.rules, self.equilibrium
        verdict = ", though fights stall" * (best.verdict == "stalls")
        wins = f"{side(rules, 'a')} wins {percent(best)}"
        if self.counts == (1, 1):
            lines = [sentence(f"{wins}, and neither side has anything to choose. Give the file some [choices].")]
        else:
            lines = [f"When both sides play well, {wins}{verdict}. As scripted it wins {self.scripted.win_a:.1%}."]
            lines += [f"  {label + ':':21}{self._play(name)}" for name, label in PLAYS.items()]
            lines += best.choices.lines(rules) if best.choices else []
            for letter in self.better_as_scripted:
                lines.append(f"Side {letter} does better as scripted: its [choices] leave its script out.")
        return [*lines, *self._options(), *self._method()]

    def _play(self, name: str) -> str:
        result = getattr(self, name)
        choice = f", with {result.choices.text(name[-1])}" if name in ("best_a", "best_b") else ""
        return f"side a wins {percent(result)}{choice}"

    def _options(self) -> list[str]:
        lines = ["Forbidding an option costs its side so many points of wins, once both have chosen again:"]
        width = max((len(option.name) for option in self.options), default=0)
        for option in self.options:
            worth = estimate(asdict(option), "worth", 100) if option.verdict != "idle" else "0"
            lines.append(f"  {option.side}  {option.name:{width}}  {worth}{VERDICTS[option.verdict]}")
        return lines if self.options else []

    def _method(self) -> list[str]:
        effort, (a, b), lines = self.scripted.effort, self.counts, []
        if not has_own(self.scripted.rules) and a * b > 1:
            lines.append("The file has no [choices], so the sides chose the order of their weapons, and their targets.")
        if not self.is_covered:
            lines.append("There are too many choices to try them all, so a better one may have been missed.")
        search = (
            f"Side a has {counted(a, 'choice')} and side b {b:,}; the equilibrium took {counted(self.pairs, 'pair')}."
        )
        how = f"Brackets are 95% intervals, on dice that the search never used. Seed {effort.seed}."
        return [*lines, f"{search + ' ' if a * b > 1 else ''}{'Solved exactly.' if effort.exact else how}"]


def tactics(rules: Source, fights: float | None = None, *, worth: bool = True, **options: Unpack[Options]) -> Tactics:
    """Search each side's `[choices]`. With `worth`, also price each weapon and reaction by forbidding it."""
    rules, effort = load(rules), Effort.of(fights, options)
    if effort.play != "scripted":
        raise TrepsimError("tactics compares the kinds of play itself, so it takes no play")
    choices = choices_of(rules)
    with workers_for(effort, 16 * work(effort)) as workers:
        whole = Search(choices, effort, workers)
        both, found, pairs = whole.best(), whole.found, max(1, len(whole.ledger.tried))

        def reply(choosing: str) -> Mix:
            """Where the script is among the choices, the whole search's programs and fights serve again."""
            if all(getattr(whole, letter).has_script for letter in "ab" if letter not in choosing):
                return whole.best(choosing=choosing)
            return Search(choices.of_sides(choosing), effort, workers).best()

        mixes = [reply(""), reply("a"), reply("b"), both]
        columns = results_of(mixes, effort, workers)
        priced = options_of(choices, found, effort, workers) if worth else []
    efforts = [effort] * 3 + [replace(effort, play="best")]
    scripted, a, b, best = (Result.of(rules, efforts[row], mix, columns, row) for row, mix in enumerate(mixes))
    counts, is_covered = (choices.count("a"), choices.count("b")), whole.a.is_covered and whole.b.is_covered
    return Tactics(scripted, a, b, best, tuple(priced), counts, is_covered, pairs)
