"""A rule file's `[tables]`: which files they are, and what each adds to the rules."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from trepsim.errors import RuleError, unknown
from trepsim.rules.document import Document, flatten, merge, table_at
from trepsim.rules.layers import Layer
from trepsim.rules.spreadsheets.attacks import ATTACK_COLUMNS, add_attacks
from trepsim.rules.spreadsheets.columns import Columns, names_of
from trepsim.rules.spreadsheets.files import split_sheet
from trepsim.rules.spreadsheets.rows import read_rows, refusal
from trepsim.rules.spreadsheets.sheet import Sheet

KINDS = ("weapons", "fighters", "attacks")  # in this order, since each names those before it


def read_tables(tables: Any, folder: Path, base: Document, own: Document) -> Iterator[Layer]:
    """Each file in `[tables]`. `own` has the keys beside `[tables]`, which extend `base`.

    Those keys win over any table's. So a fighter who has its `weapon` among them gets its attacks added there.
    """
    if not isinstance(tables, dict):
        raise RuleError('expected a table such as { fighters = "party.csv" }', "tables")
    _refuse_other_keys(tables, KINDS, "tables")
    rules = merge(base, own)
    already_there = {kind: _already_there(kind, base, own, rules) for kind in ("fighters", "weapons")}
    table = None
    for kind in (kind for kind in KINDS if kind in tables):
        if table:
            rules = merge(merge(rules, table.keys), {"fighters": _own_weapons(own)})
        table = _read_table(kind, tables[kind], folder, rules, already_there)
        if kind == "attacks":
            for name in _own_weapons(own).keys() & table_at(table.keys, "fighters"):
                own["fighters"][name] |= table.keys["fighters"][name]
        yield table


def _own_weapons(own: Document) -> Document:
    fighters = table_at(own, "fighters")
    return {name: {"weapon": keys["weapon"]} for name, keys in fighters.items() if "weapon" in _keys_of(keys)}


def _keys_of(entry: Any) -> set[str]:
    return set(entry) if isinstance(entry, dict) else set()


def _already_there(kind: str, base: Document, own: Document, rules: Document) -> set[str]:
    """The fighters or weapons that need no row. Any other keys beside a table are changes to its rows."""

    def is_whole(entry: Any) -> bool:
        keys = _keys_of(entry)
        if kind == "weapons":
            return "damage" in keys
        return "like" in keys or keys >= {"weapon", *names_of(rules.get("stats"))}

    whole = {name for name, entry in table_at(own, kind).items() if is_whole(entry)}
    return table_at(rules, kind).keys() & {*table_at(base, kind), *whole}


def _read_table(kind: str, written: Any, folder: Path, rules: Document, already_there: dict[str, set[str]]) -> Layer:
    columns = Columns(kind, rules)
    is_of_attacks = kind == "attacks"
    titles = [*(ATTACK_COLUMNS if is_of_attacks else ()), *columns.keys]
    file, headings = _source(written, titles, f"tables.{kind}")
    path = folder / file
    is_foreign = bool(headings)  # with headings of its own, it is somebody else's list
    rows = read_rows(path, titles, ["fighter"] if is_of_attacks else [], not is_of_attacks, headings)
    named = [row for row in rows if row["name"] or row["fighter"]]
    if not is_foreign and len(named) < len(rows):  # a kept list has subtotals and such, but ours has lost a name
        raise refusal(str(path), [fault for row in rows for fault in row.faults])

    untouched = {name: names if is_foreign else set() for name, names in already_there.items()}
    if is_of_attacks:  # which are named for their fighters, so that a key for one is a change to it
        untouched["weapons"] = set()
    sheet = Sheet(columns, rules, untouched)
    if is_of_attacks:
        add_attacks(sheet, named, is_foreign)
    elif kind == "fighters":
        sheet.add_fighters(named)
    else:
        sheet.add_weapons(named)
    may_have_slips = not (is_foreign or is_of_attacks)
    return Layer(str(path), sheet.keys, str(split_sheet(path)[0]), "table", tuple(sheet.entries), may_have_slips)


def _refuse_other_keys(table: Document, known: Collection[str], key: str, kind: str = "key") -> None:
    for name in table:
        if name not in known:
            raise RuleError(unknown(kind, name, known), f"{key}.{name}")


def _source(written: Any, columns: Collection[str], key: str) -> tuple[str, dict[str, str]]:
    """A table's file, and its own heading for each of our columns."""
    source = written if isinstance(written, dict) else {"file": written}
    _refuse_other_keys(source, ("file", "columns"), key)
    file = source.get("file")
    headings = flatten(source.get("columns", {}))
    ours = ("name", *columns)
    if not isinstance(file, str):
        raise RuleError('expected a file in quotes, or { file = "…", columns = { … } }', key)
    if "" in headings or not all(isinstance(heading, str) for heading in headings.values()):
        raise RuleError('expected our names with their headings, such as { HP = "Hit Points" }', f"{key}.columns")
    for column, heading in headings.items():
        if column not in ours and heading in ours:
            raise RuleError(f'our name comes first: write {heading} = "{column}"', f"{key}.columns")
    _refuse_other_keys(headings, ours, f"{key}.columns", "column")
    return file, headings
