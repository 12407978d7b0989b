"""A program as a Markov chain: every way that the dice can fall, run through the kernel's own rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.program import LARGEST, Event, Listing, Program
from trepsim.engine.exact.allowance import Allowance
from trepsim.engine.exact.layouts import Layout, layouts
from trepsim.engine.exact.states import Branches, Indices, Numbering, States
from trepsim.engine.totals import OUTCOMES
from trepsim.formulas.dice import Pool
from trepsim.formulas.handfuls import dice_total, hands, read
from trepsim.kernel import Column, outcome_of, solver

PIECE = 32_768  # the most branches that are followed at once
PIECE_BYTES = 2**20  # and the most that their states take
ELSEWHERE = len(OUTCOMES)  # in place of an outcome, for a fight whose order of initiative is another program's


class MarkovChain:
    """Both listings of a program, each able to follow given states down every fall of the dice."""

    def __init__(self, program: Program, params: Mapping[str, int], allowance: Allowance):
        solver.prepare_states(program.bits)
        self.program = program
        self.allowance = allowance
        self.spend = allowance.spend
        self.column = Column(program)
        self.column.set_params(params)
        self.now = 1  # the round
        self.carried, setup, round = layouts(program)
        most_rows = max(map(len, [*setup.values(), *round.values()]))
        rows_a_word = 64 // program.bits
        self.width = math.ceil(most_rows / rows_a_word) * rows_a_word  # of a state
        self.state_bytes = self.width * program.bits // 8
        self.setup = Walk(self, program.setup, setup)
        self.round = Walk(self, program.round, round)
        self.too_much = LARGEST[program.bits] + 1  # any larger total would fail the same guard

    def opening(self) -> States:
        """The one state that the setup starts from."""
        return np.zeros((1, self.width), self.column.rows.dtype)

    def number(self, numbering: Numbering, met: States) -> Indices:
        """Number some states, if there is room to keep those that are new."""
        known = numbering.count
        numbers = numbering(met)
        self.spend(bytes=(numbering.count - known) * met.shape[1] * met.itemsize)
        return numbers


class Walk:
    """One listing of a chain."""

    def __init__(self, chain: MarkovChain, listing: Listing, layout: Layout):
        self.chain = chain
        self.listing = listing
        self.layout = layout
        self.pauses = np.zeros(0)  # of each state that is being spread
        self.live = np.zeros((len(listing.code) + 1, 1 + chain.width), np.uint32)
        for line, rows in layout.items():
            self.live[line, : 1 + len(rows)] = len(rows), *rows

    def read(self, branches: Branches, row: int) -> Any:
        """A row's value in each branch, or its one value if it is a constant."""
        rows = self.layout[branches.line]
        return branches.states[:, rows.index(row)] if row in rows else self.chain.column.rows[row, :1]

    def choice_at(self, line: int) -> Event | None:
        event = self.listing.events.get(line - 1)
        return event if event and event.kind == "choice" else None

    def endings(self, branches: Branches) -> tuple[Indices, NDArray[np.bool_], States]:
        """At the listing's end: each branch's outcome so far, which go on, and the states that those go on in."""
        results = {name: self.read(branches, row) for name, row in self.listing.results.items()}
        if self is self.chain.setup:
            going = results["is.admitted"]
            outcomes = ELSEWHERE
        else:
            going = results["is.going"]
            outcomes = outcome_of(results["stands.a"], results["stands.b"])
        going = np.broadcast_to(going != 0, len(branches.origins))
        onward = branches.states.compress(going, axis=0)
        for place in range(len(self.chain.carried), len(self.layout[0])):
            onward[:, place] = 0  # results, which the next round doesn't need
        return np.broadcast_to(outcomes, len(going)).astype(np.int32), going, onward

    def spread(self, line: int, starts: States, pauses: NDArray[np.float64], options: Any = None) -> Iterator[Branches]:
        """Follow states from a line to the next break or choice, or the end. Add up each one's pauses.

        If the line is a choice, `options` has the one that each state takes.
        """
        self.pauses = pauses
        everyone = np.arange(len(starts), dtype=np.int32)
        branches = Branches(line, everyone, np.ones(len(starts)), starts)
        choice = self.choice_at(line)
        if choice:
            takers = {option: everyone[options == option] for option in np.unique(options).tolist()}
            work = [self._answer(branches, some, choice.rows["answer"], option) for option, some in takers.items()]
        else:
            spare_row = self.chain.program.rows
            work = [self._answer(branches, everyone, spare_row, 0)]

        while work:  # depth first
            reached = next(work[-1], None)
            if reached is None:
                work.pop()
                continue
            event = self.listing.events.get(reached.line - 1)
            if not event:  # the listing's end
                yield reached
            elif event.kind == "ask":
                work.append(self._roll(reached, event))
            else:
                is_on = self._is_on(reached, event)
                if is_on.any():
                    yield reached[is_on]
                work.append(self._pass(reached, event, ~is_on))

    def _is_on(self, branches: Branches, event: Event) -> NDArray[np.bool_]:
        return np.broadcast_to(self.read(branches, event.rows["mask"]) != 0, len(branches.origins))

    def _pass(self, branches: Branches, event: Event, some: NDArray[np.bool_]) -> Iterator[Branches]:
        """Move on the fights that an event doesn't concern."""
        least = min(event.facts.get("least", 0), self.chain.too_much)
        return self._answer(branches, np.flatnonzero(some), event.rows["answer"], least)

    def _answer(self, branches: Branches, parents: Any, row: int, answer: int) -> Iterator[Branches]:
        """Run some branches to the next stop, with one certain answer in a row."""
        return self._advance(branches, parents, row, np.array([answer], np.int32), np.ones(1))

    def _roll(self, branches: Branches, ask: Event) -> Iterator[Branches]:
        """Branch on every total of a dice term, in the fights that roll it."""
        starts = 1 + np.count_nonzero(np.diff(branches.origins))
        if len(branches.origins) > 2 * starts:  # earlier dice may have come to the same thing
            branches = branches.merged()
        terms = [self.read(branches, ask.rows[name]) for name in ("count", "faces", "mark", "lying")]
        is_on = self._is_on(branches, ask)
        yield from self._pass(branches, ask, ~is_on)
        rolling = np.flatnonzero(is_on)
        if not len(rolling):
            return

        kinds = np.column_stack(np.broadcast_arrays(*terms))  # of dice
        kind_of_each = np.zeros(1, int)
        if len(kinds) > 1:  # the dice differ from fight to fight
            numbering = Numbering()
            kind_of_each = numbering(kinds[rolling].astype(np.int64))
            kinds = numbering.known(np.int64)
        for kind, term in enumerate(kinds.tolist()):
            totals, chances = _outcomes(ask.facts["what"], ask.facts["pool"], *term)
            finding_odds = len(totals) if ask.facts["what"] == "lying" else len(totals) ** 2
            self.chain.spend(finding_odds + 500 + len(kind_of_each) // 8)
            parents = rolling[kind_of_each == kind] if len(kinds) > 1 else rolling
            totals = totals.clip(max=self.chain.too_much)
            yield from self._advance(branches, parents, ask.rows["answer"], totals, chances)

    def _advance(self, branches: Branches, parents: Any, answer: int, totals: Any, odds: Any) -> Iterator[Branches]:
        """Run some branches to the next stop, each with each of some totals in the row `answer`."""
        chain = self.chain
        column = chain.column
        line = branches.line
        loaded = np.array(self.layout[line] if line else chain.carried, np.uint32)
        size = max(1, min(PIECE, PIECE_BYTES // chain.state_bytes) // len(totals))
        for first in range(0, len(parents), size):
            some = parents[first : first + size].astype(np.int32)
            count = len(some) * len(totals)
            chain.spend(count * (len(loaded) + 8) + 20_000)
            before = solver.Departures(branches.states, some, loaded, answer, totals)
            after = solver.Arrivals(
                self.live,
                states=np.zeros((count, chain.width), column.rows.dtype),
                lines=np.empty(count, np.int32),
                pauses=np.empty(count, np.int32),
            )
            status = solver.advance(self.listing.code, line, chain.now, column.rows, column.meters, before, after)
            column.checked(status)

            origins = np.repeat(branches.origins[some], len(totals))
            chances = np.outer(branches.chances[some], odds).ravel()
            if after.pauses.any():
                np.add.at(self.pauses, origins, chances * after.pauses)
            is_one_line = after.lines.min() == after.lines.max()  # which is far quicker to see than the distinct ones
            for stop in [int(after.lines[0])] if is_one_line else np.unique(after.lines).tolist():
                yield Branches(stop, origins, chances, after.states)[after.lines == stop]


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
