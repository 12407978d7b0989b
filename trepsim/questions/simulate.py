"""Who wins one rule set's fights."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

from trepsim import __version__
from trepsim.arguments.options import Effort, Options, manner
from trepsim.estimates import statistics
from trepsim.estimates.difficulty import difficulty_of, has_difficulty_columns, verdict_of
from trepsim.estimates.measures import Estimate, Measured, own
from trepsim.estimates.mixes import Chosen, Mix
from trepsim.estimates.nobody import measures_of_nobody
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.estimates.statistics import Columns
from trepsim.questions.encounters import Encounter, encounters_of, harm_done
from trepsim.questions.policy import Policy, play_perfectly
from trepsim.questions.unused import Unused, unused_in
from trepsim.rules.result_names import ENDS
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.play import played
from trepsim.words.answer import FORMAT, Answer
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side
from trepsim.words.tables import under
from trepsim.words.verdicts import band_meaning, fair_band

STUCK = "Fights never end. Can anyone be hurt, and can damage.down come true? Stats stop at 0."


def simulate(rules: Source, fights: float | None = None, **options: Unpack[Options]) -> Result:
    """Fight the rules' matchup 100,000 times, or as `fights`, `precision`, `adaptive` or `exact` asks."""
    rules = load(rules)
    effort = Effort.of(fights, options)
    with workers_for(effort, work(effort)) as workers:
        mix = played(rules, effort, workers)
        if effort.play == "perfect":
            columns, policy = play_perfectly(rules, effort, workers)
            return replace(Result.of(rules, effort, mix, columns), policy=policy)
        return Result.of(rules, effort, mix, results_of([mix], effort, workers))


@dataclass(frozen=True, repr=False)
class Result(Measured, Answer):
    """Shares run from 0 to 1, and an edge from -100 to 100. An exact result has shares in place of counts."""

    rules: Rules
    effort: Effort
    fights: int | None
    wins_a: float
    wins_b: float
    draws: float
    unresolved: float
    win_a: float
    win_a_low: float
    win_a_high: float
    edge: float
    edge_low: float
    edge_high: float
    out_of_balance: float
    out_of_balance_low: float
    out_of_balance_high: float
    verdict: str
    measures: Mapping[str, Estimate]
    choices: Chosen | None  # with best play
    _mix: Mix = field(compare=False)
    policy: Policy | None = None  # with perfect play

    @classmethod
    def of(cls, rules: Rules, effort: Effort, mix: Mix, columns: Columns, row: int = 0) -> Result:
        figures = statistics.row(columns, row)
        measures = {one.name: Estimate.of(figures, one.name, one.is_share) for one in mix.measures()}
        measured = {name + end for name in measures for end in ENDS}
        others = {name: figure for name, figure in figures.items() if name not in measured}
        return cls(rules, effort, **others, measures=measures, choices=mix.chosen, _mix=mix)

    @cached_property
    def difficulty(self) -> str:
        """The first of the game's bands that holds for these estimates; or empty, if none does."""
        return difficulty_of(self.rules, self).band

    @cached_property
    def difficulty_perhaps(self) -> str:
        """The other bands that its intervals reach."""
        return difficulty_of(self.rules, self).figures()["difficulty_perhaps"]

    @cached_property
    def encounters(self) -> tuple[Encounter, ...]:
        """With `matchup.then`, how each encounter goes. It is worked out when it is first read."""
        return self.each_encounter

    @cached_property
    def each_encounter(self) -> tuple[Encounter, ...]:
        """The same, even in a game with a measure called `encounters`."""
        return encounters_of(self.rules, self._mix, self.effort, self.fights)

    @cached_property
    def unused(self) -> Unused:
        """What never came into play. It is worked out when it is first read."""
        return self._unused

    @cached_property
    def _unused(self) -> Unused:
        """The same, even in a game with a measure called `unused`."""
        return unused_in([self._mix], self.effort)

    def figures(self) -> dict[str, Any]:
        others = {"choices", "policy", "difficulty", "difficulty_perhaps"} - self.measures.keys()
        figures = {name: figure for name, figure in super().figures().items() if name not in others}
        if has_difficulty_columns(self.rules):
            figures |= difficulty_of(self.rules, self).figures()
        return figures

    def to_dict(self) -> dict[str, Any]:
        found = self.figures()
        found["exact"] = self.effort.exact
        found["seed"] = None if self.effort.exact else self.effort.seed
        found["tolerance"] = self.effort.tolerance
        found["play"] = self.effort.play
        if self.choices:
            found["choices"] = self.choices.to_dict()
        if self.policy:
            found["policy"] = self.policy.to_dict()
        if self.rules.cautions:
            found.setdefault("cautions", self.rules.cautions)  # unless that is a measure
        if self.each_encounter and "encounters" not in self.measures:
            found["encounters"] = [encounter.to_dict() for encounter in self.each_encounter]
        if "unused" not in self.measures:
            found["unused"] = self._unused.to_dict()
        return found | {"rules": self.rules.fingerprint, "version": __version__, "format": FORMAT}

    def lines(self) -> list[str]:
        measures = [self._measure(name) for name in own(self.measures)]
        if self.verdict == "none":
            findings = [*measures, *self._when_stopped()]
        else:
            findings = [*self._balance(), self._length(), *measures, *self._stalls()]
        remarks = [*self.rules.cautions, *self._unused.warning()]
        return [*findings, *self._encounter_lines(), *self._play(), self._method(), *remarks]

    def _share(self, count: float) -> float:
        """Of all fights. An exact result's counts are shares already."""
        return count / (self.fights or 1)

    def _balance(self) -> list[str]:
        drawn = self._share(self.draws)
        if math.isclose(drawn, 1):
            return ["Every fight is a draw: both sides fall together, and nobody wins."]
        aside = f", but {drawn:.1%} of fights are draws" if drawn > 0.5 else ""
        lines = [sentence(f"{self._wins()}: {verdict_of(self.rules, self)}{aside}.")]
        return [*lines, self._other_outcomes("unresolved"), *self._meaning()]

    def _meaning(self) -> list[str]:
        """Of the word that the fight was given."""
        if self.verdict == "stalls":
            return []
        if not self.rules.difficulty:
            return [fair_band(self.effort.tolerance, self._share(self.wins_a + self.wins_b))]
        found = difficulty_of(self.rules, self)
        return [band_meaning(self.rules, band) for band in (found.band, *found.perhaps) if band]

    def _when_stopped(self) -> list[str]:
        """For fights that `turn.rounds` stops on purpose."""
        rounds = counted(self.rules.turn.rounds or 0, "round")
        if not math.isclose(self._share(self.unresolved), 1, rel_tol=1e-12):
            wins = f"Within the {rounds} allowed, {self._wins()}."
            return [wins, self._other_outcomes("still going"), self._length()]
        lines = [f"Every fight is still going after the {rounds} allowed."]
        if self.mean_pauses:
            lines.append(f"It has {self.measures['mean_pauses']} pauses on average.")
        return lines

    def _wins(self) -> str:
        wins = f"exactly {percent(self)}" if self.effort.exact else percent(self)
        fights = counted(self.fights, "fight") if self.fights else "fights"
        return f"{side(self.rules, 'a')} wins {wins} of {fights}{manner(self.effort)}"

    def _other_outcomes(self, unresolved: str) -> str:
        outcomes = [f"{side(self.rules, 'b')} wins {100 * self._share(self.wins_b):.3g}%"]
        for what, count in [("drawn", self.draws), (unresolved, self.unresolved)]:
            if count:
                outcomes.append(f"{what} {100 * self._share(count):.3g}%")
        return sentence("; ".join(outcomes) + ".")

    def _length(self) -> str:
        pauses = f", with {self.measures['mean_pauses']} pauses" if self.mean_pauses else ""
        return f"A fight lasts {self.measures['mean_rounds']} rounds on average{pauses}."

    def _measure(self, name: str) -> str:
        found = self.measures[name]
        if not found.has_value:
            kinds = sorted(measures_of_nobody(self._mix.cells[0])[name])
            return f"{name}: no value, since no {listing(kinds, 'or')} fights."
        return f"{name}: {found} {'of fights' if found.is_share else 'on average'}."

    def _stalls(self) -> list[str]:
        return [STUCK] if self._share(self.unresolved) > 0.999 else stall_advice([self])

    def _encounter_lines(self) -> list[str]:
        each = self.each_encounter
        return under(harm_done(self.rules, each), [encounter.line() for encounter in each]) if each else []

    def _play(self) -> list[str]:
        if self.choices:
            return self.choices.lines(self.rules)
        return self.policy.lines() if self.policy else []

    def _method(self) -> str:
        if self.effort.play == "perfect":
            return "Solved exactly, with both sides playing perfectly."
        if self.effort.exact:
            return "Solved exactly, with no dice rolled."
        return f"Brackets are 95% intervals. Seed {self.effort.seed}."


def cautions_on(results: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(caution for result in results for caution in result.rules.cautions))


def stall_advice(results: Sequence[Result]) -> list[str]:
    """A line on why the means have wide intervals, if a few fights stalled."""
    for result in results:
        if result.fights and result.unresolved and result.verdict not in ("none", "stalls"):
            rounds = counted(result.rules.turn.max_rounds, "round")
            advice = "More fights, or a lower turn.max_rounds, narrow them."
            return [f"Some fights were still going after {rounds}, so averages have wide intervals. {advice}"]
    return []
