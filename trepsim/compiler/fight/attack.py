"""One attack, on one target."""

from collections.abc import Collection, Mapping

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
    _run_all_effects(scope, swings, "hit", blow.hit)
    _run_all_effects(scope, swings, "miss", ~blow.hit)


def _run_all_effects(scope: Scope, swings: Swings, on: str, happened: Operand = 1) -> None:
    if on in scope.stage.moments:
        for use, swing in swings.items():
            run_weapon_effects(swing.when(happened), use.weapon, on)
        run_effects(scope.when(happened), on)


def _amounts(scope: Scope, swings: Swings) -> dict[str, tuple[Operand, Value]]:
    """For each type of damage: the fights whose blow has it, and the weapon's and the effects' amounts together."""
    blow = scope.blow
    rolled = {use: {k: swing.when(blow.hit)(f) for k, f in use.weapon.damage.items()} for use, swing in swings.items()}
    amounts: dict[str, tuple[Operand, Value]] = {}
    for kind in dict.fromkeys(kind for own in rolled.values() for kind in own):
        dealers = [use for use in swings if kind in rolled[use]]
        amounts[kind] = _uses_one_of(dealers, swings), choose((use.mask, rolled[use][kind]) for use in dealers)
    for kind, (where, more) in blow.added.items():
        has, amount = amounts.get(kind, (0, scope.graph.value(0)))
        amounts[kind] = where | has, scope.when(blow.hit).held(amount * has + more, "effects")
    return amounts


def _land(scope: Scope, swings: Swings, amounts: Mapping[str, Value]) -> None:
    """Each weapon's types land in its own order, and then those that effects brought in the file's order."""
    blow, effects = scope.blow, scope.stage.effects
    brought = {*blow.added, *(key[6:] for effect in effects for key in effect.set if key.startswith("taken."))}
    places: dict[tuple[int, str], list[Use]] = {}
    for use in swings:
        later = [(len(scope.game.damage.types) + n, k) for n, k in enumerate(scope.game.damage.types) if k in brought]
        for place in [*enumerate(use.weapon.damage), *(pair for pair in later if pair[1] not in use.weapon.damage)]:
            places.setdefault(place, []).append(use)
    for (_, kind), now in sorted(places.items()):
        if (taken := blow.taken.get(kind)) is not None:
            is_alone = sum(kind == other for _, other in places) == 1
            landing = scope.when(blow.hit & _uses_one_of(now, swings))
            inflict(landing, kind, taken if is_alone else taken * _uses_one_of(now, swings), amounts.get(kind, taken))
    scope.count("total.attacks", scope.graph.value(1))
    scope.count("total.hits", blow.hit)
    for taken in blow.taken.values():
        scope.count("total.damage", taken)
    scope.tell("landed", {"hit": blow.hit})


def _uses_one_of(some: Collection[Use], among: Collection[Use]) -> Operand:
    """The mask of the fights that use one of some weapons, given that they use one of a longer list."""
    return 1 if len(some) == len(among) else any_of(use.mask for use in some) if some else 0
