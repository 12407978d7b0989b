"""What one point of each stat, field or param is worth, and each trait."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from trepsim.arguments.options import Effort, Options
from trepsim.engine.totals import measure_names
from trepsim.errors import RuleError, TrepsimError, unknown
from trepsim.estimates.measures import Estimate, Measured
from trepsim.estimates.pairs import Difference
from trepsim.questions.differences import differences_of
from trepsim.questions.simulate import Result, stall_advice
from trepsim.questions.steps import Step, step_of, usual_names
from trepsim.rules.rules import Source, load
from trepsim.search.stakes import stakes_of
from trepsim.words import sides
from trepsim.words.answer import Tabular
from trepsim.words.numbers import counted, percentage_points
from trepsim.words.sentences import listing
from trepsim.words.tables import Row, aligned, indented

CEILING = 0.9  # of the way to 0% or 100%. A share that moves so far has too little room left to show a price


def worth(
    rules: Source,
    names: Sequence[str] = (),
    side: str = "a",
    fights: float | None = None,
    *,
    measure: str | None = None,
    **options: Unpack[Options],
) -> Worth:
    """Price traits, or one more point of stats, fields or params; by default, all but counters and unused params.

    They are ranked by `measure`: by default `win_a`, or with `turn.rounds` the file's first measure.
    A switch that is on, with 0 and 1 for its `[grid]` values, is priced for the point that turned it on.
    A trait is priced for those on the side who hold it, or else for all; `wizard.tough` is for one kind of fighter.
    """
    rules = load(rules)
    if side not in ("a", "b"):
        raise TrepsimError(unknown("side", str(side), "ab"))
    measure = measure or stakes_of(rules).figure
    figures = ["win_a", *measure_names(rules)]
    if measure not in figures:
        raise TrepsimError(unknown("measure", str(measure), figures))
    if options.get("adaptive"):
        raise TrepsimError("prices take fights, precision or exact, but not adaptive")

    asked = [names] if isinstance(names, str) else list(names)
    steps = {}
    unpriced = {}
    for name in asked or usual_names(rules):
        try:
            steps[name] = step_of(rules, name, side)
        except RuleError as error:
            if asked or name not in rules.traits:
                raise
            unpriced[name] = f"{error.key}: {error.problem}"

    rule_sets = [rules, *(step.rules for step in steps.values())]
    (before, *_), differences = differences_of(rule_sets, Effort.of(fights, options))
    each = zip(steps.items(), differences, strict=True)
    priced = [_price(name, step, difference, before, measure) for (name, step), difference in each]
    priced.sort(key=lambda price_and_size: -price_and_size[1])
    return Worth(before, side, measure, tuple(price for price, _ in priced), unpriced)


def _price(name: str, step: Step, difference: Difference, before: Result, measure: str) -> tuple[Price, float]:
    """A price, and the size to rank it by. All at one ceiling have the same size, and so keep the file's order."""
    moved = {"win_a": difference.win_a, **difference.measures}
    change = moved[measure]
    room = _room(before, measure, change.value)
    is_at_ceiling = change.is_clear() and abs(change.value) >= CEILING * room
    if step.is_loss:
        moved = {figure: found.reversed() for figure, found in moved.items()}
    wins = moved.pop("win_a")
    price = Price(name, step.kind, step.text, wins.value, wins.low, wins.high, change.is_clear(), is_at_ceiling, moved)
    return price, room if is_at_ceiling else abs(change.value)


def _is_share(result: Result, figure: str) -> bool:
    return figure == "win_a" or result.measures[figure].is_share


def _room(before: Result, figure: str, change: float) -> float:
    """How far a figure could move in the direction of a change."""
    if not _is_share(before, figure):
        return math.inf
    return float(1 - before[figure] if change > 0 else before[figure])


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
class Worth(Tabular):
    before: Result
    side: str
    measure: str  # what the prices are ranked by
    prices: tuple[Price, ...]  # the largest first
    unpriced: Mapping[str, str]  # each trait that this side can't gain or lose, and why

    def to_dict(self) -> dict[str, Any]:
        return {
            "before": self.before.to_dict(),
            "side": self.side,
            "measure": self.measure,
            "prices": self.rows(),
            "unpriced": dict(self.unpriced),
        }

    def rows(self) -> list[Row]:
        return [price.figures() for price in self.prices]

    def lines(self) -> list[str]:
        remarks = [*self._ceiling(), *self._stalls(), *self._method(), *self.before.rules.cautions]
        return [self.headline(self._figure), *self._price_list(), *remarks]

    @property
    def _figure(self) -> str:
        """What the prices are in."""
        return f"the win share of {sides.side(self.before.rules, 'a')}" if self.measure == "win_a" else self.measure

    @property
    def is_share(self) -> bool:
        """Whether the prices are changes in a share of fights, and not in an average."""
        return _is_share(self.before, self.measure)

    def headline(self, figure: str, name: Callable[[Price], str] = lambda price: price.name) -> str:
        """What counts most. A page has its own words for the `figure` that prices are in, and for each price."""
        clear = [price for price in self.prices if price.is_clear]
        if not clear:
            return f"No single point has an effect on {figure} that can be told from zero."
        top = clear[0]
        same_way = [price for price in clear if price[self.measure] * top[self.measure] > 0]
        at_ceiling = [name(price) for price in same_way if price.is_at_ceiling]
        if top.is_at_ceiling and len(at_ceiling) > 1:
            return f"{listing(at_ceiling)} each move {figure} nearly to its limit, so they can't be ranked."
        subject = "The trait" if top.kind == "trait" else "One point of"
        return f"{subject} {name(top)} counts most: it moves {figure} by {self.amount(top)}{self._unit}."

    @property
    def _unit(self) -> str:
        return " percentage points" if self.is_share else ""

    def amount(self, price: Price) -> str:
        amount = percentage_points(price, self.measure) if self.is_share else price.measures[self.measure].as_change()
        return f"at least {amount}" if price.is_at_ceiling else amount

    def _price_list(self) -> list[str]:
        rows = []
        for price in self.prices:
            doubt = "" if price.is_clear or self.before.effort.exact else ", which may be zero"
            rows.append([price.name, price.kind, price.step, self.amount(price) + doubt])
        return indented(aligned(rows))

    def _ceiling(self) -> list[str]:
        """Advice, if a share has too little room to move."""
        advice = "Price it in a closer fight, or by an average such as mean_rounds, with --measure."
        share = self.before[self.measure]
        if self.is_share and min(share, 1 - share) < 0.001:
            return [f"With no change, {self._figure} is already {share:.0%}, which can hide a price. {advice}"]
        if any(price.is_at_ceiling for price in self.prices):
            return [f"A share stops at 0% and 100%, so a price that says “at least” may be worth far more. {advice}"]
        return []

    def _stalls(self) -> list[str]:
        if self.before.verdict == "stalls":
            unresolved = self.before.unresolved / (self.before.fights or 1)
            return [f"These rules stall: {unresolved:.1%} of fights are unresolved."]
        return [] if self._unit else stall_advice([self.before])

    def _method(self) -> list[str]:
        lines = [f"{name} is not priced. {problem}." for name, problem in self.unpriced.items()]
        if any(price.kind == "trait" for price in self.prices):
            lines.append("A held trait is priced against losing it, and any other as gained.")
        fights = self.before.fights
        how = f"{counted(fights, 'fight')} each on the same dice" if fights else "Solved exactly"
        unit = f" Prices are in{self._unit}." if self._unit else ""
        return [*lines, f"Stats and fields go to every fighter on side {self.side}.{unit} {how}."]
