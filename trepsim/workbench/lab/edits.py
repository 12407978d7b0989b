"""Changes to some rules as a flat list, so that each can be taken back alone: a key, and its new value."""

from collections.abc import Mapping
from typing import Any

from trepsim.rules.document import OF_TABLES, Document, SomeTypes, graft, is_damage, nested, tidy
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules

Edits = dict[str, Any]
TOP = Key.of()


def key_of(start: Rules, path: Key) -> str:
    """A param goes by its bare name, unless it is new and would pass for a table, as `damage` would."""
    would_mislead = path.param in Rules.model_fields and path.param not in start.params
    return str(path) if would_mislead else path.short


def path_of(start: Rules, key: str) -> Key:
    path = Key.read(key)
    is_param = key in start.params or (len(path) == 1 and key not in Rules.model_fields)
    return Key.of_param(key) if is_param else path


def as_edits(start: Rules, changes: Document, under: Key = TOP) -> Edits:
    """A variant's keys, one by one. A new fighter or weapon is one edit, and so is a table that is replaced whole."""
    edits: Edits = {}
    for name, value in changes.items():
        path = Key.of(*under, name)
        is_new_entry = bool(under) and under[-1] in OF_TABLES and start.written(str(path)) is None
        is_whole = path == ("difficulty",) or (is_damage(path) and not isinstance(value, SomeTypes))
        if isinstance(value, dict) and value and not is_new_entry and not is_whole:
            edits |= as_edits(start, value, path)
        else:
            edits[key_of(start, path)] = value
    return edits


def as_changes(start: Rules, edits: Mapping[str, Any]) -> Document:
    """The other way round. An edit to part of a new fighter is laid over that fighter."""
    values = {path_of(start, key): value for key, value in edits.items()}
    changes = Document()
    for path in sorted(values, key=len):
        changes = graft(changes, tidy(nested(path, values[path])), is_later=True)
    return changes
