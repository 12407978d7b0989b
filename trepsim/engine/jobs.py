"""What a worker does: some fights of some cells, for their totals or for a record of each. See totals.py."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.handover import can_go_apart
from trepsim.compiler.program import Watch
from trepsim.engine.cells import Batch, Cell, Halt
from trepsim.engine.plan import PLAIN, Table, plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.errors import RuleError
from trepsim.kernel import NO_RECORDS

T = TypeVar("T")
OUTCOME, ROUNDS, PAUSES = range(3)  # the first columns of a record
_goes_apart = lru_cache(maxsize=256)(can_go_apart)


def tally(halt: Halt, batches: Sequence[Batch]) -> NDArray[np.float64]:
    """A row of totals for each."""
    return np.array([_with_own_errors(partial(_tally, halt), batch) for batch in batches])


def record(halt: Halt, cell: Cell, seed: int, fights: range, watch: Watch = PLAIN) -> tuple[Any, Table]:
    """The totals, and a row for each fight: its outcome and measures, then whatever is watched."""
    return _with_own_errors(partial(_record, halt, watch), Batch(cell, seed, fights))


def _with_own_errors(job: Callable[[Batch], T], batch: Batch) -> T:
    """An error in rules that are shared would quote their inputs, so then the designer's own rules are run."""
    if not batch.cell.stands_for:
        return job(batch)
    with suppress(RuleError):
        return job(batch)
    return job(batch._replace(cell=batch.cell.stands_for))


def _tally(halt: Halt, batch: Batch) -> NDArray[np.float64]:
    if _goes_apart(batch.cell.rules):
        return _totals(_by_encounter(halt, batch))
    return plan(batch.cell).run(halt, batch, _offsets(batch), given=NO_RECORDS, records=NO_RECORDS)


def _record(halt: Halt, watch: Watch, batch: Batch) -> tuple[Any, Table]:
    if not watch.table and _goes_apart(batch.cell.rules):
        records = _by_encounter(halt, batch, watch)
        return _totals(records), records
    chosen = plan(batch.cell, watch)
    records = chosen.new_records(batch)
    return chosen.run(halt, batch, _offsets(batch), NO_RECORDS, records), records


def _offsets(batch: Batch) -> Table:
    return np.arange(len(batch.fights), dtype=np.int32)


def _by_encounter(halt: Halt, batch: Batch, watch: Watch = PLAIN) -> Table:
    """The records of fights whose encounters each have their own program.

    An encounter's records go on, after the measures, with whether side a cleared it, and how side a stands.
    """
    rules = batch.cell.rules
    cleared = 1 + len(measure_names(rules))  # that column
    marks = 0 if watch.marks is None else 1 + len(watch.marks)  # the last columns of a record
    records = np.zeros((len(batch.fights), cleared + marks), np.int32)
    going = _offsets(batch)
    given = NO_RECORDS
    for encounter in range(1, len(rules.matchup.waves) + 1):
        chosen = plan(batch.cell, replace(watch, encounter=encounter))
        own = chosen.new_records(batch)
        chosen.run(halt, batch, going, given, own)
        own[:, PAUSES] += records[:, PAUSES]
        records[going, :cleared] = own[going, :cleared]
        if marks:
            records[:, cleared:] = np.maximum(records[:, cleared:], own[:, -marks:])
        has_time = own[going, ROUNDS] < rules.turn.last_round
        going = going[(own[going, cleared] != 0) & has_time]
        if not len(going) or halt[0]:
            break
        given = np.ascontiguousarray(own[:, cleared:])
        given[:, 0] = own[:, ROUNDS] + 1  # the round that the next one begins in
    return records


def _totals(records: Table) -> NDArray[np.float64]:
    outcomes = np.bincount(records[:, OUTCOME], minlength=len(OUTCOMES))
    measures = records[:, ROUNDS:].T.astype(float, order="C")
    squares = np.einsum("ij,ij->i", measures, measures)
    return np.concatenate([outcomes, np.column_stack([measures.sum(1), squares]).ravel()])
