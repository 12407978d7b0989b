"""The text in the cells of a CSV or xlsx file, as people really save them."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.files import read_bytes, read_text
from trepsim.rules.spreadsheets.spelling import one_of, plain

UNSEEN = str.maketrans("−–", "--", "\0\N{ZERO WIDTH SPACE}\N{SOFT HYPHEN}")  # differences that nobody can see
END = "end of the table"
MOST_UNPACKED = 20 * limits.FILE_BYTES
MOST_CELLS = 2 * limits.FILE_BYTES
TOO_WIDE = f"a sheet may span at most {MOST_CELLS:,} cells"
UNREAD = {
    **dict.fromkeys((".json", ".jsonl"), "JSON"),
    **dict.fromkeys((".yaml", ".yml"), "YAML"),
    ".toml": "TOML",
    ".xml": "XML",
    ".xls": "an old Excel workbook",
    ".ods": "an OpenDocument workbook",
    ".numbers": "a Numbers workbook",
    ".pdf": "a PDF",
    ".docx": "a Word document",
}
Cells = list[list[str]]


class Untrusted(str):
    """In place of a cell's text, why it can't be trusted. That matters only in a column that is read."""


def read_cells(source: str | Path, name: str) -> Cells:
    """`name` heads the column of names, and so marks the header."""
    path, sheet = split_sheet(source)
    if kind := UNREAD.get(path.suffix.lower()):
        raise _unread(kind, path)
    return _workbook(path, sheet, name) if path.suffix.lower() in (".xlsx", ".xlsm") else _csv(path, name)


def _unread(kind: str, path: Path) -> RuleError:
    problem = f"this is {kind}, which isn't read. A table is a CSV or xlsx file, with a row for each fighter or weapon"
    if kind == "JSON":
        problem += ". For a fifth-edition monster file, `trepsim convert` makes such tables"
    return RuleError(problem, file=str(path))


def split_sheet(source: str | Path) -> tuple[Path, str | None]:
    """The file and the sheet in `book.xlsx#Foes`."""
    book = re.fullmatch(r"(.*\.xls[xm])#(.*)", str(source), re.IGNORECASE)
    return (Path(book[1]), book[2]) if book else (Path(source), None)


def header_row(cells: Cells, name: str) -> int | None:
    """The first with that heading, and some other."""
    headed = (number for number, line in enumerate(cells) if plain(name) in map(plain, line))
    return next((number for number in headed if sum(map(bool, cells[number])) > 1), None)


@lru_cache(maxsize=8192)
def _tidy(text: str) -> str:
    """A cell's text, without what a spreadsheet adds as it saves."""
    text = " ".join(text.translate(UNSEEN).split())
    text = re.sub(r"^'(?=[=+\-@])", "", text)  # the apostrophe that keeps a spreadsheet from running it
    if re.fullmatch(r"-?\d(\.\d+)?E\+?\d{1,2}", text, re.IGNORECASE):
        text = str(float(text))
    return re.sub(r"^([+-]?\d+)[.,]00?$", r"\1", text)  # 7.0 is 7; but 7.000 may be seven thousand


def _csv(path: Path, name: str) -> Cells:
    """The separator is whichever one finds the header."""
    text = f"{read_text(path)}\n{END}"
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise _unread("JSON", path)
    for separator in ",;\t|":
        cells: Cells = []
        try:
            for line in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True):
                cells.append(list(map(_tidy, line)))
        except csv.Error as error:
            raise RuleError(str(error), f"row {len(cells) + 1}", file=str(path)) from None
        if header_row(cells, name) is not None:
            if cells.pop() != [END]:  # it was swallowed, along with any rows after the quote
                raise RuleError("a quotation mark is never closed", f"row {len(cells) + 1}", file=str(path))
            return cells
    return []


def _workbook(path: Path, wanted: str | None, name: str) -> Cells:
    """The sheet that is wanted, or else the only one with a header."""
    content = io.BytesIO(read_bytes(path))
    try:
        sheets = _sheets(content, wanted)
    except RuleError as error:
        error.file = str(path)
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise RuleError(f"this can't be read as a workbook: {error}", file=str(path)) from None
    tables = [title for title, cells in sheets.items() if header_row(cells, name) is not None]
    if len(tables) > 1:
        raise RuleError(f"several sheets hold a table. Name one, as in {path.name}#{tables[0]}", file=str(path))
    cells = sheets[tables[0]] if tables else []
    width = max(map(len, cells), default=0)
    if width * len(cells) > MOST_CELLS:
        raise RuleError(TOO_WIDE, file=str(path))
    return [line + [""] * (width - len(line)) for line in cells]  # a workbook leaves out a row's last empty cells


def _sheets(content: io.BytesIO, wanted: str | None) -> dict[str, Cells]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > MOST_UNPACKED:
        raise RuleError(f"a workbook may unpack to at most {MOST_UNPACKED:,} bytes")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
        values = openpyxl.load_workbook(content, read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(content, read_only=True, data_only=False)
        titles = [sheet.title for sheet in values.worksheets]
        if wanted:
            titles = [one_of("sheet", wanted, titles)]
        return {title: list(_lines(values[title], formulas[title])) for title in titles}


def _lines(values: Any, formulas: Any) -> Iterator[list[str]]:
    """One sheet, which has been opened both for its saved results and for its formulas."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # which some programs misstate
    cells = 0
    for line, written in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        cells += 1 + len(line)
        if cells > MOST_CELLS:
            raise RuleError(TOO_WIDE)
        yield [_text(cell, formula) for cell, formula in zip(line, written, strict=True)]


def _text(cell: Any, formula: Any) -> str:
    if cell.value is None and formula is not None and cell.data_type != "str":  # which is a result of ""
        return Untrusted("this formula has no saved result. Open the workbook and save it again")
    if hasattr(cell.value, "year"):
        return Untrusted("the spreadsheet has turned this into a date. Format the cell as text and type it again")
    return "" if cell.value is None else _tidy(str(cell.value))
