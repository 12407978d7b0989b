"""Effects: whose run, in which order, and what one does."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import NamedTuple

from trepsim.compiler.fight.choices import take_or_leave, tests_of
from trepsim.compiler.fight.costs import Payment, can_pay, pay, payment_for, shown_after_paying
from trepsim.compiler.fight.free_actions import can_be_granted, grant
from trepsim.compiler.fight.harm import gets_through, inflict
from trepsim.compiler.fight.marks import mark_effect
from trepsim.compiler.fight.serials import ALLIES_ATTACKED, next_serial
from trepsim.compiler.fight.setting import add_to_blow, change_blow, set_number, split_key
from trepsim.compiler.ir.value import Operand, Value, any_of
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.view import Blow
from trepsim.rules import schema
from trepsim.rules.moments import MOMENTS
from trepsim.rules.schema import Effect, Weapon


class Hurt(NamedTuple):
    """One entry of an effect's `hurt`, before it lands."""

    whose: str  # the prefix of its key, which is empty for the effect's owner
    aimed: Scope
    kind: str
    amount: Value
    taken: Value


def run_for_all(scope: Scope, on: str) -> None:
    if on in scope.stage.moments:
        for own in scope.each(lambda fighter: fighter.present):
            run_effects(own, on)


def run_weapon_effects(scope: Scope, weapon: Weapon, on: str) -> None:
    for name, effect in _at(on, weapon.all_effects).items():
        _try(scope, name, effect)


def run_effects(scope: Scope, on: str) -> None:
    """A fighter's traits' in its own order, then its conditions', then the file's."""
    game = scope.game
    if on not in scope.stage.moments:
        return
    for trait, holders in _traits_in_order(scope, on):
        for name, effect in _at(on, game.traits[trait].effects).items():
            own = scope.among(holders)
            _try(own.when(own.me.pick(holders.__getitem__)), name, effect)
    for title, condition in game.conditions.items():
        for name, effect in _at(on, condition.effects).items():
            _try(scope.having(title), name, effect, condition=title)
    for name, effect in _at(on, game.effects).items():
        _try(scope, name, effect)


def react(scope: Scope, on: str) -> None:
    """The target's effects, in answer to this fighter."""
    run_effects(scope.but(pinned=scope.occasion, me=scope.target, target=scope.me, ally=None, is_reaction=True), on)


def let_allies_react(scope: Scope) -> None:
    """The `ally_attacked` effects of the others who stand on the target's side."""

    def is_beside_target(fighter: Fighter) -> Operand:
        if not scope.stage.needs(fighter).has_effects_at("ally_attacked"):
            return 0
        is_its_ally = scope.target.pick(lambda target: int(target.side == fighter.side and target is not fighter))
        return fighter.standing & is_its_ally

    if "ally_attacked" in scope.stage.moments:
        for own in scope.each(is_beside_target):
            occasion = own.me.key, scope.me.key, next_serial(own, ALLIES_ATTACKED)
            run_effects(own.but(pinned=occasion, target=scope.me, ally=scope.target, is_reaction=True), "ally_attacked")


def react_to_wounds(scope: Scope, taken: dict[str, Value]) -> None:
    if "wounded" in scope.stage.moments and taken:
        is_wounded = any_of(taken.values()) & scope.target.pick(lambda victim: victim.present)
        react(scope.when(is_wounded).but(blow=Blow(scope.blow.hit, taken)), "wounded")


def _at(on: str, effects: Mapping[str, Effect]) -> dict[str, Effect]:
    return {name: effect for name, effect in effects.items() if effect.on == on}


def _traits_in_order(scope: Scope, on: str) -> list[tuple[str, dict[Fighter, Operand]]]:
    """Everyone's first trait with such effects, then everyone's second, and so on.

    Each comes with those who may have it in that place, and whether they do.
    """
    active = {name for name, trait in scope.game.traits.items() if _at(on, trait.effects)}

    def active_traits(sheet: schema.Fighter) -> tuple[str, ...]:
        return tuple(trait for trait in sheet.traits if trait in active)

    holders: dict[tuple[int, str], dict[Fighter, Operand]] = {}
    for fighter in scope.me.masks:
        for traits, has_them in fighter.kinds_by(active_traits).items():
            for place, trait in enumerate(traits):
                found = holders.setdefault((place, trait), {})
                found[fighter] = scope.graph.value(has_them) | found.get(fighter, 0)
    return [(trait, holders[place, trait]) for place, trait in sorted(holders)]


def _try(scope: Scope, name: str, effect: Effect, condition: str = "") -> None:
    """Run an effect in the fights where it may run, is wanted and can be paid for. `condition` holds it, if any."""
    if effect.use is not None:
        scope = scope.when(can_be_granted(scope))
    if not scope.mask.high:
        return
    scope.tell("try")
    wanted = scope.rolling(effect.rolls)
    for test in tests_of(scope, effect):
        wanted = wanted.when(wanted(test))
    payment = payment_for(wanted, effect.cost)
    running = take_or_leave(wanted.when(can_pay(wanted, payment)), name, effect)
    scope.when(~running.mask).tell("no effect", name=name, effect=effect)
    if running.mask.high:
        may_change_blow = bool(MOMENTS[effect.on].changes)  # steps that do can't be skipped
        with scope.graph.provided(running.mask) if effect.hurt and not may_change_blow else nullcontext():
            _run(running, name, effect, payment, condition)


def _run(scope: Scope, name: str, effect: Effect, payment: Payment, condition: str) -> None:
    """Work out every value, pay, set, and then hurt."""
    values = {key: scope(formula) for key, formula in effect.set.items()}
    damage = {kind: scope.damage(formula) for kind, formula in effect.damage.items()}
    hurts = {key: scope(formula) for key, formula in effect.hurt.items()}
    mark_effect(scope, effect, values)
    pay(scope, payment)
    for key, value in values.items():
        set_number(scope, key, value)
    add_to_blow(scope, damage)
    change_blow(scope, values)

    shown = {"hit": scope.blow.hit, **shown_after_paying(scope, payment)}
    shown |= {f"added.{kind}": amount for kind, amount in damage.items()}
    shown |= {key: scope.blow.taken[key.removeprefix("taken.")] for key in values if key.startswith("taken.")}
    scope.tell_change("effect", shown, name=name, effect=effect)

    if hurts:
        _hurt(scope, effect, hurts, condition)
    if effect.use is not None:
        grant(scope, effect.use, effect.on)


def _hurt(scope: Scope, effect: Effect, amounts: Mapping[str, Value], condition: str) -> None:
    """It is damage like any other, with the effect's owner as the attacker."""
    hurts = []
    for key, amount in amounts.items():
        whose, victim, kind = split_key(scope, key)
        aimed = scope.arising(effect.hurt[key].key).at(victim)
        hurts.append(Hurt(whose, aimed, kind, amount, gets_through(aimed, kind, amount)))
    for hurt in hurts:
        inflict(hurt.aimed, hurt.kind, hurt.taken, hurt.amount, condition)
        if hurt.whose:
            hurt.aimed.count("total.damage", scope.me.is_foe_of(hurt.aimed.target) * hurt.taken)
    if effect.on != "wounded" and "wounded" in scope.stage.moments:
        _react_to_hurts(scope, hurts, key=next(iter(effect.hurt.values())).key)


def _react_to_hurts(scope: Scope, hurts: list[Hurt], key: str) -> None:
    """Each victim is wounded once, the effect's owner first. `key` tells the dice of this from any other wound's."""
    own = {hurt.kind: hurt.taken for hurt in hurts if not hurt.whose}
    allys = {hurt.kind: hurt.taken for hurt in hurts if hurt.aimed.target is scope.ally}
    theirs = {hurt.kind: hurt.taken for hurt in hurts if hurt.whose and hurt.aimed.target is not scope.ally}
    if own and theirs:  # the two may be one fighter
        is_same = scope.me.key.equals(scope.target.key)
        for kind, taken in theirs.items():
            own[kind] = scope.held(own.get(kind, 0) + is_same * taken, "effects")
            theirs[kind] = ~is_same * taken
    react_to_wounds(scope.arising(f"{key}/own").at(scope.me), own)
    react_to_wounds(scope.arising(f"{key}/other"), theirs)
    if scope.ally:
        react_to_wounds(scope.arising(f"{key}/ally").at(scope.ally), allys)
