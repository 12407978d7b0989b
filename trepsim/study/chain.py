"""A program as a Markov chain: every way that the dice can fall, run through the kernel's own rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Event, Op, Program, Routine
from trepsim.errors import TrepsimError
from trepsim.kernel import states
from trepsim.kernel.column import Column
from trepsim.rules.formula import Pool
from trepsim.study.odds import dice_total

States = NDArray[np.int32]  # a row for each
PIECE = 32_768  # branches followed at once
TOO_MANY = "this fight has too many states to solve exactly. Sample it with --precision, such as --precision 0.1"


class Budget:
    def __init__(self, halt: NDArray[np.bool_]):
        self.left, self.halt = limits.EXACT_WORK, halt

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0 or self.halt[0]:
            raise TrepsimError(TOO_MANY)


class Numbering:
    """The distinct states met so far, in the order in which they were met."""

    def __init__(self, width: int):
        self.known, self.table, self.count = np.zeros((0, width), np.int32), np.zeros(0, np.int32), 0

    def __call__(self, met: States) -> NDArray[np.int32]:
        if self.count + len(met) > len(self.known):
            old, room = self.known[: self.count], 1 << (self.count + len(met)).bit_length()
            self.known, self.table = np.empty((room, old.shape[1]), np.int32), np.full(2 * room, -1, np.int32)
            self.count = 0
            self(old)
        numbers = np.empty(len(met), np.int32)
        self.count = states.number(met, self.known, self.count, self.table, numbers)
        return numbers


@dataclass(frozen=True)
class Branches:
    """Fights at one line of a routine: the state that each came from, its chance, and its state now."""

    line: int
    origins: NDArray[np.int32]
    chances: NDArray[np.float64]
    states: States

    def __getitem__(self, some: Any) -> "Branches":
        return Branches(self.line, self.origins[some], self.chances[some], self.states[some])

    def merged(self) -> "Branches":
        numbering = Numbering(self.states.shape[1] + 1)
        chances = np.bincount(numbering(np.column_stack([self.origins, self.states])), self.chances)
        distinct = numbering.known[: numbering.count]
        return Branches(self.line, distinct[:, 0], chances.astype(float), np.ascontiguousarray(distinct[:, 1:]))


class Chain:
    def __init__(self, program: Program, params: Mapping[str, int], budget: Budget):
        self.program, self.budget, self.column = program, budget, Column(program)
        self.column.set(params)
        changing = {row for r in (program.setup, program.round) for _, written in r.access for row in written}
        carried: set[int] = set()
        while (in_round := _live_rows(program.round, carried))[0] - carried:
            carried |= in_round[0]
        live = [
            [sorted(rows & changing) for rows in (each[-1], *each[:-1])]  # as `advance` numbers its stops
            for each in (_live_rows(program.setup, carried), in_round)
        ]
        self.carried = sorted(carried & changing)
        routines = program.setup, program.round
        stops = [[0, *(line + 1 for line in routine.events)] for routine in routines]
        self.width = max(len(rows[stop]) for rows, lines in zip(live, stops, strict=True) for stop in lines)
        self.live = {id(r): np.array([self.padded(rows) for rows in each]) for r, each in zip(routines, live, strict=True)}

    def padded(self, rows: list[int]) -> NDArray[np.uint32]:
        return np.array((rows + [self.program.rows] * self.width)[: self.width], np.uint32)

    def read(self, routine: Routine, branches: Branches, row: int) -> NDArray[np.int32]:
        (places,) = np.nonzero(self.live[id(routine)][branches.line] == row)
        fixed = np.broadcast_to(self.column.rows[row, 0], len(branches.states))
        return branches.states[:, places[0]] if len(places) else fixed

    def between_rounds(self, routine: Routine, ended: Branches) -> States:
        """Only what the next round needs."""
        kept = np.zeros_like(ended.states)
        for place, row in enumerate(self.carried):
            kept[:, place] = self.read(routine, ended, row)
        return kept

    def spread(self, routine: Routine, line: int, starts: States, pauses: Any) -> Iterator[Branches]:
        """Follow states from a line to the next break between turns, or the end. Add up each one's pauses."""
        everyone = Branches(line, np.arange(len(starts), dtype=np.int32), np.ones(len(starts)), starts)
        loaded = self.live[id(routine)][line] if line else self.padded(self.carried)
        nothing = np.zeros(len(starts), np.int32)
        work = [self.advance(routine, everyone, loaded, self.program.rows, (everyone.origins, nothing, 1.0), pauses)]
        while work:
            branches = next(work[-1], None)
            if branches is None:
                work.pop()
            elif branches.line and (event := routine.events[branches.line - 1]).kind == "ask":
                work.append(self.roll(routine, branches, event, pauses))
            else:
                yield branches

    def roll(self, routine: Routine, branches: Branches, ask: Event, pauses: Any) -> Iterator[Branches]:
        """Branch on every total of a dice term, in the fights that roll it."""
        if len(branches.origins) > 16 * (np.ptp(branches.origins) + 1):
            branches = branches.merged()
        mask, *terms = (self.read(routine, branches, ask.rows[name]) for name in ("mask", "count", "faces", "mark"))
        idle, rolling = (np.flatnonzero(mask == on).astype(np.int32) for on in (0, 1))
        loaded, answer = self.live[id(routine)][branches.line], ask.rows["answer"]
        yield from self.advance(
            routine, branches, loaded, answer, (idle, np.full(len(idle), ask.facts["least"], np.int32), 1.0), pauses
        )
        kinds = Numbering(len(terms))
        numbers = kinds(np.column_stack([term[rolling] for term in terms]))
        for kind, term in enumerate(kinds.known[: kinds.count].tolist()):
            totals, chances = _outcomes(*term, ask.facts["pool"])
            parents = rolling[numbers == kind]
            self.budget.spend(len(totals) ** 2 + len(numbers) // 8)
            for first in range(0, len(parents), size := max(1, PIECE // len(totals))):
                some = parents[first : first + size]
                falls = np.repeat(some, len(totals)), np.tile(totals, len(some)), np.tile(chances, len(some))
                yield from self.advance(routine, branches, loaded, answer, falls, pauses)

    def advance(
        self, routine: Routine, branches: Branches, loaded: Any, answer: int, falls: tuple[Any, Any, Any], pauses: Any
    ) -> Iterator[Branches]:
        parents, totals, chances = falls
        if not (count := len(parents)):
            return
        self.budget.spend(count * self.width + 20_000)
        results, (stops, paused) = np.empty((count, self.width), np.int32), np.empty((2, count), np.int32)
        before = np.ascontiguousarray(branches.states), parents, loaded, answer, totals
        after, column = (self.live[id(routine)], results, stops, paused), self.column
        column.checked(states.advance(routine.code, branches.line, column.rows, column.meters, before, after))
        origins, chances = branches.origins[parents], branches.chances[parents] * chances
        if paused.any():
            np.add.at(pauses, origins, chances * paused)
        lines = [int(stops[0])] if stops.min() == stops.max() else np.unique(stops).tolist()
        for line in lines:
            yield Branches(line, origins, chances, results)[stops == line if lines[1:] else slice(None)]


@lru_cache(maxsize=4096)
def _outcomes(count: int, faces: int, mark: int, pool: Pool) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    die = dice_total(count, faces, mark, pool)
    chances = [ways / die.denominator() for ways in die.quantities()]
    return np.array(die.outcomes()).clip(max=limits.VALUE + 1).astype(np.int32), np.array(chances)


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
