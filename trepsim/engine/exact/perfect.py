"""Perfect play: valuing positions backwards from the last round, and then following the moves that are chosen.

A position's value is side a's score less a half, where a win scores 1, a loss 0 and anything else a half.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.exact.carry import MEASURES, PAUSES, ROUNDS, UNRESOLVED, Sums
from trepsim.engine.exact.positions import OPENING, Positions, Stop
from trepsim.engine.exact.states import Indices, States
from trepsim.engine.exact.walk import ELSEWHERE, Walk
from trepsim.engine.totals import WINS
from trepsim.kernel import states as kernel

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
        self.positions, count = positions, positions.count
        self.values = np.zeros(count)
        self.values[WINS] = 0.5, -0.5
        self.policy = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count)
        self.outlooks: dict[int, NDArray[np.float64]] = {}  # by round, the values of the positions that it starts in
        self.settled = 0  # the last of the rounds that are played alike
        self.round, self.policy_round = 0, -1
        self._look_back()

    def _look_back(self) -> None:
        positions, number = self.positions, self.positions.chain.program.max_rounds
        while number > 0:
            self._choose(number)
            round = positions.round(number)
            outlook = self.outlooks[number] = (1 - IMPATIENCE) * self.values[round.starts]
            positions.chain.spend(bytes=outlook.nbytes)
            change = np.abs(outlook - self.values[round.entrances]).max()
            self.values[round.entrances] = outlook
            if number > positions.distinct_rounds and change < SETTLED:
                self.settled, number = number, positions.distinct_rounds
                self.outlooks[number] = outlook[: len(positions.round(number).starts)]
            number -= 1

    def _choose(self, number: int) -> None:
        positions, order = self.positions, self.positions.round(number).order
        positions.chain.spend(len(positions.graph[2]) * len(order) // positions.count + 5_000)
        kernel.choose_moves(positions.graph, order, positions.signs, self.values, self.policy)

    def begin(self, round: int) -> bool:
        """Work out a round's policy again, since there is no room to keep them all. Gives whether it may be new."""
        positions, self.round = self.positions, round
        number = max(round, self.settled) if round >= positions.distinct_rounds else round
        if number == self.policy_round:
            return False
        if number + 1 in self.outlooks:
            self.values[positions.round(number + 1).entrances] = self.outlooks[number + 1]
        else:
            self.values[positions.entrances] = 0
        self._choose(number)
        self.policy_round = number
        return True

    def options(self, walk: Walk, line: int, states: States) -> Any:
        stop = self.positions.stop(walk, line, self.round)
        known, numbers = stop.numbering.count, stop.number(states)
        assert stop.numbering.count == known, "every position has been met"
        return self.positions.options[self.policy[0][stop.positions[numbers]]]

    def play(self) -> tuple[Sums, list[Decisions]]:
        """The sums but for the measures, and the decisions that come up."""
        positions, sums, moves = self.positions, np.zeros(MEASURES), len(self.positions.options)
        log = np.zeros(moves), np.zeros(moves), np.zeros(moves, np.int32), np.zeros(moves, np.int32)
        mass = np.zeros(positions.count)
        mass[OPENING] = 1
        for number in range(positions.chain.program.max_rounds + 1):
            round = positions.round(number)
            going = mass[round.entrances].sum()
            if number and going < NEGLIGIBLE:
                break
            sums[ROUNDS] += going
            mass[round.starts], mass[round.entrances] = mass[round.entrances], 0
            self.begin(number)
            positions.chain.spend(len(round.order) + 5_000)
            kernel.follow_moves(positions.graph, round.order, self.policy, max(1, number), mass, log)
        else:
            mass[UNRESOLVED] = mass[OPENING:].sum()
        sums[:ELSEWHERE], sums[PAUSES] = mass[:ELSEWHERE] / mass[:ELSEWHERE].sum(), log[0] @ positions.pauses
        return sums, [found for stop in positions.choices() for found in self._decisions(stop, *log)]

    def _decisions(self, stop: Stop, times: Any, gains: Any, first_rounds: Any, others: Any) -> Iterator[Decisions]:
        choice, options = stop.walk.routine.events[stop.line - 1], self.positions.options
        first, end = self.positions.graph[0][stop.positions[: stop.numbering.count]].T
        for nth in range(len(choice.facts["options"])):
            (numbers,) = np.nonzero(first + nth < end)
            numbers = numbers[times[first[numbers] + nth] > 0]
            if len(moves := first[numbers] + nth):
                yield Decisions(
                    what=choice.facts["what"],
                    name=choice.facts["name"],
                    options=choice.facts["options"],
                    shown=stop.shown(numbers),
                    chosen=options[moves],
                    alternative=options[others[moves]],
                    cost=gains[moves] / times[moves],
                    times=times[moves],
                    first_round=first_rounds[moves],
                )
