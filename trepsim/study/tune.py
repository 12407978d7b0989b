"""Which settings reach a target: try many cheaply, give the nearest more fights, and confirm the best afresh."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim import limits
from trepsim.engine.workers import Workers
from trepsim.rules.rules import Source, load
from trepsim.study import statistics
from trepsim.study.answer import Answer, counted, estimate, frame, percent, settings, side
from trepsim.study.grid import Axes, Grid, Places
from trepsim.study.measures import Measures
from trepsim.study.options import SEED, Effort, fresh
from trepsim.study.sampling import workers_for
from trepsim.study.simulate import Result
from trepsim.study.values import real, whole

if TYPE_CHECKING:
    import pandas as pd

STAGES = (1_000, 4_000, 16_000, 64_000)  # the fights so far; each stage keeps a quarter of the cells
FIRST_CELLS = 1_024  # in the first stage. A larger space is searched for them
GENERATIONS, POPULATION = 40, 64
FINAL_FIGHTS = 300_000
LENGTH_WITHIN = 0.1  # of the target length


@dataclass(frozen=True)
class Target:
    win_a: float
    within: float  # percentage points of win_a
    rounds: float | None

    def bands(self) -> dict[str, tuple[float, float]]:
        """Each figure's aim, and how far off it may be."""
        length = {"mean_rounds": (self.rounds, LENGTH_WITHIN * self.rounds)} if self.rounds else {}
        return {"win_a": (self.win_a, self.within / 100), **length}

    def miss(self, columns: statistics.Columns) -> Any:
        """How far off each cell is, in allowances. Rules that stall come last."""
        squares = sum(((columns[name] - aim) / room) ** 2 for name, (aim, room) in self.bands().items())
        return np.sqrt(squares) + 1e9 * (columns["verdict"] == "stalls")

    def is_reached(self, result: Result) -> bool:
        ends = [(result[name + end], *band) for name, band in self.bands().items() for end in ("_low", "_high")]
        return result.verdict != "stalls" and all(abs(end - aim) <= room for end, aim, room in ends)


@dataclass(frozen=True)
class Candidate:
    settings: Mapping[str, Any]
    result: Result  # on a seed that the search never used
    reaches: bool  # its intervals lie wholly within the target


@dataclass(frozen=True, repr=False)
class Tuning(Answer):
    target: Target
    best: tuple[Candidate, ...]
    cells: int  # in the space
    tried: int
    fights: int  # all that it took

    @property
    def reached(self) -> bool:
        return any(candidate.reaches for candidate in self.best)

    def to_dict(self) -> dict[str, Any]:
        best = [{"settings": dict(c.settings), "reaches": c.reaches, **c.result.to_dict()} for c in self.best]
        return {"reached": self.reached, "best": best, "cells": self.cells, "tried": self.tried, "fights": self.fights}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each of the best settings, with the columns of a sweep."""
        taken = {"reaches", *self.best[0].result.figures()}
        return frame(
            {f"params.{key}" if key in taken else key: value for key, value in one.settings.items()}
            | {"reaches": one.reaches, **one.result.figures()}
            for one in self.best
        )

    def lines(self) -> list[str]:
        target, first = self.target, self.best[0]
        winner, *others = {side(candidate.result.rules, "a") for candidate in self.best}
        aim = f"{'side a' if others else winner} winning {100 * target.win_a:g}% ± {target.within:g} points"
        aim += f", in {target.rounds:g} rounds ± {LENGTH_WITHIN:.0%}" if target.rounds else ""
        lines = [f"{settings(first.settings)} reaches the target of {aim}."]
        if not self.reached:
            scope = "No setting" if self.tried == self.cells else "No setting that was tried"
            lines = [f"{scope} clearly reaches the target of {aim}. These come nearest."]
        for candidate in self.best:
            result = candidate.result
            figures = f"wins {percent(result)}, {estimate(result, 'mean_rounds')} rounds"
            note = "stalls" if result.verdict == "stalls" else "on target" if candidate.reaches else "not on target"
            lines.append(f"  {settings(candidate.settings)}: {figures}, {note}")
        search = f"Tried {self.tried:,} of {counted(self.cells, 'setting')} in {self.fights:,} fights"
        return [*lines, f"{search}. These figures are from a fresh seed, {first.result.effort.seed}."]


def tune(
    rules: Source,
    axes: Axes | None = None,
    win_a: float = 0.5,
    rounds: float | None = None,
    *,
    within: float = 2.5,
    best: int = 5,
    seed: int = SEED,
    workers: int | None = None,
) -> Tuning:
    """Search the axes, by default the `[grid]`, for a win share from 0 to 1 and, if given, a mean length."""
    length = None if rounds is None else real("rounds", rounds, 1, limits.ROUNDS)
    win_a = real("the target, a share such as 0.7 or --win 70%,", win_a, 0, 1)
    target = Target(win_a, real("within", within, 0.01, 50), length)
    grid, best = Grid(load(rules), axes, most_cells=np.inf), whole("best", best, 1, 100)
    effort = Effort.of(FINAL_FIGHTS, {"seed": seed, "workers": workers})
    final = replace(effort, seed=fresh(effort.seed))
    searching = GENERATIONS * POPULATION if grid.size > FIRST_CELLS else 0
    with workers_for(
        effort, (searching + 4 * min(grid.size, FIRST_CELLS)) * STAGES[0] + best * FINAL_FIGHTS
    ) as started:
        search = _Search(grid, target, started, effort)
        places = search.nearest(best)
        columns = search.results(places, search.fight(places, range(FINAL_FIGHTS), final.seed))

    candidates = []
    for row in np.argsort(target.miss(columns), kind="stable"):
        chosen = grid.settings(places[row])
        result = Result.of(grid.rules.tweak(chosen), final, columns, row)
        candidates.append(Candidate(chosen, result, target.is_reached(result)))
    return Tuning(
        target, tuple(sorted(candidates, key=lambda c: not c.reaches)), grid.size, len(search.tried), search.fights
    )


class _Search:
    def __init__(self, grid: Grid, target: Target, workers: Workers, effort: Effort):
        self.grid, self.target, self.workers, self.effort = grid, target, workers, effort
        self.tried: dict[tuple[int, ...], Any] = {}  # each one's totals in the first stage, by its places
        self.fights = 0

    def nearest(self, count: int) -> Places:
        if self.grid.size <= FIRST_CELLS:
            self.first_stage(self.grid.places(range(self.grid.size)))
        else:
            self.explore()
        places, totals = np.array(list(self.tried)), np.array(list(self.tried.values()))
        for done, wanted in pairwise(STAGES):
            kept = np.argsort(self.miss(places, totals), kind="stable")[
                : max(2 * count, min(len(places), FIRST_CELLS) // 4)
            ]
            places = places[kept]
            totals = totals[kept] + self.fight(places, range(done, wanted), self.effort.seed)
        return places[np.argsort(self.miss(places, totals), kind="stable")[:count]]

    def fight(self, places: Places, fights: range, seed: int) -> Any:
        self.fights += len(places) * len(fights)
        return self.workers.tally(self.grid.cells(places), seed, fights)

    def results(self, places: Places, totals: Any) -> statistics.Columns:
        return Measures(self.grid.cells(places)).summarise(totals, self.effort.tolerance)

    def miss(self, places: Places, totals: Any) -> Any:
        return self.target.miss(self.results(places, totals))

    def first_stage(self, places: Places) -> Any:
        keys = list(map(tuple, places.tolist()))
        if new := [key for key in dict.fromkeys(keys) if key not in self.tried]:
            self.tried.update(zip(new, self.fight(np.array(new), range(STAGES[0]), self.effort.seed), strict=True))
        return self.miss(places, np.array([self.tried[key] for key in keys]))

    def explore(self) -> None:
        """Search a large space. Every cell fights with the same dice, so the search sees no noise to chase."""
        from scipy.optimize import differential_evolution

        shape, random = self.grid.shape, np.random.default_rng(self.effort.seed)
        differential_evolution(
            lambda columns: self.first_stage(columns.T.round().astype(np.intp)),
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
