"""What one point of each stat, field or param is worth, and each trait."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from trepsim.engine.totals import measure_names
from trepsim.errors import RuleError, TrepsimError, unknown
from trepsim.rules.rules import Rules, Source, load
from trepsim.study import answer
from trepsim.study.answer import Answer, counted, frame, listing, points
from trepsim.study.compare import compare
from trepsim.study.measures import Estimate, Measured
from trepsim.study.options import Options
from trepsim.study.sides import kinds_on, with_fighters_apart
from trepsim.study.simulate import Result, stall_advice
from trepsim.study.values import dotted

if TYPE_CHECKING:
    import pandas as pd

CEILING = 0.9  # of the way to 0% or 100%. A share that moves so far has too little room left to show a price


@dataclass(frozen=True)
class Price(Measured):
    """What one point, or having a trait, changes: side a's win share, from 0 to 1, and each measure."""

    name: str
    kind: str  # stat, field, param or trait
    step: str  # which point: "+1", for a param such as "4 → 5", and for a trait "held" or "gained"
    win_a: float
    win_a_low: float
    win_a_high: float
    is_clear: bool  # in the figure that was asked about
    is_at_ceiling: bool  # that figure is a share and comes near 0% or 100%, so the price is only a least value
    measures: Mapping[str, Estimate]


@dataclass(frozen=True, repr=False)
class Worth(Answer):
    before: Result
    side: str
    measure: str  # what the prices are ranked by
    prices: tuple[Price, ...]  # the largest first
    unpriced: Mapping[str, str]  # each trait that this side can't gain or lose, and why

    def to_dict(self) -> dict[str, Any]:
        prices = [price.figures() for price in self.prices]
        asked = {"before": self.before.to_dict(), "side": self.side, "measure": self.measure}
        return asked | {"prices": prices, "unpriced": dict(self.unpriced)}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each price."""
        return frame(price.figures() for price in self.prices)

    def lines(self) -> list[str]:
        top, is_wins = self.prices[0], self.measure == "win_a"
        what = f"{answer.side(self.before.rules, 'a')}'s win share" if is_wins else self.measure
        amount = f"{self._amount(top)}{' percentage points' if is_wins else ''}"
        subject = "The trait" if top.kind == "trait" else "One point of"
        lines = [f"{subject} {top.name} counts most: it moves {what} by {amount}."]
        level = [
            price.name for price in self.prices if price.is_at_ceiling and price[self.measure] * top[self.measure] > 0
        ]
        if top.is_at_ceiling and len(level) > 1:
            lines = [f"{listing(level)} each move {what} nearly as far as it can go, so they can't be ranked."]
        if not any(price.is_clear for price in self.prices):
            lines = [f"No single point has an effect on {what} that can be told from zero."]
        width, steps = (max(len(price[part]) for price in self.prices) for part in ("name", "step"))
        for price in self.prices:
            doubt = "" if price.is_clear or self.before.effort.exact else ", which may be zero"
            lines.append(f"  {price.name:{width}}  {price.kind:5}  {price.step:{steps}}  {self._amount(price)}{doubt}")
        fights = self.before.fights
        how = f"{counted(fights, 'fight')} each on the same dice" if fights else "Solved exactly"
        hint = [] if is_wins else stall_advice([self.before])
        lines += self._ceiling(what)
        if self.before.verdict == "stalls":
            lines.append(f"These rules stall: {self.before.unresolved / (fights or 1):.1%} of fights are unresolved.")
        if any(price.kind == "trait" for price in self.prices):
            lines.append("A held trait is priced against losing it, and any other as gained.")
        lines += [f"{name} is not priced. {problem}." for name, problem in self.unpriced.items()]
        return [*lines, f"Stats and fields go to every fighter on side {self.side}. {how}.", *hint]

    def _amount(self, price: Price) -> str:
        amount = points(price) if self.measure == "win_a" else price.measures[self.measure].as_change()
        return f"at least {amount}" if price.is_at_ceiling else amount

    def _ceiling(self, what: str) -> list[str]:
        """Advice, if a share has too little room to move."""
        advice = "Price it in a closer fight, or by an average such as mean_rounds, with --measure."
        share = self.before[self.measure]
        if _is_share(self.before, self.measure) and min(share, 1 - share) < 0.001:
            return [f"With no change, {what} is already {share:.0%}, which can hide what a point is worth. {advice}"]
        if any(price.is_at_ceiling for price in self.prices):
            return [f"A share stops at 0% and 100%, so a price that says “at least” may be worth far more. {advice}"]
        return []


class _Step(NamedTuple):
    kind: str
    text: str
    rules: Rules
    is_loss: bool  # so its price is the change reversed


def worth(
    rules: Source,
    names: Sequence[str] = (),
    side: str = "a",
    fights: float | None = None,
    *,
    measure: str | None = None,
    **options: Unpack[Options],
) -> Worth:
    """Price traits, or one more point of stats, fields or params; by default, all but the counters that effects keep.

    They are ranked by `measure`: by default `win_a`, or with `turn.rounds` the file's first measure.
    A switch that is on, with 0 and 1 for its `[grid]` values, is priced for the point that turned it on.
    A trait is priced for those on the side who hold it, or else for all; `wizard.tough` is for one kind of fighter.
    """
    rules = load(rules)
    if side not in ("a", "b"):
        raise TrepsimError(unknown("side", str(side), "ab"))
    measure = measure or next(iter(rules.measures if rules.turn.rounds else ()), "win_a")
    if measure not in (known := ["win_a", *measure_names(rules)]):
        raise TrepsimError(unknown("measure", str(measure), known))
    asked = [names] if isinstance(names, str) else list(names)
    steps, unpriced = dict[str, _Step](), dict[str, str]()
    for name in asked or [name for name in _kinds(rules) if not _is_counter(rules, name)]:
        try:
            steps[name] = _step(rules, name, side)
        except RuleError as error:
            if asked or name not in rules.traits:
                raise
            unpriced[name] = f"{error.key}: {error.problem}"
    comparison = compare(rules, *(step.rules for step in steps.values()), fights=fights, **options)
    prices = []
    sizes = {}
    for (name, step), change in zip(steps.items(), comparison.changes, strict=True):
        moved = {figure: change.of(figure).reversed() if step.is_loss else change.of(figure) for figure in known}
        win_a, low, high, _ = moved.pop("win_a")
        is_clear = change.is_clear(measure)
        room = _room(comparison.before, measure, change[measure])
        is_at_ceiling = is_clear and abs(change[measure]) >= CEILING * room
        prices.append(Price(name, step.kind, step.text, win_a, low, high, is_clear, is_at_ceiling, moved))
        sizes[name] = room if is_at_ceiling else abs(change[measure])  # so those at the ceiling keep the file's order
    prices.sort(key=lambda price: -sizes[price.name])
    return Worth(comparison.before, side, measure, tuple(prices), unpriced)


def _is_share(result: Result, figure: str) -> bool:
    return figure == "win_a" or result.measures[figure].is_share


def _room(before: Result, figure: str, change: float) -> float:
    """How far a figure could move in the direction of a change."""
    if not _is_share(before, figure):
        return math.inf
    return float(1 - before[figure] if change > 0 else before[figure])


def _kinds(rules: Rules) -> dict[str, str]:
    tables = {"stat": rules.stats, "field": rules.fields, "param": rules.params, "trait": rules.traits}
    return {name: kind for kind, table in tables.items() for name in table}


def _is_counter(rules: Rules, name: str) -> bool:
    """A field such as `stunned`, which starts at 0 for everyone and is only ever set by effects."""
    if name not in rules.fields or any(rules.numbers_of(f)[name].text != "0" for f in rules.fighters.values()):
        return False
    settings = tuple(f".set.{whose}{name}" for whose in ("", "target.", "attacker."))
    return any(key.endswith(settings) for key, _ in rules.every_formula)


def _is_switched_on(rules: Rules, name: str) -> bool:
    return rules.params.get(name) == 1 and tuple(rules.grid.get(name, ())) in ((0, 1), (1, 0))


def _step(rules: Rules, name: str, side: str) -> _Step:
    kinds = _kinds(rules)
    if name in rules.traits or (rules.traits and "." in name):
        return _trait_step(rules, name, side)
    if name not in kinds:
        raise TrepsimError(unknown("stat, field, param or trait", name, kinds))
    if _is_switched_on(rules, name):
        return _Step("param", "0 → 1", rules.tweak({name: 0}), is_loss=True)
    if name in rules.params:
        start = rules.params[name]
        return _Step("param", f"{start} → {start + 1}", rules.tweak({name: start + 1}), is_loss=False)
    key = f"matchup.boost.{side}.{name}"
    boosted = rules.tweak({key: 1 if (boost := rules.written(key)) is None else f"({boost}) + 1"})
    return _Step(kinds[name], "+1", boosted, is_loss=False)


def _trait_step(rules: Rules, name: str, side: str) -> _Step:
    who, _, trait = name.rpartition(".")
    apart = with_fighters_apart(rules)
    on_side = dict(zip(kinds_on(rules, side), kinds_on(apart, side), strict=True))
    if trait not in rules.traits:
        raise TrepsimError(unknown("trait", trait, rules.traits))
    if who and who not in on_side:
        if who in kinds_on(rules, other := "b" if side == "a" else "a"):
            raise TrepsimError(f"{who} fights for side {other}, so ask about that side, as with --side {other}")
        raise TrepsimError(f"side {side}: {unknown('fighter', who, on_side)}")
    had = {kind: apart.fighters[kind].traits for kind in ([on_side[who]] if who else on_side.values())}
    is_held = any(trait in traits for traits in had.values())
    changes = {
        dotted("fighters", kind, "traits"): [other for other in traits if other != trait] + [trait] * (not is_held)
        for kind, traits in had.items()
    }
    return _Step("trait", "held" if is_held else "gained", apart.tweak(changes), is_loss=is_held)
