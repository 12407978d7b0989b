"""The order of a fight. A `Pace` says which fights have reached each step, and whose turn it is in them."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import Protocol

from trepsim import limits
from trepsim.compiler.fight.action import act
from trepsim.compiler.fight.conditions import fade
from trepsim.compiler.fight.effects import run_effects, run_for_all
from trepsim.compiler.fight.entering import fill_budget, give_first_budgets, let_in_next_foes
from trepsim.compiler.fight.exhaustion import catch_breath
from trepsim.compiler.fight.falling import check_who_is_down
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.fight.initiative import set_order
from trepsim.compiler.fight.poison import age_poison, land_poison
from trepsim.compiler.fight.routines import is_under_way, move_on, next_uses
from trepsim.compiler.fight.serials import forget_serials
from trepsim.compiler.fight.weapons import Use
from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope

AT_A_TURNS_END = ("end", "after_foe")


class Point(IntEnum):
    """In a round. Free actions are taken between any two."""

    BEGIN_ROUND = 0
    BEGIN_TURN = auto()
    COUNT_ACTIONS = auto()
    ACT = auto()
    END_TURN = auto()
    NEXT_TURN = auto()
    END_ROUND = auto()
    NEXT_ROUND = auto()


class Pace(Protocol):
    def reach(self, point: Point) -> Scope: ...

    def turns(self) -> Iterator[None]:
        """One for each fighter that isn't dead, in initiative order, while both sides stand."""

    def actions(self, count: Value, pauses: Value) -> Iterator[tuple[Scope, FreeAction | None]]:
        """So many, while the fighter and a foe stand; and any free actions that are due."""

    def go_ahead(self, scope: Scope, uses: list[Use]) -> Scope:
        """The fights that take this action now. The others will come to it again."""

    def stop_acting(self, mask: Value) -> None: ...


def play_round(pace: Pace) -> Scope:
    """Gives the scope of the fights whose round is over."""
    begin_round(pace.reach(Point.BEGIN_ROUND))
    for _ in pace.turns():
        begin_turn(pace.reach(Point.BEGIN_TURN))
        count, pauses = count_actions(pace.reach(Point.COUNT_ACTIONS))
        for scope, free in pace.actions(count, pauses):
            take_action(scope, free, pace)
        end_turn(pace.reach(Point.END_TURN))
    end_round(pace.reach(Point.END_ROUND))
    scope = pace.reach(Point.NEXT_ROUND)
    age_poison(scope)
    forget_serials(scope)
    return scope


def begin_encounter(scope: Scope) -> None:
    give_first_budgets(scope)
    scope.tell("encounter")
    run_for_all(scope, "start")
    if not scope.game.turn.reorder:
        set_order(scope)


def begin_round(scope: Scope) -> None:
    for cleared in let_in_next_foes(scope):
        begin_encounter(cleared)
    scope = scope.when(scope.stage.fighting())
    scope.tell("round")
    if scope.game.turn.reorder:
        set_order(scope)
    land_poison(scope)
    if scope.stage.has_work_at("round"):
        for own in scope.each(lambda fighter: fighter.present):
            fade(own, "round")
            run_effects(own, "round")
    check_who_is_down(scope)


def begin_turn(scope: Scope) -> None:
    scope.tell("turn")
    fade(scope, "turn")
    fill_budget(scope)
    run_effects(scope, "turn")
    _check_in_turn(scope)


def count_actions(scope: Scope) -> tuple[Value, Value]:
    """How many actions a fighter takes, and whether it pauses instead. With only a budget, 1 stands for any number."""
    turn = scope.game.turn
    scope, pauses = catch_breath(scope.still_fighting())
    too_many = turn.actions.error(f"a turn may have at most {limits.ACTIONS} actions")
    count = scope.graph.guard(scope(turn.actions).max(0), scope.mask, too_many, (0, limits.ACTIONS))
    return scope.mask * count, pauses


def take_action(scope: Scope, free: FreeAction | None, pace: Pace) -> None:
    """One action, one free action, or one part of a routine."""
    scope, uses = next_uses(scope, free) if scope.mask.high else (scope, [])
    scope = pace.go_ahead(scope, uses)
    is_armed = scope.graph.any_of(use.mask for use in uses) | is_under_way(scope)
    idle = scope.when(~is_armed & ~scope.is_free)
    if scope.game.turn.budget:  # a fighter with no weapon to use stops acting. Otherwise it only loses the action
        pace.stop_acting(idle.mask)
    else:
        idle.tell("idle")
    act(scope, uses)
    move_on(scope)
    if scope.game.turn.simultaneous:  # free actions are simultaneous too: one check follows the last of them
        was_last = scope.is_free & ~scope.stage.state["free.due"].read()
        check_who_is_down(scope.but(mask=was_last))
    else:
        check_who_is_down(scope.when(is_armed if scope.game.turn.budget else is_armed | idle.mask))


def end_turn(scope: Scope) -> None:
    stage = scope.stage
    if not stage.has_work_at(*AT_A_TURNS_END):
        return
    scope = scope.when(stage.fighting())
    run_effects(scope, "end")
    fade(scope, "end")
    if "after_foe" in stage.moments:
        for foe in scope.each(lambda other: other.standing & scope.me.is_against(other.side)):
            run_effects(foe.but(pinned=(foe.me.key, scope.me.key, scope.serial)), "after_foe")
    _check_in_turn(scope)


def end_round(scope: Scope) -> None:
    if scope.game.turn.simultaneous:
        check_who_is_down(scope.when(scope.stage.fighting()))


def _check_in_turn(scope: Scope) -> None:
    if not scope.game.turn.simultaneous:
        check_who_is_down(scope)
