"""From counts to shares, intervals and verdicts. docs/statistics.md gives the reasoning.

Each estimator gives a figure and the two ends of its interval. It takes numbers, or arrays of them.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Z = 1.959963984540054  # a single look, at 95%
STALLING = 0.01  # the share of unresolved fights past which rules are not ranked
SKEW = 6  # the skewness, either way, that the ordinary interval on a mean allows for
FEW_FIGHTS = 30  # fewer say too little of how far fights vary, so they get the cautious interval
Numbers = NDArray[np.float64]
Columns = dict[str, NDArray[Any]]  # results by name, with a row for each rule set


def wilson(mean: Any, variance: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers]:
    """The score interval for the mean of scores from 0 to 1. It is Wilson's when they are all 0 or 1."""
    weight = z * z / fights
    middle = mean + weight / 2
    arm = np.sqrt(weight * np.maximum(variance, 0) + weight * weight / 4)
    low = (middle - arm) / (1 + weight)
    high = (middle + arm) / (1 + weight)
    return np.clip(low, 0, mean), np.clip(high, mean, 1)


def share(count: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers, Numbers]:
    """The share of fights in which something happened."""
    mean = count / fights
    low, high = wilson(mean, mean * (1 - mean), fights, z)
    return mean, low, high


def lead(ups: Any, downs: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers, Numbers]:
    """The mean of scores of +1, -1 and 0: an edge, or a paired change in a share."""
    mean = (ups - downs) / fights
    variance = (ups + downs) / fights - mean * mean
    low, high = wilson((1 + mean) / 2, variance / 4, fights, z)  # as scores of 1, 0 and a half
    return mean, np.minimum(2 * low - 1, mean), np.maximum(2 * high - 1, mean)


def variance_of(total: Any, squares: Any, fights: Any) -> Any:
    """Of the numbers that have this sum and this sum of squares."""
    mean = total / fights
    return np.maximum(squares / fights - mean * mean, 0) * fights / np.maximum(fights - 1, 1)


def usual_reach(total: Any, squares: Any, fights: Any) -> Any:
    """How far from the mean to expect the fights that a run missed, going by those that it met."""
    deviation = np.sqrt(variance_of(total, squares, fights))
    return np.where(fights < FEW_FIGHTS, np.inf, np.maximum(SKEW * deviation, 1))


def average(
    total: Any, squares: Any, fights: Any, z: float = Z, bounds: tuple[Any, Any] = (0, 1), reach: Any = np.inf
) -> tuple[Numbers, Numbers, Numbers]:
    """The mean of numbers within some bounds, with an interval that allows for fights that the run missed.

    Those are taken to lie at a bound, or `reach` from the mean if that is nearer. If they move the true mean by
    `arm`, they add `arm` times their distance to the variance. Each end is where `arm` is z such standard errors.
    """
    mean = total / fights
    weight = z * z / fights
    variance = variance_of(total, squares, fights)

    def arm(room: Any) -> Any:
        half = weight * np.minimum(room, reach) / 2
        return np.clip(half + np.sqrt(half * half + weight * variance), 0, np.maximum(room, 0))

    least, most = bounds
    return mean, mean - arm(mean - least), mean + arm(most - mean)


def ratio(parts: Numbers, wholes: Numbers) -> tuple[float, float, float]:
    """The ratio of two totals, such as hits to attacks. Fights are independent, but the blows in one are not."""
    if not parts.any():  # no spread to measure, so go by how many fights had the chance
        _, _, high = share(0, np.count_nonzero(wholes))
        return 0.0, 0.0, float(high)
    mean = parts.sum() / wholes.sum()
    arm = Z * math.sqrt(((parts - mean * wholes) ** 2).sum()) / wholes.sum()
    return mean, max(0.0, mean - arm), mean + arm


def named(name: str, estimate: Iterable[Any]) -> dict[str, Any]:
    """A figure and its interval, as NAME, NAME_low and NAME_high."""
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=True))


def row(columns: Columns, index: int = 0) -> dict[str, Any]:
    """One rule set's results, as plain Python values."""
    return {name: column.item(index) for name, column in columns.items()}


def rows_of(columns: Columns) -> Iterator[dict[str, Any]]:
    lists = [column.tolist() for column in columns.values()]
    return (dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True))


def summarise(totals: NDArray[Any], tolerance: float, z: float = Z, exact: bool = False) -> Columns:
    """The columns on who wins, from a row of totals for each rule set. Exact totals are shares."""
    draws, wins_a, wins_b, unresolved, *_ = totals.T
    counts = {"wins_a": wins_a, "wins_b": wins_b, "draws": draws, "unresolved": unresolved}
    if exact:
        z = 0
        fights = 1
        counts = {"fights": np.full(len(totals), None), **counts}
    else:
        fights = draws + wins_a + wins_b + unresolved
        counts = {name: count.astype(np.int64) for name, count in {"fights": fights, **counts}.items()}

    edge, low, high = _edge(wins_a, wins_b, fights, z)
    nearest = np.maximum(0, np.maximum(low, -high))  # to an even fight, of all that the interval allows
    furthest = np.maximum(high, -low)
    slack = 1e-9 if exact else 0  # for rounding, when an exact edge lies on the tolerance
    verdicts = {
        "stalls": unresolved > STALLING * fights,
        "fair": furthest <= tolerance + slack,
        "unfair": nearest > tolerance,
    }
    return {
        **counts,
        **named("win_a", share(wins_a, fights, z)),
        **named("edge", (edge, low, high)),
        **named("out_of_balance", (abs(edge), nearest, furthest)),
        "verdict": np.select(list(verdicts.values()), list(verdicts), "undecided"),
    }


def _edge(wins_a: Any, wins_b: Any, fights: Any, z: float) -> tuple[Numbers, Numbers, Numbers]:
    """Side a's wins less its losses, in 100 fights."""
    edge = 100 * (wins_a - wins_b) / fights  # in this order, 92 in 2,000 is 4.6 to the last digit
    _, low, high = lead(wins_a, wins_b, fights, z)
    return edge, np.minimum(100 * low, edge), np.maximum(100 * high, edge)
