"""Rows of figures: as lines of text, and as DataFrames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from trepsim.rules.keys import column_name

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


def frame(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd  # which a command that only prints never waits for

    return pd.DataFrame(list(rows))


def after_settings(settings: Mapping[str, Any], row: Row) -> Row:
    """A row that begins with the settings that it is for."""
    return {column_name(key, row): value for key, value in settings.items()} | row


def aligned(rows: Sequence[Sequence[str]], gap: str = "  ") -> list[str]:
    """A line for each row, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [gap.join(map(str.ljust, row, widths)).rstrip() for row in rows]


def side_by_side(columns: Iterable[Sequence[str]], gap: str = "  ") -> list[str]:
    return aligned(list(zip(*columns, strict=True)), gap)


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def under(heading: str, lines: Sequence[str]) -> list[str]:
    """Some lines under their heading, or nothing if there are none."""
    return [heading, *indented(lines)] if lines else []
