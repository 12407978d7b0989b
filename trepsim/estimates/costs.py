"""Costs, fitted so that what each side adds up to predicts how a fight goes. docs/statistics.md has the reasoning."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from trepsim.estimates.statistics import Numbers

PAR = 100.0  # what a side a that is not bought from the list counts as
LEAST = 1e-4  # of its first guess, that a cost may fall to
NUDGE = 1e-6  # for finding how fast the curve changes
FAINT_PULL = 0.01  # toward the first guess. It matters only where the fights say nothing
MOST_LEVERAGE = 0.95
ROWS_AT_ONCE = 2_000


@dataclass(frozen=True)
class Scale:
    """The figure that costs are to predict."""

    figure: str
    is_share: bool
    at_par: float  # its value when the two totals are the same
    sign: int  # 1 if it rises with side b's total, and -1 if it falls
    is_armies: bool = False  # whether side a is bought from the list too

    @property
    def size(self) -> float:
        """About how large the figure is, so that errors in any figure weigh alike."""
        return 1.0 if self.is_share else abs(self.at_par)

    def is_past_par(self, value: float) -> bool:
        """Whether a fight with this value is harder for side a than one at par."""
        return self.sign * (value - self.at_par) > 0


@dataclass(frozen=True)
class Curve:
    """From the ratio of side b's total to side a's, the figure. It is logistic for a share, and else a power."""

    scale: Scale
    slope: float
    shape: float = 0.0  # for armies, side a's head start; and for a mean, the power

    @classmethod
    def usual(cls, scale: Scale) -> Curve:
        """A first guess. Twice the foes deal twice the harm for twice as long."""
        return cls(scale, slope=8.0) if scale.is_share else cls(scale, slope=1.5, shape=1.0)

    def at(self, ratio: Any) -> Any:
        scale = self.scale
        if scale.is_share:
            return special.expit(self.shape + scale.sign * self.slope * np.log(ratio))
        return scale.at_par + scale.sign * scale.size * self.slope * special.boxcox(ratio, self.shape)

    def ratio_for(self, value: float) -> float:
        """The ratio at which the curve has a value, or NaN if it never does."""
        scale = self.scale
        if scale.is_share:
            return float(np.exp(scale.sign * (special.logit(value) - self.shape) / self.slope))
        rise = scale.sign * (value - scale.at_par) / scale.size
        return float(special.inv_boxcox(rise / self.slope, self.shape))


class Evidence(NamedTuple):
    """Some fights. Each row of `a` and `b` has that side's head count of each kind."""

    a: sparse.csr_array
    b: sparse.csr_array
    values: Numbers

    def totals(self, costs: Numbers, scale: Scale) -> tuple[Numbers, Numbers]:
        of_a = self.a @ costs if scale.is_armies else np.full(len(self.values), PAR)
        return of_a, self.b @ costs


@dataclass(frozen=True)
class Fit:
    """Costs and a curve, with what is needed to say how sure they are."""

    costs: Numbers
    curve: Curve
    problem: _Problem
    unknowns: Numbers

    def interval(self, weights: Numbers, level: float = 0.95) -> tuple[float, float, float]:
        """A weighted sum of costs, such as one cost less another, with its interval.

        Each group's error is taken at its own size, since no sum predicts all groups equally well. Where only a few
        groups bear on the sum, Student's t widens the interval.
        """
        value = float(weights @ self.costs)
        problem = self.problem
        in_unknowns = np.r_[weights * problem.guess, 0, 0][problem.is_free]
        influence = self._slopes @ (self._inverse @ in_unknowns)
        parts = influence**2 * self._noise
        if not parts.any():
            return value, value, value
        degrees = np.sum(influence**2) ** 2 / np.sum(influence**4)
        arm = float(special.stdtrit(degrees, (1 + level) / 2) * np.sqrt(parts.sum()))
        return value, value - arm, value + arm

    @cached_property
    def _slopes(self) -> Any:
        return self.problem.slopes(self.unknowns)

    @cached_property
    def _inverse(self) -> Any:
        return np.linalg.inv((self._slopes.T @ self._slopes).toarray())

    @cached_property
    def _noise(self) -> Numbers:
        """The variance of each error. A fit leans toward the groups that it was given, so theirs are raised."""
        groups = len(self.problem.evidence.values)
        blocks = [self._slopes[start : start + ROWS_AT_ONCE] for start in range(0, groups, ROWS_AT_ONCE)]
        leverage = np.concatenate([block.multiply(block @ self._inverse).sum(axis=1) for block in blocks])[:groups]
        errors = self.problem.errors(self.unknowns)[:groups]
        of_guesses = np.full(len(self.unknowns), self.problem.pull**2)  # a guess may be out by its own size
        return np.concatenate([errors**2 / (1 - np.minimum(leverage, MOST_LEVERAGE)), of_guesses])


def fit(evidence: Evidence, guess: Numbers, curve: Curve, pull: float = FAINT_PULL) -> Fit:
    """The costs and the curve with the least squared error. For armies, the first cost stays as it was guessed."""
    problem = _Problem(evidence, guess, curve, pull)
    lowest = np.r_[np.full(len(guess), LEAST), -np.inf, -np.inf][problem.is_free]
    start = problem.start[problem.is_free]
    found = optimize.least_squares(problem.errors, start, problem.slopes, bounds=(lowest, np.inf), xtol=1e-6, ftol=1e-6)
    return Fit(*problem.read(found.x), problem, found.x)


class _Problem:
    """The unknowns are each cost as a multiple of its guess, then the logarithm of the slope, and then the shape."""

    def __init__(self, evidence: Evidence, guess: Numbers, curve: Curve, pull: float):
        self.evidence = evidence
        self.guess = guess
        self.scale = curve.scale
        self.pull = pull
        self.start = np.r_[np.ones(len(guess)), np.log(curve.slope), curve.shape]
        self.is_free = np.ones(len(self.start), bool)
        self.is_free[0] = not self.scale.is_armies
        self.is_free[-1] = self.scale.is_armies or not self.scale.is_share

    def read(self, unknowns: Numbers) -> tuple[Numbers, Curve]:
        every = self.start.copy()
        every[self.is_free] = unknowns
        return every[:-2] * self.guess, Curve(self.scale, float(np.exp(every[-2])), float(every[-1]))

    def errors(self, unknowns: Numbers) -> Numbers:
        """One for each group, and then one for each unknown's distance from its guess."""
        costs, curve = self.read(unknowns)
        of_a, of_b = self.evidence.totals(costs, self.scale)
        misses = (curve.at(of_b / of_a) - self.evidence.values) / self.scale.size
        return np.concatenate([misses, self.pull * (unknowns - self.start[self.is_free])])

    def slopes(self, unknowns: Numbers) -> Any:
        """How fast each error changes with each unknown. A group has few kinds in it, so most are 0."""
        costs, curve = self.read(unknowns)
        of_a, of_b = self.evidence.totals(costs, self.scale)
        ratio = of_b / of_a

        def change(values: Numbers) -> Any:
            return (values - curve.at(ratio))[:, None] / NUDGE / self.scale.size

        shares = self.evidence.b / of_b[:, None] - self.evidence.a / of_a[:, None]
        by_costs = shares * self.guess * change(curve.at(ratio * (1 + NUDGE)))
        by_slope = change(replace(curve, slope=curve.slope * (1 + NUDGE)).at(ratio))
        by_shape = change(replace(curve, shape=curve.shape + NUDGE).at(ratio))
        of_groups = sparse.hstack([by_costs, sparse.csr_array(np.c_[by_slope, by_shape])], format="csr")
        of_guesses = self.pull * sparse.eye_array(len(unknowns))
        return sparse.vstack([of_groups[:, np.flatnonzero(self.is_free)], of_guesses], format="csr")


def best_curve(ratios: Numbers, values: Numbers, scale: Scale) -> Numbers:
    """What some totals in other units predict, given the curve that suits these very fights best."""
    logs = np.log(ratios)
    logs -= logs.mean()

    def predicted(unknowns: Numbers) -> Any:
        middle, slope, power = unknowns
        if scale.is_share:
            return special.expit(middle + slope * logs)
        return scale.size * (middle + slope * special.boxcox(np.exp(logs), power))

    found = optimize.least_squares(lambda unknowns: (predicted(unknowns) - values) / scale.size, np.zeros(3))
    return np.asarray(predicted(found.x))
