"""Fighting many groups, each on dice of its own, so that their errors are independent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trepsim.engine.cells import Cell
from trepsim.engine.slots import Lineup, cells_with_slots, suits_slots
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.engine.workers import Workers
from trepsim.errors import RuleError
from trepsim.estimates import statistics
from trepsim.estimates.costs import Evidence, Scale
from trepsim.estimates.measures import Estimate, parts
from trepsim.estimates.statistics import Numbers
from trepsim.rules.rules import Rules

AT_ONCE = 1000  # bouts, whose rules may all be in memory together


class Heads(NamedTuple):
    """Some fighters of one kind."""

    kind: int  # its place in the price list
    many: int


Group = tuple[Heads, ...]  # in the order in which a side lists them


class Bout(NamedTuple):
    """Who fights. An empty side is the file's own."""

    a: Group
    b: Group


@dataclass(frozen=True)
class Fought:
    """A bout's totals, and the figure that is being fitted."""

    bout: Bout
    totals: Numbers
    estimate: Estimate

    @property
    def value(self) -> float:
        return self.estimate.value

    def share(self, outcome: str) -> float:
        """The share of its fights with one of the `OUTCOMES`."""
        return float(self.totals[OUTCOMES.index(outcome)] / self.totals[: len(OUTCOMES)].sum())


class Referee:
    """Runs bouts. No two of them share a fight's number, so a bout that is fought again gets fresh dice."""

    def __init__(self, rules: Rules, kinds: Sequence[str], seed: int, workers: Workers):
        self.rules = rules
        self.kinds = kinds
        self.seed = seed
        self.workers = workers
        self.fights = 0

    def fight(self, bouts: Sequence[Bout], fights: int, scale: Scale) -> list[Fought]:
        fought = []
        for start in range(0, len(bouts), AT_ONCE):
            some = bouts[start : start + AT_ONCE]
            totals = self._totals_of_lineups(list(map(self._lineup, some)), fights)
            fought += [Fought(bout, row, self._estimate(row, scale)) for bout, row in zip(some, totals, strict=True)]
        return fought

    def _lineup(self, bout: Bout) -> Lineup:
        groups = {side: group for side, group in bout._asdict().items() if group}
        return {side: [self.kinds[kind] for kind, many in groups[side] for _ in range(many)] for side in groups}

    def _totals_of_lineups(self, lineups: Sequence[Lineup], fights: int) -> Numbers:
        if suits_slots(self.rules, fights):
            with suppress(RuleError):  # a fault may come of kinds that never meet, so try each lineup by itself
                return self.totals_of(cells_with_slots(self.rules, self.kinds, lineups), fights)
        tweaks = ({f"matchup.{side}": kinds for side, kinds in lineup.items()} for lineup in lineups)
        return self.totals_of([Cell(self.rules.tweak(changes)) for changes in tweaks], fights)

    def totals_of(self, cells: Sequence[Cell], fights: int) -> Numbers:
        starts = range(self.fights, self.fights + len(cells) * fights, fights)
        totals = self.workers.tally(cells, self.seed, [range(start, start + fights) for start in starts])
        self.fights = starts.stop
        return totals

    def mean_of(self, totals: Numbers, measure: str) -> Estimate:
        fights, sums, squares = (part[0] for part in parts(totals[None]))
        place = measure_names(self.rules).index(measure)
        reach = statistics.usual_reach(sums[place], squares[place], fights[0])
        found = statistics.average(sums[place], squares[place], fights[0], bounds=(-np.inf, np.inf), reach=reach)
        return Estimate(float(found[0]), float(found[1]), float(found[2]), is_share=False)

    def _estimate(self, totals: Numbers, scale: Scale) -> Estimate:
        fights = totals[: len(OUTCOMES)].sum()
        wins = totals[OUTCOMES.index("a")]
        if not scale.is_share:
            return self.mean_of(totals, scale.figure)
        if scale.is_armies:  # a draw is a half, so that neither side is favoured
            found = (1 + np.array(statistics.lead(wins, totals[OUTCOMES.index("b")], fights))) / 2
        elif scale.figure == "win_a":
            found = np.array(statistics.share(wins, fights))
        else:
            found = np.array(statistics.share(round(self.mean_of(totals, scale.figure).value * fights), fights))
        return Estimate(float(found[0]), float(found[1]), float(found[2]), is_share=True)


def total_of(group: Group, costs: Numbers) -> float:
    return float(sum(costs[kind] * many for kind, many in group))


def evidence_of(fought: Sequence[Fought], kinds: int) -> Evidence:
    def counts(groups: Sequence[Group]) -> sparse.csr_array:
        table = sparse.dok_array((len(groups), kinds))
        for row, group in enumerate(groups):
            for kind, many in group:
                table[row, kind] += many
        return table.tocsr()

    values = np.array([one.value for one in fought])
    return Evidence(counts([one.bout.a for one in fought]), counts([one.bout.b for one in fought]), values)
