"""The designer's own prices, and the strongest group that they allow."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize

from trepsim.errors import RuleError, TrepsimError, unknown
from trepsim.estimates.statistics import Numbers
from trepsim.formulas.odds import distribution
from trepsim.formulas.parse import Formula
from trepsim.rules.rules import Rules
from trepsim.search.costs.bouts import Bout, Fought, Group, Heads, Referee, total_of
from trepsim.search.costs.draws import Recruiter
from trepsim.search.costs.fitting import Fitted

BARGAINS = 6  # kinds, each of which gets a group built around it
USUAL_GROUPS = 25  # of which the middle one is typical


def listed_price(rules: Rules, field: str, fighter: str) -> int:
    """A fighter's number for a field, with what its traits add."""
    numbers = rules.numbers_of(rules.fighters[fighter])
    if field not in numbers:
        raise TrepsimError(f"listed prices are in a field: {unknown('field', str(field), rules.fields)}")
    known = {name: int(name in rules.fighters[fighter].traits) for name in rules.traits} | dict(rules.params)
    names = {name: Formula(str(value)) for name, value in known.items()} | {**rules.define, **rules.rolls, **numbers}
    with rules.blamed():
        price, *others = distribution(numbers[field], names)
        if others:
            raise RuleError(f"a listed price has no dice, and {fighter}'s does", numbers[field].key)
        if price < 0:
            raise RuleError(f"a listed price is 0 or more, and {fighter}'s is {price}", numbers[field].key)
    return price


class Bargain(NamedTuple):
    """The strongest group for a budget, and a typical one, both on fresh dice."""

    strongest: Fought
    typical: Fought


def best_buy(
    referee: Referee, fitted: Fitted, prices: Numbers, budget: float, fights: tuple[int, int], dice: random.Random
) -> Bargain:
    """`fights` are those for each candidate, and then those for the two that are found."""
    typical = _typical(fitted, prices, budget, dice)
    side_a = typical if fitted.scale.is_armies else ()
    candidates = [Bout(side_a, group) for group in _candidates(fitted, prices, budget)]
    searching, checking = fights

    def strength(fought: Fought) -> tuple[float, float]:
        """Among those that side a can't tell apart, the largest total."""
        return round(fitted.scale.sign * fought.value / fitted.scale.size, 2), fitted.totals(fought.bout)[1]

    strongest = max(referee.fight(candidates, searching, fitted.scale), key=strength)
    return Bargain(*referee.fight([strongest.bout, Bout(side_a, typical)], checking, fitted.scale))


def _typical(fitted: Fitted, prices: Numbers, budget: float, dice: random.Random) -> Group:
    """Of some groups that spend about the budget, the one whose costs add up to the middle total."""
    affordable = np.flatnonzero(prices <= budget).tolist()
    recruiter = Recruiter(prices, affordable, fitted.guesses.harmless, fitted.most, dice)
    groups = [recruiter.group(0.97 * budget) for _ in range(2 * USUAL_GROUPS)]
    within = [group for group in groups if total_of(group, prices) <= budget] or groups
    costs = fitted.costs
    within.sort(key=lambda group: total_of(group, costs))
    return within[len(within) // 2]


def _candidates(fitted: Fitted, prices: Numbers, budget: float) -> list[Group]:
    """The group whose costs add up to most; and as many as can be bought of each bargain, with the best of the rest."""
    costs = fitted.costs
    most_of_each = np.minimum(budget // np.maximum(prices, 1e-9), fitted.most)
    bargains = np.argsort(-costs * most_of_each, kind="stable")[:BARGAINS]
    starts = [(), *((Heads(int(kind), int(most_of_each[kind])),) for kind in bargains if most_of_each[kind])]
    groups = [_filled(start, fitted, prices, budget) for start in starts]
    return list(dict.fromkeys(group for group in groups if group))


def _filled(start: Sequence[Heads], fitted: Fitted, prices: Numbers, budget: float) -> Group:
    """A group with the rest of its budget and its places spent so that its costs add up to the most."""
    costs = fitted.costs
    left = [budget - total_of(tuple(start), prices), fitted.most - sum(many for _, many in start)]
    limits = optimize.LinearConstraint([prices, np.ones(len(prices))], ub=left)
    most = [0 if kind in fitted.guesses.harmless else fitted.most for kind in range(len(prices))]
    counts = optimize.milp(-costs, constraints=limits, integrality=1, bounds=optimize.Bounds(0, most)).x.round()
    group = Counter(dict(start)) + Counter(dict(enumerate(counts.astype(int).tolist())))
    return tuple(Heads(kind, many) for kind, many in group.most_common())
