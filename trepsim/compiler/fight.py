"""A whole fight as programs: how the fighters enter, and what happens in a round."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import permutations

from trepsim.compiler.assemble import assemble
from trepsim.compiler.effects import run_effects
from trepsim.compiler.graph import Variable
from trepsim.compiler.harm import STACK, age_poison, changes_by_itself, check_down, land_poison
from trepsim.compiler.program import Meter, Program, Watch
from trepsim.compiler.roster import Fighter, Who, roster
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.compiler.turn import initiative, take_turn
from trepsim.compiler.value import Range, Value, any_of, select
from trepsim.rules.names import in_order
from trepsim.rules.schema import Game

FEW_FIGHTERS = 3
COUNTS = ("attacks", "hits", "damage")


def compile_fights(game: Game, bits: int, spans: Mapping[str, Range], watch: Watch) -> list[Program]:
    """Programs that between them run every fight once. `spans` has the params that a sweep moves.

    A few fighters have few orders of initiative. Each order then gets its own program, which never has to
    ask whose turn it is.
    """
    fighters = len(roster(game))
    if fighters > FEW_FIGHTERS or game.turn.reorder or game.matchup.then:
        return [compile_fight(game, bits, spans, watch)]
    return [compile_fight(game, bits, spans, watch, order) for order in permutations(range(1, fighters + 1))]


def compile_fight(
    game: Game, bits: int, spans: Mapping[str, Range], watch: Watch, order: Sequence[int] | None = None
) -> Program:
    """A program for all fights, or for those where the fighters have these places in the initiative."""
    stage = Stage(game, bits, watch)
    _set_up(Scope.opening(stage), spans, order)
    _play_round(Scope.opening(stage), order)
    standing = [fighter.state["is.standing"] for fighter in stage.fighters]
    return assemble(stage.graph, standing, stage.turns - bool(order), game.turn.max_rounds)


def _set_up(scope: Scope, spans: Mapping[str, Range], order: Sequence[int] | None) -> None:
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    for name, value in game.params.items():
        # A param that nothing mentions must not widen the columns or cost a row.
        if name in stage.mentioned:
            stage.shared[name] = Variable(graph, graph.param(name, spans.get(name, (value, value))))
    for name, formula in in_order(game.rolls, game.define).items():
        stage.shared[name] = Variable(graph, scope(formula))
        scope.tell("roll", {"value": stage.shared[name].read()}, name=name)
    encounters = 1 + len(game.matchup.then)
    stage.shared["encounter"] = Variable(graph, 1, (1, encounters) if encounters > 1 else None)
    if game.poison.delay and game.poison.stacking != "plain":
        stage.shared["poison.delay"] = Variable(graph, delay := scope(game.poison.delay))
        if delay.low < 1:
            raise game.poison.delay.error("a poison stack needs a delay of 1 or more")
    for fighter in stage.fighters:
        _enter(scope.of(fighter).knowing({"encounter": graph.value(fighter.encounter)}), fighter)

    _begin_encounter(scope)
    admitted = graph.value(1)
    for fighter, place in zip(stage.fighters, order or (), strict=False):
        admitted &= fighter["turn.place"].equals(place)
    if not _has_upkeep(scope):  # then round 1 would find the fighters just as they are now
        check_down(scope)
    graph.end({"admitted": admitted})


def _enter(scope: Scope, fighter: Fighter) -> None:
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    state, largest = fighter.state, graph.largest
    boosts, rolled = getattr(game.matchup.boost, fighter.side), {}
    for name, formula in in_order(game.numbers_of(fighter.sheet), game.define).items():
        # Stats are often shared out of one roll, so a boost to one must not come out of another.
        value = scope.knowing(rolled)(formula) if name in game.stats else scope(formula)
        if name in game.stats:
            rolled[name] = value = value.max(0)
        if name in boosts:
            value = scope.held(value + scope(boosts[name]), boosts[name].key)
        if name in game.stats:
            value = value.max(0)
            span = (0, largest if name in stage.settable else value.high)
        else:
            span = (-largest, largest)
        state[f"start.{name}"] = state[name] = Variable(graph, value)
        if name in game.stats or name in stage.settable:
            state[name] = Variable(graph, value, span)
    state["is.standing"] = Variable(graph, int(fighter.encounter == 1), (0, 1))
    state["turn.place"] = Variable(graph, 0, (0, graph.value(stage.turns).high))
    state["fatigue"] = Variable(graph, 0, (0, largest) if stage.tires else None)
    state["resting"] = Variable(graph, 0, (0, largest) if game.exhaustion.limit else None)
    for name in (*STACK, *(f"count.{count}" for count in COUNTS)):
        state[name] = Variable(graph, 0, (0, largest))
    stage.shaken.add(fighter)
    scope.tell("enter")


def _begin_encounter(scope: Scope) -> None:
    scope.tell("encounter")
    _run_for_all(scope, "start")
    if not scope.stage.game.turn.reorder:
        _set_order(scope)


def _set_order(scope: Scope) -> None:
    places = initiative(scope)
    for fighter in scope.stage.fighters:
        fighter.state["turn.place"].write(places.get(fighter, 0), scope.mask)


def _run_for_all(scope: Scope, on: str) -> None:
    for fighter in scope.stage.fighters:
        if fighter.standing.high:
            run_effects(scope.of(fighter).when(fighter.standing), scope.stage.game.effects, on)


def _has_upkeep(scope: Scope) -> bool:
    """Whether anything happens between the start of a round and its first check for who is down."""
    stage, game = scope.stage, scope.stage.game
    has_effects = any(effect.on == "round" for effect in game.effects.values())
    return has_effects or stage.stacks_poison or game.turn.reorder or changes_by_itself(scope)


def _play_round(scope: Scope, order: Sequence[int] | None) -> None:
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    if game.matchup.then:
        _next_encounter(scope)
    scope = scope.when(stage.fighting())
    scope.tell("round")
    if game.turn.reorder:
        _set_order(scope)
    if stage.stacks_poison:
        land_poison(scope)
    _run_for_all(scope, "round")
    if _has_upkeep(scope):
        stage.shaken |= set(stage.fighters)
    check_down(scope)

    pauses = graph.value(0)
    for slot in map(graph.value, sorted(order)) if order else graph.count_to(graph.value(stage.turns)):
        places = map(graph.value, order) if order else (fighter["turn.place"] for fighter in stage.fighters)
        masks = {fighter: place.equals(slot) for fighter, place in zip(stage.fighters, places, strict=True)}
        # Fewer than the most may have been standing when the order was set.
        filled = any_of(masks.values()) if game.matchup.then or game.turn.reorder else 1
        pauses += take_turn(scope.when(filled).of(Who.among(graph, masks)))
        if not order or stage.watch.outside_dice or slot.number == stage.turns:  # counting is slow, so seldom
            graph.count(Meter.PAUSES, pauses)
            pauses = graph.value(0)
        if stage.watch.outside_dice and slot.low < stage.turns:  # here, few numbers tell a fight's whole state
            graph.stop("between turns", {})

    if stage.stacks_poison:
        age_poison(scope)
    graph.count(Meter.ROUND, _skip_lull(scope) + 1)
    a, b = stage.stands("a"), stage.stands("b") | _foes_wait(stage)
    graph.end({"going": a & b, "a": a, "b": b, **(_table_row(stage) if stage.watch.table else {})})


def _skip_lull(scope: Scope) -> Value:
    """Pass over the rounds in which everyone only rests. Each round has its own dice, so nothing else changes."""
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    is_followed, has_effects = stage.watch.story or stage.watch.outside_dice, any(e.on == "turn" for e in game.effects.values())
    if not game.exhaustion.limit or is_followed or has_effects or _has_upkeep(scope):
        return graph.value(0)
    alone = {f for f in stage.fighters if sum(other.side == f.side for other in stage.fighters) == 1}
    rests = (f["resting"] if f in alone else select(f.standing, f["resting"], graph.largest) for f in stage.fighters)
    lull = (stage.fighting() * reduce(Value.min, rests)).within(0, graph.largest - 1)
    for fighter in stage.fighters:  # one who is alone on a side stands for as long as the fight goes on
        left = fighter["resting"] - lull
        fighter.state["resting"].write(left.within(0, graph.largest) if fighter in alone else left.max(0))
    return lull


def _foes_wait(stage: Stage) -> Value:
    return stage.shared["encounter"].read() <= len(stage.game.matchup.then)


def _next_encounter(scope: Scope) -> None:
    stage, encounter = scope.stage, scope.stage.shared["encounter"]
    scope = scope.when(stage.stands("a") & ~stage.stands("b") & _foes_wait(stage))
    with stage.graph.provided(scope.mask):
        number = (encounter.read() + scope.mask).within(*encounter.span)
        encounter.write(number)
        for fighter in stage.fighters:
            if fighter.encounter > 1:
                fighter.state["is.standing"].write(1, scope.mask & number.equals(fighter.encounter))
                stage.shaken.add(fighter)
        _begin_encounter(scope)


def _table_row(stage: Stage) -> dict[str, Value]:
    row = {}
    for fighter in stage.fighters:
        for stat in stage.game.stats:
            row[f"{fighter.name}.start.{stat}"] = fighter[f"start.{stat}"]
        row |= {f"{fighter.name}.{stat}": fighter[stat] for stat in stage.game.stats}
        row |= {f"{fighter.name}.total.{count}": fighter[f"count.{count}"] for count in COUNTS}
    return row
