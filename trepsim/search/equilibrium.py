"""Where neither side gains by choosing otherwise, in a game whose payoffs have to be fought for.

What one side gains, the other loses. A **pick** is a row of numbers that stands for one of a side's choices.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from trepsim.errors import TrepsimError
from trepsim.estimates import statistics
from trepsim.estimates.statistics import Numbers
from trepsim.search.grid import Places
from trepsim.search.racing import race
from trepsim.search.stakes import Merit, Stakes, Wins

ROUNDING = 1e-7  # what the exact solver and the linear programs can be off by
SLIGHT = 0.3  # standard errors. A smaller gain is no reason to change
MOST_REPLIES = 100  # to be added, before a search gives up
SPARED = 8  # in a race
SHORTLIST = 256


class Strategy(NamedTuple):
    """Some of a side's picks, and the share of fights in which it plays each."""

    picks: Places
    shares: Numbers

    @classmethod
    def pure(cls, pick: Sequence[int]) -> Strategy:
        return cls(np.array([pick], np.intp), np.ones(1))

    def in_use(self) -> Strategy:
        """Without the picks that have no share, and the likeliest first."""
        used = np.count_nonzero(self.shares > ROUNDING)
        order = np.argsort(-self.shares, kind="stable")[:used]
        return Strategy(self.picks[order], self.shares[order] / self.shares[order].sum())


def maximin(payoffs: Numbers) -> Any:
    """The shares of the rows that do best against the worst column."""
    rows, columns = payoffs.shape
    safest = payoffs.min(axis=1).argmax()
    if payoffs[safest].min() >= payoffs.max(axis=0).min():  # one row will do, and scipy is slow to import
        return (np.arange(rows) == safest) * 1.0
    from scipy.optimize import linprog

    # The unknowns are the shares, and then a payoff that no column can hold them below.
    solution = linprog(
        c=[0] * rows + [-1],
        A_ub=np.c_[-payoffs.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    return np.maximum(solution.x[:-1], 0)


@dataclass(frozen=True)
class Contest:
    """A game between two sides, numbered 0 and 1, that can be asked how any of their picks do against each other."""

    # From picks of a, picks of b and a stage: the two averages that the stakes go by, each as a matrix.
    outcomes: Callable[[Places, Places, int], Numbers]
    # From a side and the picks that it has in use: those to try instead, with its own first.
    rivals: Callable[[int, Places], Places]
    stages: Sequence[int]
    is_exact: bool
    stakes: Stakes = field(default_factory=Wins)
    is_symmetric: bool = False
    shortlists: Sequence[dict[tuple[int, ...], None]] = field(default_factory=lambda: [{}, {}])

    def equilibrium(self, a: Strategy, b: Strategy) -> tuple[Strategy, Strategy]:
        """Both strategies, from a first guess at each. It is sought on fewer fights first, where errors are cheap."""
        last = len(self.stages) - 1
        for stage in sorted({max(0, last - 2), last}):
            a, b = self._settle(a.picks, b.picks, stage)
        return a, b

    def payoffs(self, side: int, other: Strategy, picks: Places, stage: int) -> Merit:
        """What each of a side's picks gets against the other's strategy."""
        z = 0 if self.is_exact else statistics.Z
        return self.stakes.merit(self._against(side, other, picks, stage), side, self.stages[stage], z)

    def _against(self, side: int, other: Strategy, picks: Places, stage: int) -> Numbers:
        if side == 0:
            return self.outcomes(picks, other.picks, stage) @ other.shares
        return other.shares @ self.outcomes(other.picks, picks, stage)

    def _settle(self, rows: Places, columns: Places, stage: int) -> tuple[Strategy, Strategy]:
        """The double oracle: solve the game among a few picks, and add best replies until neither side has one."""
        for _ in range(MOST_REPLIES):
            a, b = self._among(rows, columns, stage)
            for is_thorough in (False, True):
                more_rows = self._improved(rows, 0, a, b, stage, is_thorough)
                more_columns = more_rows if self.is_symmetric else self._improved(columns, 1, b, a, stage, is_thorough)
                if len(more_rows) > len(rows) or len(more_columns) > len(columns):
                    break
            else:
                return a, b
            rows = more_rows
            columns = more_columns
        raise TrepsimError(f"after {MOST_REPLIES} replies, each still has a better answer. Offer fewer choices")

    def _among(self, rows: Places, columns: Places, stage: int) -> tuple[Strategy, Strategy]:
        """The equilibrium of the smaller game in which the sides have only these picks."""
        if len(rows) == len(columns) == 1:
            return Strategy.pure(rows[0]), Strategy.pure(columns[0])
        payoffs = self.stakes.payoff(self.outcomes(rows, columns, stage))
        a = Strategy(rows, maximin(payoffs)).in_use()
        b = a if self.is_symmetric else Strategy(columns, maximin(-payoffs.T)).in_use()
        return a, b

    def _entrants(self, side: int, own: Strategy, other: Strategy, is_thorough: bool) -> Places:
        """The picks to race for a best reply. Of many, those that did well before are tried first, beside a sample."""
        rivals = self.rivals(side, own.picks)
        shortlist = self.shortlists[side]
        if len(rivals) <= SHORTLIST:
            return rivals
        if is_thorough:
            best = np.argsort(-self.payoffs(side, other, rivals, 0).value, kind="stable")[:SHORTLIST]
            shortlist |= dict.fromkeys(map(tuple, rivals[best].tolist()))
            return rivals
        sample = rivals[np.random.default_rng(0).choice(len(rivals), SHORTLIST, replace=False)]
        return distinct_picks([*own.picks.tolist(), *shortlist, *sample.tolist()])

    def _improved(
        self, picks: Places, side: int, own: Strategy, other: Strategy, stage: int, is_thorough: bool
    ) -> Places:
        """The picks, with the side's best reply if that gains anything."""
        judge = partial(self.payoffs, side, other)
        reply = race(self._entrants(side, own, other, is_thorough), judge, stage + 1, SPARED)[:1]
        if (picks == reply).all(axis=1).any():
            return picks
        gain = judge(reply, stage).value[0] - judge(own.picks, stage).value @ own.shares
        error = self.stakes.spread(self._against(side, other, own.picks, stage)) / self.stages[stage] ** 0.5
        slight = ROUNDING if self.is_exact else max(ROUNDING, SLIGHT * error)
        return np.r_[picks, reply] if gain > slight else picks


def distinct_picks(picks: Sequence[Sequence[int]]) -> Places:
    """Each pick once, in the order in which they first come."""
    distinct = list(dict.fromkeys(map(tuple, picks)))
    return np.array(distinct, np.intp).reshape(len(distinct), -1)


def pairs_of(rows: Places, columns: Places) -> tuple[Places, Places]:
    """Each row beside each column, with the columns changing fastest."""
    return np.repeat(rows, len(columns), axis=0), np.tile(columns, (len(rows), 1))
