"""What one point of each stat, field or param is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.schema import formulas
from trepsim.study import answer
from trepsim.study.answer import Answer, counted, points
from trepsim.study.compare import compare
from trepsim.study.options import Options
from trepsim.study.simulate import Result


@dataclass(frozen=True)
class Price:
    """The change in side a's win share, from 0 to 1, for one more point."""

    name: str
    kind: str  # stat, field or param
    win_a: float
    win_a_low: float
    win_a_high: float
    is_clear: bool


@dataclass(frozen=True, repr=False)
class Worth(Answer):
    before: Result
    side: str
    prices: tuple[Price, ...]  # the largest first

    def to_dict(self) -> dict[str, Any]:
        return {"before": self.before.to_dict(), "side": self.side, "prices": list(map(asdict, self.prices))}

    def lines(self) -> list[str]:
        rules, top = self.before.rules, self.prices[0]
        share = f"{answer.side(rules, 'a')}'s win share"
        lines = [f"One point of {top.name} counts most: it moves {share} by {points(vars(top))} percentage points."]
        if not any(price.is_clear for price in self.prices):
            lines = [f"No single point has an effect on {share} that can be told from zero."]
        width = max(len(price.name) for price in self.prices)
        for price in self.prices:
            doubt = "" if price.is_clear else ", which may be zero"
            lines.append(f"  {price.name:{width}}  {price.kind:5}  {points(vars(price))}{doubt}")
        fights = self.before.fights
        how = f"{counted(fights, 'fight')} each on the same dice" if fights else "Solved exactly"
        return [*lines, f"Stats and fields go to every fighter on side {self.side}. {how}."]


def worth(
    rules: Source, names: Sequence[str] = (), side: str = "a", fights: float | None = None, **options: Unpack[Options]
) -> Worth:
    """Price one more point of some stats, fields or params; by default, of all but the counters that effects keep.

    A param at the top of its `[grid]` values, such as a switch that is on, is priced for its last point.
    """
    rules = load(rules)
    if side not in ("a", "b"):
        raise TrepsimError(unknown("side", str(side), "ab"))
    tables = {"stat": rules.stats, "field": rules.fields, "param": rules.params}
    kinds = {name: kind for kind, table in tables.items() for name in table}
    usual = [name for name in kinds if not _is_counter(rules, name)]
    names = [names] if isinstance(names, str) else list(names or usual)
    for name in names:
        if name not in kinds:
            raise TrepsimError(unknown("stat, field or param", name, kinds))
    steps = [-1 if name in rules.params and _is_at_top(rules, name) else 1 for name in names]
    variants = [_stepped(rules, name, step, side) for name, step in zip(names, steps, strict=True)]
    comparison = compare(rules, *variants, fights=fights, **options)
    prices = []
    for name, step, change in zip(names, steps, comparison.changes, strict=True):
        low, high = sorted([step * change.win_a_low, step * change.win_a_high])
        prices.append(Price(name, kinds[name], step * change.win_a + 0.0, low, high, change.is_clear()))
    return Worth(comparison.before, side, tuple(sorted(prices, key=lambda price: -abs(price.win_a))))


def _is_counter(rules: Rules, name: str) -> bool:
    """A field such as `stunned`, which starts at 0 for everyone and is only ever set by effects."""
    if name not in rules.fields or any(rules.numbers_of(f)[name].text != "0" for f in rules.fighters.values()):
        return False
    return any(key.endswith((f".set.{name}", f".set.target.{name}")) for key, _ in formulas(rules))


def _is_at_top(rules: Rules, param: str) -> bool:
    values = [value for value in rules.grid.get(param, ()) if isinstance(value, int)]
    return rules.params[param] - 1 in values and rules.params[param] == max(values)


def _stepped(rules: Rules, name: str, step: int, side: str) -> Rules:
    if name in rules.params:
        return rules.tweak({name: rules.params[name] + step})
    key = f"matchup.boost.{side}.{name}"
    return rules.tweak({key: step if (boost := rules.written(key)) is None else f"({boost}) + {step}"})
