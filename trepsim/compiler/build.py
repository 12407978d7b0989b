"""A whole fight as programs."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import permutations

from trepsim.compiler.fight.entering import set_up
from trepsim.compiler.fight.falling import changes_by_itself, check
from trepsim.compiler.fight.marks import clear_marks, marks_row
from trepsim.compiler.fight.order import begin_encounter, play_round
from trepsim.compiler.fight.results import measures, table_row
from trepsim.compiler.handover import hand_on, take_over
from trepsim.compiler.ir.assemble import assemble
from trepsim.compiler.ir.value import Range, Value, select
from trepsim.compiler.pace import InStep, OwnPace, has_one_order
from trepsim.compiler.program import LARGEST, OUTGROWN, Meter, Program, Watch
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.schema import Game

FEW_FIGHTERS = 3


def compile_fights(game: Game, bits: int, spans: Mapping[str, Range], watch: Watch) -> list[Program]:
    """Programs that between them run every fight once. `spans` has the params that a sweep moves.

    A few fighters who take plain turns have few orders of initiative, and each order gets its own program.
    """
    stage = Stage(game, bits, spans, watch)
    fighters = len(stage.fighters)
    has_plain_turns = not game.turn.budget and not stage.granted and not watch.choices
    all_stand = game.matchup.counting.isdisjoint(spans) and (watch.encounter <= 1 or len(game.matchup.a) == 1)
    if fighters > FEW_FIGHTERS or not (has_one_order(stage) and has_plain_turns and all_stand):
        return [compile_fight(stage)]
    return [compile_fight(Stage(game, bits, spans, watch), places) for places in permutations(range(1, fighters + 1))]


def compile_fight(stage: Stage, places: Sequence[int] = ()) -> Program:
    """A program for all fights, or for those where the fighters have these places in the initiative."""
    scope, graph, game, watch = Scope.opening(stage), stage.graph, stage.game, stage.watch
    if watch.encounter > 1:
        graph.use_dice_of(first_round=True)
    set_up(scope)
    clear_marks(stage)
    if watch.encounter > 1:
        take_over(stage)
        graph.use_dice_of(first_round=False)
    begin_encounter(scope)
    admitted = graph.value(1)
    for fighter, place in zip(stage.fighters, places, strict=False):
        admitted &= fighter["turn.place"].equals(place)
    if _begins_quietly(stage):  # then no round need begin with a check
        check(scope)
    pace = InStep(scope, places) if places else OwnPace(scope)
    graph.end({"is.admitted": admitted})

    ended = play_round(pace)
    a, b = stage.stands("a"), stage.stands("b") | stage.foes_wait()
    going = a & (b if stage.has_waves else stage.stands("b"))
    going |= ~ended.mask if stage.granted else 0  # a dying blow may be still to come
    measured: dict[str, Value] = {} if watch.story else measures(ended)
    graph.count(Meter.ROUND, ended.mask + (_skip_lull(stage) if places else 0))
    watched = table_row(stage) if watch.table else hand_on(stage) if watch.encounter else {}
    if graph.outgrown:  # which ends a fight at once
        a, going = select(graph.outgrown.read(), OUTGROWN, a), going > graph.outgrown.read()
    graph.end({"is.going": going, "stands.a": a, "stands.b": b, **measured, **watched, **marks_row(stage)})
    standing = [fighter.state["is.standing"] for fighter in stage.fighters]
    return assemble(graph, standing, game.turn.last_round, len(measured))


def measure_ranges(game: Game, spans: Mapping[str, Range]) -> dict[str, Range]:
    stage = Stage(game, max(LARGEST), spans, Watch())
    set_up(scope := Scope.opening(stage))
    with stage.graph.at_any_time():
        return {name: (value.low, value.high) for name, value in measures(scope).items()}


def _has_upkeep(stage: Stage) -> bool:
    """Whether a round's first check can find anything that the last one didn't."""
    has_effects = "round" in stage.moments | stage.fading
    return has_effects or stage.stacks_poison or stage.game.turn.reorder or changes_by_itself(stage)


def _begins_quietly(stage: Stage) -> bool:
    """Whether round 1 would find the fighters just as the setup leaves them, with nothing to do before its turns."""
    grants = any(effect.use is not None and effect.on in ("start", "fall") for effect in stage.effects)
    return not (_has_upkeep(stage) or grants or stage.has_waves)


def _skip_lull(stage: Stage) -> Value:
    """Pass over the rounds in which everyone only rests. Each round has its own dice, so nothing else changes."""
    game, graph = stage.game, stage.graph
    is_eventful = {"turn", "end", "after_foe"} & (stage.moments | stage.fading) or _has_upkeep(stage)
    if not game.exhaustion.limit or stage.watch.stops or is_eventful or stage.measured & {"round", "resting"}:
        return graph.value(0)
    alone = {f for f in stage.fighters if sum(other.side == f.side for other in stage.fighters) == 1}
    rests = (f["resting"] if f in alone else select(f.standing, f["resting"], graph.largest) for f in stage.fighters)
    lull = (stage.fighting() * reduce(Value.min, rests)).within(0, graph.largest - 1)
    for fighter in stage.fighters:  # one who is alone on a side stands for as long as the fight goes on
        left = fighter["resting"] - lull
        fighter.state["resting"].write(left.within(0, graph.largest) if fighter in alone else left.max(0))
    return lull
