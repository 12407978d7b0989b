"""Fighters and weapons from spreadsheets, as the keys that a rule file would have had."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.document import Document, find, flatten, graft, merge, nested
from trepsim.rules.misspellings import LIKENESS
from trepsim.rules.spreadsheets.rows import Row, read_sheet
from trepsim.rules.spreadsheets.spelling import spelt

KINDS = ("weapons", "fighters")


def read_tables(tables: Any, folder: Path, rules: Document) -> Iterator[tuple[Path, Document]]:
    """Each file in `[tables]`, with its keys. `rules` says how names are spelt, and what the columns may be."""
    if not isinstance(tables, dict) or not all(isinstance(file, str) for file in tables.values()):
        raise RuleError('expected a table such as { fighters = "party.csv" }', "tables")
    for kind in tables:
        if kind not in KINDS:
            raise RuleError(unknown("key", kind, KINDS), f"tables.{kind}")
    if "weapons" in tables:  # first, since fighters name them
        path = folder / tables["weapons"]
        yield path, (keys := {"weapons": _weapons(path, rules, "fighters" in tables)})
        rules = merge(rules, keys)
    if "fighters" in tables:
        path = folder / tables["fighters"]
        yield path, {"fighters": _fighters(path, rules)}


def _names(value: Any) -> list[str]:
    """The keys of a table, or all the text in some lists. The rules are not yet validated, so take anything."""
    if isinstance(value, list):
        return [name for item in value for name in _names(item)]
    if isinstance(value, dict):
        return list(value)
    return [value] if isinstance(value, str) else []


def _value(text: str) -> int | str:
    truths = {"yes": 1, "true": 1, "no": 0, "false": 0}
    return int(text) if re.fullmatch(r"[+-]?\d{1,10}", text) else truths.get(text.lower(), text)


def _listed(row: Row, column: str, known: Iterable[str]) -> list[str]:
    return [spelt(entry, known) for entry in row.entries(column)]


def _weapons(path: Path, rules: Document, has_fighters: bool) -> Document:
    types = _names(find(rules, ["damage", "types"])) or ["normal"]
    paths = {key: [key] for key in ("hit", "when", "target", "targets", "at")} | {"damage": ["damage", "normal"]}
    for table, names in {"damage": types, "rolls": _names(find(rules, ["attack", "rolls"]))}.items():
        paths |= {column: [table, name] for name in names for column in (f"{table}.{name}", name)}
    carried = [value for key, value in flatten(rules.get("fighters", {})).items() if key.endswith(".weapon")]
    weapons: Document = {}
    for row in read_sheet(path, paths):
        name = spelt(row["name"], _names([rules.get("weapons"), carried]))
        weapons[name], old = {}, _names(rules.get("weapons"))
        if name not in (*old, *_names(carried)) and not has_fighters and nearest(name, old, LIKENESS):
            raise row.error("name", unknown("weapon", name, old) + " Nobody carries this one.")
        for column, text in row.cells.items():
            if column != "name":
                value = _value(spelt(text, ["foes", "allies", "self", "random"]))
                weapons[name] = graft(weapons[name], nested([name, *paths[column]], value)[name])
        if "damage" not in weapons[name] and name not in old:
            raise row.error("damage", f"'{name}' does no damage. If that is meant, write 0")
    return weapons


def _fighters(path: Path, rules: Document) -> Document:
    stats, fields = _names(rules.get("stats")), _names(rules.get("fields"))
    known = _names([rules.get("fighters"), *flatten(rules.get("matchup", {})).values()])
    fighters: Document = {}
    for row in read_sheet(path, ["weapon", "order", "spread", *stats, *fields]):
        special = {
            "weapon": _listed(row, "weapon", _names(rules.get("weapons"))),
            "order": _listed(row, "order", stats),
            "spread": row["spread"].lower(),
        }
        cells = {column: text for column, text in row.cells.items() if column != "name"}
        fighters[spelt(row["name"], known)] = {key: special.get(key, _value(text)) for key, text in cells.items()}
    return fighters
