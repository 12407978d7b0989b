"""Results as .csv and .parquet files: written safely, and read back as they were."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from io import BytesIO, StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim.errors import TrepsimError
from trepsim.files import replacing
from trepsim.rules.figures import COLUMNS, COUNTS, ENDS
from trepsim.study.answer import FORMAT
from trepsim.study.options import Effort

FORMULA = r"'*[=+\-@\t\r ]"  # what a spreadsheet would run, or a reader would trim
WHOLE, TRUTH = r"-?\d+(?:\.00?)?", r"(?i:true|false)"
NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
AS_TEXT: dict[str, Any] = {
    "dtype": str,
    "na_filter": False,
    "skip_blank_lines": False,
    "skipinitialspace": True,
    "index_col": False,
}
VERDICTS = ("fair", "unfair", "undecided", "stalls", "none")
MARKED = rf"^'(?={FORMULA}|'*(?:{WHOLE}|{TRUTH})$)"  # an apostrophe that only says "this is text"


def to_csv(table: pd.DataFrame) -> bytes:
    """A table that opens safely in a spreadsheet: an apostrophe keeps text from being run as a formula."""
    return _encoded(_csv(table))


def _csv(table: pd.DataFrame, like_numbers: Collection[str] = ()) -> str:
    """`like_numbers` are the columns of text that would be read back as numbers or truths."""

    def marked(value: Any) -> Any:
        is_plain = not isinstance(value, str) or re.fullmatch(f"{WHOLE}|{TRUTH}", value)
        return f"'{value}" if not is_plain and re.match(MARKED, f"'{value}") else value

    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = {name: "'" + texts[name] if name in like_numbers else texts[name].map(marked) for name in texts.columns}
    return table.assign(**safe).rename(columns=marked).to_csv(index=False, lineterminator="\n")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8


def stamped(table: pd.DataFrame, effort: Effort) -> pd.DataFrame:
    return table.assign(seed=effort.seed, format=FORMAT)


def results_path(path: str | Path) -> Path:
    path = Path(os.path.expanduser(path))
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise TrepsimError(f"{path}: results are stored as .csv or .parquet")
    if os.path.isdir(path):
        raise TrepsimError(f"{path}: this is a folder")
    return path


def write_results(path: Path, batches: Iterable[Path], about: Mapping[str, Any]) -> None:
    """Join some Parquet files into one file of results. Files are opened here, as pyarrow takes `a:b` for a URL."""
    import pyarrow.parquet as pq

    tables = (pq.read_table(BytesIO(batch.read_bytes())) for batch in batches)
    with replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".csv":
            table = pd.concat(table.to_pandas() for table in tables)
            texts = table.select_dtypes(exclude=["number", "bool"]).dropna(axis=1)
            file.write(_encoded(_csv(table, [name for name in texts.columns if _kind(texts[name]) is not str])))
            return
        first = next(tables)
        schema = first.schema.with_metadata({"trepsim": json.dumps(about)})
        with pq.ParquetWriter(file, schema) as writer:
            for one in chain([first], tables):
                writer.write_table(one.replace_schema_metadata(schema.metadata))


def read_results(path: str | Path) -> pd.DataFrame:
    """A stored sweep, as `sweep` gave it."""
    path = results_path(path)
    is_csv = path.suffix.lower() == ".csv"
    try:
        with path.open("rb") as file:
            table = _cells(file.read().decode("utf-8-sig")) if is_csv else pd.read_parquet(file)
    except (OSError, ValueError) as error:
        raise TrepsimError(f"{path}: can't be read: {getattr(error, 'strerror', None) or error}") from None
    if "format" in table and (newest := pd.to_numeric(table["format"], errors="coerce").max()) > FORMAT:
        raise TrepsimError(f"{path}: a newer trepsim wrote this, in format {newest:g}. Upgrade to read it")
    if missing := sorted(COLUMNS - set(table.columns)):
        raise TrepsimError(f"{path}: this is not a sweep as trepsim wrote it: it has no column {missing[-1]}")
    table = table.drop(columns=["seed", "format"])
    return _typed(table, path).reset_index(drop=True) if is_csv else table


def _cells(text: str) -> pd.DataFrame:
    """A CSV's text by row number, also as a spreadsheet saves it again. The heading win_a shows the separator."""
    heading = re.search(r'([,;\t]) *"?win_a"? *(?:\1|\r?$)', text, re.MULTILINE)
    if not heading:
        return pd.DataFrame()
    above, separator = text.count("\n", 0, heading.start()), heading[1]
    table = pd.read_csv(StringIO(text), sep=separator, skiprows=above, **AS_TEXT)
    table.index += above + 2
    table = table.rename(columns=lambda name: re.sub(MARKED, "", name.strip()))
    if separator == ";":  # where decimals have commas
        table = table.replace(r"^(-?[0-9]+),([0-9]+(?:E[+-][0-9]+)?)$", r"\1.\2", regex=True)
    is_filled = table != ""
    names = [name for name in table.columns if is_filled[name].any() or not name.startswith("Unnamed: ")]
    return pd.DataFrame(table.loc[is_filled.any(axis=1), names])


def _typed(texts: pd.DataFrame, path: Path) -> pd.DataFrame:
    names = list(texts.columns)
    later = set(names[names.index("verdict") :])
    measures = {name + end for name in later if {name + end for end in ENDS} <= later for end in ENDS}
    is_exact, columns = (texts["fights"] == "").all(), {}
    for name in names:
        column = texts[name]
        if name == "fights" and is_exact:
            columns[name] = pd.Series([None] * len(column), column.index, object)
        elif name == "verdict":
            columns[name] = _checked(column.str.lower(), "|".join(VERDICTS), "a verdict", path)
        elif name in COUNTS and not is_exact:
            columns[name] = _checked(column, WHOLE, "plain numbers", path).astype(float).astype("int64")
        elif name in COLUMNS | measures:
            columns[name] = _checked(column, NUMBER, "plain numbers", path).astype(float)
        elif (kind := _kind(column)) is str:
            columns[name] = column.str.replace(re.compile(MARKED), "", regex=True)
        else:
            columns[name] = column.astype(float).astype("int64") if kind is int else column.str.lower() == "true"
    return pd.DataFrame(columns)


def _kind(column: pd.Series[str]) -> type:
    """What an axis holds, going by its text."""
    values = column.unique().tolist()
    kinds = (kind for kind, form in ((int, WHOLE), (bool, TRUTH)) if all(re.fullmatch(form, v) for v in values))
    return next(kinds, str)


def _checked(column: pd.Series[str], form: str, what: str, path: Path) -> pd.Series[str]:
    column = column.str.strip()
    for row, text in column[~column.str.fullmatch(form)].items():
        raise TrepsimError(f"{path}: column {column.name} is no longer {what}: row {row} has {text!r:.40}")
    return column
