"""Which weapon a fighter uses, and on whom it may."""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.compiler.fight.choices import pick_weapon, tests_of
from trepsim.compiler.fight.costs import Price, can_pay, price_of
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.ir.value import Value, any_of
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Name
from trepsim.rules.schema import Weapon

Candidates = Mapping[Fighter, Value]  # each with the mask of the fights where it is one


@dataclass(frozen=True, eq=False)
class Use:
    """A weapon, who may use it, the fights in which it is the one used, and whom it may be used on."""

    name: str
    weapon: Weapon
    carriers: Who
    mask: Value
    candidates: Candidates
    price: Price

    def own(self, scope: Scope) -> Scope:
        """The scope of the weapon's own formulas, which need look up nobody's numbers but its carriers'."""
        return scope.of(self.carriers).when(self.mask)


def choose_weapon(scope: Scope, free: FreeAction | None) -> list[Use]:
    """Each fighter takes its first weapon that it can pay for and that has a candidate."""
    game, stage = scope.game, scope.stage
    kits = [(kit, who.mask & ~scope.is_free) for kit, who in scope.me.grouped(lambda f: game.kit(f.sheet)).items()]
    kits += [((name,), who.mask) for name, who in (free.weapons if free else {}).items()]
    options = {}
    for name in dict.fromkeys(name for kit, _ in kits for name in kit):
        carriers = scope.me.those(lambda fighter, name=name: name in stage.needs(fighter).weapons)  # type: ignore[misc]
        options[name] = _option(scope.of(carriers).when(carriers.mask), name, free)
    used = dict.fromkeys(options, scope.graph.value(0))
    for kit, undecided in kits:
        for name, is_usable in pick_weapon(scope.when(undecided), {name: options[name].mask for name in kit}).items():
            used[name] |= undecided & is_usable
            undecided = undecided > used[name]
    uses = [Use(o.name, o.weapon, o.carriers, used[o.name], o.candidates, o.price) for o in options.values()]
    return [use for use in uses if use.mask.high and any(is_one.high for is_one in use.candidates.values())]


def may_have_a_weapon(scope: Scope) -> Value:
    """Whether it is worth trying another action: a quick look, which asks nothing of the candidates."""
    game, found = scope.game, scope.graph.value(0)
    for name in dict.fromkeys(name for fighter in scope.me.masks for name in game.kit(fighter.sheet)):
        own, weapon = scope.among(lambda f, name=name: name in game.kit(f.sheet)), game.weapons[name]  # type: ignore[misc]
        found |= own.mask & _is_allowed(own, weapon) & can_pay(own, price_of(own, game.cost_of(weapon)))
    return found


def _option(scope: Scope, name: str, free: FreeAction | None) -> Use:
    """Its mask is the fights in which it could be used."""
    weapon, free = scope.game.weapons[name], free if free and name in free.weapons else None
    price = price_of(scope.when(~scope.is_free), scope.game.cost_of(weapon))
    usable = (can_pay(scope, price) | (scope.is_free if free else 0)) & _is_allowed(scope, weapon)
    tests = [test for test in tests_of(scope, weapon) if _varies_by_candidate(scope, test)]

    def candidate(other: Fighter) -> Value:
        if weapon.at == "self" and len(scope.me.masks) > 1:
            is_one = scope.me.masks.get(other, scope.graph.value(0))
        else:
            is_one = scope.me.pick(lambda fighter: int(fighter.reaches(other, weapon.at)))
        if is_one.high:
            is_one &= other.present if weapon.fallen else other.standing
        if free and is_one.high:
            is_one &= (free.only <= 0) | free.only.equals(other.number)
        for test in tests:
            is_one &= scope.when(usable & is_one).at(other)(test) if is_one.high else 0
        return is_one

    candidates = {other: candidate(other) for other in scope.stage.fighters}
    if tests or free:  # otherwise there is one, since a fighter acts only while it and a foe stand
        usable &= any_of(candidates.values())
    return Use(name, weapon, scope.me, usable, candidates, price)


def _is_allowed(scope: Scope, weapon: Weapon) -> Value:
    """By those of `when` and `want` that are the same for every candidate."""
    allowed = scope.graph.value(1)
    for test in tests_of(scope, weapon):
        if not _varies_by_candidate(scope, test):
            allowed &= scope.when(allowed)(test)
    return allowed


def _varies_by_candidate(scope: Scope, test: Formula) -> bool:
    nodes = scope.stage.nodes_of(test)
    return any(isinstance(node, Dice) or (isinstance(node, Name) and "target" in node.owner) for node in nodes)
