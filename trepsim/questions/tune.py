"""Which settings reach a target. The best that a search finds are confirmed on fresh dice."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trepsim.arguments.options import SEED, Effort, fresh, manner
from trepsim.arguments.values import whole
from trepsim.engine.totals import Measure, measures_of
from trepsim.estimates.difficulty import verdict_of
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Source, load
from trepsim.search.aims import MOST, Aim, Target, target_of
from trepsim.search.equilibrium import ROUNDING
from trepsim.search.grid import Axes, Grid
from trepsim.search.nearest import SEARCH_FIGHTS, NearestSearch, miss, work_to_search
from trepsim.search.play import played_in
from trepsim.words.answer import Tabular
from trepsim.words.keys import settings
from trepsim.words.numbers import counted, estimate, percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side
from trepsim.words.tables import Row, after_settings, indented

FINAL_FIGHTS = 300_000
ALWAYS_SHOWN = ("win_a", "mean_rounds")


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

    The aim `{"difficulty": "hard"}` is for one of the game's bands, or for a span such as `easy to hard`.
    Among those, it raises the figures in `most` and lowers those in `least`. `win_a` and `rounds` are short for
    two aims. With no `aim`, `most` or `least`, `win_a` is 0.5. A share has to be `within` so many percentage
    points of its aim: by default 2.5, and less for an aim near 0% or 100%.
    """
    grid = Grid(load(rules), axes, most_cells=np.inf)
    best = whole("best", best, 1, 100)
    measures = _measures_in(grid)
    target = target_of(
        grid.first, measures, win_a=win_a, rounds=rounds, aim=aim or {}, most=most, least=least, within=within
    )
    options = {"exact": exact, "play": play, "seed": seed, "workers": workers}
    effort = Effort.of(None if exact else FINAL_FIGHTS, options)
    final = replace(effort, seed=fresh(effort.seed))

    with workers_for(effort, work_to_search(grid, effort) + best * work(final)) as started:
        search = NearestSearch(grid, target, effort, started)
        places = search.nearest(best)
        mixes = played_in(grid, replace(final, fights=SEARCH_FIGHTS), started, places)
        columns = results_of(mixes, final, started)

    candidates = []
    for row in np.argsort(miss(target, grid, places, mixes, columns), kind="stable"):
        chosen = grid.settings(places[row])
        result = Result.of(grid.rules.tweak(chosen), final, mixes[row], columns, row)
        candidates.append(Candidate(chosen, result, target.is_reached(result)))
    candidates.sort(key=lambda candidate: not candidate.reaches)
    fights = 0 if exact else search.ledger.fights + len(places) * FINAL_FIGHTS
    return Tuning(target, tuple(candidates), grid.size, len(search.ledger.tried), fights)


def _measures_in(grid: Grid) -> list[Measure]:
    """The game's measures at the grid's first and last cells."""
    last = [size - 1 for size in grid.shape]
    places = np.array([[0] * len(last), last]) if grid.listed is None else grid.listed[:1]
    return [measure for cell in grid.cells(places) for measure in measures_of(cell)]


@dataclass(frozen=True)
class Candidate:
    settings: Mapping[str, Any]
    result: Result  # on a seed that the search never used
    reaches: bool  # its intervals lie wholly within the target


@dataclass(frozen=True, repr=False)
class Tuning(Tabular):
    target: Target
    best: tuple[Candidate, ...]
    cells: int  # in the space
    tried: int
    fights: int  # all that it took

    @property
    def reached(self) -> bool:
        return any(candidate.reaches for candidate in self.best)

    def to_dict(self) -> dict[str, Any]:
        best = [{"settings": dict(one.settings), "reaches": one.reaches, **one.result.to_dict()} for one in self.best]
        return {"reached": self.reached, "best": best, "cells": self.cells, "tried": self.tried, "fights": self.fights}

    def rows(self) -> Iterable[Row]:
        """A row for each of the best settings, with the columns of a sweep."""
        return (after_settings(one.settings, {"reaches": one.reaches, **one.result.figures()}) for one in self.best)

    def lines(self) -> list[str]:
        candidates = [line for candidate in self.best for line in self._candidate(candidate)]
        return [self._headline(), *candidates, self._method(), *self.best[0].result.rules.cautions]

    def _headline(self) -> str:
        first = self.best[0]
        aims = listing(self._aims())
        play = manner(first.result.effort)
        tried = "" if self.tried == self.cells else " that was tried"
        if not self.reached:
            missed = f"clearly reaches the target of {aims}" if self._aims() else "keeps fights from stalling"
            return f"No setting{tried} {missed}{play}. These come nearest."
        if not self.target.wishes and not self.target.aims:
            return f"{settings(first.settings)} reaches the target of {aims}{play}. The smallest changes come first."
        if not self.target.wishes:
            return f"{settings(first.settings)} reaches the target of {aims}{play}."
        wishes = [f"the {'most' if way == MOST else 'least'} {name}" for name, way in self.target.wishes.items()]
        gives = "is the best balance of" if len(wishes) > 1 else "gives"
        among = f" that reaches the target of {aims}" if self._aims() else ""
        return f"{settings(first.settings)} {gives} {listing(wishes)} of any setting{tried}{among}{play}{self._ties()}."

    def _aims(self) -> list[str]:
        aims = [self._aim(name, aim) for name, aim in self.target.aims.items()]
        if self.target.bands:
            aims.insert(0, f"a fight that is {listing(reversed(self.target.bands), 'or')}")
        return aims

    def _aim(self, name: str, aim: Aim) -> str:
        """Such as `a_death at 7.5% to 12.5%`."""
        low = aim.value - aim.room
        high = aim.value + aim.room
        if name in self.target.shares:
            span = f"{100 * max(low, 0):g}% to {100 * min(high, 1):g}%"
        else:
            span = f"{low:g} to {high:g}"
        if name == "win_a":
            winners = {side(candidate.result.rules, "a") for candidate in self.best}
            return f"{winners.pop() if len(winners) == 1 else 'side a'} winning {span}"
        return f"{span} rounds" if name == "mean_rounds" else f"{name} at {span}"

    def _ties(self) -> str:
        first, *others = (candidate.result for candidate in self.best if candidate.reaches)

        def overlaps(other: Result, name: str) -> bool:
            highest_low = max(first[f"{name}_low"], other[f"{name}_low"])
            lowest_high = min(first[f"{name}_high"], other[f"{name}_high"])
            return bool(highest_low <= lowest_high + ROUNDING)

        if not any(all(overlaps(other, name) for name in self.target.wishes) for other in others):
            return ""
        return ", though others tie with it" if first.effort.exact else ", though others can't be told from it"

    def _candidate(self, candidate: Candidate) -> list[str]:
        result = candidate.result
        figures = [f"{name} {result.measures[name]}" for name in self.target.names() if name not in ALWAYS_SHOWN]
        figures += [f"wins {percent(result)}", f"{estimate(result, 'mean_rounds')} rounds"]
        if result.verdict == "stalls" or result.rules.difficulty:
            figures.append(verdict_of(result.rules, result))
        if result.verdict != "stalls" and self._aims():
            figures.append("on target" if candidate.reaches else "not on target")
        plays = result.choices.lines(result.rules)[:2] if result.choices else []
        return indented([f"{settings(candidate.settings)}: {', '.join(figures)}", *indented(plays)])

    def _method(self) -> str:
        effort = self.best[0].result.effort
        tried = f"Tried {self.tried:,} of {counted(self.cells, 'setting')}"
        if effort.exact:
            return f"{tried}, solved exactly."
        return f"{tried} in {self.fights:,} fights. These figures are from a fresh seed, {effort.seed}."
