"""What a formula may mention where it stands, and what it depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.rules.formula import Call, Dice, Formula, Name, Node, Number, walk
from trepsim.rules.schema import Game

CLOCK = ("round", "encounter", "action")
CONDITION = ("fatigue", "resting")
SIDES = ("allies", "foes")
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


def mentions(formula: Formula, defines: Mapping[str, Formula]) -> set[str]:
    """The names, and `allies` or `foes`, that a formula uses, itself or through defines."""
    found: set[str] = set()
    waiting = [formula]
    while waiting:
        new = _direct_mentions(waiting.pop()) - found
        found |= new
        waiting += [defines[name] for name in new if name in defines]
    return found


@lru_cache(maxsize=4096)
def _direct_mentions(formula: Formula) -> set[str]:
    nodes = list(walk(formula.tree))
    names = {node.name for node in nodes if isinstance(node, Name) and node.owner != "taken"}
    return names | {node.function for node in nodes if isinstance(node, Call) and node.function in SIDES}


def in_order(formulas: Mapping[str, Formula], defines: Mapping[str, Formula]) -> dict[str, Formula]:
    """The same formulas, each after those that it needs."""
    needs = {name: sorted(filter(formulas.__contains__, mentions(one, defines))) for name, one in formulas.items()}
    try:
        return {name: formulas[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        loop = error.args[1][::-1]
        raise RuleError(f"these depend on each other: {' → '.join(loop)}", formulas[loop[0]].key) from None


class NameCheck:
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
