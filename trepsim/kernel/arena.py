"""Keeps a column full of fights: as each ends it is counted, and a fresh one takes its lane."""

from typing import Any

from numba import int64, types, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from trepsim.kernel.dice import fight_key
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import FEW, LANES, few, flags, like, put
from trepsim.kernel.machine import COUNTER, FIGHT, PAUSES, ROUND, ROUND_KEY, VARIANT, execute

# The totals. The first four count the fights by who still stands: nobody, side a, side b, or both.
TOTALS = 8
DRAWS, WINS_A, WINS_B, UNRESOLVED, ROUNDS, ROUNDS_SQUARED, ALL_PAUSES, PAUSES_SQUARED = range(TOTALS)
ENDING = 3  # a record starts with the outcome, the rounds and the pauses


@entry
def run(program: Any, column: Any, wings: Any, fights: Any, totals: Any, records: Any, halt: Any) -> int:
    """Run `count` fights from `first`. Fresh fights are set up in the wings, a second column."""
    setup, admitted, round, results, carried, fighters, max_rounds = program
    (rows, meters, free), (fresh_rows, fresh_meters, waiting), (seed, first, count) = column, wings, fights
    start = dealt = busy = called = ready = int64(0)
    for lane in range(LANES):
        free[lane] = lane
    empty = free
    while not halt[0]:
        while len(empty) and (called < ready or dealt < count):
            if called == ready:
                deal(fresh_meters, seed, first, dealt, count)
                fault = execute(setup, start, fresh_rows, fresh_meters)
                if fault:
                    return fault
                called, ready = 0, _admit(fresh_rows, admitted, waiting, count - dealt)
                dealt += LANES
            entering = min(len(empty), ready - called)
            _move(wings, waiting[called:], column, empty[:entering], carried)
            called, busy, empty = called + entering, busy + entering, empty[entering:]
        if not busy:
            break
        for lane in empty:  # an idle lane holds some fight's numbers, with nobody standing
            for row in range(carried):
                rows[row, lane] = fresh_rows[row, 0] if row >= fighters else 0
            meters[ROUND, lane] = 0

        fault = execute(round, start, rows, meters)
        if fault:
            return fault
        empty = free[: _end_round(rows, meters, results[0], max_rounds, free)]
        _count(rows, meters, empty, results, totals, records)
        busy -= len(empty)
    return 0


@entry
def deal(meters: Any, seed: int, first: int, offset: int, count: int) -> None:
    """Give the lanes the fights from `first + offset`. Spare lanes repeat the last one that was asked for."""
    counter, variant, number = meters[COUNTER], meters[VARIANT], meters[FIGHT]
    for lane in range(LANES):
        fight = min(offset + lane, count - 1)
        key = fight_key(seed, first + fight)
        counter[lane], variant[lane], number[lane] = key, key >> uint64(32), fight
    for at in range(0, LANES, FEW):
        put(meters, ROUND, at, like(few(meters, ROUND, at), 1))
        put(meters, PAUSES, at, like(few(meters, PAUSES, at), 0))


@jitted
def _admit(rows: Any, admitted: int, lanes: Any, wanted: int) -> int:
    """List the lanes whose fights are this program's to run."""
    listed, row = uint64(0), rows[admitted]
    for lane in range(min(wanted, LANES)):
        lanes[listed] = lane
        listed += uint64(row[lane])
    return int64(listed)  # type: ignore[no-any-return]


@jitted
def _move(wings: Any, sources: Any, column: Any, lanes: Any, carried: int) -> None:
    for index in range(len(lanes)):
        source, lane = sources[index], lanes[index]
        for meter in range(ROUND_KEY):
            column[1][meter, lane] = wings[1][meter, source]
        for row in range(carried):
            column[0][row, lane] = wings[0][row, source]


@jitted
def _end_round(rows: Any, meters: Any, going: int, max_rounds: int, lanes: Any) -> int:
    """Count the round, and list the lanes whose fights are over."""
    listed = uint64(0)
    for pair in range(0, LANES, 2 * FEW):
        over = uint64(0)
        for at in (pair, pair + FEW):
            number = few(meters, ROUND, at)
            ends = (number > 0) & ((few(rows, going, at) == 0) | (number >= max_rounds))
            over |= flags(ends) << uint64(at - pair)
            put(meters, ROUND, at, number + (number > 0))
        while over:
            lanes[listed] = pair + trailing_zeros(over)
            listed, over = listed + uint64(1), over & (over - uint64(1))
    return int64(listed)  # type: ignore[no-any-return]


@jitted
def _count(rows: Any, meters: Any, lanes: Any, results: Any, totals: Any, records: Any) -> None:
    a, b, rounds, pauses = rows[results[1]], rows[results[2]], meters[ROUND], meters[PAUSES]
    for lane in lanes:
        outcome, length, breaths = uint64(a[lane] + 2 * b[lane]), rounds[lane] - 1, int64(pauses[lane])
        totals[outcome] += 1
        totals[ROUNDS] += length
        totals[ROUNDS_SQUARED] += length * length
        totals[ALL_PAUSES] += breaths
        totals[PAUSES_SQUARED] += breaths * breaths
        if len(records):
            record = records[meters[FIGHT, lane]]
            record[0], record[1], record[2] = outcome, length, breaths
            for result in range(ENDING, len(record)):
                record[result] = rows[results[result], lane]


def compile_for(bits: int) -> None:
    table, rows = types.int32[:, ::1], getattr(types, f"int{bits}")[:, ::1]
    program = types.Tuple([table, int64, table, types.uint32[::1], int64, int64, int64])
    column = types.Tuple([rows, table, types.uint16[::1]])
    execute.compile((table, int64, rows, table))
    run.compile((program, column, column, types.UniTuple(int64, 3), int64[::1], table, types.boolean[::1]))
