"""The fight as the manual tells it: one at a time, point by point, with nothing clever."""

from collections import Counter

from twin_formulas import Blow, Place

from trepsim import limits
from trepsim.formulas.dependencies import in_order
from trepsim.formulas.tree import Name, walk
from trepsim.rules.names import budget_order, shared_out


class Fighter:
    def __init__(self, rules, kind, side, index, encounter):
        self.kind, self.sheet, self.side, self.encounter = kind, rules.fighters[kind], side, encounter
        self.number = 2 * index + 1 + (side == "b")
        self.status = "waiting"  # and then standing, fallen, dead or gone
        self.now = dict.fromkeys(["fatigue", "resting", *rules.conditions, *rules.turn.budget], 0)
        self.now |= {trait: int(trait in self.sheet.traits) for trait in rules.traits}
        self.total, self.waiting = Counter(), None
        self.free_actions = self.falls = 0  # in this round, which tells their dice apart
        self.doses, self.stack, self.due = 0, 0, None
        self.poisoner = None
        self.credited = {}  # for each condition, whose totals its harm counts in

    @property
    def stands(self):
        return self.status == "standing"

    @property
    def is_present(self):
        return self.status in ("standing", "fallen")


class Fight:
    def __init__(self, rules, seed, number):
        self.rules, self.seed, self.number = rules, seed, number
        self.round, self.pauses, self.dice_rolled = 1, 0, set()
        self.shared = {**rules.params, "encounter": 1}
        self.shared |= Place(self).rolling(rules.rolls).names
        lists = [("a", 1, rules.matchup.a), *(("b", n, wave) for n, wave in enumerate(rules.matchup.waves, 1))]
        self.fighters = [
            Fighter(rules, kind, side, index, encounter)
            for side, encounter, kinds in lists
            for index, kind in enumerate(kinds)
        ]
        for fighter in self.fighters:
            self.roll_numbers(fighter)

    def roll_numbers(self, fighter):
        rules, unboosted = self.rules, {}
        here, boosts = (
            Place(self, fighter, names={"encounter": fighter.encounter}),
            getattr(rules.matchup.boost, fighter.side),
        )
        here = here.arising(f"encounter {fighter.encounter}") if fighter.encounter > 1 else here
        for name, formula in in_order(rules.numbers_of(fighter.sheet), rules.define).items():
            floor = 0 if name in rules.stats else -limits.VALUE
            sharers = shared_out(rules, fighter.sheet, name) if name in rules.stats else ()
            unboosted[name] = max(floor, here.knowing({stat: unboosted[stat] for stat in sharers})(formula))
            fighter.now[name] = max(floor, unboosted[name] + (here(boosts[name]) if name in boosts else 0))
        fighter.start = dict(fighter.now)

    def standing(self, side=None):
        return [fighter for fighter in self.fighters if fighter.stands and side in (None, fighter.side)]

    def having(self, *statuses):
        return [fighter for fighter in self.fighters if fighter.status in statuses]

    def goes_on(self):
        return self.standing("a") and self.standing("b")

    def is_stunned(self, fighter):
        return any(fighter.now[name] and not condition.acts for name, condition in self.rules.conditions.items())

    # Rounds

    def play(self):
        rules, begins = self.rules, True
        for self.round in range(1, rules.turn.last_round + 1):
            if begins:
                self.begin_encounter()
            if begins or rules.turn.reorder:
                order = self.initiative()
            self.play_round(order)
            a, b = self.standing("a"), self.standing("b")
            waiting = self.shared["encounter"] <= len(rules.matchup.then)
            if not a or not (b or waiting):
                return "a" if a else "b" if b or waiting else "draw"
            begins = not b
        return "unresolved"

    def begin_encounter(self):
        self.shared["encounter"] += self.round > 1
        for fighter in self.having("fallen"):
            fighter.status = "gone" if fighter.side == "b" else "fallen"
        new = [fighter for fighter in self.fighters if fighter.encounter == self.shared["encounter"]]
        for fighter in new:
            fighter.status = "standing"
        for fighter in new:
            self.set_budget(Place(self, fighter).arising("entering"))
            fighter.start |= {name: fighter.now[name] for name in self.rules.turn.budget}
        for fighter in self.having("standing", "fallen"):
            self.effects(Place(self, fighter), "start")

    def initiative(self):
        order, scores = [], []
        for fighter in self.having("standing", "fallen"):
            score = (here := Place(self, fighter))(self.rules.turn.initiative)
            ahead = sum(other > score for other in scores)
            order.insert(ahead + here.lot("turn.initiative", scores.count(score) + 1), fighter)
            scores.append(score)
        return order

    def play_round(self, order):
        for fighter in self.having("standing", "fallen"):
            if fighter.due == self.round:
                lost = self.wound(fighter, "poison", fighter.stack)
                self.count_harm(fighter.poisoner, fighter, "total.damage", fighter.stack)
                self.count_harm(fighter.poisoner, fighter, "total.wounds", lost)
                fighter.doses, fighter.stack, fighter.due = 0, 0, None
        for fighter in self.having("standing", "fallen"):
            self.fade(fighter, "round")
            self.effects(Place(self, fighter), "round")
        self.settle()
        for fighter in order:
            if self.goes_on() and fighter.is_present:
                self.take_turn(fighter)
        if self.rules.turn.simultaneous and self.goes_on():
            self.settle()
        for fighter in self.fighters:
            fighter.free_actions = fighter.falls = 0

    # Checks, and the free actions after them

    def settle(self, is_in_turn=False):
        if is_in_turn and self.rules.turn.simultaneous:
            return
        self.check()
        are_together = self.rules.turn.simultaneous and any(fighter.waiting for fighter in self.fighters)
        while owner := next((fighter for fighter in self.fighters if fighter.waiting), None):
            (weapon, only, is_dying), owner.waiting = owner.waiting, None
            owner.free_actions += 1
            here = Place(self, owner, is_free=True, serial=-owner.free_actions)
            is_able = (is_dying or (owner.stands and self.goes_on())) and not self.is_stunned(owner)
            if is_able and self.act(here, [weapon], only) and not are_together:
                self.check(is_free=True)
        if are_together:
            self.check(is_free=True)

    def check(self, is_free=False):
        def among(status, formula, is_true=True):
            return [fighter for fighter in self.having(status) if bool(Place(self, fighter)(formula)) == is_true]

        down, dead = self.rules.damage.down, self.rules.damage.dead
        for fighter in among("fallen", dead):
            fighter.status = "dead"
        for fighter in among("fallen", down, False):
            fighter.status = "standing"
        for fighter in among("standing", down):
            fighter.falls += 1
            self.effects(Place(self, fighter, is_free=is_free, serial=fighter.falls), "fall")
        while falling := among("standing", down):
            for fighter in falling:
                fighter.status = "fallen"
                fighter.total["total.falls"] += 1
        for fighter in among("fallen", dead):
            fighter.status = "dead"

    # Turns

    def take_turn(self, me):
        here = Place(self, me)
        self.fade(me, "turn")
        self.set_budget(here)
        self.effects(here, "turn")
        self.settle(is_in_turn=True)
        if me.stands and self.goes_on():
            self.rest_or_act(here)
        if self.goes_on() and self.has_ends_of_turns():
            self.effects(here, "end")
            self.fade(me, "end")
            for foe in self.standing("b" if me.side == "a" else "a"):
                self.effects(Place(self, foe, pinned=(foe.number, me.number, 0)), "after_foe")
            self.settle(is_in_turn=True)

    def has_ends_of_turns(self):
        holders = [self.rules, *self.rules.traits.values(), *self.rules.conditions.values()]
        moments = [effect.on for holder in holders for effect in holder.effects.values()]
        return {"end", "after_foe"} & {*moments, *(held.fades for held in self.rules.conditions.values())}

    def fade(self, fighter, moment):
        for name, condition in self.rules.conditions.items():
            fighter.now[name] = max(0, fighter.now[name] - (condition.fades == moment))

    def set_budget(self, here):
        for name in budget_order(self.rules) if self.rules.turn.budget else ():
            here.me.now[name] = here(self.rules.turn.budget[name])

    def rest_or_act(self, here):
        rules, me = self.rules, here.me
        if me.now["resting"]:
            me.now["resting"] -= 1
        elif rules.exhaustion.limit and me.now["fatigue"] >= here(rules.exhaustion.limit):
            self.pauses += 1
            me.now.update(fatigue=0, resting=max(0, here(rules.exhaustion.pause) - 1))
        else:
            for action in range(1, 1 + (limits.ACTIONS if rules.turn.is_open_ended else here(rules.turn.actions))):
                if not (me.stands and self.goes_on()) or self.is_stunned(me):
                    break
                is_armed = self.act(here.but(serial=action, names={"action": action}), rules.kit(me.sheet))
                if rules.turn.budget and not is_armed:
                    break
                self.settle(is_in_turn=True)

    # Actions

    def act(self, here, kit, only=None):
        rules, me = self.rules, here.me
        for name in kit:
            weapon = rules.weapons[name]
            price = {} if here.is_free else self.price(here, rules.cost_of(weapon))
            if price is not None and (candidates := self.candidates(here, weapon, only)):
                break
        else:
            return False
        targets = self.targets(here, weapon, candidates)
        self.pay(me, price)
        me.total[f"total.uses.{name}"] += 1
        using = here.rolling(weapon.once)
        self.effects(using, "use", weapon)
        for target in targets:
            self.attack(using.but(target=target, blow=Blow()), weapon)
        if not here.is_free:
            me.now["fatigue"] = max(0, me.now["fatigue"] + here(rules.exhaustion.cost))
        return True

    def price(self, here, cost):
        price = {name: max(0, here(formula)) for name, formula in cost.items()}
        return price if all(here.me.now[name] >= amount for name, amount in price.items()) else None

    def pay(self, me, price):
        for name, amount in price.items():
            me.now[name] -= amount

    def candidates(self, here, weapon, only):
        reach = self.having("standing", "fallen" if weapon.fallen else "")
        reach = [f for f in reach if (f.side != here.me.side) == (weapon.at == "foes") and only in (None, f)]
        reach = [f for f in reach if weapon.at != "self" or f is here.me]
        for test in (weapon.when, weapon.want):
            if self.reads_target(test):
                reach = [f for f in reach if here.but(target=f)(test)]
            elif not here(test):
                return []
        return reach

    def reads_target(self, formula):
        for node in walk(formula.tree):
            if isinstance(node, Name):
                define = self.rules.define.get(node.name)
                if node.owner.startswith("target") or (define and self.reads_target(define)):
                    return True
        return False

    def targets(self, here, weapon, candidates):
        tactic = weapon.target or here.me.sheet.target or self.rules.turn.target
        is_random = tactic.text == "random"
        scores = {f: 0 if is_random else here.but(target=f)(tactic) for f in candidates}
        targets = []
        for number in range(1, 1 + min(len(candidates), here(weapon.targets))):
            best = [fighter for fighter, score in scores.items() if score == max(scores.values())]
            by_lot = is_random or self.rules.turn.ties == "random"
            targets.append(best[here.lot("turn.target", len(best), number) if by_lot else 0])
            del scores[targets[-1]]
        return targets

    def attack(self, here, weapon):
        rules, me, blow = self.rules, here.me, here.blow
        here = here.rolling(rules.rolls_of(weapon))
        blow.hit = int(bool(here(weapon.hit or rules.attack.hit)))
        if weapon.at == "foes":
            self.effects(here, "attack", weapon)
        if blow.hit:
            amounts = Counter(
                {kind: here(formula, f"weapons.damage.{kind}") for kind, formula in weapon.damage.items()}
            )
            amounts.update(blow.added)
            blow.taken = {kind: self.taken(here, kind, amount) for kind, amount in amounts.items()}
        if weapon.at == "foes":
            self.react(here, "attacked")
        for kind in dict.fromkeys([*weapon.damage, *rules.damage.types]):
            self.inflict(me, here.target, kind, blow.taken.get(kind, 0))
        me.total.update({"total.attacks": 1, "total.hits": blow.hit, "total.damage": sum(blow.taken.values())})
        self.react_to_wounds(here, blow.taken)
        self.effects(here, "hit" if blow.hit else "miss", weapon, is_on_friend=weapon.at != "foes")

    # Effects

    def react(self, here, on):
        self.effects(here.but(pinned=here.occasion, me=here.target, target=here.me, is_reaction=True), on)

    def react_to_wounds(self, here, taken):
        if any(taken.values()) and here.target.is_present:
            self.react(here.but(blow=Blow(taken=taken)), "wounded")

    def effects(self, here, on, weapon=None, is_on_friend=False):
        rules, me = self.rules, here.me
        tables = [(None, weapon.all_effects)] if weapon else []
        if not is_on_friend:
            tables += [(None, rules.traits[trait].effects) for trait in me.sheet.traits]
            tables += [(name, condition.effects) for name, condition in rules.conditions.items()]
            tables += [(None, rules.effects)]
        for condition, effects in tables:
            for effect in effects.values():
                is_passed_over = effect.use and (not me.stands or me.waiting or here.is_free or self.is_stunned(me))
                if effect.on == on and (not condition or me.now[condition]) and not is_passed_over:
                    self.effect(here.rolling(effect.rolls), effect, condition)

    def effect(self, here, effect, condition):
        if not (here(effect.when) and here(effect.want)) or (price := self.price(here, effect.cost)) is None:
            return
        sets, added, hurts = ({k: here(f) for k, f in t.items()} for t in (effect.set, effect.damage, effect.hurt))
        self.pay(here.me, price)
        for key, value in sorted(sets.items(), key=lambda item: item[0].startswith("taken.")):
            self.set(here, key, value)
        for kind, amount in added.items():
            here.blow.added[kind] = here.blow.added.get(kind, 0) + amount
        self.hurt(here, effect, hurts, condition)
        if effect.use:
            here.me.waiting = effect.use, here.target if here.is_reaction else None, effect.on == "fall"

    def set(self, here, key, value):
        (whose, _, name), blow = key.rpartition("."), here.blow
        if whose == "taken":
            blow.taken[name] = max(0, value) * blow.hit
        elif key == "hit" and key not in here.me.now:
            blow.hit = int(bool(value and (blow.hit or not here.is_reaction)))
            blow.taken = blow.taken if blow.hit else {}
        else:
            stops_at_0 = name in self.rules.stats or name in self.rules.conditions
            bearer = here.target if whose else here.me
            if name in self.rules.conditions and value > 0 and not (bearer is here.me and bearer.now[name]):
                bearer.credited[name] = here.me
            bearer.now[name] = max(0, value) if stops_at_0 else value

    def hurt(self, here, effect, hurts, condition):
        blows, wounds = [], {here.me: Counter(), here.target: Counter()}
        for key, amount in hurts.items():
            aimed = here.arising(effect.hurt[key].key).but(target=here.target if "." in key else here.me)
            blows.append((aimed, kind := key.rpartition(".")[2], self.taken(aimed, kind, amount)))
        for aimed, kind, taken in blows:
            is_by_condition = condition and aimed.target.side == here.me.side
            dealer = here.me.credited[condition] if is_by_condition else here.me
            self.inflict(dealer, aimed.target, kind, taken)
            self.count_harm(dealer, aimed.target, "total.damage", taken)
            wounds[aimed.target][kind] += taken
        for victim, taken in wounds.items() if hurts and effect.on != "wounded" else ():
            is_own = victim is here.me and any("." not in key for key in hurts)
            key = f"{next(iter(effect.hurt.values())).key}/{'own' if is_own else 'other'}"
            self.react_to_wounds(here.arising(key).but(target=victim), taken)

    # Damage

    def taken(self, here, kind, amount):
        return max(0, here.but(is_reaction=False).knowing({"amount": amount})(self.rules.damage.types[kind].taken))

    def count_harm(self, dealer, victim, total, amount):
        if dealer.side != victim.side:
            dealer.total[total] += amount

    def inflict(self, dealer, victim, kind, damage):
        poison = self.rules.poison
        if kind == "poison" and poison.stacking != "plain":
            damage = max(0, damage - victim.doses) if poison.stacking == "diminishing" else damage
            if not damage or (poison.stacking == "single" and victim.stack):
                return
            if not victim.stack or poison.timer == "reset" or poison.stacking == "refresh":
                victim.due = self.round + Place(self)(poison.delay)
            victim.doses += 1
            victim.poisoner = dealer
            victim.stack = damage if poison.stacking == "refresh" else victim.stack + damage
        self.count_harm(dealer, victim, "total.wounds", self.wound(victim, kind, damage))

    def wound(self, victim, kind, damage):
        rules, now = self.rules, victim.now
        order = victim.sheet.order or rules.damage.order or rules.stats
        own = [stat for stat in (*order, *rules.stats) if stat in (rules.damage.types[kind].stats or order)]
        before = sum(now[stat] for stat in rules.stats)
        for _ in range(min(damage, before)):
            stats = [s for s in own if now[s]] or [s for s in order if now[s] and rules.damage.spill]
            if stats:
                highest_first = (victim.sheet.spread or rules.damage.spread) == "highest"
                now[max(stats, key=now.get) if highest_first else stats[0]] -= 1
        return before - sum(now[stat] for stat in rules.stats)


def row(rules, seed, number, names):
    """What `trepsim.fight_table` should say of one fight, whose fighters have these names. Totals of 0 are left out."""
    fight = Fight(rules, seed, number)
    winner = fight.play()
    ending = {"a_won": int(winner == "a"), "b_won": int(winner == "b"), "pauses": fight.pauses}
    here = Place(fight, names={word: value for word, value in ending.items() if word not in fight.shared})
    values = {"winner": winner, "rounds": fight.round, "pauses": fight.pauses}
    values |= {name: here(formula) for name, formula in rules.measures.items()}
    for name, fighter in zip(names, fight.fighters, strict=True):
        values |= {f"{name}.start.{key}": fighter.start[key] for key in (*rules.stats, *rules.fields)}
        values |= {f"{name}.{key}": fighter.now[key] for key in (*rules.stats, *rules.fields, *rules.conditions)}
        values |= {f"{name}.{key}": fighter.now[key] for key in rules.turn.budget}
        values |= {f"{name}.{key}": total for key, total in fighter.total.items() if total}
    return values
