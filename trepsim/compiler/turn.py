"""Initiative, and one fighter's turn."""

from trepsim import limits
from trepsim.compiler.action import act
from trepsim.compiler.effects import run_effects
from trepsim.compiler.program import Op
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, select
from trepsim.compiler.wounds import check_down


def initiative(scope: Scope) -> dict[Fighter, Value]:
    """Each standing fighter's place from 1, and 0 for the rest. Each draws lots among those it ties with."""
    stage, most = scope.stage, scope.stage.turns
    places: dict[Fighter, Value] = {}
    scores: dict[Fighter, Value] = {}
    for fighter in stage.fighters:
        own = scope.of(fighter).when(fighter.standing)
        if not own.mask.high:
            continue
        score = scores[fighter] = own(stage.game.turn.initiative)
        ahead = tied = stage.graph.value(0)
        rivals = [rival for rival in places if rival.can_meet(fighter)]
        for rival in rivals:
            ahead = (ahead + (rival.standing & (scores[rival] > score))).within(0, most - 1)
            tied = (tied + (rival.standing & scores[rival].equals(score))).within(0, most - 1)
        lot = own.lot("turn.initiative", tied + 1) if tied.high else 1
        place = (ahead + lot).within(1, most)
        for rival in rivals:
            places[rival] = (places[rival] + (fighter.standing & (places[rival] >= place))).within(0, most)
        places[fighter] = select(fighter.standing, place, 0)
        own.tell("initiative", {"score": score})
    return places


def begin_turn(scope: Scope) -> tuple[Value, Value]:
    """Everything before a fighter's actions. Gives how many it takes, and whether it pauses instead."""
    game, graph = scope.stage.game, scope.stage.graph
    scope = still_fighting(scope)
    scope.tell("turn")
    run_effects(scope, game.effects, "turn")
    check_down(scope)
    scope, pauses = _exhaust(still_fighting(scope))
    too_many = game.turn.actions.error(f"a turn may have at most {limits.ACTIONS} actions")
    actions = graph.guard(scope(game.turn.actions).max(0), scope.mask, too_many, (0, limits.ACTIONS))
    return scope.mask * actions, pauses


def take_action(scope: Scope, action: Value) -> None:
    scope = still_fighting(scope).knowing({"action": action})
    act(scope)
    check_down(scope)


def still_fighting(scope: Scope) -> Scope:
    return scope.when(scope.stage.fighting()).when(scope.me["is.standing"])


def _exhaust(scope: Scope) -> tuple[Scope, Value]:
    """The scope of those who have the breath to act, and the mask of those who stop to catch it."""
    graph, rules, me = scope.stage.graph, scope.stage.game.exhaustion, scope.me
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
    scope.when(pauses).tell("pause", {"fatigue": fatigue, "limit": limit, "turns": pause})
    return scope.when(acts), pauses
