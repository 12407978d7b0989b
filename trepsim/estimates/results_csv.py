"""Results as CSV: safe to open in a spreadsheet, and the same when read back, even after one has saved them again."""

from __future__ import annotations

import re
from collections.abc import Collection
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim.errors import TrepsimError
from trepsim.rules.result_names import COLUMNS, COUNTS, ENDS

FORMULA = r"'*[=+\-@\t\r ]"  # what a spreadsheet would run, or a reader would trim
WHOLE = r"-?\d+(?:\.00?)?"
TRUTH = r"(?i:true|false)"
NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
MARKED = rf"^'(?={FORMULA}|'*(?:{WHOLE}|{TRUTH})$)"  # an apostrophe that only says "this is text"
VERDICTS = ("fair", "unfair", "undecided", "stalls", "none")
AS_TEXT: dict[str, Any] = {
    "dtype": str,
    "na_filter": False,
    "skip_blank_lines": False,
    "skipinitialspace": True,
    "index_col": False,
}


def to_csv(table: pd.DataFrame, like_numbers: Collection[str] = ()) -> bytes:
    """A table in which an apostrophe keeps text from being run as a formula.

    The columns named in `like_numbers` get one too, since their text would be read back as numbers or truths.
    """
    texts = _texts(table)
    safe = {name: "'" + texts[name] if name in like_numbers else texts[name].map(_marked) for name in texts.columns}
    text = table.assign(**safe).rename(columns=_marked).to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8


def to_stored_csv(table: pd.DataFrame) -> bytes:
    """A sweep, written so that each axis is read back as what it was."""
    texts = _texts(table).dropna(axis=1)
    return to_csv(table, like_numbers=[name for name in texts.columns if _kind(texts[name]) is not str])


def _texts(table: pd.DataFrame) -> pd.DataFrame:
    return table.select_dtypes(exclude=["number", "bool"])


def _marked(value: Any) -> Any:
    if not isinstance(value, str) or re.fullmatch(f"{WHOLE}|{TRUTH}", value):
        return value
    return f"'{value}" if re.match(MARKED, f"'{value}") else value


def read_cells(text: str) -> pd.DataFrame:
    """A CSV's cells as text, indexed by their row in the file. The heading win_a shows the separator."""
    heading = re.search(r'([,;\t]) *"?win_a"? *(?:\1|\r?$)', text, re.MULTILINE)
    if not heading:
        return pd.DataFrame()
    separator = heading[1]
    lines_above = text.count("\n", 0, heading.start())
    table = pd.read_csv(StringIO(text), sep=separator, skiprows=lines_above, **AS_TEXT)
    table.index += lines_above + 2
    table = table.rename(columns=lambda name: re.sub(MARKED, "", name.strip()))
    if separator == ";":  # where decimals have commas
        table = table.replace(r"^(-?[0-9]+),([0-9]+(?:E[+-][0-9]+)?)$", r"\1.\2", regex=True)
    is_filled = table != ""
    names = [name for name in table.columns if is_filled[name].any() or not name.startswith("Unnamed: ")]
    return pd.DataFrame(table.loc[is_filled.any(axis=1), names])


def typed_cells(texts: pd.DataFrame, path: Path) -> pd.DataFrame:
    """A sweep's cells as the numbers, truths and text that they were."""
    names = list(texts.columns)
    results = set(names[names.index("verdict") :])
    with_intervals = [name for name in results if all(name + end in results for end in ENDS)]
    measures = {name + end for name in with_intervals for end in ENDS}
    is_exact = (texts["fights"] == "").all()

    def typed(name: str) -> pd.Series[Any]:
        column = texts[name]
        if name == "fights" and is_exact:
            return pd.Series([None] * len(column), column.index, object)
        if name == "verdict":
            return _checked(column.str.lower(), "|".join(VERDICTS), "a verdict", path)
        if name in COUNTS and not is_exact:
            return _checked(column, WHOLE, "plain numbers", path).astype(float).astype("int64")
        if name in measures:  # which has no value where it measures nobody
            return _checked(column, f"(?:{NUMBER})?", "plain numbers", path).replace("", "nan").astype(float)
        if name in COLUMNS:
            return _checked(column, NUMBER, "plain numbers", path).astype(float)
        return _axis(column)

    return pd.DataFrame({name: typed(name) for name in names})


def _axis(column: pd.Series[str]) -> pd.Series[Any]:
    kind = _kind(column)
    if kind is int:
        return column.astype(float).astype("int64")
    if kind is bool:
        return column.str.lower() == "true"
    return column.str.replace(re.compile(MARKED), "", regex=True)


def _kind(column: pd.Series[str]) -> type:
    """What an axis holds, going by its text."""
    values = column.unique().tolist()
    if all(re.fullmatch(WHOLE, value) for value in values):
        return int
    if all(re.fullmatch(TRUTH, value) for value in values):
        return bool
    return str


def _checked(column: pd.Series[str], form: str, what: str, path: Path) -> pd.Series[str]:
    column = column.str.strip()
    wrong = column[~column.str.fullmatch(form)]
    if len(wrong):
        found = f"row {wrong.index[0]} has {wrong.iloc[0]!r:.40}"
        raise TrepsimError(f"{path}: column {column.name} is no longer {what}: {found}")
    return column
