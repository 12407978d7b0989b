"""Tables. On a published page each one sorts, filters and downloads, through site/templates/tables.js."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from trepsim.show.blocks import Html, say, tag
from trepsim.words.numbers import estimate, percent

MOST_ROWS = 10_000  # the rest are in the raw results
LONGEST_LINE = 32  # characters, past which a cell wraps
INTERVAL = re.compile(r"(.+) (\([-+−\d.%]+ to [-+−\d.%]+\))")


def table(columns: Mapping[str, Any] | pd.DataFrame, name: str = "") -> Html:
    """From headings and their values, or from a DataFrame, whose NAME_low and NAME_high join NAME as its interval.

    With a `name`, the rows can be linked to as `#name-0`, `#name-1` and so on.
    """
    shown = _with_intervals(columns) if isinstance(columns, pd.DataFrame) else columns
    rows = list(zip(*shown.values(), strict=True))
    head = tag("tr", *(tag("th", title, scope="col") for title in shown))
    body = [tag("tr", *map(_cell, row), id=f"{name}-{n}" if name else None) for n, row in enumerate(rows[:MOST_ROWS])]
    rest = say(f"These are the first {MOST_ROWS:,} of {len(rows):,} rows." if len(rows) > MOST_ROWS else "")
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="table") + rest


def _with_intervals(frame: pd.DataFrame) -> dict[str, Any]:
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    shown: dict[str, Any] = {name: frame[name] for name in frame.columns}
    for name in frame.columns:
        if f"{name}_low" in shown and f"{name}_high" in shown:
            shown[name] = percent(frame) if name == "win_a" else estimate(frame, name)
            del shown[f"{name}_low"], shown[f"{name}_high"]
    return shown


def _cell(value: Any) -> Html:
    if isinstance(value, Html):
        return tag("td", value)
    if value is None or value != value:  # NaN is the one value that isn't itself
        return tag("td")
    text = f"{value:g}" if isinstance(value, float) else str(value)
    with_interval = INTERVAL.fullmatch(text)
    if with_interval:
        return tag("td", with_interval[1], " ", tag("small", with_interval[2]))
    return tag("td", text, class_="prose" if len(text) > LONGEST_LINE else None)
