"""What each kind of fighter should cost, so that a group's total predicts how its fight goes."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from trepsim import limits
from trepsim.arguments.options import SEED, Effort
from trepsim.arguments.values import axes_of, real, whole
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.estimates import statistics
from trepsim.estimates.costs import Scale, best_curve
from trepsim.estimates.measures import Estimate
from trepsim.estimates.sampling import workers_for
from trepsim.estimates.statistics import Numbers
from trepsim.questions.rate.appraisal import ROUNDING, Appraisal
from trepsim.questions.rate.findings import Abuse, Encounter
from trepsim.questions.rate.rating import Rating
from trepsim.questions.rate.ratings import Ratings
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.costs.bouts import Fought, Referee
from trepsim.search.costs.budgets import budgets_of, groups_for_budgets
from trepsim.search.costs.fitting import fit_costs, fresh_groups, is_in_doubt
from trepsim.search.costs.listed import best_buy, listed_price
from trepsim.search.costs.price_list import PriceList, price_list
from trepsim.search.costs.scales import figure_to_fit, scale_of
from trepsim.search.grid import Grid

FIGHTS = 512  # for each group
FEWEST_FIGHTS = 50
GROUPS = 16  # for each kind
FEWEST_GROUPS = 150
MOST_GROUPS = 1_000_000
FRESH_SHARE = 0.15  # as many again, to measure the error on
FEWEST_FRESH = 100
FRESH_FIGHTS = 2  # times as many as the others get, since luck adds to the error
CHECKING = 8  # a find is fought again on fresh dice, with so many times the fights
SUSPECTS = 6  # the groups that were furthest from their predictions, which are fought again
SURPRISING = 0.1  # a miss, as a share of fights or of the measure at par
FIRST_COST = 10
GUESSING = 750  # about how many fights it takes to guess one kind's cost


@dataclass(frozen=True)
class Asked:
    """What to rate, beside the rules."""

    named: Sequence[str]
    measure: str | None
    listed: str | None
    budget: float | None
    armies: bool
    bearer: str | None  # the fighter whose traits are priced
    pairs: bool
    groups: int | None

    @property
    def is_armies(self) -> bool:
        return self.armies or self.bearer is not None


def rate(
    rules: Source,
    fighters: Sequence[str] = (),
    over: Mapping[str, Any] | None = None,
    fights: float | None = None,
    *,
    measure: str | None = None,
    listed: str | None = None,
    budget: float | None = None,
    armies: bool = False,
    traits: str | None = None,
    pairs: bool = True,
    groups: float | None = None,
    seed: int = SEED,
    workers: int | None = None,
) -> Any:
    """Fit a cost to each of some fighters, by default all who aren't on side a. A group of 100 is an even fight.

    `listed` is the field that has the designer's own prices, and `budget` is the listed total to seek abuse within.
    With `armies`, both sides are bought from the list. `traits` is a fighter on whom to price each trait and pair.
    With `over`, which maps keys to values, there is a rating at each setting, and the answer is a `Ratings`.
    The fit takes so many `groups`, by default 16 for each kind, and each gets so many `fights`.
    """
    rules = load(rules)
    axes = axes_of(over)
    if budget is not None and not listed:
        raise TrepsimError("a budget is in listed prices, so say which field has those, with --listed")
    each = whole("fights", FIGHTS if fights is None else fights, FEWEST_FIGHTS, limits.FIGHTS // MOST_GROUPS)
    effort = Effort.of(each, {"seed": seed, "workers": workers})
    asked = Asked(
        named=list(dict.fromkeys([fighters] if isinstance(fighters, str) else map(str, fighters))),
        measure=measure,
        listed=listed,
        budget=None if budget is None else real("budget", budget, 1, limits.VALUE),
        armies=bool(armies),
        bearer=traits,
        pairs=pairs,
        groups=None if groups is None else whole("groups", groups, 1, MOST_GROUPS),
    )
    settings = Grid(rules, axes, optional=True).every_setting
    raters = [_Rater(rules.tweak(setting), asked, effort) for setting in settings]
    with workers_for(effort, sum(rater.work for rater in raters)) as started:
        ratings = [rater.rating(started) for rater in raters]
    return Ratings(settings, ratings) if axes else ratings[0]


class _Rater:
    """One rating. Making it refuses bad input, before any fight."""

    def __init__(self, rules: Rules, asked: Asked, effort: Effort):
        self.rules = rules
        self.asked = asked
        self.effort = effort
        self.dice = random.Random(effort.seed)
        self.figure = figure_to_fit(rules, asked.measure, asked.is_armies)
        self.listing = price_list(rules, asked.named, asked.armies, asked.bearer, asked.pairs)
        _refuse_too_few(self.listing, asked)
        self.prices = self._listed_prices() if asked.listed else {}
        self.budget = self._budget(asked.listed) if asked.listed else None
        kinds = len(self.listing.kinds)
        self.groups = max(GROUPS * kinds, FEWEST_GROUPS) if asked.groups is None else asked.groups
        if self.groups < 2 * kinds:
            raise TrepsimError(f"to tell {kinds:,} kinds apart takes at least {2 * kinds:,} groups")
        self.fresh = max(round(FRESH_SHARE * self.groups), min(FEWEST_FRESH, self.groups))
        self.bands = 0 if asked.is_armies else len(rules.difficulty)

    @property
    def work(self) -> int:
        """About how many fights it will take, for the progress bar."""
        groups = self.groups + FRESH_FIGHTS * self.fresh + CHECKING * SUSPECTS + groups_for_budgets(self.bands)
        return groups * self.effort.fights + GUESSING * len(self.listing.kinds)

    def rating(self, workers: Workers) -> Rating:
        fights = self.effort.fights
        referee = Referee(self.listing.rules, self.listing.kinds, self.effort.seed, workers)
        scale = scale_of(referee, self.figure, self.asked.is_armies)
        first_cost = next(iter(self.prices.values()), FIRST_COST)
        fitted = fit_costs(referee, scale, self.groups, fights, first_cost, self.dice)
        appraisal = Appraisal(self.listing, fitted, self.prices)
        fresh = fresh_groups(referee, fitted, self.fresh, FRESH_FIGHTS * fights, self.dice)
        checked = [appraisal.encounter(one) for one in fresh if is_in_doubt(one)]
        surprises = self._surprises(referee, appraisal, [*fitted.fought, *fresh])
        budgets = budgets_of(referee, fitted, fights, self.dice) if self.bands > 1 else {}
        abuse = self._abuse(referee, appraisal, self.budget) if self.budget else None
        return Rating(
            rules=self.rules,
            effort=self.effort,
            curve=fitted.fit.curve,
            listed=self.asked.listed,
            bearer=self.asked.bearer,
            entries=(*appraisal.fighters(), *appraisal.traits()),
            summed={name: float(fitted.costs[kind]) for name, kind in self.listing.places.items()},
            pairs=tuple(appraisal.pairs()),
            unpriced=self.listing.unpriced,
            faulty_rows=self.listing.faulty_rows,
            checked=tuple(checked),
            miss=_mean_miss(np.array([one.miss for one in checked]), scale),
            listed_miss=_listed_miss(checked, appraisal, scale) if self.prices else None,
            surprises=tuple(surprises),
            bands=budgets,
            mispriced=tuple(appraisal.mispriced()),
            abuse=abuse,
            fitted_groups=len(fitted.fought),
            most=fitted.most,
            stalled=float(np.mean([one.share("unresolved") for one in fitted.fought])),
            fights=referee.fights,
        )

    def _listed_prices(self) -> dict[str, int]:
        field = str(self.asked.listed)
        listing = self.listing
        prices = {name: listed_price(listing.rules, field, fighter) for name, fighter in listing.fighters.items()}
        first = next(iter(prices))
        if not any(prices.values()):
            raise TrepsimError(f"{field} is 0 for every one of these fighters, so there are no listed prices to test")
        if self.asked.is_armies and not prices[first]:
            raise TrepsimError(f"{first} sets the scale, but its {field} is 0. Name another fighter first")
        return prices

    def _budget(self, field: str) -> float:
        """As asked, or else side b's listed total."""
        budget = self.asked.budget or sum(listed_price(self.rules, field, kind) for kind in self.rules.matchup.b)
        cheapest = min(self.prices.values())
        if not budget or budget < cheapest:
            whose = "the budget" if self.asked.budget else f"side b's total {field}, which is the budget by default,"
            raise TrepsimError(f"{whose} is {budget:,g}, and buys none of these. Give a larger --budget")
        return budget

    def _surprises(self, referee: Referee, appraisal: Appraisal, fought: Sequence[Fought]) -> list[Encounter]:
        """The groups that their totals predict worst. They were picked for their bad luck too, so they fight again."""
        fitted = appraisal.fitted
        misses = {one.bout: abs(one.value - fitted.predicted(one.bout)) for one in fought}
        suspects = sorted(misses, key=misses.__getitem__, reverse=True)[:SUSPECTS]
        again = map(appraisal.encounter, referee.fight(suspects, CHECKING * self.effort.fights, fitted.scale))
        margin = SURPRISING * fitted.scale.size
        found = [one for one in again if not one.simulated_low - margin <= one.predicted <= one.simulated_high + margin]
        return sorted(found, key=lambda one: -one.miss)

    def _abuse(self, referee: Referee, appraisal: Appraisal, budget: float) -> Abuse:
        fights = self.effort.fights, CHECKING * self.effort.fights
        found = best_buy(referee, appraisal.fitted, appraisal.prices_of_kinds, budget, fights, self.dice)
        return Abuse(budget, appraisal.fitted.most, *map(appraisal.encounter, found))


def _refuse_too_few(listing: PriceList, asked: Asked) -> None:
    if not listing.kinds:
        raise TrepsimError("every fighter is on side a, so there is nobody to rate. Name some, or ask for --armies")
    if asked.is_armies and len(listing.kinds) < 2:
        what = "none of these traits changes a fight" if asked.bearer else "it takes two fighters that differ"
        raise TrepsimError(f"there is nothing to price: {what}")


def _mean_miss(misses: Numbers, scale: Scale) -> Estimate | None:
    """In percentage points for a share. It has no value if too few fresh groups made a fight whose end was in doubt."""
    if len(misses) < 2:
        return None
    misses = 100 * misses if scale.is_share else misses
    mean = float(misses.mean())
    arm = statistics.Z * float(misses.std(ddof=1)) / len(misses) ** 0.5
    return Estimate(mean, max(mean - arm, 0), mean + arm, is_share=False)


def _listed_miss(checked: Sequence[Encounter], appraisal: Appraisal, scale: Scale) -> Estimate | None:
    """The listed prices get the curve that suits these very groups best, which can only flatter them."""
    if len(checked) < 2:
        return None

    def total(group: Mapping[str, int]) -> float:
        return max(appraisal.listed_total(group), ROUNDING)

    ratios = np.array([total(one.b) / total(one.a) for one in checked])
    simulated = np.array([one.simulated for one in checked])
    return _mean_miss(abs(best_curve(ratios, simulated, scale) - simulated), scale)
