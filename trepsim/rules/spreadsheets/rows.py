"""A spreadsheet's rows, by the titles of its columns."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from trepsim.errors import RuleError, unknown
from trepsim.rules.spreadsheets.files import header_row, read_cells
from trepsim.rules.spreadsheets.spelling import plain, spelt

REMARKS = ("notes", "note", "comment", "comments", "remark", "remarks", "description")  # columns for people only


@dataclass(frozen=True)
class Row:
    file: str
    number: int
    cells: Mapping[str, str]  # by column, without the empty ones

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, column: str, problem: str) -> RuleError:
        return RuleError(problem, f"row {self.number}, column {column}", file=self.file)

    def whole(self, column: str) -> int:
        if not re.fullmatch(r"[+-]?\d{1,9}", self[column] or "0"):
            raise self.error(column, f"expected a whole number, not '{self[column]:.60}'")
        return int(self[column] or 0)

    def choice(self, column: str, known: Collection[str]) -> str:
        if (found := spelt(self[column], known)) not in known:
            raise self.error(column, unknown(column, found, known))
        return found

    def entries(self, column: str) -> list[str]:
        """A cell that lists several things. A comma inside brackets is part of a formula."""
        return [entry.strip() for entry in re.split(r"[,;](?![^(]*\))", self[column]) if entry.strip()]


def read_sheet(
    path: str | Path, columns: Collection[str], needed: Collection[str] = (), unique: bool = True
) -> list[Row]:
    """The rows under the header, which is the first row with a `name` column. `book.xlsx#Foes` picks a sheet."""
    file, cells, known = str(path), read_cells(path), ["name", *columns]
    top = header_row(cells)
    if top is None:
        raise RuleError("no row has a column called `name`, so there is no header", file=file)
    header = [spelt(title, known) for title in cells[top]]
    remarks = {title for title in header if title not in columns and (plain(title) in REMARKS or title[:1] == "#")}
    if problem := _header_fault([title for title in header if title and title not in remarks], known, needed):
        raise RuleError(problem, f"row {top + 1}", file=file)

    rows, names = [], set()
    for number, line in enumerate(cells[top + 1 :], top + 2):
        if not any(line) or line == cells[top] or (line[0].startswith("#") and not any(line[1:])):
            continue
        pairs = zip_longest(header, line, fillvalue="")
        row = Row(file, number, {title: text for title, text in pairs if text and title not in remarks})
        _check_row(row)
        if unique and plain(row["name"]) in names:
            raise row.error("name", f"'{row['name']}' is listed twice")
        names.add(plain(row["name"]))
        rows.append(row)
    if not rows:
        raise RuleError("there are no rows under the header", file=file)
    return rows


def _header_fault(titles: list[str], known: list[str], needed: Collection[str]) -> str | None:
    for title in titles:
        if title not in known:
            return f"{unknown('column', title, known)} To keep it as a note, call it #{title}"
        if titles.count(title) > 1:
            return f"two columns are called '{title}'"
    return next((f"there is no '{title}' column" for title in needed if title not in titles), None)


def _check_row(row: Row) -> None:
    if stray := row[""]:
        problem = f"'{stray:.60}' is under no heading. Is a separator unquoted?"
        raise RuleError(problem, f"row {row.number}", file=row.file)
    for title, text in row.cells.items():
        if re.fullmatch(r"\(\d+\)", text):
            raise row.error(title, f"a spreadsheet may mean {text} as negative: write -{text[1:-1]} or {text[1:-1]}")
    if not row["name"]:
        raise row.error("name", "this row has no name")
