"""Sweeps on disk: streamed in batches, resumed after an interruption, and read back."""

from __future__ import annotations

import json
import re
import shutil
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim import __version__
from trepsim.errors import TrepsimError
from trepsim.files import replacing, write
from trepsim.rules.figures import COLUMNS
from trepsim.shipped import PACKAGE
from trepsim.study.answer import FORMAT
from trepsim.study.grid import Grid
from trepsim.study.options import Effort
from trepsim.study.sweep import batches

FORMULA = r"'*[=+\-@\t\r]"  # what a spreadsheet would run


def to_csv(table: pd.DataFrame) -> bytes:
    """A table that opens safely in a spreadsheet: an apostrophe keeps text from being run as a formula."""

    def disarm(value: Any) -> Any:
        is_formula = isinstance(value, str) and re.match(FORMULA, value) and not re.fullmatch(r"-\d+", value)
        return f"'{value}" if is_formula else value

    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: texts[name].map(disarm) for name in texts.columns})
    text = safe.rename(columns=disarm).to_csv(index=False)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8


def stamped(table: pd.DataFrame, effort: Effort) -> pd.DataFrame:
    return table.assign(seed=effort.seed, format=FORMAT)


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise TrepsimError(f"{path}: results are stored as .csv or .parquet")
    return path.suffix.lower()


def _key(grid: Grid, method: dict[str, Any]) -> str:
    """A hash of all that goes into a sweep's results, so that a stale batch is never reused."""
    engine = ("formulas", "rules", "compiler", "kernel", "engine", "study")
    code = [path.read_bytes() for part in engine for path in sorted((PACKAGE / part).rglob("*.py"))]
    cells = grid.axes, None if grid.listed is None else grid.listed.tolist()
    return sha256(repr([grid.rules.to_toml(), cells, method, code]).encode()).hexdigest()[:16]


def write_sweep(grid: Grid, effort: Effort, out: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    suffix = _suffix(out)
    if out.is_dir():
        raise TrepsimError(f"{out}: this is a folder")
    method = asdict(effort) | {"workers": None, "cluster": None}  # neither changes a result
    unfinished, key = out.with_name(f"{out.name}.unfinished"), _key(grid, method)
    with replacing(out) as draft:
        draft.touch()  # find out now if it can't be written
        done = {int(part.stem) for part in (unfinished / key).glob("*.parquet")}
        for first, batch in batches(grid, effort, skip=done):
            write(unfinished / key / f"{first:08}.parquet", stamped(pd.DataFrame(batch), effort).to_parquet())
        parts = sorted((unfinished / key).glob("*.parquet"))
        if suffix == ".csv":
            draft.write_bytes(to_csv(pd.concat(map(pd.read_parquet, parts))))
        else:
            about = {"format": FORMAT, "version": __version__, "rules": grid.rules.to_toml(), **method}
            schema = pq.read_schema(parts[0]).with_metadata({"trepsim": json.dumps(about)})
            with pq.ParquetWriter(draft, schema) as writer:
                for part in parts:
                    writer.write_table(pa.Table.from_batches(pq.read_table(part).to_batches(), schema))
    shutil.rmtree(unfinished)


def read_results(path: str | Path) -> pd.DataFrame:
    """A stored sweep, as `sweep` gave it."""
    path = Path(path)
    is_csv = _suffix(path) == ".csv"
    try:
        table = pd.read_csv(path, keep_default_na=False, na_values=[""]) if is_csv else pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise TrepsimError(f"{path}: can't be read: {getattr(error, 'strerror', None) or error}") from None
    if not {"format", "seed", "win_a"} <= set(table) or not pd.api.types.is_integer_dtype(table["format"]):
        raise TrepsimError(f"{path}: this is not a sweep as trepsim wrote it")
    if table["format"].max() > FORMAT:
        raise TrepsimError(f"{path}: a newer trepsim wrote this, in format {table['format'].max()}. Upgrade to read it")
    for name in (name for name in table.columns if name in COLUMNS - {"verdict"} and table[name].notna().any()):
        if not pd.api.types.is_numeric_dtype(table[name]):
            raise TrepsimError(f"{path}: column {name} is no longer plain numbers. Was it saved from a spreadsheet?")
    table = table.drop(columns=["seed", "format"])
    return table.replace(rf"^'(?={FORMULA})", "", regex=True) if is_csv else table
