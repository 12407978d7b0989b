"""What one point of each stat, field or param is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from trepsim.engine.totals import measure_names
from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.schema import formulas
from trepsim.study import answer
from trepsim.study.answer import Answer, counted, frame, points
from trepsim.study.compare import compare
from trepsim.study.measures import Estimate, Measured, tightening
from trepsim.study.options import Options
from trepsim.study.simulate import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Price(Measured):
    """What one point changes: side a's win share, from 0 to 1, and each measure."""

    name: str
    kind: str  # stat, field or param
    step: str  # which point: "+1", or for a param such as "4 → 5"
    win_a: float
    win_a_low: float
    win_a_high: float
    is_clear: bool  # in the figure that was asked about
    measures: Mapping[str, Estimate]


@dataclass(frozen=True, repr=False)
class Worth(Answer):
    before: Result
    side: str
    measure: str  # what the prices are ranked by
    prices: tuple[Price, ...]  # the largest first

    def to_dict(self) -> dict[str, Any]:
        prices = [price.figures() for price in self.prices]
        return {"before": self.before.to_dict(), "side": self.side, "measure": self.measure, "prices": prices}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each price."""
        return frame(price.figures() for price in self.prices)

    def lines(self) -> list[str]:
        top, is_wins = self.prices[0], self.measure == "win_a"
        what = f"{answer.side(self.before.rules, 'a')}'s win share" if is_wins else self.measure
        amount = f"{self._amount(top)}{' percentage points' if is_wins else ''}"
        lines = [f"One point of {top.name} counts most: it moves {what} by {amount}."]
        if not any(price.is_clear for price in self.prices):
            lines = [f"No single point has an effect on {what} that can be told from zero."]
        width, steps = (max(len(price[part]) for price in self.prices) for part in ("name", "step"))
        for price in self.prices:
            doubt = "" if price.is_clear else ", which may be zero"
            lines.append(f"  {price.name:{width}}  {price.kind:5}  {price.step:{steps}}  {self._amount(price)}{doubt}")
        fights = self.before.fights
        how = f"{counted(fights, 'fight')} each on the same dice" if fights else "Solved exactly"
        changes = [price.measures[self.measure] for price in self.prices if fights and not is_wins]
        hint = tightening(self.before.rules, changes)
        if self.before.verdict == "stalls":
            lines.append(f"These rules stall: {self.before.unresolved / (fights or 1):.1%} of fights are unresolved.")
        return [*lines, f"Stats and fields go to every fighter on side {self.side}. {how}.", *hint]

    def _amount(self, price: Price) -> str:
        return points(price) if self.measure == "win_a" else price.measures[self.measure].as_change()


def worth(
    rules: Source,
    names: Sequence[str] = (),
    side: str = "a",
    fights: float | None = None,
    *,
    measure: str | None = None,
    **options: Unpack[Options],
) -> Worth:
    """Price one more point of some stats, fields or params; by default, of all but the counters that effects keep.

    They are ranked by `measure`: by default `win_a`, or with `turn.rounds` the file's first measure.
    A switch that is on, with 0 and 1 for its `[grid]` values, is priced for the point that turned it on.
    """
    rules = load(rules)
    if side not in ("a", "b"):
        raise TrepsimError(unknown("side", str(side), "ab"))
    measure = measure or next(iter(rules.measures if rules.turn.rounds else ()), "win_a")
    if measure not in (known := ["win_a", *measure_names(rules)]):
        raise TrepsimError(unknown("measure", str(measure), known))
    tables = {"stat": rules.stats, "field": rules.fields, "param": rules.params}
    kinds = {name: kind for kind, table in tables.items() for name in table}
    usual = [name for name in kinds if not _is_counter(rules, name)]
    names = [names] if isinstance(names, str) else list(names or usual)
    for name in names:
        if name not in kinds:
            raise TrepsimError(unknown("stat, field or param", name, kinds))
    steps = [-1 if _is_switched_on(rules, name) else 1 for name in names]
    variants = [_stepped(rules, name, step, side) for name, step in zip(names, steps, strict=True)]
    comparison = compare(rules, *variants, fights=fights, **options)
    prices = []
    for name, step, change in zip(names, steps, comparison.changes, strict=True):
        moved = {figure: change.of(figure) if step > 0 else _reversed(change.of(figure)) for figure in known}
        point = f"{(start := rules.params[name] + min(step, 0))} → {start + 1}" if name in rules.params else "+1"
        win_a, low, high, _ = moved.pop("win_a")
        prices.append(Price(name, kinds[name], point, win_a, low, high, change.is_clear(measure), moved))
    return Worth(comparison.before, side, measure, tuple(sorted(prices, key=lambda price: -abs(price[measure]))))


def _reversed(change: Estimate) -> Estimate:
    return Estimate(0.0 - change.value, 0.0 - change.high, 0.0 - change.low, change.is_share)


def _is_counter(rules: Rules, name: str) -> bool:
    """A field such as `stunned`, which starts at 0 for everyone and is only ever set by effects."""
    if name not in rules.fields or any(rules.numbers_of(f)[name].text != "0" for f in rules.fighters.values()):
        return False
    return any(key.endswith((f".set.{name}", f".set.target.{name}")) for key, _ in formulas(rules))


def _is_switched_on(rules: Rules, name: str) -> bool:
    return rules.params.get(name) == 1 and tuple(rules.grid.get(name, ())) in ((0, 1), (1, 0))


def _stepped(rules: Rules, name: str, step: int, side: str) -> Rules:
    if name in rules.params:
        return rules.tweak({name: rules.params[name] + step})
    key = f"matchup.boost.{side}.{name}"
    return rules.tweak({key: step if (boost := rules.written(key)) is None else f"({boost}) + {step}"})
