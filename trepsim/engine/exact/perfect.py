"""Perfect play: valuing positions backwards from the last round, and then following the moves that are chosen.

A position's value is side a's score less a half, where a win scores 1, a loss 0 and anything else a half.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.exact.carry import MEASURES, PAUSES, ROUNDS, UNRESOLVED, Expectations
from trepsim.engine.exact.positions import OPENING, Positions, Stop
from trepsim.engine.exact.states import Indices, States
from trepsim.engine.exact.walk import ELSEWHERE, Walk
from trepsim.engine.totals import WINS
from trepsim.kernel import solver

# A result counts for this much less with each round. It breaks ties: a side wins soon, and loses late.
IMPATIENCE = 1e-10
SETTLED = 1e-12  # once a further round changes no value by more, all earlier rounds are played alike
NEGLIGIBLE = 1e-12  # the chance that fights are still going when the solver stops following them


@dataclass(frozen=True)
class Decisions:
    """Those that come up at one choice of a program, with an entry in each array for each."""

    what: str  # weapon, target or effect
    name: str  # of the effect
    options: Sequence[str]
    shown: Mapping[str, NDArray[Any]]  # the choice's rows that can matter: see compiler/fight/choices.py
    chosen: Indices
    alternative: Indices  # the next best option, when the decision first comes up
    cost: NDArray[np.float64]  # of the next best, to the chooser's score
    times: NDArray[np.float64]  # in a fight, on average
    first_round: Indices


class PerfectPlayers:
    def __init__(self, positions: Positions):
        count = positions.count
        self.positions = positions
        self.values = np.zeros(count)
        self.values[WINS] = 0.5, -0.5
        self.best_moves = solver.BestMoves(np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count))
        self.outlooks: dict[int, NDArray[np.float64]] = {}  # by round, the values of the positions that it starts in
        self.settled = 0  # the last of the rounds that are played alike
        self.round = 0
        self.moves_round = -1  # the one that `best_moves` is for
        self._look_back()

    def _look_back(self) -> None:
        positions = self.positions
        number = positions.chain.program.max_rounds
        while number > 0:
            self._choose(number)
            round = positions.round(number)
            outlook = self.outlooks[number] = (1 - IMPATIENCE) * self.values[round.starts]
            positions.chain.spend(bytes=outlook.nbytes)
            change = np.abs(outlook - self.values[round.entrances]).max()
            self.values[round.entrances] = outlook
            if number > positions.distinct_rounds and change < SETTLED:
                self.settled = number
                number = positions.distinct_rounds
                self.outlooks[number] = outlook[: len(positions.round(number).starts)]
            number -= 1

    def _choose(self, number: int) -> None:
        positions = self.positions
        order = positions.round(number).order
        positions.chain.spend(len(positions.graph.leads_to) * len(order) // positions.count + 5_000)
        solver.choose_moves(positions.graph, order, positions.signs, self.values, self.best_moves)

    def begin(self, round: int) -> bool:
        """Work out a round's best moves again, since there is no room to keep all. Gives whether they may be new."""
        positions = self.positions
        self.round = round
        number = max(round, self.settled) if round >= positions.distinct_rounds else round
        if number == self.moves_round:
            return False
        if number + 1 in self.outlooks:
            self.values[positions.round(number + 1).entrances] = self.outlooks[number + 1]
        else:
            self.values[positions.entrances] = 0
        self._choose(number)
        self.moves_round = number
        return True

    def options(self, walk: Walk, line: int, states: States) -> Any:
        stop = self.positions.stop(walk, line, self.round)
        known = stop.numbering.count
        numbers = stop.number(states)
        assert stop.numbering.count == known, "every position has been met"
        moves = self.best_moves.chosen[stop.positions[numbers]]
        return self.positions.options[moves]

    def play(self) -> tuple[Expectations, list[Decisions]]:
        """The sums but for the measures, and the decisions that come up."""
        positions = self.positions
        sums = np.zeros(MEASURES)
        moves = len(positions.options)
        log = solver.MoveLog(np.zeros(moves), np.zeros(moves), np.zeros(moves, np.int32), np.zeros(moves, np.int32))
        mass = np.zeros(positions.count)
        mass[OPENING] = 1
        for number in range(positions.chain.program.max_rounds + 1):
            round = positions.round(number)
            going = mass[round.entrances].sum()
            if number and going < NEGLIGIBLE:
                break
            sums[ROUNDS] += going
            mass[round.starts] = mass[round.entrances]
            mass[round.entrances] = 0
            self.begin(number)
            positions.chain.spend(len(round.order) + 5_000)
            solver.follow_moves(positions.graph, round.order, self.best_moves, max(1, number), mass, log)
        else:
            mass[UNRESOLVED] = mass[OPENING:].sum()
        sums[:ELSEWHERE] = mass[:ELSEWHERE] / mass[:ELSEWHERE].sum()
        sums[PAUSES] = log.times @ positions.pauses
        return sums, [found for stop in positions.choices() for found in self._decisions(stop, log)]

    def _decisions(self, stop: Stop, log: solver.MoveLog) -> Iterator[Decisions]:
        """Those in which the first move is made, then those in which the second is, and so on."""
        choice = stop.walk.listing.events[stop.line - 1]
        options = self.positions.options
        first, end = self.positions.graph.moves[stop.positions[: stop.numbering.count]].T
        for nth in range(len(choice.facts["options"])):
            numbers = np.flatnonzero(first + nth < end)
            numbers = numbers[log.times[first[numbers] + nth] > 0]
            moves = first[numbers] + nth
            if len(moves):
                yield Decisions(
                    what=choice.facts["what"],
                    name=choice.facts["name"],
                    options=choice.facts["options"],
                    shown=stop.shown(numbers),
                    chosen=options[moves],
                    alternative=options[log.alternatives[moves]],
                    cost=log.gains[moves] / log.times[moves],
                    times=log.times[moves],
                    first_round=log.first_rounds[moves],
                )
