"""Results as .csv and .parquet files: written safely, and read back as they were."""

import json
import os
from collections.abc import Iterable, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim.arguments.options import Effort
from trepsim.errors import TrepsimError
from trepsim.estimates.results_csv import read_cells, to_stored_csv, typed_cells
from trepsim.files import replacing
from trepsim.rules.result_names import COLUMNS
from trepsim.words.answer import FORMAT


def stamped(table: pd.DataFrame, effort: Effort) -> pd.DataFrame:
    """With the columns that only a stored sweep has."""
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
            file.write(to_stored_csv(pd.concat(table.to_pandas() for table in tables)))
            return
        first = next(tables)
        schema = first.schema.with_metadata({"trepsim": json.dumps(about)})
        with pq.ParquetWriter(file, schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table.replace_schema_metadata(schema.metadata))


def read_results(path: str | Path) -> pd.DataFrame:
    """A stored sweep, as `sweep` gave it."""
    path = results_path(path)
    is_csv = path.suffix.lower() == ".csv"
    try:
        with path.open("rb") as file:
            table = read_cells(file.read().decode("utf-8-sig")) if is_csv else pd.read_parquet(file)
    except (OSError, ValueError) as error:
        raise TrepsimError(f"{path}: can't be read: {getattr(error, 'strerror', None) or error}") from None
    newest = pd.to_numeric(table["format"], errors="coerce").max() if "format" in table else FORMAT
    if newest > FORMAT:
        raise TrepsimError(f"{path}: a newer trepsim wrote this, in format {newest:g}. Upgrade to read it")
    missing = COLUMNS - set(table.columns)
    if missing:
        raise TrepsimError(f"{path}: this is not a sweep as trepsim wrote it: it has no column {max(missing)}")
    if is_csv:
        table = typed_cells(table, path).reset_index(drop=True)
    return table.drop(columns=["seed", "format"])
