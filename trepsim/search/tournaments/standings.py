"""What a matrix of scores says: who beats whom in a circle, and which builds stay worth picking.

In a matrix, row i and column j has the score of i against j, from 0 to 1, and the diagonal is a half.
"""

from typing import Any, NamedTuple

import numpy as np

from trepsim.estimates.statistics import Numbers
from trepsim.search.equilibrium import ROUNDING, maximin

EVEN = 0.5
SLACK = 1e-9  # which keeps rounding from ruling out every mix


class Shares(NamedTuple):
    """Each build's share at equilibrium, and its least and most in any equilibrium that the intervals allow."""

    mix: Numbers
    low: Numbers
    high: Numbers


def cycles_in(low: Numbers) -> list[list[int]]:
    """The shortest circle through each clear win that lies on one. Each beats the next, and the last the first."""
    from scipy.sparse.csgraph import shortest_path

    beats = low > EVEN + ROUNDING
    steps, previous = shortest_path(beats, unweighted=True, return_predecessors=True)
    cycles = set()
    for winner, loser in np.argwhere(beats & np.isfinite(steps.T)).tolist():
        backwards = [winner]
        while backwards[-1] != loser:
            backwards.append(int(previous[loser, backwards[-1]]))
        cycle = backwards[::-1]
        first = cycle.index(min(cycle))
        cycles.add((*cycle[first:], *cycle[:first]))
    return [list(cycle) for cycle in sorted(cycles, key=lambda cycle: (len(cycle), cycle))]


def shares_of(matrix: Numbers, high: Numbers) -> Shares:
    """Each build's share at equilibrium, which is a mix that scores at least a half against every build."""
    mix = maximin(matrix)
    losing_to_favourite = high[:, mix.argmax()] < EVEN - ROUNDING
    if losing_to_favourite.sum() == len(matrix) - 1:
        return Shares(mix, mix, mix)
    may_play = _may_play(mix, high)
    alone = np.eye(len(matrix))  # a row for each build, which counts only its share
    least = np.zeros(len(matrix))
    most = np.zeros(len(matrix))
    for build in np.flatnonzero(may_play):
        least[build] = -_best(-alone[build], high, may_play)
        most[build] = _best(alone[build], high, may_play)
    is_left_out_of_a_tie = (abs(matrix @ mix - EVEN) < ROUNDING) & (mix < ROUNDING)
    if is_left_out_of_a_tie.any():  # favour none of them
        mix = np.mean([_mix_with_most(alone[build], matrix, may_play) for build in np.flatnonzero(may_play)], axis=0)
    return Shares(_tidy(mix), _tidy(np.minimum(least, mix)), _tidy(np.maximum(most, mix)))


def _may_play(mix: Numbers, high: Numbers) -> Any:
    """Which builds could be in an equilibrium. One that loses to them all is in none, which narrows them in turn."""
    may_play = np.ones(len(mix), bool)
    while True:
        doubtful = np.flatnonzero(may_play & (mix == 0))
        beaten = [build for build in doubtful if _best(high[build], high, may_play) < EVEN - ROUNDING]
        if not beaten:
            return may_play
        may_play[beaten] = False


def _tidy(shares: Numbers) -> Numbers:
    """Without the solver's rounding, or a zero that has a sign."""
    return np.clip(shares, 0, 1).round(6) + 0.0


def _best(gains: Numbers, scores: Numbers, may_play: Any) -> float:
    return float(gains @ _mix_with_most(gains, scores, may_play))


def _mix_with_most(gains: Numbers, scores: Numbers, may_play: Any) -> Any:
    """Of the mixes that score at least a half against every build, the one with the most gain."""
    from scipy.optimize import linprog

    solution = linprog(
        c=-gains,
        A_ub=-scores.T,
        b_ub=np.full(len(gains), SLACK - EVEN),
        A_eq=np.ones((1, len(gains))),
        b_eq=[1],
        bounds=[(0, int(may)) for may in may_play],
    )
    return solution.x
