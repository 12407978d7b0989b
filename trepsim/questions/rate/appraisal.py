"""From a fit to a designer's terms: named costs, the prices of traits, and what is listed wrongly."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from trepsim.estimates.statistics import Numbers
from trepsim.questions.rate.findings import Cost, Encounter, Mispriced, Pair
from trepsim.search.costs.bouts import Fought, Group
from trepsim.search.costs.fitting import Fitted
from trepsim.search.costs.price_list import PriceList, Traits

DOUBT = 0.05  # the chance that is allowed of any false find, among all that were looked at
ROUNDING = 0.5  # listed prices are whole, so one this near to the cost is right
NEAR = 0.05  # and so is one within this share of it


class Appraisal:
    def __init__(self, listing: PriceList, fitted: Fitted, prices: Mapping[str, int]):
        """`prices` are the listed ones, by name. They are empty if the designer gave none."""
        self.listing = listing
        self.fitted = fitted
        self.prices = prices

    @cached_property
    def cheapest(self) -> list[str]:
        """A name for each kind. Of several that fight just alike, it is the one with the lowest listed price."""
        names: dict[int, str] = {}
        for name in sorted(self.listing.places, key=lambda name: self.prices.get(name, 0)):
            names.setdefault(self.listing.places[name], name)
        return [names[kind] for kind in range(len(names))]

    @property
    def prices_of_kinds(self) -> Numbers:
        return np.array([self.prices[name] for name in self.cheapest], float)

    @cached_property
    def exchange(self) -> float:
        """How much of the listed price goes to one unit of cost, for the middle fighter."""
        if self.fitted.scale.is_armies:
            return 1.0
        rates = [
            price / cost
            for name, price in self.prices.items()
            if price and (cost := self._bounded(self._weights(name))[0])
        ]
        return float(np.median(rates)) if rates else 1.0

    def fighters(self) -> list[Cost]:
        """The dearest first."""
        found = []
        for name, kind in self.listing.places.items():
            is_harmless = kind in self.fitted.guesses.harmless
            found.append(self._cost(name, "fighter", self._weights(name), self.prices.get(name), is_harmless))
        return sorted(found, key=_dearest_first)

    def traits(self) -> list[Cost]:
        """What each adds to the fighter's cost, the dearest first."""
        found = [
            self._cost(traits[0], "trait", self._added(traits), self._listed_added(traits))
            for traits in self.listing.with_traits
            if len(traits) == 1
        ]
        return sorted(found, key=_dearest_first)

    def pairs(self) -> list[Pair]:
        """Those whose costs can all be measured, with the largest departure from their sum first."""
        every = [traits for traits in self.listing.with_traits if len(traits) == 2]
        fit = self.fitted.fit
        pairs = []
        for first, second in every:
            apart = self._added((first,)) + self._added((second,))
            extra = self._sign((first, second)) * (
                self._of((first, second)) - self._of((first,)) - self._of((second,)) + self._of(())
            )
            if extra[list(self.fitted.guesses.too_strong)].any():
                continue
            value, low, high = fit.interval(extra)
            _, least, most = fit.interval(extra, 1 - DOUBT / len(every))
            total = float(apart @ fit.costs)
            pairs.append(Pair((first, second), total + value, total, value, low, high, not least <= 0 <= most))
        return sorted(pairs, key=lambda pair: (not pair.is_clear, -abs(pair.extra)))

    def mispriced(self) -> list[Mispriced]:
        """The fighters and traits whose listed price is clearly not their cost, the furthest out first."""
        with_traits = {name: traits for traits, name in self.listing.with_traits.items() if traits}
        judged = [name for name in self.prices if len(with_traits.get(name, ())) < 2]
        found = []
        for name in judged:
            traits = with_traits.get(name)
            weights = self._added(traits) if traits else self._weights(name)
            listed = (self._listed_added(traits) or 0) if traits else self.prices[name]
            _, least, most = self._bounded(weights, 1 - DOUBT / len(judged), is_difference=bool(traits))
            slack = max(ROUNDING, NEAR * self.prices[name])
            if self.exchange * least - slack <= listed <= self.exchange * most + slack:
                continue
            cost, low, high = self._bounded(weights, is_difference=bool(traits))
            found.append(
                Mispriced(
                    name=traits[0] if traits else name,
                    kind="trait" if traits else "fighter",
                    listed=listed,
                    should_be=None if cost is None else self.exchange * cost,
                    should_be_low=self.exchange * low,
                    should_be_high=self.exchange * high,
                    value_for_money=self._value_for_money(name),
                )
            )
        return sorted(found, key=lambda one: -abs(math.log(one.value_for_money)))

    def encounter(self, fought: Fought) -> Encounter:
        bout = fought.bout
        total_a, total = self.fitted.totals(bout)
        foes = self._named(bout.b)
        return Encounter(
            a=self._named(bout.a),
            b=foes,
            total_a=total_a,
            total=total,
            listed=self.listed_total(foes) if self.prices else None,
            predicted=self.fitted.predicted(bout),
            simulated=fought.value,
            simulated_low=fought.estimate.low,
            simulated_high=fought.estimate.high,
        )

    def listed_total(self, group: Mapping[str, int]) -> float:
        return sum(self.prices[name] * many for name, many in group.items())

    def _named(self, group: Group) -> dict[str, int]:
        return {self.cheapest[kind]: many for kind, many in group}

    def _value_for_money(self, name: str) -> float:
        cost, low, high = self._bounded(self._weights(name))
        nearest = cost or low or high  # of a bound, the end that is known
        return max(self.exchange * nearest, ROUNDING) / max(self.prices[name], ROUNDING)

    def _cost(self, name: str, kind: str, weights: Numbers, listed: float | None, is_harmless: bool = False) -> Cost:
        cost, low, high = self._bounded(weights, is_difference=kind == "trait")
        should_be = self.exchange * cost if self.prices and cost is not None else None
        return Cost(name, kind, cost, low, high, listed, should_be, is_harmless)

    def _bounded(
        self, weights: Numbers, level: float = 0.95, is_difference: bool = False
    ) -> tuple[float | None, float, float]:
        """A sum of costs with its interval; or None, with the bounds that are all that can be said."""
        too_strong = list(self.fitted.guesses.too_strong)
        if weights[too_strong].any():
            rest = weights.copy()
            rest[too_strong] = 0
            _, low, high = self.fitted.fit.interval(rest, level)
            least = float(weights[too_strong] @ self.fitted.costs[too_strong])
            can_rise = (weights[too_strong] > 0).any()
            can_fall = (weights[too_strong] < 0).any()
            return None, -math.inf if can_fall else least + low, math.inf if can_rise else least + high
        cost, low, high = self.fitted.fit.interval(weights, level)
        return (cost, low, high) if low > 0 or is_difference else (None, 0.0, high)

    def _weights(self, name: str) -> Numbers:
        weights = np.zeros(len(self.listing.kinds))
        weights[self.listing.places[name]] = 1
        return weights

    def _of(self, traits: Traits) -> Numbers:
        return self._weights(self.listing.with_traits[traits])

    def _sign(self, traits: Traits) -> int:
        """A trait that the fighter has already is priced against losing it."""
        return math.prod(-1 if trait in self.listing.held else 1 for trait in traits)

    def _added(self, traits: Traits) -> Numbers:
        return self._sign(traits) * (self._of(traits) - self._of(()))

    def _listed_added(self, traits: Traits) -> float | None:
        if not self.prices:
            return None
        names = self.listing.with_traits
        return self._sign(traits) * (self.prices[names[traits]] - self.prices[names[()]])


def _dearest_first(entry: Cost) -> tuple[float, ...]:
    """One that is too strong to measure comes before all, and one that is too weak after."""
    if entry.cost is not None:
        return 0, -entry.cost
    return (-1, -entry.cost_low) if math.isinf(entry.cost_high) else (1, -entry.cost_high)
