"""Fighting some rule sets on the same dice, and measuring each one's change from the first, fight by fight."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import add
from typing import Any, NamedTuple

import numpy as np

from trepsim.arguments.options import Effort
from trepsim.engine.cells import Halt
from trepsim.engine.jobs import record
from trepsim.engine.sharing import sharing_programs
from trepsim.engine.totals import OUTCOMES, WINS, measure_names
from trepsim.engine.workers import Workers
from trepsim.estimates import statistics
from trepsim.estimates.measures import Estimate, Measures, parts
from trepsim.estimates.mixes import Mix, Parts
from trepsim.estimates.sampling import results_of
from trepsim.estimates.statistics import Columns, Numbers
from trepsim.estimates.stopping import is_precise, schedule
from trepsim.rules.rules import Rules


class Difference(NamedTuple):
    """One rule set's figures less the first's."""

    altered: int | None  # the fights whose outcome or measures changed; None, if it was solved
    win_a: Estimate
    win_b: Estimate
    measures: dict[str, Estimate]  # those that both have


Paired = tuple[list[Columns], list[Difference]]  # a row for each rule set, and a difference for each but the first


def paired(mixes: Sequence[Mix], effort: Effort, workers: Workers) -> Paired:
    return _solved(mixes, effort, workers) if effort.exact else _fought(mixes, effort, workers)


def _solved(mixes: Sequence[Mix], effort: Effort, workers: Workers) -> Paired:
    results = [results_of([mix], effort, workers) for mix in mixes]
    first_is_share = {measure.name: measure.is_share for measure in mixes[0].measures()}

    def difference(mix: Mix, result: Columns) -> Difference:
        def change(name: str, is_share: bool) -> Estimate:
            moved = float(result[name][0] - results[0][name][0])
            return Estimate(moved, moved, moved, is_share)

        is_share = {measure.name: measure.is_share for measure in mix.measures()}
        shared = [name for name in first_is_share if name in is_share]
        measures = {name: change(name, first_is_share[name] and is_share[name]) for name in shared}
        return Difference(None, change("win_a", is_share=True), change("wins_b", is_share=True), measures)

    return results, list(map(difference, mixes[1:], results[1:]))


class _Tally(NamedTuple):
    """One rule set's fights, and how they differ from the first's."""

    totals: Numbers
    gained: Numbers  # the fights that side a, and then side b, wins only under these rules
    lost: Numbers  # and only under the first
    altered: int
    squares: Numbers  # of the changes in each measure that the two share

    def plus(self, other: _Tally) -> _Tally:
        return _Tally(*map(add, self, other))


def _fought(mixes: Sequence[Mix], effort: Effort, workers: Workers) -> Paired:
    plan = schedule(effort, paired=True)
    tallies: list[_Tally] = []

    def look(_: list[int], fights: range) -> Any:
        """The rule sets make one run, since all must have the same fights."""
        shared_out = _sharing_programs([mix.parts(fights) for mix in mixes])
        chunks = workers.chunks(mixes[0].rules, fights)
        for more in workers.map(_tally, ((shared_out, effort.seed, chunk) for chunk in chunks)):
            tallies[:] = map(_Tally.plus, tallies, more) if tallies else more
            workers.progress.advance(len(mixes) * _fights_in(more[0]))
        gained = np.array([tally.gained[0] for tally in tallies])
        lost = np.array([tally.lost[0] for tally in tallies])
        changes = statistics.named("win_a", statistics.lead(gained, lost, fights.stop, plan.z))
        return is_precise(changes, effort).all(keepdims=True)

    plan.follow(1, look, workers.progress, each=len(mixes))

    results = []
    spreads = []
    for mix, tally in zip(mixes, tallies, strict=True):
        measures = Measures([mix])
        results.append(measures.summarise(tally.totals[None], effort.tolerance, plan.z))
        spreads.append(_spreads(measures, tally.totals[None]))
    later = zip(tallies[1:], spreads[1:], strict=True)
    return results, [_difference(tally, spreads[0], after, plan.z) for tally, after in later]


def _sharing_programs(shared_out: Sequence[Parts]) -> list[Parts]:
    """The same fights, with one program for all the rule sets that differ only in their numbers."""
    cells = [cell for parts in shared_out for cell, _ in parts]
    counts = [len(fights) for parts in shared_out for _, fights in parts]
    sharing = iter(sharing_programs(cells, counts))
    return [[(next(sharing), fights) for _, fights in parts] for parts in shared_out]


def _fights_in(tally: _Tally) -> int:
    return int(tally.totals[: len(OUTCOMES)].sum())


class _Spread(NamedTuple):
    """A measure in one rule set: its sum over the fights, and how far one fight can take it."""

    total: float  # not a number, for a measure of nobody
    low: float
    high: float
    deviation: float  # or infinity, if a fight stalled
    is_share: bool


def _spreads(measures: Measures, totals: Numbers) -> dict[str, _Spread]:
    fights, sums, squares = parts(totals)
    low, high = measures.bounds(totals)
    deviation = np.sqrt(statistics.variance_of(sums, squares, fights))
    deviation = np.where(measures.met_a_stall(totals), math.inf, deviation)
    sums = np.where(measures.is_of_nobody, math.nan, sums)
    return {
        name: _Spread(sums[0, at], low[0, at], high[0, at], deviation[0, at], measures.is_share[0, at])
        for at, name in enumerate(measures.names)
    }


def _difference(tally: _Tally, before: dict[str, _Spread], after: dict[str, _Spread], z: float) -> Difference:
    fights = _fights_in(tally)
    win_a, win_b = (
        _estimate(statistics.lead(gained, lost, fights, z), is_share=True)
        for gained, lost in zip(tally.gained, tally.lost, strict=True)
    )
    shared = [name for name in before if name in after]
    measures = {
        name: _change(before[name], after[name], squares, fights, z)
        for name, squares in zip(shared, tally.squares, strict=True)
    }
    return Difference(tally.altered, win_a, win_b, measures)


def _change(before: _Spread, after: _Spread, squares: float, fights: int, z: float) -> Estimate:
    """The change in a measure, from the sum of the squares of its changes fight by fight."""
    total = after.total - before.total
    if before.is_share and after.is_share:  # each fight's change is 1, -1 or 0, as a win's is
        ups = (squares + total) / 2
        downs = (squares - total) / 2
        return _estimate(statistics.lead(ups, downs, fights, z), is_share=True)
    bounds = after.low - before.high, after.high - before.low
    # However few fights were altered, one that was missed could change by as much as fights usually differ.
    reach = max(statistics.usual_reach(total, squares, fights), before.deviation, after.deviation)
    return _estimate(statistics.average(total, squares, fights, z, bounds, reach), is_share=False)


def _estimate(found: Iterable[Any], is_share: bool) -> Estimate:
    value, low, high = map(float, found)
    return Estimate(value, low, high, is_share)


class _Fights(NamedTuple):
    """Some fights of one rule set."""

    totals: Numbers
    outcomes: Any
    measures: dict[str, Any]  # each with its value in every fight


def _tally(halt: Halt, shared_out: Sequence[Parts], seed: int, fights: range) -> list[_Tally]:
    """A worker's job: some fights of every rule set, each set beside the first's."""
    ahead: Counter[Rules] = Counter()  # a program's fights to come say whether to speed it up
    for cell, part in chain(*shared_out):
        ahead[cell.rules] += max(0, part.stop - fights.stop)
    first = _fight(halt, shared_out[0], seed, fights, ahead)
    tallies = {0: _beside(first, first)}
    for place in _in_running_order(shared_out):
        tallies[place] = _beside(first, _fight(halt, shared_out[place], seed, fights, ahead))
    return [tallies[place] for place in range(len(shared_out))]


def _in_running_order(shared_out: Sequence[Parts]) -> list[int]:
    """The places of all but the first. Those that share its program go last, while its code is being generated."""
    first_rules = {cell.rules for cell, _ in shared_out[0]}

    def shares_program(place: int) -> bool:
        return any(cell.rules in first_rules for cell, _ in shared_out[place])

    return sorted(range(1, len(shared_out)), key=shares_program)


def _fight(halt: Halt, shared_out: Parts, seed: int, fights: range, ahead: Counter[Rules]) -> _Fights:
    all_totals = []
    all_records = []
    for cell, part in shared_out:
        overlap = range(max(part.start, fights.start), min(part.stop, fights.stop))
        if overlap:
            totals, records = record(halt, cell, seed, overlap, ahead=ahead[cell.rules])
            all_totals.append(totals)
            all_records.append(records)
    outcomes, *measures = (all_records[0] if len(all_records) == 1 else np.concatenate(all_records)).T
    names = measure_names(cell.rules)
    return _Fights(np.sum(all_totals, axis=0, dtype=float), outcomes, dict(zip(names, measures, strict=False)))


def _beside(before: _Fights, after: _Fights) -> _Tally:
    gained = []
    lost = []
    for win in WINS:
        wins = after.outcomes == win
        used_to_win = before.outcomes == win
        gained.append(np.count_nonzero(wins > used_to_win))
        lost.append(np.count_nonzero(wins < used_to_win))
    is_altered = after.outcomes != before.outcomes
    squares = []
    for name in before.measures:
        if name in after.measures:
            change = np.subtract(after.measures[name], before.measures[name], dtype=float)
            is_altered |= change != 0
            squares.append(np.einsum("i,i", change, change))
    altered = int(np.count_nonzero(is_altered))
    return _Tally(after.totals, np.array(gained, float), np.array(lost, float), altered, np.array(squares))
