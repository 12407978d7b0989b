"""How a game's scenarios meet a designer's edits.

An edit is a line of a variant, which lies under the scenarios. So an edit to a key that a scenario sets has to go
into that scenario, and any other edit changes the whole game.
"""

from collections.abc import Iterator
from typing import Any

from trepsim.rules.document import SIDES
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules

OWN_FIGHT = ""  # in the place of a scenario's name, for the game's own matchup


def fight_of(game: Rules, scenario: str) -> Rules:
    """The rules that are fought, just as they would be if the game's tweaks had been saved in a file."""
    return game if scenario == OWN_FIGHT else game.as_if_saved().scenario(scenario)


def scenario_menu(game: Rules) -> list[dict[str, str]]:
    named = [{"value": name, "label": game.label("scenarios", name)} for name in game.scenarios]
    return [{"value": OWN_FIGHT, "label": "the game's own fight"}, *named]


class Places:
    """Where in a rule file each part of one scenario's rules is changed."""

    def __init__(self, game: Rules, scenario: str):
        self.game = game
        self.scenario = Key.of("scenarios", scenario)
        self.own: dict[Key, Key] = {}  # each key that the scenario sets, with where it does so
        for name, value in game.scenarios.get(scenario, {}).items():
            self.own |= _places_under(game.path(name), Key.of(*self.scenario, name), value)
        self.entries = {path[:2] for path in self.own}

    def of(self, path: Key) -> Key:
        if path in self.own:
            return self.own[path]
        entry = Key(path[:2])
        is_only_in_scenario = entry in self.entries and self.game.written(str(entry)) is None
        return Key.of(*self.scenario, *path) if is_only_in_scenario else path


def _places_under(path: Key, place: Key, value: Any) -> Iterator[tuple[Key, Key]]:
    if not isinstance(value, dict) or path in SIDES:
        yield path, place
        return
    for name, inner in value.items():
        yield from _places_under(Key.of(*path, name), Key.of(*place, name), inner)
