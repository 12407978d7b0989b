"""The fight as docs/rules.md tells it: one at a time, point by point, with nothing clever."""

import operator
from collections import Counter

import twin_dice

from trepsim.formulas.dependencies import in_order
from trepsim.formulas.tree import COMPARISONS, Call, Dice, Name, Number, Pool

FUNCTIONS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod},
    **{"min": min, "max": max, "abs": abs, "not": lambda x: int(not x)},
    **{"and": lambda a, b: int(bool(a and b)), "or": lambda a, b: int(bool(a or b))},
    "clamp": lambda x, low, high: max(low, min(x, high)),
    "lookup": lambda index, *entries: entries[max(0, min(index, len(entries) - 1))],
}


class Fighter:
    def __init__(self, sheet, side, index, encounter):
        self.sheet, self.side, self.encounter = sheet, side, encounter
        self.number, self.standing = 2 * index + 1 + (side == "b"), False
        self.now, self.total = {"fatigue": 0, "resting": 0}, Counter()
        self.doses, self.stack, self.due = 0, 0, None


class Fight:
    def __init__(self, rules, seed, number):
        self.rules, self.seed, self.number = rules, seed, number
        self.round, self.pauses = 1, 0
        self.shared = {**rules.params, "encounter": 1, "action": 0}
        for name, formula in in_order(rules.rolls, rules.define).items():
            self.shared[name] = self.value(formula)
        waves = [rules.matchup.b, *rules.matchup.then]
        a, b = [(k, 1) for k in rules.matchup.a], [(k, n) for n, wave in enumerate(waves, 1) for k in wave]
        self.fighters = [
            Fighter(rules.fighters[kind], side, index, encounter)
            for side, members in (("a", a), ("b", b))
            for index, (kind, encounter) in enumerate(members)
        ]
        for fighter in self.fighters:
            self.enter(fighter)

    def enter(self, fighter):
        rules, rolled, known = self.rules, {}, {"encounter": fighter.encounter}
        boosts = getattr(rules.matchup.boost, fighter.side)
        for name, formula in in_order(rules.numbers_of(fighter.sheet), rules.define).items():
            is_stat = name in rules.stats
            value = self.value(formula, fighter, names=known | (rolled if is_stat else {}))
            if is_stat:
                value = rolled[name] = max(0, value)
            value += self.value(boosts[name], fighter) if name in boosts else 0
            fighter.now[name] = max(0, value) if is_stat else value
        fighter.start = dict(fighter.now)

    # Formulas

    def value(self, formula, me=None, target=None, names=None, via=""):
        names = {**self.shared, "round": self.round, **(names or {})}
        context = me.number if me else 0, target.number if target else 0, names["action"]

        def read(node, formula, path, me, target):
            def inner(part, me=me):
                return read(part, formula, path, me, target)

            match node:
                case Number(number):
                    return number
                case Name("taken", kind):
                    return names.get(f"taken.{kind}", 0)
                case Name(owner, name):
                    me, target = (target, me) if owner.startswith("target") else (me, target)
                    if define := self.rules.define.get(name):
                        return read(define.tree, define, f"{path}/{formula.places[node]}", me, target)
                    return names[name] if name in names else (me.start if "start" in owner else me.now)[name]
                case Dice(terms, _, pool):
                    literal = isinstance(terms[0], Number) and isinstance(terms[1], Number)
                    return self.roll(context, f"{path}/{formula.places[node]}", *map(inner, terms), pool, literal)
                case Call("if", (condition, yes, no)):
                    return inner(yes if inner(condition) else no)
                case Call("allies" | "foes" as whose, (each,)):
                    side = [f for f in self.standing() if (f.side == me.side) == (whose == "allies")]
                    return sum(inner(each, me=fighter) for fighter in side)
                case Call("compare", arguments, _, signs):
                    values = list(map(inner, arguments))
                    return int(all(COMPARISONS[s](values[i], values[i + 1]) for i, s in enumerate(signs)))
                case Call(function, arguments):
                    return FUNCTIONS[function](*map(inner, arguments))

        return read(formula.tree, formula, via + formula.key, me, target)

    def roll(self, context, identity, *term):
        return twin_dice.total(self.seed, self.number, self.round, context, identity, *term)

    def lot(self, key, me, among, number=0, action=0):
        return self.roll((me.number, number, action), f"{key}/lot", 1, among, 0, Pool(), False) - 1

    # The fight

    def standing(self, side=None):
        return [fighter for fighter in self.fighters if fighter.standing and side in (None, fighter.side)]

    def goes_on(self, me=None):
        return self.standing("a") and self.standing("b") and (me is None or me.standing)

    def play(self):
        rules, begins = self.rules, True
        for self.round in range(1, rules.turn.max_rounds + 1):
            if begins:
                for fighter in self.fighters:
                    fighter.standing |= fighter.encounter == self.shared["encounter"]
                self.for_all("start")
            if begins or rules.turn.reorder:
                order = self.initiative()
            for fighter in self.standing():
                if fighter.due == self.round:
                    self.wound(fighter, "poison", fighter.stack)
                    fighter.doses, fighter.stack, fighter.due = 0, 0, None
            self.for_all("round")
            self.check_down()
            for fighter in order:
                if self.goes_on(fighter):
                    self.take_turn(fighter)
            a, b = self.standing("a"), self.standing("b")
            waiting = self.shared["encounter"] <= len(rules.matchup.then)
            if not a or not (b or waiting):
                return "a" if a else "b" if b or waiting else "draw"
            begins = not b
            self.shared["encounter"] += begins
        return "unresolved"

    def for_all(self, on):
        for fighter in self.standing():
            self.effects(self.rules.effects, on, fighter)

    def initiative(self):
        order, scores = [], {}
        for fighter in self.standing():
            score = self.value(self.rules.turn.initiative, fighter)
            ahead, tied = sum(s > score for s in scores.values()), sum(s == score for s in scores.values())
            order.insert(ahead + self.lot("turn.initiative", fighter, tied + 1), fighter)
            scores[fighter] = score
        return order

    def check_down(self):
        while fallen := [fighter for fighter in self.standing() if self.value(self.rules.damage.down, fighter)]:
            for fighter in fallen:
                fighter.standing = False

    def take_turn(self, me):
        rules, now = self.rules, me.now
        self.effects(rules.effects, "turn", me)
        self.check_down()
        if not self.goes_on(me):
            return
        if now["resting"]:
            now["resting"] -= 1
        elif rules.exhaustion.limit and now["fatigue"] >= self.value(rules.exhaustion.limit, me):
            self.pauses += 1
            now.update(fatigue=0, resting=max(0, self.value(rules.exhaustion.pause, me) - 1))
        else:
            for action in range(1, self.value(rules.turn.actions, me) + 1):
                if self.goes_on(me):
                    self.act(me, {"action": action})
                    self.check_down()

    def act(self, me, names):
        rules = self.rules
        for weapon in (rules.weapons[name] for name in me.sheet.weapon):
            reach = [f for f in self.standing() if (f.side == me.side) == (weapon.at == "allies")]
            reach = [me] if weapon.at == "self" else reach
            if candidates := [f for f in reach if self.value(weapon.when, me, f, names)]:
                break
        else:
            return
        tactic = weapon.target or rules.turn.target
        many = max(0, min(len(candidates), self.value(weapon.targets, me, None, names)))
        if tactic.text == "random":
            lots = (self.lot("turn.target", me, len(candidates), n + 1, names["action"]) for n in range(many))
            targets = [candidates.pop(lot) for lot in lots]
        else:
            targets = sorted(candidates, key=lambda f: -self.value(tactic, me, f, names))[:many]
        for effects in (weapon.effects, rules.effects):
            self.effects(effects, "use", me, None, names)
        for target in targets:
            self.attack(me, target, weapon, dict(names))
        me.now["fatigue"] = max(0, me.now["fatigue"] + self.value(rules.exhaustion.cost, me, None, names))

    def attack(self, me, target, weapon, names):
        rules = self.rules
        for name, formula in in_order(rules.rolls_of(weapon), rules.define).items():
            names[name] = self.value(formula, me, target, names)
        hit = bool(self.value(weapon.hit or rules.attack.hit, me, target, names))
        amounts = {kind: self.value(f, me, target, names) for kind, f in weapon.damage.items() if hit}
        taken = {kind: self.taken(me, target, kind, amount, names) for kind, amount in amounts.items()}
        for kind, damage in taken.items():
            self.inflict(target, kind, damage)
        me.total.update(attacks=1, hits=int(hit), damage=sum(taken.values()))
        names |= {f"taken.{kind}": damage for kind, damage in taken.items()}
        for effects in (weapon.effects, rules.effects):
            self.effects(effects, "hit" if hit else "miss", me, target, names)

    def effects(self, effects, on, me, target=None, names=None):
        for effect in effects.values():
            if effect.on == on and self.value(effect.when, me, target, names):
                sets, hurts = (
                    [
                        (target if "." in key else me, key.split(".")[-1], self.value(f, me, target, names), f.key)
                        for key, f in table.items()
                    ]
                    for table in (effect.set, effect.hurt)
                )
                for who, name, value, _ in sets:
                    who.now[name] = max(0, value) if name in self.rules.stats else value
                hurts = [(w, kind, self.taken(me, w, kind, n, names, f"{key}/")) for w, kind, n, key in hurts]
                for hurt in hurts:
                    self.inflict(*hurt)

    def taken(self, me, victim, kind, amount, names, via=""):
        names = {**(names or {}), "amount": amount}
        return max(0, self.value(self.rules.damage.types[kind].taken, me, victim, names, via))

    def inflict(self, victim, kind, damage):
        poison = self.rules.poison
        if kind == "poison" and poison.stacking != "plain":
            damage = max(0, damage - victim.doses) if poison.stacking == "diminishing" else damage
            if not damage or (poison.stacking == "single" and victim.stack):
                return
            if not victim.stack or poison.timer == "reset" or poison.stacking == "refresh":
                victim.due = self.round + self.value(poison.delay)
            victim.doses += 1
            victim.stack = damage if poison.stacking == "refresh" else victim.stack + damage
        self.wound(victim, kind, damage)

    def wound(self, victim, kind, damage):
        rules, now = self.rules, victim.now
        order = victim.sheet.order or rules.damage.order or rules.stats
        own = [stat for stat in (*order, *rules.stats) if stat in (rules.damage.types[kind].stats or order)]
        for _ in range(min(damage, sum(now[stat] for stat in rules.stats))):
            stats = [s for s in own if now[s]] or [s for s in order if now[s] and rules.damage.spill]
            if stats:
                highest_first = (victim.sheet.spread or rules.damage.spread) == "highest"
                now[max(stats, key=now.get) if highest_first else stats[0]] -= 1


def row(rules, seed, number):
    """What `trepsim.fight_table` should say of one fight."""
    fight = Fight(rules, seed, number)
    values = [fight.play(), fight.round, fight.pauses]
    for fighter in fight.fighters:
        values += [numbers[stat] for numbers in (fighter.start, fighter.now) for stat in rules.stats]
        values += [fighter.total[count] for count in ("attacks", "hits", "damage")]
    return values
