"""Which weapon a fighter uses, and on whom it may."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from trepsim.compiler.fight.choices import pick_weapon, tests_of
from trepsim.compiler.fight.costs import Payment, can_pay, payment_for
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.ir.value import Value, any_of
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.dependencies import has_dice
from trepsim.formulas.parse import Formula
from trepsim.rules.as_written import reads_target
from trepsim.rules.schema import Weapon


class Kit(NamedTuple):
    weapons: tuple[str, ...]  # in order of preference
    mask: Value  # the fights in which the fighter chooses from these


@dataclass(frozen=True, eq=False)
class Use:
    """A weapon, who may use it, and the fights in which it is the one used."""

    name: str
    weapon: Weapon
    carriers: Who
    mask: Value
    payment: Payment
    reaches: Mapping[Fighter, Value] = field(default_factory=dict)  # a candidate is on the right side,
    suits: Mapping[Fighter, Value] = field(default_factory=dict)  # and fit to be a target
    is_part: bool = False  # of a routine

    @property
    def is_possible(self) -> bool:
        return bool(self.mask.high and (self.reaches or self.weapon.routine))

    @property
    def has_many_targets(self) -> bool:
        return self.weapon.targets.text != "1" and len(self.reaches) > 1

    def own(self, scope: Scope) -> Scope:
        """The scope of the weapon's own formulas, which need look up only its carriers and those it can reach."""
        reached = scope.target.those(lambda fighter: fighter in self.reaches)
        return scope.of(self.carriers).at(reached).when(self.mask)


def users_of(scope: Scope, uses: list[Use]) -> Who:
    return scope.me.those(lambda fighter: any(fighter in use.carriers.masks for use in uses))


def choose_weapon(scope: Scope, free: FreeAction | None) -> list[Use]:
    """Each fighter takes its first weapon that it can pay for and that has a candidate."""
    kits = _kits(scope, free)
    names = dict.fromkeys(name for kit in kits for name in kit.weapons)
    options = {name: _option(_as_carriers(scope, name), name, free) for name in names}
    used = dict.fromkeys(options, scope.graph.value(0))
    for kit in kits:
        undecided = kit.mask
        usable = pick_weapon(scope.when(kit.mask), {name: options[name].mask for name in kit.weapons})
        for name, is_usable in usable.items():
            used[name] |= undecided & is_usable
            undecided = undecided > used[name]
    uses = [replace(use, mask=used[name]) for name, use in options.items()]
    return [use for use in uses if use.is_possible]


def choose_part(scope: Scope, name: str, is_next: Value) -> Use:
    """A part of a routine, in the fights where it is the next one and has a candidate."""
    own = _as_carriers(scope.when(is_next), name)
    use = _part(own, name, tests_of(own, scope.game.weapons[name]))
    return replace(use, mask=is_next & pick_weapon(own, {name: use.mask})[name])


def may_have_a_weapon(scope: Scope) -> Value:
    """Whether it is worth trying another action. This look ahead rolls no dice."""
    game = scope.game
    carriers: dict[str, list[Fighter]] = {}
    for fighter in scope.me.masks:
        for name in game.carried_by(fighter.sheets):
            carriers.setdefault(name, []).append(fighter)
    found = scope.graph.value(0)
    for name, fighters in carriers.items():
        weapon = game.weapons[name]
        own = scope.among(fighters)
        certain = _without_dice(own, tests_of(own, weapon))
        is_paid = can_pay(own, payment_for(own, game.cost_of(weapon)))
        is_allowed = is_paid & _passes(own, _of_user(own, certain))
        if _of_target(own, certain):
            use = Use(name, weapon, own.me, is_allowed, payment={})
            is_allowed = _with_candidates(own, use, _of_target(own, certain), only=None).mask
        found |= own.mask & is_allowed
    return found


def _kits(scope: Scope, free: FreeAction | None) -> list[Kit]:
    """Fighters with the same list of weapons choose together. A free action is a list of one."""
    masks: dict[tuple[str, ...], list[Value]] = {}
    for sheet, is_it in scope.me.sheets():
        param, alternatives = scope.game.kits(sheet)
        for has_it, weapons in scope.picked_by(param, alternatives):
            masks.setdefault(weapons, []).append(is_it & has_it)
    kits = [Kit(weapons, any_of(theirs) & ~scope.is_free) for weapons, theirs in masks.items()]
    if free:
        kits += [Kit((name,), who.mask) for name, who in free.weapons.items()]
    return kits


def _as_carriers(scope: Scope, name: str) -> Scope:
    carriers = scope.me.those(lambda fighter: name in scope.stage.needs(fighter).weapons)
    return scope.of(carriers).when(carriers.mask)


def _option(scope: Scope, name: str, free: FreeAction | None) -> Use:
    """A weapon, with the mask of the fights in which it could be used."""
    weapon = scope.game.weapons[name]
    only = free.only if free and name in free.weapons else None
    payment = payment_for(scope.when(~scope.is_free), scope.game.cost_of(weapon))
    is_paid = can_pay(scope, payment) | (scope.is_free if only else 0)
    tests = tests_of(scope, weapon)
    use = Use(name, weapon, scope.me, is_paid & _passes(scope, _of_user(scope, tests)), payment)
    if weapon.routine:
        return replace(use, mask=use.mask & _some_part_has_a_candidate(scope.when(use.mask), weapon))
    return _with_candidates(scope, use, _of_target(scope, tests), only)


def _part(scope: Scope, name: str, tests: Sequence[Formula]) -> Use:
    """A part of a routine, with the mask of the fights in which it has a candidate who passes some tests."""
    is_allowed = _passes(scope, _of_user(scope, tests))
    use = Use(name, scope.game.weapons[name], scope.me, is_allowed, payment={}, is_part=True)
    return _with_candidates(scope, use, _of_target(scope, tests), only=None)


def _some_part_has_a_candidate(scope: Scope, routine: Weapon) -> Value:
    """A part's test with dice is rolled only when that part's time comes, so here it is taken to pass."""
    found = scope.graph.value(0)
    for name in dict.fromkeys(routine.routine):
        found |= _part(scope, name, _without_dice(scope, tests_of(scope, scope.game.weapons[name]))).mask
    return found


def _with_candidates(scope: Scope, use: Use, tests: list[Formula], only: Value | None) -> Use:
    """The use with its candidates, in the fights where it has one. `only` is as a free action's."""
    weapon = use.weapon
    sides = {side: scope.me.pick(partial(_reaches, weapon, side)) for side in "ab"}
    reaches = {}
    suits = {}
    for other in scope.stage.fighters:
        is_reached = scope.me.masks.get(other) if weapon.at == "self" else sides[other.side]
        if not is_reached or not is_reached.high:
            continue
        is_fit = other.present if weapon.fallen else other.standing
        if only and is_fit.high:
            is_fit &= (only <= 0) | only.equals(other.key)
        for test in tests:
            if is_fit.high:
                is_fit &= scope.when(use.mask & is_reached & is_fit).at(other)(test)
        if is_fit.high:
            reaches[other] = is_reached
            suits[other] = is_fit
    is_usable = use.mask
    if tests or only:  # otherwise there is a candidate, since a fighter acts only while it and a foe stand
        is_usable &= scope.graph.any_of(reaches[other] & suits[other] for other in reaches)
    return replace(use, mask=is_usable, reaches=reaches, suits=suits)


def _reaches(weapon: Weapon, side: str, user: Fighter) -> int:
    is_foe = user.side != side
    return int(is_foe == (weapon.at == "foes"))


def _of_target(scope: Scope, tests: Sequence[Formula]) -> list[Formula]:
    """The tests that read the target, and so are worked out for each candidate."""
    return [test for test in tests if reads_target(test, scope.stage.written_out)]


def _of_user(scope: Scope, tests: Sequence[Formula]) -> list[Formula]:
    """The other tests, which are worked out once for all candidates."""
    return [test for test in tests if not reads_target(test, scope.stage.written_out)]


def _without_dice(scope: Scope, tests: Sequence[Formula]) -> list[Formula]:
    return [test for test in tests if not has_dice(test, scope.stage.written_out)]


def _passes(scope: Scope, tests: Sequence[Formula]) -> Value:
    passes = scope.graph.value(1)
    for test in tests:
        passes &= scope.when(passes)(test)
    return passes
