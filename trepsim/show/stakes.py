"""Results by what the sides play for: wins, or in a fight of fixed length, the game's first measure."""

from collections.abc import Mapping

import pandas as pd

from trepsim.estimates.measures import Estimate, estimate_of
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.search.stakes import stakes_of
from trepsim.words.keys import label
from trepsim.words.sides import side_name


def played_for(rules: Rules) -> str:
    """What the figures of an `outcome_table` are, such as `Fights won by the party (%)`."""
    name = stakes_of(rules).figure
    return f"Fights won by {side_name(rules, 'a')} (%)" if name == "win_a" else label(rules, name)


def outcome_table(results: Mapping[str, Result]) -> pd.DataFrame:
    """A row for each result: its `name`, its `outcome` with an interval to plot, and the same as `text`."""
    rows = []
    for name, result in results.items():
        found = stake(result)
        scale = 100 if found.is_share else 1
        ends = {"outcome_low": scale * found.low, "outcome_high": scale * found.high}
        rows.append({"name": name, "outcome": scale * found.value, **ends, "text": str(found)})
    return pd.DataFrame(rows)


def stake(result: Result) -> Estimate:
    return estimate_of(result, stakes_of(result.rules).figure)


def outcome(result: Result, who: str = "") -> str:
    """Such as `the party wins 51.7%`. `who` is another name for side a."""
    name = stakes_of(result.rules).figure
    who = who or side_name(result.rules, "a")
    subject = f"{who} wins" if name == "win_a" else f"“{label(result.rules, name)}” is"
    return f"{subject} {stake(result).briefly()}"
