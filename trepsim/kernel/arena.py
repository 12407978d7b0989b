"""Keeps a column full of fights: as each ends it is counted, and a fresh one takes its lane."""

from typing import Any

import numpy as np
from numba import float64, int64, types, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from trepsim.compiler.program import OUTGROWN
from trepsim.kernel.dice import fight_key
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import anywhere, flags, where
from trepsim.kernel.machine import COUNTER, FIGHT, PAUSES, ROUND, ROUND_KEY, VARIANT, execute, step, step_signature
from trepsim.kernel.rows import BLOCK, LANES, call, get, move, put

# Totals count the fights by who still stands: nobody, side a, side b, or both. Then, for the rounds, the pauses
# and each measure, they have the sum and the sum of squares. A record is the outcome, and then each of those.
SUMS, ENDING = 4, 3  # where the sums begin in totals, and where the measures begin in a record
IDLE = -(2**30)  # the round of a lane that has no fight


@entry
def run(program: Any, column: Any, reserve: Any, fights: Any, totals: Any, records: Any, halt: Any) -> int:
    """Run the fights numbered `first + offsets`. Fresh ones are set up in a second column, the reserve.

    Those that the program doesn't admit move to the front of `offsets`. Gives how many, or a guard's fault.
    """
    setup, admitted, round, results, carried, fighters, max_rounds, generated, kept, taking = program
    (rows, meters, free), (fresh_rows, fresh_meters, waiting), (seed, first, offsets, given) = column, reserve, fights
    passed = dealt = busy = called = ready = int64(0)
    for lane in range(LANES):
        free[lane] = lane
    empty, spare = free, len(rows) - 1
    while not halt[0]:
        while len(empty) and (called < ready or dealt < len(offsets)):
            if called == ready:
                batch = offsets[dealt : dealt + LANES]
                deal(fresh_meters, seed, first, batch)
                _give(given, taking, fresh_rows, fresh_meters)
                fault = _play(setup, generated[0], fresh_rows, fresh_meters, kept)
                if fault:
                    return fault
                for lane in waiting[: _list(fresh_rows, admitted, False, len(batch), waiting)]:
                    offsets[passed], passed = batch[lane], passed + 1
                called, ready, dealt = 0, _list(fresh_rows, admitted, True, len(batch), waiting), dealt + LANES
            entering = min(len(empty), ready - called)
            _enter(reserve, waiting[called:], column, empty[:entering], carried)
            called, busy, empty = called + entering, busy + entering, empty[entering:]
        if not busy:
            break
        for lane in empty:  # an idle lane holds some fight's numbers, with nobody standing
            for row in range(carried):
                rows[row, lane] = fresh_rows[row, 0] if row >= fighters else 0
            meters[ROUND, lane] = IDLE

        fault = _play(round, generated[1], rows, meters, kept)
        if fault:
            return fault
        going = int64(results[0])
        if busy < LANES or _is_anyone_past(meters, max_rounds):
            for at in range(0, LANES, BLOCK):  # the idle never end, and those out of rounds go no further
                number = get(meters, ROUND, at)
                put(rows, spare, at, where(number > max_rounds, 0, where(number < 0, 1, get(rows, going, at))))
            going = spare
        ended = _list(rows, going, False, len(free), free)
        empty, busy = free[:ended], busy - ended
        counted = ended
        for index in range(ended - 1 if _has_outgrown(rows, results[1]) else -1, -1, -1):
            if rows[results[1], free[index]] == OUTGROWN:
                offsets[passed], passed, counted = meters[FIGHT, free[index]], passed + 1, counted - 1
                free[index], free[counted] = free[counted], free[index]
        _count(rows, meters, free[:counted], max_rounds, results, totals, records)
    return passed


@entry
def deal(meters: Any, seed: int, first: int, offsets: Any) -> None:
    """Give the lanes their fights' keys. Spare lanes repeat the last fight that was asked for."""
    counter, variant, fights = meters[COUNTER], meters[VARIANT], meters[FIGHT]
    for lane in range(len(offsets)):
        fights[lane] = offsets[lane]
    for lane in range(len(offsets), LANES):
        fights[lane] = offsets[-1]
    for lane in range(LANES):
        key = fight_key(seed, first + fights[lane])
        counter[lane], variant[lane] = key, key >> uint64(32)


@jitted
def _give(given: Any, taking: Any, rows: Any, meters: Any) -> None:
    """What fights bring from an earlier encounter: the round, and then a number for each of some rows."""
    places, too_much = taking
    for lane in range(LANES if len(given) else 0):
        own = given[meters[FIGHT, lane]]
        meters[ROUND, lane] = own[0]
        for index in range(len(places)):
            rows[places[index], lane] = max(-too_much, min(own[1 + index], too_much))


@jitted
def _play(code: Any, address: int, rows: Any, meters: Any, kept: Any) -> int:
    return call(address, rows, meters, kept) if address else execute(code, int64(0), rows, meters, kept)


@jitted
def _enter(reserve: Any, sources: Any, column: Any, lanes: Any, carried: int) -> None:
    (fresh_rows, fresh_meters, _), (rows, meters, _) = reserve, column
    for index in range(len(lanes)):
        move(fresh_meters, sources[index], meters, lanes[index], ROUND_KEY)
        move(fresh_rows, sources[index], rows, lanes[index], carried)


@jitted
def _list(rows: Any, row: int, value: bool, count: int, lanes: Any) -> int:
    """List which of the first so many lanes have a value in a row."""
    listed = uint64(0)
    for first in range(0, count, 64):
        found = uint64(0)
        for at in range(0, 64, BLOCK):
            found |= flags(get(rows, row, first + at) == int64(value)) << uint64(at)
        while found:
            lanes[listed] = first + trailing_zeros(found)
            listed, found = listed + uint64(first + trailing_zeros(found) < count), found & (found - uint64(1))
    return int64(listed)


@jitted
def _has_outgrown(rows: Any, row: int) -> bool:
    least = get(rows, row, 0)
    for at in range(BLOCK, LANES, BLOCK):
        least = min(least, get(rows, row, at))
    return anywhere(least == OUTGROWN)


@jitted
def _is_anyone_past(meters: Any, max_rounds: int) -> bool:
    latest = get(meters, ROUND, 0)
    for at in range(BLOCK, LANES, BLOCK):
        latest = max(latest, get(meters, ROUND, at))
    return anywhere(latest > max_rounds)


@jitted
def _count(rows: Any, meters: Any, lanes: Any, max_rounds: int, results: Any, totals: Any, records: Any) -> None:
    a, b, next_round, breaths = rows[results[1]], rows[results[2]], meters[ROUND], meters[PAUSES]
    stand_a = stand_b = both = rounds = rounds_squared = pauses = pauses_squared = 0
    for lane in lanes:
        length, paused = min(next_round[lane] - 1, max_rounds), int64(breaths[lane])
        stand_a, stand_b, both = stand_a + a[lane], stand_b + b[lane], both + (a[lane] & b[lane])
        rounds, rounds_squared = rounds + length, rounds_squared + length * length
        pauses, pauses_squared = pauses + paused, pauses_squared + paused * paused
        if len(records):
            record = records[meters[FIGHT, lane]]
            record[0], record[1], record[2] = a[lane] + 2 * b[lane], length, paused
            for result in range(ENDING, len(record)):
                record[result] = rows[results[result], lane]
    outcomes = len(lanes) - stand_a - stand_b + both, stand_a - both, stand_b - both, both
    for index, total in enumerate((*outcomes, rounds, rounds_squared, pauses, pauses_squared)):
        totals[index] += total
    for measure in range(ENDING, 1 + (len(totals) - SUMS) // 2):
        for lane in lanes:
            value = float64(rows[results[measure], lane])
            totals[SUMS + 2 * measure - 2] += value
            totals[SUMS + 2 * measure - 1] += value * value


def new_totals(measures: int) -> NDArray[np.float64]:
    return np.zeros(SUMS + 2 * (ENDING - 1 + measures))


def compile_for(bits: int) -> None:
    table, rows = types.int32[:, ::1], getattr(types, f"int{bits}")[:, ::1]
    taking = types.Tuple([types.uint32[::1], int64])
    program = types.Tuple([table, int64, table, types.uint32[::1], int64, int64, int64, int64[::1], table, taking])
    column = types.Tuple([rows, table, types.uint16[::1]])
    fights = types.Tuple([int64, int64, types.int32[::1], table])
    step.compile(step_signature(bits))
    execute.compile((table, int64, rows, table, table))
    run.compile((program, column, column, fights, float64[::1], table, types.boolean[::1]))
