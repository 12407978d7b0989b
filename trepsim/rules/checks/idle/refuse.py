"""An idle rule is a mistake if it was idle as it was written. One that was switched off later is left alone."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from trepsim.rules.checks.idle.finding import IdleRule
from trepsim.rules.checks.idle.impossible import impossible_rules
from trepsim.rules.checks.idle.timing import mistimed_rules
from trepsim.rules.checks.idle.unread import unread_rules
from trepsim.rules.document import Document, flatten
from trepsim.rules.layers import Layer
from trepsim.rules.schema import Game

# A part of every key at which an idle rule can be written. Most tweaks have none, and cost nothing here.
KEYS_OF_RULES = {
    *("when", "want", "cost", "set", "hurt", "effects", "fades"),
    *("down", "dead", "define", "measures", "poison", "pause", "promises", "difficulty"),
}


def refuse_idle_rules(game: Game, layers: Sequence[Layer], new_layers: int) -> None:
    """Only what the last so many layers wrote is judged, since the rest has been accepted already."""
    if not any(_writes_rules(layer.keys) for layer in layers[-new_layers:] if layer.kind != "table"):
        return
    for idle in idle_rules(game):
        if _is_mistake(idle, layers, len(layers) - new_layers) and not _may_come_into_play(idle, game):
            raise idle.error


def idle_rules(game: Game) -> Iterator[IdleRule]:
    return chain(impossible_rules(game), mistimed_rules(game), unread_rules(game))


def _writes_rules(keys: Document) -> bool:
    return any(
        key in KEYS_OF_RULES or (isinstance(inner, dict) and _writes_rules(inner)) for key, inner in keys.items()
    )


def _is_mistake(idle: IdleRule, layers: Sequence[Layer], first_new: int) -> bool:
    written = [list(flatten(layer.keys)) for layer in layers]
    writers = [place for place, keys in enumerate(written) if idle.error.key in keys]
    if not writers or writers[-1] < first_new or (idle.is_setting and len(writers) > 1):
        return False
    place = writers[-1]
    if any(_touches(later, [*idle.causes, idle.switch]) for later in written[place + 1 :]):
        return False
    # A sweep sets a rule and its switch at once, and so does the one file that `to_toml` writes.
    is_switched_off = idle.switch in written[place] and (place == 0 or layers[place].kind == "tweak")
    return not is_switched_off


def _may_come_into_play(idle: IdleRule, game: Game) -> bool:
    """Whether the file itself names other settings, in which the rule may be on."""
    moved = [*game.grid, *game.choices.a, *game.choices.b]
    for scenario in game.scenarios.values():
        moved += flatten(dict(scenario))
    for promises in game.promises.values():
        moved += [*flatten(dict(promises.set)), *promises.over]
    if idle.error.key.startswith("promises."):  # which are checked as they stand
        return False
    return _touches(moved, [*idle.causes, idle.switch, idle.error.key])


def _touches(keys: Iterable[str], patterns: Sequence[str]) -> bool:
    """Whether any of some keys is one of the patterns, is inside one, or holds one."""
    return any(
        fnmatchcase(key, pattern) or fnmatchcase(key, f"{pattern}.*") or pattern.startswith(f"{key}.")
        for key in keys
        for pattern in patterns
        if pattern
    )
