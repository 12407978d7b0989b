"""Searching a grid for the settings nearest to a target: try many cheaply, and give the nearest more fights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from trepsim.arguments.options import Effort
from trepsim.engine.workers import Workers
from trepsim.estimates.difficulty import depth_in
from trepsim.estimates.measures import Measures
from trepsim.estimates.mixes import Mix
from trepsim.estimates.statistics import Columns, Numbers, rows_of
from trepsim.search.aims import MEAN_WITHIN, SHARE_WITHIN, Target
from trepsim.search.grid import Grid, Places
from trepsim.search.play import played_in
from trepsim.search.racing import Ledger, race, stages_up_to

FIRST_FIGHTS = 1_000  # for each cell in the first stage
SEARCH_FIGHTS = 64_000  # and by the end of the last
CHOOSING_FIGHTS = 4_000  # with best play, to find each cell's equilibrium until it is among the finalists
FIRST_CELLS = 1_024  # in the first stage. A larger space is explored for them, by differential evolution
GENERATIONS = 40
POPULATION = 64
MARGIN = 0.9  # of an aim's room. Further out, a setting's interval would poke over the edge
CHANGING = 0.5  # how much the largest change counts against a setting, where being on a band's edge counts 1
# Misses that nothing else makes up for.
OFF_TARGET = 1e4
STALLS = 1e12


def miss(target: Target, grid: Grid, places: Places, mixes: Sequence[Mix], columns: Columns) -> Any:
    """How bad each cell is. Rules that stall come last, and before them those that are off target."""
    stalls = STALLS * (columns["verdict"] == "stalls")
    offs = [abs(columns[name] - aim.value) / aim.room for name, aim in target.aims.items()]
    if target.bands:
        rows = zip(mixes, rows_of(columns), strict=True)
        offs.append(_off_band(np.array([depth_in(target.bands, mix.rules, row) for mix, row in rows])))
    offs = offs or [0 * stalls]
    distance = np.sqrt(np.square(offs).sum(axis=0))
    if not target.wishes and not target.aims:  # a band is wide, so the least change that reaches it is best
        return stalls + distance + CHANGING * _sizes_of_change(grid, places)
    if not target.wishes:
        return stalls + distance
    gain = sum(way * _on_one_scale(columns[name], name in target.shares) for name, way in target.wishes.items())
    is_off_target = np.max(offs, axis=0) > MARGIN
    return stalls + np.where(is_off_target, OFF_TARGET * (1 + distance), -gain)


def _off_band(depths: Numbers) -> Numbers:
    """As for an aim, 1 is at the edge. Comfortably inside is best, and deeper is hardly worse."""
    return np.where(depths < 1, np.minimum(1 - depths, OFF_TARGET), (1 - 1 / np.maximum(depths, 1)) / 100)


def _sizes_of_change(grid: Grid, places: Places) -> Numbers:
    """How far each cell is from the rules as they stand: from 0, to about 1 for the whole length of every axis."""
    sizes = []
    for axis, (key, values) in enumerate(grid.axes.items()):
        now = grid.rules.written(key)
        if all(type(value) is int for value in (now, *values)):
            moves = abs(np.array(values) - now)
        else:
            moves = np.array([value != now for value in values])
        sizes.append(moves[places[:, axis]] / max(moves.max(), 1))
    return np.asarray(np.mean(sizes, axis=0))


def _on_one_scale(values: Numbers, is_share: bool) -> Numbers:
    """A tenth more of a mean weighs about as much as 2.5 percentage points. Near 0 a mean counts by its size."""
    return values / SHARE_WITHIN if is_share else np.arcsinh(10 * values) / MEAN_WITHIN


def work_to_search(grid: Grid, effort: Effort) -> int:
    """About what a search adds to the progress bar. Each of its four stages costs as much as the first."""
    cells = grid.size if grid.size <= FIRST_CELLS else FIRST_CELLS + GENERATIONS * POPULATION
    return cells if effort.exact else 4 * cells * FIRST_FIGHTS


class NearestSearch:
    """Its `ledger` has the cells that were tried, and the fights that they took."""

    def __init__(self, grid: Grid, target: Target, effort: Effort, workers: Workers):
        self.grid = grid
        self.target = target
        self.effort = effort
        self.workers = workers
        stages = stages_up_to(replace(effort, fights=SEARCH_FIGHTS), FIRST_FIGHTS)
        self.ledger = Ledger(self._mixes, effort, workers, stages)
        self._played: dict[tuple[int, ...], Mix] = {}

    def nearest(self, count: int) -> Places:
        """So many cells, the nearest first."""
        if self.grid.size <= FIRST_CELLS:
            self._miss(self.grid.every_place, stage=0)
        else:
            self._explore()
        tried = np.array(self.ledger.tried)
        entrants = tried[np.argsort(self._miss(tried, stage=0), kind="stable")[:FIRST_CELLS]]

        def judge(places: Places, stage: int) -> tuple[Any, Any, Any]:
            merit = -self._miss(places, stage)
            return merit, merit, merit  # with no interval, since only their ranks count

        return race(entrants, judge, len(self.ledger.stages), spared=2 * count, ranks=True)[:count]

    def _mixes(self, places: Places) -> list[Mix]:
        """How some cells are played, which is worked out once for each."""
        keys = list(map(tuple, places.tolist()))
        new = [key for key in dict.fromkeys(keys) if key not in self._played]
        if new:
            choosing = replace(self.effort, fights=CHOOSING_FIGHTS)
            mixes = played_in(self.grid, choosing, self.workers, np.array(new))
            self._played.update(zip(new, mixes, strict=True))
        return [self._played[key] for key in keys]

    def _miss(self, places: Places, stage: int) -> Any:
        totals = self.ledger.totals(places, stage)
        mixes = self._mixes(places)
        columns = Measures(mixes).summarise(totals, self.effort.tolerance, exact=self.effort.exact)
        return miss(self.target, self.grid, places, mixes, columns)

    def _explore(self) -> None:
        """Search a large space. Every cell fights with the same dice, so the search sees no noise to chase."""
        from scipy.optimize import differential_evolution

        shape = self.grid.shape
        random = np.random.default_rng(self.effort.seed)
        differential_evolution(
            lambda columns: self._miss(columns.T.round().astype(np.intp), stage=0),
            [(0, size - 1) for size in shape],
            init=random.integers(shape, size=(POPULATION, len(shape))),
            integrality=[True] * len(shape),
            maxiter=GENERATIONS,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            seed=random,
        )
