"""Fighters and weapons from spreadsheets, as the keys that a rule file would have had."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from trepsim.errors import RuleError, unknown
from trepsim.rules.document import Document, find, flatten, graft, merge, nested
from trepsim.rules.spreadsheets.entries import LISTS, WORDS, Entry, Key
from trepsim.rules.spreadsheets.rows import Row, read_rows, refusal
from trepsim.rules.spreadsheets.spelling import cell_value, spelt
from trepsim.rules.uses import entries

KINDS = ("weapons", "fighters")  # in this order, since fighters name weapons
FIGHTER_KEYS = ("weapon", "like", "traits", "target", "order", "spread")
WEAPON_KEYS = ("hit", "when", "want", "target", "targets", "at", "fallen")
Columns = dict[str, Key]  # each with the key that it sets, in a fighter or a weapon


class Table(NamedTuple):
    path: Path
    keys: Document
    rows: tuple[Entry, ...]
    is_foreign: bool  # it has its own headings, so it is somebody else's list


def read_tables(tables: Any, folder: Path, base: Document, own: Document) -> Iterator[Table]:
    """Each file in `[tables]`. `own` has the keys beside `[tables]`, which extend `base`."""
    rules = merge(base, own)
    if not isinstance(tables, dict):
        raise RuleError('expected a table such as { fighters = "party.csv" }', "tables")
    _refuse_other_keys(tables, KINDS, "tables")
    for kind in (kind for kind in KINDS if kind in tables):
        columns = _weapon_columns(rules) if kind == "weapons" else _fighter_columns(rules)
        file, headings = _source(tables[kind], columns, f"tables.{kind}")
        rows = read_rows(folder / file, columns, headings=headings)
        table = _Table(kind, columns, rules, rows, _already_there(kind, base, own, rules) if headings else set())
        read = tuple(table.add(row) for row in rows if row["name"])
        if not headings and len(read) < len(rows):  # a kept list has subtotals and such, but ours has lost a name
            raise refusal(str(folder / file), [fault for row in rows for fault in row.faults])
        yield Table(folder / file, table.keys, read, bool(headings))
        rules = merge(rules, table.keys)


def _already_there(kind: str, base: Document, own: Document, rules: Document) -> set[str]:
    """The fighters or weapons that need no row. Any other keys beside a table are changes to its rows."""

    def is_whole(entry: Any) -> bool:
        keys = set(_names(entry))
        if kind == "weapons":
            return "damage" in keys
        return "like" in keys or keys >= {"weapon", *_names(rules.get("stats"))}

    whole = {name for name, entry in entries(own, kind).items() if is_whole(entry)}
    return entries(rules, kind).keys() & {*entries(base, kind), *whole}


def _refuse_other_keys(table: Document, known: Any, key: str, kind: str = "key") -> None:
    for name in table:
        if name not in known:
            raise RuleError(unknown(kind, name, known), f"{key}.{name}")


def _source(written: Any, columns: Columns, key: str) -> tuple[str, dict[str, str]]:
    """A table's file, and its own heading for each of our columns."""
    source = written if isinstance(written, dict) else {"file": written}
    _refuse_other_keys(source, ("file", "columns"), key)
    file, headings = source.get("file"), flatten(source.get("columns", {}))
    if not isinstance(file, str):
        raise RuleError('expected a file in quotes, or { file = "…", columns = { … } }', key)
    if "" in headings or not all(isinstance(heading, str) for heading in headings.values()):
        raise RuleError('expected our names with their headings, such as { HP = "Hit Points" }', f"{key}.columns")
    for column, heading in headings.items():
        if column not in ("name", *columns) and heading in ("name", *columns):
            raise RuleError(f'our name comes first: write {heading} = "{column}"', f"{key}.columns")
    _refuse_other_keys(headings, ("name", *columns), f"{key}.columns", "column")
    return file, headings


def _names(value: Any) -> list[str]:
    """The keys of a table, or all the text in some lists. The rules are not yet validated, so take anything."""
    if isinstance(value, list):
        return [name for item in value for name in _names(item)]
    if isinstance(value, dict):
        return list(value)
    return [value] if isinstance(value, str) else []


def _damage_columns(rules: Document) -> Columns:
    types = entries(rules, "damage.types") or ["normal"]
    return {"damage": ("damage", "normal")} | {f"damage.{kind}": ("damage", kind) for kind in types}


def _numbers(rules: Document) -> list[str]:
    return [*_names(rules.get("stats")), *entries(rules, "fields")]


def _weapon_columns(rules: Document) -> Columns:
    columns = _damage_columns(rules) | {f"rolls.{name}": ("rolls", name) for name in entries(rules, "attack.rolls")}
    columns |= {key[-1]: key for key in columns.values()}  # `fire` is short for `damage.fire`
    columns |= {f"cost.{name}": ("cost", name) for name in (*_numbers(rules), *entries(rules, "turn.budget"))}
    return {key: (key,) for key in WEAPON_KEYS} | columns


def _fighter_columns(rules: Document) -> Columns:
    return _damage_columns(rules) | {key: (key,) for key in (*FIGHTER_KEYS, *_numbers(rules))}


class _Table:
    """Gathers the keys of a table's rows, with names spelt as the rules spell them."""

    def __init__(self, kind: str, columns: Columns, rules: Document, rows: list[Row], untouched: set[str]):
        self.kind, self.columns, self.rules = kind, columns, rules
        self.untouched = untouched  # the fighters or weapons that no row may change
        self.keys: Document = {kind: {}}
        self.numbers = _numbers(rules) if kind == "fighters" else []
        carried = [find(rules, ["fighters", name, "weapon"]) for name in entries(rules, "fighters")]
        mentions = carried if kind == "weapons" else list(flatten(rules.get("matchup", {})).values())
        self.names = set(_names([rules.get(kind), mentions])) - untouched
        self.fighters = {spelt(row["name"], self.names) for row in rows} | set(entries(rules, "fighters"))

    def add(self, row: Row) -> Entry:
        name = spelt(row["name"], self.names)
        if name in self.untouched:
            return Entry(row.file, row.place(), self.kind, name, (), {}, {}, ())
        own, weapon = (self.kind, name), ("weapons", name if self.kind == "weapons" else self.own_weapon(name))
        values: dict[Key, Any] = {}
        places: dict[Key, str] = {(*own, stat): row.place(stat) for stat in (*self.numbers, "weapon")}
        for column in (column for column in row.cells if column != "name"):
            is_damage = self.columns[column][:-1] == ("damage",)
            key = (*(weapon if is_damage else own), *self.columns[column])
            if key in values:
                row.note(column, f"an earlier column gives {'.'.join(key[2:])} already")
            values[key], places[key] = self.value(row, column), row.place(column)
        is_armed = any(key[:3] == (*weapon, "damage") for key in values)
        if is_armed and self.kind == "fighters":
            values[*own, "weapon"] = [*values.get((*own, "weapon"), []), weapon[1]]
        elif not is_armed and self.kind == "weapons" and find(self.rules, own) is None:
            row.note("damage", f"'{name}' does no damage. If that is meant, write 0")
        keys: Document = {self.kind: {name: {}}}
        for key, value in values.items():
            keys = graft(keys, nested(key, value))
        for table, entry in keys.items():
            self.keys.setdefault(table, {}).update(entry)
        parts = {own, weapon} if is_armed else {own}
        return Entry(row.file, row.place(), self.kind, name, tuple(sorted(parts)), values, places, tuple(row.faults))

    def own_weapon(self, fighter: str) -> str:
        """It has the fighter's name, unless another weapon has."""
        carried = _names(find(self.rules, ["fighters", fighter, "weapon"]))
        return f"{fighter}'s own" if fighter in entries(self.rules, "weapons") and fighter not in carried else fighter

    def value(self, row: Row, column: str) -> Any:
        text, key = row[column], "" if column in self.numbers or len(self.columns[column]) > 1 else column
        if key in LISTS:
            return [spelt(entry, _names(self.rules.get(LISTS[key]))) for entry in row.entries(column)]
        if key in WORDS or key == "like":
            return spelt(text, WORDS.get(key, self.fighters))
        value = cell_value(spelt(text, ["random"]))
        return bool(value) if key == "fallen" and value in (0, 1) else value
