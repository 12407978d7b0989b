"""Rule files as plain nested tables: dotted keys, and laying one file over another."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from datetime import date, time
from hashlib import sha256
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError, unknown

Document = dict[str, Any]
OPTIONAL_TABLES = (
    *("turn", "attack", "exhaustion", "poison", "effects", "traits", "conditions"),
    *("measures", "grid", "choices", "about", "published", "promises"),
)
OF_TABLES = ("effects", "weapons", "fighters", "types", "traits", "conditions")  # whose entries are tables
OF_FORMULAS = ("measures", "cost", "budget", "adds")  # whose entries `false` removes, though they are not tables
AXES = (("grid",), ("choices", "a"), ("choices", "b"))
SIDES = (("matchup", "a"), ("matchup", "b"))
PREFIXES = ("target", "attacker", "taken")  # of the keys in `set` and `hurt`


class SomeTypes(Document):
    """Damage named a type at a time, as in `damage.fire = 1`. It adds to a bare formula, which a table replaces."""


def is_damage(path: Sequence[Any]) -> bool:
    """Whether this is the damage that something deals, and not the game's `[damage]`, or a promise's change to it."""
    return len(path) > 1 and path[-1] == "damage" and path[-2] != "set"


def split(key: str) -> list[str]:
    """The parts of a dotted key. A part with a dot of its own is quoted, as in TOML."""
    if '"' not in key:
        return [part.strip() for part in key.split(".")]
    try:
        table, parts = tomllib.loads(f"{key} = 0"), []
        while isinstance(table, dict):
            ((part, table),) = table.items()
            parts.append(part)
    except (ValueError, RecursionError):
        raise RuleError("this is not a dotted key", key) from None
    return parts


def span(text: str) -> range | None:
    """The numbers that `0..5` or `30..50:5` means, both ends included."""
    if not (found := re.fullmatch(r"(-?\d{1,12}) *\.\. *(-?\d{1,12})(?: *: *([1-9]\d{0,11}))?", text.strip())):
        return None
    first, last, step = (int(part or 1) for part in found.groups())
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if len(numbers) > limits.CELLS:
        raise RuleError(f"a grid may have at most {limits.CELLS:,} cells")
    return numbers


def find(document: Document, path: Sequence[str]) -> Any:
    """The value at a path, or None."""
    value: Any = document
    for part in path:
        value = value.get(part) if isinstance(value, dict) else None
    return value


def table_at(document: Document, *path: str) -> Document:
    """The table at a path, or an empty one."""
    return table if isinstance(table := find(document, path), dict) else {}


def nested(path: Sequence[str], value: Any) -> Document:
    for depth in range(len(path) - 1, 0, -1):
        value = (SomeTypes if is_damage(path[:depth]) else dict)({path[depth]: value})
    return {path[0]: value}


def tidy(value: Any, path: tuple[str, ...] = ()) -> Any:
    """A copy in plain TOML types, with one spelling for keys that may be written quoted or nested."""
    if len(path) > 10:
        raise RuleError("this is nested too deeply", ".".join(path))
    if isinstance(value, list | tuple | range):
        return [tidy(item, (*path, "item")) for item in value]
    if not isinstance(value, Mapping):
        value = value.tolist() if hasattr(value, "tolist") else value  # numpy's numbers and arrays
        if not isinstance(value, str | int | float | list | date | time):
            raise RuleError(f"a rule file can't hold {value!r:.60}", ".".join(path))
        if isinstance(value, int) and abs(value) > 10**18:
            raise RuleError("this number is far too large", ".".join(path))
        return value
    table = {str(key): tidy(item, (*path, str(key))) for key, item in value.items()}
    if path[-3:-2] in [("effects",), ("weapons",)] and path[-1] in ("set", "hurt"):  # set.target.HP is set."target.HP"
        return _dotted(table, path, is_prefix=lambda key, item: key in PREFIXES)
    if path in SIDES:  # a lone head count is a side, which replaces the base's. As a table it would merge
        return [table]
    if path in AXES:  # grid.turn.actions is grid."turn.actions"
        return _dotted(table, path, is_prefix=lambda key, item: True, quotes=True)
    if path == ("about",):  # about.turn.actions.label is about."turn.actions".label
        return _dotted(table, path, is_prefix=lambda key, item: any(isinstance(v, dict) for v in item.values()))
    if path[::2] == ("promises", "set") and len(path) == 3:  # as a quoted key, damage.fire outlives merging
        return _dotted(table, path, is_prefix=lambda key, item: _names_types(item), quotes=True)
    return SomeTypes(table) if isinstance(value, SomeTypes) else table


def _names_types(value: Any) -> bool:
    return isinstance(value, SomeTypes) or (isinstance(value, dict) and any(map(_names_types, value.values())))


def _added_to(old: Any, new: Any) -> Any:
    """A bare formula is the `normal` type, once another is named beside it."""
    return {"normal": old} if isinstance(new, SomeTypes) and type(old) in (int, str) else old


def _dotted(
    table: Document, path: tuple[str, ...], is_prefix: Callable[[str, Document], bool], quotes: bool = False
) -> Document:
    """Join each key that is only a prefix to the keys under it. `quotes` keeps a part with a dot in one piece."""
    flat: Document = {}
    for key, item in table.items():
        entries = {key: item}
        if isinstance(item, dict) and is_prefix(key, item):
            item = {f'"{name}"' if quotes and "." in name else name: value for name, value in item.items()}
            entries = {f"{key}.{rest}": value for rest, value in _dotted(item, path, is_prefix, quotes).items()}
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
    """Tables merge by key and keep the base's order; `false` removes a table or an entry; other values replace."""
    merged = dict(base)
    for key, value in changes.items():
        old = _added_to(base.get(key), value)
        if isinstance(value, dict):
            merged[key] = merge(old if isinstance(old, dict) else {}, value, (*path, key))
        elif value is not False:
            merged[key] = value
        elif isinstance(old, dict) or path in AXES or (not path and key in OPTIONAL_TABLES):
            merged.pop(key, None)
        elif old is not None and (is_damage(path) or (path and path[-1] in OF_FORMULAS)):
            del merged[key]
        elif old is None and path and path[-1] in (*OF_TABLES, *OF_FORMULAS):
            raise RuleError("nothing to remove: " + unknown("name", key, base), ".".join((*path, key)))
        else:
            merged[key] = value
    return merged


def graft(layer: Document, more: Document, *path: str, is_later: bool = False) -> Document:
    """Join two sets of changes, keeping each `false` for the rules that they will be laid over."""
    joined = type(layer)(layer)
    for key, value in more.items():
        old = _added_to(layer.get(key), value) if is_later else layer.get(key)
        if isinstance(value, dict) and isinstance(old, dict):
            value = graft(old, value, *path, key, is_later=is_later)
        elif key in layer and not is_later:
            is_mixed = isinstance(value, SomeTypes) or isinstance(old, SomeTypes)
            hint = ". Beside another type, call the plain formula damage.normal" * is_mixed
            raise RuleError(f"this is given twice{hint}", ".".join([*path, key]))
        joined[key] = value
    return joined


def revise(base: Document, changes: Document) -> Document:
    """Merge, and keep what is said about each rule true: an altered rule is no longer its author's."""
    merged = merge(base, changes)
    for side in "ab":  # a fighter or a weapon that is removed takes its choices with it
        for key in table_at(base, "choices", side).keys() & table_at(merged, "choices", side):
            if table_at(base, *(owner := split(key)[:2])) and find(merged, owner) is None:
                merged = merge(merged, {"choices": {side: {key: False}}})
    if not isinstance(merged.get("about"), dict) or not isinstance(base.get("about"), dict):
        return merged
    merged["about"] = dict(merged["about"])
    for key, about in base["about"].items():
        is_param = find(base, ["params", key]) is not None
        path = ["params", key] if is_param else split(key)
        if find(base, path) != find(merged, path) and find(changes, ["about", key]) is None and isinstance(about, dict):
            kept = {name: text for name, text in about.items() if is_param or name != "description"}
            merged["about"][key] = kept | {"origin": "changed"}
            if find(merged, path) is None or path[0] == "matchup":  # other fighters are not the same side
                del merged["about"][key]
    return merged
