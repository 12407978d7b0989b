"""What a tournament found, as figures and as sentences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.arguments.options import Effort, manner
from trepsim.estimates import statistics
from trepsim.estimates.measures import own
from trepsim.estimates.statistics import Columns, Numbers
from trepsim.questions.simulate import Result
from trepsim.questions.tournaments.duels import RoundRobin
from trepsim.questions.tournaments.seats import Tryout
from trepsim.questions.tournaments.standings import EVEN, cycles_in, shares_of
from trepsim.rules.keys import column_name
from trepsim.rules.rules import Rules
from trepsim.search.equilibrium import ROUNDING
from trepsim.search.stakes import stakes_of
from trepsim.words.answer import Answer, frame
from trepsim.words.keys import settings
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing

if TYPE_CHECKING:
    import pandas as pd

LOOSE = 0.25  # a range of shares so wide doesn't pin the mix down
SHOWN = 12  # builds in a printed matrix, or in a list
CYCLES = 3  # that are spelt out


def how_fought(effort: Effort) -> dict[str, Any]:
    """The part of a tournament's JSON that says how it was run."""
    return {"exact": effort.exact, "seed": None if effort.exact else effort.seed, "play": effort.play}


@dataclass(frozen=True, repr=False)
class Tournament(Answer):
    """A score runs from 0 to 1, and counts a draw or an unresolved fight as a half."""

    rules: Rules
    effort: Effort
    fights: int | None  # for each pair
    names: list[str]
    matrix: Numbers  # of each row against each column
    matrix_low: Numbers
    matrix_high: Numbers
    scores: Columns  # each build's mean against the others
    mix: dict[str, float]
    mix_low: dict[str, float]
    mix_high: dict[str, float]
    cycles: list[list[str]]
    stalling: list[list[str]]  # the pairs
    entered: Columns | None  # all builds, where `names` has only the finalists

    @classmethod
    def of(cls, rules: Rules, effort: Effort, met: RoundRobin) -> Tournament:
        names = met.names
        wins, losses, unresolved = met.outcomes
        z = 0 if effort.exact else statistics.Z

        def scored(wins: Numbers, losses: Numbers) -> Numbers:
            edges = statistics.lead(wins * met.fights, losses * met.fights, met.fights, z)
            return (1 + np.array(edges)) / 2

        def by_name(values: Numbers) -> dict[str, float]:
            return dict(zip(names, values.tolist(), strict=True))

        def named(groups: Sequence[Sequence[int]]) -> list[list[str]]:
            return [[names[build] for build in group] for group in groups]

        matrix, low, high = np.where(np.eye(len(names)), EVEN, scored(wins, losses))
        # A build's pairs share their dice, so its mean is taken to be no surer than one of them.
        others = len(names) - 1
        means = scored(wins.sum(axis=1) / others, losses.sum(axis=1) / others)
        shares = shares_of(matrix, high)
        stalls = (unresolved > statistics.STALLING) & (not rules.turn.rounds)
        return cls(
            rules=rules,
            effort=effort,
            fights=None if effort.exact else met.fights,
            names=names,
            matrix=matrix,
            matrix_low=low,
            matrix_high=high,
            scores=statistics.named("score", means),
            mix=by_name(shares.mix),
            mix_low=by_name(shares.low),
            mix_high=by_name(shares.high),
            cycles=named(cycles_in(low)),
            stalling=named(np.argwhere(np.triu(stalls)).tolist()),
            entered=met.entered,
        )

    @property
    def ranking(self) -> list[str]:
        """By mean score against the others, best first."""
        return [self.names[i] for i in np.argsort(-self.scores["score"].round(9), kind="stable")]

    @property
    def dominant(self) -> str | None:
        """The build that clearly beats every other."""
        beaten = (self.matrix_low > EVEN + ROUNDING).sum(axis=1)
        return self.names[beaten.argmax()] if beaten.max() == len(self.names) - 1 else None

    @property
    def useless(self) -> list[str]:
        """The builds that clearly have no share in any equilibrium."""
        return [name for name in self.ranking if not self.mix_high[name]]

    @property
    def is_unique(self) -> bool | None:
        """Whether there is just one equilibrium, or None where sampling can't tell."""
        is_pinned = self._widest() < 1e-4
        return is_pinned if is_pinned or self.effort.exact else None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each build, best first."""
        return frame(self.rows())

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each build against each other."""
        scores = np.array([self.matrix, self.matrix_low, self.matrix_high])
        return frame(
            {"build": build, "against": other, **statistics.named("score", scores[:, i, j])}
            for i, build in enumerate(self.names)
            for j, other in enumerate(self.names)
        )

    @property
    def field(self) -> pd.DataFrame:
        """A row for each build that entered, in that order, with its score against the mix."""
        import pandas as pd

        against = np.array([self.matrix, self.matrix_low, self.matrix_high]) @ list(self.mix.values())
        return pd.DataFrame(self.entered or {"build": np.array(self.names), **statistics.named("score", against)})

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"build": name, **statistics.row(self.scores, self.names.index(name))}
            | statistics.named("mix", (self.mix[name], self.mix_low[name], self.mix_high[name]))
            for name in self.ranking
        ]

    def to_dict(self) -> dict[str, Any]:
        matrices = [self.matrix.tolist(), self.matrix_low.tolist(), self.matrix_high.tolist()]
        plain = ["mix", "mix_low", "mix_high", "is_unique", "ranking", "cycles", "dominant", "useless", "stalling"]
        return {
            "names": self.names,
            **statistics.named("matrix", matrices),
            **{name: getattr(self, name) for name in plain},
            "builds": self.rows(),
            "entered": len(self.entered["build"] if self.entered else self.names),
            "fights": self.fights,
            **how_fought(self.effort),
        }

    def headline(self) -> str:
        entrant = "finalist" if self.entered else "build"
        play = manner(self.effort)
        if self.dominant:
            row = self.names.index(self.dominant)
            lowest = np.delete(self.matrix[row], row).min()
            return f"{self.dominant} is dominant{play}: its lowest score against another {entrant} is {lowest:.1%}."
        picked = sorted((name for name in self.names if self.mix[name] >= 0.005), key=lambda name: -self.mix[name])
        mix = listing((f"{name} {self.mix[name]:.0%}" for name in picked), most=SHOWN)
        beats = "beats" if self.effort.exact else "clearly beats"
        verb = "may be" if self._widest() > LOOSE else "is"
        return f"No build {beats} every other {entrant}{play}. When everyone picks well, the mix {verb} {mix}."

    def lines(self) -> list[str]:
        lines = [self.headline(), *self._ranks()]
        if len(self.names) <= SHOWN:
            lines += self._matrix()
        if self.useless and not self.dominant:
            lines.append(f"Never worth picking: {listing(self.useless, most=SHOWN)}.")
        lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in self.cycles[:CYCLES]]
        if len(self.cycles) > CYCLES:
            lines.append(f"There are {len(self.cycles) - CYCLES} more cycles.")
        if self.is_unique is False:
            lines.append("The mix is not unique: the brackets give each share's range over all that are as good.")
        elif self._widest() > LOOSE:
            lines.append("The mix is not pinned down: several may be as good, or it takes more fights to tell.")
        if self.stalling:
            pairs = listing(map(" against ".join, self.stalling), most=SHOWN)
            lines.append(f"Fights stall, and count as draws, in {pairs}.")
        if self.rules.turn.rounds:
            rounds = counted(self.rules.turn.rounds, "round")
            lines.append(f"A duel still going after {rounds} is a draw. To rank builds by a measure, give a seat.")
        if self.entered:
            field = f"the equilibrium of all {len(self.entered['build']):,} builds, and those that do best against it"
            lines.append(f"The finalists are {field}. They met again on fresh dice.")
        return [*lines, self.method()]

    def method(self) -> str:
        how = "Solved exactly"
        if self.fights:
            how = f"{counted(self.fights, 'fight')} a pair, seed {self.effort.seed}. Brackets are 95% intervals"
        return f"A score counts a draw as a half, over both seats. {how}."

    def _widest(self) -> float:
        """The widest range of any build's share of the mix."""
        return max(self.mix_high[name] - self.mix_low[name] for name in self.names)

    def _ranks(self) -> list[str]:
        rows = [("build", "mean score", "share of the mix")]
        rows += [(row["build"], percent(row, "score"), percent(row, "mix")) for row in self.rows()]
        name_width = max(len(name) for name, _, _ in rows)
        score_width = max(len(score) for _, score, _ in rows)
        return [f"  {name:{name_width}}  {score:{score_width}}  {share}" for name, score, share in rows]

    def _matrix(self) -> list[str]:
        order = list(map(self.names.index, self.ranking))
        width = max(map(len, self.names))
        lines = ["Each row's score against each column, in percent:"]
        lines.append(" " * (width + 5) + "".join(f"{rank:6}" for rank in range(1, len(order) + 1)))
        for rank, row in enumerate(order, 1):
            scores = ["     ·" if row == column else f"{100 * self.matrix[row, column]:6.1f}" for column in order]
            lines.append(f"  {rank:2} {self.names[row]:{width}}{''.join(scores)}")
        return lines


@dataclass(frozen=True, repr=False)
class Seating(Answer):
    seat: str
    results: Mapping[str, Result]  # of the party, with each build
    entered: int

    @classmethod
    def of(cls, rules: Rules, effort: Effort, seat: str, tryout: Tryout) -> Seating:
        results = {
            name: Result.of(rules, effort, tryout.mixes[row], tryout.columns, row)
            for row, name in enumerate(tryout.names)
        }
        return cls(seat, results, tryout.entered)

    @property
    def names(self) -> list[str]:
        return list(self.results)

    @property
    def measure(self) -> str:
        """What the builds are ranked by: `win_a`, or with `turn.rounds` the file's first measure."""
        return stakes_of(self._first.rules).figure

    @property
    def ranking(self) -> list[str]:
        """Best first."""
        measure = self.measure
        return sorted(self.results, key=lambda name: -self.results[name][measure])

    @property
    def _first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each build, best first, with the columns of a sweep."""
        return frame(self.rows())

    def rows(self) -> list[dict[str, Any]]:
        return [{"build": name, **self.results[name].figures()} for name in self.ranking]

    def to_dict(self) -> dict[str, Any]:
        about = {"seat": self.seat, "names": self.names, "ranking": self.ranking, "entered": self.entered}
        return about | {"measure": self.measure, "builds": self.rows()} | how_fought(self._first.effort)

    def headline(self) -> str:
        measure = self.measure
        best, *_, worst = self.ranking
        mark = self.results[best][f"{measure}_low"] - ROUNDING
        leaders = [name for name in self.ranking if self.results[name][f"{measure}_high"] >= mark]
        lead = f"{best} does best"
        if len(leaders) > 1:
            lead = f"{listing(leaders, most=SHOWN)} lead, and can't be told apart"
        figure = "side a wins" if measure == "win_a" else f"{measure} is"
        spread = f"{figure} {self._briefly(best)} with {best}, down to {self._briefly(worst)} with {worst}"
        return f"In the seat of {self.seat}{manner(self._first.effort)}, {lead}: {spread}."

    def lines(self) -> list[str]:
        lines = [self.headline()]
        width = max(map(len, self.names))
        lines += [f"  {name:{width}}  {', '.join(self._figures(self.results[name]))}" for name in self.ranking]
        if self.entered > len(self.results):
            lines.append(f"These came first in a race of {self.entered:,} builds, and fought again on fresh dice.")
        return [*lines, self.method()]

    def method(self) -> str:
        first = self._first
        if not first.fights:
            return "Solved exactly."
        fights = counted(first.fights, "fight")
        return f"{fights} each on the same dice, seed {first.effort.seed}. Brackets are 95% intervals."

    def _briefly(self, name: str) -> str:
        result = self.results[name]
        return f"{result.win_a:.1%}" if self.measure == "win_a" else result.measures[self.measure].briefly()

    def _figures(self, result: Result) -> list[str]:
        """What the builds are ranked by, with its interval, and then the other measures."""
        measure = self.measure
        figures = [f"wins {percent(result)}" if measure == "win_a" else f"{measure} {result.measures[measure]}"]
        figures += [f"{name} {result.measures[name].briefly()}" for name in own(result.measures) if name != measure]
        return [*figures, "stalls"] if result.verdict == "stalls" else figures


@dataclass(frozen=True, repr=False)
class Series(Answer):
    """A tournament at each setting of some axes."""

    settings: Sequence[Mapping[str, Any]]
    each: Sequence[Tournament | Seating]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each build at each setting."""
        rows = []
        for at, one in zip(self.settings, self.each, strict=True):
            for row in one.rows():
                rows.append({column_name(key, row): value for key, value in at.items()} | row)
        return frame(rows)

    def to_dict(self) -> dict[str, Any]:
        return {"each": [{"settings": at, **one.to_dict()} for at, one in zip(self.settings, self.each, strict=True)]}

    def lines(self) -> list[str]:
        leaders = list(dict.fromkeys(one.ranking[0] for one in self.each))
        count = counted(len(self.each), "setting")
        if len(leaders) == 1:
            lines = [f"{leaders[0]} ranks first at all {count}."]
        else:
            lines = [f"Over {count}, {listing(leaders, most=SHOWN)} each rank first somewhere."]
        lines += [f"  {settings(at)}: {one.headline()}" for at, one in zip(self.settings, self.each, strict=True)]
        duels = [one for one in self.each if isinstance(one, Tournament)]
        never = [name for name in self.each[0].names if all(name in one.useless for one in duels)]
        if duels and never:
            lines.append(f"Never worth picking at any: {listing(never, most=SHOWN)}.")
        stalling = [one for one in duels if one.stalling]
        if stalling:
            lines.append(f"At {counted(len(stalling), 'setting')} some fights stall, and count as draws.")
        return [*lines, self.each[0].method()]
