"""What a fight starts with, and each fighter as it enters."""

from collections import ChainMap
from collections.abc import Iterator

from trepsim import limits
from trepsim.compiler.fight.conditions import timers_kept
from trepsim.compiler.fight.credit import credits_kept
from trepsim.compiler.fight.poison import STACK
from trepsim.compiler.fight.serials import serials_kept
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Range, Value, choose, select
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import OpeningRoll, Stage
from trepsim.formulas.parse import Formula
from trepsim.rules.names import shared_out


def set_up(scope: Scope) -> None:
    stage = scope.stage
    stage.graph.check_fits(stage.turns)
    _take_params(stage)
    _make_opening_rolls(scope)
    _start_shared_numbers(scope)
    _start_fights_counters(scope)
    _list_fighters(scope)
    for fighter in stage.fighters:
        _enter(scope, fighter)
    for fighter in stage.fighters:
        _narrow(scope.of(fighter), fighter)


# The fight as a whole


def _take_params(stage: Stage) -> None:
    for name, value in stage.game.params.items():
        if name in stage.mentioned:  # any other must not widen the columns or cost a row
            span = stage.spans.get(name, (value, value))
            stage.state[name] = Variable(stage.graph, stage.graph.param(name, span))


def _make_opening_rolls(scope: Scope) -> None:
    stage = scope.stage
    graph = scope.graph
    rolled = scope.rolling(scope.game.rolls)
    for name in scope.game.rolls:
        stage.state[name] = Variable(graph, rolled.names[name])
    for name, [(_, dice)] in rolled.handfuls.items():
        stage.opening_rolls[name] = OpeningRoll(
            identity=dice.identity,
            pool=dice.pool,
            how_many=Variable(graph, dice.count),
            faces=Variable(graph, dice.faces),
            lying=Variable(graph, dice.lying or 0),
        )


def _start_shared_numbers(scope: Scope) -> None:
    stage = scope.stage
    largest = scope.graph.largest
    starting = scope.rolling(scope.game.shared).names
    for name in scope.game.shared:
        value = starting[name]
        span: Range | None = None
        if name in stage.settable:
            span = -largest, largest
        elif name in stage.payable:  # it can only go down
            span = min(0, value.low), value.high
        stage.state[name] = Variable(scope.graph, value, span)


def _start_fights_counters(scope: Scope) -> None:
    stage = scope.stage
    graph = scope.graph
    encounters = (1, len(scope.game.matchup.waves)) if stage.has_waves else None
    stage.state["encounter"] = Variable(graph, stage.watch.encounter or 1, encounters)
    stage.state["free.due"] = Variable(graph, 0, (0, 1) if stage.granted else None)
    if "pauses" in stage.measured:
        stage.state["total.pauses"] = Variable(graph, 0, (0, graph.largest))
    poison = scope.game.poison
    if poison.delay and poison.stacking != "plain":
        delay = scope(poison.delay)
        if delay.low < 1:
            raise poison.delay.error("a poison stack needs a delay of 1 or more")
        stage.state["poison.delay"] = Variable(graph, delay)


def _list_fighters(scope: Scope) -> None:
    """Say who is within its head count, and give each of those the key that picks its dice.

    Keys are odd on side a and even on side b, so that adding to one side leaves the other's dice alone.
    """
    graph = scope.graph
    next_keys: dict[tuple[str, int], Value] = {}
    for fighter in scope.stage.fighters:
        is_listed = scope(fighter.count) > fighter.copy if fighter.count else graph.value(1)
        if fighter.codes:
            code = graph.param(fighter.kind, scope.stage.spans[fighter.kind])
            fighter.state["slot.code"] = Variable(graph, code)
            is_listed = code.as_mask()
        wave = fighter.side, fighter.encounter
        key = next_keys.get(wave, graph.value(1 if fighter.side == "a" else 2))
        next_keys[wave] = scope.held(key + is_listed * 2, "matchup")
        fighter.state["is.listed"] = Variable(graph, is_listed)
        fighter.state["dice.key"] = Variable(graph, select(is_listed, key, -1))


# Each fighter


def _enter(scope: Scope, fighter: Fighter) -> None:
    """Everyone's numbers are worked out as the fight is set up, even those of later encounters."""
    own = scope.of(fighter).when(fighter["is.listed"]).knowing({"encounter": scope.graph.value(fighter.encounter)})
    if fighter.encounter > 1:  # it has the same key as a foe of the first encounter
        own = own.arising(f"encounter {fighter.encounter}")
    _start_counters(scope.stage, fighter)
    _take_numbers(own, fighter)
    own.tell_change("enter")


def _start_counters(stage: Stage, fighter: Fighter) -> None:
    graph = stage.graph
    for name, span in _counters(stage, fighter).items():
        fighter.state[name] = Variable(graph, 0, span)
    for name in stage.game.traits:
        holders = [kind for kind, sheet in fighter.sheets.items() if name in sheet.traits]
        fighter.state[name] = Variable(graph, fighter.is_one_of(holders))
    is_in_first_wave = fighter.encounter == 1 or not stage.has_waves
    fighter.state["is.standing"] = Variable(graph, fighter["is.listed"] & int(is_in_first_wave), (0, 1))


def _counters(stage: Stage, fighter: Fighter) -> dict[str, Range | None]:
    """All of a fighter's numbers that start at 0, with their spans. One that it never needs has none, and stays 0."""
    game = stage.game
    needs = stage.needs(fighter)
    counter = 0, stage.graph.largest
    anything = -stage.graph.largest, stage.graph.largest
    spans: dict[str, Range | None] = {
        "is.fallen": (0, 1),
        "turn.place": (0, stage.turns),
        "fatigue": counter if stage.tires else None,
        "resting": counter if game.exhaustion.limit else None,
        "free.weapon": (0, len(stage.granted)) if needs.granted else None,
        "free.only": (-1, max(other.key.high for other in stage.fighters)),
    }
    spans |= {name: counter if name in needs.settable else None for name in game.conditions}
    spans |= {f"{when}{name}": anything for name in game.turn.budget for when in ("", "start.")}
    spans |= dict.fromkeys([*STACK, *needs.totals], counter)
    spans |= dict.fromkeys(credits_kept(stage, fighter), (0, stage.last_number))
    spans |= timers_kept(stage, fighter)
    if stage.has_waves and fighter.side == "b":  # only such a fighter can be gone and yet alive
        spans["is.dead"] = (0, 1)
    spans |= dict.fromkeys(serials_kept(stage, fighter), counter)
    return spans


def _take_numbers(scope: Scope, fighter: Fighter) -> None:
    """Its stats and fields. A slot has those of whichever kind is in it."""
    masks = {kind: scope.graph.value(fighter.is_one_of([kind])) for kind in fighter.sheets}
    numbers = {kind: _roll_numbers(scope.when(mask), kind, fighter.side) for kind, mask in masks.items()}
    for name in next(iter(numbers.values())):
        value = choose((mask, numbers[kind][name]) for kind, mask in masks.items())
        _keep_number(scope.stage, fighter, name, value)


def _roll_numbers(scope: Scope, kind: str, side: str) -> dict[str, Value]:
    """Each after those that it needs, and each with its side's boost."""
    game = scope.game
    boosts = getattr(game.matchup.boost, side)
    unboosted: dict[str, Value] = {}
    numbers: dict[str, Value] = {}
    scope = scope.but(names=ChainMap(numbers, dict(scope.names)))
    for name, formula in scope.stage.numbers[kind].items():
        is_stat = name in game.stats
        sharers = shared_out(game, game.fighters[kind], name) if is_stat and boosts else ()
        own = scope.knowing({stat: unboosted[stat] for stat in sharers}) if sharers else scope
        value = own(formula)
        if is_stat:
            value = value.max(0)
        unboosted[name] = value
        if name in boosts:
            value = _boosted(scope, value, boosts[name])
            if is_stat:
                value = value.max(0)
        numbers[name] = value
    return numbers


def _boosted(scope: Scope, value: Value, formula: Formula) -> Value:
    boost = scope(formula)
    if value.low + boost.low > limits.VALUE or value.high + boost.high < -limits.VALUE:
        raise formula.error(f"this takes a fighter's number past the limit of ±{limits.VALUE:,}")
    return scope.held(value + boost, formula.key)


def _keep_number(stage: Stage, fighter: Fighter, name: str, value: Value) -> None:
    """Keep a stat or a field as it starts, and again as it is now if it can change."""
    graph = stage.graph
    needs = stage.needs(fighter)
    is_stat = name in stage.game.stats
    start = Variable(graph, value)
    fighter.state[f"start.{name}"] = start
    if name in needs.settable:
        fighter.state[name] = Variable(graph, value, (0 if is_stat else -graph.largest, graph.largest))
    elif is_stat or (name in needs.payable and value.high > 0):  # it can only go down
        fighter.state[name] = Variable(graph, value, (min(0, value.low), value.high))
    else:
        fighter.state[name] = start


def _narrow(scope: Scope, fighter: Fighter) -> None:
    """Most fighters die as they fall, and most budgets are small. Knowing so saves many steps."""
    game = scope.game
    with scope.graph.at_any_time():
        dies_at_once = scope(game.damage.dead).as_mask().number == 1
        budgets = {name: scope(formula) for name, formula in game.turn.budget.items()}
    if dies_at_once:
        fighter.state["is.fallen"] = Variable(scope.graph, 0)
    for name, value in budgets.items():
        if name not in scope.stage.needs(fighter).settable:
            fighter.state[name].span = min(0, value.low), max(0, value.high)


# Encounters and budgets


def let_in_next_foes(scope: Scope) -> Iterator[Scope]:
    """If there are further encounters, the scope of the fights in which one begins."""
    stage = scope.stage
    if not stage.has_waves:
        return
    scope = scope.when(stage.stands("a") & ~stage.stands("b") & stage.foes_wait())
    with scope.graph.provided(scope.mask):
        encounter = stage.state["encounter"]
        number = (encounter.read() + scope.mask).within(*encounter.span)
        encounter.write(number)
        for fighter in stage.on_side("b"):
            if fighter.can_lie_fallen:
                fighter.state["is.fallen"].write(0, scope.mask)
            if fighter.encounter > 1:
                fighter.state["is.standing"].write(fighter["is.listed"], scope.mask & number.equals(fighter.encounter))
        yield scope


def fill_budget(scope: Scope) -> None:
    budget = scope.game.turn.budget
    if budget:
        for name in scope.stage.budget_order:
            scope.me.write(name, scope(budget[name]), scope.mask)
        scope.tell_change("budget")


def give_first_budgets(scope: Scope) -> None:
    """To those who have just entered, so that they can react before their first turns."""
    if not scope.game.turn.budget:
        return
    for fighter in scope.stage.fighters:
        is_new = fighter.standing & scope.stage.encounter().equals(fighter.encounter)
        own = scope.of(fighter).when(is_new)
        fill_budget(own.arising("entering"))
        for name in scope.game.turn.budget:
            own.me.write(f"start.{name}", fighter[name], own.mask)
