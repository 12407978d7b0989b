"""The names that the engine gives to formulas, and those that a game mentions."""

from trepsim.formulas.dependencies import direct_mentions
from trepsim.rules.schema import Game, formulas

CLOCK = ("round", "encounter", "action")
CONDITION = ("fatigue", "resting")


def mentioned(game: Game) -> set[str]:
    """By any formula."""
    return {name for _, formula in formulas(game) for name in direct_mentions(formula)}
