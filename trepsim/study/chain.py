"""A program as a Markov chain: every way that the dice can fall, run through the kernel's own rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import LARGEST, Event, Op, Program, Routine
from trepsim.errors import TrepsimError
from trepsim.kernel import states
from trepsim.kernel.column import Column
from trepsim.kernel.jit import prepare
from trepsim.rules.tree import Pool
from trepsim.study.odds import dice_total

States = NDArray[Any]  # a row for each, padded to whole 64-bit words
Indices = NDArray[np.int32]
PIECE = 32_768  # branches followed at once
TOO_MANY = (
    "this fight has too many states to solve exactly. Sample it with --precision, such as --precision 0.1. "
    "Or shrink it: fix any rolled stats, and let a named roll hold its result, as in parried = 'd% <= 40'"
)


class Numbering:
    """The distinct states met so far, in the order in which they were met."""

    def __init__(self) -> None:
        self.words, self.table, self.count = np.zeros((0, 0), np.uint64), np.zeros(0, np.int32), 0

    def __call__(self, met: States) -> Indices:
        words = np.ascontiguousarray(met).view(np.uint64)
        if self.count + len(words) >= len(self.words):
            old, room = self.words[: self.count], 2 << (self.count + len(words)).bit_length()
            self.words, self.table = np.empty((room, words.shape[1]), np.uint64), np.full(2 * room, -1, np.int32)
            self.count = states.number(old, self.words, 0, self.table, np.empty(len(old), np.int32))
        numbers = np.empty(len(words), np.int32)
        self.count = states.number(words, self.words, self.count, self.table, numbers)
        return numbers

    def known(self, kind: Any) -> States:
        rows: States = self.words[: self.count].view(kind)
        return rows


@dataclass(frozen=True)
class Branches:
    """Fights at one line of a routine: the state that each came from, its chance, and its state now."""

    line: int
    origins: Indices
    chances: NDArray[np.float64]
    states: States

    def __getitem__(self, some: NDArray[np.bool_]) -> Branches:
        if some.all():
            return self
        return Branches(self.line, self.origins[some], self.chances[some], self.states.compress(some, axis=0))

    def merged(self) -> Branches:
        numbering = Numbering()
        numbers = numbering(np.column_stack([self.origins.astype(np.uint64), self.states.view(np.uint64)]))
        distinct, chances = numbering.known(np.uint64), np.bincount(numbers, self.chances).astype(float)
        return Branches(
            self.line, distinct[:, 0].astype(np.int32), chances, distinct[:, 1:].copy().view(self.states.dtype)
        )


class Chain:
    """Both routines of a program, each able to follow given states down every fall of the dice."""

    def __init__(self, program: Program, params: Mapping[str, int], halt: NDArray[np.bool_]):
        self.program, self.column, self.halt, self.work = program, Column(program), halt, 0
        self.column.set(params)
        prepare("the exact solver", states.compile_for, program.bits)
        self.now = 1  # the round
        changing = {row for part in (program.setup, program.round) for _, rows in part.access for row in rows}
        carried = _live_rows(program.round, set())[0]
        while (more := _live_rows(program.round, carried)[0]) - carried:
            carried |= more
        self.carried = sorted(carried & changing)

        def at_stops(routine: Routine) -> dict[int, list[int]]:
            """By the line that the kernel gives. At the end, what the next round needs comes first."""
            live = _live_rows(routine, carried)
            ending = [*self.carried, *sorted(live[-1] & changing - carried)]
            return {0: ending} | {line + 1: sorted(live[line] & changing) for line in routine.events}

        layouts = at_stops(program.setup), at_stops(program.round)
        word = 64 // program.bits
        self.width = -(-max(len(rows) for layout in layouts for rows in layout.values()) // word) * word
        self.setup, self.round = Walk(self, program.setup, layouts[0]), Walk(self, program.round, layouts[1])

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.EXACT_WORK or self.halt[0]:
            raise TrepsimError(TOO_MANY)


class Walk:
    def __init__(self, chain: Chain, routine: Routine, layout: Mapping[int, list[int]]):
        self.chain, self.routine, self.layout = chain, routine, layout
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
        work = [self._advance(branches, everyone, self.chain.program.rows, np.zeros(1, np.int32), np.ones(1))]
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
        least = min(event.facts.get("least", 0), LARGEST[self.chain.program.bits] + 1)
        return self._advance(
            branches, np.flatnonzero(some), event.rows["answer"], np.array([least], np.int32), np.ones(1)
        )

    def _roll(self, branches: Branches, ask: Event) -> Iterator[Branches]:
        """Branch on every total of a dice term, in the fights that roll it."""
        if len(branches.origins) > 2 * (1 + np.count_nonzero(np.diff(branches.origins))):  # earlier dice may agree
            branches = branches.merged()
        terms = [self.read(branches, ask.rows[name]) for name in ("count", "faces", "mark")]
        rolling = np.flatnonzero(on := self._is_on(branches, ask))
        most = LARGEST[self.chain.program.bits] + 1  # anything past the columns' limit fails the same guard
        yield from self._pass(branches, ask, ~on)
        kinds, numbers = np.column_stack(np.broadcast_arrays(*terms)), np.zeros(1, int)
        if len(kinds) > 1:
            numbering = Numbering()
            numbers, kinds = numbering(kinds[rolling].astype(np.int64)), numbering.known(np.int64)
        for kind, term in enumerate(kinds.tolist() if len(rolling) else ()):
            totals, chances = _outcomes(*term, ask.facts["pool"])
            self.chain.spend(len(totals) ** 2 + len(numbers) // 8)
            parents = rolling[numbers == kind] if len(kinds) > 1 else rolling
            yield from self._advance(branches, parents, ask.rows["answer"], totals.clip(max=most), chances)

    def _advance(self, branches: Branches, parents: Any, answer: int, totals: Any, odds: Any) -> Iterator[Branches]:
        """Run some branches to the next stop, each with each of some totals in the row `answer`."""
        chain, column, line = self.chain, self.chain.column, branches.line
        loaded = np.array(self.layout[line] if line else chain.carried, np.uint32)
        for first in range(0, len(parents), size := max(1, PIECE // len(totals))):
            some = parents[first : first + size].astype(np.int32)
            chain.spend((count := len(some) * len(totals)) * (len(loaded) + 8) + 20_000)
            results, (stops, paused) = np.zeros((count, chain.width), column.rows.dtype), np.empty((2, count), np.int32)
            before, after = (branches.states, some, loaded, answer, totals), (self.live, results, stops, paused)
            column.checked(
                states.advance(self.routine.code, line, chain.now, column.rows, column.meters, before, after)
            )
            origins, chances = (
                np.repeat(branches.origins[some], len(totals)),
                np.outer(branches.chances[some], odds).ravel(),
            )
            if paused.any():
                np.add.at(self.pauses, origins, chances * paused)
            lines = [int(stops[0])] if stops.min() == stops.max() else np.unique(stops).tolist()
            for stop in lines:
                yield Branches(stop, origins, chances, results)[stops == stop]


@lru_cache(maxsize=4096)
def _outcomes(count: int, faces: int, mark: int, pool: Pool) -> tuple[Indices, NDArray[np.float64]]:
    die = dice_total(count, faces, mark, pool)
    chances = [ways / die.denominator() for ways in die.quantities()]
    return np.array(die.outcomes(), np.int32), np.array(chances)


def _live_rows(routine: Routine, afterwards: set[int]) -> list[set[int]]:
    """The rows that still matter before each line, and last at the end."""
    live = [set[int]() for _ in routine.code] + [afterwards | set(routine.results.values())]
    code, changed = routine.code.tolist(), True
    while changed:
        changed = False
        for line in reversed(range(len(code))):
            read, written = routine.access[line]
            later = live[line + 1] | (live[code[line][2]] if code[line][0] in (Op.SKIP, Op.AGAIN) else set())
            now = later.difference(written).union(read)
            changed, live[line] = changed or now != live[line], now
    return live
