"""The faults in a table's cells, all told at once."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import direct_mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.document import Document, find, table_at
from trepsim.rules.keys import Key
from trepsim.rules.names import RESERVED, STATE
from trepsim.rules.spreadsheets.columns import LISTS, WORDS
from trepsim.rules.spreadsheets.entries import Entry
from trepsim.rules.spreadsheets.rows import refusal
from trepsim.rules.uses import formula_names, names_in


def in_its_table(error: RuleError, document: Document, rows: Sequence[Entry], used: Collection[Entry]) -> RuleError:
    """An error in a row, as a list of all the faults in that row's table. Any other error stays as it is."""
    at_fault = [row for row in rows if row in used and (row.row.faults or _is_in(error, row))]
    if not at_fault:
        return error
    culprit = min(at_fault, key=lambda row: not row.row.faults)
    cells = _CellCheck(document)
    faults = {row: cells.faults(row) for row in rows if row.row.file == culprit.row.file}
    if not faults[culprit]:
        places = [culprit.place(key) for key in cells.still_written(culprit) if ".".join(key) == error.key]
        faults[culprit] = [f"{place}: {error.problem}" for place in places]
    if not faults[culprit]:
        return error
    in_use = [fault for row in faults if row in used for fault in faults[row]]
    others = [f"{fault} (not in use)" for row in faults if row not in used for fault in faults[row]]
    return refusal(culprit.row.file, in_use + others)


def _is_in(error: RuleError, row: Entry) -> bool:
    return any(f"{error.key}.".startswith(f"{table}.{name}.") for table, name in row.parts)


class _CellCheck:
    """Finds the usual faults in any cell, where validation would stop at the first."""

    def __init__(self, document: Document):
        self.document = document
        self.stats = dict.fromkeys(names_in(document.get("stats")))
        rolls: list[str] = []
        for weapon in table_at(document, "weapons").values():
            rolls += [*table_at(weapon, "rolls"), *table_at(weapon, "once")]
        self.names = dict.fromkeys([*self.stats, *formula_names(document), *rolls])

    def faults(self, entry: Entry) -> list[str]:
        as_saved = entry.row.faults
        told = {fault.partition(": ")[0] for fault in as_saved}
        if entry.row.place() in told:  # its cells may be under the wrong headings
            return [*as_saved]
        return [*as_saved, *(f"{place}: {problem}" for place, problem in self.in_cells(entry) if place not in told)]

    def still_written(self, entry: Entry) -> list[Key]:
        """A row's keys that no later one has overridden."""
        return [key for key, value in entry.values.items() if find(self.document, key) == value]

    def in_cells(self, entry: Entry) -> Iterator[tuple[str, str]]:
        for key in self.still_written(entry):
            if key in entry.columns and (problem := self.fault(key, entry.values[key])):
                yield entry.place(key), problem
        own = find(self.document, [entry.kind, entry.name])
        if entry.kind != "fighters" or "like" in own:
            return
        for needed in (*self.stats, "weapon"):
            if needed not in own:
                yield entry.row.place(needed), f"this fighter has no {needed}"

    def fault(self, key: Key, value: Any) -> str | None:
        if isinstance(value, list):
            table = LISTS[key[-1]]
            known = self.stats if table == "stats" else table_at(self.document, table)
            return _stranger(table.removesuffix("s"), value, known)
        if not isinstance(value, str):
            return None
        match key:
            case ("weapons", _, "fallen"):
                return f"expected yes or no, not '{value:.60}'"
            case (table, _, "like") if "like" not in self.names:
                return _stranger("fighter", [value], table_at(self.document, table))
            case (_, _, "left_out") if "left_out" not in self.names:
                return None
            case (_, _, column) if column in WORDS and column not in self.names:
                return _stranger("choice", [value], WORDS[column])
        try:
            mentioned = direct_mentions(Formula(value)) - RESERVED - set(STATE)
        except RuleError as error:
            return f"'{value:.60}': {error.problem}"
        return _stranger("name", sorted(mentioned), self.names)


def _stranger(kind: str, names: Sequence[str], known: Collection[str]) -> str | None:
    """The complaint about the first name that isn't known, if any."""
    return next((unknown(kind, name, known) for name in names if name not in known), None)
