"""What the exact solver needs at speed: advancing given states, numbering the distinct ones, and choosing moves."""

from typing import Any, NamedTuple

from numba import int64, types, uint64
from numpy.typing import NDArray

from trepsim.kernel.jit import entry, jitted, prepare, record_type
from trepsim.kernel.machine import PAUSES, ROUND, execute
from trepsim.kernel.rows import LANES, TABLE, rows_type

Numbers = NDArray[Any]
SAME = 1e-14  # moves whose values differ by less are equally good: the rest is rounding
SCATTER = 0x9E3779B97F4A7C15  # an odd number to multiply hashes by
WHOLES = types.int32[::1]
REALS = types.float64[::1]


class Departures(NamedTuple):
    """States to run on from, each with each of some totals of the dice."""

    states: Numbers
    parents: Numbers  # which of those states
    loaded: Numbers  # the rows that make up a state
    answer: int  # the row for the total
    totals: Numbers


class Arrivals(NamedTuple):
    """Space for where each departure comes to."""

    live: Numbers  # by line, with 0 for the end: how many rows make up a state there, and then those rows
    states: Numbers
    lines: Numbers
    pauses: Numbers


class MoveGraph(NamedTuple):
    """Each position has some moves, and each move has some edges, which lead to positions by chance."""

    moves: Numbers  # by position, its first move and the one after its last
    edges: Numbers  # by move, its first edge
    leads_to: Numbers  # by edge
    chances: Numbers  # by edge


class BestMoves(NamedTuple):
    """By position."""

    chosen: Numbers
    runners_up: Numbers
    margins: Numbers  # by which the chosen move is the better


class MoveLog(NamedTuple):
    """By move."""

    times: Numbers  # that it is made in a fight, on average
    gains: Numbers  # over the next best, in all those times
    first_rounds: Numbers
    alternatives: Numbers  # the next best, when it is first made


@entry
def advance(code: Any, line: int, round: int, rows: Any, meters: Any, before: Departures, after: Arrivals) -> int:
    """Run from a line to the next stop. Gives 0, or minus the number of a failed guard."""
    parent = total = 0
    for first in range(0, len(after.states), LANES):
        for lane in range(LANES):
            # Spare lanes repeat the last parent, so that their numbers are in range.
            state = before.states[before.parents[min(parent, len(before.parents) - 1)]]
            for place in range(len(before.loaded)):
                rows[before.loaded[place], lane] = state[place]
            rows[before.answer, lane] = before.totals[total]
            meters[ROUND, lane] = round
            meters[PAUSES, lane] = 0
            total += 1
            if total == len(before.totals):
                total = 0
                parent += 1

        stop = execute(code, line, rows, meters, meters)
        if stop < 0:
            return stop

        saved = after.live[stop, 1 : 1 + after.live[stop, 0]]
        for lane in range(min(LANES, len(after.states) - first)):
            index = uint64(first + lane)
            after.lines[index] = stop
            after.pauses[index] = meters[PAUSES, lane]
            state = after.states[index]
            for place in range(len(saved)):
                state[place] = rows[saved[place], lane]
    return 0


@entry
def number(states: Any, known: Any, count: int, table: Any, numbers: Any) -> int:
    """Give each state its row in `known`, adding new ones after the first `count`. Gives how many are known now.

    The states come as 64-bit words. `table` is a hash table of rows, with -1 in each free slot.
    """
    last_slot = uint64(len(table) - 1)
    for index in range(len(states)):
        state = states[index]
        slot = _hash(state) & last_slot
        while table[slot] >= 0 and _differ(state, known[table[slot]]):
            slot = (slot + uint64(1)) & last_slot
        if table[slot] < 0:
            for place in range(len(state)):
                known[count, place] = state[place]
            table[slot] = count
            count += 1
        numbers[index] = table[slot]
    return count


@jitted
def _hash(state: Any) -> Any:
    code = uint64(0)
    for word in state:
        code = (code ^ code >> uint64(32) ^ word) * uint64(SCATTER)
    code = (code ^ code >> uint64(32)) * uint64(SCATTER)
    return code >> uint64(32)


@jitted
def _differ(state: Any, other: Any) -> bool:
    differences = uint64(0)
    for place in range(len(state)):
        differences |= state[place] ^ other[place]
    return differences != 0


@entry
def sort_positions(graph: MoveGraph, is_mid_turn: Any, parents: Any, actions: Any, order: Any) -> int:
    """Put each position in `order` before those that it leads to. Gives how many: all but those in or after a loop.

    `parents` counts the edges into each, and `actions` gets the most that one turn can have had on reaching it.
    """
    count = 0
    for position in range(len(order)):
        if not parents[position]:
            order[count] = position
            count += 1
    done = 0
    while done < count:
        position = order[done]
        done += 1
        if is_mid_turn[position] >= 0:  # otherwise it is in the middle of an action
            actions[position] = is_mid_turn[position] * (actions[position] + 1)
        for edge in range(graph.edges[graph.moves[position, 0]], graph.edges[graph.moves[position, 1]]):
            child = graph.leads_to[edge]
            actions[child] = max(actions[child], actions[position])
            parents[child] -= 1
            if not parents[child]:
                order[count] = child
                count += 1
    return count


@entry
def choose_moves(graph: MoveGraph, order: Any, signs: Any, values: Any, best_moves: BestMoves) -> None:
    """Value each position, in `order`, by its best move for the side with its sign."""
    for position in order:
        best = next_best = -2.0
        chosen = runner_up = -1
        for move in range(graph.moves[position, 0], graph.moves[position, 1]):
            value = 0.0
            for edge in range(graph.edges[move], graph.edges[move + 1]):
                value += graph.chances[uint64(edge)] * values[uint64(graph.leads_to[uint64(edge)])]
            value *= signs[position]
            if value > best + SAME:
                next_best = best
                runner_up = chosen
                best = value
                chosen = move
            elif value > next_best + SAME:
                next_best = value
                runner_up = move
        values[position] = best * signs[position]
        best_moves.chosen[position] = chosen
        best_moves.runners_up[position] = runner_up
        best_moves.margins[position] = best - next_best


@entry
def follow_moves(graph: MoveGraph, order: Any, best_moves: BestMoves, round: int, mass: Any, log: MoveLog) -> None:
    """Carry each position's chance along the chosen moves, going back through `order`, and log those moves."""
    for position in order[::-1]:
        chance = mass[position]
        if chance == 0:
            continue
        mass[position] = 0
        move = best_moves.chosen[position]
        if log.times[move] == 0:
            log.first_rounds[move] = round
            log.alternatives[move] = best_moves.runners_up[position]
        log.times[move] += chance
        log.gains[move] += chance * best_moves.margins[position]
        for edge in range(graph.edges[move], graph.edges[move + 1]):
            mass[graph.leads_to[edge]] += chance * graph.chances[edge]


def prepare_states(bits: int) -> None:
    """Before `advance` or `number` is called."""
    prepare("the exact solver", _compile_states, bits)


def prepare_moves(bits: int) -> None:
    """Before any function of a `MoveGraph` is called."""
    prepare("perfect play", _compile_moves, bits)


def _compile_states(bits: int) -> None:
    rows = rows_type(bits)
    words = types.uint64[:, ::1]
    before = Departures(states=rows, parents=WHOLES, loaded=types.uint32[::1], answer=int64, totals=WHOLES)
    after = Arrivals(live=types.uint32[:, ::1], states=rows, lines=WHOLES, pauses=WHOLES)
    advance.compile((TABLE, int64, int64, rows, TABLE, record_type(before), record_type(after)))
    number.compile((words, words, int64, WHOLES, WHOLES))


def _compile_moves(bits: int) -> None:
    """These are the same for columns of any width."""
    small = types.int8[::1]
    graph = record_type(MoveGraph(moves=TABLE, edges=WHOLES, leads_to=WHOLES, chances=REALS))
    best_moves = record_type(BestMoves(chosen=WHOLES, runners_up=WHOLES, margins=REALS))
    log = record_type(MoveLog(times=REALS, gains=REALS, first_rounds=WHOLES, alternatives=WHOLES))
    sort_positions.compile((graph, small, WHOLES, WHOLES, WHOLES))
    choose_moves.compile((graph, WHOLES, small, REALS, best_moves))
    follow_moves.compile((graph, WHOLES, best_moves, int64, REALS, log))
