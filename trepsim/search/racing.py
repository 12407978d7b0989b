"""Finding the best of many rule sets: all get a few fights on the same dice, and only the promising get more."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from trepsim.arguments.options import Effort
from trepsim.engine.workers import Workers
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import totals_of, work
from trepsim.estimates.statistics import Numbers
from trepsim.search.grid import Places

GROWTH = 4  # each stage has so many times the fights, and so many times fewer entrants
FEWEST_FIGHTS = 250
Judge = Callable[[Places, int], tuple[Any, Any, Any]]  # from entrants and a stage, their merits with intervals


def stages_up_to(effort: Effort, fewest: int = FEWEST_FIGHTS) -> list[int]:
    """The fights that an entrant has had by the end of each stage. An exact answer takes one stage."""
    stages = [work(effort)]
    while stages[0] >= GROWTH * fewest:
        stages.insert(0, stages[0] // GROWTH)
    return stages


class Ledger:
    """The totals of some rule sets at each stage, so that no fight is run twice. They go by their places in a grid."""

    def __init__(self, mixes: Callable[[Places], list[Mix]], effort: Effort, workers: Workers, stages: Sequence[int]):
        self.mixes = mixes
        self.effort = effort
        self.workers = workers
        self.stages = stages
        self.known: list[dict[tuple[int, ...], Numbers]] = [{} for _ in stages]
        self.fights = 0

    def totals(self, places: Places, stage: int) -> Numbers:
        """A row of totals for each place, over all the fights up to the end of a stage."""
        keys = list(map(tuple, places.tolist()))
        known = self.known[stage]
        new = [key for key in dict.fromkeys(keys) if key not in known]
        if new:
            known.update(zip(new, self._fight(np.array(new, np.intp).reshape(len(new), -1), stage), strict=True))
        return np.array([known[key] for key in keys])

    def _fight(self, places: Places, stage: int) -> Numbers:
        before = self.totals(places, stage - 1) if stage else 0
        fights = range(self.stages[stage - 1] if stage else 0, self.stages[stage])
        if not self.effort.exact:
            self.fights += len(places) * len(fights)
        return before + totals_of(self.mixes(places), self.effort, self.workers, fights)

    @property
    def tried(self) -> list[tuple[int, ...]]:
        return list(self.known[0])


def race(entrants: Places, judge: Judge, stages: int, spared: int, ranks: bool = False) -> Places:
    """The entrants that are left at the end, best first.

    A stage keeps a quarter, or else `spared`. Unless the `ranks` below the first are wanted too, it also drops any
    whose interval lies below the leader's.
    """
    for stage in range(stages):
        if len(entrants) == 1:
            break
        merit, low, high = judge(entrants, stage)
        kept = np.argsort(-merit, kind="stable")[: max(spared, len(entrants) // GROWTH)]
        if not ranks:
            kept = kept[high[kept] >= low[kept[0]]]
        entrants = entrants[kept]
    return entrants
