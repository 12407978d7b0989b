"""A sweep in the terse format of Trep's author, for `trepsim sweep --classic`."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.search.grid import Grid


def classic_lines(grid: Grid, results: pd.DataFrame) -> Iterator[str]:
    cells = grid.cells(grid.places(range(grid.size)))
    for cell, row in zip(cells, results.to_dict("records"), strict=True):
        yield _line(cell.rules, row)


def _line(rules: Rules, row: Mapping[Any, Any]) -> str:
    """Its fights, pace, settings, wins, and the imbalance in tenths of a percentage point."""
    pace = f"rnd avg {_rounded(row['mean_rounds'])} exh: {_rounded(row['mean_pauses'])}"
    sides = "/".join("+".join(dict.fromkeys(side)) for side in (rules.matchup.b, rules.matchup.a))
    wins = f"{sides}: {row['wins_b']}/{row['wins_a']} ({_rounded(10 * row['out_of_balance'])})"
    return f"{row['fights']}: ({pace}) ({_settings(rules, row)}) ({wins})"


def _settings(rules: Rules, row: Mapping[Any, Any]) -> str:
    """Those of the file's grid, and any others that were swept."""
    values = {key: rules.params[key] for key in rules.grid if key in rules.params}
    columns = list(row)
    for axis in columns[: columns.index("fights")]:
        values[Key.read(axis).short] = row[axis]
    return " ".join(f"{rules.describe(key).short}:{value}" for key, value in values.items())


def _rounded(number: float) -> int:
    return math.floor(number + 0.5)
