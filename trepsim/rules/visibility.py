"""What a formula may mention where it stands."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import SIDES
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node, Number
from trepsim.rules.names import CLOCK, CONDITION
from trepsim.rules.schema import Effect, Game, is_random

OWNERS = ("target", "attacker", "start", "target.start", "attacker.start")


@dataclass(frozen=True)
class Place:
    """What is in sight of a formula."""

    fighter: bool = True
    fighting: bool = True  # false while stats are still being rolled
    target: bool = False
    rolls: frozenset[str] = frozenset()
    dice: bool = True
    wound: bool = False  # `amount` and `attacker.`
    two_faced: bool = False  # a bare number could be the attacker's or the victim's
    aftermath: bool = False  # `taken.`
    summed: bool = False  # inside allies() or foes()


def check_sight(game: Game) -> None:
    names = _NameCheck(game)
    for formula, place in _formulas_in_place(game, names.attack_rolls):
        names(formula, place)


def _formulas_in_place(game: Game, attack_rolls: frozenset[str]) -> Iterator[tuple[Formula, Place]]:
    def at(place: Place, *formulas: Formula | None) -> Iterator[tuple[Formula, Place]]:
        return ((formula, place) for formula in formulas if formula)

    def in_effects(effects: Mapping[str, Effect], attack: Place) -> Iterator[tuple[Formula, Place]]:
        for effect in effects.values():
            place = replace(attack, aftermath=True) if effect.on in ("hit", "miss") else Place()
            yield from at(place, effect.when, *effect.set.values(), *effect.hurt.values())

    turn, tiring, aiming = game.turn, game.exhaustion, Place(target=True)
    yield from at(Place(target=True, rolls=attack_rolls, wound=True, aftermath=True), *game.define.values())
    yield from at(Place(fighter=False, fighting=False), *game.rolls.values())
    for _, boosts in game.matchup.boost:
        yield from at(Place(fighter=False, fighting=False), *boosts.values())
    yield from at(Place(fighter=False, fighting=False, dice=False), game.poison.delay)
    for numbers in (game.fields, *(fighter.numbers for fighter in game.fighters.values())):
        yield from at(Place(fighting=False), *numbers.values())
    yield from at(Place(), turn.initiative, turn.actions, tiring.limit, tiring.cost, tiring.pause)
    yield from at(Place(dice=False), game.damage.down)
    yield from at(replace(aiming, wound=True, two_faced=True), *(t.taken for t in game.damage.types.values()))
    tactics = [turn.target, *(weapon.target for weapon in game.weapons.values())]
    yield from at(aiming, *(tactic for tactic in tactics if tactic and not is_random(tactic)))
    shared_rolls = attack_rolls
    for weapon in game.weapons.values():
        rolls = game.rolls_of(weapon)
        attack = replace(aiming, rolls=frozenset(rolls))
        shared_rolls &= attack.rolls
        yield from at(Place(), weapon.targets)
        yield from at(aiming, weapon.when)
        yield from at(attack, *rolls.values(), weapon.hit or game.attack.hit, *weapon.damage.values())
        yield from in_effects(weapon.effects, attack)
    yield from at(replace(aiming, rolls=attack_rolls), game.attack.hit, *game.attack.rolls.values())
    yield from in_effects(game.effects, replace(aiming, rolls=shared_rolls))


class _NameCheck:
    """Refuses a formula that mentions what is not in its sight."""

    def __init__(self, game: Game):
        self.game = game
        self.numbers = dict.fromkeys([*game.stats, *game.fields])
        self.attack_rolls = frozenset(game.attack.rolls).union(*(w.rolls for w in game.weapons.values()))
        self.terms = self.all_terms = 0

    def __call__(self, formula: Formula, place: Place) -> None:
        self.terms, self.all_terms = 0, self.all_terms + self.terms + 1
        if self.all_terms > limits.FILE_TERMS:
            raise RuleError(f"all formulas together, with defines written out, may have {limits.FILE_TERMS:,} terms")
        try:
            self.visit(formula, formula.tree, place, 1)
        except RuleError as error:
            if error.key != formula.key:
                error.problem = f"as used in {formula.key}: {error.problem}"
            raise

    def visit(self, formula: Formula, node: Node, place: Place, depth: int) -> None:
        self.terms += 1
        if depth > limits.FORMULA_DEPTH or self.terms > limits.FORMULA_TERMS:
            limit = f"{limits.FORMULA_TERMS:,} terms, {limits.FORMULA_DEPTH} deep"
            raise formula.error(f"too large with its defines written out: the limit is {limit}", node)
        if problem := self.fault(node, place):
            raise formula.error(problem, node)
        match node:
            case Name(owner, name) if name in self.game.define and owner != "taken":
                define, inside = self.game.define[name], replace(place, two_faced=False) if owner else place
                self.visit(define, define.tree, inside, depth + 1)
            case Call(function, (argument,)) if function in SIDES:
                self.visit(formula, argument, replace(place, target=False, dice=False, summed=True), depth + 1)
            case Call(arguments=arguments) | Dice(arguments=arguments):
                for argument in arguments:
                    self.visit(formula, argument, place, depth + 1)

    def fault(self, node: Node, place: Place) -> str | None:
        match node:
            case Dice() if place.summed:
                return "there can be no dice inside allies() or foes()"
            case Dice() if not place.dice:
                return "dice here would be rolled again at every check. Roll them in an effect or in [rolls]"
            case Call(function) if function in SIDES and place.summed:
                return "allies() and foes() can't be nested"
            case Call(function) if function in SIDES:
                return self.own_fault(f"{function}()", place, fighting=True)
            case Name("", name):
                return self.bare_fault(name, place)
            case Name(owner, name):
                return self.owned_fault(owner, name, place)
            case Number() | Call() | Dice():
                return None

    def own_fault(self, name: str, place: Place, fighting: bool) -> str | None:
        if not place.fighter:
            return f"'{name}' belongs to a fighter, and there is none here"
        if fighting and not place.fighting:
            return f"'{name}' is not known until the fight begins"
        if place.two_faced:
            return f"whose '{name}'? Write target.{name} for the victim's, or attacker.{name}"
        return None

    def bare_fault(self, name: str, place: Place) -> str | None:
        game = self.game
        shared = [game.params, game.define, game.rolls, place.rolls, ["amount"] if place.wound else []]
        if any(name in names for names in shared):
            return None
        if name in self.numbers or name in CONDITION:
            return self.own_fault(name, place, fighting=name in CONDITION)
        if name in CLOCK:
            known = place.fighting or (name == "encounter" and place.fighter)
            return None if known else f"'{name}' is not known until the fight begins"
        if name in self.attack_rolls:
            return f"'{name}' is rolled for an attack, and is not in sight here"
        if name.lower() in ("true", "false", "yes", "no"):
            return "write 1 for yes and 0 for no"
        if name == "amount":
            return "'amount' is known only in a damage type's `taken`"
        return unknown("name", name, [*self.numbers, *chain(*shared), *CLOCK, *CONDITION])

    def owned_fault(self, owner: str, name: str, place: Place) -> str | None:
        if owner == "taken":
            if not place.aftermath:
                return "'taken.' is known only in hit and miss effects"
            types = self.game.damage.types
            return None if name in types else unknown("damage type", name, types)
        if owner not in OWNERS:
            return unknown("prefix", owner, [*OWNERS, "taken"])
        if owner.startswith("target") and not place.target:
            return "there is no target here"
        if owner.startswith("attacker") and (place.summed or not place.wound):
            return "'attacker.' is known only in a damage type's `taken`"
        known = [*self.numbers] if owner.endswith("start") else [*self.numbers, *self.game.define, *CONDITION]
        if name not in known:
            return unknown("stat or field", name, known)
        return self.own_fault(f"start.{name}", place, fighting=True) if owner == "start" else None
