"""Results for every cell of a grid."""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from trepsim import __version__
from trepsim.arguments.options import Effort, Options
from trepsim.engine.fingerprint import code_fingerprint
from trepsim.errors import TrepsimError
from trepsim.estimates.difficulty import COLUMNS as DIFFICULTY
from trepsim.estimates.difficulty import has_difficulty_columns, in_words, with_difficulty
from trepsim.estimates.measures import BUILT_IN
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.estimates.statistics import Columns
from trepsim.estimates.store import read_results, results_path, stamped, write_results
from trepsim.files import claimed, write
from trepsim.rules.cautions import left_out_of
from trepsim.rules.rules import Source, load
from trepsim.rules.scenarios import SCENARIO
from trepsim.search.grid import Axes, Grid
from trepsim.search.play import played_in
from trepsim.words.answer import FORMAT

# The most that an interrupted sweep has to do again.
BATCH_CELLS = 2048
BATCH_FIGHTS = 100_000_000
BATCH_SLOW_CELLS = 16  # that are solved, or played at their best


def sweep(
    rules: Source,
    axes: Axes | None = None,
    fights: float | None = None,
    *,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A row of results for each combination of the axes' values; by default, the rule file's `[grid]`.

    `axes` may instead be a DataFrame with a row of settings for each cell.
    Every cell fights with the same dice. With `out`, the rows also go to a .csv or .parquet file as they
    are made, and an interrupted sweep picks up where it stopped. Any caution about the rules comes as a warning.
    """
    grid = Grid(load(rules), axes)
    effort = Effort.of(fights, options)
    for caution in cautions_of(grid):
        warnings.warn(caution, stacklevel=2)
    return results_for(grid, effort, out)


def results_for(grid: Grid, effort: Effort, out: str | Path | None = None) -> pd.DataFrame:
    if out is not None:
        with stored_sweep(grid, effort, out) as path:
            return read_results(path)
    return pd.concat(map(pd.DataFrame, _results(grid, effort, _batches(grid, effort))), ignore_index=True)


@contextmanager
def stored_sweep(grid: Grid, effort: Effort, out: str | Path) -> Iterator[Path]:
    """Sweep into a file, which no other sweep can replace until the block ends."""
    path = results_path(out)
    if os.path.exists(path) and any(file.exists() and path.samefile(file) for file in grid.rules.files):
        raise TrepsimError(f"{path}: these rules are read from this file. Store the results in another")
    method = asdict(effort) | {"workers": None, "cluster": None}  # neither changes a result
    about = {"format": FORMAT, "version": __version__, "rules": grid.rules.to_toml(), **method}
    # Batches are kept under a hash of all that goes into them, so that a stale one is never reused.
    cells = grid.axes, None if grid.listed is None else grid.listed.tolist()
    key = sha256(repr([about, cells, code_fingerprint()]).encode()).hexdigest()[:16]
    unfinished = path.with_name(f"{path.name}.unfinished")
    files = {batch: unfinished / key / f"{batch.start:08}.parquet" for batch in _batches(grid, effort)}
    with claimed(path):
        todo = [batch for batch, file in files.items() if not file.exists()]
        for columns, batch in zip(_results(grid, effort, todo), todo, strict=True):
            write(files[batch], stamped(pd.DataFrame(columns), effort).to_parquet())
        write_results(path, files.values(), about)
        shutil.rmtree(unfinished, ignore_errors=True)
        yield path


def _batches(grid: Grid, effort: Effort) -> list[range]:
    """The grid's cells, a few at a time."""
    is_slow = effort.exact or effort.play == "best"
    size = BATCH_SLOW_CELLS if is_slow else max(1, min(BATCH_CELLS, BATCH_FIGHTS // work(effort)))
    return [range(grid.size)[first : first + size] for first in range(0, grid.size, size)]


def _results(grid: Grid, effort: Effort, batches: Sequence[range]) -> Iterator[Columns]:
    with workers_for(effort, sum(map(len, batches)) * work(effort)) as workers:
        for batch in batches:
            places = grid.places(batch)
            mixes = played_in(grid, effort, workers, places)
            results = results_of(mixes, effort, workers)
            if has_difficulty_columns(grid.first):
                results = with_difficulty(results, [mix.rules for mix in mixes])
            yield grid.columns(places) | _choices(mixes) | results


def _choices(mixes: Sequence[Mix]) -> Columns:
    """With best play, what each side does."""
    chosen = [mix.chosen for mix in mixes if mix.chosen]
    if not chosen:
        return {}
    return {f"play_{letter}": np.array([one.text(letter) for one in chosen]) for letter in "ab"}


def cautions_of(grid: Grid) -> list[str]:
    """What to read beside a sweep, such as what is left out of any monster that fights in one of its cells."""
    rules = grid.rules.tweak(grid.settings([0] * len(grid.axes)))
    kinds = rules.matchup.kinds
    for axis, key in enumerate(grid.axes):
        says_who_fights = rules.path(key)[0] in ("matchup", SCENARIO)
        if says_who_fights or grid.params.get(key) in rules.matchup.counting:
            for place in grid.along(axis):
                kinds += grid.rules.tweak(grid.settings(place)).matchup.kinds
    return list(dict.fromkeys([*left_out_of(rules, kinds), *rules.cautions]))


def main_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The few columns of a sweep that are worth printing. What never happens in it, such as a pause, is left out."""
    has_bands = all(name in table for name in DIFFICULTY)
    if has_bands:
        table = _with_difficulty_as_verdict(table)
    names = list(table.columns)
    settings = names[: names.index("fights")]
    later = names[names.index("verdict") + 1 :]
    interval_ends = {name + end for name in later for end in ("_low", "_high")}
    others = [name for name in later if name not in interval_ends and name not in BUILT_IN]

    is_exact = table["fights"].isna().all()
    wins = ["win_a"] if is_exact else ["win_a", "win_a_low", "win_a_high"]
    no_winner = [name for name in ("draws", "unresolved") if table[name].any()]
    lengths = [name for name in BUILT_IN if table[name].any()]
    if (table["verdict"] == "none").all():
        figures = [*others, "win_a", *lengths]
    else:
        figures = [*wins, *no_winner, "verdict", *lengths, *others]
    shown = table[[*settings, *([] if is_exact else ["fights"]), *figures]]
    return shown.rename(columns={"verdict": "difficulty"}) if has_bands else shown


def _with_difficulty_as_verdict(table: pd.DataFrame) -> pd.DataFrame:
    """Such as `hard, or perhaps deadly` in place of `unfair`."""
    words = [in_words(band, perhaps) for band, perhaps in table[list(DIFFICULTY)].itertuples(index=False)]
    verdicts = table["verdict"].where(table["verdict"].isin(["stalls", "none"]), pd.Series(words, table.index))
    return table.drop(columns=list(DIFFICULTY)).assign(verdict=verdicts)
