"""Fighting some rule sets on the same dice, and measuring each one's change from the first, fight by fight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trepsim.engine.plan import Cell, Halt, record
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.rules.rules import Rules
from trepsim.study import statistics
from trepsim.study.measures import Estimate, Measures, parts
from trepsim.study.options import Effort
from trepsim.study.sampling import schedule, workers_for
from trepsim.study.simulate import Result
from trepsim.study.statistics import Numbers

WON = OUTCOMES.index("a")


class Difference(NamedTuple):
    altered: int | None
    win_a: Estimate
    measures: dict[str, Estimate]


class Sums(NamedTuple):
    """One rule set's fights, and how they differ from the first's."""

    totals: Numbers
    counts: Numbers  # of wins gained, wins lost, and fights altered
    squares: Numbers  # of the changes in each measure that the two share

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))


def fight_in_pairs(rule_sets: Sequence[Rules], effort: Effort) -> tuple[list[Result], list[Difference]]:
    """Each rule set's result, and how each but the first differs from it."""
    cells, sums = [Cell(rules) for rules in rule_sets], list[Sums]()
    looks, z = schedule(effort, paired=True)
    with workers_for(effort, len(cells) * looks[-1].stop) as workers:
        for fights in looks:
            jobs = ((cells, effort.seed, chunk) for chunk in workers.chunks(rule_sets[0], fights))
            for part in workers.map(_sums, jobs):
                sums = list(map(Sums.plus, sums, part)) if sums else part
                workers.progress.advance(len(cells) * int(part[0].totals[: len(OUTCOMES)].sum()))
            gained, lost, _ = np.array([one.counts for one in sums]).T
            wins = statistics.named("win_a", statistics.lead(gained, lost, fights.stop, z))
            if effort.precision and 100 * statistics.reach(wins, "win_a").max() <= effort.precision:
                break
    results, spreads = [], []
    for cell, one in zip(cells, sums, strict=True):
        measures, totals = Measures([cell]), one.totals[None]
        results.append(Result.of(cell.rules, effort, measures.summarise(totals, effort.tolerance, z)))
        facts = np.concatenate([parts(totals)[1], *measures.bounds(totals), measures.is_share])
        spreads.append(dict(zip(measures.names, map(_Spread._make, facts.T.tolist()), strict=True)))
    differences = []
    for row in range(1, len(cells)):
        shared = zip(_shared(rule_sets[0], rule_sets[row]), sums[row].squares, strict=True)
        changes = {name: _change(spreads[0][name], spreads[row][name], sq, fights.stop, z) for name, sq in shared}
        win_a = Estimate.of(statistics.row(wins, row), "win_a", is_share=True)
        differences.append(Difference(int(sums[row].counts[-1]), win_a, changes))
    return results, differences


class _Spread(NamedTuple):
    """A measure in one rule set: its sum over the fights, and how far one fight can take it."""

    total: float
    low: float
    high: float
    is_share: bool


def _change(before: _Spread, after: _Spread, squares: float, fights: int, z: float) -> Estimate:
    total, is_share = after.total - before.total, bool(before.is_share and after.is_share)
    if is_share:  # each fight's change is 1, -1 or 0, as a win's is
        found = statistics.lead((squares + total) / 2, (squares - total) / 2, fights, z)
    else:
        found = statistics.average(total, squares, fights, z, (after.low - before.high, after.high - before.low))
    return Estimate(float(found[0]), float(found[1]), float(found[2]), is_share)


def _shared(first: Rules, other: Rules) -> dict[str, tuple[int, int]]:
    """The measures that two rule sets both have, with their places in a record of each."""
    ours, theirs = measure_names(first), measure_names(other)
    return {name: (1 + ours.index(name), 1 + theirs.index(name)) for name in ours if name in theirs}


def _sums(halt: Halt, cells: Sequence[Cell], seed: int, fights: range) -> list[Sums]:
    sums, first = [], None
    for cell in cells:
        totals, records = record(halt, cell, seed, fights)
        first = records if first is None else first
        won, had_won = records[:, 0] == WON, first[:, 0] == WON
        altered, squares = records[:, 0] != first[:, 0], []
        for before, after in _shared(cells[0].rules, cell.rules).values():
            change = np.subtract(records[:, after], first[:, before], dtype=float)
            altered |= change != 0
            squares.append(np.einsum("i,i", change, change))
        counts = [np.count_nonzero(some) for some in (won > had_won, won < had_won, altered)]
        sums.append(Sums(np.array(totals, float), np.array(counts, float), np.array(squares)))
    return sums
