"""The rules in which two rule files differ."""

from typing import Any

from trepsim.rules.document import Document, leaves
from trepsim.rules.keys import Key
from trepsim.rules.schema import NOT_RULES


def rules_that_differ(first: Document, second: Document) -> dict[str, tuple[Any, Any]]:
    ours = _each_rule(first)
    theirs = _each_rule(second)
    _name_normal_damage(ours, theirs)
    _name_normal_damage(theirs, ours)
    changed = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    return {key.short: (ours.get(key), theirs.get(key)) for key in changed}


def _each_rule(document: Document) -> dict[Key, Any]:
    found = {}
    for key, value in leaves({name: table for name, table in document.items() if name not in NOT_RULES}):
        if key[-2:-1] in [("set",), ("hurt",)]:  # `target.HP` is stored as one part, and written as two
            key = Key.of(*key[:-1], *key[-1].split("."))
        if value != {}:
            found[key] = value
    return found


def _name_normal_damage(rules: dict[Key, Any], others: dict[Key, Any]) -> None:
    """A bare formula is `normal` damage, so call it that where the other rules do."""
    for key in list(rules):
        typed = Key.of(*key, "normal")
        if key[-1] == "damage" and typed in others:
            rules[typed] = rules.pop(key)
