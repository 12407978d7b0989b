"""A program as a Markov chain: every way that the dice can fall, run through the kernel's own rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import LARGEST, Event, Program, Routine
from trepsim.engine.exact.states import Branches, Indices, Layout, Numbering, States, layouts
from trepsim.errors import TrepsimError
from trepsim.formulas.dice import Pool
from trepsim.formulas.handfuls import dice_total, hands, read
from trepsim.kernel import states
from trepsim.kernel.column import Column
from trepsim.kernel.jit import prepare

PIECE, PIECE_BYTES = 32_768, 2**20  # the most branches followed at once, and the most that their states take
KEPT_BYTES = 2**27  # of all the states met. A crowded fight would fill memory long before it used up its work
TOO_MANY = (
    "this fight has too many states to solve exactly. Sample it with --precision, such as --precision 0.1. "
    "Or shrink it: fix any rolled stats, and let a named roll hold its result, as in parried = 'd% <= 40'"
)


class Chain:
    """Both routines of a program, each able to follow given states down every fall of the dice."""

    def __init__(self, program: Program, params: Mapping[str, int], halt: NDArray[np.bool_]):
        self.program, self.column, self.halt, self.work = program, Column(program), halt, 0
        self.column.set(params)
        prepare("the exact solver", states.compile_for, program.bits)
        self.now = 1  # the round
        self.carried, setup, round = layouts(program)
        word = 64 // program.bits
        self.width = math.ceil(max(map(len, [*setup.values(), *round.values()])) / word) * word
        self.state_bytes, self.kept_bytes = self.width * program.bits // 8, 0
        self.setup, self.round = Walk(self, program.setup, setup), Walk(self, program.round, round)
        self.too_much = LARGEST[program.bits] + 1  # any larger total would fail the same guard

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.EXACT_WORK or self.halt[0]:
            raise TrepsimError(TOO_MANY)

    def number(self, numbering: Numbering, met: States) -> Indices:
        """Number some states, if there is room to keep those that are new."""
        known, numbers = numbering.count, numbering(met)
        self.kept_bytes += (numbering.count - known) * self.state_bytes
        if self.kept_bytes > KEPT_BYTES:
            raise TrepsimError(TOO_MANY)
        return numbers


class Walk:
    """One routine of a chain."""

    def __init__(self, chain: Chain, routine: Routine, layout: Layout):
        self.chain, self.routine, self.layout = chain, routine, layout
        self.pauses = np.zeros(0)  # of each state that is being spread
        self.live = np.zeros((len(routine.code) + 1, 1 + chain.width), np.uint32)
        for line, rows in layout.items():
            self.live[line, : 1 + len(rows)] = len(rows), *rows

    def read(self, branches: Branches, row: int) -> Any:
        """A row's value in each branch, or its one value if it is a constant."""
        rows = self.layout[branches.line]
        return branches.states[:, rows.index(row)] if row in rows else self.chain.column.rows[row, :1]

    def spread(self, line: int, starts: States, pauses: NDArray[np.float64]) -> Iterator[Branches]:
        """Follow states from a line to the next break, or the end. Add up each one's pauses."""
        self.pauses, everyone = pauses, np.arange(len(starts), dtype=np.int32)
        branches = Branches(line, everyone, np.ones(len(starts)), starts)
        spare_row = self.chain.program.rows
        work = [self._advance(branches, everyone, spare_row, np.zeros(1, np.int32), np.ones(1))]  # depth first
        while work:
            if (reached := next(work[-1], None)) is None:
                work.pop()
            elif not reached.line:
                yield reached
            elif (event := self.routine.events[reached.line - 1]).kind == "ask":
                work.append(self._roll(reached, event))
            else:  # a break, in the fights where the round goes on
                on = self._is_on(reached, event)
                yield reached[on]
                work.append(self._pass(reached, event, ~on))

    def _is_on(self, branches: Branches, event: Event) -> NDArray[np.bool_]:
        return np.broadcast_to(self.read(branches, event.rows["mask"]) != 0, len(branches.origins))

    def _pass(self, branches: Branches, event: Event, some: NDArray[np.bool_]) -> Iterator[Branches]:
        """Move on the fights that an event doesn't concern."""
        least = np.array([min(event.facts.get("least", 0), self.chain.too_much)], np.int32)
        return self._advance(branches, np.flatnonzero(some), event.rows["answer"], least, np.ones(1))

    def _roll(self, branches: Branches, ask: Event) -> Iterator[Branches]:
        """Branch on every total of a dice term, in the fights that roll it."""
        starts = 1 + np.count_nonzero(np.diff(branches.origins))
        if len(branches.origins) > 2 * starts:  # earlier dice may have come to the same thing
            branches = branches.merged()
        terms = [self.read(branches, ask.rows[name]) for name in ("count", "faces", "mark", "lying")]
        rolling = np.flatnonzero(on := self._is_on(branches, ask))
        yield from self._pass(branches, ask, ~on)
        kinds, numbers = np.column_stack(np.broadcast_arrays(*terms)), np.zeros(1, int)
        if len(kinds) > 1:  # the dice differ from fight to fight
            numbering = Numbering()
            numbers, kinds = numbering(kinds[rolling].astype(np.int64)), numbering.known(np.int64)
        for kind, term in enumerate(kinds.tolist() if len(rolling) else ()):
            totals, chances = _outcomes(ask.facts["what"], ask.facts["pool"], *term)
            self.chain.spend(len(totals) ** (1 if ask.facts["what"] == "lying" else 2) + 500 + len(numbers) // 8)
            parents = rolling[numbers == kind] if len(kinds) > 1 else rolling
            yield from self._advance(
                branches, parents, ask.rows["answer"], totals.clip(max=self.chain.too_much), chances
            )

    def _advance(self, branches: Branches, parents: Any, answer: int, totals: Any, odds: Any) -> Iterator[Branches]:
        """Run some branches to the next stop, each with each of some totals in the row `answer`."""
        chain, column, line = self.chain, self.chain.column, branches.line
        loaded = np.array(self.layout[line] if line else chain.carried, np.uint32)
        size = max(1, min(PIECE, PIECE_BYTES // chain.state_bytes) // len(totals))
        for first in range(0, len(parents), size):
            some = parents[first : first + size].astype(np.int32)
            count = len(some) * len(totals)
            chain.spend(count * (len(loaded) + 8) + 20_000)
            results, (stops, paused) = np.zeros((count, chain.width), column.rows.dtype), np.empty((2, count), np.int32)
            before, after = (branches.states, some, loaded, answer, totals), (self.live, results, stops, paused)
            status = states.advance(self.routine.code, line, chain.now, column.rows, column.meters, before, after)
            column.checked(status)
            origins = np.repeat(branches.origins[some], len(totals))
            chances = np.outer(branches.chances[some], odds).ravel()
            if paused.any():
                np.add.at(self.pauses, origins, chances * paused)
            lines = [int(stops[0])] if stops.min() == stops.max() else np.unique(stops).tolist()
            for stop in lines:
                yield Branches(stop, origins, chances, results)[stops == stop]


@lru_cache(maxsize=4096)
def _outcomes(what: str, pool: Pool, count: int, faces: int, mark: int, lying: int) -> tuple[Indices, Any]:
    """The answers to one of the kernel's asks, and their chances."""
    if what == "total":
        weights = dict(dice_total(count, faces, mark, pool).items())
    elif what == "lying":
        weights = {number: ways for number, (_, ways) in enumerate(hands(count, faces, pool))}
    else:
        weights = {read(hands(count, faces, pool.read_as("sum"))[lying][0], mark, pool): 1}
    total = sum(weights.values())
    return np.array(list(weights), np.int32), np.array([ways / total for ways in weights.values()])
