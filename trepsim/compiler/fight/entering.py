"""What a fight starts with, and each fighter as it enters."""

from collections.abc import Iterator

from trepsim import limits
from trepsim.compiler.fight.credit import credits_kept
from trepsim.compiler.fight.poison import STACK
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Range, Value, select
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.formulas.dependencies import in_order
from trepsim.formulas.parse import Formula
from trepsim.rules.names import budget_order, shared_out
from trepsim.rules.schema import formulas


def set_up(scope: Scope) -> None:
    stage, game, graph = scope.stage, scope.game, scope.graph
    graph.check_fits(stage.turns)
    for name, value in game.params.items():
        if name in stage.mentioned:  # any other must not widen the columns or cost a row
            stage.shared[name] = Variable(graph, graph.param(name, stage.spans.get(name, (value, value))))
    rolled = scope.rolling(game.rolls)
    stage.shared |= {name: Variable(graph, rolled.names[name]) for name in game.rolls}
    for name, ((_, dice),) in rolled.handfuls.items():
        terms = dice.count, dice.faces, dice.lying or 0
        stage.handfuls[name] = dice.identity, dice.pool, [Variable(graph, term) for term in terms]
    first, last = stage.watch.encounter or 1, len(game.matchup.waves)
    stage.shared["encounter"] = Variable(graph, first, (1, last) if stage.has_waves else None)
    stage.shared["free.due"] = Variable(graph, 0, (0, 1) if stage.granted else None)
    if "pauses" in stage.measured:
        stage.shared["total.pauses"] = Variable(graph, 0, (0, graph.largest))
    if game.poison.delay and game.poison.stacking != "plain":
        stage.shared["poison.delay"] = Variable(graph, delay := scope(game.poison.delay))
        if delay.low < 1:
            raise game.poison.delay.error("a poison stack needs a delay of 1 or more")
    _list_fighters(scope)
    for fighter in stage.fighters:
        own = scope.of(fighter).when(fighter["is.listed"]).knowing({"encounter": graph.value(fighter.encounter)})
        own = own.arising(f"encounter {fighter.encounter}") if fighter.encounter > 1 else own
        _give_counters(own, fighter)
        _roll_numbers(own, fighter)
        own.tell_change("enter")
    for fighter in stage.fighters:
        _narrow(scope.of(fighter), fighter)


def _list_fighters(scope: Scope) -> None:
    """Keys are odd on side a and even on side b, so that adding to one side leaves the other's dice alone."""
    graph, keys = scope.graph, dict[tuple[str, int], Value]()
    for fighter in scope.stage.fighters:
        is_listed = scope(fighter.count) > fighter.copy if fighter.count else graph.value(1)
        key = keys.get(wave := (fighter.side, fighter.encounter), graph.value(1 if fighter.side == "a" else 2))
        keys[wave] = scope.held(key + is_listed * 2, "matchup")
        fighter.state["is.listed"] = Variable(graph, is_listed)
        fighter.state["dice.key"] = Variable(graph, select(is_listed, key, -1))


def let_in_next_foes(scope: Scope) -> Iterator[Scope]:
    """If there are further encounters, the scope of the fights in which one begins."""
    stage, encounter = scope.stage, scope.stage.shared["encounter"]
    if not stage.has_waves:
        return
    scope = scope.when(stage.stands("a") & ~stage.stands("b") & stage.foes_wait())
    with scope.graph.provided(scope.mask):
        number = (encounter.read() + scope.mask).within(*encounter.span)
        encounter.write(number)
        for fighter in (fighter for fighter in stage.fighters if fighter.side == "b"):
            if fighter.can_lie_fallen:
                fighter.state["is.fallen"].write(0, scope.mask)
            if fighter.encounter > 1:
                fighter.state["is.standing"].write(fighter["is.listed"], scope.mask & number.equals(fighter.encounter))
        yield scope


def set_budget(scope: Scope) -> None:
    for name in budget_order(scope.game) if scope.game.turn.budget else ():
        scope.me.write(name, scope(scope.game.turn.budget[name]), scope.mask)
    if scope.game.turn.budget:
        scope.tell_change("budget")


def give_first_budgets(scope: Scope) -> None:
    for fighter in scope.stage.fighters if scope.game.turn.budget else ():
        own = scope.of(fighter).when(
            fighter.standing & scope.stage.shared["encounter"].read().equals(fighter.encounter)
        )
        set_budget(own.arising("entering"))
        for name in scope.game.turn.budget:
            own.me.write(f"start.{name}", fighter[name], own.mask)


def _give_counters(scope: Scope, fighter: Fighter) -> None:
    """A span of None is for one that this fighter never needs, which stays a constant."""
    stage, game, graph = scope.stage, scope.game, scope.graph
    needs, counter, anything = stage.needs(fighter), (0, graph.largest), (-graph.largest, graph.largest)
    spans: dict[str, Range | None] = {
        "is.fallen": (0, 1),
        "turn.place": (0, stage.turns),
        "fatigue": counter if stage.tires else None,
        "resting": counter if game.exhaustion.limit else None,
        "free.weapon": (0, len(stage.granted)) if needs.granted else None,
        "free.only": (-1, max(other.key.high for other in stage.fighters)),
        **{name: counter if name in needs.settable else None for name in game.conditions},
        **{f"{when}{name}": anything for name in game.turn.budget for when in ("", "start.")},
        **dict.fromkeys([*STACK, *needs.totals], counter),
        **dict.fromkeys(credits_kept(stage, fighter), (0, stage.fighters[-1].number)),
    }
    if stage.has_waves and fighter.side == "b":  # only such a fighter can be gone and yet alive
        spans["is.dead"] = (0, 1)
    falling = (formula for effect in needs.effects if effect.on == "fall" for _, formula in formulas(effect))
    if not stage.watch.outside_dice:
        spans |= {"round.free_actions": counter} if needs.granted else {}
        spans |= {"round.falls": counter} if any(map(stage.may_roll, falling)) else {}
    fighter.state |= {name: Variable(graph, 0, span) for name, span in spans.items()}
    fighter.state |= {name: Variable(graph, int(name in fighter.sheet.traits)) for name in game.traits}
    fighter.state["is.standing"] = Variable(
        graph, fighter["is.listed"] & int(fighter.encounter == 1 or not stage.has_waves), (0, 1)
    )


def _roll_numbers(scope: Scope, fighter: Fighter) -> None:
    game, graph, needs = scope.game, scope.graph, scope.stage.needs(fighter)
    boosts, unboosted = getattr(game.matchup.boost, fighter.side), dict[str, Value]()
    for name, formula in in_order(game.numbers_of(fighter.sheet), game.define).items():
        is_stat = name in game.stats
        sharers = shared_out(game, fighter.sheet, name) if is_stat and boosts else ()
        value = scope.knowing({stat: unboosted[stat] for stat in sharers})(formula)
        value = unboosted[name] = value.max(0) if is_stat else value
        if name in boosts:
            value = _boosted(scope, value, boosts[name])
            value = value.max(0) if is_stat else value
        fighter.state[f"start.{name}"] = fighter.state[name] = Variable(graph, value)
        if name in needs.settable:
            fighter.state[name] = Variable(graph, value, (0 if is_stat else -graph.largest, graph.largest))
        elif is_stat or (name in needs.payable and value.high > 0):
            fighter.state[name] = Variable(graph, value, (min(0, value.low), value.high))


def _boosted(scope: Scope, value: Value, formula: Formula) -> Value:
    boost = scope(formula)
    if value.low + boost.low > limits.VALUE or value.high + boost.high < -limits.VALUE:
        raise formula.error(f"this takes a fighter's number past the limit of ±{limits.VALUE:,}")
    return scope.held(value + boost, formula.key)


def _narrow(scope: Scope, fighter: Fighter) -> None:
    """Most fighters die as they fall, and most budgets are small. Knowing so saves many steps."""
    game, graph = scope.game, scope.graph
    with graph.at_any_time():
        dies_at_once = scope(game.damage.dead).differs(0).number == 1
        budgets = {name: scope(formula) for name, formula in game.turn.budget.items()}
    if dies_at_once:
        fighter.state["is.fallen"] = Variable(graph, 0)
    for name, value in budgets.items():
        if name not in scope.stage.needs(fighter).settable:
            fighter.state[name].span = min(0, value.low), max(0, value.high)
