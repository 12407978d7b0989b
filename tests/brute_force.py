"""Perfect play the plain way: the twin's fight, tried with every fall of the dice and every choice."""

from collections import Counter
from copy import copy
from functools import cache
from itertools import product

import twin

SCORES = {"a": 1, "b": 0, "draw": 0.5, "unresolved": 0.5}


class TooBig(Exception):
    pass


class Fork(Exception):
    """The fight has come to dice or a choice that its script doesn't reach."""

    def __init__(self, side, ways):
        self.side = side
        self.ways = ways  # with no side, each way has its chance


class NewTurn(Exception):
    """The fight, which is its argument, has come to a turn. What follows is worked out once for each state."""


@cache
def hands(count, faces, pool):
    assert not any([pool.explodes, pool.reroll, pool.keep, pool.tens])
    lowest = -1 if pool.fudge else 1
    rolls = product(range(lowest, lowest + faces), repeat=max(0, count) if faces > 0 else 0)
    ways = Counter(tuple(sorted(dice)) for dice in rolls)
    return {dice: number / ways.total() for dice, number in ways.items()}


def is_optional(rule):
    return "want" in getattr(rule, "model_fields_set", ())


class Fight(twin.Fight):
    """Its dice and choices come from a script."""

    def __init__(self, rules, script):
        self.script = list(script)
        super().__init__(rules, 0, 0)

    def follow(self, side, ways):
        if len(ways) == 1:
            return next(iter(ways))
        if not self.script:
            raise Fork(side, ways)
        return self.script.pop(0)

    def roll(self, occasion, identity, count, faces, pool):
        return list(self.follow(None, hands(count, faces, pool)))

    # Stopping at each turn, and going on from there

    def take_turn(self, me):
        self.me = me
        raise NewTurn(self)

    def state(self):
        sheets = [(f.status, f.now, f.start, f.stack and f.stack[:3], f.waiting, f.givers) for f in self.fighters]
        return repr((self.round, self.numbers, self.me, self.order, sheets))

    def resumed(self, script):
        """A copy, with a script that starts from this turn."""
        copies = {thing: copy(thing) for thing in (self, *self.fighters)}

        def copied(value):
            if isinstance(value, dict):
                return type(value)({key: copied(item) for key, item in value.items()})
            if isinstance(value, list | set):
                return type(value)(map(copied, value))
            if isinstance(value, twin.FreeAction | twin.Stack):
                return value._make(map(copied, value))
            return copies[value] if isinstance(value, twin.Fighter) else value

        for thing in copies.values():  # as deepcopy would, in a fraction of the time
            vars(thing).update(copied(vars(thing)))
        copies[self].script = list(script)
        return copies[self]

    def play_on(self):
        super().take_turn(self.me)
        self.finish_round(self.order[self.order.index(self.me) + 1 :])
        return self.play_later_rounds()

    # The players' choices

    def tests_of(self, rule):
        return [rule.when]

    def choose_weapon(self, here, kit, only):
        usable = dict(self.usable_weapons(here, kit, only))
        may_pass = all(map(self.may_go_unused, usable))
        name = self.follow(here.me.side, [*usable, None] if may_pass else list(usable))
        return name, usable.get(name)

    def may_go_unused(self, name):
        weapon = self.rules.weapons[name]
        return is_optional(weapon) or (weapon.routine and all(map(self.may_go_unused, weapon.routine)))

    def targets(self, here, weapon, candidates):
        left = {fighter.number: fighter for fighter in candidates}
        targets = []
        for _ in range(min(len(left), here(weapon.targets))):
            may_stop = targets and is_optional(weapon)
            number = self.follow(here.me.side, [*left, None] if may_stop else list(left))
            if number is None:
                break
            targets.append(left.pop(number))
        return targets

    def run_effect(self, here, effect, payment, condition):
        if not is_optional(effect) or self.follow(here.me.side, [True, False]):
            super().run_effect(here, effect, payment, condition)


def best_score(rules, most_tries=1_000):
    """Side a's score when both play perfectly, and the sides that ever have a choice."""
    known = {}
    choosers = set()
    tries = iter(range(most_tries))

    def score(start, script):
        if next(tries, None) is None:
            raise TooBig
        try:
            return SCORES[start.resumed(script).play_on() if start else Fight(rules, script).play()]
        except NewTurn as turn:
            (fight,) = turn.args
            state = fight.state()
            if state not in known:
                known[state] = score(fight, [])
            return known[state]
        except Fork as fork:
            scores = {way: score(start, [*script, way]) for way in fork.ways}
            if not fork.side:
                return sum(chance * scores[way] for way, chance in fork.ways.items())
            choosers.add(fork.side)
            return (max if fork.side == "a" else min)(scores.values())

    return score(None, []), choosers
