"""Tables from CSV and xlsx files, as people really save them."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.files import read_bytes, read_text

UNSEEN = str.maketrans("−–", "--", "\0\N{ZERO WIDTH SPACE}\N{SOFT HYPHEN}")  # differences that nobody can see
END = "end of the table"
Cells = list[list[str]]
REMARKS = ("notes", "note", "comment", "comments", "remark", "remarks", "description")  # columns for people only


def plain(text: str) -> str:
    """Without the differences of case, spacing and punctuation that people don't mean."""
    return re.sub(r"[\s_-]+", "", text).casefold()


def spelt(text: str, known: Iterable[str]) -> str:
    """The known name that some text means, or the text itself."""
    matches = {name for name in known if plain(name) == plain(text)}
    return matches.pop() if len(matches) == 1 else text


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
    file = str(path)
    book = re.fullmatch(r"(.*\.xls[xm])(?:#(.*))?", file, re.IGNORECASE)
    cells = _workbook(Path(book[1]), book[2]) if book else _csv(Path(path))
    top = _header(cells)
    if top is None:
        raise RuleError("no row has a column called `name`, so there is no header", file=file)
    header = [spelt(title, ["name", *columns]) for title in cells[top]]
    remarks = {title for title in header if title not in columns and (plain(title) in REMARKS or title[:1] == "#")}
    for title in (title for title in header if title and title not in remarks):
        if title not in ("name", *columns):
            problem = unknown("column", title, ["name", *columns])
            raise RuleError(f"{problem} To keep it as a note, call it #{title}", f"row {top + 1}", file=file)
        if header.count(title) > 1:
            raise RuleError(f"two columns are called '{title}'", f"row {top + 1}", file=file)
    if missing := [title for title in needed if title not in header]:
        raise RuleError(f"there is no '{missing[0]}' column", f"row {top + 1}", file=file)

    rows, names = [], set()
    for number, line in enumerate(cells[top + 1 :], top + 2):
        if not any(line) or line == cells[top] or (line[0].startswith("#") and not any(line[1:])):
            continue
        pairs = [(title, text) for title, text in zip_longest(header, line, fillvalue="") if text]
        row = Row(file, number, {title: text for title, text in pairs if title not in remarks})
        if "" in row.cells:
            raise RuleError(
                f"'{row['']:.60}' is under no heading. Is a separator unquoted?", f"row {number}", file=file
            )
        for title, text in row.cells.items():
            if re.fullmatch(r"\(\d+\)", text):
                raise row.error(
                    title, f"a spreadsheet may mean {text} as negative: write -{text[1:-1]} or {text[1:-1]}"
                )
        if not row["name"] or (unique and plain(row["name"]) in names):
            raise row.error("name", f"'{row['name']}' is listed twice" if row["name"] else "this row has no name")
        names.add(plain(row["name"]))
        rows.append(row)
    if not rows:
        raise RuleError("there are no rows under the header", file=file)
    return rows


def _header(cells: Cells) -> int | None:
    return next((n for n, line in enumerate(cells) if "name" in map(plain, line) and sum(map(bool, line)) > 1), None)


def _tidy(value: Any) -> str:
    text = " ".join(str("" if value is None else value).translate(UNSEEN).split())
    text = re.sub(r"^'(?=[=+\-@])", "", text)  # the apostrophe that keeps a spreadsheet from running it
    if re.fullmatch(r"-?\d(\.\d+)?E\+?\d{1,2}", text, re.IGNORECASE):
        text = str(float(text))
    return re.sub(r"^([+-]?\d+)[.,]00?$", r"\1", text)  # 7.0 is 7; but 7.000 may be seven thousand


def _csv(path: Path) -> Cells:
    """The separator is whichever one finds the header."""
    text = f"{read_text(path)}\n{END}"
    for separator in ",;\t|":
        reader, cells = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), Cells()
        try:
            cells += (list(map(_tidy, line)) for line in reader)
        except csv.Error as error:
            raise RuleError(str(error), f"row {len(cells) + 1}", file=str(path)) from None
        if _header(cells) is not None:
            if cells.pop() != [END]:  # it was swallowed, along with any rows after the quote
                raise RuleError("a quotation mark is never closed", f"row {len(cells) + 1}", file=str(path))
            return cells
    return []


def _workbook(path: Path, wanted: str | None) -> Cells:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > 20 * limits.FILE_BYTES:
            raise RuleError(f"a workbook may unpack to at most {20 * limits.FILE_BYTES:,} bytes", file=str(path))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            values, formulas = (openpyxl.load_workbook(content, True, data_only=only) for only in (True, False))
            if wanted and (wanted := spelt(wanted, values.sheetnames)) not in values.sheetnames:
                raise RuleError(unknown("sheet", wanted, values.sheetnames), file=str(path))
            names = [wanted] if wanted else [sheet.title for sheet in values.worksheets]
            sheets = {name: list(_lines(values[name], formulas[name])) for name in names}
    except RuleError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise RuleError(f"this can't be read as a workbook: {error}", file=str(path)) from None
    tables = [name for name, cells in sheets.items() if _header(cells) is not None]
    if len(tables) > 1:
        raise RuleError(f"several sheets hold a table. Name one, as in {path.name}#{tables[0]}", file=str(path))
    cells = sheets[tables[0]] if tables else []
    for number, line in list(enumerate(cells, 1))[_header(cells) or 0 :]:
        for column, text in enumerate(line, 1):
            if text.startswith("\0"):
                raise RuleError(text[1:], f"row {number}, column {column}", file=str(path))
    return cells


def _lines(values: Any, formulas: Any) -> Iterator[list[str]]:
    """A sheet's text. A cell that can't be trusted holds a NUL and then the reason."""

    def text(value: Any, formula: Any) -> str:
        if value is None and formula is not None:
            return "\0this formula has no saved result. Open the workbook and save it again"
        if hasattr(value, "year"):
            return "\0the spreadsheet has turned this into a date. Format the cell as text and type it again"
        return _tidy(value)

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # which some programs misstate
    pairs, cells = zip(values.iter_rows(values_only=True), formulas.iter_rows(values_only=True), strict=True), 0
    for line, written in pairs:
        if (cells := cells + 1 + len(line)) > 2 * limits.FILE_BYTES:
            raise ValueError(f"a sheet may span at most {2 * limits.FILE_BYTES:,} cells")
        yield [text(*cell) for cell in zip(line, written, strict=True)]
