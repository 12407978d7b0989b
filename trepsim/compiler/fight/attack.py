"""One attack, on one target."""

from collections.abc import Collection, Mapping
from functools import reduce

from trepsim.compiler.fight.effects import react, react_to_wounds, run_effects, run_weapon_effects
from trepsim.compiler.fight.harm import gets_through, inflict
from trepsim.compiler.fight.weapons import Use
from trepsim.compiler.ir.value import Operand, Value, any_of, choose
from trepsim.compiler.scope import Scope
from trepsim.compiler.view import Blow

Swings = Mapping[Use, Scope]  # the attack as it goes with each weapon, knowing that weapon's rolls


def attack(scope: Scope, once: Swings) -> None:
    """`once` has the weapons that may be in use, each with the rolls that it has already made."""
    game, blow = scope.game, Blow(scope.graph.value(0))
    scope = scope.but(blow=blow)
    swings, hits = {}, []
    for use, using in once.items():
        swing = scope.when(use.mask).but(names=using.names, handfuls=using.handfuls).rolling(game.rolls_of(use.weapon))
        hits.append((use.mask, hit := swing(use.weapon.hit or game.attack.hit)))
        swing.tell("attack", {"hit": hit}, weapon=use.name)
        swings[use] = use.own(swing)  # only now, so that weapons with the same rolls and hit share their steps
    blow.hit = choose(hits).differs(0)
    scope = scope.knowing_shared([(use.mask, swing) for use, swing in swings.items()])
    at_foes = {use: swing for use, swing in swings.items() if use.weapon.at == "foes"}
    hostile = scope.when(_uses_one_of(at_foes, swings))

    _run_all_effects(hostile, at_foes, "attack")
    amounts = _amounts(scope, swings)
    blow.taken = {
        kind: gets_through(scope.when(has), kind, amount, blow.hit) for kind, (has, amount) in amounts.items()
    }
    react(hostile, "attacked")
    _land(scope, swings, {kind: amount for kind, (_, amount) in amounts.items()})
    react_to_wounds(scope, blow.taken)
    _run_all_effects(hostile, swings, "hit", blow.hit)
    _run_all_effects(hostile, swings, "miss", ~blow.hit)


def _run_all_effects(hostile: Scope, swings: Swings, on: str, happened: Operand = 1) -> None:
    """The weapon's own, and then, if the attack is on a foe, its user's."""
    if on in hostile.stage.moments:
        for use, swing in swings.items():
            run_weapon_effects(swing.when(happened), use.weapon, on)
        run_effects(hostile.when(happened), on)


def _amounts(scope: Scope, swings: Swings) -> dict[str, tuple[Operand, Value]]:
    """For each type of damage: the fights whose blow has it, and the weapon's and the effects' amounts together."""
    blow = scope.blow
    amounts: dict[str, tuple[Operand, Value]] = {}
    for kind in dict.fromkeys(kind for use in swings for kind in use.weapon.damage):
        dealers = [use for use in swings if kind in use.weapon.damage]
        cases = [(use.mask, swings[use].when(blow.hit), use.weapon.damage[kind]) for use in dealers]
        amounts[kind] = _uses_one_of(dealers, swings), scope.one_of(cases, dice=f"weapons.damage.{kind}")
    for kind, (where, more) in blow.added.items():
        has, amount = amounts.get(kind, (0, scope.graph.value(0)))
        amounts[kind] = where | has, scope.when(blow.hit).held(amount * has + more, "effects")
    return amounts


def _land(scope: Scope, swings: Swings, amounts: Mapping[str, Value]) -> None:
    """Each weapon's types land in its own order, and then those that effects brought in the file's order."""
    blow, types = scope.blow, scope.game.damage.types
    is_stacked = scope.stage.stacks_poison and "poison" in blow.taken
    if len({types[kind].stats for kind in blow.taken}) == 1 and not is_stacked and not scope.stage.watch.story:
        total = reduce(lambda a, b: scope.held(a + b, "damage"), blow.taken.values())  # then their order can't matter
        inflict(scope, next(iter(blow.taken)), total, total)
    else:
        places: dict[tuple[int, str], list[Use]] = {}
        for use in swings:
            for place in enumerate(
                dict.fromkeys([*use.weapon.damage, *(kind for kind in types if _may_be_brought(scope, kind))])
            ):
                places.setdefault(place, []).append(use)
        for (_, kind), now in sorted(places.items()):
            if (taken := blow.taken.get(kind)) is not None:
                landing = scope.when(blow.hit & _uses_one_of(now, swings))
                is_alone = sum(kind == other for _, other in places) == 1
                inflict(landing, kind, taken * (1 if is_alone else _uses_one_of(now, swings)), amounts.get(kind, taken))
    scope.count("total.attacks", scope.graph.value(1))
    scope.count("total.hits", blow.hit)
    for taken in blow.taken.values():
        scope.count("total.damage", taken)
    scope.tell("landed", {"hit": blow.hit})


def _may_be_brought(scope: Scope, kind: str) -> bool:
    return any(kind in effect.damage or f"taken.{kind}" in effect.set for effect in scope.stage.effects)


def _uses_one_of(some: Collection[Use], among: Collection[Use]) -> Operand:
    """The mask of the fights that use one of some weapons, given that they use one of a longer list."""
    return 1 if len(some) == len(among) else any_of(use.mask for use in some) if some else 0
