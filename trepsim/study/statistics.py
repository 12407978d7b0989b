"""From counts to shares, intervals and verdicts. docs/statistics.md gives the reasoning."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Z = 1.959963984540054  # a single look, at 95%
STALLING = 0.01  # the share of unresolved fights past which rules are not ranked
FIRST_LOOK = 1_000
SKEW = 6  # the skewness, either way, that the ordinary interval on a mean allows for
FEW_FIGHTS = 30  # fewer say too little of how far fights vary, so they get the cautious interval
Numbers = NDArray[np.float64]
Columns = dict[str, NDArray[Any]]


def wilson(mean: Any, variance: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers]:
    """The score interval for the mean of scores from 0 to 1. It is Wilson's when they are all 0 or 1."""
    weight = z * z / fights
    arm = np.sqrt(weight * np.maximum(variance, 0) + weight * weight / 4)
    low, high = ((mean + weight / 2 + sign * arm) / (1 + weight) for sign in (-1, 1))
    return np.clip(low, 0, mean), np.clip(high, mean, 1)


def share(count: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers, Numbers]:
    mean = count / fights
    return mean, *wilson(mean, mean * (1 - mean), fights, z)


def lead(ups: Any, downs: Any, fights: Any, z: float = Z) -> tuple[Numbers, Numbers, Numbers]:
    """The mean of scores of +1, -1 and 0, with its interval: an edge, or a paired change in wins."""
    mean = (ups - downs) / fights
    low, high = wilson((1 + mean) / 2, ((ups + downs) / fights - mean * mean) / 4, fights, z)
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

    return mean, mean - arm(mean - bounds[0]), mean + arm(bounds[1] - mean)


def ratio(parts: Numbers, wholes: Numbers) -> tuple[float, float, float]:
    """The ratio of two totals, such as hits to attacks. Fights are independent, but the blows in one are not."""
    mean = parts.sum() / wholes.sum()
    if not parts.any():  # no spread to measure, so go by how many fights had the chance
        return 0.0, 0.0, float(share(0, np.count_nonzero(wholes))[2])
    arm = Z * math.sqrt(((parts - mean * wholes) ** 2).sum()) / wholes.sum()
    return mean, max(0.0, mean - arm), mean + arm


def named(name: str, estimate: Iterable[Any]) -> dict[str, Any]:
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=True))


def row(columns: Columns, index: int = 0) -> dict[str, Any]:
    return {name: column.tolist()[index] for name, column in columns.items()}


def reach(columns: Any, name: str) -> Any:
    """The longer arm of an interval."""
    return np.maximum(columns[f"{name}_high"] - columns[name], columns[name] - columns[f"{name}_low"])


def summarise(totals: NDArray[Any], tolerance: float, z: float = Z, exact: bool = False) -> Columns:
    """The columns on who wins, from a row of totals for each rule set. Exact totals are shares."""
    draws, wins_a, wins_b, unresolved, *_ = totals.T
    fights = draws + wins_a + wins_b + unresolved
    counts = {"fights": fights, "wins_a": wins_a, "wins_b": wins_b, "draws": draws, "unresolved": unresolved}
    if exact:
        fights, z, counts["fights"] = 1, 0, np.full(len(totals), None)
    edge, low, high = (100 * part for part in lead(wins_a, wins_b, fights, z))
    if not exact:
        edge = 100 * (wins_a - wins_b) / fights  # so that 92 in 2,000 is 4.6 to the last digit
        low, high = np.minimum(low, edge), np.maximum(high, edge)
    nearest, furthest = np.maximum(0, np.maximum(low, -high)), np.maximum(high, -low)
    slack = 1e-9 if exact else 0  # for rounding, when an exact edge lies on the tolerance
    verdicts = {
        "stalls": unresolved > STALLING * fights,
        "fair": furthest <= tolerance + slack,
        "unfair": nearest > tolerance,
    }
    return {
        **{name: count if exact else count.astype(np.int64) for name, count in counts.items()},
        **named("win_a", share(wins_a, fights, z)),
        **named("edge", (edge, low, high)),
        **named("out_of_balance", (abs(edge), nearest, furthest)),
        "verdict": np.select(list(verdicts.values()), list(verdicts), "undecided"),
    }


def looks(cap: int, growth: float) -> list[int]:
    """The numbers of fights at which a sequential run looks at its results: fixed before it begins."""
    steps = max(0, math.floor(math.log(cap / FIRST_LOOK, growth)))
    return [math.ceil(cap / growth**step) for step in range(steps, -1, -1)]


@cache
def boundary(count: int, growth: float) -> float:
    """Pocock's constant: the z that a running mean strays past at *any* of these looks 5% of the time."""

    def inside(z: float) -> float:
        """Carry the density of the z-score from look to look, dropping what crosses the boundary."""
        edges = np.linspace(-z, z, 401)
        x, width = (edges[1:] + edges[:-1]) / 2, 2 * z / 400
        kept, fresh = growth**-0.5, 1 - 1 / growth
        step = np.exp(-((x[:, None] - kept * x) ** 2) / (2 * fresh)) * width / math.sqrt(2 * math.pi * fresh)
        mass = np.exp(-x * x / 2) * width / math.sqrt(2 * math.pi)
        for _ in range(count - 1):
            mass = step @ mass
        return float(mass.sum())

    low, high = Z, 4.0
    while high - low > 1e-3 and count > 1:
        middle = (low + high) / 2
        low, high = (low, middle) if inside(middle) > 0.95 else (middle, high)
    return high if count > 1 else Z
