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
    graph, rules, me = scope.graph, scope.game.exhaustion, scope.me
    if not rules.limit:
        return scope, graph.value(0)
    fatigue, resting = me["fatigue"], me["resting"]
    scope.when(resting).tell("rest", {"turns": resting})
    limit = scope.when(~resting)(rules.limit)
    acts, pauses = graph.emit(Op.TIRE, [scope.mask, fatigue, resting, limit], (0, 1), (0, 1))
    acts.implies = pauses.implies = scope.mask.implies | {scope.mask}
    acts.excludes = frozenset([pauses])
    pause = scope.when(pauses)(rules.pause)
    spans = (0, fatigue.high), (0, max(resting.high, pause.high - 1))
    after = graph.emit(Op.REST, [scope.mask, pauses, fatigue, resting, pause], *spans)
    me.write("fatigue", after[0])
    me.write("resting", after[1])
    if counted := scope.stage.shared.get("total.pauses"):  # for a measure
        counted.write(scope.held(counted.read() + pauses, "measures"))
    scope.when(pauses).tell("pause", {"fatigue": fatigue, "limit": limit, "turns": pause})
    return scope.when(acts), pauses
