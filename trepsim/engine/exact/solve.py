"""Carrying the chance of every state forward, round by round, until the fights are over."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array, hstack

from trepsim.compiler.program import Op, Watch
from trepsim.engine.exact.states import Branches, Numbering
from trepsim.engine.exact.walk import TOO_MANY, Chain, Walk
from trepsim.engine.plan import Cell, Halt, plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.formulas.handfuls import TooMuchWork
from trepsim.kernel.arena import ENDING

NEGLIGIBLE = 1e-9  # the chance that fights are still going when the solver stops following them
WATCH = Watch(outside_dice=True)
# The solver adds up the chance of each outcome and of being another program's fight, the rounds and the pauses.
# Then come each measure in the fights that end, and each in those that go on. A matrix has a row for each of
# these sums, and then one for each state.
UNRESOLVED, ELSEWHERE, ROUNDS, PAUSES, MEASURES = range(len(OUTCOMES) - 1, len(OUTCOMES) + 4)


def solve(cells: Sequence[Cell], workers: Workers) -> NDArray[np.float64]:
    """The kernel's totals for one fight of each cell, as expected values."""
    jobs = [(row, part) for row, cell in enumerate(cells) for part in range(len(plan(cell, WATCH).programs))]
    totals = np.zeros((len(cells), len(OUTCOMES) + 2 * len(measure_names(cells[0].rules))))
    for (row, part), solved in zip(jobs, workers.map(_solve_part, ((cells[r], p) for r, p in jobs)), strict=True):
        totals[row, : len(OUTCOMES)] += solved[: len(OUTCOMES)]
        totals[row, len(OUTCOMES) :: 2] += solved[ROUNDS:]
        workers.progress.advance(1 if part == 0 else 0)
    return totals


def _solve_part(halt: Halt, cell: Cell, part: int) -> NDArray[np.float64]:
    try:
        return plan(cell, WATCH).attempt(lambda programs: _solve(Chain(programs[part], cell.params, halt)))
    except (TooMuchWork, MemoryError):
        raise TrepsimError(TOO_MANY) from None


class Layer:
    """The states that fights can be in at one line, and a matrix for each line that they can lead to."""

    def __init__(self, walk: Walk, line: int):
        self.walk, self.line, self.numbering, self.explored = walk, line, Numbering(), 0
        self.sums = MEASURES + 2 * walk.chain.program.measures
        self.matrices: dict[int, Any] = {}  # by line, with 0 for the start of the next round

    def carry(self, mass: Any, layers: Layers, totals: NDArray[np.float64]) -> Iterator[tuple[int, Any]]:
        if is_growing := self.numbering.count > self.explored:
            self._explore(layers)
        mass = _padded(mass, self.explored)
        for line, matrix in self.matrices.items():
            if not is_growing:  # columns are quick to add, and rows quick to multiply
                matrix = self.matrices[line] = matrix.tocsr()
            self.walk.chain.spend(matrix.nnz // 16 + 2_000)
            moved = matrix @ mass
            totals += moved[: self.sums]
            yield line, moved[self.sums :]

    def _explore(self, layers: Layers) -> None:
        """Add a column to the matrices for each state that is new."""
        new = self.numbering.known(self.walk.chain.column.rows.dtype)[self.explored :]
        pauses, edges = np.zeros(len(new)), defaultdict[int, list[Any]](list)
        for branches in self.walk.spread(self.line, new, pauses):
            rows = self._destinations(branches, layers(branches.line).numbering)
            edges[branches.line].append((branches.chances, rows, branches.origins))
            edges[branches.line] += self._measures(branches, rows >= self.sums)
        (pausing,) = np.nonzero(pauses)
        any_line = next(iter(self.matrices or edges))  # the totals of all matrices are added up
        edges[any_line].append((pauses[pausing], np.full(len(pausing), PAUSES), pausing))
        for line in edges.keys() | self.matrices.keys():
            height = self.sums + layers(line).numbering.count
            chances, *places = map(np.concatenate, zip(*edges[line] or [(np.zeros(0),) * 3], strict=True))
            more = coo_array((chances, [indices.astype(np.int32) for indices in places]), (height, len(new)))
            old = self.matrices[line].tocsc() if line in self.matrices else csc_array((height, self.explored))
            old.resize(height, self.explored)
            self.matrices[line] = hstack([old, more.tocsc()], "csc")
        self.explored += len(new)

    def _destinations(self, branches: Branches, numbering: Numbering) -> Any:
        """Each branch's row of the matrix: a state or an outcome."""
        if branches.line:
            return self.sums + self.walk.chain.number(numbering, branches.states)
        results = {name: self.walk.read(branches, row) for name, row in self.walk.routine.results.items()}
        if "is.admitted" in results:  # the end of the setup
            going, ending = results["is.admitted"], ELSEWHERE
        else:
            going, ending = results["is.going"], results["stands.a"] + 2 * results["stands.b"]
        going = np.broadcast_to(going != 0, len(branches.origins))
        onward = branches.states.compress(going, axis=0)
        for place in range(len(self.walk.chain.carried), len(self.walk.layout[0])):
            onward[:, place] = 0  # results, which the next round doesn't need
        rows = np.broadcast_to(ending, len(going)).astype(np.int32)
        rows[going] = self.sums + self.walk.chain.number(numbering, onward)
        return rows

    def _measures(self, branches: Branches, going: Any) -> Iterator[tuple[Any, ...]]:
        count, results = self.walk.chain.program.measures, list(self.walk.routine.results.values())[ENDING:]
        for place, row in enumerate([] if branches.line else results):
            yield branches.chances * self.walk.read(branches, row), MEASURES + place + count * going, branches.origins


Layers = Callable[[int], Layer]


def _padded(mass: Any, length: int) -> Any:
    return mass if len(mass) >= length else np.pad(mass, (0, length - len(mass)))


def _play_round(start: Layer, mass: Any, layers: Layers, totals: NDArray[np.float64]) -> Any:
    """Carry the mass from break to break, until all that goes on has reached the next round."""
    waiting: dict[int, Any] = {}
    layer = start
    while True:
        for line, moved in layer.carry(mass, layers, totals):
            if line in waiting:
                moved = _padded(moved, len(waiting[line])) + _padded(waiting[line], len(moved))
            waiting[line] = moved
        waiting = {line: mass for line, mass in waiting.items() if not line or mass.any()}
        if not (line := min(filter(None, waiting), default=0)):
            return waiting.get(0, np.zeros(0))
        layer, mass = layers(line), waiting.pop(line)


def _solve(chain: Chain) -> NDArray[np.float64]:
    program, ended = chain.program, MEASURES + chain.program.measures
    totals = gained = np.zeros(ended + program.measures)
    reads_round = bool((program.round.code[:, 0] == Op.ROUND).any())
    setup, layers = Layer(chain.setup, 0), cache(partial(Layer, chain.round))
    setup.numbering(np.zeros((1, chain.width), chain.column.rows.dtype))
    mass = _play_round(setup, np.ones(1), layers, totals)
    for round in range(1, program.max_rounds + 1):
        chain.now = round
        if not (going := mass.sum()):
            break
        start, gained = layers(0), np.zeros(len(totals))
        if reads_round:  # then no round is like another
            layers.cache_clear()
        gained[ROUNDS] = going
        mass = _play_round(start, mass, layers, gained)
        totals += gained
        if (left := mass.sum()) < NEGLIGIBLE:  # take the rest to end as this round's fights did
            rounds_left = min(left / max(going - left, 1e-300), program.max_rounds - round)
            return (totals + gained * rounds_left)[:ended]
    totals[UNRESOLVED] = mass.sum()
    totals[MEASURES:ended] += gained[ended:]
    return totals[:ended]
