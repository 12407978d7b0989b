"""Finding the costs: guess them, fight groups that should be near par, fit, and draw again by the better costs."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from trepsim import limits
from trepsim.errors import TrepsimError
from trepsim.estimates.costs import PAR, Curve, Fit, Scale, fit
from trepsim.estimates.statistics import Numbers
from trepsim.search.costs.bouts import Bout, Fought, Referee, evidence_of, total_of
from trepsim.search.costs.draws import Recruiter
from trepsim.search.costs.guesses import TELLING, Guesses, guesses_against_side_a, guesses_for_armies

ROUNDS = (0.15, 0.2, 0.3, 0.35)  # the share of the groups that each fights
EARLY_PULL = 0.1  # toward the last round's costs, while a kind has been in few groups
FIT_SPAN = 2.5  # groups are drawn for odds of up to e to this power, either way
CHECK_SPAN = 3.5
MEAN_SPAN = 0.35  # and for a mean, with totals up to e to this power from par
WIDEST_SPAN = 0.7
FAR_SHARE = 0.2  # of the fresh groups are drawn that widely, in case a total that says easy is wrong
MOST_HEADS = 20  # in a group, unless the file's own sides are large
SMALLEST_ARMY = 6
FIRST_LEADS = 1 / 3  # the share of armies with the first kind in them, since it sets the scale


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    guesses: Guesses
    most: int  # fighters in a group
    par: float  # side a's total, or a usual army's
    fought: Sequence[Fought]  # the groups that the costs were fitted to

    @property
    def scale(self) -> Scale:
        return self.fit.curve.scale

    @property
    def measurable(self) -> list[int]:
        """The kinds that can be in a fight whose end is in doubt."""
        return [kind for kind in range(len(self.fit.costs)) if kind not in self.guesses.too_strong]

    @property
    def costs(self) -> Numbers:
        """With the least that it can be, for a kind that is too strong to measure."""
        costs = self.fit.costs.copy()
        for kind, strong in self.guesses.too_strong.items():
            costs[kind] = strong.beaten * self._least_ratio(strong.fought)
        return costs

    def _least_ratio(self, fought: Fought) -> float:
        scale = self.scale
        if scale.is_armies:
            return 1.0
        if scale.is_share:
            return self.fit.curve.ratio_for(float(np.clip(fought.value, TELLING, 1 - TELLING)))
        return float(np.fmin(self.fit.curve.ratio_for(fought.value), math.exp(MEAN_SPAN)))

    def totals(self, bout: Bout) -> tuple[float, float]:
        costs = self.costs
        return total_of(bout.a, costs) if bout.a else PAR, total_of(bout.b, costs)

    def predicted(self, bout: Bout) -> float:
        of_a, of_b = self.totals(bout)
        return float(self.fit.curve.at(of_b / of_a))

    def reach(self, span: float) -> float:
        """How far from par to draw totals, as a power of e. For a share, `span` is that of the odds."""
        return min(span / self.fit.curve.slope, WIDEST_SPAN) if self.scale.is_share else MEAN_SPAN

    def recruiter(self, dice: random.Random) -> Recruiter:
        return Recruiter(self.fit.costs, self.measurable, self.guesses.harmless, self.most, dice)


def fit_costs(
    referee: Referee, scale: Scale, groups: int, fights: int, first_cost: float, dice: random.Random
) -> Fitted:
    """Fit a cost to each of the referee's kinds, on about so many `groups` of so many `fights`."""
    fitted = _first_guess(referee, scale, first_cost)
    kinds = len(referee.kinds)
    leaders = cycle(dice.sample(fitted.measurable, len(fitted.measurable)))
    groups = math.ceil(groups * len(fitted.measurable) / kinds)
    for share in ROUNDS:
        bouts = draw_bouts(fitted, list(islice(leaders, math.ceil(share * groups))), fitted.reach(FIT_SPAN), dice)
        fought = [*fitted.fought, *referee.fight(bouts, fights, scale)]
        evidence = evidence_of([*fitted.guesses.fought, *fought], kinds)
        fitted = replace(fitted, fit=fit(evidence, _usable(fitted), fitted.fit.curve, EARLY_PULL), fought=fought)
    # The groups of the first guess had one kind each, so they would tilt the costs away from mixed groups.
    return replace(fitted, fit=fit(evidence_of(fitted.fought, kinds), _usable(fitted), fitted.fit.curve))


def _usable(fitted: Fitted) -> Numbers:
    """The costs so far, as guesses for the next fit. A guess of nearly 0 could never grow."""
    costs = np.maximum(fitted.fit.costs, fitted.par / (5 * fitted.most))
    if fitted.scale.is_armies:
        costs[0] = fitted.fit.costs[0]
    return costs


def _first_guess(referee: Referee, scale: Scale, first_cost: float) -> Fitted:
    matchup = referee.rules.matchup
    army = max(len(matchup.a), SMALLEST_ARMY)
    most = min(max(MOST_HEADS, 2 * army, len(matchup.b)), limits.SIDE)
    par = PAR
    if scale.is_armies:
        guesses = guesses_for_armies(referee, scale, most, army, first_cost)
        par = max(army * first_cost, SMALLEST_ARMY * float(np.median(guesses.costs)))
    else:
        guesses = guesses_against_side_a(referee, scale, most)
        if not guesses.reaches_par and most < limits.SIDE:
            most = limits.SIDE
            guesses = guesses_against_side_a(referee, scale, most)
    _refuse_nothing_to_fit(referee, scale, guesses)
    first = fit(evidence_of(guesses.fought, len(referee.kinds)), guesses.costs, Curve.usual(scale), pull=1)
    return Fitted(first, guesses, most, par, ())


def _refuse_nothing_to_fit(referee: Referee, scale: Scale, guesses: Guesses) -> None:
    """No group of these kinds comes near par, so there is nothing to tell them apart by."""
    if len(guesses.too_strong) + len(guesses.harmless) == len(referee.kinds) and guesses.too_strong:
        problem = "none of these can be rated, since even one of each that can do harm is too much for side a"
        raise TrepsimError(f"{problem}. Make side a stronger, or name weaker fighters too")
    if not guesses.reaches_par:
        mark = "make an even fight" if scale.figure == "win_a" else f"take {scale.figure} far enough"
        problem = f"not even {limits.SIDE} of any of these {mark}"
        raise TrepsimError(f"{problem}. Rate them by a --measure, such as wounds taken, or name stronger fighters too")


def draw_bouts(fitted: Fitted, leaders: Sequence[int], reach: float, dice: random.Random) -> list[Bout]:
    """A bout for each leader, with that kind in it, and totals that are up to e to the power `reach` from par."""
    recruiter = fitted.recruiter(dice)
    bouts = []
    for leader in leaders:
        group = recruiter.group(fitted.par * math.exp(dice.uniform(-reach, reach)), leader)
        if not fitted.scale.is_armies:
            bouts.append(Bout((), group))
            continue
        total = total_of(group, recruiter.costs) * math.exp(dice.uniform(-reach, reach))
        has_first = leader != 0 and dice.random() < FIRST_LEADS
        other = recruiter.group(total, 0 if has_first else None, without=leader) or recruiter.group(total)
        bouts.append(Bout(group, other) if dice.random() < 0.5 else Bout(other, group))
    return bouts


def fresh_groups(referee: Referee, fitted: Fitted, count: int, fights: int, dice: random.Random) -> list[Fought]:
    """Groups that the fit never saw."""
    leaders = list(islice(cycle(dice.sample(fitted.measurable, len(fitted.measurable))), count))
    far = round(FAR_SHARE * count) if fitted.scale.is_share else 0
    bouts = draw_bouts(fitted, leaders[:far], WIDEST_SPAN, dice)
    bouts += draw_bouts(fitted, leaders[far:], fitted.reach(CHECK_SPAN), dice)
    return referee.fight(bouts, fights, fitted.scale)


def is_in_doubt(fought: Fought) -> bool:
    """Whether a group tests a prediction: a share that is nearly 0 or 1 is too easy to get right."""
    return not fought.estimate.is_share or TELLING <= fought.value <= 1 - TELLING
