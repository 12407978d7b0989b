"""Formulas for the twin: a tree walked for one fight, with the kernel's dice."""

import operator
from dataclasses import dataclass, field

import twin_dice
from twin_reading import each_after_its_needs

from trepsim.formulas.dice import Pool
from trepsim.formulas.tree import Call, Dice, Name, Number

FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
    "abs": abs,
    "not": lambda x: int(not x),
    "and": lambda a, b: int(bool(a and b)),
    "or": lambda a, b: int(bool(a or b)),
    "clamp": lambda x, low, high: max(low, min(x, high)),
    "lookup": lambda index, *entries: entries[max(0, min(index, len(entries) - 1))],
}


@dataclass
class Blow:
    hit: int = 0
    taken: dict = field(default_factory=dict)
    added: dict = field(default_factory=dict)
    damage_dice: int = 1


@dataclass
class Place:
    """Where a formula is worked out. Call it with one for its value."""

    fight: object
    me: object = None
    target: object = None  # in a reaction, the attacker
    ally: object = None  # the one attacked, in an `ally_attacked` effect
    names: dict = field(default_factory=dict)
    blow: Blow = field(default_factory=Blow)
    is_reaction: bool = False
    is_free: bool = False
    # These tell its dice from others.
    serial: int = 0
    pinned: tuple = ()
    via: str = ""

    def but(self, **changes):
        return Place(**vars(self) | changes)

    @property
    def occasion(self):
        return self.pinned or (self.me.number if self.me else 0, self.target.number if self.target else 0, self.serial)

    def knowing(self, names):
        return self.but(names=self.names | names)

    def arising(self, key):
        return self.but(pinned=self.occasion, via=f"{self.via}{key}/")

    def rolling(self, rolls):
        """With some rolls made. One that is just dice keeps them, for formulas such as `highest(pool)`."""
        here = self
        for name, formula in each_after_its_needs(self.fight.rules, rolls):
            if isinstance(formula.tree, Dice) and formula.tree.pool.reading == "sum":
                dice = Reading(formula, here.via + formula.key, here.occasion).hand(formula.tree, here)
                here = here.knowing({name: sum(dice), f"{name}.dice": dice})
            else:
                here = here.knowing({name: here(formula)})
        return here

    def lot(self, key, among, number=0):
        """One of so many places, from 0."""
        (face,) = self.fight.roll((self.me.number, number, self.serial), f"{key}/lot", 1, among, Pool())
        return face - 1

    def __call__(self, formula):
        return Reading(formula, self.via + formula.key, self.occasion).value(formula.tree, self)

    def damage(self, formula, dice):
        return Reading(formula, dice, self.occasion, self.blow.damage_dice).value(formula.tree, self)


@dataclass
class Reading:
    """One formula being worked out. `path` and `occasion` name its dice."""

    formula: object
    path: str
    occasion: tuple
    times: int = 1  # as many dice

    def value(self, node, here):
        fight = here.fight
        match node:
            case Number(number):
                return number
            case Name():
                return self.name(node, here)
            case Dice((_, _, mark), _, pool):
                return twin_dice.read(self.hand(node, here), pool.reading, pool.success, self.value(mark, here))
            case Call("count" | "highest" | "lowest" | "matches" as reading, (Name(_, roll), *mark), _, signs):
                dice = (fight.numbers | here.names)[f"{roll}.dice"]
                return twin_dice.read(dice, reading, *signs, *self.values(mark, here))
            case Call("if", (condition, yes, no)):
                return self.value(yes if self.value(condition, here) else no, here)
            case Call("allies" | "foes" as whose, (each,)):
                side = here.me.side if whose == "allies" else here.me.other_side
                return sum(self.value(each, here.but(me=fighter)) for fighter in fight.standing(side))
            case Call("sum", (Name(_, whom), each)):
                return sum(self.value(each, here.but(me=fighter)) for fighter in fight.all_who_entered(whom))
            case Call("compare", arguments, _, signs):
                values = self.values(arguments, here)
                return int(all(twin_dice.SIGNS[sign](values[i], values[i + 1]) for i, sign in enumerate(signs)))
            case Call(function, arguments):
                return FUNCTIONS[function](*self.values(arguments, here))

    def values(self, nodes, here):
        return [self.value(node, here) for node in nodes]

    def hand(self, node, here):
        count, faces = self.values(node.arguments[:2], here)
        is_plain_sum = node.pool.reading == "sum" and not node.pool.keep and not node.pool.drops
        if isinstance(node.arguments[0], Number) and is_plain_sum:
            count *= self.times
        return here.fight.roll(self.occasion, f"{self.path}/{self.formula.places[node]}", count, faces, node.pool)

    def behind(self, node, formula, here, suffix=""):
        """The value of a formula that is written out where a name stands."""
        path = f"{self.path}/{self.formula.places[node]}{suffix}"
        return Reading(formula, path, self.occasion).value(formula.tree, here)

    def name(self, node, here):
        rules = here.fight.rules
        if node.owner == "taken":
            taken = here.blow.taken
            return taken.get(node.name, 0) if node.name in rules.damage.types else sum(taken.values())
        if node.owner.startswith("total"):
            return here.me.total[f"{node.owner}.{node.name}"]
        if node.owner.startswith("target") and here.ally:
            here = here.but(me=here.ally, ally=here.me)
        elif node.owner.startswith("target") or (node.owner.startswith("attacker") and here.is_reaction):
            here = here.but(me=here.target, target=here.me)
        return self.own_name(node, here)

    def own_name(self, node, here):
        rules = here.fight.rules
        name = node.name
        me = here.me
        if name in rules.define:
            return self.behind(node, rules.define[name], here)
        if name in here.names:
            return here.names[name]
        if name in here.fight.numbers:
            return here.fight.numbers[name]
        if node.owner.endswith("start"):
            return me.start[name]
        if me and name in me.now:
            value = me.now[name]
            for title, condition in rules.conditions.items():
                if name in condition.adds and me.now[title]:
                    value += self.behind(node, condition.adds[name], here, f"/{title}")
            return value
        match name:
            case "round":
                return here.fight.round
            case "action":
                return 0
            case "hit":
                return here.blow.hit
            case "down":
                return int(not me.stands)
            case "dead":
                return int(me.status == "dead")
        raise AssertionError(f"the twin doesn't know '{name}'")
