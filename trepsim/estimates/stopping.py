"""Stopping a run as soon as its answer is clear enough, without spoiling its intervals.

A run looks at its results only at numbers of fights that were fixed beforehand, and widens every interval to allow
for having looked more than once.
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trepsim.arguments.options import Effort
from trepsim.engine.progress import Progress
from trepsim.estimates.statistics import Columns, Z

FIRST_LOOK = 1_000  # fights, or a few more
# How many times as many fights each look has as the one before.
VERDICT_GROWTH = 1.5  # verdicts and paired changes settle anywhere from the first look to the last, so look often
PRECISION_GROWTH = 3.0  # only a lopsided fight can stop early, so look seldom
PRECISION_LOOKS = 3


class Schedule(NamedTuple):
    looks: list[range]  # the fights to add before each look at the results
    z: float  # which keeps the intervals of all looks at 95%

    @property
    def most_fights(self) -> int:
        return self.looks[-1].stop

    def follow(self, runs: int, look: Callable[[list[int], range], Any], progress: Progress, each: int = 1) -> None:
        """Give some runs more fights until each is settled, or has had them all.

        `look` gives some more fights to the runs that are still open, and then says of every run whether it is
        settled. A run has `each` rule sets, whose spared fights count as progress.
        """
        still_open = np.arange(runs)
        for fights in self.looks:
            is_settled = look(still_open.tolist(), fights)[still_open]
            progress.advance(each * int(is_settled.sum()) * (self.most_fights - fights.stop))
            still_open = still_open[~is_settled]
            if not len(still_open):
                return


def schedule(effort: Effort, paired: bool = False) -> Schedule:
    """When to look. In a `paired` run, `precision` is for the change in `win_a`."""
    if not effort.precision and not effort.adaptive:
        return Schedule([range(effort.fights)], Z)
    looks_often = effort.adaptive or paired
    growth = VERDICT_GROWTH if looks_often else PRECISION_GROWTH
    deviation = 100 if paired else 50  # the most that one fight can vary, in percentage points
    z = Z
    while True:  # the cap depends on z, and z on how many looks fit under the cap
        cap = math.ceil((deviation * z / effort.precision) ** 2) if effort.precision else effort.fights
        stops = _stops(cap, growth)
        if not looks_often:
            stops = stops[-PRECISION_LOOKS:]
        needed = boundary(len(stops), growth)
        if needed <= z:
            return Schedule([range(start, stop) for start, stop in pairwise([0, *stops])], z)
        z = needed


def is_precise(columns: Columns, effort: Effort) -> NDArray[np.bool_]:
    """For each row, whether `win_a` is known as closely as `precision` asks. Without that option, none is."""
    if not effort.precision:
        return np.zeros(len(columns["win_a"]), bool)
    longer_arm = np.maximum(columns["win_a_high"] - columns["win_a"], columns["win_a"] - columns["win_a_low"])
    return np.asarray(100 * longer_arm <= effort.precision)


def _stops(cap: int, growth: float) -> list[int]:
    """The number of fights so far at each look."""
    steps = max(0, math.floor(math.log(cap / FIRST_LOOK, growth)))
    return [math.ceil(cap / growth**step) for step in range(steps, -1, -1)]


@cache
def boundary(looks: int, growth: float) -> float:
    """Pocock's constant: the z that a running mean strays past at *any* of these looks 5% of the time."""
    if looks == 1:
        return Z
    low, high = Z, 4.0
    while high - low > 1e-3:
        middle = (low + high) / 2
        if _chance_of_staying_within(middle, looks, growth) > 0.95:
            high = middle
        else:
            low = middle
    return high


def _chance_of_staying_within(z: float, looks: int, growth: float) -> float:
    """Carry the density of the z-score from look to look, dropping what crosses the boundary."""
    edges = np.linspace(-z, z, 401)
    scores = (edges[1:] + edges[:-1]) / 2
    width = 2 * z / len(scores)
    kept = growth**-0.5  # the share of a z-score that the next look inherits
    fresh = 1 - 1 / growth  # the variance that its new fights add
    moves = scores[:, None] - kept * scores
    step = np.exp(-(moves**2) / (2 * fresh)) * width / math.sqrt(2 * math.pi * fresh)
    mass = np.exp(-scores * scores / 2) * width / math.sqrt(2 * math.pi)
    for _ in range(looks - 1):
        mass = step @ mass
    return float(mass.sum())
