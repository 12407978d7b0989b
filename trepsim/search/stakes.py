"""What side a plays for, and side b against: wins, or in a fight that is stopped on purpose, a measure."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from trepsim.engine.totals import WINS, measure_names
from trepsim.estimates import statistics
from trepsim.estimates.measures import parts
from trepsim.estimates.statistics import Numbers
from trepsim.rules.rules import Rules


class Merit(NamedTuple):
    """How well each of some entrants does, with its interval."""

    value: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class Wins:
    """Wins less losses. Its two averages are the shares that side a wins and loses."""

    figure: str = "win_a"

    def averages(self, totals: Numbers, fights: int) -> Numbers:
        return totals[:, WINS].T / fights

    def payoff(self, averages: Numbers) -> Numbers:
        wins, losses = averages
        return np.asarray(wins - losses)

    def merit(self, averages: Numbers, side: int, fights: int, z: float) -> Merit:
        wins, losses = averages[::-1] if side else averages
        return Merit(*statistics.lead(wins * fights, losses * fights, fights, z))

    def of_figure(self, averages: Numbers, fights: int, z: float) -> Merit:
        """By the figure that an answer shows, in which a draw is no better than a loss."""
        return Merit(*statistics.share(averages[0] * fights, fights, z))

    def spread(self, averages: Numbers) -> float:
        """About how much one fight's payoff varies."""
        return 1.0


@dataclass(frozen=True)
class Amount:
    """A measure. Its two averages are those of the measure and of its square."""

    figure: str
    place: int  # among the measures

    def averages(self, totals: Numbers, fights: int) -> Numbers:
        _, sums, squares = parts(totals)
        return np.array([sums[:, self.place], squares[:, self.place]]) / fights

    def payoff(self, averages: Numbers) -> Numbers:
        return np.asarray(averages[0])

    def merit(self, averages: Numbers, side: int, fights: int, z: float) -> Merit:
        mean = -averages[0] if side else averages[0]
        arm = z * _deviation(averages) / fights**0.5
        return Merit(mean, mean - arm, mean + arm)

    def of_figure(self, averages: Numbers, fights: int, z: float) -> Merit:
        return self.merit(averages, 0, fights, z)

    def spread(self, averages: Numbers) -> float:
        return float(_deviation(averages).max())


Stakes = Wins | Amount


def _deviation(averages: Numbers) -> Numbers:
    mean, square = averages
    return np.asarray(np.sqrt(np.maximum(square - mean * mean, 0)))


def stakes_of(rules: Rules) -> Stakes:
    """With `turn.rounds`, the file's first measure, as answers lead with; and otherwise wins."""
    if not rules.turn.rounds or not rules.measures:
        return Wins()
    first = next(iter(rules.measures))
    return Amount(first, measure_names(rules).index(first))
