"""Fighting some rule sets on the same dice, and measuring each one's change from the first, fight by fight."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from trepsim.engine.jobs import record
from trepsim.engine.plan import Halt
from trepsim.engine.totals import OUTCOMES, WINS, measure_names
from trepsim.engine.workers import Workers
from trepsim.rules.rules import Rules
from trepsim.study import statistics
from trepsim.study.measures import Estimate, Measures, parts
from trepsim.study.mixes import Mix, Parts
from trepsim.study.options import Effort
from trepsim.study.play import played
from trepsim.study.sampling import results_of, schedule, work, workers_for
from trepsim.study.simulate import Result
from trepsim.study.statistics import Numbers


class Difference(NamedTuple):
    altered: int | None
    win_a: Estimate
    win_b: Estimate
    measures: dict[str, Estimate]


class Sums(NamedTuple):
    """One rule set's fights, and how they differ from the first's."""

    totals: Numbers
    counts: Numbers  # of side a's wins gained and lost, then side b's, and fights altered
    squares: Numbers  # of the changes in each measure that the two share

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))


def differences_of(
    rule_sets: Sequence[Rules], effort: Effort, mixes: Sequence[Mix] = ()
) -> tuple[list[Result], list[Difference]]:
    """Each rule set's result, and how each but the first differs from it. `mixes` says how they are played."""
    with workers_for(effort, len(rule_sets) * work(effort, paired=True)) as workers:
        mixes = mixes or [played(rules, effort, workers) for rules in rule_sets]
        return (_solve if effort.exact else _fight)(rule_sets, mixes, effort, workers)


def _solve(
    rule_sets: Sequence[Rules], mixes: Sequence[Mix], effort: Effort, workers: Workers
) -> tuple[list[Result], list[Difference]]:
    first, *later = results = [
        Result.of(rules, effort, mix, results_of([mix], effort, workers))
        for rules, mix in zip(rule_sets, mixes, strict=True)
    ]

    def change(result: Result, name: str) -> Estimate:
        is_share = name not in first.measures or (first.measures[name].is_share and result.measures[name].is_share)
        return Estimate(moved := result[name] - first[name], moved, moved, is_share)

    def difference(result: Result) -> Difference:
        measures = {name: change(result, name) for name in first.measures if name in result.measures}
        return Difference(None, change(result, "win_a"), change(result, "wins_b"), measures)

    return results, list(map(difference, later))


def _fight(
    rule_sets: Sequence[Rules], mixes: Sequence[Mix], effort: Effort, workers: Workers
) -> tuple[list[Result], list[Difference]]:
    sums = list[Sums]()
    looks, z = schedule(effort, paired=True)
    for fights in looks:
        shares = [mix.parts(fights) for mix in mixes]
        jobs = ((shares, effort.seed, chunk) for chunk in workers.chunks(rule_sets[0], fights))
        for part in workers.map(_sums, jobs):
            sums = list(map(Sums.plus, sums, part)) if sums else part
            workers.progress.advance(len(mixes) * int(part[0].totals[: len(OUTCOMES)].sum()))
        gained, lost, *of_b, _ = np.array([one.counts for one in sums]).T
        wins = statistics.named("win_a", statistics.lead(gained, lost, fights.stop, z))
        wins |= statistics.named("win_b", statistics.lead(of_b[0], of_b[1], fights.stop, z))
        if effort.precision and 100 * statistics.reach(wins, "win_a").max() <= effort.precision:
            break
    results, spreads = [], []
    for rules, mix, one in zip(rule_sets, mixes, sums, strict=True):
        measures, totals = Measures([mix]), one.totals[None]
        results.append(Result.of(rules, effort, mix, measures.summarise(totals, effort.tolerance, z)))
        count, total, squares = parts(totals)
        deviation = np.where(measures.met_a_stall(totals), np.inf, statistics.variance_of(total, squares, count) ** 0.5)
        facts = np.concatenate([total, *measures.bounds(totals), deviation, measures.is_share])
        spreads.append(dict(zip(measures.names, map(_Spread._make, facts.T.tolist()), strict=True)))
    differences = []
    for row in range(1, len(mixes)):
        shared = zip(_shared(rule_sets[0], rule_sets[row]), sums[row].squares, strict=True)
        changes = {name: _change(spreads[0][name], spreads[row][name], sq, fights.stop, z) for name, sq in shared}
        for result in (results[0], results[row]):  # a measure of nobody has no change either
            changes |= {
                name: found for name, found in result.measures.items() if name in changes and not found.has_value
            }
        win_a, win_b = (Estimate.of(statistics.row(wins, row), name, is_share=True) for name in ("win_a", "win_b"))
        differences.append(Difference(int(sums[row].counts[-1]), win_a, win_b, changes))
    return results, differences


class _Spread(NamedTuple):
    """A measure in one rule set: its sum over the fights, and how far one fight can take it."""

    total: float
    low: float
    high: float
    deviation: float  # or infinity, if a fight stalled
    is_share: bool


def _change(before: _Spread, after: _Spread, squares: float, fights: int, z: float) -> Estimate:
    total, is_share = after.total - before.total, bool(before.is_share and after.is_share)
    if is_share:  # each fight's change is 1, -1 or 0, as a win's is
        found = statistics.lead((squares + total) / 2, (squares - total) / 2, fights, z)
    else:
        bounds = after.low - before.high, after.high - before.low
        # However few fights were altered, one that was missed could change by as much as fights usually differ.
        reach = max(statistics.usual_reach(total, squares, fights), before.deviation, after.deviation)
        found = statistics.average(total, squares, fights, z, bounds, reach)
    return Estimate(float(found[0]), float(found[1]), float(found[2]), is_share)


def _shared(first: Rules, other: Rules) -> dict[str, tuple[int, int]]:
    """The measures that two rule sets both have, with their places in a record of each."""
    ours, theirs = measure_names(first), measure_names(other)
    return {name: (1 + ours.index(name), 1 + theirs.index(name)) for name in ours if name in theirs}


def _records(halt: Halt, share: Parts, seed: int, fights: range) -> tuple[Any, Any]:
    overlaps = ((cell, range(max(part.start, fights.start), min(part.stop, fights.stop))) for cell, part in share)
    totals, records = zip(*(record(halt, cell, seed, some) for cell, some in overlaps if some), strict=True)
    return np.sum(totals, axis=0), records[0] if len(records) == 1 else np.concatenate(records)


def _sums(halt: Halt, shares: Sequence[Parts], seed: int, fights: range) -> list[Sums]:
    sums, first = [], None
    for share in shares:
        totals, records = _records(halt, share, seed, fights)
        first = records if first is None else first
        wins = [(records[:, 0] == won, first[:, 0] == won) for won in WINS]
        altered, squares = records[:, 0] != first[:, 0], []
        for before, after in _shared(shares[0][0][0].rules, share[0][0].rules).values():
            change = np.subtract(records[:, after], first[:, before], dtype=float)
            altered |= change != 0
            squares.append(np.einsum("i,i", change, change))
        flips = [some for won, had_won in wins for some in (won > had_won, won < had_won)]
        counts = [np.count_nonzero(some) for some in (*flips, altered)]
        sums.append(Sums(np.array(totals, float), np.array(counts, float), np.array(squares)))
    return sums
