"""Free actions: an effect grants one, it waits for the next check, and then it is the fight's next action."""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.compiler.fight.serials import next_serial
from trepsim.compiler.ir.value import Value, any_of, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope

ANYONE, DYING = 0, -1  # in place of the number of its only candidate


@dataclass(frozen=True)
class FreeAction:
    weapons: Mapping[str, Who]  # with whoever uses each
    only: Value  # the number of its only candidate, if above 0


def can_be_granted(scope: Scope) -> Value:
    return scope.me["is.standing"] & ~scope.me["free.weapon"] & ~scope.is_free & ~scope.is_stunned()


def grant(scope: Scope, weapon: str, on: str) -> None:
    who = scope.me.those(lambda fighter: weapon in scope.stage.needs(fighter).granted)
    who.write("free.weapon", 1 + scope.stage.granted.index(weapon), scope.mask)
    who.write("free.only", scope.target.key if scope.is_reaction else DYING if on == "fall" else ANYONE, scope.mask)


def release_free_actions(scope: Scope) -> None:
    if scope.stage.granted:
        waiting = any_of(fighter["free.weapon"].differs(0) for fighter in scope.stage.fighters)
        scope.stage.shared["free.due"].write(waiting, scope.mask)


def with_free_action(own: Scope) -> tuple[Scope, FreeAction]:
    """An ordinary action in some fights, joined by the first free action that is due in the others."""
    stage, graph = own.stage, own.graph
    due = unclaimed = stage.shared["free.due"].read()
    first: dict[Fighter, Value] = {}
    for fighter in (fighter for fighter in stage.fighters if stage.needs(fighter).granted):
        first[fighter] = unclaimed & fighter["free.weapon"]
        unclaimed &= ~first[fighter]
    owner = Who(first, Who.among(graph, first).key)
    free = own.but(mask=due).of(owner)
    weapon, only, serial = owner["free.weapon"], owner["free.only"], -next_serial(free, "round.free_actions")
    owner.write("free.weapon", 0)
    owner.write("free.only", 0)
    release_free_actions(free)

    is_taken = due & (only.equals(DYING) | free.still_fighting().mask) & ~free.is_stunned()
    users = {
        name: Who({f: first[f] & weapon.equals(n) for f in first if name in stage.needs(f).granted}, owner.key)
        for n, name in enumerate(stage.granted, 1)
    }
    masks = {f: select(due, first.get(f, 0), own.me.masks.get(f, 0)) for f in stage.fighters}
    me = Who({fighter: mask for fighter, mask in masks.items() if mask.high}, select(due, owner.key, own.me.key))
    both = own.but(mask=own.mask | is_taken, me=me, serial=select(due, serial, own.serial), is_free=due)
    return both.knowing({"action": ~due * own.names["action"]}), FreeAction(users, due * only)
