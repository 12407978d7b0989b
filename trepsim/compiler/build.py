"""A whole fight as programs."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import permutations

from trepsim.compiler.fight.entering import set_up
from trepsim.compiler.fight.falling import changes_by_itself, check_who_is_down
from trepsim.compiler.fight.marks import clear_marks, marks_row
from trepsim.compiler.fight.order import AT_A_TURNS_END, begin_encounter, play_round
from trepsim.compiler.fight.results import measures, table_row
from trepsim.compiler.fight.routines import start_routine_counters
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
    if not _can_go_in_step(stage):
        return [compile_fight(stage)]
    orders = permutations(range(1, len(stage.fighters) + 1))
    return [compile_fight(Stage(game, bits, spans, watch), places) for places in orders]


def compile_fight(stage: Stage, places: Sequence[int] = ()) -> Program:
    """A program for all fights, or for those where the fighters have these places in the initiative."""
    graph = stage.graph
    scope = Scope.opening(stage)

    # The setup, which runs once a fight
    _bring_in_fighters(scope)
    begin_encounter(scope)
    is_admitted = graph.value(1)
    for fighter, place in zip(stage.fighters, places, strict=False):
        is_admitted &= fighter["turn.place"].equals(place)
    if _begins_quietly(stage):  # then no round need begin with a check
        check_who_is_down(scope)
    pace = InStep(scope, places) if places else OwnPace(scope)
    graph.end({"is.admitted": is_admitted})

    # The round, which runs over and over
    _end_pass(play_round(pace), is_in_step=bool(places))
    standing = [fighter.state["is.standing"] for fighter in stage.fighters]
    measured = 0 if stage.watch.story else len(stage.game.measures)
    return assemble(graph, standing, stage.game.turn.last_round, measured)


def measure_ranges(game: Game, spans: Mapping[str, Range]) -> dict[str, Range]:
    """The least and the most that each measure can be, as far as the compiler can tell."""
    stage = Stage(game, max(LARGEST), spans, Watch())
    scope = Scope.opening(stage)
    set_up(scope)
    with stage.graph.at_any_time():
        return {name: (value.low, value.high) for name, value in measures(scope).items()}


def _can_go_in_step(stage: Stage) -> bool:
    game = stage.game
    has_plain_turns = not (game.turn.budget or stage.granted or stage.parts or stage.watch.choices)
    has_slots = any(fighter.codes for fighter in stage.fighters)
    has_fixed_head_counts = game.matchup.counting.isdisjoint(stage.spans) and not has_slots
    may_bring_fallen = stage.watch.encounter > 1 and len(game.matchup.a) > 1
    all_stand = has_fixed_head_counts and not may_bring_fallen
    return len(stage.fighters) <= FEW_FIGHTERS and has_one_order(stage) and has_plain_turns and all_stand


def _bring_in_fighters(scope: Scope) -> None:
    """A later encounter rolls everyone's numbers with the first round's dice, and then takes over side a's."""
    stage = scope.stage
    is_later = stage.watch.encounter > 1
    if is_later:
        stage.graph.use_dice_of(first_round=True)
    set_up(scope)
    start_routine_counters(stage)
    clear_marks(stage)
    if is_later:
        take_over(stage)
        stage.graph.use_dice_of(first_round=False)


def _end_pass(ended: Scope, is_in_step: bool) -> None:
    """Tell the kernel which fights go on, and what to record of the others. `ended` has those whose round is over."""
    stage = ended.stage
    graph = stage.graph
    a_stands = stage.stands("a")
    b_stands = stage.stands("b") | stage.foes_wait()
    is_going = a_stands & (b_stands if stage.has_waves else stage.stands("b"))
    if stage.granted:  # a dying blow may be still to come
        is_going |= ~ended.mask
    measured = {} if stage.watch.story else measures(ended)
    graph.count(Meter.ROUND, ended.mask + (_skip_lull(stage) if is_in_step else 0))
    watched = _watched(stage)
    if graph.outgrown:  # which ends a fight at once
        a_stands = select(graph.outgrown.read(), OUTGROWN, a_stands)
        is_going = is_going > graph.outgrown.read()
    outcome = {"is.going": is_going, "stands.a": a_stands, "stands.b": b_stands}
    graph.end(outcome | measured | watched | marks_row(stage))


def _watched(stage: Stage) -> dict[str, Value]:
    if stage.watch.table:
        return table_row(stage)
    return hand_on(stage) if stage.watch.encounter else {}


def _has_upkeep(stage: Stage) -> bool:
    """Whether a round's first check can find anything that the last one didn't."""
    return stage.has_work_at("round") or stage.stacks_poison or stage.game.turn.reorder or changes_by_itself(stage)


def _begins_quietly(stage: Stage) -> bool:
    """Whether round 1 would find the fighters just as the setup leaves them, with nothing to do before its turns."""
    grants = any(effect.use is not None and effect.on in ("start", "fall") for effect in stage.effects)
    return not (_has_upkeep(stage) or grants or stage.has_waves)


def _skip_lull(stage: Stage) -> Value:
    """Pass over the rounds in which everyone only rests, and give their number.

    Each round has its own dice, so nothing else changes.
    """
    graph = stage.graph
    is_eventful = stage.has_work_at("turn", *AT_A_TURNS_END) or _has_upkeep(stage)
    is_looked_at = stage.watch.stops or stage.measured & {"round", "resting"}
    if not stage.game.exhaustion.limit or is_eventful or is_looked_at:
        return graph.value(0)
    # One who is alone on a side stands for as long as the fight goes on.
    alone = {fighter for fighter in stage.fighters if len(stage.on_side(fighter.side)) == 1}
    rests = (f["resting"] if f in alone else select(f.standing, f["resting"], graph.largest) for f in stage.fighters)
    lull = (stage.fighting() * reduce(Value.min, rests)).within(0, graph.largest - 1)
    for fighter in stage.fighters:
        left = fighter["resting"] - lull
        fighter.state["resting"].write(left.within(0, graph.largest) if fighter in alone else left.max(0))
    return lull
