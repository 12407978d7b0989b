"""Free actions: an effect grants one, it waits for the next check, and then it is the fight's next action.

A fighter keeps `free.weapon`, which counts from 1 in `Stage.granted` and is 0 if none waits, and `free.only`.
The fight keeps `free.due`: whether a check has come since a waiting one was granted.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.compiler.fight.serials import FREE_ACTIONS, next_serial
from trepsim.compiler.ir.value import Operand, Value, any_of, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope

# What `free.only` holds, where it isn't the key of the only candidate.
ANYONE = 0
DYING = -1


@dataclass(frozen=True)
class FreeAction:
    weapons: Mapping[str, Who]  # with whoever uses each
    only: Value  # the key of its only candidate, if above 0


def can_be_granted(scope: Scope) -> Value:
    return scope.me["is.standing"] & ~scope.me["free.weapon"] & ~scope.is_free & ~scope.is_stunned()


def grant(scope: Scope, weapon: str, on: str) -> None:
    only: Operand = DYING if on == "fall" else ANYONE
    if scope.is_reaction:
        only = scope.target.key
    who = scope.me.those(lambda fighter: weapon in scope.stage.needs(fighter).granted)
    who.write("free.weapon", 1 + scope.stage.granted.index(weapon), scope.mask)
    who.write("free.only", only, scope.mask)


def release_free_actions(scope: Scope) -> None:
    if scope.stage.granted:
        any_waits = any_of(fighter["free.weapon"].as_mask() for fighter in scope.stage.fighters)
        scope.stage.state["free.due"].write(any_waits, scope.mask)


def with_free_action(own: Scope) -> tuple[Scope, FreeAction]:
    """An ordinary action in some fights, joined by the first free action that is due in the others."""
    due = own.stage.state["free.due"].read()
    owner = _first_waiting(own, due)
    free = own.but(mask=due).of(owner)
    weapon = owner["free.weapon"]
    only = owner["free.only"]
    serial = -next_serial(free, FREE_ACTIONS)
    owner.write("free.weapon", 0)
    owner.write("free.only", 0)
    release_free_actions(free)

    is_taken = due & (only.equals(DYING) | free.still_fighting().mask) & ~free.is_stunned()
    users = _users_by_weapon(free, weapon)
    me = _either(own, due, owner)
    both = own.but(mask=own.mask | is_taken, me=me, serial=select(due, serial, own.serial), is_free=due)
    return both.knowing({"action": ~due * own.names["action"]}), FreeAction(users, due * only)


def _first_waiting(scope: Scope, due: Value) -> Who:
    """The first listed who has a free action waiting, in the fights where one is due."""
    masks: dict[Fighter, Value] = {}
    unclaimed = due
    for fighter in scope.stage.fighters:
        if scope.stage.needs(fighter).granted:
            masks[fighter] = unclaimed & fighter["free.weapon"]
            unclaimed &= ~masks[fighter]
    return Who(masks, Who.among(scope.graph, masks).key)


def _users_by_weapon(free: Scope, weapon: Value) -> dict[str, Who]:
    stage = free.stage
    users = {}
    for number, name in enumerate(stage.granted, 1):
        able = [fighter for fighter in free.me.masks if name in stage.needs(fighter).granted]
        users[name] = Who({fighter: free.me.masks[fighter] & weapon.equals(number) for fighter in able}, free.me.key)
    return users


def _either(own: Scope, due: Value, owner: Who) -> Who:
    """The free action's owner where one is due, and elsewhere the fighter whose turn it is."""
    masks = {f: select(due, owner.masks.get(f, 0), own.me.masks.get(f, 0)) for f in own.stage.fighters}
    possible = {fighter: mask for fighter, mask in masks.items() if mask.high}
    return Who(possible, select(due, owner.key, own.me.key))
