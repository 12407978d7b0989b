"""Damage: what gets through, which stats it comes off, and who falls."""

from collections.abc import Mapping, Sequence

from trepsim.compiler.program import Op, Stacking
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Operand, Value, any_of
from trepsim.rules.names import CLOCK, CONDITION, SIDES, mentions

STACK = ("poison.doses", "poison.total", "poison.wait")


def gets_through(scope: Scope, kind: str, amount: Value, hit: Operand = 1, via: str = "") -> Value:
    """How much of an amount of one type of damage the target takes."""
    taken = scope.when(hit).knowing({"amount": amount})(scope.stage.game.damage.types[kind].taken, via)
    (damage,) = scope.stage.graph.emit(Op.STRIKE, [scope.mask, hit, taken], (0, max(0, taken.high)))
    return damage


def inflict(scope: Scope, kind: str, damage: Value, amount: Value) -> None:
    """Harm the target. `damage` is 0 in the fights where nothing happens, so it needs no mask."""
    wounds = _dose(scope, damage) if kind == "poison" and scope.stage.stacks_poison else damage
    _wound(scope, kind, wounds)
    scope.tell("damage", {"amount": amount, "taken": damage, "wounds": wounds}, type=kind)


def _dose(scope: Scope, dose: Value) -> Value:
    graph, poison, victim = scope.stage.graph, scope.stage.game.poison, scope.target
    doses, total, wait = (victim[name] for name in STACK)
    delay = scope.stage.shared["poison.delay"].read()
    wounds, doses, total, wait = graph.emit(
        Op.DOSE,
        [dose, doses, total, wait, delay],
        *[(0, dose.high), (0, max(doses.high, dose.high)), (0, total.high + dose.high), (0, delay.high)],
        numbers=[Stacking[poison.stacking.upper()], poison.timer == "reset"],
    )
    for name, value in zip(STACK, (doses, scope.held(total, "poison.stacking"), wait), strict=True):
        victim.write(name, value)
    return wounds


def land_poison(scope: Scope) -> None:
    for fighter in scope.stage.fighters:
        victim = scope.at(fighter).when(fighter.standing)
        doses, total, wait = (fighter[name] for name in STACK)
        spans = [(0, total.high), (0, doses.high), (0, total.high)]
        due, doses, total = scope.stage.graph.emit(Op.RELAPSE, [victim.mask, doses, total, wait], *spans)
        victim.target.write("poison.doses", doses)
        victim.target.write("poison.total", total)
        with scope.stage.graph.provided(due):  # often only one side has poison
            _wound(victim, "poison", due)
            victim.when(due).tell("relapse", {"wounds": due})


def age_poison(scope: Scope) -> None:
    for fighter in scope.stage.fighters:
        fighter.state["poison.wait"].write((fighter["poison.wait"] - scope.mask).max(0))


def _wound(scope: Scope, kind: str, damage: Value) -> None:
    game = scope.stage.game

    def route(victim: Fighter) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """How this victim spreads damage, over which stats first, and then over which."""
        order = victim.sheet.order or game.damage.order or game.stats
        own = game.damage.types[kind].stats or order
        first = tuple(stat for stat in dict.fromkeys([*order, *game.stats]) if stat in own)
        spill = tuple(stat for stat in order if game.damage.spill and stat not in own)
        return victim.sheet.spread or game.damage.spread, first, spill

    for (spread, *tiers), victim in scope.target.grouped(route).items():
        left = damage
        for names in tiers:
            stats, left = _spread(spread, [victim[name] for name in names], left)
            for name, stat in zip(names, stats, strict=True):
                victim.write(name, stat)
    scope.stage.shaken |= scope.target.masks.keys()


def _spread(spread: str, stats: Sequence[Value], damage: Value) -> tuple[list[Value], Value]:
    """The stats after the damage, and what is left of it."""
    graph, most = damage.graph, damage.high
    op, level = Op.DRAIN, []
    if spread == "highest" and len(stats) > 1:
        top = max(stat.high for stat in stats)
        numbers = [min(top, most).bit_length(), len(stats)]
        *level, damage = graph.emit(Op.LEVEL, [damage, *stats], (0, top), (0, most), numbers=numbers)
        op = Op.TRIM
    wounded = []
    for stat in stats:
        after, damage = graph.emit(op, [stat, damage, *level], (0, stat.high), (0, most))
        wounded.append(after)
    return wounded, damage


def changes_by_itself(scope: Scope) -> bool:
    """Whether `down` can change while every stat and field stays the same."""
    game = scope.stage.game
    return not mentions(game.damage.down, game.define).isdisjoint((*CLOCK, *CONDITION))


def check_down(scope: Scope) -> None:
    """See who is down: all at once, and again until nobody else falls."""
    stage, game = scope.stage, scope.stage.game
    spreads = not mentions(game.damage.down, game.define).isdisjoint(SIDES)
    everyone = changes_by_itself(scope) or (spreads and bool(stage.shaken))
    suspects = [fighter for fighter in stage.fighters if everyone or fighter in stage.shaken]
    stage.shaken = set()
    scope = Scope.opening(stage).when(scope.mask if everyone else 1)
    loop = stage.graph.begin_loop() if spreads and suspects else None
    down: Mapping[Fighter, Value] = {
        fighter: scope.mask & scope.of(fighter).when(fighter.standing)(game.damage.down) for fighter in suspects
    }
    falls = {fighter: fighter.standing & down[fighter] for fighter in suspects}
    for fighter in suspects:
        fighter.state["is.standing"].write(fighter.standing & ~down[fighter])
    for fighter in suspects:
        scope.of(fighter).when(falls[fighter]).tell("down")
    if loop:
        stage.graph.again(loop, any_of(falls.values()))
