"""Estimates with their intervals, from a table that has a row for each fight."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.engine.totals import OUTCOMES
from trepsim.study import answer, statistics


def outcomes(fights: pd.DataFrame, by: Any, tolerance: float) -> pd.DataFrame:
    """`win_a`, `edge` and `verdict`, as a sweep has them, for each group of a fight table's rows."""
    counts = pd.crosstab(by, fights["winner"]).reindex(columns=OUTCOMES, fill_value=0)
    return pd.DataFrame(statistics.summarise(counts.to_numpy(float), tolerance), counts.index)


def ratio(parts: Any, wholes: Any = 1, scale: float = 1, unit: str = "") -> str:
    """One total over another, such as hits over attacks, from their counts in each fight. Without wholes, a mean."""
    parts, wholes = np.broadcast_arrays(np.asarray(parts, float), np.asarray(wholes, float))
    if not wholes.sum():
        return "none to count"
    mean, low, high = statistics.ratio(parts, wholes)
    if unit == "%" and (parts <= wholes).all():  # a share, whose doubt near 100% mirrors its doubt near 0
        high = min(high, 1)
        low = 1 - statistics.ratio(wholes - parts, wholes)[2] if mean == 1 else low
    if 0 < scale * mean < 0.1:  # which needs more places
        return answer.estimate(statistics.named("ratio", (mean, low, high)), "ratio", scale, unit)
    middle, first, last = (f"{scale * number:.{1 if unit else 2}f}{unit}" for number in (mean, low, high))
    return f"{middle} ({first} to {last})"
