"""A program as a Markov chain: every way that the dice can fall, run through the kernel's own rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.program import LARGEST, Event, Program, Routine
from trepsim.engine.exact.allowance import Allowance
from trepsim.engine.exact.layouts import Layout, layouts
from trepsim.engine.exact.states import Branches, Indices, Numbering, States
from trepsim.engine.totals import OUTCOMES
from trepsim.formulas.dice import Pool
from trepsim.formulas.handfuls import dice_total, hands, read
from trepsim.kernel import states
from trepsim.kernel.column import Column
from trepsim.kernel.jit import prepare

PIECE, PIECE_BYTES = 32_768, 2**20  # the most branches followed at once, and the most that their states take
ELSEWHERE = len(OUTCOMES)  # in place of an outcome, for a fight whose order of initiative is another program's


class Chain:
    """Both routines of a program, each able to follow given states down every fall of the dice."""

    def __init__(self, program: Program, params: Mapping[str, int], allowance: Allowance):
        self.program, self.column, self.allowance, self.spend = program, Column(program), allowance, allowance.spend
        self.column.set(params)
        prepare("the exact solver", states.compile_for, program.bits)
        self.now = 1  # the round
        self.carried, setup, round = layouts(program)
        word = 64 // program.bits
        self.width = math.ceil(max(map(len, [*setup.values(), *round.values()])) / word) * word
        self.state_bytes = self.width * program.bits // 8
        self.setup, self.round = Walk(self, program.setup, setup), Walk(self, program.round, round)
        self.too_much = LARGEST[program.bits] + 1  # any larger total would fail the same guard

    def opening(self) -> States:
        """The one state that the setup starts from."""
        return np.zeros((1, self.width), self.column.rows.dtype)

    def number(self, numbering: Numbering, met: States) -> Indices:
        """Number some states, if there is room to keep those that are new."""
        known, numbers = numbering.count, numbering(met)
        self.spend(bytes=(numbering.count - known) * met.shape[1] * met.itemsize)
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

    def choice_at(self, line: int) -> Event | None:
        event = self.routine.events.get(line - 1)
        return event if event and event.kind == "choice" else None

    def endings(self, branches: Branches) -> tuple[Indices, NDArray[np.bool_], States]:
        """At the routine's end: each branch's outcome so far, which go on, and the states that those go on in."""
        results = {name: self.read(branches, row) for name, row in self.routine.results.items()}
        if self is self.chain.setup:
            going, outcomes = results["is.admitted"], ELSEWHERE
        else:
            going, outcomes = results["is.going"], results["stands.a"] + 2 * results["stands.b"]
        going = np.broadcast_to(going != 0, len(branches.origins))
        onward = branches.states.compress(going, axis=0)
        for place in range(len(self.chain.carried), len(self.layout[0])):
            onward[:, place] = 0  # results, which the next round doesn't need
        return np.broadcast_to(outcomes, len(going)).astype(np.int32), going, onward

    def spread(self, line: int, starts: States, pauses: NDArray[np.float64], options: Any = None) -> Iterator[Branches]:
        """Follow states from a line to the next break or choice, or the end. Add up each one's pauses.

        If the line is a choice, `options` has the one that each state takes.
        """
        self.pauses, everyone = pauses, np.arange(len(starts), dtype=np.int32)
        branches, certain = Branches(line, everyone, np.ones(len(starts)), starts), np.ones(1)
        if choice := self.choice_at(line):
            row, groups = choice.rows["answer"], {n: everyone[options == n] for n in np.unique(options).tolist()}
        else:
            row, groups = self.chain.program.rows, {0: everyone}  # the spare row
        work = [self._advance(branches, some, row, np.array([n], np.int32), certain) for n, some in groups.items()]
        while work:  # depth first
            if (reached := next(work[-1], None)) is None:
                work.pop()
            elif not reached.line:
                yield reached
            elif (event := self.routine.events[reached.line - 1]).kind == "ask":
                work.append(self._roll(reached, event))
            else:
                if (on := self._is_on(reached, event)).any():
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
