"""Carrying the chance of every state forward, round by round, until the fights are over.

The states that fights can be in at one stop make a layer. A mass has the chance of each of a layer's states.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array, hstack

from trepsim.engine.exact.states import Branches, Numbering, States
from trepsim.engine.exact.walk import ELSEWHERE, Chain, Walk
from trepsim.engine.totals import OUTCOMES
from trepsim.kernel.arena import ENDING

NEGLIGIBLE = 1e-9  # the chance that fights are still going when the solver stops following them
# Sums has the chance of each outcome and of being another program's fight, the rounds, the pauses, and each measure.
UNRESOLVED, ROUNDS, PAUSES, MEASURES = OUTCOMES.index("unresolved"), *range(ELSEWHERE + 1, ELSEWHERE + 4)
Sums = NDArray[np.float64]
Mass = NDArray[np.float64]
Edges = tuple[Any, Any, Any]  # entries of a matrix: their values, rows and columns


class Players(Protocol):
    def begin(self, round: int) -> bool:
        """Whether they may choose otherwise than in the round before. Round 0 is the setup."""

    def options(self, walk: Walk, line: int, states: States) -> Any:
        """The one that they take in each state."""


def carry(chain: Chain, distinct_rounds: int, players: Players | None = None) -> Sums:
    """`players` are needed for a program with choices."""
    last_round, setup, layers = chain.program.max_rounds, Layers(chain.setup, players), Layers(chain.round, players)
    ended = MEASURES + chain.program.measures
    totals = gained = np.zeros(setup.sums)
    if players:
        players.begin(0)
    setup[0].numbering(chain.opening())
    mass = _play_round(setup[0], np.ones(1), layers, totals)
    for round in range(1, last_round + 1):
        if not (going := mass.sum()):
            break
        chain.now = min(round, distinct_rounds)
        gained = np.zeros(len(totals))
        gained[ROUNDS] = going
        if (players and players.begin(round)) or 1 < round <= distinct_rounds:  # what is known no longer holds
            layers, mass = layers.afresh(mass)
        mass = _play_round(layers[0], mass, layers, gained)
        totals += gained
        if (left := mass.sum()) < NEGLIGIBLE:  # take the rest to end as this round's fights did
            rounds_left = min(left / max(going - left, 1e-300), last_round - round)
            return (totals + gained * rounds_left)[:ended]
    totals[UNRESOLVED] = mass.sum()
    totals[MEASURES:ended] += gained[ended:]
    return totals[:ended]


def _play_round(layer: Layer, mass: Mass, next_round: Layers, totals: Sums) -> Mass:
    """Carry the mass from stop to stop, until all that goes on has reached the next round."""
    waiting: dict[int, Mass] = {}
    while True:
        for line, moved in layer.carry(mass, next_round[0], totals):
            if line in waiting:
                moved = _padded(moved, len(waiting[line])) + _padded(waiting[line], len(moved))
            waiting[line] = moved
        waiting = {line: mass for line, mass in waiting.items() if not line or mass.any()}
        if not (line := min(filter(None, waiting), default=0)):
            return waiting.get(0, np.zeros(0))
        layer, mass = layer.layers[line], waiting.pop(line)


def _padded(mass: Mass, length: int) -> Mass:
    return mass if len(mass) >= length else np.pad(mass, (0, length - len(mass)))


class Layers(dict[int, "Layer"]):
    """Those of one routine, by line."""

    def __init__(self, walk: Walk, players: Players | None):
        self.walk, self.players = walk, players
        self.sums = MEASURES + 2 * walk.chain.program.measures  # each measure in fights that end, then in the rest

    def __missing__(self, line: int) -> Layer:
        return self.setdefault(line, Layer(self, line))

    def afresh(self, mass: Mass) -> tuple[Layers, Mass]:
        """New layers, which know only the states that some fight now starts a round in."""
        layers, (held,) = Layers(self.walk, self.players), np.nonzero(mass)
        layers[0].numbering(self[0].states[held])
        return layers, mass[held]


class Layer:
    """It has a matrix for each line that it leads to, with a column for each of its own states.

    A matrix has a row for each of the sums, and then one for each state at that line.
    """

    def __init__(self, layers: Layers, line: int):
        self.layers, self.line, self.walk, self.sums = layers, line, layers.walk, layers.sums
        self.numbering, self.explored = Numbering(), 0
        self.matrices: dict[int, Any] = {}  # by line, with 0 for the start of the next round

    @property
    def states(self) -> States:
        return self.numbering.known(self.walk.chain.column.rows.dtype)

    def carry(self, mass: Mass, next_round: Layer, totals: Sums) -> Iterator[tuple[int, Mass]]:
        """Add to the totals, and give the mass that reaches each line."""
        if is_growing := self.numbering.count > self.explored:
            self._explore(next_round)
        mass = _padded(mass, self.explored)
        for line, matrix in self.matrices.items():
            if not is_growing:  # columns are quick to add, and rows quick to multiply
                matrix = self.matrices[line] = matrix.tocsr()
            self.walk.chain.spend(matrix.nnz // 16 + 2_000)
            moved = matrix @ mass
            totals += moved[: self.sums]
            yield line, moved[self.sums :]

    def _explore(self, next_round: Layer) -> None:
        """Add a column to the matrices for each state that is new."""
        walk, players, new = self.walk, self.layers.players, self.states[self.explored :]
        options = players.options(walk, self.line, new) if players and walk.choice_at(self.line) else None
        pauses, edges = np.zeros(len(new)), defaultdict[int, list[Edges]](list)
        for branches in walk.spread(self.line, new, pauses, options):
            edges[branches.line] += self._edges(branches, next_round)
        (pausing,) = np.nonzero(pauses)
        any_line = next(iter(self.matrices or edges))  # the sums of all matrices are added up
        edges[any_line].append((pauses[pausing], np.full(len(pausing), PAUSES), pausing))
        for line in edges.keys() | self.matrices.keys():
            reached = self.layers[line] if line else next_round
            self._widen(line, self.sums + reached.numbering.count, len(new), edges[line])
        self.explored += len(new)

    def _edges(self, branches: Branches, next_round: Layer) -> Iterator[Edges]:
        walk, chain = self.walk, self.walk.chain
        if branches.line:
            numbers = chain.number(self.layers[branches.line].numbering, branches.states)
            yield branches.chances, self.sums + numbers, branches.origins
            return
        rows, going, onward = walk.endings(branches)
        rows[going] = self.sums + chain.number(next_round.numbering, onward)
        yield branches.chances, rows, branches.origins
        for place, row in enumerate(list(walk.routine.results.values())[ENDING:]):
            rows = MEASURES + place + chain.program.measures * going
            yield branches.chances * walk.read(branches, row), rows, branches.origins

    def _widen(self, line: int, height: int, columns: int, edges: list[Edges]) -> None:
        chances, *places = map(np.concatenate, zip(*edges or [(np.zeros(0),) * 3], strict=True))
        more = coo_array((chances, [indices.astype(np.int32) for indices in places]), (height, columns))
        old = self.matrices[line].tocsc() if line in self.matrices else csc_array((height, self.explored))
        old.resize(height, self.explored)
        self.matrices[line] = hstack([old, more.tocsc()], "csc")
