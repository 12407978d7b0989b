"""Where neither side gains by choosing otherwise, in a game whose payoffs have to be fought for.

A side's payoff is its wins less its losses. A **pick** is a row of numbers that stands for one of its choices.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from trepsim.errors import TrepsimError
from trepsim.study import statistics
from trepsim.study.grid import Places
from trepsim.study.racing import race
from trepsim.study.statistics import Numbers

ROUNDING = 1e-7  # what the exact solver and the linear programs can be off by
SLIGHT = 0.3  # standard errors. A smaller gain is no reason to change
MOST_REPLIES = 100  # to be added, before a search gives up
SPARED = 8  # in a race
SHORTLIST = 256


class Strategy(NamedTuple):
    picks: Places
    shares: Numbers

    @classmethod
    def pure(cls, pick: Sequence[int]) -> Strategy:
        return cls(np.array([pick], np.intp), np.ones(1))

    def in_use(self) -> Strategy:
        """Without the picks that have no share, and the likeliest first."""
        order = np.argsort(-self.shares, kind="stable")[: np.count_nonzero(self.shares > ROUNDING)]
        return Strategy(self.picks[order], self.shares[order] / self.shares[order].sum())


def maximin(payoffs: Numbers) -> Any:
    """The shares of the rows that do best against the worst column."""
    rows, columns = payoffs.shape
    best = payoffs.min(axis=1).argmax()
    if payoffs[best].min() >= payoffs.max(axis=0).min():  # one row will do, and scipy is slow to import
        return (np.arange(rows) == best) * 1.0
    from scipy.optimize import linprog

    # The unknowns are the shares, and then a payoff that no column can hold them below.
    shortfalls, total = np.c_[-payoffs.T, np.ones(columns)], [[1] * rows + [0]]
    bounds = [(0, None)] * rows + [(None, None)]
    return np.maximum(linprog([0] * rows + [-1], shortfalls, np.zeros(columns), total, [1], bounds).x[:-1], 0)


@dataclass(frozen=True)
class Contest:
    # From picks of a, picks of b and a stage: the shares that a wins and loses, each as a matrix.
    outcomes: Callable[[Places, Places, int], Numbers]
    # From a side, 0 or 1, and the picks that it has in use: those to try instead, with its own first.
    rivals: Callable[[int, Places], Places]
    stages: Sequence[int]
    is_exact: bool
    is_symmetric: bool = False
    shortlists: Sequence[dict[tuple[int, ...], None]] = field(default_factory=lambda: [{}, {}])

    def equilibrium(self, a: Strategy, b: Strategy) -> tuple[Strategy, Strategy]:
        """Both strategies, from a first guess at each.

        This is the double oracle: solve the game among a few picks, add each side's best reply, and go on
        until neither has one. It does so on fewer fights first, where wrong turns are cheap.
        """
        last = len(self.stages) - 1
        for stage in sorted({max(0, last - 2), last}):
            rows, columns = a.picks, b.picks
            for _ in range(MOST_REPLIES):
                a, b = self._among(rows, columns, stage)
                for is_thorough in (False, True):
                    more_rows = more_columns = self._improved(rows, 0, a, b, stage, is_thorough)
                    if not self.is_symmetric:
                        more_columns = self._improved(columns, 1, b, a, stage, is_thorough)
                    if has_grown := len(more_rows) + len(more_columns) > len(rows) + len(columns):
                        break
                if not has_grown:
                    break
                rows, columns = more_rows, more_columns
            else:
                raise TrepsimError(f"after {MOST_REPLIES} replies, each still has a better answer. Offer fewer choices")
        return a, b

    def payoffs(self, side: int, other: Strategy, picks: Places, stage: int) -> tuple[Any, Any, Any]:
        """What each of a side's picks gets against the other's strategy, with intervals."""
        if side == 0:
            wins, losses = self.outcomes(picks, other.picks, stage) @ other.shares
        else:
            losses, wins = other.shares @ self.outcomes(other.picks, picks, stage)
        fights = self.stages[stage]
        return statistics.lead(wins * fights, losses * fights, fights, 0 if self.is_exact else statistics.Z)

    def _among(self, rows: Places, columns: Places, stage: int) -> tuple[Strategy, Strategy]:
        if len(rows) == len(columns) == 1:
            return Strategy.pure(rows[0]), Strategy.pure(columns[0])
        payoffs = np.subtract(*self.outcomes(rows, columns, stage))
        a = Strategy(rows, maximin(payoffs)).in_use()
        return a, a if self.is_symmetric else Strategy(columns, maximin(-payoffs.T)).in_use()

    def _entrants(self, side: int, own: Strategy, other: Strategy, is_thorough: bool) -> Places:
        """Of many rivals, those that have done well before are tried first, beside a sample."""
        rivals, shortlist = self.rivals(side, own.picks), self.shortlists[side]
        if len(rivals) <= SHORTLIST:
            return rivals
        if is_thorough:
            best = np.argsort(-self.payoffs(side, other, rivals, 0)[0], kind="stable")[:SHORTLIST]
            shortlist |= dict.fromkeys(map(tuple, rivals[best].tolist()))
            return rivals
        sample = rivals[np.random.default_rng(0).choice(len(rivals), SHORTLIST, replace=False)]
        return np.array(list(dict.fromkeys(map(tuple, [*own.picks.tolist(), *shortlist, *sample.tolist()]))))

    def _improved(
        self, picks: Places, side: int, own: Strategy, other: Strategy, stage: int, is_thorough: bool
    ) -> Places:
        """The picks, with the side's best reply if that gains anything."""
        judge = partial(self.payoffs, side, other)
        reply = race(self._entrants(side, own, other, is_thorough), judge, stage + 1, SPARED)[:1]
        if (picks == reply).all(axis=1).any():
            return picks
        gain = judge(reply, stage)[0][0] - judge(own.picks, stage)[0] @ own.shares
        return (
            np.r_[picks, reply] if gain > (ROUNDING if self.is_exact else SLIGHT / self.stages[stage] ** 0.5) else picks
        )


def pairs_of(rows: Places, columns: Places) -> tuple[Places, Places]:
    """Each row beside each column, with the columns changing fastest."""
    return np.repeat(rows, len(columns), axis=0), np.tile(columns, (len(rows), 1))
