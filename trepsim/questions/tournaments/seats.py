"""What came of each build taking one seat in a party, as figures and as sentences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trepsim.arguments.options import Effort, manner
from trepsim.estimates.measures import estimate_of, own
from trepsim.questions.simulate import Result
from trepsim.questions.tournaments.duels import SHOWN, how_fought
from trepsim.rules.cautions import left_out_of
from trepsim.rules.rules import Rules
from trepsim.search.equilibrium import ROUNDING
from trepsim.search.stakes import stakes_of
from trepsim.search.tournaments.seats import Tryout
from trepsim.words.answer import Tabular
from trepsim.words.faulty_rows import faulty_rows_of
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import roll_call
from trepsim.words.tables import Row, aligned, under


@dataclass(frozen=True, repr=False)
class Seating(Tabular):
    seat: str
    results: Mapping[str, Result]  # of the party, with each build
    entered: int
    faulty_rows: Sequence[str]  # the fighters who would have entered, but for faults in their tables

    @classmethod
    def of(cls, rules: Rules, effort: Effort, seat: str, tryout: Tryout, faulty_rows: Sequence[str]) -> Seating:
        results = {
            name: Result.of(rules, effort, tryout.mixes[row], tryout.columns, row)
            for row, name in enumerate(tryout.names)
        }
        return cls(seat, results, tryout.entered, faulty_rows)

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

    def rows(self) -> list[Row]:
        """A row for each build, best first, with the columns of a sweep."""
        return [{"build": name, **self.results[name].figures()} for name in self.ranking]

    def to_dict(self) -> dict[str, Any]:
        about = {"seat": self.seat, "names": self.names, "ranking": self.ranking, "entered": self.entered}
        about["faulty_rows"] = list(self.faulty_rows)
        return about | {"measure": self.measure, "builds": self.rows()} | how_fought(self._first.effort)

    def headline(self) -> str:
        measure = self.measure
        best, *_, worst = self.ranking
        mark = self.results[best][f"{measure}_low"] - ROUNDING
        leaders = [name for name in self.ranking if self.results[name][f"{measure}_high"] >= mark]
        lead = f"{best} does best"
        if len(leaders) > 1:
            lead = f"{roll_call(leaders, SHOWN)} lead, and can't be told apart"
        figure = "side a wins" if measure == "win_a" else f"{measure} is"
        spread = f"{figure} {self._briefly(best)} with {best}, down to {self._briefly(worst)} with {worst}"
        return f"In the seat of {self.seat}{manner(self._first.effort)}, {lead}: {spread}."

    def lines(self) -> list[str]:
        rows = [(name, ", ".join(self._figures(self.results[name]))) for name in self.ranking]
        lines = under(self.headline(), aligned(rows))
        if self.entered > len(self.results):
            lines.append(f"These came first in a race of {self.entered:,} builds, and fought again on fresh dice.")
        return [*lines, self.method(), *self.remarks()]

    def remarks(self) -> list[str]:
        rules = self._first.rules
        return [*left_out_of(rules, [*self.names, *rules.matchup.b]), *faulty_rows_of(self.faulty_rows)]

    def method(self) -> str:
        first = self._first
        if not first.fights:
            return "Solved exactly."
        fights = counted(first.fights, "fight")
        return f"{fights} each on the same dice, seed {first.effort.seed}. Brackets are 95% intervals."

    def _briefly(self, name: str) -> str:
        return estimate_of(self.results[name], self.measure).briefly()

    def _figures(self, result: Result) -> list[str]:
        """What the builds are ranked by, with its interval, and then the other measures."""
        measure = self.measure
        figures = [f"wins {percent(result)}" if measure == "win_a" else f"{measure} {result.measures[measure]}"]
        figures += [f"{name} {result.measures[name].briefly()}" for name in own(result.measures) if name != measure]
        return [*figures, "stalls"] if result.verdict == "stalls" else figures
