"""What running some fights gives.

A row of **totals** counts the fights with each of the `OUTCOMES`. Then, for each measure in turn, it has the sum
over those fights and the sum of the squares. One fight's **record** is its outcome, and then each measure.
"""

from dataclasses import dataclass

from trepsim.engine.plan import Cell
from trepsim.rules.rules import Rules

OUTCOMES = ("draw", "a", "b", "unresolved")  # by who still stands: nobody, side a, side b, or both


@dataclass(frozen=True)
class Measure:
    """A number that each fight ends with, and bounds that no fight can pass. They may be far wider than it gets."""

    name: str
    low: int
    high: int

    @property
    def is_share(self) -> bool:
        return self.name not in ("mean_rounds", "mean_pauses") and self.low >= 0 and self.high <= 1


def measure_names(rules: Rules) -> list[str]:
    return ["mean_rounds", "mean_pauses"]


def measures_of(cell: Cell) -> list[Measure]:
    rules = cell.rules
    rounds, fighters = (
        rules.turn.max_rounds,
        len(rules.matchup.a) + max(map(len, [rules.matchup.b, *rules.matchup.then])),
    )
    pauses = rounds * fighters if rules.exhaustion.limit else 0
    return [Measure("mean_rounds", 1, rounds), Measure("mean_pauses", 0, pauses)]
