"""Formulas for the twin: a tree walked for one fight, with the kernel's dice."""

import operator
from dataclasses import dataclass, field, replace

import twin_dice

from trepsim.formulas.dependencies import in_order, read_several_ways
from trepsim.formulas.dice import Pool
from trepsim.formulas.tree import COMPARISONS, Call, Dice, Name, Number
from trepsim.rules.names import written_out
from trepsim.rules.schema import formulas

FUNCTIONS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod},
    **{"min": min, "max": max, "abs": abs, "not": lambda x: int(not x)},
    **{"and": lambda a, b: int(bool(a and b)), "or": lambda a, b: int(bool(a or b))},
    "clamp": lambda x, low, high: max(low, min(x, high)),
    "lookup": lambda index, *entries: entries[max(0, min(index, len(entries) - 1))],
}


@dataclass
class Blow:
    hit: int = 0
    taken: dict = field(default_factory=dict)
    added: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Place:
    """Where a formula is worked out. Call it with one for its value."""

    fight: object
    me: object = None
    target: object = None
    names: dict = field(default_factory=dict)
    blow: Blow = field(default_factory=Blow)
    is_reaction: bool = False
    is_free: bool = False
    serial: int = 0
    pinned: tuple = ()
    via: str = ""

    but = replace

    @property
    def occasion(self):
        return self.pinned or (*(who.number if who else 0 for who in (self.me, self.target)), self.serial)

    def knowing(self, names):
        return self.but(names=self.names | names)

    def arising(self, key):
        return self.but(pinned=self.occasion, via=f"{self.via}{key}/")

    def rolling(self, rolls):
        here = self
        for name, formula in in_order(rolls, written_out(self.fight.rules)).items() if rolls else ():
            if any(name in read_several_ways(other) for _, other in formulas(self.fight.rules)):
                dice = here.hand(formula.tree, formula, here.via + formula.key, here.me, here.target)
                here = here.knowing({name: sum(dice), f"{name}.dice": dice})
            else:
                here = here.knowing({name: here(formula)})
        return here

    def roll(self, occasion, identity, *term):
        fight = self.fight
        die = fight.round, occasion, identity
        assert die not in fight.dice_rolled, f"two dice have the key {die}"
        fight.dice_rolled.add(die)
        return twin_dice.hand(fight.seed, fight.number, *die, *term)

    def lot(self, key, among, number=0):
        return self.roll((self.me.number, number, self.serial), f"{key}/lot", 1, among, Pool())[0] - 1

    def __call__(self, formula, dice=None):
        return self.read(formula.tree, formula, dice or self.via + formula.key, self.me, self.target)

    def read(self, node, formula, path, me, target):
        def inner(part, me=me):
            return self.read(part, formula, path, me, target)

        fight = self.fight
        match node:
            case Number(number):
                return number
            case Name():
                return self.name(node, f"{path}/{formula.places[node]}", me, target)
            case Dice((_, _, mark), _, pool):
                dice = self.hand(node, formula, path, me, target)
                return twin_dice.read(dice, pool.reading, pool.success, inner(mark))
            case Call("count" | "highest" | "lowest" | "matches" as reading, (Name(_, roll), *mark), _, signs):
                return twin_dice.read((fight.shared | self.names)[f"{roll}.dice"], reading, *signs, *map(inner, mark))
            case Call("if", (condition, yes, no)):
                return inner(yes if inner(condition) else no)
            case Call("allies" | "foes" as whose, (each,)):
                side = [f for f in fight.standing() if (f.side == me.side) == (whose == "allies")]
                return sum(inner(each, me=fighter) for fighter in side)
            case Call("sum", (Name(_, whom), each)):
                entered = [f for f in fight.fighters if f.status != "waiting"]
                return sum(
                    inner(each, f) for f in entered if whom == (f.kind if whom in fight.rules.fighters else f.side)
                )
            case Call("compare", arguments, _, signs):
                values = list(map(inner, arguments))
                return int(all(COMPARISONS[s](values[i], values[i + 1]) for i, s in enumerate(signs)))
            case Call(function, arguments):
                return FUNCTIONS[function](*map(inner, arguments))

    def hand(self, node, formula, path, me, target):
        sizes = [self.read(part, formula, path, me, target) for part in node.arguments[:2]]
        return self.roll(self.occasion, f"{path}/{formula.places[node]}", *sizes, node.pool)

    def name(self, node, path, me, target):
        rules, owner, name = self.fight.rules, node.owner, node.name
        if owner == "taken":
            return self.blow.taken.get(name, 0) if name in rules.damage.types else sum(self.blow.taken.values())
        if owner.startswith("total"):
            return me.total[f"{owner}.{name}"]
        if owner.startswith("target") or (owner.startswith("attacker") and self.is_reaction):
            me, target = target, me
        if define := rules.define.get(name):
            return self.read(define.tree, define, path, me, target)
        for known in (self.names, self.fight.shared):
            if name in known:
                return known[name]
        if "start" in owner:
            return me.start[name]
        if me and name in me.now:
            adds = {c: held.adds[name] for c, held in rules.conditions.items() if name in held.adds and me.now[c]}
            return me.now[name] + sum(self.read(f.tree, f, f"{path}/{c}", me, None) for c, f in adds.items())
        words = {"round": self.fight.round, "action": 0, "hit": self.blow.hit}
        return words[name] if name in words else int(me.status == "dead" if name == "dead" else not me.stands)
