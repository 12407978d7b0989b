"""Which way a change went. A change is a result of `compare`, or a row of its table."""

from typing import Any

from trepsim.words.numbers import plain


def by_direction(change: Any, up: str, down: str, unclear: str, name: str = "win_a") -> str:
    """The words for a figure that clearly went up, for one that clearly went down, or for one that did neither."""
    if change[f"{name}_low"] > 0:
        return up
    return down if change[f"{name}_high"] < 0 else unclear


def moves(change: Any, what: str, name: str = "win_a") -> str:
    """What a change does to a share, such as `raises the knight's wins by 2.1 percentage points`."""
    amount = f"{what} by {plain(abs(100 * change[name]))} percentage points"
    return by_direction(change, f"raises {amount}", f"lowers {amount}", f"makes no clear difference to {what}", name)
