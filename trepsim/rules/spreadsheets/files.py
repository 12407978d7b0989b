"""The text in the cells of a CSV or xlsx file, as people really save them."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.files import read_bytes, read_text
from trepsim.rules.spreadsheets.spelling import plain, spelt

UNSEEN = str.maketrans("−–", "--", "\0\N{ZERO WIDTH SPACE}\N{SOFT HYPHEN}")  # differences that nobody can see
END = "end of the table"
TOO_WIDE = f"a sheet may span at most {2 * limits.FILE_BYTES:,} cells"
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
    return RuleError(problem, file=str(path))


def split_sheet(source: str | Path) -> tuple[Path, str | None]:
    """The file and the sheet in `book.xlsx#Foes`."""
    book = re.fullmatch(r"(.*\.xls[xm])#(.*)", str(source), re.IGNORECASE)
    return (Path(book[1]), book[2]) if book else (Path(source), None)


def header_row(cells: Cells, name: str) -> int | None:
    """The first with that heading, and some other."""
    headed = (number for number, line in enumerate(cells) if plain(name) in map(plain, line))
    return next((number for number in headed if sum(map(bool, cells[number])) > 1), None)


def _tidy(value: Any) -> str:
    text = " ".join(str("" if value is None else value).translate(UNSEEN).split())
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
        reader, cells = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), Cells()
        try:
            cells += (list(map(_tidy, line)) for line in reader)
        except csv.Error as error:
            raise RuleError(str(error), f"row {len(cells) + 1}", file=str(path)) from None
        if header_row(cells, name) is not None:
            if cells.pop() != [END]:  # it was swallowed, along with any rows after the quote
                raise RuleError("a quotation mark is never closed", f"row {len(cells) + 1}", file=str(path))
            return cells
    return []


def _workbook(path: Path, wanted: str | None, name: str) -> Cells:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > 20 * limits.FILE_BYTES:
            raise RuleError(f"a workbook may unpack to at most {20 * limits.FILE_BYTES:,} bytes", file=str(path))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            values, formulas = (openpyxl.load_workbook(content, True, data_only=only) for only in (True, False))
            if wanted and (wanted := spelt(wanted, values.sheetnames)) not in values.sheetnames:
                raise RuleError(unknown("sheet", wanted, values.sheetnames), file=str(path))
            titles = [wanted] if wanted else [sheet.title for sheet in values.worksheets]
            sheets = {title: list(_lines(values[title], formulas[title])) for title in titles}
    except RuleError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise RuleError(f"this can't be read as a workbook: {error}", file=str(path)) from None
    tables = [title for title, cells in sheets.items() if header_row(cells, name) is not None]
    if len(tables) > 1:
        raise RuleError(f"several sheets hold a table. Name one, as in {path.name}#{tables[0]}", file=str(path))
    cells = sheets[tables[0]] if tables else []
    width = max(map(len, cells), default=0)
    if width * len(cells) > 2 * limits.FILE_BYTES:
        raise RuleError(TOO_WIDE, file=str(path))
    return [line + [""] * (width - len(line)) for line in cells]  # a workbook leaves out a row's last empty cells


def _lines(values: Any, formulas: Any) -> Iterator[list[str]]:
    def text(cell: Any, formula: Any) -> str:
        if cell.value is None and formula is not None and cell.data_type != "str":  # which is a result of ""
            return Untrusted("this formula has no saved result. Open the workbook and save it again")
        if hasattr(cell.value, "year"):
            return Untrusted("the spreadsheet has turned this into a date. Format the cell as text and type it again")
        return _tidy(cell.value)

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # which some programs misstate
    pairs, cells = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True), 0
    for line, written in pairs:
        if (cells := cells + 1 + len(line)) > 2 * limits.FILE_BYTES:
            raise ValueError(TOO_WIDE)
        yield [text(*cell) for cell in zip(line, written, strict=True)]
