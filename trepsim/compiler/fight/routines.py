"""Routines: an action made of several weapons, which takes a pass of the program for each part.

The fight keeps `routine.part`, which counts from 1 in `Stage.parts` and is 0 unless a routine is under way. It also
keeps `turn.serial`, the number of actions and parts so far in this turn, which tells their dice apart.
In a game without routines, nothing here adds a step.
"""

from dataclasses import replace

from trepsim.compiler.fight.action import pay_for, record_use
from trepsim.compiler.fight.exhaustion import tire
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.fight.weapons import Use, choose_part, choose_weapon
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value, any_of, select
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage

PART = "routine.part"
SERIAL = "turn.serial"


def start_routine_counters(stage: Stage) -> None:
    if stage.parts:
        stage.state[PART] = Variable(stage.graph, 0, (0, len(stage.parts)))
        needs_serials = not stage.watch.outside_dice
        stage.state[SERIAL] = Variable(stage.graph, 0, (0, stage.graph.largest) if needs_serials else None)


def is_under_way(scope: Scope) -> Value:
    """The fights in which the next thing to do is a routine's part."""
    if not scope.stage.parts:
        return scope.graph.value(0)
    return scope.stage.state[PART].read().as_mask() > scope.is_free


def next_uses(scope: Scope, free: FreeAction | None) -> tuple[Scope, list[Use]]:
    """The weapon to use now, and the scope to use it in. It is freshly chosen, or else it is a routine's next part."""
    if not scope.stage.parts:
        return scope, choose_weapon(scope, free)
    is_choosing = ~is_under_way(scope)
    choosing = _with_next_serial(scope).when(is_choosing)
    chosen = [replace(use, mask=use.mask & is_choosing) for use in choose_weapon(choosing, free)]
    _begin(choosing, [use for use in chosen if use.weapon.routine])
    scope = _with_next_serial(scope)
    return scope, [use for use in chosen if not use.weapon.routine] + _parts(scope)


def move_on(scope: Scope) -> None:
    """After an action or a part. Fatigue rises with a routine's last."""
    stage = scope.stage
    if not stage.parts:
        return
    _spend_serial(scope.when(~scope.is_free))
    own = scope.when(is_under_way(scope))
    part = stage.state[PART].read()
    is_last = any_of(part.equals(number) for number, each in enumerate(stage.parts, 1) if each.is_last)
    tire(own.when(is_last))
    stage.state[PART].write(select(is_last, 0, (part + 1).min(len(stage.parts))), own.mask)


def end_routines(scope: Scope) -> None:
    """As a fighter's actions end. A routine that is cut short still tires it."""
    state = scope.stage.state
    if scope.stage.parts:
        tire(scope.when(is_under_way(scope)).but(serial=state[SERIAL].read()))
        state[PART].write(0, scope.mask)
        if not state[SERIAL].constant:
            state[SERIAL].write(0, scope.mask)


def _begin(scope: Scope, routines: list[Use]) -> None:
    """Pay for a routine that has been chosen, and make its first part the next thing to do."""
    stage = scope.stage
    pay_for(scope, routines)
    for use in routines:
        own = use.own(scope)
        record_use(own, use)
        first = next(number for number, part in enumerate(stage.parts, 1) if part.routine == use.name)
        stage.state[PART].write(first, own.mask)
    _spend_serial(scope.when(scope.graph.any_of(use.mask for use in routines)))


def _parts(scope: Scope) -> list[Use]:
    stage = scope.stage
    now = stage.state[PART].read()
    is_next: dict[str, list[Value]] = {}  # by weapon
    for number, part in enumerate(stage.parts, 1):
        is_next.setdefault(part.weapon, []).append(now.equals(number))
    uses = [choose_part(scope, name, any_of(masks) > scope.is_free) for name, masks in is_next.items()]
    return [use for use in uses if use.is_possible]


def _with_next_serial(scope: Scope) -> Scope:
    so_far = scope.stage.state[SERIAL]
    if so_far.constant:
        return scope
    return scope.but(serial=select(scope.is_free, scope.serial, scope.held(so_far.read() + 1, "turn.actions")))


def _spend_serial(scope: Scope) -> None:
    so_far = scope.stage.state[SERIAL]
    if not so_far.constant:
        so_far.write(scope.serial.max(0), scope.mask)
