"""Exact results: carry the chance of every state forward, round by round, until the fights are over."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, vstack

from trepsim.compiler.fight import compile_fights
from trepsim.compiler.program import LARGEST, Op, Routine, Watch
from trepsim.errors import TrepsimError
from trepsim.kernel import arena
from trepsim.kernel.column import Fault
from trepsim.kernel.machine import ROUND
from trepsim.study.chain import TOO_MANY, Budget, Chain, Numbering, States
from trepsim.study.odds import TooMuchWork
from trepsim.study.runner import Cell, Halt

NEGLIGIBLE = 1e-12  # the chance that fights are still going when the solver stops following them
ENDINGS = arena.UNRESOLVED  # a draw, a win for a and a win for b: the first columns of every matrix


def solve(halt: Halt, cell: Cell) -> NDArray[np.float64]:
    """The kernel's totals for one fight, as expected values."""
    rules, budget = cell.rules, Budget(halt)
    pinned = {name: (value, value) for name, value in cell.params.items()}
    with rules.blamed():
        try:
            programs = compile_fights(rules, max(LARGEST), pinned, Watch(outside_dice=True))
            return np.sum([_solve(Chain(program, cell.params, budget)) for program in programs], 0)  # type: ignore[no-any-return]
        except Fault as fault:
            raise fault.args[0] from None
        except TooMuchWork:
            raise TrepsimError(TOO_MANY) from None


class Layer:
    """The states that fights can be in at one break in the round, and where each leads by the next break."""

    def __init__(self, chain: Chain, routine: Routine):
        self.chain, self.routine, self.numbering, self.line = chain, routine, Numbering(chain.width), 0
        self.matrix, self.pauses = csr_array((0, ENDINGS)), np.zeros(0)

    def explore(self, following: "Layer") -> None:
        """Add a row to the matrix for each state that is new."""
        new = self.numbering.known[len(self.pauses) : self.numbering.count]
        if not len(new):
            return
        pauses, edges = np.zeros(len(new)), []
        for branches in self.chain.spread(self.routine, self.line, new, pauses):
            following.line = branches.line
            if branches.line:
                edges.append((branches.chances, branches.origins, ENDINGS + following.numbering(branches.states)))
                continue
            results = {name: self.chain.read(self.routine, branches, row) for name, row in self.routine.results.items()}
            going = results.get("going", results.get("admitted")) == 1
            onward = following.numbering(self.chain.between_rounds(self.routine, branches[going]))
            edges.append((branches.chances[going], branches.origins[going], ENDINGS + onward))
            if "going" in results:
                endings = (results["a"] + 2 * results["b"])[~going]
                edges.append((branches.chances[~going], branches.origins[~going], endings))
        chances, origins, destinations = map(np.concatenate, zip(*edges, strict=True))
        width = ENDINGS + following.numbering.count
        self.matrix.resize(len(self.pauses), width)
        rows = coo_array((chances, (origins, destinations)), (len(new), width)).tocsr()
        self.matrix, self.pauses = vstack([self.matrix, rows], "csr"), np.append(self.pauses, pauses)

    def carry(self, mass: Any, following: "Layer", totals: NDArray[np.float64]) -> Any:
        self.explore(following)
        self.chain.budget.spend(self.matrix.nnz // 16 + 2_000)
        mass = np.pad(mass, (0, len(self.pauses) - len(mass))) if len(mass) < len(self.pauses) else mass
        moved = self.matrix.T @ mass
        totals[:ENDINGS] += moved[:ENDINGS]
        totals[arena.ALL_PAUSES] += np.einsum("i,i", mass, self.pauses)
        return moved[ENDINGS:]


def _solve(chain: Chain) -> NDArray[np.float64]:
    program, totals = chain.program, np.zeros(arena.TOTALS)
    reads_round = bool((program.round.code[:, 0] == Op.ROUND).any())

    def new_layers(first: Layer) -> list[Layer]:
        """A layer for the start of the round and one for each turn, then the first again if rounds are alike."""
        turns = [Layer(chain, program.round) for _ in range(program.turns)]
        return [first, *turns, Layer(chain, program.round) if reads_round else first]

    chain.column.meters[ROUND] = 1
    setup, layers = Layer(chain, program.setup), new_layers(Layer(chain, program.round))
    blank: States = np.zeros((1, chain.width), np.int32)
    setup.numbering(blank)
    mass = setup.carry(np.ones(1), layers[0], totals)
    for round in range(1, program.max_rounds + 1):
        if (going := mass.sum()) < NEGLIGIBLE:
            return totals
        totals[arena.ROUNDS] += going
        chain.column.meters[ROUND] = round
        for layer, following in zip(layers, layers[1:], strict=False):
            mass = layer.carry(mass, following, totals)
        layers = new_layers(layers[-1]) if reads_round else layers
    totals[arena.UNRESOLVED] = mass.sum()
    return totals
