"""What the exact solver needs at speed: advancing given states, and numbering the distinct ones."""

from typing import Any

from numba import types, uint64

from trepsim.kernel.jit import entry
from trepsim.kernel.machine import PAUSES, ROUND, execute
from trepsim.kernel.rows import LANES


@entry
def advance(code: Any, line: int, round: int, rows: Any, meters: Any, before: Any, after: Any) -> int:
    """Run each parent state, with each total in the row `answer`, from a line to the next stop.

    `loaded` lists the rows that make up a state now. For each line that a run can give, with 0 for the end,
    `live` has how many rows make up a state there, and then those rows.
    """
    (states, parents, loaded, answer, totals), (live, results, stops, pauses) = before, after
    parent = total = 0
    for first in range(0, len(results), LANES):
        for lane in range(LANES):  # spare lanes repeat the last parent, so that their numbers are in range
            state = states[parents[min(parent, len(parents) - 1)]]
            for place in range(len(loaded)):
                rows[loaded[place], lane] = state[place]
            rows[answer, lane], meters[ROUND, lane], meters[PAUSES, lane] = totals[total], round, 0
            parent, total = (parent, total + 1) if total + 1 < len(totals) else (parent + 1, 0)
        stop = execute(code, line, rows, meters, meters)
        if stop < 0:
            return stop
        saved = live[stop, 1 : 1 + live[stop, 0]]
        for lane in range(min(LANES, len(results) - first)):
            index = uint64(first + lane)
            state, stops[index], pauses[index] = results[index], stop, meters[PAUSES, lane]
            for place in range(len(saved)):
                state[place] = rows[saved[place], lane]
    return 0


@entry
def number(states: Any, known: Any, count: int, table: Any, numbers: Any) -> int:
    """Give each state its row in `known`, adding the new ones. `table` is a hash table of rows, or -1.

    The states come as 64-bit words.
    """
    last = uint64(len(table) - 1)
    for index in range(len(states)):
        state, code = states[index], uint64(0)
        for value in state:
            code = (code ^ code >> uint64(32) ^ value) * uint64(0x9E3779B97F4A7C15)
        slot = (code ^ code >> uint64(32)) * uint64(0x9E3779B97F4A7C15) >> uint64(32) & last
        while table[slot] >= 0:
            other, differences = known[table[slot]], uint64(0)
            for place in range(len(state)):
                differences |= state[place] ^ other[place]
            if not differences:
                break
            slot = (slot + uint64(1)) & last
        if table[slot] < 0:
            for place in range(len(state)):
                known[count, place] = state[place]
            table[slot] = count
            count += 1
        numbers[index] = table[slot]
    return count


def compile_for(bits: int) -> None:
    whole, numbers, table = types.int64, types.int32[::1], types.int32[:, ::1]
    rows, words = getattr(types, f"int{bits}")[:, ::1], types.uint64[:, ::1]
    before = types.Tuple([rows, numbers, types.uint32[::1], whole, numbers])
    after = types.Tuple([types.uint32[:, ::1], rows, numbers, numbers])
    advance.compile((table, whole, whole, rows, table, before, after))
    number.compile((words, words, whole, numbers, numbers))
