"""A spreadsheet's rows, by the titles of its columns."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trepsim.errors import RuleError, unknown
from trepsim.rules.spreadsheets.files import Untrusted, header_row, read_cells
from trepsim.rules.spreadsheets.spelling import plain, spelt

REMARKS = ("notes", "note", "comment", "comments", "remark", "remarks", "description")  # columns for people only
BLANKS = ("", "-", "—", "n/a")
BRACKETED = re.compile(r"\(\d+\)")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{2,4}")
MOST_FAULTS = 100  # in one message


@dataclass(frozen=True)
class Row:
    file: str
    number: int
    cells: Mapping[str, str]  # by column, without the empty ones
    headings: Mapping[str, str]  # what the table itself calls each column
    faults: list[str] = field(default_factory=list)  # in the row as it was saved, which no later key can mend

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def place(self, column: str = "") -> str:
        if column in self.headings:
            return f"row {self.number}, column {self.headings[column]}"
        return f"row {self.number}"

    def error(self, column: str, problem: str) -> RuleError:
        return RuleError(problem, self.place(column), file=self.file)

    def note(self, column: str, problem: str) -> None:
        self.faults.append(f"{self.place(column)}: {problem}")

    def whole(self, column: str) -> int:
        if not re.fullmatch(r"[+-]?\d{1,9}", self[column] or "0"):
            raise self.error(column, f"expected a whole number, not '{self[column]:.60}'")
        return int(self[column] or 0)

    def choice(self, column: str, known: Collection[str], part: str = "", kind: str = "") -> str:
        """The known name that a cell means, or that a part of it does."""
        name = spelt(part or self[column], known)
        if name not in known:
            raise self.error(column, unknown(kind or column, name, known))
        return name

    def entries(self, column: str) -> list[str]:
        """A cell that lists several things. A comma inside brackets is part of a formula."""
        return [entry.strip() for entry in re.split(r"[,;](?![^(]*\))", self[column]) if entry.strip()]


def refusal(file: str, faults: Sequence[str]) -> RuleError:
    """One error for all of a table's faults."""
    if len(faults) == 1:
        return RuleError(faults[0], file=file)
    shown = faults if len(faults) <= MOST_FAULTS else [*faults[:MOST_FAULTS], "…"]
    return RuleError("\n  ".join([f"this table has {len(faults):,} faults:", *shown]), file=file)


def read_sheet(
    path: str | Path, columns: Collection[str], needed: Collection[str] = (), unique: bool = True
) -> list[Row]:
    """The rows of a table in which every row counts, so none may have a fault."""
    rows = read_rows(path, columns, needed, unique)
    if faults := [fault for row in rows for fault in row.faults]:
        raise refusal(str(path), faults)
    return rows


def read_rows(
    path: str | Path,
    columns: Collection[str],
    needed: Collection[str] = (),
    unique: bool = True,
    headings: Mapping[str, str] | None = None,
) -> list[Row]:
    """The rows under the header, each with its faults. `headings` says which columns to read, and what heads them."""
    file = str(path)
    name = (headings or {}).get("name", "name")
    cells = read_cells(path, name)
    top = header_row(cells, name)
    if top is None:
        hint = "" if headings else ". If the table calls it something else, map its columns"
        raise RuleError(f"no row has a column called `{name}`, so there is no header{hint}", file=file)
    header = _Header(cells[top], ["name", *columns], {"name": name, **headings} if headings else None)
    header.faults += [f"there is no '{title}' column" for title in needed if title not in header.places]
    if header.faults:
        raise refusal(file, [f"row {top + 1}: {fault}" for fault in header.faults])

    lines = {number: line for number, line in enumerate(cells[top + 1 :], top + 2) if header.is_row(line)}
    if not lines:
        raise RuleError("there are no rows under the header", file=file)
    widths = {len(line) for line in lines.values()}
    rows = []
    first_rows: dict[str, int] = {}  # that has each name
    for number, line in lines.items():
        row = Row(file, number, header.cells(line), header.headings)
        if problem := header.misfit(line, widths):
            row.note("", problem)
        for column, problem in _unclear_cells(row):
            row.note(column, problem)
        first = first_rows.setdefault(plain(row["name"]), number)
        if unique and row["name"] and first != number:
            row.note("name", f"'{row['name']}' is listed twice, here and in row {first}")
        rows.append(row)
    return rows


class _Header:
    """Where in a line each column is."""

    def __init__(self, titles: list[str], known: list[str], mapped: Mapping[str, str] | None):
        self.titles = titles
        self.is_mapped = bool(mapped)
        self.places: dict[str, int] = {}
        self.faults: list[str] = []
        if mapped:
            self._find(mapped)
        else:
            self._recognise(known)
        self.headings = {column: titles[place] for column, place in self.places.items()}
        titled = [place for place, title in enumerate(titles) if title]
        self.headed = set(range(len(titles)) if self.is_mapped else titled)
        self.last_needed = max(titled if self.is_mapped else self.places.values(), default=0)

    def _find(self, mapped: Mapping[str, str]) -> None:
        for column, heading in mapped.items():
            places = [place for place, title in enumerate(self.titles) if title and plain(title) == plain(heading)]
            if len(places) == 1:
                self.places[column] = places[0]
            elif places:
                self.faults.append(f"two columns are called '{heading}'")
            else:
                self.faults.append(unknown("heading", heading, filter(None, self.titles)))

    def _recognise(self, known: list[str]) -> None:
        for place, title in enumerate(self.titles):
            column = spelt(title, known)
            if column in self.places:
                self.faults.append(f"two columns are called '{column}'")
            elif column in known:
                self.places[column] = place
            elif title and plain(title) not in REMARKS and title[0] != "#":
                self.faults.append(f"{unknown('column', title, known)} To keep it as a note, call it #{title}")

    def is_row(self, line: list[str]) -> bool:
        """Whether a line is a row, and not a gap, a comment or the header again."""
        return any(line) and line != self.titles and not (line[0].startswith("#") and not any(line[1:]))

    def cells(self, line: list[str]) -> dict[str, str]:
        cells = {column: line[place] for column, place in self.places.items() if place < len(line)}
        return {column: text for column, text in cells.items() if text.lower() not in BLANKS}

    def misfit(self, line: list[str], widths: Collection[int]) -> str | None:
        """A cell too many or too few puts those after it under the wrong headings."""
        if stray := [text for place, text in enumerate(line) if text and place not in self.headed]:
            return f"'{stray[0]:.60}' is under no heading. Is a separator unquoted?"
        is_short = len(line) <= self.last_needed
        is_long = len(line) > len(self.titles) and len(self.titles) in widths
        if not is_short and not is_long:
            return None
        counts = f"this row has {len(line)} cell{'s' * (len(line) > 1)}, and the header has {len(self.titles)}"
        if is_short:
            return f"{counts}. Is a cell missing? An empty one needs its separator too"
        return f"{counts}. Is a separator unquoted?"


def _unclear_cells(row: Row) -> Iterator[tuple[str, str]]:
    for column, text in row.cells.items():
        if isinstance(text, Untrusted):
            yield column, text
        elif BRACKETED.fullmatch(text):
            yield column, f"a spreadsheet may mean {text} as negative: write -{text[1:-1]} or {text[1:-1]}"
        elif DATE.fullmatch(text):
            yield column, f"the spreadsheet has turned this into a date, {text}. Format the cell as text"
    if not row["name"]:
        yield "name", "this row has no name"
