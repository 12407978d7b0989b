"""Whose totals harm counts in, when it comes later than the blow: from a condition, or from a poison stack.

The victim keeps the roster number of the foe to credit, or 0. It does so only if some foe's totals are asked for.
"""

from trepsim.compiler.ir.value import Value, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage

FOR_POISON = "poison.credit"


def for_condition(name: str) -> str:
    return f"credit.{name}"


def credits_kept(stage: Stage, victim: Fighter) -> list[str]:
    """The names under which this fighter remembers whom to credit."""
    if not _counted_foes(stage, victim.side):
        return []
    names = [FOR_POISON] if stage.stacks_poison else []
    for name, condition in stage.game.conditions.items():
        hurts = any(effect.hurt for effect in condition.effects.values())
        if hurts and name in stage.needs(victim).settable:
            names.append(for_condition(name))
    return names


def note_condition(scope: Scope, bearer: Who, name: str, value: Value) -> None:
    """Before a condition is set. A bearer who changes one that it already has leaves the credit where it was."""
    key = for_condition(name)
    keepers = bearer.keeping(key)
    if keepers.masks:
        is_own_change = scope.me.key.equals(bearer.key) & bearer[name]
        giver = scope.me.is_foe_of(bearer) * scope.me.number
        keepers.write(key, giver, scope.mask & (value > 0) & ~is_own_change)


def note_dose(scope: Scope, joins: Value, condition: str) -> None:
    """A whole stack counts for whoever gave its last dose. `condition` is the one that the dose comes from, if any."""
    keepers = scope.target.keeping(FOR_POISON)
    if keepers.masks:
        is_foe = scope.me.is_foe_of(scope.target)
        giver = select(is_foe, scope.me.number, scope.me.or_0(for_condition(condition)))
        keepers.write(FOR_POISON, giver, joins)


def give_credit(scope: Scope, key: str, damage: Value, lost: Value) -> None:
    """Count harm to this fighter, or to its friend, in the totals of the foe that it remembers under this key."""
    if not scope.me.keeping(key).masks:
        return
    credited = scope.me.or_0(key)
    sides = {fighter.side for fighter in scope.me.masks}
    for foe in _counted_foes(scope.stage, *sides):
        theirs = scope.of(foe).when(credited.equals(foe.number))
        theirs.count("total.damage", damage)
        theirs.count("total.wounds", lost)


def _counted_foes(stage: Stage, *sides: str) -> list[Fighter]:
    """The foes of any of these sides whose damage or wounds are counted."""
    foes = [fighter for fighter in stage.fighters if any(fighter.side != side for side in sides)]
    return [foe for foe in foes if {"total.damage", "total.wounds"} & {*stage.needs(foe).totals}]
