"""Most tweaks change only numbers and who fights. All the rest is known to be sound, and is used again as it is."""

from collections.abc import Mapping
from typing import Any

from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.document import Document, leaves, table_at
from trepsim.rules.keys import Key
from trepsim.rules.schema import NOT_RULES, Game, Weapon


def leaves_shared_rules_alone(changes: Document, game: Game) -> bool:
    """Whether some changes to a sound game can put a fault only in the fighters, weapons or sides that they touch."""
    return all(_is_local(key, value, game) for key, value in leaves(changes))


def _is_local(key: Key, value: Any, game: Game) -> bool:
    match key:
        case ("params", name):
            return name in game.params
        case ("fields", name):
            return name in game.fields and type(value) is int
        case ("matchup", "boost", *_):
            return type(value) is int
        case ("weapons", name, "damage", *_):
            return name in game.weapons
        case ("matchup", "a" | "b" | "then") | ("fighters", _, _, *_):
            return True
    return key[0] in NOT_RULES


def with_sound_parts(document: Document, old: Document, game: Game) -> Document:
    """A document to validate, with a validated part of a game for each that is still the game's own `old` one.

    A merge copies only what it changes, so what is unchanged is the very same object.
    """
    parts = dict(document)
    for key, written in document.items():
        if written is old.get(key) and key != "matchup":  # whose head counts follow the params
            parts[key] = getattr(game, key)
        elif key in ("weapons", "fighters") and isinstance(written, dict):
            unchanged = {name for name, entry in written.items() if entry is table_at(old, key).get(name)}
            sound = {name: getattr(game, key)[name] for name in unchanged - _in_likenesses(written)}
            parts[key] = written | sound
    return parts


def _in_likenesses(entries: Document) -> set[str]:
    """The fighters who copy another, or are copied. That is done with what is written."""
    models = {name: entry.get("like") for name, entry in entries.items() if isinstance(entry, dict)}
    return {one for name, model in models.items() if isinstance(model, str) for one in (name, model)}


def new_parts(game: Game, sound: Game) -> Unchecked:
    """What a game doesn't share with a sound one."""
    weapons = _not_in(game.weapons, sound.weapons)
    if any(_concerns_other_rules(weapon, game) for weapon in weapons.values()):
        return Unchecked.all_of(game)
    return Unchecked(weapons, _not_in(game.fighters, sound.fighters), all_else=False)


def _not_in(entries: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    return {name: entry for name, entry in entries.items() if entry is not others.get(name)}


def _concerns_other_rules(weapon: Weapon, game: Game) -> bool:
    """Whether it has effects, or declares names."""
    return bool(weapon.all_effects or weapon.once or weapon.rolls.keys() - game.attack.rolls.keys())
