"""Rule files as plain nested tables: dotted keys, and laying one file over another."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, time
from hashlib import sha256
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.rules.keys import Key

Document = dict[str, Any]
OPTIONAL_TABLES = (
    *("shared", "turn", "attack", "exhaustion", "poison", "effects", "traits", "conditions"),
    *("measures", "grid", "choices", "about", "published", "promises", "scenarios", "difficulty"),
)
OF_TABLES = ("effects", "weapons", "fighters", "types", "traits", "conditions", "scenarios")  # whose entries are tables
OF_FORMULAS = ("measures", "cost", "budget", "adds")  # whose entries `false` removes, though they are not tables
AXES = (("grid",), ("choices", "a"), ("choices", "b"))
SIDES = (("matchup", "a"), ("matchup", "b"))
PREFIXES = ("target", "attacker", "taken")  # of the keys in `set` and `hurt`


class SomeTypes(Document):
    """Damage named a type at a time, as in `damage.fire = 1`. It adds to a bare formula, which a table replaces."""


def is_damage(path: Sequence[Any]) -> bool:
    """Whether this is the damage that something deals, and not the game's `[damage]`, or a change to that."""
    return len(path) > 1 and path[-1] == "damage" and path[-2] != "set" and not _holds_changes(path[:-1])


def _holds_changes(path: Sequence[Any]) -> bool:
    """Whether this is a scenario, or a promise's `set`: a table of changes that are made only when it is fought."""
    match path:
        case ("scenarios", _) | ("promises", _, "set"):
            return True
    return False


def span(text: str) -> range | None:
    """The numbers that `0..5` or `30..50:5` means, both ends included."""
    found = re.fullmatch(r"(-?\d{1,12}) *\.\. *(-?\d{1,12})(?: *: *([1-9]\d{0,11}))?", text.strip())
    if not found:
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
    table = find(document, path)
    return table if isinstance(table, dict) else {}


def nested(path: Sequence[str], value: Any) -> Document:
    """The document that has just one value, at a path."""
    for depth in range(len(path) - 1, 0, -1):
        table = {path[depth]: value}
        value = SomeTypes(table) if is_damage(path[:depth]) else table
    return {path[0]: value}


def tidy(value: Any, path: tuple[str, ...] = ()) -> Any:
    """A copy in plain TOML types, with one spelling for keys that may be written quoted or nested."""
    if len(path) > 10:
        raise RuleError("this is nested too deeply", ".".join(path))
    if isinstance(value, list | tuple | range):
        return [tidy(item, (*path, "item")) for item in value]
    if not isinstance(value, Mapping):
        return _plain_value(value, path)
    table = {str(key): tidy(item, (*path, str(key))) for key, item in value.items()}
    match path:
        case (*_, "effects" | "weapons", _, "set" | "hurt"):  # set.target.HP is set."target.HP"
            return _dotted(table, path, is_prefix=lambda key, item: key in PREFIXES)
        case _ if path in SIDES or (path[-2:] in SIDES and _holds_changes(path[:-2])):
            # A lone head count is a side, which replaces the base's. As a table it would merge
            return [table]
        case _ if path in AXES:  # grid.turn.actions is grid."turn.actions"
            return _dotted(table, path, is_prefix=lambda key, item: True, quotes=True)
        case ("about",):  # about.turn.actions.label is about."turn.actions".label
            return _dotted(table, path, is_prefix=lambda key, item: _holds_a_table(item))
        case _ if _holds_changes(path):  # as a quoted key, damage.fire outlives merging
            return _dotted(table, path, is_prefix=lambda key, item: _names_types(item), quotes=True)
    return SomeTypes(table) if isinstance(value, SomeTypes) else table


def _plain_value(value: Any, path: tuple[str, ...]) -> Any:
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        value = value.tolist()
    if not isinstance(value, str | int | float | list | date | time):
        raise RuleError(f"a rule file can't hold {value!r:.60}", ".".join(path))
    if isinstance(value, int) and abs(value) > 10**18:
        raise RuleError("this number is far too large", ".".join(path))
    return value


def _holds_a_table(table: Document) -> bool:
    return any(isinstance(value, dict) for value in table.values())


def _names_types(value: Any) -> bool:
    """Whether there is damage named a type at a time, anywhere in a value."""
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
            if quotes:
                item = {str(Key.of(name)): value for name, value in item.items()}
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


def leaves(table: Document, *path: str) -> Iterator[tuple[Key, Any]]:
    """Every value that has no keys of its own, with its key."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, *path, name)
        else:
            yield Key.of(*path, name), value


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
        if not path and key == "difficulty" and isinstance(value, dict):
            merged[key] = value  # whole, since the order of its bands matters
        elif isinstance(value, dict) and _holds_changes((*path, key)):
            merged[key] = graft(old if isinstance(old, dict) else {}, value, is_later=True)
        elif isinstance(value, dict):
            merged[key] = merge(old if isinstance(old, dict) else {}, value, (*path, key))
        elif value is False and _is_removed_by_false(path, key, old):
            merged.pop(key, None)
        elif value is False and old is None and path and path[-1] in (*OF_TABLES, *OF_FORMULAS):
            raise RuleError("nothing to remove: " + unknown("name", key, base), ".".join((*path, key)))
        else:
            merged[key] = value
    return merged


def _is_removed_by_false(path: tuple[str, ...], key: str, old: Any) -> bool:
    """Elsewhere, `false` is a value like any other."""
    if isinstance(old, dict) or path in AXES:
        return True
    if not path:
        return key in OPTIONAL_TABLES
    return old is not None and (is_damage(path) or path[-1] in OF_FORMULAS)


def graft(layer: Document, more: Document, *path: str, is_later: bool = False) -> Document:
    """Join two sets of changes, keeping each `false` for the rules that they will be laid over.

    A key that both have is an error, unless `more` is later, and so wins.
    """
    joined = type(layer)(layer)
    for key, value in more.items():
        old = _added_to(layer.get(key), value) if is_later else layer.get(key)
        if isinstance(value, dict) and isinstance(old, dict):
            value = graft(old, value, *path, key, is_later=is_later)
        elif key in layer and not is_later:
            problem = "this is given twice"
            if isinstance(value, SomeTypes) or isinstance(old, SomeTypes):
                problem += ". Beside another type, call the plain formula damage.normal"
            raise RuleError(problem, ".".join([*path, key]))
        joined[key] = value
    return joined


def revise(base: Document, changes: Document) -> Document:
    """Merge, and keep the choices and what is said about each rule true to the rules as they now are."""
    merged = _without_lost_choices(base, merge(base, changes))
    merged = _without_lost_scenarios(base, changes, merged)
    merged = _without_lost_bands(base, changes, merged)
    if isinstance(merged.get("about"), dict) and isinstance(base.get("about"), dict):
        merged["about"] = _revised_about(base, changes, merged)
    return merged


def _without_lost_choices(base: Document, merged: Document) -> Document:
    """A fighter or a weapon that is removed takes its choices with it."""
    for side in "ab":
        for key in table_at(base, "choices", side).keys() & table_at(merged, "choices", side):
            owner = Key.read(key)[:2]
            if table_at(base, *owner) and find(merged, owner) is None:
                merged = merge(merged, {"choices": {side: {key: False}}})
    return merged


def _without_lost_scenarios(base: Document, changes: Document, merged: Document) -> Document:
    """A fighter or a weapon that is removed takes with it the inherited scenarios that name it."""
    lost = {
        name for table in ("fighters", "weapons") for name, entry in table_at(changes, table).items() if entry is False
    }
    for name in table_at(base, "scenarios") if lost else ():
        if lost & _words_in(find(merged, ["scenarios", name])) and name not in table_at(changes, "scenarios"):
            merged = merge(merged, {"scenarios": {name: False}})
    return merged


def _words_in(value: Any) -> set[str]:
    """All the text in a value, with the keys of its tables."""
    if isinstance(value, dict):
        return {*value, *_words_in(list(value.values()))}
    if isinstance(value, list):
        return {word for item in value for word in _words_in(item)}
    return {value} if isinstance(value, str) else set()


def _without_lost_bands(base: Document, changes: Document, merged: Document) -> Document:
    """A measure that is removed takes with it an inherited `[difficulty]` that speaks of it."""
    if "measures" not in changes or "difficulty" in changes:
        return merged
    lost = table_at(base, "measures").keys() - table_at(merged, "measures").keys()
    statements = _words_in(list(table_at(merged, "difficulty").values()))
    subjects = {word for statement in statements for word in statement.split()[:1]}
    return merge(merged, {"difficulty": False}) if lost & subjects else merged


def _revised_about(base: Document, changes: Document, merged: Document) -> Document:
    """An altered rule is no longer its author's."""
    revised = dict(merged["about"])
    for text, about in base["about"].items():
        key = Key.of_param(text) if text in table_at(base, "params") else Key.read(text)
        is_altered = find(base, key) != find(merged, key)
        if not is_altered or not isinstance(about, dict) or text in table_at(changes, "about"):
            continue
        if find(merged, key) is None or key[0] == "matchup":  # other fighters are not the same side
            revised.pop(text, None)
        else:
            kept = {name: words for name, words in about.items() if key.param or name != "description"}
            revised[text] = kept | {"origin": "changed"}
    return revised
