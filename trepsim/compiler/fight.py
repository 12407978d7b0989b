"""A whole fight as programs: how the fighters enter, and how it ends."""

from collections.abc import Mapping, Sequence
from itertools import permutations

from trepsim import limits
from trepsim.compiler.assemble import assemble
from trepsim.compiler.graph import Variable
from trepsim.compiler.poison import STACK
from trepsim.compiler.program import Program, Watch
from trepsim.compiler.roster import Fighter, roster
from trepsim.compiler.rounds import PROGRESS, begin_encounter, foes_wait, has_one_order, has_upkeep, play
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.compiler.value import Range, Value
from trepsim.compiler.wounds import check_down
from trepsim.formulas.dependencies import in_order
from trepsim.formulas.parse import Formula
from trepsim.rules.schema import Game

FEW_FIGHTERS = 3
COUNTS = ("attacks", "hits", "damage")


def compile_fights(game: Game, bits: int, spans: Mapping[str, Range], watch: Watch) -> list[Program]:
    """Programs that between them run every fight once. `spans` has the params that a sweep moves.

    A few fighters have few orders of initiative. Each order then gets its own program, which never has to
    ask whose turn it is.
    """
    fighters = len(roster(game))
    if fighters > FEW_FIGHTERS or not has_one_order(game):
        return [compile_fight(game, bits, spans, watch)]
    return [compile_fight(game, bits, spans, watch, order) for order in permutations(range(1, fighters + 1))]


def compile_fight(
    game: Game, bits: int, spans: Mapping[str, Range], watch: Watch, order: Sequence[int] | None = None
) -> Program:
    """A program for all fights, or for those where the fighters have these places in the initiative."""
    stage = Stage(game, bits, watch)
    _set_up(Scope.opening(stage), spans, order)
    play(Scope.opening(stage), order)
    a, b = stage.stands("a"), stage.stands("b") | foes_wait(stage)
    stage.graph.end({"going": a & b, "a": a, "b": b, **(_table_row(stage) if watch.table else {})})
    standing = [fighter.state["is.standing"] for fighter in stage.fighters]
    return assemble(stage.graph, standing, game.turn.max_rounds)


def _set_up(scope: Scope, spans: Mapping[str, Range], order: Sequence[int] | None) -> None:
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    graph.check_fits(stage.turns)
    for name, value in game.params.items():
        # A param that nothing mentions must not widen the columns or cost a row.
        if name in stage.mentioned:
            stage.shared[name] = Variable(graph, graph.param(name, spans.get(name, (value, value))))
    for name, formula in in_order(game.rolls, game.define).items():
        stage.shared[name] = Variable(graph, scope(formula))
        scope.tell("roll", {"value": stage.shared[name].read()}, name=name)
    encounters = 1 + len(game.matchup.then)
    stage.shared["encounter"] = Variable(graph, 1, (1, encounters) if encounters > 1 else None)
    stage.shared |= {name: Variable(graph, 0, (0, graph.largest)) for name in PROGRESS}
    if game.poison.delay and game.poison.stacking != "plain":
        stage.shared["poison.delay"] = Variable(graph, delay := scope(game.poison.delay))
        if delay.low < 1:
            raise game.poison.delay.error("a poison stack needs a delay of 1 or more")
    for fighter in stage.fighters:
        _enter(scope.of(fighter).knowing({"encounter": graph.value(fighter.encounter)}), fighter)

    begin_encounter(scope)
    admitted = graph.value(1)
    for fighter, place in zip(stage.fighters, order or (), strict=False):
        admitted &= fighter["turn.place"].equals(place)
    # If round 1 would find the fighters just as they are now, no round need begin with this check.
    if not has_upkeep(scope) and not game.matchup.then:
        check_down(scope)
    graph.end({"admitted": admitted})


def _enter(scope: Scope, fighter: Fighter) -> None:
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    state, largest = fighter.state, graph.largest
    boosts, rolled = getattr(game.matchup.boost, fighter.side), dict[str, Value]()
    for name, formula in in_order(game.numbers_of(fighter.sheet), game.define).items():
        # Stats are often shared out of one roll, so a boost to one must not come out of another.
        value = scope.knowing(rolled)(formula) if name in game.stats else scope(formula)
        if name in game.stats:
            rolled[name] = value = value.max(0)
        if name in boosts:
            value = _boosted(scope, value, boosts[name])
        if name in game.stats:
            value = value.max(0)
            span = (0, largest if name in stage.settable else value.high)
        else:
            span = (-largest, largest)
        state[f"start.{name}"] = state[name] = Variable(graph, value)
        if name in game.stats or name in stage.settable:
            state[name] = Variable(graph, value, span)
    state["is.standing"] = Variable(graph, int(fighter.encounter == 1), (0, 1))
    state["turn.place"] = Variable(graph, 0, (0, stage.turns))
    state["fatigue"] = Variable(graph, 0, (0, largest) if stage.tires else None)
    state["resting"] = Variable(graph, 0, (0, largest) if game.exhaustion.limit else None)
    for name in (*STACK, *(f"count.{count}" for count in COUNTS)):
        state[name] = Variable(graph, 0, (0, largest))
    stage.shaken.add(fighter)
    scope.tell("enter")


def _boosted(scope: Scope, value: Value, formula: Formula) -> Value:
    boost = scope(formula)
    if value.low + boost.low > limits.VALUE or value.high + boost.high < -limits.VALUE:
        raise formula.error(f"this takes a fighter's number past the limit of ±{limits.VALUE:,}")
    return scope.held(value + boost, formula.key)


def _table_row(stage: Stage) -> dict[str, Value]:
    row = {}
    for fighter in stage.fighters:
        for stat in stage.game.stats:
            row[f"{fighter.name}.start.{stat}"] = fighter[f"start.{stat}"]
        row |= {f"{fighter.name}.{stat}": fighter[stat] for stat in stage.game.stats}
        row |= {f"{fighter.name}.total.{count}": fighter[f"count.{count}"] for count in COUNTS}
    return row
