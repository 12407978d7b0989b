"""Which way a change went. A change is a result of `compare`, or a row of its table."""

from typing import Any

from trepsim.words.numbers import plain


def by_direction(change: Any, up: str, down: str, unclear: str, beyond: float = 0) -> str:
    """The words for wins that clearly went up, or down, or neither: by more than `beyond` percentage points."""
    if 100 * change["win_a_low"] > beyond:
        return up
    return down if 100 * change["win_a_high"] < -beyond else unclear


def moves(change: Any, what: str) -> str:
    """What a change does to wins, such as `raises the knight's wins by 2.1 percentage points`."""
    amount = f"{what} by {plain(abs(100 * change['win_a']))} percentage points"
    return by_direction(change, f"raises {amount}", f"lowers {amount}", f"makes no clear difference to {what}")
