"""The fight as the manual tells it: one at a time, point by point, with nothing clever.

It takes only the loaded rules from the product, so it can catch faults in fighting, but not in `like` or head counts.
"""

from collections import Counter
from typing import NamedTuple

import twin_dice
import twin_reading as reading
from twin_formulas import Blow, Place


class Fighter:
    def __init__(self, rules, kind, side, index, encounter):
        self.kind = kind
        self.sheet = rules.fighters[kind]
        self.side = side
        self.other_side = "b" if side == "a" else "a"
        self.encounter = encounter
        self.number = 2 * index + (1 if side == "a" else 2)  # which picks its dice
        self.status = "waiting"  # and then standing, fallen, dead or gone
        self.now = dict.fromkeys(["fatigue", "resting", *rules.conditions, *rules.turn.budget], 0)
        self.now |= {trait: int(trait in self.sheet.traits) for trait in rules.traits}
        self.start = {}
        self.total = Counter()
        self.this_round = Counter()  # its free actions, falls and so on, which tells their dice apart
        self.waiting = None  # a free action
        self.stack = None  # of poison
        self.credited = {}  # for each condition, whose totals its harm counts in
        self.givers = {}  # and who last set it
        self.fresh = set()  # the conditions that were set in this very turn

    def __repr__(self):
        return f"{self.side}{self.encounter}.{self.number}"

    @property
    def stands(self):
        return self.status == "standing"

    @property
    def is_present(self):
        return self.status in ("standing", "fallen")


class FreeAction(NamedTuple):
    weapon: str
    only: Fighter | None  # its only candidate
    is_dying_blow: bool


class Stack(NamedTuple):
    doses: int
    total: int
    due: int  # the round in which it lands again
    poisoner: Fighter


class Fight:
    def __init__(self, rules, seed, number):
        self.rules = rules
        self.seed = seed
        self.number = number
        self.round = 1
        self.pauses = 0
        self.order = []
        self.serial = 0  # the actions and parts so far in this turn, which tells their dice apart
        self.dice_rolled = set()
        self.numbers = {**rules.params, "encounter": 1}  # those that are the whole fight's
        self.numbers |= Place(self).rolling(rules.rolls).names
        self.numbers |= Place(self).rolling(rules.shared).names
        self.fighters = [Fighter(rules, kind, "a", index, 1) for index, kind in enumerate(rules.matchup.a)]
        for encounter, kinds in enumerate([rules.matchup.b, *rules.matchup.then], 1):
            self.fighters += [Fighter(rules, kind, "b", index, encounter) for index, kind in enumerate(kinds)]
        for fighter in self.fighters:
            self.roll_numbers(fighter)

    def roll(self, occasion, identity, count, faces, pool):
        key = self.round, occasion, identity
        assert key not in self.dice_rolled, f"two dice have the key {key}"
        self.dice_rolled.add(key)
        return twin_dice.hand(self.seed, self.number, *key, count, faces, pool)

    def roll_numbers(self, fighter):
        rules = self.rules
        here = Place(self, fighter, names={"encounter": fighter.encounter})
        if fighter.encounter > 1:
            here = here.arising(f"encounter {fighter.encounter}")
        boosts = getattr(rules.matchup.boost, fighter.side)
        numbers = reading.numbers_of(rules, fighter.sheet)
        unboosted = {}  # the stats so far
        for name, formula in reading.each_after_its_needs(rules, numbers, in_fight=False):
            if name in rules.stats:
                shielded = [stat for stat in unboosted if reading.is_shielded_from_boost(rules, numbers, name, stat)]
                value = max(0, here.knowing({stat: unboosted[stat] for stat in shielded})(formula))
                unboosted[name] = value
            else:
                value = here(formula)
            if name in boosts:
                value += here(boosts[name])
            fighter.now[name] = max(0, value) if name in rules.stats else value
        fighter.start = dict(fighter.now)

    def having(self, *statuses):
        return [fighter for fighter in self.fighters if fighter.status in statuses]

    def present(self):
        return self.having("standing", "fallen")

    def standing(self, side):
        return [fighter for fighter in self.fighters if fighter.side == side and fighter.stands]

    def all_who_entered(self, whom):
        entered = self.having("standing", "fallen", "dead", "gone")
        return [f for f in entered if whom == (f.kind if whom in self.rules.fighters else f.side)]

    def goes_on(self):
        return bool(self.standing("a") and self.standing("b"))

    def is_stunned(self, fighter):
        return any(fighter.now[name] and not condition.acts for name, condition in self.rules.conditions.items())

    def can_act(self, fighter):
        return fighter.stands and self.goes_on() and not self.is_stunned(fighter)

    # Rounds

    def play(self):
        """Gives the winner."""
        self.begin_encounter()
        self.play_round()
        return self.play_later_rounds()

    def play_later_rounds(self):
        while not self.winner():
            if self.round == reading.last_round(self.rules):
                return "unresolved"
            self.round += 1
            if not self.standing("b"):
                self.numbers["encounter"] += 1
                self.begin_encounter()
            elif self.rules.turn.reorder:
                self.set_order()
            self.play_round()
        return self.winner()

    def winner(self):
        a_stands = self.standing("a")
        b_stands = self.standing("b") or self.numbers["encounter"] <= len(self.rules.matchup.then)
        if a_stands:
            return None if b_stands else "a"
        return "b" if b_stands else "draw"

    def begin_encounter(self):
        for fighter in self.having("fallen"):
            if fighter.side == "b":
                fighter.status = "gone"
        new = [fighter for fighter in self.fighters if fighter.encounter == self.numbers["encounter"]]
        for fighter in new:
            fighter.status = "standing"
        for fighter in new:
            self.fill_budget(Place(self, fighter).arising("entering"))
            fighter.start |= {name: fighter.now[name] for name in self.rules.turn.budget}
        for fighter in self.present():
            self.effects(Place(self, fighter), "start")
        self.set_order()

    def set_order(self):
        groups = {}
        for fighter in self.present():
            in_common = {"kind": (fighter.side, fighter.kind), "side": fighter.side, None: fighter}
            groups.setdefault(in_common[self.rules.turn.together], []).append(fighter)
        ranked = []
        scores = []
        for group in groups.values():
            here = Place(self, group[0])
            score = here(self.rules.turn.initiative)
            ahead = sum(other > score for other in scores)
            ranked.insert(ahead + here.lot("turn.initiative", scores.count(score) + 1), group)
            scores.append(score)
        self.order = [fighter for group in ranked for fighter in group]

    def play_round(self):
        for fighter in self.present():
            self.land_poison(fighter)
        for fighter in self.present():
            self.fade(fighter, "round")
            self.effects(Place(self, fighter), "round")
        self.settle()
        self.finish_round(self.order)

    def finish_round(self, yet_to_go):
        for fighter in yet_to_go:
            if self.goes_on() and fighter.is_present:
                self.take_turn(fighter)
        if self.rules.turn.simultaneous and self.goes_on():
            self.settle()
        for fighter in self.fighters:
            fighter.this_round = Counter()

    # Checks, and the free actions after them

    def settle_in_turn(self):
        if not self.rules.turn.simultaneous:
            self.settle()

    def settle(self):
        self.check()
        owners = [fighter for fighter in self.fighters if fighter.waiting]  # no more can come, as they never chain
        for owner in owners:
            if self.take_free_action(owner) and not self.rules.turn.simultaneous:
                self.check(is_free=True)
        if owners and self.rules.turn.simultaneous:
            self.check(is_free=True)

    def take_free_action(self, owner):
        """Gives whether it was taken, and not dropped."""
        free = owner.waiting
        owner.waiting = None
        owner.this_round["free actions"] += 1
        here = Place(self, owner, is_free=True, serial=-owner.this_round["free actions"])
        is_able = not self.is_stunned(owner) if free.is_dying_blow else self.can_act(owner)
        return is_able and self.act(here, [free.weapon], free.only)

    def check(self, is_free=False):
        def those(status, formula, holds=True):
            return [fighter for fighter in self.having(status) if bool(Place(self, fighter)(formula)) == holds]

        damage = self.rules.damage
        for fighter in those("fallen", damage.dead):
            fighter.status = "dead"
        for fighter in those("fallen", damage.down, holds=False):
            fighter.status = "standing"
        for fighter in those("standing", damage.down):
            fighter.this_round["falls"] += 1
            self.effects(Place(self, fighter, is_free=is_free, serial=fighter.this_round["falls"]), "fall")
        while falling := those("standing", damage.down):
            for fighter in falling:
                fighter.status = "fallen"
                fighter.total["total.falls"] += 1
        for fighter in those("fallen", damage.dead):
            fighter.status = "dead"

    # Turns

    def take_turn(self, me):
        here = Place(self, me)
        for fighter in self.fighters:
            fighter.fresh = set()
        self.fade(me, "turn")
        self.fill_budget(here)
        self.effects(here, "turn")
        self.settle_in_turn()
        if me.stands and self.goes_on():
            self.rest_or_act(here)
        if self.goes_on() and reading.has_ends_of_turns(self.rules):
            self.effects(here, "end")
            self.fade(me, "end")
            for foe in self.standing(me.other_side):
                self.effects(Place(self, foe, pinned=(foe.number, me.number, 0)), "after_foe")
            self.settle_in_turn()

    def fade(self, fighter, moment):
        for name, condition in self.rules.conditions.items():
            bearers = [fighter] if condition.fades == moment else []
            if condition.fades == f"giver_{moment}":
                bearers = [f for f in self.present() if f.givers.get(name) is fighter and name not in f.fresh]
            if condition.fades in ("giver_turn", "giver_end") and moment == "round" and fighter.now[name]:
                bearers = [] if fighter.givers[name].is_present else [fighter]
            for bearer in bearers:
                bearer.now[name] = max(0, bearer.now[name] - 1)

    def fill_budget(self, here):
        for name, formula in reading.each_after_its_needs(self.rules, self.rules.turn.budget):
            here.me.now[name] = here(formula)

    def rest_or_act(self, here):
        exhaustion = self.rules.exhaustion
        now = here.me.now
        if now["resting"]:
            now["resting"] -= 1
        elif exhaustion.limit and now["fatigue"] >= here(exhaustion.limit):
            self.pauses += 1
            now.update(fatigue=0, resting=max(0, here(exhaustion.pause) - 1))
        else:
            self.take_actions(here)

    def take_actions(self, here):
        turn = self.rules.turn
        is_open_ended = turn.budget and "actions" not in turn.model_fields_set
        count = reading.MOST_ACTIONS if is_open_ended else here(turn.actions)
        self.serial = 0
        for action in range(1, count + 1):
            if not self.can_act(here.me):
                break
            acting = self.with_next_serial(here.knowing({"action": action}))
            is_armed = self.act(acting, reading.kit_of(self.rules, here.me.sheet))
            if turn.budget and not is_armed:
                break
            if not is_armed:
                self.settle_in_turn()

    def with_next_serial(self, here):
        self.serial += 1
        return here.but(serial=self.serial)

    # Actions

    def act(self, here, kit, only=None):
        """Gives whether there was a weapon to use."""
        affordable = [name for name in kit if self.payment_for_weapon(here, name) is not None]
        name, candidates = self.choose_weapon(here, affordable, only)
        if name is None:
            return False
        payment = self.payment_for_weapon(here, name)
        if self.rules.weapons[name].routine:
            self.follow_routine(here, name, payment)
            return True
        self.use(here, name, candidates, payment)
        if not here.is_free:
            self.tire(here)
            self.settle_in_turn()
        return True

    def follow_routine(self, here, name, payment):
        self.pay(here.me, payment)
        here.me.total[f"total.uses.{name}"] += 1
        *earlier, last = self.rules.weapons[name].routine
        for part in earlier:
            here = self.use_part(here, part)
            self.settle_in_turn()
            if not self.can_act(here.me):
                return self.tire(here)
        self.tire(self.use_part(here, last))
        self.settle_in_turn()

    def use_part(self, here, part):
        here = self.with_next_serial(here)
        name, candidates = self.choose_weapon(here, [part], only=None)
        if name is not None:
            self.use(here, name, candidates, payment={})
        return here

    def choose_weapon(self, here, kit, only):
        return next(self.usable_weapons(here, kit, only), (None, []))

    def usable_weapons(self, here, kit, only):
        for name in kit:
            weapon = self.rules.weapons[name]
            tests = self.tests_of(weapon)
            if not weapon.routine:
                candidates = self.candidates(here, weapon, tests, only)
                if candidates:
                    yield name, candidates
            elif all(map(here, tests)) and any(self.may_have_candidates(here, part) for part in weapon.routine):
                yield name, []

    def may_have_candidates(self, here, part):
        weapon = self.rules.weapons[part]
        certain = [test for test in self.tests_of(weapon) if not reading.has_dice(self.rules, test)]
        return self.candidates(here, weapon, certain, only=None)

    def use(self, here, name, candidates, payment):
        weapon = self.rules.weapons[name]
        targets = self.targets(here, weapon, candidates)
        self.pay(here.me, payment)
        here.me.total[f"total.uses.{name}"] += 1
        using = here.rolling(weapon.once)
        self.weapons_effects(using, "use", weapon)
        self.effects(using, "use")
        for target in targets:
            self.attack(using.but(target=target, blow=Blow()), weapon)

    def tire(self, here):
        here.me.now["fatigue"] = max(0, here.me.now["fatigue"] + here(self.rules.exhaustion.cost))

    def payment_for_weapon(self, here, name):
        return {} if here.is_free else self.payment(here, self.rules.weapons[name].cost or self.rules.attack.cost)

    def payment(self, here, cost):
        """What a cost comes to, or None if it can't be paid."""
        payment = {name: max(0, here(formula)) for name, formula in cost.items()}
        return payment if all(self.holding(here.me, name)[name] >= amount for name, amount in payment.items()) else None

    def pay(self, me, payment):
        for name, amount in payment.items():
            self.holding(me, name)[name] -= amount

    def holding(self, fighter, name):
        """The table that has a number: the fight's, or the fighter's own."""
        return self.numbers if name in self.rules.shared else fighter.now

    def tests_of(self, rule):
        return [rule.when, rule.want]

    def candidates(self, here, weapon, tests, only):
        reach = self.present() if weapon.fallen else self.having("standing")
        side = here.me.other_side if weapon.at == "foes" else here.me.side
        reach = [fighter for fighter in reach if fighter.side == side and only in (None, fighter)]
        if weapon.at == "self":
            reach = [fighter for fighter in reach if fighter is here.me]
        for test in tests:
            if reading.reads_target(self.rules, test):
                reach = [fighter for fighter in reach if here.but(target=fighter)(test)]
            elif not here(test):
                return []
        return reach

    def targets(self, here, weapon, candidates):
        tactic = weapon.target or here.me.sheet.target or self.rules.turn.target
        is_random = tactic.text == "random"
        by_lot = is_random or self.rules.turn.ties == "random"
        scores = {fighter: 0 if is_random else here.but(target=fighter)(tactic) for fighter in candidates}
        targets = []
        for number in range(1, 1 + min(len(candidates), here(weapon.targets))):
            top = max(scores.values())
            best = [fighter for fighter, score in scores.items() if score == top]
            target = best[here.lot("turn.target", len(best), number) if by_lot else 0]
            targets.append(target)
            del scores[target]
        return targets

    def attack(self, here, weapon):
        rules = self.rules
        blow = here.blow
        is_on_foe = weapon.at == "foes"
        here = here.rolling({**rules.attack.rolls, **weapon.rolls})
        to_hit = weapon.hit or rules.attack.hit
        blow.hit = int(bool(here(to_hit)))
        if not to_hit.text.isdigit():
            blow.damage_dice = max(0, here(rules.attack.damage_dice))
        if is_on_foe:
            self.weapons_effects(here, "attack", weapon)
            self.effects(here, "attack")
        if blow.hit:
            amounts = Counter(blow.added)
            for kind, formula in weapon.damage.items():
                amounts[kind] += here.damage(formula, dice=f"weapons.damage.{kind}")
            blow.taken = {kind: self.taken(here, kind, amount) for kind, amount in amounts.items()}
        if is_on_foe:
            self.react(here, "attacked")
            self.let_allies_react(here)
        for kind in dict.fromkeys([*weapon.damage, *rules.damage.types]):
            self.inflict(here.me, here.target, kind, blow.taken.get(kind, 0))
        here.me.total.update({"total.attacks": 1, "total.hits": blow.hit, "total.damage": sum(blow.taken.values())})
        self.react_to_wounds(here, blow.taken)
        outcome = "hit" if blow.hit else "miss"
        self.weapons_effects(here, outcome, weapon)
        if is_on_foe:
            self.effects(here, outcome)

    # Effects

    def react(self, here, on):
        self.effects(here.but(pinned=here.occasion, me=here.target, target=here.me, ally=None, is_reaction=True), on)

    def let_allies_react(self, here):
        for guard in self.standing(here.target.side):
            if guard is not here.target:
                guard.this_round["allies attacked"] += 1
                occasion = guard.number, here.me.number, guard.this_round["allies attacked"]
                guarding = here.but(me=guard, target=here.me, ally=here.target, is_reaction=True, pinned=occasion)
                self.effects(guarding, "ally_attacked")

    def react_to_wounds(self, here, taken):
        if any(taken.values()) and here.target.is_present:
            self.react(here.but(blow=Blow(taken=taken)), "wounded")

    def weapons_effects(self, here, on, weapon):
        for effect in reading.effects_of(weapon):
            if effect.on == on:
                self.try_effect(here, effect)

    def effects(self, here, on):
        """Those of a fighter's traits, of its conditions, and of the file."""
        rules = self.rules
        holders = [(rules.traits[trait], None) for trait in here.me.sheet.traits]
        holders += [(condition, name) for name, condition in rules.conditions.items()]
        for holder, condition in [*holders, (rules, None)]:
            for effect in holder.effects.values():
                if effect.on == on and (not condition or here.me.now[condition]):
                    self.try_effect(here, effect, condition)

    def try_effect(self, here, effect, condition=None):
        me = here.me
        if effect.use and (not me.stands or me.waiting or here.is_free or self.is_stunned(me)):
            return
        here = here.rolling(effect.rolls)
        if all(here(test) for test in self.tests_of(effect)):
            payment = self.payment(here, effect.cost)
            if payment is not None:
                self.run_effect(here, effect, payment, condition)

    def run_effect(self, here, effect, payment, condition):
        values = {key: here(formula) for key, formula in effect.set.items()}
        added = {kind: here.damage(formula, dice=formula.key) for kind, formula in effect.damage.items()}
        hurts = {key: here(formula) for key, formula in effect.hurt.items()}
        self.pay(here.me, payment)
        for key in sorted(values, key=lambda key: key.startswith("taken.")):  # `taken` goes by the new `hit`
            self.set(here, key, values[key])
        for kind, amount in added.items():
            here.blow.added[kind] = here.blow.added.get(kind, 0) + amount
        if hurts:
            self.hurt(here, effect, hurts, condition)
        if effect.use:
            here.me.waiting = FreeAction(effect.use, here.target if here.is_reaction else None, effect.on == "fall")

    def party(self, here, key):
        """Whose number a key of `set` or `hurt` is about."""
        if key.startswith("target.") and here.ally:
            return here.ally
        return here.target if "." in key else here.me

    def set(self, here, key, value):
        blow = here.blow
        name = key.rpartition(".")[2]
        if key.startswith("taken."):
            blow.taken[name] = max(0, value) * blow.hit
        elif key in self.rules.shared:
            self.numbers[key] = value
        elif key == "hit" and key not in here.me.now:
            blow.hit = int(bool(value and (blow.hit or not here.is_reaction)))
            if not blow.hit:
                blow.taken = {}
        elif name in self.rules.conditions:
            self.give(here.me, self.party(here, key), name, value)
        else:
            self.party(here, key).now[name] = max(0, value) if name in self.rules.stats else value

    def give(self, giver, bearer, condition, value):
        if value > 0 and not (bearer is giver and bearer.now[condition]):
            bearer.credited[condition] = giver
        if value > 0:
            bearer.givers[condition] = giver
            bearer.fresh.add(condition)
        bearer.now[condition] = max(0, value)

    def hurt(self, here, effect, hurts, condition):
        blows = []
        for key, amount in hurts.items():
            victim = self.party(here, key)
            kind = key.rpartition(".")[2]
            blows.append(
                (victim, kind, self.taken(here.arising(effect.hurt[key].key).but(target=victim), kind, amount))
            )
        wounds = {here.me: Counter(), here.target: Counter(), here.ally: Counter()}
        for victim, kind, taken in blows:
            is_conditions_doing = condition and victim.side == here.me.side
            dealer = here.me.credited[condition] if is_conditions_doing else here.me
            self.inflict(dealer, victim, kind, taken)
            self.count_harm(dealer, victim, "total.damage", taken)
            wounds[victim][kind] += taken
        if effect.on != "wounded":
            first_key = next(iter(effect.hurt.values())).key
            for victim, taken in wounds.items():
                whose = "ally" if victim is here.ally else "other"
                if victim is here.me and any("." not in key for key in hurts):
                    whose = "own"
                self.react_to_wounds(here.arising(f"{first_key}/{whose}").but(target=victim), taken)

    # Damage

    def taken(self, here, kind, amount):
        landing = here.but(is_reaction=False, ally=None).knowing({"amount": amount})
        return max(0, landing(self.rules.damage.types[kind].taken))

    def count_harm(self, dealer, victim, total, amount):
        if dealer.side != victim.side:
            dealer.total[total] += amount

    def inflict(self, dealer, victim, kind, damage):
        if kind == "poison" and self.rules.poison.stacking != "plain":
            damage = self.add_dose(dealer, victim, damage)
        self.count_harm(dealer, victim, "total.wounds", self.wound(victim, kind, damage))

    def add_dose(self, dealer, victim, dose):
        """Gives how much of it wounds at once."""
        poison = self.rules.poison
        due = self.round + Place(self)(poison.delay)
        stack = victim.stack or Stack(0, 0, due, dealer)
        if poison.stacking == "diminishing":
            dose = max(0, dose - stack.doses)
        if not dose or (poison.stacking == "single" and victim.stack):
            return 0
        restarts = poison.timer == "reset" or poison.stacking == "refresh"
        total = dose if poison.stacking == "refresh" else stack.total + dose
        victim.stack = Stack(stack.doses + 1, total, due if restarts else stack.due, dealer)
        return dose

    def land_poison(self, victim):
        stack = victim.stack
        if stack and stack.due == self.round:
            victim.stack = None
            self.count_harm(stack.poisoner, victim, "total.damage", stack.total)
            self.count_harm(stack.poisoner, victim, "total.wounds", self.wound(victim, "poison", stack.total))

    def wound(self, victim, kind, damage):
        """Gives the points that the victim really loses."""
        rules = self.rules
        now = victim.now
        order = victim.sheet.order or rules.damage.order or rules.stats
        own = [stat for stat in (*order, *rules.stats) if stat in (rules.damage.types[kind].stats or order)]
        spill = order if rules.damage.spill else []
        takes_highest = (victim.sheet.spread or rules.damage.spread) == "highest"
        for lost in range(damage):
            stats = [stat for stat in own if now[stat]] or [stat for stat in spill if now[stat]]
            if not stats:
                return lost
            now[max(stats, key=now.get) if takes_highest else stats[0]] -= 1
        return damage


def row(rules, seed, number, names):
    """What `trepsim.fight_table` should say of one fight, whose fighters have these names. Totals of 0 are left out."""
    fight = Fight(rules, seed, number)
    winner = fight.play()
    ending = {"a_won": int(winner == "a"), "b_won": int(winner == "b"), "pauses": fight.pauses}
    here = Place(fight, names={word: value for word, value in ending.items() if word not in fight.numbers})
    values = {"winner": winner, "rounds": fight.round, "pauses": fight.pauses}
    values |= {name: here(formula) for name, formula in rules.measures.items()}
    values |= {f"shared.{name}": fight.numbers[name] for name in rules.shared}
    for name, fighter in zip(names, fight.fighters, strict=True):
        values |= {f"{name}.start.{key}": fighter.start[key] for key in (*rules.stats, *rules.fields)}
        values |= {f"{name}.{key}": fighter.now[key] for key in (*rules.stats, *rules.fields, *rules.conditions)}
        values |= {f"{name}.{key}": fighter.now[key] for key in rules.turn.budget}
        values |= {f"{name}.{key}": total for key, total in fighter.total.items() if total}
    return values
