"""Which weapon a fighter uses, and on whom it may."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from trepsim.compiler.fight.choices import pick_weapon, tests_of
from trepsim.compiler.fight.costs import Price, can_pay, price_of
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.ir.value import Value, any_of
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Name
from trepsim.rules.schema import Weapon


@dataclass(frozen=True, eq=False)
class Use:
    """A weapon, who may use it, and the fights in which it is the one used."""

    name: str
    weapon: Weapon
    carriers: Who
    mask: Value
    price: Price
    reaches: Mapping[Fighter, Value]  # a candidate is on the right side,
    suits: Mapping[Fighter, Value]  # and fit to be a target

    @property
    def has_many_targets(self) -> bool:
        return self.weapon.targets.text != "1" and len(self.reaches) > 1

    def own(self, scope: Scope) -> Scope:
        """The scope of the weapon's own formulas, which need look up only its carriers and those it can reach."""
        return scope.but(me=self.carriers, target=scope.target.those(self.reaches.__contains__)).when(self.mask)


def users_of(scope: Scope, uses: list[Use]) -> Who:
    return scope.me.those(lambda fighter: any(fighter in use.carriers.masks for use in uses))


def choose_weapon(scope: Scope, free: FreeAction | None) -> list[Use]:
    """Each fighter takes its first weapon that it can pay for and that has a candidate."""
    game, stage = scope.game, scope.stage
    masks: dict[tuple[str, ...], list[Value]] = {}
    for fighter, is_it in scope.me.masks.items():
        for has_it, kit in scope.picked_by(*game.kits(fighter.sheet)):
            masks.setdefault(kit, []).append(is_it & has_it)
    kits = [(kit, any_of(some) & ~scope.is_free) for kit, some in masks.items()]
    kits += [((name,), who.mask) for name, who in (free.weapons if free else {}).items()]
    options = {}
    for name in dict.fromkeys(name for kit, _ in kits for name in kit):
        carriers = scope.me.those({f for f in scope.me.masks if name in stage.needs(f).weapons}.__contains__)
        options[name] = _option(scope.of(carriers).when(carriers.mask), name, free)
    used = dict.fromkeys(options, scope.graph.value(0))
    for kit, undecided in kits:
        for name, is_usable in pick_weapon(scope.when(undecided), {name: options[name].mask for name in kit}).items():
            used[name] |= undecided & is_usable
            undecided = undecided > used[name]
    return [replace(use, mask=used[name]) for name, use in options.items() if used[name].high and use.reaches]


def may_have_a_weapon(scope: Scope) -> Value:
    """Whether it is worth trying another action. This quick look rolls no dice and asks nothing of the candidates."""
    game, found = scope.game, scope.graph.value(0)
    kits = {fighter: game.kit(fighter.sheet) for fighter in scope.me.masks}
    for name in dict.fromkeys(name for kit in kits.values() for name in kit):
        weapon, own = game.weapons[name], scope.among({f for f, kit in kits.items() if name in kit}.__contains__)
        certain = [test for test in _tests_of_user(own, weapon) if not own.stage.may_roll(test)]
        found |= own.mask & _passes(own, certain) & can_pay(own, price_of(own, game.cost_of(weapon)))
    return found


def _option(scope: Scope, name: str, free: FreeAction | None) -> Use:
    """Its mask is the fights in which it could be used."""
    weapon, free = scope.game.weapons[name], free if free and name in free.weapons else None
    price = price_of(scope.when(~scope.is_free), scope.game.cost_of(weapon))
    usable = (can_pay(scope, price) | (scope.is_free if free else 0)) & _passes(scope, _tests_of_user(scope, weapon))
    tests = [test for test in tests_of(scope, weapon) if _reads_target(scope, test)]

    sides = {side: scope.me.pick(partial(_reaches, weapon, side)) for side in "ab"}
    reaches, suits = {}, {}
    for other in scope.stage.fighters:
        is_reached = sides[other.side]
        if weapon.at == "self":
            is_reached = scope.me.masks.get(other, scope.graph.value(0))
        is_fit = (other.present if weapon.fallen else other.standing) if is_reached.high else is_reached
        if free and is_fit.high:
            is_fit &= (free.only <= 0) | free.only.equals(other.key)
        for test in tests:
            is_fit &= scope.when(usable & is_reached & is_fit).at(other)(test) if is_fit.high else 0
        if is_fit.high:
            reaches[other], suits[other] = is_reached, is_fit
    if tests or free:  # otherwise there is a candidate, since a fighter acts only while it and a foe stand
        usable &= any_of([scope.graph.value(0), *(reaches[other] & suits[other] for other in reaches)])
    return Use(name, weapon, scope.me, usable, price, reaches, suits)


def _reaches(weapon: Weapon, side: str, user: Fighter) -> int:
    return int((user.side != side) == (weapon.at == "foes"))


def _tests_of_user(scope: Scope, weapon: Weapon) -> list[Formula]:
    """Those of `when` and `want` that don't read the target, and so are worked out once for all candidates."""
    return [test for test in tests_of(scope, weapon) if not _reads_target(scope, test)]


def _passes(scope: Scope, tests: list[Formula]) -> Value:
    passes = scope.graph.value(1)
    for test in tests:
        passes &= scope.when(passes)(test)
    return passes


def _reads_target(scope: Scope, test: Formula) -> bool:
    return any(isinstance(node, Name) and "target" in node.owner for node in scope.stage.nodes_of(test))
