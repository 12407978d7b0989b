"""What happens when the sides choose well: each one's best reply to the other's script, and both at their best."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Unpack

from trepsim.arguments.options import Effort, Options
from trepsim.errors import TrepsimError
from trepsim.estimates.measures import estimate_of
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.questions.forbidding import Option, options_of
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Source, load
from trepsim.search.choices import choices_of, has_own
from trepsim.search.equilibrium import ROUNDING
from trepsim.search.play import Search
from trepsim.search.stakes import stakes_of
from trepsim.words.answer import Tabular
from trepsim.words.numbers import counted, estimate
from trepsim.words.sentences import sentence
from trepsim.words.sides import side
from trepsim.words.tables import Row, aligned, frame, under

if TYPE_CHECKING:
    import pandas as pd

PLAYS = {
    "scripted": "Both as scripted",
    "best_a": "Side a's best reply",
    "best_b": "Side b's best reply",
    "equilibrium": "Both at their best",
}
NO_CHOICES = "Give the file some [choices]."
VERDICTS = {
    "essential": ": it can't do without",
    "useful": "",
    "unclear": ": which may be nothing",
    "idle": ": it makes no difference",
    "harmful": ": it does better without",
}


@dataclass(frozen=True, repr=False)
class Tactics(Tabular):
    scripted: Result
    best_a: Result  # against b's script
    best_b: Result
    equilibrium: Result
    options: Sequence[Option]
    counts: tuple[int, int]  # of each side's choices
    is_covered: bool  # whether every choice was tried as a reply
    pairs: int  # that were tried, for the equilibrium

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name).to_dict() for name in PLAYS},
            "options": list(map(asdict, self.options)),
            "counts": dict(zip("ab", self.counts, strict=True)),
            "is_covered": self.is_covered,
            "pairs": self.pairs,
            "measure": self.measure,
        }

    @property
    def measure(self) -> str:
        """What the sides play for: `win_a`, or with `turn.rounds` the file's first measure."""
        return stakes_of(self.scripted.rules).figure

    def rows(self) -> Iterable[Row]:
        """A row for each of the four kinds of play."""
        for name, label in PLAYS.items():
            result = getattr(self, name)
            plays = {"play_a": result.choices.text("a"), "play_b": result.choices.text("b")}
            yield {"play": name, "label": label} | plays | result.figures()

    @property
    def worth(self) -> pd.DataFrame:
        """A row for each weapon and reaction."""
        return frame(map(asdict, self.options)).reindex(columns=[field.name for field in fields(Option)])

    @property
    def better_as_scripted(self) -> list[str]:
        """The sides whose best reply is clearly worse than their script."""
        payoff = "edge" if self.measure == "win_a" else self.measure
        shortfalls = {
            "a": self.scripted[f"{payoff}_low"] - self.best_a[f"{payoff}_high"],
            "b": self.best_b[f"{payoff}_low"] - self.scripted[f"{payoff}_high"],
        }
        return [letter for letter, shortfall in shortfalls.items() if shortfall > 100 * ROUNDING]

    def lines(self) -> list[str]:
        rules = self.scripted.rules
        best = self.equilibrium
        outcome = self._outcome(best, side(rules, "a"))
        if self.counts == (1, 1):
            lines = [sentence(f"{outcome}, and neither side has anything to choose.")]
            lines += best.choices.remarks if best.choices and best.choices.remarks else [NO_CHOICES]
            return [*lines, *self._options(), *self._method(), *rules.cautions]
        stalling = ", though fights stall" if best.verdict == "stalls" else ""
        lines = [f"When both sides play well, {outcome}{stalling}. As scripted it {self._as_scripted()}."]
        lines += [f"  {label + ':':21}{self._play(name)}" for name, label in PLAYS.items()]
        lines += best.choices.lines(rules) if best.choices else []
        for letter in self.better_as_scripted:
            lines.append(f"Side {letter} does better as scripted: its [choices] leave its script out.")
        return [*lines, *self._options(), *self._method(), *rules.cautions]

    def _outcome(self, result: Result, who: str) -> str:
        subject = f"{who} wins" if self.measure == "win_a" else f"{self.measure} is"
        return f"{subject} {estimate_of(result, self.measure)}"

    def _as_scripted(self) -> str:
        verb = "wins" if self.measure == "win_a" else "is"
        return f"{verb} {estimate_of(self.scripted, self.measure).briefly()}"

    def _play(self, name: str) -> str:
        result = getattr(self, name)
        choice = f", with {result.choices.text(name[-1])}" if name in ("best_a", "best_b") else ""
        return self._outcome(result, "side a") + choice

    def _options(self) -> list[str]:
        is_share = estimate_of(self.scripted, self.measure).is_share
        figure = "wins" if self.measure == "win_a" else self.measure
        amount = f"so many percentage points of {figure}" if is_share else f"so much {figure}"
        rows = []
        for option in self.options:
            worth = "0" if option.verdict == "idle" else estimate(asdict(option), "worth", 100 if is_share else 1)
            rows.append((option.side, option.name, worth + VERDICTS[option.verdict]))
        return under(f"Forbidding an option costs its side {amount}, once both have chosen again:", aligned(rows))

    def _method(self) -> list[str]:
        effort = self.scripted.effort
        of_a, of_b = self.counts
        how = f"Brackets are 95% intervals, on dice that the search never used. Seed {effort.seed}."
        if effort.exact:
            how = "Solved exactly."
        if of_a == of_b == 1:
            return [how]
        lines = []
        if not has_own(self.scripted.rules):
            lines.append("The file has no [choices], so the sides chose the order of their weapons, and their targets.")
        if not self.is_covered:
            lines.append("There are too many choices to try them all, so a better one may have been missed.")
        choices = f"Side a has {counted(of_a, 'choice')} and side b {of_b:,}"
        return [*lines, f"{choices}; the equilibrium took {counted(self.pairs, 'pair')}. {how}"]


def tactics(rules: Source, fights: float | None = None, *, worth: bool = True, **options: Unpack[Options]) -> Tactics:
    """Search each side's `[choices]`. With `worth`, also price each weapon and reaction by forbidding it."""
    rules = load(rules)
    effort = Effort.of(fights, options)
    if effort.play != "scripted":
        raise TrepsimError("tactics compares the kinds of play itself, so it takes no play")
    choices = choices_of(rules)
    with workers_for(effort, 16 * work(effort)) as workers:
        search = Search(choices, effort, workers)
        both = search.best()
        found = search.found
        pairs = max(1, len(search.ledger.tried))

        def reply(choosing: str) -> Mix:
            """Where the script is among the choices, the whole search's programs and fights serve again."""
            if all(getattr(search, letter).has_script for letter in "ab" if letter not in choosing):
                return search.best(choosing=choosing)
            return Search(choices.of_sides(choosing), effort, workers).best()

        mixes = [reply(""), reply("a"), reply("b"), both]
        columns = results_of(mixes, effort, workers)
        priced = options_of(choices, found, effort, workers) if worth else []
    return Tactics(
        scripted=Result.of(rules, effort, mixes[0], columns, 0),
        best_a=Result.of(rules, effort, mixes[1], columns, 1),
        best_b=Result.of(rules, effort, mixes[2], columns, 2),
        equilibrium=Result.of(rules, replace(effort, play="best"), both, columns, 3),
        options=tuple(priced),
        counts=(choices.count("a"), choices.count("b")),
        is_covered=search.a.is_covered and search.b.is_covered,
        pairs=pairs,
    )
