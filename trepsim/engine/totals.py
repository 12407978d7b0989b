"""What running some fights gives.

A row of **totals** counts the fights with each of the `OUTCOMES`. Then, for each measure in turn, it has the sum
over those fights and the sum of the squares. One fight's **record** is its outcome, and then each measure.
"""

from dataclasses import dataclass
from functools import lru_cache

from trepsim.compiler.build import measure_ranges
from trepsim.compiler.roster import most_turns, roster
from trepsim.engine.cells import Cell, Spans
from trepsim.errors import RuleError
from trepsim.rules.rules import Rules
from trepsim.rules.shares import shares_of

OUTCOMES = ("draw", "a", "b", "unresolved")  # by who still stands: nobody, side a, side b, or both
WINS = [OUTCOMES.index("a"), OUTCOMES.index("b")]


@dataclass(frozen=True)
class Measure:
    """A number that each fight ends with, and bounds that no fight can pass. They may be far wider than it gets."""

    name: str
    low: int
    high: int
    is_share: bool  # its formula is a test, so its mean is the share of fights that pass

    @property
    def is_zero_or_one(self) -> bool:
        """As a share always is, and as a count may happen to be."""
        return self.name not in ("mean_rounds", "mean_pauses") and self.low >= 0 and self.high <= 1


def measure_names(rules: Rules) -> list[str]:
    return ["mean_rounds", "mean_pauses", *rules.measures]


def measures_of(cell: Cell) -> tuple[Measure, ...]:
    try:
        return _measures_of(cell.rules, cell.spans)
    except RuleError:  # a whole span may be at fault when no cell is
        return _measures_of(cell.rules, cell.pinned)


@lru_cache(maxsize=256)
def _measures_of(rules: Rules, spans: Spans) -> tuple[Measure, ...]:
    rounds = rules.turn.last_round
    pauses_a_round = most_turns(roster(rules, dict(spans))) if rules.exhaustion.limit else 0
    ranges = {"mean_rounds": (1, rounds), "mean_pauses": (0, rounds * pauses_a_round)}
    if rules.measures:
        with rules.blamed():
            ranges |= measure_ranges(rules, dict(spans))
    shares = shares_of(rules)
    return tuple(Measure(name, low, high, name in shares) for name, (low, high) in ranges.items())
