"""Rule files as plain nested tables: dotted keys, and laying one file over another."""

import tomllib
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from trepsim.errors import RuleError, unknown

Document = dict[str, Any]
OPTIONAL_TABLES = ("turn", "attack", "exhaustion", "poison", "effects", "grid", "about", "published", "promises")


def split(key: str) -> list[str]:
    """The parts of a dotted key. A part with a dot of its own is quoted, as in TOML."""
    if '"' not in key:
        return [part.strip() for part in key.split(".")]
    try:
        table, parts = tomllib.loads(f"{key} = 0"), []
    except tomllib.TOMLDecodeError:
        raise RuleError("this is not a dotted key", key) from None
    while isinstance(table, dict):
        ((part, table),) = table.items()
        parts.append(part)
    return parts


def find(document: Document, path: Sequence[str]) -> Any:
    """The value at a path, or None."""
    value: Any = document
    for part in path:
        value = value.get(part) if isinstance(value, dict) else None
    return value


def nested(path: Sequence[str], value: Any) -> Document:
    return {path[0]: nested(path[1:], value) if path[1:] else value}


def tidy(value: Any, path: tuple[str, ...] = ()) -> Any:
    """A copy in plain TOML types, with one spelling for keys that may be written quoted or nested."""
    if len(path) > 10:
        raise RuleError("this is nested too deeply", ".".join(path))
    if isinstance(value, list | tuple | range):
        return [tidy(item, (*path, "item")) for item in value]
    if not isinstance(value, Mapping):
        return value.tolist() if hasattr(value, "tolist") else value  # numpy's numbers and arrays
    table = {str(key): tidy(item, (*path, str(key))) for key, item in value.items()}
    if path[-3:-2] == ("effects",) and path[-1] in ("set", "hurt"):
        return _dotted(table, path, inner=lambda key, item: key == "target")
    if path == ("grid",):
        return _dotted(table, path, inner=lambda key, item: True)
    if path == ("about",):
        return _dotted(table, path, inner=lambda key, item: any(isinstance(v, dict) for v in item.values()))
    return table


def _dotted(table: Document, path: tuple[str, ...], inner: Any) -> Document:
    flat: Document = {}
    for key, item in table.items():
        entries = {key: item}
        if isinstance(item, dict) and inner(key, item):
            entries = {f"{key}.{rest}": value for rest, value in _dotted(item, path, inner).items()}
        if twice := flat.keys() & entries.keys():
            raise RuleError(f"'{min(twice)}' is written twice", ".".join(path))
        flat |= entries
    return flat


def flatten(value: Any, *path: str) -> Document:
    """Every value that is not a table, by its dotted key."""
    if not isinstance(value, dict):
        return {".".join(path): value}
    return {key: leaf for name, item in value.items() for key, leaf in flatten(item, *path, name).items()}


def digest(document: Document) -> str:
    """The same for a document and for its TOML read back, which has each table's own values first."""

    def ordered(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return [(key, ordered(value[key])) for key in sorted(value, key=lambda key: isinstance(value[key], dict))]

    return sha256(ascii(ordered(document)).encode()).hexdigest()


def merge(base: Document, changes: Document, path: tuple[str, ...] = ()) -> Document:
    """Tables merge by key and keep the base's order; `false` removes a table; other values replace."""
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(value, dict):
            merged[key] = merge(old if isinstance(old, dict) else {}, value, (*path, key))
        elif value is not False:
            merged[key] = value
        elif isinstance(old, dict) or path == ("grid",) or (not path and key in OPTIONAL_TABLES):
            merged.pop(key, None)
        elif old is None and path[-1:] in [("effects",), ("weapons",), ("fighters",), ("types",)]:
            raise RuleError("nothing to remove: " + unknown("name", key, base), ".".join((*path, key)))
        else:
            merged[key] = value
    return merged


def revise(base: Document, changes: Document) -> Document:
    """Merge, and keep what is said about each rule true: an altered rule is no longer its author's."""
    merged = merge(base, changes)
    if not isinstance(merged.get("about"), dict):
        return merged
    merged["about"] = dict(merged["about"])
    for key, about in base.get("about", {}).items():
        is_param = find(base, ["params", key]) is not None
        path = ["params", key] if is_param else split(key)
        if find(base, path) != find(merged, path) and find(changes, ["about", key]) is None:
            kept = {name: text for name, text in about.items() if is_param or name != "description"}
            merged["about"][key] = kept | {"origin": "changed"}
            if find(merged, path) is None:
                del merged["about"][key]
    return merged
