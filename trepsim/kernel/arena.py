"""Keeps a column full of fights: as each ends it is counted, and a fresh one takes its lane."""

from typing import Any

from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from trepsim.kernel.dice import fight_key
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import BLOCK, LANES, flags, get, put
from trepsim.kernel.machine import COUNTER, FIGHT, PAUSES, ROUND, ROUND_KEY, VARIANT, execute

# The totals. The first four count the fights by who still stands: nobody, side a, side b, or both.
TOTALS = 8
DRAWS, WINS_A, WINS_B, UNRESOLVED, ROUNDS, ROUNDS_SQUARED, ALL_PAUSES, PAUSES_SQUARED = range(TOTALS)
ENDING = 3  # a record starts with the outcome, the rounds and the pauses


@entry
def deal(meters: Any, seed: int, first: int, offset: int, count: int) -> None:
    """Give the lanes the fights from `first + offset`. Spare lanes repeat the last one that was asked for."""
    for lane in range(LANES):
        fight = min(offset + lane, count - 1)
        key = fight_key(seed, first + fight)
        meters[COUNTER, lane], meters[VARIANT, lane], meters[FIGHT, lane] = key, key >> uint64(32), fight
        meters[ROUND, lane], meters[PAUSES, lane] = 1, 0


@jitted
def _list(lanes: Any, listed: Any, first: int, bits: Any) -> Any:
    """Add the lanes of a block whose bits are set to a list, and give its new length."""
    while bits:
        lanes[listed] = first + trailing_zeros(bits)
        listed += uint64(1)
        bits &= bits - uint64(1)
    return listed


@entry
def run(program: Any, column: Any, wings: Any, fights: Any, totals: Any, records: Any, halt: Any) -> int:
    """Run `count` fights from `first`. Fresh fights are set up in the wings, a second column."""
    setup, admitted, round, results, carried, fighters, max_rounds = program
    (rows, meters, free), (fresh_rows, fresh_meters, waiting), (seed, first, count) = column, wings, fights
    going, a, b = results[0], results[1], results[2]
    dealt, busy, ended, called, ready = 0, 0, uint64(LANES), uint64(0), uint64(0)
    for lane in range(LANES):
        free[lane] = lane
    while not halt[0]:
        for lane in free[:ended]:
            while called == ready and dealt < count:
                deal(fresh_meters, seed, first, dealt, count)
                fault = execute(setup, 0, fresh_rows, fresh_meters)
                if fault:
                    return fault
                called = ready = uint64(0)
                for block in range(0, min(LANES, count - dealt), BLOCK):
                    ready = _list(waiting, ready, block, flags(get(fresh_rows, admitted, block) != 0))
                while ready and waiting[ready - uint64(1)] >= count - dealt:
                    ready -= uint64(1)
                dealt += LANES
            source = waiting[called if called < ready else uint64(0)]
            for row in range(carried):
                rows[row, lane] = fresh_rows[row, source]
            for meter in range(ROUND_KEY):
                meters[meter, lane] = fresh_meters[meter, source]
            if called < ready:
                called += uint64(1)
                busy += 1
            else:  # an idle lane holds some fight's numbers, with nobody standing
                for row in range(fighters):
                    rows[row, lane] = 0
                meters[ROUND, lane] = 0
        if not busy:
            break

        fault = execute(round, 0, rows, meters)
        if fault:
            return fault
        ended = uint64(0)
        for block in range(0, LANES, BLOCK):
            number = get(meters, ROUND, block)
            over = (number > 0) & ((get(rows, going, block) == 0) | (number >= max_rounds))
            ended = _list(free, ended, block, flags(over))
            put(meters, ROUND, block, number + (number > 0))

        for lane in free[:ended]:
            outcome, rounds, pauses = rows[a, lane] + 2 * rows[b, lane], meters[ROUND, lane] - 1, meters[PAUSES, lane]
            totals[outcome] += 1
            totals[ROUNDS] += rounds
            totals[ROUNDS_SQUARED] += rounds * rounds
            totals[ALL_PAUSES] += pauses
            totals[PAUSES_SQUARED] += pauses * pauses
            if len(records):
                record = records[meters[FIGHT, lane]]
                record[0], record[1], record[2] = outcome, rounds, pauses
                for result in range(ENDING, len(record)):
                    record[result] = rows[results[result], lane]
            busy -= 1
    return 0
