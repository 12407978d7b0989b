"""What a worker does: some fights of some cells, for their totals or for a record of each. See totals.py."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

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


def record(halt: Halt, cell: Cell, seed: int, fights: range, watch: Watch = PLAIN, ahead: int = 0) -> tuple[Any, Table]:
    """The totals, and a row for each fight: its outcome and measures, then whatever is watched."""
    return _with_own_errors(partial(_record, halt, watch), Batch(cell, seed, fights, ahead))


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
    return plan(batch.cell, PLAIN, batch.in_sight).run(
        halt, batch, _offsets(batch), given=NO_RECORDS, records=NO_RECORDS
    )


def _record(halt: Halt, watch: Watch, batch: Batch) -> tuple[Any, Table]:
    if not watch.table and _goes_apart(batch.cell.rules):
        records = _by_encounter(halt, batch, watch)
        return _totals(records), records
    chosen = plan(batch.cell, watch, batch.in_sight)
    records = chosen.new_records(batch)
    return chosen.run(halt, batch, _offsets(batch), NO_RECORDS, records), records


def _offsets(batch: Batch) -> Table:
    return np.arange(len(batch.fights), dtype=np.int32)


class _Fought(NamedTuple):
    """One encounter of some fights. Its arrays are good until the next is asked for."""

    records: Table  # of all the fights so far
    reached: Table  # the offsets of those that got here
    cleared: Table  # of those in which side a won it
    going_on: Table  # and of those that have the rounds left for another


def _by_encounter(halt: Halt, batch: Batch, watch: Watch = PLAIN) -> Table:
    """The records of fights whose encounters each have their own program."""
    *_, last = _each_encounter(halt, batch, watch)
    return last.records


def _each_encounter(halt: Halt, batch: Batch, watch: Watch = PLAIN) -> Iterator[_Fought]:
    """An encounter's own records go on, after the measures, with whether side a cleared it, and how side a stands."""
    rules = batch.cell.rules
    is_cleared = 1 + len(measure_names(rules))  # that column
    marks = 0 if watch.marks is None else 1 + len(watch.marks)  # the last columns of a record
    records = np.zeros((len(batch.fights), is_cleared + marks), np.int32)
    reached = _offsets(batch)
    given = NO_RECORDS
    for encounter in range(1, len(rules.matchup.waves) + 1):
        if not len(reached) or (encounter > 1 and halt[0]):
            yield _Fought(records, reached, reached, reached)
            continue
        chosen = plan(batch.cell, replace(watch, encounter=encounter), batch.in_sight)
        own = chosen.new_records(batch)
        chosen.run(halt, batch, reached, given, own)
        own[:, PAUSES] += records[:, PAUSES]
        records[reached, :is_cleared] = own[reached, :is_cleared]
        if marks:
            records[:, is_cleared:] = np.maximum(records[:, is_cleared:], own[:, -marks:])
        cleared = reached[own[reached, is_cleared] != 0]
        going_on = cleared[own[cleared, ROUNDS] < rules.turn.last_round]
        yield _Fought(records, reached, cleared, going_on)
        reached = going_on
        given = np.ascontiguousarray(own[:, is_cleared:])
        given[:, 0] = own[:, ROUNDS] + 1  # the round that the next one begins in


class EncounterTotals(NamedTuple):
    """Rows of totals, as one encounter ends."""

    so_far: NDArray[np.float64]  # of all the fights
    reached: NDArray[np.float64]  # of those that got to it
    going_on: NDArray[np.float64]  # of those that get to the next
    cleared: int  # how many won it

    def plus(self, other: "EncounterTotals") -> "EncounterTotals":
        return EncounterTotals._make(map(operator.add, self, other))


def tally_encounters(halt: Halt, cell: Cell, seed: int, fights: range) -> list[EncounterTotals]:
    """A measure here knows only the foes of the last encounter that its fight reached."""
    return [
        EncounterTotals(_totals(records), _totals(records[reached]), _totals(records[going_on]), len(cleared))
        for records, reached, cleared, going_on in _each_encounter(halt, Batch(cell, seed, fights))
    ]


def _totals(records: Table) -> NDArray[np.float64]:
    outcomes = np.bincount(records[:, OUTCOME], minlength=len(OUTCOMES))
    measures = records[:, ROUNDS:].T.astype(float, order="C")
    squares = np.einsum("ij,ij->i", measures, measures)
    return np.concatenate([outcomes, np.column_stack([measures.sum(1), squares]).ravel()])
