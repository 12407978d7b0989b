"""What a tournament found, as figures and as sentences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.rules.rules import Rules
from trepsim.study import statistics
from trepsim.study.answer import Answer, counted, frame, listing, percent, settings
from trepsim.study.equilibrium import ROUNDING
from trepsim.study.measures import own
from trepsim.study.options import Effort, manner
from trepsim.study.simulate import Result
from trepsim.study.stakes import stakes_of
from trepsim.study.statistics import Columns, Numbers
from trepsim.study.tournaments.standings import EVEN, cycles_in, shares_of

if TYPE_CHECKING:
    import pandas as pd

LOOSE = 0.25  # a range of shares so wide doesn't pin the mix down
SHOWN = 12  # builds in a printed matrix, or in a list


def _some(names: Sequence[str]) -> str:
    return listing(names if len(names) <= SHOWN else [*names[: SHOWN - 2], f"{len(names) - SHOWN + 2} more"])


def _method(effort: Effort) -> dict[str, Any]:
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
    def of(
        cls, rules: Rules, effort: Effort, names: list[str], outcomes: Numbers, fights: int, entered: Columns | None
    ) -> Tournament:
        (wins, losses, unresolved), z = outcomes, 0 if effort.exact else statistics.Z

        def scored(wins: Numbers, losses: Numbers) -> Numbers:
            return (1 + np.array(statistics.lead(wins * fights, losses * fights, fights, z))) / 2

        matrix, low, high = np.where(np.eye(len(names)), EVEN, scored(wins, losses))
        # A build's pairs share their dice, so its mean is taken to be no surer than one of them.
        scores = statistics.named("score", scored(*(some.sum(axis=1) / (len(names) - 1) for some in (wins, losses))))
        mix, least, most = (dict(zip(names, some.tolist(), strict=True)) for some in shares_of(matrix, high))
        stalls = (unresolved > statistics.STALLING) & (not rules.turn.rounds)
        cycles, stalling = (
            [[names[i] for i in group] for group in groups]
            for groups in (cycles_in(low), np.argwhere(np.triu(stalls)).tolist())
        )
        count = None if effort.exact else fights
        return cls(rules, effort, count, names, matrix, low, high, scores, mix, least, most, cycles, stalling, entered)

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
        matrices = statistics.named(
            "matrix", (some.tolist() for some in (self.matrix, self.matrix_low, self.matrix_high))
        )
        plain = ["mix", "mix_low", "mix_high", "is_unique", "ranking", "cycles", "dominant", "useless", "stalling"]
        entered = len(self.entered["build"] if self.entered else self.names)
        more = {"builds": self.rows(), "entered": entered, "fights": self.fights}
        return {"names": self.names} | matrices | {n: getattr(self, n) for n in plain} | more | _method(self.effort)

    def headline(self) -> str:
        entrant = "finalist" if self.entered else "build"
        if self.dominant:
            row = self.names.index(self.dominant)
            least = f"its lowest score against another {entrant} is {np.delete(self.matrix[row], row).min():.1%}"
            return f"{self.dominant} is dominant{manner(self.effort)}: {least}."
        picked = sorted((name for name in self.names if self.mix[name] >= 0.005), key=lambda name: -self.mix[name])
        mix = _some([f"{name} {self.mix[name]:.0%}" for name in picked])
        nobody = f"No build {'clearly ' * (not self.effort.exact)}beats every other {entrant}{manner(self.effort)}"
        return f"{nobody}. When everyone picks well, the mix {'may be' if self._widest() > LOOSE else 'is'} {mix}."

    def lines(self) -> list[str]:
        lines = [self.headline(), *self._ranks(), *(self._matrix() if len(self.names) <= SHOWN else [])]
        if self.useless and not self.dominant:
            lines.append(f"Never worth picking: {_some(self.useless)}.")
        lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in self.cycles[:3]]
        lines += [f"There are {len(self.cycles) - 3} more cycles."] * (len(self.cycles) > 3)
        if self.is_unique is False:
            lines.append("The mix is not unique: the brackets give each share's range over all that are as good.")
        elif self._widest() > LOOSE:
            lines.append("The mix is not pinned down: several may be as good, or it takes more fights to tell.")
        if self.stalling:
            lines.append(f"Fights stall, and count as draws, in {_some([' against '.join(p) for p in self.stalling])}.")
        if self.entered:
            field = f"the equilibrium of all {len(self.entered['build']):,} builds, and those that do best against it"
            lines.append(f"The finalists are {field}. They met again on fresh dice.")
        return [*lines, self.method()]

    def method(self) -> str:
        how = f"{counted(self.fights or 0, 'fight')} a pair, seed {self.effort.seed}. Brackets are 95% intervals"
        return f"A score counts a draw as a half, over both seats. {how if self.fights else 'Solved exactly'}."

    def _widest(self) -> float:
        return max(self.mix_high[name] - self.mix_low[name] for name in self.names)

    def _ranks(self) -> list[str]:
        rows = [(row["build"], percent(row, "score"), percent(row, "mix")) for row in self.rows()]
        rows = [("build", "mean score", "share of the mix"), *rows]
        first, second, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
        return [f"  {name:{first}}  {score:{second}}  {share}" for name, score, share in rows]

    def _matrix(self) -> list[str]:
        order, width = list(map(self.names.index, self.ranking)), max(map(len, self.names))
        lines = ["Each row's score against each column, in percent:"]
        lines.append(" " * (width + 5) + "".join(f"{rank:6}" for rank in range(1, len(order) + 1)))
        for rank, i in enumerate(order, 1):
            scores = "".join(f"{100 * self.matrix[i, j]:6.1f}" if i != j else "     ·" for j in order)
            lines.append(f"  {rank:2} {self.names[i]:{width}}{scores}")
        return lines


@dataclass(frozen=True, repr=False)
class Seating(Answer):
    seat: str
    results: Mapping[str, Result]  # of the party, with each build
    entered: int

    def about(self, rules: Rules) -> Seating:
        """The same results, credited to the rules as the designer gave them."""
        return replace(self, results={name: replace(result, rules=rules) for name, result in self.results.items()})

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
        return about | {"measure": self.measure, "builds": self.rows()} | _method(self._first.effort)

    def headline(self) -> str:
        measure = self.measure
        best, *_, worst = self.ranking
        mark = self.results[best][f"{measure}_low"] - ROUNDING
        leaders = [name for name in self.ranking if self.results[name][f"{measure}_high"] >= mark]
        lead = f"{best} does best" if len(leaders) == 1 else f"{_some(leaders)} lead, and can't be told apart"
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
        taken = self.each[0].rows()[0]
        return frame(
            {f"params.{key}" if key in taken else key: value for key, value in at.items()} | row
            for at, one in zip(self.settings, self.each, strict=True)
            for row in one.rows()
        )

    def to_dict(self) -> dict[str, Any]:
        return {"each": [{"settings": at, **one.to_dict()} for at, one in zip(self.settings, self.each, strict=True)]}

    def lines(self) -> list[str]:
        leaders, count = list(dict.fromkeys(one.ranking[0] for one in self.each)), counted(len(self.each), "setting")
        first = f"{leaders[0]} ranks first at all {count}." if len(leaders) == 1 else ""
        lines = [first or f"Over {count}, {_some(leaders)} each rank first somewhere."]
        lines += [f"  {settings(at)}: {one.headline()}" for at, one in zip(self.settings, self.each, strict=True)]
        duels = [one for one in self.each if isinstance(one, Tournament)]
        if never := [name for name in self.each[0].names if duels and all(name in one.useless for one in duels)]:
            lines.append(f"Never worth picking at any: {_some(never)}.")
        if stalls := sum(bool(one.stalling) for one in duels):
            lines.append(f"At {counted(stalls, 'setting')} some fights stall, and count as draws.")
        return [*lines, self.each[0].method()]
