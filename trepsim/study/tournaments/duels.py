"""Every build against every other, from both seats."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from trepsim.engine.workers import Workers
from trepsim.rules.rules import Rules
from trepsim.study import statistics
from trepsim.study.equilibrium import Contest, Strategy, pairs_of
from trepsim.study.grid import Grid, Places
from trepsim.study.options import Effort, fresh, searching
from trepsim.study.play import played_in
from trepsim.study.racing import Ledger, race, stages_up_to
from trepsim.study.sampling import work
from trepsim.study.stakes import Merit
from trepsim.study.statistics import Columns, Numbers
from trepsim.study.tournaments.answers import Tournament
from trepsim.study.tournaments.builds import Builds

EVERY_PAIR = 40  # with more builds than this, only the finalists all meet
FINALISTS = 12
FIRST_FIGHTS = 100  # from each seat, in the search for them


def duels(rules: Rules, builds: Builds, over: Mapping[str, Any], effort: Effort, workers: Workers) -> list[Tournament]:
    """A tournament for each cell of the axes `over`."""
    dropped = dict.fromkeys(["measures", "promises", "choices"], False)  # which are about the file's own two sides
    duel = dropped | {"matchup": {"a": builds.like, "b": builds.like, "then": []}}
    seated, a = builds.seated(rules.tweak(duel), "a", lambda name: [name])
    seated, b = builds.seated(seated, "b", lambda name: [name])
    grid = Grid(seated, {**over, **a, **b}, most_cells=math.inf)
    cells, everyone = list(np.ndindex(grid.shape[: len(over)])), np.arange(len(builds.names))[:, None]
    final = _Meetings(grid, builds, effort, workers)
    if is_small := len(everyone) <= EVERY_PAIR:
        final.fight_all(cells, everyone)
    tournaments = []
    for cell in cells:
        finalists, field = (everyone, None) if is_small else _qualify(grid, builds, cell, effort, workers)
        names, outcomes = [builds.names[i] for i in finalists[:, 0]], final.outcomes(cell, finalists, finalists, 0)
        tournaments.append(Tournament.of(rules, effort, names, outcomes, final.stages[0], field))
    return tournaments


class _Meetings:
    """The two seats have different dice, so that all of a pair's fights are independent."""

    def __init__(self, grid: Grid, builds: Builds, effort: Effort, workers: Workers, in_stages: bool = False):
        half = replace(effort, fights=-(-work(effort) // 2), precision=None, adaptive=False)
        stages, mixes = (
            stages_up_to(half, FIRST_FIGHTS) if in_stages else [work(half)],
            partial(played_in, grid, half, workers),
        )
        self.seats = [
            Ledger(mixes, replace(half, seed=seed), workers, stages) for seed in (half.seed, fresh(half.seed))
        ]
        self.builds, self.stages = builds, [2 * fights for fights in stages]

    def fight_all(self, cells: Sequence[Sequence[int]], builds: Places) -> None:
        """Each pair in all cells before the next pair, while its programs are at hand."""
        pairs = builds[np.transpose(np.triu_indices(len(builds), 1)), 0]
        pairs, places = pairs_of(pairs, np.array(cells, np.intp).reshape(len(cells), -1))
        self._totals(places, pairs, 0)

    def outcomes(self, cell: Sequence[int], rows: Places, columns: Places, stage: int) -> Numbers:
        """The shares of their fights that each row wins, loses and leaves unresolved against each column."""
        pairs, shares = np.hstack(pairs_of(rows, columns)), np.zeros((len(rows) * len(columns), 3))
        if (differ := pairs[:, 0] != pairs[:, 1]).any():
            cells = np.tile(np.array(cell, np.intp), (differ.sum(), 1))
            (_, won, lost, stalled), (_, also_lost, also_won, also_stalled) = self._totals(
                cells, np.sort(pairs[differ]), stage
            )
            shares[differ] = np.c_[won + also_won, lost + also_lost, stalled + also_stalled] / self.stages[stage]
        is_reversed = pairs[:, 0] > pairs[:, 1]
        shares[is_reversed] = shares[is_reversed][:, [1, 0, 2]]
        return shares.T.reshape(3, len(rows), len(columns))

    def _totals(self, cells: Places, pairs: Places, stage: int) -> list[Numbers]:
        first, second = self.builds.places[pairs[:, 0]], self.builds.places[pairs[:, 1]]
        places = np.c_[cells, first, second], np.c_[cells, second, first]
        return [seat.totals(some, stage)[:, :4].T for seat, some in zip(self.seats, places, strict=True)]


def _qualify(
    grid: Grid, builds: Builds, cell: Sequence[int], effort: Effort, workers: Workers
) -> tuple[Places, Columns]:
    """The builds in the whole field's equilibrium and their nearest rivals; and every build's score against it."""
    meetings = _Meetings(grid, builds, searching(effort), workers, in_stages=True)
    everyone, start = np.arange(len(builds.names))[:, None], Strategy.pure([len(builds.names) // 2])
    contest = Contest(
        lambda rows, columns, stage: meetings.outcomes(cell, rows, columns, stage)[:2],
        lambda _, own: np.r_[own, np.delete(everyone, own[:, 0], axis=0)],
        meetings.stages,
        effort.exact,
        is_symmetric=True,
    )
    best, _ = contest.equilibrium(start, start)
    scores, reached = np.zeros((3, len(everyone))), np.zeros(len(everyone), int)

    def judge(picks: Places, stage: int) -> Merit:
        edges = contest.payoffs(0, best, picks, stage)
        scores[:, picks[:, 0]], reached[picks[:, 0]] = (1 + np.array(edges)) / 2, stage
        return edges

    race(everyone, judge, len(meetings.stages), spared=4 * FINALISTS, ranks=True)
    order = np.lexsort([-scores[0], -reached]).tolist()
    finalists = list(dict.fromkeys([*best.picks[:, 0].tolist(), *order]))[: max(FINALISTS, len(best.picks) + 2)]
    return everyone[finalists], {"build": np.array(builds.names), **statistics.named("score", scores)}
