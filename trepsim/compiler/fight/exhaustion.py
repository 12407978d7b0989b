"""Fatigue, and stopping to catch one's breath."""

from trepsim.compiler.ir.value import Value
from trepsim.compiler.program import Op
from trepsim.compiler.scope import Scope


def tire(scope: Scope) -> None:
    if scope.stage.tires:
        fatigue = scope.me["fatigue"] + scope.mask * scope(scope.game.exhaustion.cost)
        scope.me.write("fatigue", scope.held(fatigue, "exhaustion.cost").max(0))


def catch_breath(scope: Scope) -> tuple[Scope, Value]:
    """The scope of those who have the breath to act, and the mask of those who stop to catch it."""
    graph = scope.graph
    exhaustion = scope.game.exhaustion
    if not exhaustion.limit:
        return scope, graph.value(0)
    fatigue = scope.me["fatigue"]
    resting = scope.me["resting"]
    scope.when(resting).tell("rest", {"turns": resting})
    limit = scope.when(~resting)(exhaustion.limit)
    acts, pauses = graph.emit(Op.TIRE, [scope.mask, fatigue, resting, limit], (0, 1), (0, 1))
    # Knowing that no fight does both lets the dice of a pause share a step with those of an attack.
    acts.implies = scope.mask.implies | {scope.mask}
    pauses.implies = acts.implies
    acts.excludes = frozenset([pauses])

    turns = scope.when(pauses)(exhaustion.pause)
    spans = (0, fatigue.high), (0, max(resting.high, turns.high - 1))
    fatigue_after, resting_after = graph.emit(Op.REST, [scope.mask, pauses, fatigue, resting, turns], *spans)
    scope.me.write("fatigue", fatigue_after)
    scope.me.write("resting", resting_after)
    if "total.pauses" in scope.stage.state:  # for a measure
        total = scope.stage.state["total.pauses"]
        total.write(scope.held(total.read() + pauses, "measures"))
    scope.when(pauses).tell("pause", {"fatigue": fatigue, "limit": limit, "turns": turns})
    return scope.when(acts), pauses
