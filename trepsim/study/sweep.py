"""Results for every cell of a grid."""

from __future__ import annotations

from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from trepsim.rules.rules import Source, load
from trepsim.study.grid import Axes, Grid
from trepsim.study.options import Effort, Options
from trepsim.study.sampling import results_of, work, workers_for
from trepsim.study.statistics import Columns

if TYPE_CHECKING:
    import pandas as pd

BATCH_CELLS, BATCH_FIGHTS = 2048, 100_000_000  # the most that an interrupted sweep has to do again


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
    are made, and an interrupted sweep picks up where it stopped.
    """
    import pandas as pd

    from trepsim.study import store

    grid, effort = Grid(load(rules), axes), Effort.of(fights, options)
    if out is not None:
        store.write_sweep(grid, effort, Path(out))
        return store.read_results(out)
    return pd.concat([pd.DataFrame(batch) for _, batch in batches(grid, effort)], ignore_index=True)


def batches(grid: Grid, effort: Effort, skip: Container[int] = ()) -> Iterator[tuple[int, Columns]]:
    """The results a few cells at a time, each batch with the index of its first cell."""
    size = max(1, min(BATCH_CELLS, 16 if effort.exact else BATCH_FIGHTS // work(effort)))
    todo = [range(grid.size)[first : first + size] for first in range(0, grid.size, size) if first not in skip]
    with workers_for(effort, sum(map(len, todo)) * work(effort)) as workers:
        for indices in todo:
            places = grid.places(indices)
            yield indices.start, grid.columns(places) | results_of(grid.cells(places), effort, workers)
