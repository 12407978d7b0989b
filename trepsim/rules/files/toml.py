"""TOML that keeps `damage.fire = 1`, which adds a type, apart from `damage = { fire = 1 }`."""

import re
import tomllib
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from trepsim.rules.document import Document, SomeTypes, is_damage

DOTTED = re.compile(r"""damage(?=["']?[ \t]*\.)""")
MARK = "damage-written-with-a-dot"


def read_toml(text: str) -> Document:
    """Both forms parse alike. So parse a copy too, with the dotted form renamed, and see where that name lands."""
    document = tomllib.loads(text)
    marked, count = DOTTED.subn(MARK, text)
    if not count:
        return document
    for *parents, key in _marked(tomllib.loads(marked)):
        table = reduce(getitem, parents, document)
        if is_damage([*parents, key]) and isinstance(table[key], dict):
            table[key] = SomeTypes(table[key])
    return document


def _marked(value: Any, *path: Any) -> Iterator[tuple[Any, ...]]:
    """The path to each key that was renamed, with its own name back."""
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _marked(item, *path, place)
    elif isinstance(value, dict):
        for key, item in value.items():
            here = (*path, key.replace(MARK, "damage"))
            if key == MARK:
                yield here
            yield from _marked(item, *here)


def write_toml(document: Document) -> str:
    import tomlkit  # a slow import, which few commands need

    text = tomlkit.dumps(_with_marks(document))
    return re.sub(rf'^("?){MARK}', r"damage.\1", text, flags=re.MULTILINE)


def _with_marks(table: Document) -> Document:
    """A table's own values come first, as TOML needs them to."""
    values: Document = {}
    tables: Document = {}
    for key, value in table.items():
        if isinstance(value, SomeTypes):
            values |= {MARK + kind: amount for kind, amount in value.items()}
        elif isinstance(value, dict):
            tables[key] = _with_marks(value)
        else:
            values[key] = _on_one_line(value) if isinstance(value, list) else value
    return values | tables


def _on_one_line(items: list[Any]) -> Any:
    """So that a side's head counts are written as a designer would."""
    import tomlkit

    array = tomlkit.array()
    array.extend(items)
    return array
