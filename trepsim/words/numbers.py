"""Numbers as text, with their intervals."""

import math
from typing import Any

MOST_PLACES = 6


def with_interval(value: float, low: float, high: float, *, unit: str = "", sign: str = "") -> str:
    """Such as `51.7% (51.4% to 52.0%)`. An exact number has no interval. `sign="+"` is for a change."""
    if math.isnan(value):
        return "no value"
    if math.isclose(low, high, abs_tol=1e-12):
        return _with_true_minus(f"{value:{sign}.{MOST_PLACES}g}{unit}")
    places = _places_to_show((high - low) / 2)
    middle, first, last = (f"{number:{sign}z.{places}f}{unit}" for number in (value, low, high))
    return _with_true_minus(f"{middle} ({first} to {last})")


def estimate(found: Any, name: str, scale: float = 1, unit: str = "", sign: str = "") -> Any:
    """The figure NAME of a result or a row, with its interval. For a DataFrame, a list with that of each row."""
    if hasattr(found, "columns"):
        return [estimate(row, name, scale, unit, sign) for row in found.to_dict("records")]
    value, low, high = (scale * found[name + end] for end in ("", "_low", "_high"))
    return with_interval(value, low, high, unit=unit, sign=sign)


def percent(found: Any, name: str = "win_a") -> Any:
    """A share, such as `51.7% (51.4% to 52.0%)`."""
    return estimate(found, name, 100, "%")


def percentage_points(found: Any, name: str = "win_a") -> Any:
    """A change in a share, such as `+2.1 (+1.8 to +2.4)`. The sentence around it gives the unit."""
    return estimate(found, name, 100, sign="+")


def plain(number: float, places: int = 1) -> str:
    return _with_true_minus(f"{number:z.{places}f}")


def signed(number: float, places: int = 1) -> str:
    return _with_true_minus(f"{number:+z.{places}f}")


def counted(number: float, noun: str) -> str:
    """Such as `1 fight` or `2,000 fights`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _places_to_show(reach: float) -> int:
    """Enough decimal places to show an interval that reaches so far each way."""
    if not reach > 0:
        return 1
    needed = -math.floor(math.log10(reach / 1.5))
    return max(1, min(MOST_PLACES, needed))


def _with_true_minus(text: str) -> str:
    return text.replace("-", "−")
