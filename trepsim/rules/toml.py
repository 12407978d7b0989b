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
    for *parents, key in _marked(tomllib.loads(marked)) if count else ():
        table = reduce(getitem, parents, document)
        if is_damage([*parents, key]) and isinstance(table[key], dict):
            table[key] = SomeTypes(table[key])
    return document


def _marked(value: Any, *path: Any) -> Iterator[tuple[Any, ...]]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        here = (*path, key.replace(MARK, "damage") if isinstance(key, str) else key)
        if key == MARK:
            yield here
        yield from _marked(item, *here)


def write_toml(document: Document) -> str:
    import tomli_w

    return re.sub(rf'^("?){MARK}', r"damage.\1", tomli_w.dumps(_with_marks(document)), flags=re.MULTILINE)


def _with_marks(table: Document) -> Document:
    marked: Document = {}
    for key, value in table.items():
        if isinstance(value, SomeTypes):
            marked |= {MARK + kind: amount for kind, amount in value.items()}
        else:
            marked[key] = _with_marks(value) if isinstance(value, dict) else value
    return marked
