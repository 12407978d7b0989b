"""Carrying the chance of every state forward, round by round, until the fights are over.

A junction is a line at which a listing stops, with the states that fights can be in there. A mass has the chance of
each of a junction's states.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array, hstack

from trepsim.engine.exact.states import Branches, Numbering, States
from trepsim.engine.exact.walk import ELSEWHERE, MarkovChain, Walk
from trepsim.engine.totals import OUTCOMES
from trepsim.kernel import ENDING

NEGLIGIBLE = 1e-9  # the chance that fights are still going when the solver stops following them
# Expectations are the chance of each outcome and of being another program's fight, and then the expected rounds,
# pauses and measures.
UNRESOLVED = OUTCOMES.index("unresolved")
ROUNDS, PAUSES, MEASURES = range(ELSEWHERE + 1, ELSEWHERE + 4)
Expectations = NDArray[np.float64]
Mass = NDArray[np.float64]
Edges = tuple[Any, Any, Any]  # entries of a matrix: their values, rows and columns


class Players(Protocol):
    def begin(self, round: int) -> bool:
        """Whether they may choose otherwise than in the round before. Round 0 is the setup."""

    def options(self, walk: Walk, line: int, states: States) -> Any:
        """The one that they take in each state."""


def carry(chain: MarkovChain, distinct_rounds: int, players: Players | None = None) -> Expectations:
    """`players` are needed for a program with choices."""
    last_round = chain.program.max_rounds
    setup = Junctions(chain.setup, players)
    junctions = Junctions(chain.round, players)
    ended = MEASURES + chain.program.measures  # the rest of the sums are the measures of fights that go on
    totals = gained = np.zeros(setup.sums)
    if players:
        players.begin(0)
    setup[0].numbering(chain.opening())
    mass = _play_round(setup[0], np.ones(1), junctions, totals)

    for round in range(1, last_round + 1):
        going = mass.sum()
        if not going:
            break
        chain.now = min(round, distinct_rounds)
        gained = np.zeros(len(totals))
        gained[ROUNDS] = going
        if (players and players.begin(round)) or 1 < round <= distinct_rounds:  # what is known no longer holds
            junctions, mass = junctions.afresh(mass)
        mass = _play_round(junctions[0], mass, junctions, gained)
        totals += gained
        left = mass.sum()
        if left < NEGLIGIBLE:  # take the rest to end as this round's fights did
            rounds_left = min(left / max(going - left, 1e-300), last_round - round)
            return (totals + gained * rounds_left)[:ended]

    totals[UNRESOLVED] = mass.sum()
    totals[MEASURES:ended] += gained[ended:]
    return totals[:ended]


def _play_round(junction: Junction, mass: Mass, next_round: Junctions, totals: Expectations) -> Mass:
    """Carry the mass from stop to stop, until all that goes on has reached the next round."""
    waiting: dict[int, Mass] = {}  # by line, with 0 for the next round
    while True:
        for line, moved in junction.carry(mass, next_round[0], totals):
            if line in waiting:
                moved = _padded(moved, len(waiting[line])) + _padded(waiting[line], len(moved))
            waiting[line] = moved
        waiting = {line: mass for line, mass in waiting.items() if not line or mass.any()}
        lines = waiting.keys() - {0}
        if not lines:
            return waiting.get(0, np.zeros(0))
        junction = junction.junctions[min(lines)]
        mass = waiting.pop(min(lines))


def _padded(mass: Mass, length: int) -> Mass:
    return mass if len(mass) >= length else np.pad(mass, (0, length - len(mass)))


class Junctions(dict[int, "Junction"]):
    """Those of one listing, by line."""

    def __init__(self, walk: Walk, players: Players | None):
        self.walk = walk
        self.players = players
        self.sums = MEASURES + 2 * walk.chain.program.measures  # each measure in fights that end, then in the rest

    def __missing__(self, line: int) -> Junction:
        return self.setdefault(line, Junction(self, line))

    def afresh(self, mass: Mass) -> tuple[Junctions, Mass]:
        """New junctions, which know only the states that some fight now starts a round in."""
        held = np.flatnonzero(mass)
        junctions = Junctions(self.walk, self.players)
        junctions[0].numbering(self[0].states[held])
        return junctions, mass[held]


class Junction:
    """It has a matrix for each line that it leads to, with a column for each of its own states.

    A matrix has a row for each of the sums, and then one for each state at that line.
    """

    def __init__(self, junctions: Junctions, line: int):
        self.junctions = junctions
        self.line = line
        self.walk = junctions.walk
        self.sums = junctions.sums
        self.numbering = Numbering()
        self.explored = 0  # how many of its states have their columns
        self.matrices: dict[int, Any] = {}  # by line, with 0 for the start of the next round

    @property
    def states(self) -> States:
        return self.numbering.known(self.walk.chain.column.rows.dtype)

    def carry(self, mass: Mass, next_round: Junction, totals: Expectations) -> Iterator[tuple[int, Mass]]:
        """Add to the totals, and give the mass that reaches each line."""
        is_growing = self.numbering.count > self.explored
        if is_growing:
            self._explore(next_round)
        mass = _padded(mass, self.explored)
        for line, matrix in self.matrices.items():
            if not is_growing:  # columns are quick to add, and rows quick to multiply
                matrix = self.matrices[line] = matrix.tocsr()
            self.walk.chain.spend(matrix.nnz // 16 + 2_000)
            moved = matrix @ mass
            totals += moved[: self.sums]
            yield line, moved[self.sums :]

    def _explore(self, next_round: Junction) -> None:
        """Add a column to the matrices for each state that is new."""
        walk = self.walk
        players = self.junctions.players
        new = self.states[self.explored :]
        options = players.options(walk, self.line, new) if players and walk.choice_at(self.line) else None
        pauses = np.zeros(len(new))
        edges = defaultdict[int, list[Edges]](list)
        for branches in walk.spread(self.line, new, pauses, options):
            edges[branches.line] += self._edges(branches, next_round)
        pausing = np.flatnonzero(pauses)
        any_line = next(iter(self.matrices or edges))  # the sums of all matrices are added up
        edges[any_line].append((pauses[pausing], np.full(len(pausing), PAUSES), pausing))
        for line in edges.keys() | self.matrices.keys():
            reached = self.junctions[line] if line else next_round
            self._widen(line, self.sums + reached.numbering.count, len(new), edges[line])
        self.explored += len(new)

    def _edges(self, branches: Branches, next_round: Junction) -> Iterator[Edges]:
        walk = self.walk
        chain = walk.chain
        if branches.line:
            numbers = chain.number(self.junctions[branches.line].numbering, branches.states)
            yield branches.chances, self.sums + numbers, branches.origins
            return
        rows, going, onward = walk.endings(branches)
        rows[going] = self.sums + chain.number(next_round.numbering, onward)
        yield branches.chances, rows, branches.origins
        for place, row in enumerate(list(walk.listing.results.values())[ENDING:]):
            rows = MEASURES + place + chain.program.measures * going
            yield branches.chances * walk.read(branches, row), rows, branches.origins

    def _widen(self, line: int, height: int, columns: int, edges: list[Edges]) -> None:
        """Add columns with some entries to the matrix for a line."""
        no_edges = np.zeros(0), np.zeros(0), np.zeros(0)
        chances, *places = map(np.concatenate, zip(*edges or [no_edges], strict=True))
        more = coo_array((chances, [indices.astype(np.int32) for indices in places]), (height, columns))
        old = self.matrices[line].tocsc() if line in self.matrices else csc_array((height, self.explored))
        old.resize(height, self.explored)
        self.matrices[line] = hstack([old, more.tocsc()], "csc")
