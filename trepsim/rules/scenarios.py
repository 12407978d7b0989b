"""Scenarios: the named fights of a game, each written as changes to its rules."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from trepsim.errors import RuleError
from trepsim.rules.document import Document, table_at

SCENARIO = "scenario"  # as a key to set or to sweep, unless the game has a param of that name


def as_one_fight(keys: Document) -> Document:
    """Changes that give side b mean that fight alone, unless they give later encounters too."""
    matchup = table_at(keys, "matchup")
    if "b" in matchup and "then" not in matchup:
        return keys | {"matchup": matchup | {"then": []}}
    return keys


def under(keys: Document, tweak: Document) -> Document:
    """What is left of a scenario's changes when a tweak is laid on top."""
    left = type(keys)()
    for key, value in keys.items():
        if key not in tweak:
            left[key] = value
        elif isinstance(value, dict) and isinstance(tweak[key], dict):
            left[key] = under(value, tweak[key])
    return left


@contextmanager
def blamed_on_scenario(name: str, tweaked: Collection[str] = ()) -> Iterator[None]:
    """Give an error the key that it has within a scenario, and leave its file to be found from that.

    A key that was `tweaked` is no fault of the scenario, which only brought it into play.
    """
    try:
        yield
    except RuleError as error:
        if error.key in tweaked:
            raise
        error.key = ".".join(filter(None, ["scenarios", name, error.key.removeprefix("params.")]))
        error.file = ""
        raise
