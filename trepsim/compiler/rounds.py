"""A round: what happens as it begins, whose turn it is, and how it ends."""

from collections.abc import Sequence
from functools import reduce

from trepsim.compiler.effects import run_effects
from trepsim.compiler.graph import Variable
from trepsim.compiler.poison import age_poison, land_poison
from trepsim.compiler.program import Meter
from trepsim.compiler.roster import Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.compiler.turn import begin_turn, initiative, still_fighting, take_action
from trepsim.compiler.value import Value, select
from trepsim.compiler.wounds import changes_by_itself, check_down
from trepsim.rules.schema import Game

PROGRESS = ("round.place", "round.actions_done", "round.actions_left")  # all 0 between rounds


def play(scope: Scope, order: Sequence[int] | None) -> None:
    """One pass of the kernel over its fights. `order` is the fighters' places, if all fights have the same."""
    stage = scope.stage
    if order:
        _begin_round(scope)
        _play_in_order(scope, order)
        ended = scope
    elif stage.watch.is_followed:
        _begin_round(scope)
        _play_whole_round(scope)
        ended = scope
    else:
        _begin_round(scope.when(~stage.shared["round.place"].read()))
        ended = scope.when(~_play_some_actions(scope))
    if stage.stacks_poison:
        age_poison(ended)
    stage.graph.count(Meter.ROUND, ended.mask + (_skip_lull(scope) if order else 0))


def _play_in_order(scope: Scope, order: Sequence[int]) -> None:
    stage, graph = scope.stage, scope.stage.graph
    pauses = graph.value(0)
    for place in sorted(order):
        own = scope.of(stage.fighters[order.index(place)])
        actions, paused = begin_turn(own)
        for action in graph.count_to(actions):
            take_action(own.when(action <= actions), action)
        pauses += paused
        if place == len(order) or stage.watch.outside_dice:  # counting is slow, so it waits if it can
            graph.count(Meter.PAUSES, pauses)
            pauses = graph.value(0)
        if place < len(order):
            scope.take_a_break()


def _play_whole_round(scope: Scope) -> None:
    """This keeps the fights in step, for whoever follows them."""
    graph = scope.stage.graph
    going = Variable(graph, 1, (0, 1))
    loop = graph.begin_loop()
    going.write(_next_action(scope.when(going.read())))
    scope.when(going.read()).take_a_break()
    graph.again(loop, going.read())


def _play_some_actions(scope: Scope) -> Value:
    """Move each fight on at its own pace. Gives the mask of those whose round goes on."""
    stage, graph = scope.stage, scope.stage.graph
    # Every pass pays for beginning a round. Where that sets a new order, it is cheaper for some fights to wait.
    actions = 1 if has_one_order(stage.game) else max(2, stage.turns // 3)
    going = Variable(graph, 1, (0, 1))
    for _ in graph.count_to(graph.value(actions)):
        going.write(_next_action(scope.when(going.read())))
    return going.read()


def has_one_order(game: Game) -> bool:
    """Whether a fight keeps its first order of initiative to the end."""
    return not game.turn.reorder and not game.matchup.then


def _next_action(scope: Scope) -> Value:
    """Whoever's turn it is begins it, or acts again. Gives the mask of the fights whose round goes on."""
    stage, graph, none = scope.stage, scope.stage.graph, scope.stage.turns + 1
    place, done, left = (stage.shared[name].read() for name in PROGRESS)
    place = place.max(1)
    scope = scope.of(Who.among(graph, {fighter: fighter["turn.place"].equals(place) for fighter in stage.fighters}))
    actions, pauses = begin_turn(scope.when(~left))
    graph.count(Meter.PAUSES, pauses)
    left, action = left.max(actions), (done + 1).within(1, graph.largest)
    take_action(scope.when(left), action)

    left = still_fighting(scope).mask * (left - 1).max(0)
    later = (select(f.standing & (f["turn.place"] > place), f["turn.place"], none) for f in stage.fighters)
    place = select(left, place, reduce(Value.min, later))
    goes_on = scope.mask & stage.fighting() & (place < none)
    for name, value in zip(PROGRESS, (goes_on * place, select(left, action, 0), left), strict=True):
        stage.shared[name].write(value)
    return goes_on


def _begin_round(scope: Scope) -> None:
    stage, game = scope.stage, scope.stage.game
    if game.matchup.then:
        _next_encounter(scope)
    scope = scope.when(stage.fighting())
    scope.tell("round")
    if game.turn.reorder:
        _set_order(scope)
    if stage.stacks_poison:
        land_poison(scope)
    _run_for_all(scope, "round")
    if has_upkeep(scope):
        stage.shaken |= set(stage.fighters)
    check_down(scope)


def has_upkeep(scope: Scope) -> bool:
    """Whether anything happens between the start of a round and its first check for who is down."""
    stage, game = scope.stage, scope.stage.game
    has_effects = any(effect.on == "round" for effect in game.effects.values())
    return has_effects or stage.stacks_poison or game.turn.reorder or changes_by_itself(scope)


def _skip_lull(scope: Scope) -> Value:
    """Pass over the rounds in which everyone only rests. Each round has its own dice, so nothing else changes."""
    stage, game, graph = scope.stage, scope.stage.game, scope.stage.graph
    has_effects = any(effect.on == "turn" for effect in game.effects.values())
    if not game.exhaustion.limit or stage.watch.is_followed or has_effects or has_upkeep(scope):
        return graph.value(0)
    alone = {f for f in stage.fighters if sum(other.side == f.side for other in stage.fighters) == 1}
    rests = (f["resting"] if f in alone else select(f.standing, f["resting"], graph.largest) for f in stage.fighters)
    lull = (stage.fighting() * reduce(Value.min, rests)).within(0, graph.largest - 1)
    for fighter in stage.fighters:  # one who is alone on a side stands for as long as the fight goes on
        left = fighter["resting"] - lull
        fighter.state["resting"].write(left.within(0, graph.largest) if fighter in alone else left.max(0))
    return lull


def foes_wait(stage: Stage) -> Value:
    return stage.shared["encounter"].read() <= len(stage.game.matchup.then)


def _next_encounter(scope: Scope) -> None:
    stage, encounter = scope.stage, scope.stage.shared["encounter"]
    scope = scope.when(stage.stands("a") & ~stage.stands("b") & foes_wait(stage))
    with stage.graph.provided(scope.mask):
        number = (encounter.read() + scope.mask).within(*encounter.span)
        encounter.write(number)
        for fighter in stage.fighters:
            if fighter.encounter > 1:
                fighter.state["is.standing"].write(1, scope.mask & number.equals(fighter.encounter))
                stage.shaken.add(fighter)
        begin_encounter(scope)


def begin_encounter(scope: Scope) -> None:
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
