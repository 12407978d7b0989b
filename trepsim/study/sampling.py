"""Results for some rule sets: from a fixed number of fights, from as many as it takes, or exactly."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any

import numpy as np

from trepsim.engine.plan import Cell
from trepsim.engine.workers import Workers, start_workers
from trepsim.errors import TrepsimError
from trepsim.study import statistics
from trepsim.study.measures import Measures
from trepsim.study.options import Effort
from trepsim.study.statistics import Columns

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


def work(effort: Effort) -> int:
    """The most that one rule set adds to the progress bar."""
    return 1 if effort.exact else schedule(effort)[0][-1].stop


def workers_for(effort: Effort, total: int) -> AbstractContextManager[Workers]:
    return start_workers(effort.workers, effort.cluster, total, "cells" if effort.exact else "fights")


def results_of(
    cells: Sequence[Cell], effort: Effort, workers: Workers, is_settled: Callable[[Columns], Any] | None = None
) -> Columns:
    """`is_settled` says which cells need no further look; by default, those that are as clear as was asked."""
    if effort.play != "scripted":
        raise TrepsimError(f"{effort.play} play is not built yet")
    measures = Measures(cells)
    if effort.exact:
        from trepsim.engine.exact.solve import solve

        return measures.summarise(solve(cells, workers), effort.tolerance, exact=True)

    looks, z = schedule(effort)
    counts, still_open = np.zeros((len(cells), measures.width)), np.arange(len(cells))
    for fights in looks:
        counts[still_open] += workers.tally([cells[index] for index in still_open.tolist()], effort.seed, fights)
        columns = measures.summarise(counts, effort.tolerance, z)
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
