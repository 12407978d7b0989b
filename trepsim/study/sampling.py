"""Results for some rule sets: from a fixed number of fights, from as many as it takes, or exactly."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any

import numpy as np

from trepsim.engine.workers import Workers, start_workers
from trepsim.study import statistics
from trepsim.study.measures import Measures
from trepsim.study.mixes import Mix
from trepsim.study.options import Effort
from trepsim.study.statistics import Columns, Numbers

VERDICT_GROWTH = 1.5  # verdicts and paired changes settle anywhere from the first look to the last, so look often
PRECISION_GROWTH, PRECISION_LOOKS = 3.0, 3  # only a lopsided fight can stop early, so look seldom


def schedule(effort: Effort, paired: bool = False) -> tuple[list[range], float]:
    """The fights to add before each look at the results, and the z that keeps the intervals of all looks at 95%."""
    if not effort.precision and not effort.adaptive:
        return [range(effort.fights)], statistics.Z
    growth, most = (VERDICT_GROWTH, 99) if effort.adaptive or paired else (PRECISION_GROWTH, PRECISION_LOOKS)
    z, deviation = statistics.Z, 100 if paired else 50  # the most that one fight can vary, in points
    while True:  # the cap depends on z, and z on how many looks fit under the cap
        cap = math.ceil((deviation * z / effort.precision) ** 2) if effort.precision else effort.fights
        looks = statistics.looks(cap, growth)[-most:]
        if (needed := statistics.boundary(len(looks), growth)) <= z:
            return [range(*ends) for ends in pairwise([0, *looks])], z
        z = needed


def work(effort: Effort, paired: bool = False) -> int:
    """The most that one rule set adds to the progress bar."""
    return 1 if effort.exact else schedule(effort, paired)[0][-1].stop


def workers_for(effort: Effort, total: int) -> AbstractContextManager[Workers]:
    return start_workers(effort.workers, effort.cluster, total, "cells" if effort.exact else "fights")


def totals_of(mixes: Sequence[Mix], effort: Effort, workers: Workers, fights: range) -> Numbers:
    """A row of totals for each: over some fights, or the expected values for one."""
    if effort.exact:
        from trepsim.engine.exact.solve import solve

        cells = [cell for mix in mixes for cell in mix.cells]
        rows = iter(solve(cells, workers, perfect=effort.play == "perfect"))
        return np.array([sum(share * next(rows) for share in mix.shares) for mix in mixes])
    plain = [mix.cells[0] for mix in mixes if len(mix.cells) == 1]
    rows = iter(workers.tally(plain, effort.seed, fights) if plain else ())

    def mixed(mix: Mix) -> Any:
        return sum(workers.tally([cell], effort.seed, part)[0] for cell, part in mix.parts(fights))

    return np.array([next(rows) if len(mix.cells) == 1 else mixed(mix) for mix in mixes])


def results_of(
    mixes: Sequence[Mix],
    effort: Effort,
    workers: Workers,
    is_settled: Callable[[Columns], Any] | None = None,
    cautious: bool = False,
) -> Columns:
    """`is_settled` says which need no further look; by default, those that are as clear as was asked."""
    measures = Measures(mixes)
    if effort.exact:
        return measures.summarise(totals_of(mixes, effort, workers, range(1)), effort.tolerance, exact=True)

    looks, z = schedule(effort)
    counts, still_open = np.zeros((len(mixes), measures.width)), np.arange(len(mixes))
    for fights in looks:
        counts[still_open] += totals_of([mixes[index] for index in still_open.tolist()], effort, workers, fights)
        columns = measures.summarise(counts, effort.tolerance, z, cautious=cautious)
        settled = (is_settled(columns) if is_settled else _is_clear(columns, effort, z))[still_open]
        workers.progress.advance(int(settled.sum()) * (looks[-1].stop - fights.stop))
        if not len(still_open := still_open[~settled]):
            break
    return columns


def _is_clear(columns: Columns, effort: Effort, z: float) -> np.ndarray:
    settled = np.zeros(len(columns["verdict"]), bool)
    if effort.precision:
        settled |= 100 * statistics.reach(columns, "win_a") <= effort.precision
    if effort.adaptive:
        _, fewest, most = statistics.share(columns["unresolved"], columns["fights"], z)
        is_clear = (most <= statistics.STALLING) & (columns["verdict"] != "undecided")
        settled |= (is_clear | (fewest > statistics.STALLING)) & (columns["verdict"] != "none")
    return settled
