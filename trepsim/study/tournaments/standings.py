"""What a matrix of scores says: who beats whom in a circle, and which builds stay worth picking.

In a matrix, row i and column j has the score of i against j, from 0 to 1, and the diagonal is a half.
"""

from typing import Any, NamedTuple

import numpy as np

from trepsim.study.equilibrium import ROUNDING, maximin
from trepsim.study.statistics import Numbers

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
        cycle, first = backwards[::-1], len(backwards) - 1 - backwards.index(min(backwards))
        cycles.add((*cycle[first:], *cycle[:first]))
    return [list(cycle) for cycle in sorted(cycles, key=lambda cycle: (len(cycle), cycle))]


def shares_of(matrix: Numbers, high: Numbers) -> Shares:
    """An equilibrium is a mix that scores at least a half against every build, as it does against itself."""
    builds, mix = np.eye(len(matrix)), maximin(matrix)
    if (high[:, mix.argmax()] < EVEN - ROUNDING).sum() == len(matrix) - 1:  # one clearly beats all others
        return Shares(mix, mix, mix)
    # A build that loses to every possible equilibrium has no share in any, which narrows those in turn.
    may_play = np.ones(len(matrix), bool)
    while out := [i for i in np.flatnonzero(may_play & (mix == 0)) if _best(high[i], high, may_play) < EVEN - ROUNDING]:
        may_play[out] = False
    least, most = (np.zeros(len(matrix)) for _ in range(2))
    for i in np.flatnonzero(may_play):
        least[i], most[i] = -_best(-builds[i], high, may_play), _best(builds[i], high, may_play)
    if ((abs(matrix @ mix - EVEN) < ROUNDING) & (mix < ROUNDING)).any():  # a tie: favour none of them
        mix = np.mean([_mix_with_most(builds[i], matrix, may_play) for i in np.flatnonzero(may_play)], axis=0)
    return Shares(
        *(np.clip(some, 0, 1).round(6) + 0.0 for some in (mix, np.minimum(least, mix), np.maximum(most, mix)))
    )


def _best(gains: Numbers, scores: Numbers, may_play: Any) -> float:
    return float(gains @ _mix_with_most(gains, scores, may_play))


def _mix_with_most(gains: Numbers, scores: Numbers, may_play: Any) -> Any:
    """Of the mixes that score at least a half against every build."""
    from scipy.optimize import linprog

    count, bounds = len(gains), [(0, int(may)) for may in may_play]
    return linprog(-gains, -scores.T, np.full(count, SLACK - EVEN), np.ones((1, count)), [1], bounds).x
