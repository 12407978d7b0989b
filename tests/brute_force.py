"""Perfect play the plain way: the twin's fight, tried with every fall of the dice and every choice."""

from collections import Counter
from copy import copy
from functools import cache
from itertools import product
from unittest.mock import patch

import twin
import twin_formulas
from twin_formulas import Place

from trepsim.formulas.dependencies import read_several_ways
from trepsim.formulas.parse import Formula
from trepsim.rules.schema import formulas

SCORES = {"a": 1, "b": 0, "draw": 0.5, "unresolved": 0.5}
ALWAYS = Formula("1")


class TooBig(Exception):
    pass


class Fork(Exception):
    """The fight has come to dice or a choice that its script doesn't reach."""

    def __init__(self, side, ways):
        self.side, self.ways = side, ways  # with no side, each way has its chance


class NewTurn(Exception):
    """The fight, which is its argument, has come to a turn. What follows is worked out once for each state."""


@cache
def hands(count, faces, pool):
    assert not any([pool.explodes, pool.reroll, pool.keep, pool.tens])
    rolls = product(range(1 - 2 * pool.fudge, 1 - 2 * pool.fudge + faces), repeat=max(0, count) * (faces > 0))
    ways = Counter(tuple(sorted(dice)) for dice in rolls)
    return {dice: number / ways.total() for dice, number in ways.items()}


def roll(place, occasion, identity, count, faces, pool):
    """In place of `Place.roll`."""
    return list(place.fight.follow(None, hands(count, faces, pool)))


def is_optional(rule):
    return "want" in rule.model_fields_set


class Fight(twin.Fight):
    """Its dice and choices come from a script."""

    def __init__(self, rules, script):
        self.script, self.order = iter(script), []
        super().__init__(rules, 0, 0)

    def follow(self, side, ways):
        if len(ways) == 1:
            return next(iter(ways))
        for way in self.script:
            return way
        raise Fork(side, ways)

    def initiative(self):
        self.order = super().initiative()
        return self.order

    def take_turn(self, me):
        self.me = me
        raise NewTurn(self)

    def state(self):
        sheets = [(f.status, f.now, f.start, f.doses, f.stack, f.due) for f in self.fighters]
        waiting = [[getattr(part, "number", part) for part in f.waiting or ()] for f in self.fighters]
        return repr((self.round, self.shared, [f.number for f in (self.me, *self.order)], sheets, waiting))

    def resumed(self, script):
        """A copy, with a script that starts from this turn."""
        fight, copies = copy(self), {fighter: copy(fighter) for fighter in self.fighters}
        for fighter in copies.values():
            fighter.now, fighter.start = dict(fighter.now), dict(fighter.start)
            fighter.waiting = fighter.waiting and [copies.get(part, part) for part in fighter.waiting]
        fight.fighters, fight.order = list(copies.values()), [copies[fighter] for fighter in self.order]
        fight.me, fight.shared, fight.script = copies[self.me], dict(self.shared), iter(script)
        return fight

    def play_on(self):
        """As `play` would, from this turn."""
        rules = self.rules
        super().take_turn(self.me)
        for fighter in self.order[self.order.index(self.me) + 1 :]:
            if self.goes_on() and fighter.is_present:
                self.take_turn(fighter)
        if rules.turn.simultaneous and self.goes_on():
            self.settle()
        while True:
            a, b, waiting = self.standing("a"), self.standing("b"), self.shared["encounter"] <= len(rules.matchup.then)
            if not a or not (b or waiting):
                return "a" if a else "b" if b or waiting else "draw"
            if self.round == rules.turn.last_round:
                return "unresolved"
            self.round += 1
            if not b:
                self.begin_encounter()
            self.play_round(self.initiative() if not b or rules.turn.reorder else self.order)

    def act(self, here, kit, only=None):
        usable = {}
        for name in kit:
            weapon = self.rules.weapons[name]
            is_paid = here.is_free or self.price(here, self.rules.cost_of(weapon)) is not None
            if is_paid and name not in usable and (candidates := self.allowed(here, weapon, only)):
                usable[name] = candidates
        may_pass = all(is_optional(self.rules.weapons[name]) for name in usable)
        name = self.follow(here.me.side, [*usable, *[None] * may_pass])
        self.in_reach = usable.get(name)
        return name is not None and super().act(here, [name], only)

    def allowed(self, here, weapon, only):
        return super().candidates(here, weapon.model_copy(update={"want": ALWAYS}), only)

    def candidates(self, here, weapon, only):
        return self.in_reach

    def targets(self, here, weapon, candidates):
        left, targets = {fighter.number: fighter for fighter in candidates}, []
        for _ in range(min(len(left), here(weapon.targets))):
            may_stop = bool(targets) and is_optional(weapon)
            if (number := self.follow(here.me.side, [*left, *[None] * may_stop])) is None:
                break
            targets.append(left.pop(number))
        return targets

    def effect(self, here, effect, condition):
        can_run = here(effect.when) and self.price(here, effect.cost) is not None
        if can_run and (not is_optional(effect) or self.follow(here.me.side, [True, False])):
            super().effect(here, effect.model_copy(update={"when": ALWAYS, "want": ALWAYS}), condition)


def best_score(rules, most_tries=1_000):
    """Side a's score when both play perfectly, and the sides that ever have a choice."""
    known, choosers, tries = {}, set(), iter(range(most_tries))

    def score(start, script):
        if next(tries, None) is None:
            raise TooBig
        try:
            return SCORES[start.resumed(script).play_on() if start else Fight(rules, script).play()]
        except NewTurn as turn:
            (fight,) = turn.args
            if (state := fight.state()) not in known:
                known[state] = score(fight, [])
            return known[state]
        except Fork as fork:
            scores = {way: score(start, [*script, way]) for way in fork.ways}
            if not fork.side:
                return sum(chance * scores[way] for way, chance in fork.ways.items())
            choosers.add(fork.side)
            return (max if fork.side == "a" else min)(scores.values())

    readers = [(key, formula) for key, formula in formulas(rules) if read_several_ways(formula)]  # found just once
    with patch.object(Place, "roll", roll), patch.object(twin_formulas, "formulas", lambda _: readers):
        return score(None, []), choosers
