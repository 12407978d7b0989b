"""Every position that the players and the dice can bring about, and the moves between them.

A position is a state at a choice, between actions, or at either end of a round. A move is one option of a choice, or
else all that follows by itself. It leads to other positions by chance. The first few positions are the outcomes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from trepsim import limits
from trepsim.engine.exact.layouts import deciding_rows
from trepsim.engine.exact.states import Branches, Indices, Numbering, States
from trepsim.engine.exact.walk import ELSEWHERE, MarkovChain, Walk
from trepsim.kernel import solver

AT_ONCE = 2**14  # positions whose moves are followed together
POSITION_BYTES, MOVE_BYTES, EDGE_BYTES = 80, 50, 24  # that each will take at most, by the time that it is solved
OPENING = ELSEWHERE + 1  # the position that every fight starts in


class LongTurn(Exception):
    """A turn might reach the limit on actions, so they have to be counted."""


@dataclass(eq=False)
class Stop:
    """The positions at one line. States that differ only in rows that decide nothing are one position."""

    walk: Walk
    line: int
    rows: list[int]  # that decide
    numbering: Numbering = field(default_factory=Numbering)
    positions: Indices = field(default_factory=lambda: np.zeros(0, np.int32))  # by number, with room for more

    def number(self, states: States) -> Indices:
        layout = self.walk.layout[self.line]
        rows_a_word = 8 // states.itemsize
        words = len(self.rows) // rows_a_word + 1
        keys = np.zeros((len(states), words * rows_a_word), states.dtype)
        keys[:, : len(self.rows)] = states[:, [layout.index(row) for row in self.rows]]
        return self.walk.chain.number(self.numbering, keys)

    def shown(self, numbers: Any) -> dict[str, Any]:
        """The rows of its choice in some positions, but for those that describe it and decide nothing."""
        column = self.walk.chain.column.rows
        rows = self.walk.listing.events[self.line - 1].rows
        keys = self.numbering.known(column.dtype)[numbers]
        return {
            name: keys[:, self.rows.index(row)] if row in self.rows else np.full(len(keys), column[row, 0])
            for name, row in rows.items()
            if name != "answer" and (row in self.rows or not name.startswith("seen."))
        }


@dataclass(frozen=True)
class Round:
    """The positions that a round can have, each after all those that it leads to.

    A fight comes to each of its `starts` from the position at the same place in `entrances`, which ends a round.
    """

    order: Indices
    entrances: Indices
    starts: Indices


class Positions:
    def __init__(self, chain: MarkovChain, distinct_rounds: int, longest_round: int | None):
        """With a `longest_round`, in actions, the program doesn't count them, and this checks that it needn't."""
        solver.prepare_moves(chain.program.bits)
        setup, round, reads_round = deciding_rows(chain.program)
        self.chain = chain
        self.deciding = {chain.setup: setup, chain.round: round}
        self.longest_round = longest_round
        self.distinct_rounds = distinct_rounds if reads_round else 1
        self.stops: dict[tuple[Walk, int, int], Stop] = {}
        self.count = OPENING + 1
        self.explored = 0  # how many have their moves
        self.met_before = [0]  # for each round, how many positions the earlier ones met
        self._waiting = defaultdict[Stop, list[tuple[Indices, States]]](list)  # new positions, each with one state
        self._found = defaultdict[str, list[Any]](list)  # the pieces of each of the arrays below
        self._explore()

        owners = self._join("owners")
        self.options = self._join("options")
        self.pauses = self._join("pauses")
        moves = np.zeros((self.count, 2), np.int32)
        moves[owners, 1] = np.arange(1, len(owners) + 1)  # the last that is written stays
        moves[:, 0] = moves[:, 1] - np.bincount(owners, minlength=self.count)
        edges = np.concatenate([[0], np.cumsum(self._join("edges"))]).astype(np.int32)
        self.graph = solver.MoveGraph(moves, edges, self._join("leads_to"), self._join("chances"))
        self.signs = np.ones(self.count, np.int8)
        self.signs[owners] = self._join("signs")
        self.entrances = self._join("entrances")
        self.starts = self._join("starts")
        is_mid_turn = np.full(self.count, -1, np.int8)
        is_mid_turn[owners] = self._join("is_mid_turn")
        self._sort(is_mid_turn)

    def stop(self, walk: Walk, line: int, round: int) -> Stop:
        key = walk, line, min(round, self.distinct_rounds)
        if key not in self.stops:
            self.stops[key] = Stop(walk, line, [row for row in self.deciding[walk][line] if row in walk.layout[line]])
        return self.stops[key]

    def round(self, number: int) -> Round:
        """Round 0 is the setup."""
        first = self.met_before[min(number, self.distinct_rounds)]
        end = self.met_before[min(number, self.rounds) + 1]
        order = slice(*np.searchsorted(self.movers, [first, end]))
        starts = slice(*np.searchsorted(self.starts, [first, end]))
        return Round(self.order[order], self.entrances[starts], self.starts[starts])

    def _explore(self) -> None:
        """Round by round, so as to meet nothing that only a fight past the last round could."""
        chain = self.chain
        self._waiting[self.stop(chain.setup, 0, 0)].append((np.array([OPENING], np.int32), chain.opening()))
        for self.rounds in range(chain.program.max_rounds + 1):
            chain.now = min(max(1, self.rounds), self.distinct_rounds)
            ends = self.stop(chain.round, 0, self.rounds + 1)
            actions = 0
            self._ended: list[tuple[Indices, States]] = []
            while self._waiting:
                stop = min(self._waiting, key=lambda stop: stop.line)
                positions, states = map(np.concatenate, zip(*self._waiting.pop(stop), strict=True))
                for first in range(0, len(positions), AT_ONCE):
                    some = slice(first, first + AT_ONCE)
                    with chain.allowance.part(limits.EXACT_WORK):
                        self._add_moves(stop, positions[some], states[some], ends)
                    self._give_up_early()
                actions += not stop.walk.choice_at(stop.line)
                if self.longest_round and actions > self.longest_round:
                    raise LongTurn
            self.met_before.append(self.count)
            if not self._ended or self.rounds == chain.program.max_rounds:
                break
            entrances, states = map(np.concatenate, zip(*self._ended, strict=True))
            self._found["entrances"].append(entrances)
            starts = self._new(len(entrances))
            self._found["starts"].append(starts)
            self.explored += len(entrances)
            self._waiting[ends].append((starts, states))
        self.distinct_rounds = min(self.distinct_rounds, self.rounds)

    def _give_up_early(self) -> None:
        """If the positions met so far would be too many, at the rate of those explored, don't wait to find that out."""
        if self.explored > AT_ONCE and self.rounds < self.chain.program.max_rounds:
            self.chain.allowance.foresee(self.count / self.explored)

    def _add_moves(self, stop: Stop, positions: Indices, states: States, ends: Stop) -> None:
        walk = stop.walk
        line = stop.line
        self.explored += len(positions)
        here = Branches(line, positions, np.zeros(0), states)
        event = walk.listing.events.get(line - 1)

        def shown(name: str, otherwise: int) -> Any:
            value = walk.read(here, event.rows[name]) if event and name in event.rows else otherwise
            return np.broadcast_to(value, len(states))

        choice = walk.choice_at(line)
        most_options = len(choice.facts["options"]) if choice else 1
        allowed = [shown(f"can.{option}", 1) for option in range(most_options)]
        movers, options = np.nonzero(np.column_stack(allowed))
        pauses = np.zeros(len(movers))
        edges = [self._edges(walk, branches, ends) for branches in walk.spread(line, states[movers], pauses, options)]
        chances, *places = map(np.concatenate, zip(*edges, strict=True))
        matrix = coo_array((chances, places), (len(movers), self.count)).tocsr()  # which adds up repeats
        self.chain.spend(bytes=len(movers) * MOVE_BYTES + matrix.nnz * EDGE_BYTES)
        found = {
            "owners": positions[movers],
            "options": options.astype(np.int16),
            "pauses": pauses,
            "signs": shown("sign", 1)[movers].astype(np.int8),
            "is_mid_turn": shown("is_mid_turn", -1)[movers].astype(np.int8),
            "edges": np.diff(matrix.indptr),
            "leads_to": matrix.indices.astype(np.int32),
            "chances": matrix.data.copy(),
        }
        for name, piece in found.items():
            self._found[name].append(piece)

    def _edges(self, walk: Walk, branches: Branches, ends: Stop) -> tuple[Any, Indices, Indices]:
        if branches.line:
            stop = self.stop(walk, branches.line, self.rounds)
            leads_to = self._meet(stop, branches.states)
        else:
            leads_to, going, onward = walk.endings(branches)
            leads_to[going] = self._meet(ends, onward)
        return branches.chances, branches.origins, leads_to

    def _meet(self, stop: Stop, states: States) -> Indices:
        """The position of each state. Those that are new wait for their moves."""
        known = stop.numbering.count
        numbers = stop.number(states)
        count = stop.numbering.count
        if count > known:
            if count > len(stop.positions):
                stop.positions = np.resize(stop.positions, 2 * count)
            new = self._new(count - known)
            stop.positions[known:count] = new
            fresh = np.flatnonzero(numbers >= known)
            examples = np.empty(len(new), np.intp)  # one of the states for each new position
            examples[numbers[fresh] - known] = fresh
            self.chain.spend(bytes=len(new) * self.chain.state_bytes // 4)  # only some wait at any one time
            waiting = self._waiting[stop] if stop.line else self._ended
            waiting.append((new, states[examples]))
        return stop.positions[numbers]

    def _new(self, count: int) -> Indices:
        self.chain.spend(bytes=count * POSITION_BYTES)
        self.count += count
        return np.arange(self.count - count, self.count, dtype=np.int32)

    def _join(self, name: str) -> Any:
        return np.concatenate(self._found.pop(name))

    def _sort(self, is_mid_turn: Any) -> None:
        parents = np.bincount(self.graph.leads_to, minlength=self.count).astype(np.int32)
        actions, order = np.zeros((2, self.count), np.int32)
        has_loops = solver.sort_positions(self.graph, is_mid_turn, parents, actions, order) < self.count
        if has_loops or (self.longest_round and actions.max() >= limits.ACTIONS):
            raise LongTurn
        has_moves = self.graph.moves[:, 1] > 0
        self.movers = np.flatnonzero(has_moves)
        order = order[has_moves[order]]
        # Each round's positions stay together. They can lead to an earlier round's, and those don't lead back.
        rounds = np.searchsorted(self.met_before, order, "right")
        self.order = order[::-1][np.argsort(rounds[::-1], kind="stable")]

    def choices(self) -> Iterator[Stop]:
        return (stop for stop in self.stops.values() if stop.walk.choice_at(stop.line))
