"""Which stats damage comes off, and who falls."""

from collections.abc import Sequence

from trepsim.compiler.program import Op
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, any_of
from trepsim.formulas.dependencies import SIDES, mentions
from trepsim.rules.names import CLOCK, CONDITION


def wound(scope: Scope, kind: str, damage: Value) -> None:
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
    op, level = Op.DRAIN, []  # empty each in turn
    if spread == "highest" and len(stats) > 1:
        top = max(stat.high for stat in stats)
        numbers = [min(top, most).bit_length(), len(stats)]
        *level, damage = graph.emit(Op.LEVEL, [damage, *stats], (0, top), (0, most), numbers=numbers)
        op = Op.TRIM  # or cut each down to a level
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
    down = {fighter: scope.mask & scope.of(fighter).when(fighter.standing)(game.damage.down) for fighter in suspects}
    falls = {fighter: fighter.standing & down[fighter] for fighter in suspects}
    for fighter in suspects:
        fighter.state["is.standing"].write(fighter.standing & ~down[fighter])
    for fighter in suspects:
        scope.of(fighter).when(falls[fighter]).tell("down")
    if loop:
        stage.graph.again(loop, any_of(falls.values()))
