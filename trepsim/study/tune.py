"""Which settings reach a target: try many cheaply, give the nearest more fights, and confirm the best afresh."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.engine.workers import Workers
from trepsim.rules.rules import Source, load
from trepsim.study.aims import Target, target_of
from trepsim.study.answer import Answer, counted, estimate, frame, percent, settings, side
from trepsim.study.equilibrium import ROUNDING
from trepsim.study.grid import Axes, Grid, Places
from trepsim.study.measures import Measures
from trepsim.study.mixes import Mix
from trepsim.study.options import SEED, Effort, fresh, manner
from trepsim.study.play import played_in
from trepsim.study.racing import Ledger, race, stages_up_to
from trepsim.study.sampling import results_of, work, workers_for
from trepsim.study.simulate import Result
from trepsim.study.values import whole

if TYPE_CHECKING:
    import pandas as pd

FIRST_FIGHTS, SEARCH_FIGHTS, FINAL_FIGHTS = 1_000, 64_000, 300_000
CHOOSING_FIGHTS = 4_000  # with best play, to find each cell's equilibrium until it is among the finalists
FIRST_CELLS = 1_024  # in the first stage. A larger space is searched for them
GENERATIONS, POPULATION = 40, 64
USUAL = ("win_a", "mean_rounds")  # the figures that are always shown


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
        lines = [self._headline()]
        for candidate in self.best:
            result = candidate.result
            own = [f"{name} {result.measures[name]}" for name in self.target.names() if name not in USUAL]
            figures = [*own, f"wins {percent(result)}", f"{estimate(result, 'mean_rounds')} rounds"]
            note = "stalls" if result.verdict == "stalls" else "on target" if candidate.reaches else "not on target"
            figures += [note] if self.target.bands or not candidate.reaches else []
            lines.append(f"  {settings(candidate.settings)}: {', '.join(figures)}")
            lines += [f"    {line}" for line in result.choices.lines(result.rules)[:2]] if result.choices else []
        effort, search = self.best[0].result.effort, f"Tried {self.tried:,} of {counted(self.cells, 'setting')}"
        fresh_seed = f" in {self.fights:,} fights. These figures are from a fresh seed, {effort.seed}."
        return [*lines, search + (", solved exactly." if effort.exact else fresh_seed)]

    def _headline(self) -> str:
        first = self.best[0]
        winner, *others = {side(candidate.result.rules, "a") for candidate in self.best}
        bands, wishes = self.target.in_words("side a" if others else winner)
        play, tried = manner(first.result.effort), "" if self.tried == self.cells else " that was tried"
        if not self.reached:
            missed = f"clearly reaches the target of {bands}" if bands else "keeps fights from stalling"
            return f"No setting{tried} {missed}{play}. These come nearest."
        if not wishes:
            return f"{settings(first.settings)} reaches the target of {bands}{play}."
        among = f" that reaches the target of {bands}" if bands else ""
        best = "is the best balance of" if len(self.target.wishes) > 1 else "gives"
        return f"{settings(first.settings)} {best} {wishes} of any setting{tried}{among}{play}{self._ties()}."

    def _ties(self) -> str:
        first, *others = (candidate.result for candidate in self.best if candidate.reaches)

        def is_level(other: Result, name: str) -> bool:
            lows, highs = ([one[name + end] for one in (first, other)] for end in ("_low", "_high"))
            return bool(max(lows) <= min(highs) + ROUNDING)

        if not any(all(is_level(other, name) for name in self.target.wishes) for other in others):
            return ""
        return ", though others tie with it" if first.effort.exact else ", though others can't be told from it"


def tune(
    rules: Source,
    axes: Axes | None = None,
    win_a: float | None = None,
    rounds: float | None = None,
    *,
    aim: Mapping[str, float | str] | None = None,
    most: Sequence[str] = (),
    least: Sequence[str] = (),
    within: float | None = None,
    best: int = 5,
    exact: bool = False,
    play: str = "scripted",
    seed: int = SEED,
    workers: int | None = None,
) -> Tuning:
    """Search the axes, by default the `[grid]`, for settings that reach each `aim`, such as `{"a_death": 0.1}`.

    Among those, it raises the figures in `most` and lowers those in `least`. `win_a` and `rounds` are short for
    two aims. With no `aim`, `most` or `least`, `win_a` is 0.5. A share has to be `within` so many percentage
    points of its aim: by default 2.5, and less for an aim near 0% or 100%.
    """
    grid, best = Grid(load(rules), axes, most_cells=np.inf), whole("best", best, 1, 100)
    target = target_of(grid, win_a, rounds, aim or {}, most, least, within)
    effort = Effort.of(
        None if exact else FINAL_FIGHTS, {"exact": exact, "play": play, "seed": seed, "workers": workers}
    )
    final, exploring = replace(effort, seed=fresh(effort.seed)), GENERATIONS * POPULATION * (grid.size > FIRST_CELLS)
    cells = exploring + min(grid.size, FIRST_CELLS)
    with workers_for(effort, (cells if exact else 4 * cells * FIRST_FIGHTS) + best * work(final)) as started:
        search = _Search(grid, target, started, effort)
        places = search.nearest(best)
        mixes = played_in(grid, replace(final, fights=SEARCH_FIGHTS), started, places)
        columns = results_of(mixes, final, started)

    candidates = []
    for row in np.argsort(target.miss(columns), kind="stable"):
        chosen = grid.settings(places[row])
        result = Result.of(grid.rules.tweak(chosen), final, mixes[row], columns, row)
        candidates.append(Candidate(chosen, result, target.is_reached(result)))
    fights = search.ledger.fights + len(places) * FINAL_FIGHTS * (not exact)
    ranked = tuple(sorted(candidates, key=lambda candidate: not candidate.reaches))
    return Tuning(target, ranked, grid.size, len(search.ledger.tried), fights)


class _Search:
    def __init__(self, grid: Grid, target: Target, workers: Workers, effort: Effort):
        self.grid, self.target, self.workers, self.effort = grid, target, workers, effort
        stages = stages_up_to(replace(effort, fights=SEARCH_FIGHTS), FIRST_FIGHTS)
        self.ledger, self.played = Ledger(self.mixes, effort, workers, stages), dict[tuple[int, ...], Mix]()

    def nearest(self, count: int) -> Places:
        if self.grid.size <= FIRST_CELLS:
            self.miss(self.grid.places(range(self.grid.size)), 0)
        else:
            self.explore()
        tried = np.array(self.ledger.tried)
        entrants = tried[np.argsort(self.miss(tried, 0), kind="stable")[:FIRST_CELLS]]

        def judge(places: Places, stage: int) -> tuple[Any, Any, Any]:
            merit = -self.miss(places, stage)
            return merit, merit, merit

        return race(entrants, judge, len(self.ledger.stages), spared=2 * count, ranks=True)[:count]

    def mixes(self, places: Places) -> list[Mix]:
        keys = list(map(tuple, places.tolist()))
        if new := [key for key in dict.fromkeys(keys) if key not in self.played]:
            choosing = replace(self.effort, fights=CHOOSING_FIGHTS)
            self.played.update(zip(new, played_in(self.grid, choosing, self.workers, np.array(new)), strict=True))
        return [self.played[key] for key in keys]

    def miss(self, places: Places, stage: int) -> Any:
        totals, effort = self.ledger.totals(places, stage), self.effort
        return self.target.miss(Measures(self.mixes(places)).summarise(totals, effort.tolerance, exact=effort.exact))

    def explore(self) -> None:
        """Search a large space. Every cell fights with the same dice, so the search sees no noise to chase."""
        from scipy.optimize import differential_evolution

        shape, random = self.grid.shape, np.random.default_rng(self.effort.seed)
        differential_evolution(
            lambda columns: self.miss(columns.T.round().astype(np.intp), 0),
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
