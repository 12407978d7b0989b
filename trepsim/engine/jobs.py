"""What a worker does: some fights of some cells, for their totals or for a record of each. See totals.py."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.handover import can_go_apart
from trepsim.compiler.program import Watch
from trepsim.engine.plan import PLAIN, Cell, Halt, Job, plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.kernel.runner import NO_RECORDS

_goes_apart = lru_cache(maxsize=256)(can_go_apart)


def tally(halt: Halt, cells: Sequence[Cell], seed: int, fights: range, ahead: int) -> NDArray[np.float64]:
    """A row of totals for each cell. `ahead` is how many more fights are known to follow with the same plan."""
    jobs, everyone = (Job(cell, seed, fights, halt, ahead) for cell in cells), np.arange(len(fights), dtype=np.int32)
    return np.array(
        [
            _totals(_by_encounter(job))
            if _goes_apart(job.cell.rules)
            else plan(job.cell).run(job, everyone, NO_RECORDS, NO_RECORDS)
            for job in jobs
        ]
    )


def record(halt: Halt, cell: Cell, seed: int, fights: range, watch: Watch = PLAIN) -> tuple[Any, NDArray[np.int32]]:
    """The totals, and a row for each fight: its outcome and measures, then whatever is watched."""
    job = Job(cell, seed, fights, halt)
    if not watch.table and _goes_apart(cell.rules):
        return _totals(records := _by_encounter(job, watch)), records
    records = (chosen := plan(cell, watch)).new_records(job)
    return chosen.run(job, np.arange(len(fights), dtype=np.int32), NO_RECORDS, records), records


def _by_encounter(job: Job, watch: Watch = PLAIN) -> NDArray[np.int32]:
    """Each encounter has its own program. Its records end with whether side a cleared it, and how side a stands."""
    rules, left, given = job.cell.rules, np.arange(len(job.fights), dtype=np.int32), NO_RECORDS
    ending = 1 + len(measure_names(rules))
    marks = 0 if watch.marks is None else 1 + len(watch.marks)  # the last columns of a record
    records = np.zeros((len(left), ending + marks), np.int32)
    for encounter in range(1, len(rules.matchup.waves) + 1):
        own = (chosen := plan(job.cell, replace(watch, encounter=encounter))).new_records(job)
        chosen.run(job, left, given, own)
        own[:, 2] += records[:, 2]  # the pauses
        records[left, :ending] = own[left, :ending]
        if marks:
            records[:, ending:] = np.maximum(records[:, ending:], own[:, -marks:])
        left = left[(own[left, ending] != 0) & (own[left, 1] < rules.turn.last_round)]
        if not len(left) or job.halt[0]:
            break
        given = np.ascontiguousarray(own[:, ending:])
        given[:, 0] = own[:, 1] + 1  # the round
    return records


def _totals(records: NDArray[np.int32]) -> NDArray[np.float64]:
    measures = records[:, 1:].T.astype(float, order="C")
    sums = np.column_stack([measures.sum(1), np.einsum("ij,ij->i", measures, measures)])
    return np.concatenate([np.bincount(records[:, 0], minlength=len(OUTCOMES)), sums.ravel()])
