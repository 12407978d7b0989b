"""A tweak may add names. But a new one that has no use, and looks like an old one, is a slip."""

from collections.abc import Collection

from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.document import Document, find
from trepsim.rules.names import mentioned
from trepsim.rules.schema import NAMED, Game

LIKENESS = 0.75


def used_names(game: Game) -> set[str]:
    """Those that some formula mentions, the weapons that are carried, and the damage types that are dealt."""
    weapons = game.weapons.values()
    effects = [*game.effects.values(), *(effect for weapon in weapons for effect in weapon.effects.values())]
    carried = (weapon for fighter in game.fighters.values() for weapon in fighter.weapon)
    dealt = (kind for weapon in weapons for kind in weapon.damage)
    hurts = (key.removeprefix("target.") for effect in effects for key in effect.hurt)
    return {*mentioned(game), *carried, *dealt, *hurts}


def refuse_misspelt_fighters(old: Document, changes: Document) -> None:
    """Before the rules are validated, which would only complain of all that such a fighter lacks."""
    for name in _added(old, changes, "fighters"):
        if find(changes, ["fighters", name, "weapon"]) is None:
            _refuse_lookalike("fighters", name, _entries(old, "fighters"))


def refuse_misspelt_names(old: Document, changes: Document, tweaked: Game) -> None:
    named = [name for table in NAMED for name in _entries(old, table)]
    for table in (*NAMED, "weapons", "damage.types"):
        for name in _added(old, changes, table):
            if name not in used_names(tweaked):
                _refuse_lookalike(table, name, named if table in NAMED else _entries(old, table))


def _entries(document: Document, table: str) -> Document:
    entries = find(document, table.split("."))
    return entries if isinstance(entries, dict) else {}


def _added(old: Document, changes: Document, table: str) -> list[str]:
    known = _entries(old, table)
    return [name for name, value in _entries(changes, table).items() if name not in known and value is not False]


def _refuse_lookalike(table: str, name: str, known: Collection[str]) -> None:
    if nearest(name, known, LIKENESS):
        raise RuleError(unknown("name", name, known), f"{table}.{name}")
