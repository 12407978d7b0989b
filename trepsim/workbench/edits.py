"""Changes to some rules as a flat list, so that each can be undone alone: a param or a dotted key, and its value."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any

from trepsim.rules.document import OF_TABLES, Document, SomeTypes, graft, is_damage, nested, tidy
from trepsim.rules.rules import Rules

Edits = dict[str, Any]


def key_of(rules: Rules, path: Sequence[str]) -> str:
    """The key that `tweak` takes for a path."""
    if len(path) == 2 and path[0] == "params" and path[1] in rules.params:
        return path[1]
    return ".".join(
        json.dumps(part, ensure_ascii=False) if {".", '"'} & {*part} or part != part.strip() else part for part in path
    )


def as_edits(rules: Rules, changes: Document, *path: str) -> Iterator[tuple[str, Any]]:
    """A variant's keys, one by one. A new fighter or weapon is one edit, and so is damage that is given whole."""
    for name, value in changes.items():
        key = key_of(rules, (*path, name))
        is_new = bool(path) and path[-1] in OF_TABLES and rules.written(key) is None
        is_whole = is_damage((*path, name)) and not isinstance(value, SomeTypes)
        if isinstance(value, dict) and value and not is_new and not is_whole:
            yield from as_edits(rules, value, *path, name)
        else:
            yield key, value


def as_changes(rules: Rules, edits: Mapping[str, Any]) -> Document:
    """The other way round. An edit to part of a new fighter is laid over it."""
    paths = sorted(((rules.path(key), value) for key, value in edits.items()), key=lambda pair: len(pair[0]))
    return reduce(partial(graft, is_later=True), (tidy(nested(*pair)) for pair in paths), Document())
