"""Results for some rule sets: from a fixed number of fights, from as many as it takes, or exactly."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from trepsim.arguments.options import Effort
from trepsim.engine.workers import Workers, start_workers
from trepsim.estimates import statistics
from trepsim.estimates.difficulty import difficulty_of
from trepsim.estimates.measures import Measures
from trepsim.estimates.mixes import Mix
from trepsim.estimates.statistics import Columns, Numbers, rows_of
from trepsim.estimates.stopping import is_precise, schedule


def work(effort: Effort, paired: bool = False) -> int:
    """The most that one rule set adds to the progress bar."""
    return 1 if effort.exact else schedule(effort, paired).most_fights


def workers_for(effort: Effort, total: int) -> AbstractContextManager[Workers]:
    return start_workers(effort.workers, effort.cluster, total, "cells" if effort.exact else "fights")


def totals_of(mixes: Sequence[Mix], effort: Effort, workers: Workers, fights: range) -> Numbers:
    """A row of totals for each: over some fights, or the expected values for one."""
    if effort.exact:
        return _expected_totals(mixes, effort, workers)
    unmixed = [mix.cells[0] for mix in mixes if len(mix.cells) == 1]  # which can all go in one batch
    rows = iter(workers.tally(unmixed, effort.seed, fights) if unmixed else ())

    def mixed(mix: Mix) -> Any:
        return sum(workers.tally([cell], effort.seed, part)[0] for cell, part in mix.parts(fights))

    return np.array([next(rows) if len(mix.cells) == 1 else mixed(mix) for mix in mixes])


def _expected_totals(mixes: Sequence[Mix], effort: Effort, workers: Workers) -> Numbers:
    from trepsim.engine.exact.solve import solve

    cells = [cell for mix in mixes for cell in mix.cells]
    rows = iter(solve(cells, workers, perfect=effort.play == "perfect"))
    return np.array([sum(share * next(rows) for share in mix.shares) for mix in mixes])


def results_of(
    mixes: Sequence[Mix],
    effort: Effort,
    workers: Workers,
    is_settled: Callable[[Columns], Any] | None = None,
    cautious: bool = False,
) -> Columns:
    """The result columns, with a row for each mix.

    `is_settled` says which need no further look; by default, those that are as clear as was asked.
    `cautious` makes the intervals on means allow for stalls that no fight met.
    """
    measures = Measures(mixes)
    if effort.exact:
        return measures.summarise(_expected_totals(mixes, effort, workers), effort.tolerance, exact=True)

    plan = schedule(effort)
    totals = np.zeros((len(mixes), measures.width))
    columns: Columns = {}

    def look(still_open: list[int], fights: range) -> Any:
        totals[still_open] += totals_of([mixes[row] for row in still_open], effort, workers, fights)
        columns.update(measures.summarise(totals, effort.tolerance, plan.z, cautious=cautious))
        if is_settled:
            return is_settled(columns)
        return is_precise(columns, effort) | (effort.adaptive and _has_clear_verdict(mixes, columns, plan.z))

    plan.follow(len(mixes), look, workers.progress)
    return columns


def _has_clear_verdict(mixes: Sequence[Mix], columns: Columns, z: float) -> Any:
    """For each row, whether it clearly stalls, or clearly doesn't and is fair or unfair, or of one difficulty."""
    is_clear = columns["verdict"] != "undecided"
    if mixes[0].rules.difficulty:
        rows = zip(mixes, rows_of(columns), strict=True)
        is_clear = np.array([not difficulty_of(mix.rules, row, z).perhaps for mix, row in rows])
    _, fewest_stalls, most_stalls = statistics.share(columns["unresolved"], columns["fights"], z)
    is_decided = (most_stalls <= statistics.STALLING) & is_clear
    stalls = fewest_stalls > statistics.STALLING
    return (is_decided | stalls) & (columns["verdict"] != "none")
