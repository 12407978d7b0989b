"""Every build against every other, from both seats."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from trepsim.arguments.options import Effort, fresh, searching
from trepsim.engine.totals import OUTCOMES
from trepsim.engine.workers import Workers
from trepsim.estimates import statistics
from trepsim.estimates.sampling import work
from trepsim.estimates.statistics import Columns, Numbers
from trepsim.rules.rules import Rules
from trepsim.search.equilibrium import Contest, Strategy, pairs_of
from trepsim.search.grid import Grid, Places
from trepsim.search.play import played_in
from trepsim.search.racing import Ledger, race, stages_up_to
from trepsim.search.stakes import Merit
from trepsim.search.tournaments.builds import Builds, new_fighter

EVERY_PAIR = 40  # with more builds than this, only the finalists all meet
FINALISTS = 12
FIRST_FIGHTS = 100  # from each seat, in the search for them
COUNTED = [OUTCOMES.index(outcome) for outcome in ("a", "b", "unresolved")]  # in a row of totals
FROM_THE_OTHER_SIDE = [1, 0, 2]  # wins and losses change places


class Outcomes(NamedTuple):
    """The shares of their fights that some builds win, lose and leave unresolved, each a row against each column."""

    wins: Numbers
    losses: Numbers
    unresolved: Numbers


class RoundRobin(NamedTuple):
    """What came of some builds all meeting each other."""

    names: list[str]
    outcomes: Outcomes
    fights: int  # for each pair
    entered: Columns | None  # every build's score against the equilibrium, where `names` has only the finalists


def round_robins(
    rules: Rules, builds: Builds, over: Mapping[str, Any], effort: Effort, workers: Workers
) -> list[RoundRobin]:
    """A round robin for each cell of the axes `over`. Of many builds, only the finalists are in it."""
    grid = _grid_of_duels(rules, builds, over)
    cells = list(np.ndindex(grid.shape[: len(over)]))
    everyone = np.arange(len(builds.names))[:, None]
    is_small = len(everyone) <= EVERY_PAIR
    final = _Meetings(grid, builds, effort, workers)
    if is_small:
        final.fight_all(cells, everyone)
    found = []
    for cell in cells:
        finalists, entered = (everyone, None) if is_small else _qualify(grid, builds, cell, effort, workers)
        names = [builds.names[build] for build in finalists[:, 0]]
        found.append(RoundRobin(names, final.outcomes(cell, finalists, finalists, 0), final.stages[0], entered))
    return found


def _grid_of_duels(rules: Rules, builds: Builds, over: Mapping[str, Any]) -> Grid:
    """Its axes are `over`, then those that say which build is side a, and then side b's."""
    dropped = dict.fromkeys(["measures", "promises", "choices"], False)  # which are about the file's own two sides
    rules = rules.tweak(dropped | {"matchup": {"a": builds.like, "b": builds.like, "then": []}})
    axes = dict(over)
    for side in "ab":
        if builds.columns:
            name = new_fighter(rules, f"build_{side}")
            rules = rules.tweak({f"fighters.{name}.like": builds.like, f"matchup.{side}": [name]})
            axes |= builds.axes_for(name)
        else:
            axes[f"matchup.{side}"] = [[name] for name in builds.names]
    return Grid(rules, axes, most_cells=math.inf)


class _Meetings:
    """Duels between pairs of builds. The two seats have different dice, so that all a pair's fights are independent."""

    def __init__(self, grid: Grid, builds: Builds, effort: Effort, workers: Workers, in_stages: bool = False):
        half = replace(effort, fights=math.ceil(work(effort) / 2), precision=None, adaptive=False)
        stages = stages_up_to(half, FIRST_FIGHTS) if in_stages else [work(half)]
        mixes = partial(played_in, grid, half, workers)
        self.in_order = Ledger(mixes, half, workers, stages)  # with the earlier build as side a
        self.swapped = Ledger(mixes, replace(half, seed=fresh(half.seed)), workers, stages)
        self.builds = builds
        self.stages = [2 * fights for fights in stages]

    def fight_all(self, cells: Sequence[Sequence[int]], builds: Places) -> None:
        """Each pair in all cells before the next pair, while its programs are at hand."""
        pairs = builds[np.transpose(np.triu_indices(len(builds), 1)), 0]
        pairs, places = pairs_of(pairs, np.array(cells, np.intp).reshape(len(cells), -1))
        self._counts(places, pairs, 0)

    def outcomes(self, cell: Sequence[int], rows: Places, columns: Places, stage: int) -> Outcomes:
        pairs = np.hstack(pairs_of(rows, columns))
        shares = np.zeros((len(pairs), len(Outcomes._fields)))
        differ = pairs[:, 0] != pairs[:, 1]
        if differ.any():
            cells = np.tile(np.array(cell, np.intp), (differ.sum(), 1))
            shares[differ] = self._counts(cells, np.sort(pairs[differ]), stage) / self.stages[stage]
        is_reversed = pairs[:, 0] > pairs[:, 1]
        shares[is_reversed] = shares[is_reversed][:, FROM_THE_OTHER_SIDE]
        return Outcomes(*shares.T.reshape(-1, len(rows), len(columns)))

    def _counts(self, cells: Places, pairs: Places, stage: int) -> Numbers:
        """For each pair, the fights that its first build wins, loses and leaves unresolved, from both seats."""
        first = self.builds.places[pairs[:, 0]]
        second = self.builds.places[pairs[:, 1]]
        as_side_a = self.in_order.totals(np.c_[cells, first, second], stage)[:, COUNTED]
        as_side_b = self.swapped.totals(np.c_[cells, second, first], stage)[:, COUNTED]
        return as_side_a + as_side_b[:, FROM_THE_OTHER_SIDE]


def _qualify(
    grid: Grid, builds: Builds, cell: Sequence[int], effort: Effort, workers: Workers
) -> tuple[Places, Columns]:
    """The builds in the whole field's equilibrium and their nearest rivals; and every build's score against it."""
    meetings = _Meetings(grid, builds, searching(effort), workers, in_stages=True)
    everyone = np.arange(len(builds.names))[:, None]

    def outcomes(rows: Places, columns: Places, stage: int) -> Numbers:
        found = meetings.outcomes(cell, rows, columns, stage)
        return np.array([found.wins, found.losses])

    def rivals(_: int, own: Places) -> Places:
        return np.concatenate([own, np.delete(everyone, own[:, 0], axis=0)])

    contest = Contest(outcomes, rivals, meetings.stages, effort.exact, is_symmetric=True)
    start = Strategy.pure([len(everyone) // 2])
    best, _ = contest.equilibrium(start, start)
    scores = np.zeros((len(Merit._fields), len(everyone)))
    reached = np.zeros(len(everyone), int)  # the last stage that each was in

    def judge(picks: Places, stage: int) -> Merit:
        edges = contest.payoffs(0, best, picks, stage)
        scores[:, picks[:, 0]] = (1 + np.array(edges)) / 2
        reached[picks[:, 0]] = stage
        return edges

    race(everyone, judge, len(meetings.stages), spared=4 * FINALISTS, ranks=True)
    by_merit = np.lexsort([-scores[0], -reached]).tolist()
    in_order = list(dict.fromkeys([*best.picks[:, 0].tolist(), *by_merit]))
    finalists = in_order[: max(FINALISTS, len(best.picks) + 2)]
    return everyone[finalists], {"build": np.array(builds.names), **statistics.named("score", scores)}
