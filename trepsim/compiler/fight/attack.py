"""One attack, on one target."""

from collections.abc import Collection, Iterable, Mapping

from trepsim.compiler.fight.effects import let_allies_react, react, react_to_wounds, run_effects, run_weapon_effects
from trepsim.compiler.fight.harm import gets_through, inflict
from trepsim.compiler.fight.weapons import Use
from trepsim.compiler.ir.value import Operand, Value, any_of, choose
from trepsim.compiler.scope import DAMAGE_DICE, Alternative, Scope
from trepsim.compiler.view import Blow, Dealt
from trepsim.rules.as_written import multiplies_dice
from trepsim.rules.schema import Game, Weapon

Swings = Mapping[Use, Scope]  # the attack as it goes with each weapon, knowing that weapon's rolls


def attack(scope: Scope, once: Swings) -> None:
    """`once` has the weapons that may be in use, each with the rolls that it has already made."""
    blow = Blow(scope.graph.value(0))
    scope = scope.but(blow=blow)
    swings = _roll_to_hit(scope, once)
    scope = scope.knowing_common_rolls([(use.mask, swing) for use, swing in swings.items()])
    at_foes = {use: swing for use, swing in swings.items() if use.weapon.at == "foes"}
    hostile = scope.when(_uses_one_of(at_foes, swings))

    _run_attackers_effects(hostile, at_foes, "attack")
    dealt = _roll_damage(scope, swings)
    for kind, damage in dealt.items():
        blow.taken[kind] = gets_through(scope.when(damage.where), kind, damage.amount, blow.hit)
    react(hostile, "attacked")
    let_allies_react(hostile)
    _land(scope, swings, dealt)
    _record(scope)
    react_to_wounds(scope, blow.taken)
    _run_attackers_effects(hostile, swings, "hit", blow.hit)
    _run_attackers_effects(hostile, swings, "miss", ~blow.hit)


def _roll_to_hit(scope: Scope, once: Swings) -> Swings:
    """Make each weapon's rolls, and note in the blow whether it hits."""
    game = scope.game
    swings: dict[Use, Scope] = {}
    hits: dict[Use, Value] = {}
    for alike in _rolling_alike(game, once):
        weapon = alike[0].weapon
        using = once[alike[0]]
        rolled = scope.when(any_of(use.mask for use in alike)).but(names=using.names, handfuls=using.handfuls)
        rolled = rolled.rolling(game.rolls_of(weapon))
        hit = rolled(weapon.hit or game.attack.hit)
        rolled = _with_damage_dice(rolled, weapon)
        for use in alike:
            hits[use] = hit
            swings[use] = use.own(rolled.but(mask=scope.mask))
            rolled.but(mask=swings[use].mask).tell("attack", {"hit": hit}, weapon=use.name)
    scope.blow.hit = choose((use.mask, hit) for use, hit in hits.items()).as_mask()
    return {use: swings[use] for use in once}


def _rolling_alike(game: Game, uses: Iterable[Use]) -> Iterable[list[Use]]:
    """Weapons with no rolls and no `hit` of their own make the file's together."""
    groups: dict[Use | bool, list[Use]] = {}
    for use in uses:
        weapon = use.weapon
        has_own = weapon.once or weapon.rolls or weapon.hit
        groups.setdefault(use if has_own else multiplies_dice(game, weapon), []).append(use)
    return groups.values()


def _with_damage_dice(swing: Scope, weapon: Weapon) -> Scope:
    game = swing.game
    if "damage_dice" not in game.attack.model_fields_set:
        return swing
    times = swing(game.attack.damage_dice).max(0) if multiplies_dice(game, weapon) else swing.graph.value(1)
    return swing.knowing({DAMAGE_DICE: times})


def _run_attackers_effects(hostile: Scope, swings: Swings, on: str, happened: Operand = 1) -> None:
    """The weapon's own, and then, if the attack is on a foe, its user's."""
    if on in hostile.stage.moments:
        for use, swing in swings.items():
            run_weapon_effects(swing.when(happened), use.weapon, on)
        run_effects(hostile.when(happened), on)


def _roll_damage(scope: Scope, swings: Swings) -> dict[str, Dealt]:
    """For each type of damage, the weapon's amount and the effects' together."""
    blow = scope.blow
    zero = scope.graph.value(0)
    dealt: dict[str, Dealt] = {}
    for kind in dict.fromkeys(kind for use in swings for kind in use.weapon.damage):
        dealers = [use for use in swings if kind in use.weapon.damage]
        formulas = [Alternative(use.mask, swings[use].when(blow.hit), use.weapon.damage[kind]) for use in dealers]
        where = scope.graph.value(_uses_one_of(dealers, swings))
        dealt[kind] = Dealt(where, scope.damage_by_one_of(formulas, dice=f"weapons.damage.{kind}"))
    for kind, added in blow.added.items():
        own = dealt.get(kind, Dealt(zero, zero))
        where = added.where | own.where
        dealt[kind] = Dealt(where, scope.when(blow.hit).held(own.amount * own.where + added.amount, "effects"))
    return dealt


def _land(scope: Scope, swings: Swings, dealt: Mapping[str, Dealt]) -> None:
    """Each weapon's types land in its own order, and then those that effects brought in the file's order."""
    blow = scope.blow
    if _can_land_at_once(scope):
        total, *others = blow.taken.values()
        for taken in others:
            total = scope.held(total + taken, "damage")
        inflict(scope, next(iter(blow.taken)), total, total)
        return
    landings = _landings(scope, swings)
    for (_, kind), uses in sorted(landings.items()):
        if kind not in blow.taken:
            continue
        is_now = _uses_one_of(uses, swings)
        landing = scope.when(blow.hit & is_now)
        lands_only_now = sum(kind == other for _, other in landings) == 1
        taken = blow.taken[kind] if lands_only_now else blow.taken[kind] * is_now
        amount = dealt[kind].amount * dealt[kind].where if kind in dealt else blow.taken[kind]
        inflict(landing, kind, taken, amount)


def _can_land_at_once(scope: Scope) -> bool:
    """Whether the order of the blow's types can't matter, since all go to the same stats and nobody is watching."""
    kinds = scope.blow.taken
    is_stacked = scope.stage.stacks_poison and "poison" in kinds
    routes = {scope.game.damage.types[kind].stats for kind in kinds}
    return len(routes) == 1 and not is_stacked and not scope.stage.watch.story


def _landings(scope: Scope, swings: Swings) -> dict[tuple[int, str], list[Use]]:
    """For each place in the order and type of damage, the weapons with which that type lands in that place."""
    brought = [kind for kind in scope.game.damage.types if _may_be_brought(scope, kind)]
    landings: dict[tuple[int, str], list[Use]] = {}
    for use in swings:
        for place, kind in enumerate(dict.fromkeys([*use.weapon.damage, *brought])):
            landings.setdefault((place, kind), []).append(use)
    return landings


def _may_be_brought(scope: Scope, kind: str) -> bool:
    return any(kind in effect.damage or f"taken.{kind}" in effect.set for effect in scope.stage.effects)


def _record(scope: Scope) -> None:
    scope.count("total.attacks", scope.graph.value(1))
    scope.count("total.hits", scope.blow.hit)
    for taken in scope.blow.taken.values():
        scope.count("total.damage", taken)
    scope.tell("landed", {"hit": scope.blow.hit})


def _uses_one_of(some: Collection[Use], among: Collection[Use]) -> Operand:
    """The mask of the fights that use one of some weapons, given that they use one of a longer list."""
    if len(some) == len(among):
        return 1
    return any_of(use.mask for use in some) if some else 0
