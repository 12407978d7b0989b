"""A table's rows in the rules. A faulty row is set aside while nothing uses it, and is an error once something does."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import direct_mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.document import Document, find, split
from trepsim.rules.in_play import fighting
from trepsim.rules.names import RESERVED
from trepsim.rules.schema import Game
from trepsim.rules.spreadsheets.rows import refusal
from trepsim.rules.uses import entries, formula_names, names_in, used_names

LISTS = {"weapon": "weapons", "order": "stats", "traits": "traits"}  # each with where its names are declared
WORDS = {"at": ("foes", "allies", "self"), "spread": ("highest", "ordered")}
LATER = ("grid", "choices", "promises", "scenarios")  # these use a row only when their settings are tried
PATIENCE = 10  # rows to set aside one at a time, before all that are unused go
Key = tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Entry:
    """What one row put in the rules."""

    file: str
    row: str
    kind: str
    name: str
    parts: tuple[Key, ...]  # the fighter, the weapon, or both; or neither, if the rules had one of this name already
    values: Mapping[Key, Any]
    places: Mapping[Key, str]
    faults: tuple[str, ...]  # in the row as it was saved, which no later key can mend

    def holds(self, error: RuleError) -> bool:
        return any(f"{error.key}.".startswith(f"{table}.{name}.") for table, name in self.parts)


def validated(document: Document, rows: Sequence[Entry], validate: Callable[[Document], T]) -> T:
    """Validate the rules without the faulty rows that they don't use."""
    rows = [row for row in rows if row.parts and isinstance(find(document, [row.kind, row.name]), dict)]
    if not rows:
        return validate(document)
    used, cells = _used(document, rows), _CellCheck(document)
    faults = {row: cells.faults(row) for row in rows}
    if broken := next((row for row in rows if row in used and row.faults), None):
        raise _refusal(broken.file, faults, used)
    aside = {row for row in rows if faults[row]} - used
    attempts = count(1)
    while True:
        aside = _with_dependants(document, aside, set(rows) - used)
        try:
            return validate(_without(document, aside))
        except RuleError as error:  # validation has the last word, but it stops at one fault
            if not (row := next((row for row in rows if row not in aside and row.holds(error)), None)):
                raise
            if row not in used:
                aside |= {row} if next(attempts) < PATIENCE else set(rows) - used
                continue
            written = [key for key, value in row.values.items() if find(document, key) == value]
            here = [f"{row.places[key]}: {error.problem}" for key in written if ".".join(key) == error.key]
            faults[row] = faults[row] or here
            if not faults[row]:
                raise
            raise _refusal(row.file, faults, used) from None


def refuse_namesakes(game: Game, rows: Sequence[Entry], source_of: Callable[[Key], str]) -> None:
    """A row that was left out for having an old name is an error once that name is in a fight: which is meant?"""
    kinds = fighting(game)
    in_a_fight = {"fighters": kinds, "weapons": {name for f in kinds for name in game.kit(game.fighters[f])}}
    for row in rows:
        if not row.parts and row.name in in_a_fight[row.kind]:
            noun = row.kind.removesuffix("s")
            problem = (
                f"'{row.name}' is both this row and the {noun} {row.kind}.{row.name} in "
                f"{source_of((row.kind, row.name))}, and it is in the fight. Rename one of them"
            )
            raise RuleError(problem, row.row, file=row.file)


def _refusal(file: str, faults: Mapping[Entry, list[str]], used: Collection[Entry]) -> RuleError:
    rows = sorted((row for row in faults if row.file == file), key=lambda row: row not in used)
    return refusal(file, [fault + " (not in use)" * (row not in used) for row in rows for fault in faults[row]])


def _without(document: Document, rows: Collection[Entry]) -> Document:
    parts = {part for row in rows for part in row.parts}
    kept = dict(document)
    for table in {table for table, _ in parts}:
        kept[table] = {name: entry for name, entry in entries(document, table).items() if (table, name) not in parts}
    if about := entries(document, "about"):
        kept["about"] = {key: text for key, text in about.items() if tuple(split(key)[:2]) not in parts}
    return kept


def _needs(document: Document, row: Entry) -> set[str]:
    return {name for part in row.parts for name in names_in(find(document, part))}


def _is_named(row: Entry, names: Collection[str]) -> bool:
    return any(name in names for _, name in row.parts)


def _used(document: Document, rows: Sequence[Entry]) -> set[Entry]:
    names = used_names({key: value for key, value in _without(document, rows).items() if key not in LATER})
    used: set[Entry] = set()
    while more := {row for row in rows if row not in used and _is_named(row, names)}:
        used |= more
        names = {name for row in more for name in _needs(document, row)}
    return used


def _with_dependants(document: Document, aside: set[Entry], unused: set[Entry]) -> set[Entry]:
    """Such as the fighters who carry a faulty weapon, and the first of two rows with one name."""
    more = aside
    while names := {name for row in more for _, name in row.parts}:
        more = {row for row in unused - aside if row.name in names or names & _needs(document, row)}
        aside = aside | more
    return aside


class _CellCheck:
    """Finds the usual faults in every cell, so that they can all be told at once."""

    def __init__(self, document: Document):
        self.document = document
        self.stats = dict.fromkeys(names_in(document.get("stats")))
        rolls = [name for weapon in entries(document, "weapons").values() for name in _rolls(weapon)]
        self.names = dict.fromkeys([*self.stats, *formula_names(document), *rolls])

    def faults(self, row: Entry) -> list[str]:
        told = {fault.partition(": ")[0] for fault in row.faults}
        if row.row in told:  # its cells may be under the wrong headings
            return [*row.faults]
        return [*row.faults, *(f"{place}: {problem}" for place, problem in self.in_cells(row) if place not in told)]

    def in_cells(self, row: Entry) -> Iterator[tuple[str, str]]:
        for key, value in row.values.items():
            if find(self.document, key) == value and (problem := self.fault(row, key, value)):  # unless overridden
                yield row.places[key], problem
        own = find(self.document, [row.kind, row.name])
        for needed in (*self.stats, "weapon") if row.kind == "fighters" and "like" not in own else ():
            if needed not in own:
                yield row.places.get((row.kind, row.name, needed), row.row), f"this fighter has no {needed}"

    def fault(self, row: Entry, key: Key, value: Any) -> str | None:
        if isinstance(value, list):
            table = LISTS[key[-1]]
            return _stranger(table.removesuffix("s"), value, self.stats if table == "stats" else self.entries(table))
        if not isinstance(value, str):
            return None
        match key[2:]:
            case ("fallen",) if row.kind == "weapons":
                return f"expected yes or no, not '{value:.60}'"
            case ("like",) if "like" not in self.names:
                return _stranger("fighter", [value], self.entries(row.kind))
            case (column,) if column in WORDS and column not in self.names:
                return _stranger("choice", [value], WORDS[column])
        try:
            mentioned = direct_mentions(Formula(value)) - RESERVED
        except RuleError as error:
            return f"'{value:.60}': {error.problem}"
        return _stranger("name", sorted(mentioned), self.names)

    def entries(self, table: str) -> Document:
        return entries(self.document, table)


def _rolls(weapon: Any) -> list[str]:
    return [*entries(weapon, "rolls"), *entries(weapon, "once")]


def _stranger(kind: str, names: Sequence[str], known: Collection[str]) -> str | None:
    return next((unknown(kind, name, known) for name in names if name not in known), None)
