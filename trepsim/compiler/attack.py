"""One attack: its rolls, whether it hits, its damage, and then its effects."""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.compiler.aim import Use
from trepsim.compiler.effects import run_attack_effects
from trepsim.compiler.harm import gets_through, inflict
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Operand, Value, any_of, choose
from trepsim.formulas.dependencies import in_order


@dataclass(frozen=True)
class Swing:
    """An attack as it goes with one weapon."""

    use: Use
    scope: Scope  # which knows its rolls
    hit: Value
    amounts: Mapping[str, Value]  # by type of damage


def attack(scope: Scope, uses: list[Use]) -> None:
    swings = [_swing(scope.when(use.mask), use) for use in uses]
    hit = choose((swing.use.mask, swing.hit) for swing in swings)
    taken = _deal_damage(scope, swings, hit)
    if scope.stage.watch.table:
        _keep_count(scope, hit, taken)

    aftermath = {f"taken.{kind}": damage for kind, damage in taken.items()}
    for swing in swings:
        run_attack_effects(swing.scope.knowing(aftermath), swing.use.weapon.effects, swing.hit)
    shared = [name for name in swings[0].scope.names if all(name in swing.scope.names for swing in swings)]
    rolls = {name: choose((swing.use.mask, swing.scope.names[name]) for swing in swings) for name in shared}
    run_attack_effects(scope.knowing(rolls | aftermath), scope.stage.game.effects, hit)


def _swing(scope: Scope, use: Use) -> Swing:
    game, weapon = scope.stage.game, use.weapon
    for name, formula in in_order(game.rolls_of(weapon), game.define).items():
        scope = scope.knowing({name: scope(formula)})
        scope.tell("roll", {"value": scope.names[name]}, name=name)
    hit = scope(weapon.hit or game.attack.hit)
    scope.tell("attack", {"hit": hit}, weapon=use.name)
    scope = use.own(scope)  # only now, so that weapons with the same rolls and hit share their steps
    return Swing(use, scope, hit, {kind: scope.when(hit)(formula) for kind, formula in weapon.damage.items()})


def _deal_damage(scope: Scope, swings: list[Swing], hit: Value) -> dict[str, Value]:
    """Work out what gets through of every type, and then wound. Gives what got through."""
    dealers = {kind: [s for s in swings if kind in s.amounts] for swing in swings for kind in swing.amounts}
    amounts, taken = {}, {}
    for kind, some in dealers.items():
        amounts[kind] = choose((swing.use.mask, swing.amounts[kind]) for swing in some)
        taken[kind] = gets_through(scope.when(_used(some, swings)), kind, amounts[kind], hit)
    # Each weapon applies its types in its own order: so all first types, then all second types, and so on.
    turns: dict[tuple[int, str], list[Swing]] = {}
    for swing in swings:
        for turn in enumerate(swing.amounts):
            turns.setdefault(turn, []).append(swing)
    for (_, kind), now in sorted(turns.items()):
        inflict(scope.when(hit & _used(now, swings)), kind, taken[kind] * _used(now, dealers[kind]), amounts[kind])
    return taken


def _used(some: list[Swing], among: list[Swing]) -> Operand:
    """The mask of the fights that use one of some weapons, given that they use one of a longer list."""
    return 1 if len(some) == len(among) else any_of(swing.use.mask for swing in some)


def _keep_count(scope: Scope, hit: Value, taken: Mapping[str, Value]) -> None:
    gains = [("attacks", scope.mask), ("hits", scope.mask & hit), *(("damage", d) for d in taken.values())]
    for name, gain in gains:
        scope.me.write(f"count.{name}", scope.held(scope.me[f"count.{name}"] + gain, "weapons"))
