"""What the exact solver needs at speed: advancing given states, and numbering the distinct ones."""

from typing import Any

from numba import uint64

from trepsim.kernel.jit import entry
from trepsim.kernel.lanes import LANES
from trepsim.kernel.machine import PAUSES, execute


@entry
def advance(code: Any, line: int, rows: Any, meters: Any, before: Any, after: Any) -> int:
    """Run each parent state, with one dice total, from a line to the next stop.

    `live` says which rows make up a state at each line that a run can give, with line 0 for the end.
    """
    (states, parents, loaded, answer, totals), (live, results, stops, pauses) = before, after
    for first in range(0, len(parents), LANES):
        for lane in range(LANES):  # spare lanes repeat the last, so that their numbers are in range
            index = uint64(min(first + lane, len(parents) - 1))
            state = states[parents[index]]
            for place in range(len(loaded)):
                rows[loaded[place], lane] = state[place]
            rows[answer, lane], meters[PAUSES, lane] = totals[index], 0
        stop = execute(code, line, rows, meters)
        if stop < 0:
            return stop
        saved = live[stop]
        for lane in range(min(LANES, len(parents) - first)):
            index = uint64(first + lane)
            state, stops[index], pauses[index] = results[index], stop, meters[PAUSES, lane]
            for place in range(len(saved)):
                state[place] = rows[saved[place], lane]
    return 0


@entry
def number(states: Any, known: Any, count: int, table: Any, numbers: Any) -> int:
    """Give each state its row in `known`, adding the new ones. `table` is a hash table of rows, or -1."""
    last = uint64(len(table) - 1)
    for index in range(len(states)):
        state, code = states[index], uint64(0)
        for value in state:
            code = (code + uint64(value)) * uint64(0x9E3779B97F4A7C15)
        slot = code >> uint64(32) & last
        while table[slot] >= 0:
            other, differences = known[table[slot]], 0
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
