"""A row of a sweep as one terse line."""

import math
from collections.abc import Mapping
from typing import Any

from trepsim.rules.rules import Rules


def classic(rules: Rules, row: Mapping[Any, Any]) -> str:
    """Its fights, pace, settings, wins, and the imbalance in tenths of a point."""
    swept = {key.removeprefix("params."): row[key] for key in list(row)[: list(row).index("fights")]}
    held = {key: rules.params[key] for key in rules.grid if key in rules.params}
    values = {rules.describe(key).short: value for key, value in (held | swept).items()}
    sides = "/".join("+".join(dict.fromkeys(side)) for side in (rules.matchup.b, rules.matchup.a))
    rounds, pauses, tenths = (
        math.floor(number + 0.5) for number in (row["mean_rounds"], row["mean_pauses"], 10 * row["out_of_balance"])
    )
    return (
        f"{row['fights']}: (rnd avg {rounds} exh: {pauses}) ({' '.join(f'{k}:{v}' for k, v in values.items())}) "
        f"({sides}: {row['wins_b']}/{row['wins_a']} ({tenths}))"
    )
