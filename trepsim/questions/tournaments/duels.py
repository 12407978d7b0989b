"""What came of every build meeting every other, as figures and as sentences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.arguments.options import Effort, manner
from trepsim.estimates import statistics
from trepsim.estimates.statistics import Columns, Numbers
from trepsim.rules.cautions import left_out_of
from trepsim.rules.rules import Rules
from trepsim.search.equilibrium import ROUNDING
from trepsim.search.tournaments.duels import RoundRobin
from trepsim.search.tournaments.standings import EVEN, cycles_in, shares_of
from trepsim.words.answer import Tabular
from trepsim.words.faulty_rows import faulty_rows_of
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing, quoted, roll_call
from trepsim.words.tables import Row, aligned, frame, indented

if TYPE_CHECKING:
    import pandas as pd

LOOSE = 0.25  # a range of shares so wide doesn't pin the mix down
SHOWN = 12  # builds in a printed matrix, or in a list
CYCLES = 3  # that are spelt out


def how_fought(effort: Effort) -> dict[str, Any]:
    """The part of a tournament's JSON that says how it was run."""
    return {"exact": effort.exact, "seed": None if effort.exact else effort.seed, "play": effort.play}


@dataclass(frozen=True, repr=False)
class Tournament(Tabular):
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
    faulty_rows: Sequence[str]  # the fighters who would have entered, but for faults in their tables

    @classmethod
    def of(cls, rules: Rules, effort: Effort, met: RoundRobin, faulty_rows: Sequence[str]) -> Tournament:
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
            faulty_rows=faulty_rows,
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

    def rows(self) -> list[Row]:
        """A row for each build, best first."""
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
            "faulty_rows": list(self.faulty_rows),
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
        mix = listing((f"{quoted(name)} {self.mix[name]:.0%}" for name in picked), most=SHOWN)
        beats = "beats" if self.effort.exact else "clearly beats"
        verb = "may be" if self._widest() > LOOSE else "is"
        return f"No build {beats} every other {entrant}{play}. When everyone picks well, the mix {verb} {mix}."

    def lines(self) -> list[str]:
        lines = [self.headline(), *self._ranks()]
        if len(self.names) <= SHOWN:
            lines += self._matrix()
        if self.useless and not self.dominant:
            lines.append(f"Never worth picking: {roll_call(self.useless, SHOWN)}.")
        lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in self.cycles[:CYCLES]]
        if len(self.cycles) > CYCLES:
            lines.append(f"There are {len(self.cycles) - CYCLES} more cycles.")
        if self.is_unique is False:
            lines.append("The mix is not unique: the brackets give each share's range over all that are as good.")
        elif self._widest() > LOOSE:
            lines.append("The mix is not pinned down: several may be as good, or it takes more fights to tell.")
        if self.stalling:
            pairs = listing((" against ".join(map(quoted, pair)) for pair in self.stalling), most=SHOWN)
            lines.append(f"Fights stall, and count as draws, in {pairs}.")
        if self.rules.turn.rounds:
            rounds = counted(self.rules.turn.rounds, "round")
            lines.append(f"A duel still going after {rounds} is a draw. To rank builds by a measure, give a seat.")
        if self.entered:
            field = f"the equilibrium of all {len(self.entered['build']):,} builds, and those that do best against it"
            lines.append(f"The finalists are {field}. They met again on fresh dice.")
        return [*lines, self.method(), *self.remarks()]

    def remarks(self) -> list[str]:
        return [*left_out_of(self.rules, self.names), *faulty_rows_of(self.faulty_rows)]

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
        return indented(aligned(rows))

    def _matrix(self) -> list[str]:
        order = list(map(self.names.index, self.ranking))
        width = max(map(len, self.names))
        lines = ["Each row's score against each column, in percent:"]
        lines.append(" " * (width + 5) + "".join(f"{rank:6}" for rank in range(1, len(order) + 1)))
        for rank, row in enumerate(order, 1):
            scores = ["     ·" if row == column else f"{100 * self.matrix[row, column]:6.1f}" for column in order]
            lines.append(f"  {rank:2} {self.names[row]:{width}}{''.join(scores)}")
        return lines
