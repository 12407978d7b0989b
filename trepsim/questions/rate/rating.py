"""What a rating found, as figures and tables."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

from trepsim.arguments.options import Effort
from trepsim.errors import TrepsimError, unknown
from trepsim.estimates import statistics
from trepsim.estimates.costs import PAR, Curve
from trepsim.estimates.measures import Estimate
from trepsim.questions.rate.findings import Abuse, Cost, Encounter, Mispriced, Pair
from trepsim.questions.rate.sentences import Sentences, group_text
from trepsim.rules.rules import Rules
from trepsim.search.costs.budgets import Budget
from trepsim.words.answer import Tabular
from trepsim.words.tables import Row, frame

if TYPE_CHECKING:
    import pandas as pd

Heads = Mapping[str, int] | Sequence[str]  # head counts by name, or a name for each fighter


@dataclass(frozen=True, repr=False)
class Rating(Tabular):
    """A cost that can only be bounded is None, and its `_low` and `_high` are the bounds."""

    rules: Rules
    effort: Effort  # its fights are for each group
    curve: Curve
    listed: str | None  # the field that has the designer's own prices
    bearer: str | None  # the fighter whose traits were priced
    entries: Sequence[Cost]  # the fighters and then the traits, the dearest first
    summed: Mapping[str, float]  # what each fighter adds to a total, even if it has only a bound
    pairs: Sequence[Pair]
    unpriced: Mapping[str, str]
    faulty_rows: Sequence[str]  # the fighters who would have been rated, but for faults in their tables
    checked: Sequence[Encounter]  # the fresh groups
    miss: Estimate | None
    listed_miss: Estimate | None
    surprises: Sequence[Encounter]
    bands: Mapping[str, Budget]
    mispriced: Sequence[Mispriced]
    abuse: Abuse | None
    fitted_groups: int
    most: int  # fighters in a group
    stalled: float  # the share of the fit's fights
    fights: int  # in all

    def __post_init__(self) -> None:
        vars(self).update(self._figures())

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(unknown("figure", name, [*vars(self), "table", "groups", "measure"]))

    def _figures(self) -> dict[str, Any]:
        """The figures that come with an interval, each as NAME, NAME_low and NAME_high."""
        figures: dict[str, Any] = {}
        for name, kind in (("costs", "fighter"), ("traits", "trait")):
            own = {one.name: (one.cost, one.cost_low, one.cost_high) for one in self.entries if one.kind == kind}
            figures |= _by_end(name, own)
        figures |= _by_end("budgets", self.bands)
        for name, miss in (("error", self.miss), ("listed_error", self.listed_miss)):
            figures |= statistics.named(name, miss[:3] if miss else [None] * 3)
        return figures

    @property
    def measure(self) -> str:
        """What the totals predict: `win_a`, or one of the game's measures."""
        return self.curve.scale.figure

    def rows(self) -> Iterable[Row]:
        """The price list: a row for each fighter and each trait."""
        left_out = () if self.listed else ("listed", "should_be")
        for entry in self.entries:
            prices = {"cost": entry.cost, "listed": entry.listed, "should_be": entry.should_be}
            row = asdict(entry) | {name: math.nan if price is None else float(price) for name, price in prices.items()}
            yield {name: value for name, value in row.items() if name not in left_out}

    @property
    def groups(self) -> pd.DataFrame:
        """A row for each fresh group that `error` was measured on."""
        rows = [asdict(one) | {"a": group_text(one.a), "b": group_text(one.b)} for one in self.checked]
        return frame(rows).reindex(columns=[field.name for field in fields(Encounter)])

    def total(self, group: Heads) -> float:
        """What a group's costs add up to. One that is too strong to measure counts as its lower bound."""
        counts = group if isinstance(group, Mapping) else Counter([group] if isinstance(group, str) else group)
        for name in counts:
            if name not in self.summed:
                raise TrepsimError(unknown("rated fighter", name, self.summed))
        return sum(self.summed[name] * many for name, many in counts.items())

    def predict(self, group: Heads, against: Heads | None = None) -> float:
        """Side a's win share, or the measure, with a group as side b. For armies, `against` is side a."""
        if self.curve.scale.is_armies != (against is not None):
            raise TrepsimError("give `against`, which is side a, if the rating is of armies or traits, and only then")
        total = self.total(group)
        other = PAR if against is None else self.total(against)
        if min(total, other) <= 0:
            raise TrepsimError("a group needs at least one fighter")
        return float(self.curve.at(total / other))

    def band(self, group: Heads) -> str:
        """The difficulty that a group's total predicts, or "" if the game has no bands."""
        total = self.total(group)
        entered = [name for name, start in self.band_starts().items() if total >= start]
        return entered[0] if entered else ""

    def band_starts(self) -> dict[str, float]:
        """The total from which each band is predicted, hardest first. The easiest begins at 0."""
        if not self.bands:
            return {}
        starts = {name: one.value or (math.inf if one.low else 0.0) for name, one in self.bands.items()}
        return starts | {list(self.rules.difficulty)[-1]: 0.0}

    def lines(self) -> list[str]:
        return Sentences(self).lines()

    def to_dict(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            **self._figures(),
            "harmless": [one.name for one in self.entries if one.is_harmless],
            "surprises": list(map(asdict, self.surprises)),
            "listed": self.listed,
            "mispriced": list(map(asdict, self.mispriced)),
            "abuse": asdict(self.abuse) if self.abuse else None,
            "pairs": list(map(asdict, self.pairs)),
            "unpriced": dict(self.unpriced),
            "faulty_rows": list(self.faulty_rows),
            "fitted_groups": self.fitted_groups,
            "fresh_groups": len(self.checked),
            "fights": self.fights,
            "seed": self.effort.seed,
            "rules": self.rules.fingerprint,
        }


def _by_end(name: str, found: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """From each entry's figure and interval, one mapping for the figures and one for each end."""
    return statistics.named(name, [{entry: three[end] for entry, three in found.items()} for end in range(3)])
