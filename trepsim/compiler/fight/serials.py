"""Counting what a fighter may do many times in a round, so that each time has its own dice."""

from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope

SERIALS = ("round.free_actions", "round.falls")


def next_serial(scope: Scope, name: str) -> Value:
    scope.count(name, scope.graph.value(1))
    return scope.me.those(lambda fighter: name in fighter.state)[name]


def forget_serials(scope: Scope) -> None:
    for fighter in scope.stage.fighters:
        for name in (name for name in SERIALS if name in fighter.state):
            fighter.state[name].write(0, scope.mask)
