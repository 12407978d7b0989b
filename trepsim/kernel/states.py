"""What the exact solver needs at speed: advancing given states, numbering the distinct ones, and choosing moves.

For perfect play, a `graph` has three lists. Each position has a range of moves, each move has a range of edges, and
each edge has the position that it leads to and its chance.
"""

from typing import Any

from numba import types, uint64

from trepsim.kernel.jit import entry
from trepsim.kernel.machine import PAUSES, ROUND, execute
from trepsim.kernel.rows import LANES

SAME = 1e-14  # moves whose values differ by less are equally good: the rest is rounding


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


@entry
def sort_positions(graph: Any, is_mid_turn: Any, parents: Any, actions: Any, order: Any) -> int:
    """Put each position in `order` before those that it leads to. Gives how many: all but those in or after a loop.

    `parents` counts the edges into each, and `actions` gets the most that one turn can have had on reaching it.
    """
    moves, edges, leads_to, _ = graph
    count = done = 0
    for position in range(len(order)):
        if not parents[position]:
            order[count], count = position, count + 1
    while done < count:
        position, done = order[done], done + 1
        if is_mid_turn[position] >= 0:  # otherwise it is in the middle of an action
            actions[position] = is_mid_turn[position] * (actions[position] + 1)
        for edge in range(edges[moves[position, 0]], edges[moves[position, 1]]):
            child = leads_to[edge]
            actions[child] = max(actions[child], actions[position])
            parents[child] -= 1
            if not parents[child]:
                order[count], count = child, count + 1
    return count


@entry
def choose_moves(graph: Any, order: Any, signs: Any, values: Any, policy: Any) -> None:
    """Value each position, in `order`, by its best move for the side with its sign."""
    (moves, edges, leads_to, chances), (chosen, runners_up, margins) = graph, policy
    for position in order:
        best = second = -2.0
        first = other = -1
        for move in range(moves[position, 0], moves[position, 1]):
            value = 0.0
            for edge in range(edges[move], edges[move + 1]):
                value += chances[uint64(edge)] * values[uint64(leads_to[uint64(edge)])]
            value *= signs[position]
            if value > best + SAME:
                best, second, first, other = value, best, move, first
            elif value > second + SAME:
                second, other = value, move
        values[position] = best * signs[position]
        chosen[position], runners_up[position], margins[position] = first, other, best - second


@entry
def follow_moves(graph: Any, order: Any, policy: Any, round: int, mass: Any, log: Any) -> None:
    """Carry each position's chance along the chosen moves, going back through `order`, and log those moves."""
    (_, edges, leads_to, chances), (chosen, runners_up, margins) = graph, policy
    times, gains, first_rounds, alternatives = log
    for position in order[::-1]:
        here = mass[position]
        if here == 0:
            continue
        move = chosen[position]
        mass[position] = 0
        if times[move] == 0:
            first_rounds[move], alternatives[move] = round, runners_up[position]
        times[move] += here
        gains[move] += here * margins[position]
        for edge in range(edges[move], edges[move + 1]):
            mass[leads_to[edge]] += here * chances[edge]


def compile_moves(bits: int) -> None:
    """These are the same for columns of any width."""
    numbers, small, reals = types.int32[::1], types.int8[::1], types.float64[::1]
    graph, policy = types.Tuple([types.int32[:, ::1], numbers, numbers, reals]), types.Tuple([numbers, numbers, reals])
    sort_positions.compile((graph, small, numbers, numbers, numbers))
    choose_moves.compile((graph, numbers, small, reals, policy))
    follow_moves.compile((graph, numbers, policy, types.int64, reals, types.Tuple([reals, reals, numbers, numbers])))


def compile_for(bits: int) -> None:
    whole, numbers, table = types.int64, types.int32[::1], types.int32[:, ::1]
    rows, words = getattr(types, f"int{bits}")[:, ::1], types.uint64[:, ::1]
    before = types.Tuple([rows, numbers, types.uint32[::1], whole, numbers])
    after = types.Tuple([types.uint32[:, ::1], rows, numbers, numbers])
    advance.compile((table, whole, whole, rows, table, before, after))
    number.compile((words, words, whole, numbers, numbers))
