"""Keeps a column full of fights: as each ends it is counted, and a fresh one takes its lane.

Fresh fights are set up a batch at a time in a second column, the reserve, and wait there for a lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float64, int64, types, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from trepsim.compiler.program import OUTGROWN
from trepsim.kernel.dice import fight_key
from trepsim.kernel.jit import entry, jitted, record_type
from trepsim.kernel.lanes import anywhere, flags, where
from trepsim.kernel.machine import COUNTER, FIGHT, PAUSES, ROUND, ROUND_KEY, VARIANT, execute, step, step_signature
from trepsim.kernel.rows import BLOCK, LANES, TABLE, call, get, move, put, rows_type

Numbers = NDArray[Any]
SETUP_CODE, ROUND_CODE = range(2)  # places in `Script.generated`
IS_GOING, A_STANDS, B_STANDS = range(3)  # the first of a round's results. The measures follow them
# A fight's record is its outcome, rounds and pauses, and then the results that follow those first three.
ENDING = 3
NO_RECORDS = np.zeros((0, ENDING), np.int32)
# Totals count the fights with each outcome. Then they have a sum and a sum of squares for the rest of a record.
OUTCOME_COUNT = 4
IDLE = -(2**30)  # the round of a lane that has no fight


class Script(NamedTuple):
    """A program, as the plain arrays and numbers that jitted code can take."""

    setup: Numbers
    round: Numbers
    generated: Numbers  # the address of each of those two as machine code, or 0 while there is none
    admitted: int  # the row that says, after the setup, whether a fight is one for this program
    results: Numbers  # the rows that a round gives
    carried: int  # the first so many rows go with a fight from lane to lane
    fighters: int  # and the first so many say who stands
    max_rounds: int
    given: Numbers  # the rows for what a fight brings from an earlier encounter
    too_much: int  # a number that a guard refuses, and that still fits in a row


class Room(NamedTuple):
    """A column's memory."""

    rows: Numbers  # the last is spare
    meters: Numbers
    kept: Numbers  # rows in which to sort dice
    lanes: Numbers  # space for a list of lanes


class Fights(NamedTuple):
    """Those that a seed numbers `first + offsets`."""

    seed: int
    first: int
    offsets: Numbers
    given: Numbers  # by offset, what each brings from an earlier encounter: its round, and then a number for each row


class Outputs(NamedTuple):
    totals: Numbers  # to add to
    records: Numbers  # to fill in by offset, if there are any
    halt: Numbers  # a flag that another thread may set, to stop the run


def outcome_of(a_stands: Any, b_stands: Any) -> Any:
    """A fight's outcome is 0 if nobody still stands, 1 if side a does, 2 if side b does, and 3 if both do."""
    return a_stands + 2 * b_stands


_outcome_of = jitted(outcome_of)


def new_totals(measures: int) -> NDArray[np.float64]:
    return np.zeros(OUTCOME_COUNT + 2 * (ENDING - 1 + measures))


@entry
def run(script: Script, column: Room, reserve: Room, fights: Fights, outputs: Outputs) -> int:
    """Fight them all, but for those that the program doesn't admit and those that outgrow its columns.

    Those are passed on: they move to the front of `fights.offsets`. Gives how many, or minus a failed guard's number.
    """
    passed = int64(0)
    busy = int64(0)  # how many of the column's lanes have a fight
    undealt = fights.offsets
    waiting = reserve.lanes[:0]  # the reserve's lanes that have a fight ready
    empty = column.lanes
    for lane in range(LANES):
        empty[lane] = lane

    while not outputs.halt[0]:
        while len(empty) and (len(waiting) or len(undealt)):
            if not len(waiting):
                batch = undealt[:LANES]
                undealt = undealt[LANES:]
                fault = _set_up(script, reserve, fights, batch)
                if fault:
                    return fault
                refused = _list_lanes(reserve, script.admitted, False, len(batch))
                passed = _pass_on(reserve, reserve.lanes[:refused], fights, passed)
                admitted = _list_lanes(reserve, script.admitted, True, len(batch))
                waiting = reserve.lanes[:admitted]
            entering = min(len(empty), len(waiting))
            _enter(script, reserve, waiting, column, empty[:entering])
            waiting = waiting[entering:]
            empty = empty[entering:]
            busy += entering
        if not busy:
            break
        _make_idle(script, reserve, column, empty)

        fault = _play(script.round, script.generated[ROUND_CODE], column)
        if fault:
            return fault

        ended = _list_ended(script, column, busy)
        empty = column.lanes[:ended]
        busy -= ended
        fitting = _put_outgrown_last(script, column, empty)
        passed = _pass_on(column, empty[fitting:], fights, passed)
        _count_endings(script, column, empty[:fitting], outputs)
        _count_measures(script, column, empty[:fitting], outputs.totals)
    return passed


# Setting fights up


@jitted
def _set_up(script: Script, reserve: Room, fights: Fights, batch: Numbers) -> int:
    deal(reserve.meters, fights.seed, fights.first, batch)
    if len(fights.given):
        _give(script, reserve, fights.given)
    return _play(script.setup, script.generated[SETUP_CODE], reserve)


@entry
def deal(meters: Numbers, seed: int, first: int, offsets: Numbers) -> None:
    """Give the lanes their fights' keys. Spare lanes repeat the last fight that was asked for."""
    fights = meters[FIGHT]
    for lane in range(len(offsets)):
        fights[lane] = offsets[lane]
    for lane in range(len(offsets), LANES):
        fights[lane] = offsets[-1]

    counters = meters[COUNTER]
    variants = meters[VARIANT]
    for lane in range(LANES):
        key = fight_key(seed, first + fights[lane])
        counters[lane] = key
        variants[lane] = key >> uint64(32)


@jitted
def _give(script: Script, reserve: Room, given: Numbers) -> None:
    """Put in each lane what its fight brings from an earlier encounter."""
    for lane in range(LANES):
        own = given[reserve.meters[FIGHT, lane]]
        reserve.meters[ROUND, lane] = own[0]
        for index in range(len(script.given)):
            held = max(-script.too_much, min(own[1 + index], script.too_much))
            reserve.rows[script.given[index], lane] = held


@jitted
def _enter(script: Script, reserve: Room, sources: Numbers, column: Room, lanes: Numbers) -> None:
    """Move a fight from the reserve into each of some lanes."""
    for index in range(len(lanes)):
        move(reserve.meters, sources[index], column.meters, lanes[index], ROUND_KEY)
        move(reserve.rows, sources[index], column.rows, lanes[index], script.carried)


@jitted
def _make_idle(script: Script, reserve: Room, column: Room, lanes: Numbers) -> None:
    """An idle lane has nobody standing. It holds some fight's other numbers, so that they are all in range."""
    for lane in lanes:
        move(reserve.rows, 0, column.rows, lane, script.carried)
        for row in range(script.fighters):
            column.rows[row, lane] = 0
        column.meters[ROUND, lane] = IDLE


@jitted
def _play(code: Numbers, address: int, room: Room) -> int:
    """Run a listing once. Gives 0, or minus the number of a failed guard."""
    if address:
        return call(address, room.rows, room.meters, room.kept)
    return execute(code, int64(0), room.rows, room.meters, room.kept)


# Listing lanes. Each list goes at the front of `room.lanes`, and the function gives its length


@jitted
def _list_lanes(room: Room, row: int, value: bool, count: int) -> int:
    """Those of the first so many lanes that have a value in a row."""
    listed = uint64(0)
    for first in range(0, count, 64):
        found = uint64(0)  # a bit for each of 64 lanes
        for at in range(0, 64, BLOCK):
            found |= flags(get(room.rows, row, first + at) == int64(value)) << uint64(at)
        while found:
            lane = first + trailing_zeros(found)
            room.lanes[listed] = lane
            listed += uint64(lane < count)
            found &= found - uint64(1)  # which clears the lowest bit
    return int64(listed)


@jitted
def _list_ended(script: Script, column: Room, busy: int) -> int:
    """Those whose fights ended in the last pass, or ran out of rounds. An idle lane never ends."""
    rows = column.rows
    going = int64(script.results[IS_GOING])
    if busy < LANES or _is_anyone_past(column.meters, script.max_rounds):
        spare = len(rows) - 1
        for at in range(0, LANES, BLOCK):
            round = get(column.meters, ROUND, at)
            is_going = where(round < 0, 1, get(rows, going, at))
            put(rows, spare, at, where(round > script.max_rounds, 0, is_going))
        going = spare
    return _list_lanes(column, going, False, len(column.lanes))


@jitted
def _is_anyone_past(meters: Numbers, max_rounds: int) -> bool:
    latest = get(meters, ROUND, 0)
    for at in range(BLOCK, LANES, BLOCK):
        latest = max(latest, get(meters, ROUND, at))
    return anywhere(latest > max_rounds)


# Fights that leave


@jitted
def _put_outgrown_last(script: Script, column: Room, lanes: Numbers) -> int:
    """Move to the end of a list the lanes whose fights need wider columns. Gives how many others there are."""
    marks = script.results[A_STANDS]
    fitting = len(lanes)
    if not _has_any_outgrown(column.rows, marks):
        return fitting
    for index in range(len(lanes) - 1, -1, -1):
        if column.rows[marks, lanes[index]] == OUTGROWN:
            fitting -= 1
            lanes[index], lanes[fitting] = lanes[fitting], lanes[index]
    return fitting


@jitted
def _has_any_outgrown(rows: Numbers, marks: int) -> bool:
    least = get(rows, marks, 0)
    for at in range(BLOCK, LANES, BLOCK):
        least = min(least, get(rows, marks, at))
    return anywhere(least == OUTGROWN)


@jitted
def _pass_on(room: Room, lanes: Numbers, fights: Fights, passed: int) -> int:
    """Add the fights in some lanes to those at the front of the offsets. Gives how many are there now."""
    for index in range(len(lanes)):
        fights.offsets[passed + index] = room.meters[FIGHT, lanes[index]]
    return passed + len(lanes)


@jitted
def _count_endings(script: Script, column: Room, lanes: Numbers, outputs: Outputs) -> None:
    """Total the outcomes, rounds and pauses of the fights in some lanes, and fill in their records."""
    a_stands = column.rows[script.results[A_STANDS]]
    b_stands = column.rows[script.results[B_STANDS]]
    next_rounds = column.meters[ROUND]
    all_pauses = column.meters[PAUSES]
    with_a = with_b = with_both = 0
    rounds_sum = rounds_squares = 0
    pauses_sum = pauses_squares = 0
    for lane in lanes:
        rounds = min(next_rounds[lane] - 1, script.max_rounds)
        pauses = int64(all_pauses[lane])
        with_a += a_stands[lane]
        with_b += b_stands[lane]
        with_both += a_stands[lane] & b_stands[lane]
        rounds_sum += rounds
        rounds_squares += rounds * rounds
        pauses_sum += pauses
        pauses_squares += pauses * pauses
        if len(outputs.records):
            record = outputs.records[column.meters[FIGHT, lane]]
            record[0] = _outcome_of(a_stands[lane], b_stands[lane])
            record[1] = rounds
            record[2] = pauses
            for place in range(ENDING, len(record)):
                record[place] = column.rows[script.results[place], lane]

    totals = outputs.totals
    totals[_outcome_of(0, 0)] += len(lanes) - with_a - with_b + with_both
    totals[_outcome_of(1, 0)] += with_a - with_both
    totals[_outcome_of(0, 1)] += with_b - with_both
    totals[_outcome_of(1, 1)] += with_both
    for index, total in enumerate((rounds_sum, rounds_squares, pauses_sum, pauses_squares)):
        totals[OUTCOME_COUNT + index] += total


@jitted
def _count_measures(script: Script, column: Room, lanes: Numbers, totals: Numbers) -> None:
    first = OUTCOME_COUNT + 2 * (ENDING - 1)
    for measure in range((len(totals) - first) // 2):
        values = column.rows[script.results[ENDING + measure]]
        for lane in lanes:
            value = float64(values[lane])
            totals[first + 2 * measure] += value
            totals[first + 2 * measure + 1] += value * value


def compile_for(bits: int) -> None:
    rows = rows_type(bits)
    row_numbers = types.uint32[::1]
    script = Script(
        setup=TABLE,
        round=TABLE,
        generated=int64[::1],
        admitted=int64,
        results=row_numbers,
        carried=int64,
        fighters=int64,
        max_rounds=int64,
        given=row_numbers,
        too_much=int64,
    )
    room = Room(rows=rows, meters=TABLE, kept=TABLE, lanes=types.uint16[::1])
    fights = Fights(seed=int64, first=int64, offsets=types.int32[::1], given=TABLE)
    outputs = Outputs(totals=float64[::1], records=TABLE, halt=types.boolean[::1])
    step.compile(step_signature(bits))
    execute.compile((TABLE, int64, rows, TABLE, TABLE))
    run.compile(tuple(map(record_type, (script, room, room, fights, outputs))))
