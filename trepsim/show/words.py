"""The words that notebooks use. They are those of every answer, from trepsim/words."""

from typing import Any

from trepsim.questions.simulate import Result
from trepsim.words.changes import by_direction, moves
from trepsim.words.keys import label, setting
from trepsim.words.numbers import counted, estimate, percent, signed
from trepsim.words.numbers import percentage_points as points
from trepsim.words.sentences import listing
from trepsim.words.sides import sides

__all__ = [
    "by_direction",
    "counted",
    "estimate",
    "label",
    "listing",
    "measure",
    "moves",
    "percent",
    "points",
    "setting",
    "sides",
    "signed",
]


def measure(found: Any, name: str, like: Result) -> Any:
    """One of a game's measures: as a percentage if it is a share in the result `like`, and otherwise as a mean."""
    return percent(found, name) if like.measures[name].is_share else estimate(found, name)
