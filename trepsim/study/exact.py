"""Exact results: carry the chance of every state forward, round by round, until the fights are over."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array, hstack

from trepsim.compiler.program import Op, Watch
from trepsim.errors import TrepsimError
from trepsim.kernel import arena
from trepsim.study.chain import TOO_MANY, Branches, Chain, Numbering, Walk
from trepsim.study.odds import TooMuchWork
from trepsim.study.runner import Cell, Crew, Halt, plan

NEGLIGIBLE = 1e-9  # the chance that fights are still going when the solver stops following them
WATCH = Watch(outside_dice=True)
# A matrix has a row for each of the kernel's totals, one for other programs' fights, then one for each state.
ELSEWHERE, STATES = arena.TOTALS, arena.TOTALS + 1


def solve(cells: Sequence[Cell], crew: Crew) -> NDArray[np.float64]:
    """The kernel's totals for one fight of each cell, as expected values."""
    jobs = [(row, part) for row, cell in enumerate(cells) for part in range(len(plan(cell, WATCH).programs))]
    totals = np.zeros((len(cells), arena.TOTALS))
    for (row, part), solved in zip(jobs, crew.map(_solve_part, ((cells[r], p) for r, p in jobs)), strict=True):
        totals[row] += solved
        crew.progress.advance(part == 0)
    return totals


def _solve_part(halt: Halt, cell: Cell, part: int) -> NDArray[np.float64]:
    try:
        return plan(cell, WATCH).attempt(lambda programs: _solve(Chain(programs[part], cell.params, halt)))
    except TooMuchWork:
        raise TrepsimError(TOO_MANY) from None


class Layer:
    """The states that fights can be in at one break in the round, and where each leads by the next break."""

    def __init__(self, walk: Walk):
        self.walk, self.numbering, self.line = walk, Numbering(), 0
        self.matrix: Any = csc_array((STATES, 0))

    def carry(self, mass: Any, following: Layer, totals: NDArray[np.float64]) -> Any:
        if self.numbering.count > self.matrix.shape[1]:
            self._explore(following)
        elif self.matrix.format == "csc":  # columns are quick to add, and rows quick to multiply
            self.matrix = self.matrix.tocsr()
        self.walk.chain.spend(self.matrix.nnz // 16 + 2_000)
        moved = self.matrix @ mass
        totals += moved[: arena.TOTALS]
        return moved[STATES:]

    def _explore(self, following: Layer) -> None:
        """Add a column to the matrix for each state that is new."""
        old, first = self.matrix.tocsc(), self.matrix.shape[1]
        new = self.numbering.known(self.walk.chain.column.rows.dtype)[first:]
        pauses, edges = np.zeros(len(new)), []
        for branches in self.walk.spread(self.line, new, pauses):
            following.line = branches.line
            edges.append((branches.chances, self._destinations(branches, following), branches.origins))
        (pausing,) = np.nonzero(pauses)
        edges.append((pauses[pausing], np.full(len(pausing), arena.ALL_PAUSES), pausing))
        chances, rows, columns = zip(*edges, strict=True)
        places = [np.concatenate(indices, dtype=np.int32) for indices in (rows, columns)]
        more = coo_array((np.concatenate(chances), places), (STATES + following.numbering.count, len(new)))
        old.resize(more.shape[0], first)
        self.matrix = hstack([old, more.tocsc()], "csc")

    def _destinations(self, branches: Branches, following: Layer) -> Any:
        """Each branch's row of the matrix: a state or an outcome."""
        if branches.line:
            return STATES + following.numbering(branches.states)
        results = {name: self.walk.read(branches, row) for name, row in self.walk.routine.results.items()}
        ending = results["a"] + 2 * results["b"] if "going" in results else ELSEWHERE
        going = np.broadcast_to(results.get("going", results.get("admitted")) != 0, len(branches.origins))
        onward = branches.states.compress(going, axis=0)
        for place in range(len(self.walk.chain.carried), len(self.walk.layout[0])):
            onward[:, place] = 0  # results, which the next round doesn't need
        rows = np.broadcast_to(ending, len(going)).astype(np.int32)
        rows[going] = STATES + following.numbering(onward)
        return rows


def _solve(chain: Chain) -> NDArray[np.float64]:
    program, totals = chain.program, np.zeros(arena.TOTALS)
    reads_round = bool((program.round.code[:, 0] == Op.ROUND).any())

    def layers_from(first: Layer) -> list[Layer]:
        """A layer for the start of the round and each later break; then the first again, if rounds are alike."""
        later = [Layer(chain.round) for _ in range(program.breaks)]
        return [first, *later, Layer(chain.round) if reads_round else first]

    setup, layers = Layer(chain.setup), layers_from(Layer(chain.round))
    setup.numbering(np.zeros((1, chain.width), chain.column.rows.dtype))
    mass = setup.carry(np.ones(1), layers[0], totals)
    for round in range(1, program.max_rounds + 1):
        gained = np.zeros(arena.TOTALS)
        gained[arena.ROUNDS] = going = mass.sum()
        chain.now = round
        for layer, following in pairwise(layers):
            mass = layer.carry(mass, following, gained)
        totals += gained
        if (left := mass.sum()) < NEGLIGIBLE:  # take the rest to end as this round's fights did
            return totals + gained * min(left / max(going - left, 1e-300), program.max_rounds - round)
        layers = layers_from(layers[-1]) if reads_round else layers
    totals[arena.UNRESOLVED] = mass.sum()
    return totals
