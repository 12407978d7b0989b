"""Estimates with their intervals, from a table that has a row for each fight."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.engine.totals import OUTCOMES
from trepsim.estimates import statistics
from trepsim.words.numbers import with_interval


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
    is_share = unit == "%" and (parts <= wholes).all()
    if is_share:
        high = min(high, 1)
    if is_share and mean == 1:  # the doubt near 100% mirrors the doubt near 0
        _, _, most_missed = statistics.ratio(wholes - parts, wholes)
        low = 1 - most_missed
    return with_interval(scale * mean, scale * low, scale * high, unit=unit)
