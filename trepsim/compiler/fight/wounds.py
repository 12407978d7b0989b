"""Which stats damage comes off."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from trepsim.compiler.ir.value import Value, choose
from trepsim.compiler.program import Op
from trepsim.compiler.scope import Scope
from trepsim.rules.schema import Fighter, Game


class Route(NamedTuple):
    """Where one type of damage goes in one victim."""

    spread: str
    first: tuple[str, ...]  # the type's own stats
    spill: tuple[str, ...]  # and those that take what is left


def wound(scope: Scope, kind: str, damage: Value) -> Value:
    """Take damage off the target's stats. Gives the points that they really lose."""
    lost = []
    for route, victim in scope.target.grouped(partial(_route, scope.game, kind)).items():
        left = damage
        for names in (route.first, route.spill):
            stats, left = _spread(route.spread, [victim[name] for name in names], left)
            for name, stat in zip(names, stats, strict=True):
                victim.write(name, stat)
        lost.append((victim.mask, (damage - left).max(0)))
    return choose(lost)


def _route(game: Game, kind: str, victim: Fighter) -> Route:
    order = victim.order or game.damage.order or game.stats
    own = game.damage.types[kind].stats or order
    return Route(
        spread=victim.spread or game.damage.spread,
        first=tuple(stat for stat in dict.fromkeys([*order, *game.stats]) if stat in own),
        spill=tuple(stat for stat in order if game.damage.spill and stat not in own),
    )


def _spread(spread: str, stats: Sequence[Value], damage: Value) -> tuple[list[Value], Value]:
    """The stats after the damage, and what is left of it. Each is emptied in turn, or cut down to a common level."""
    graph = damage.graph
    most = damage.high
    op = Op.DRAIN
    level: list[Value] = []
    if spread == "highest" and len(stats) > 1:
        top = max(stat.high for stat in stats)
        numbers = [min(top, most).bit_length(), len(stats)]
        height, damage = graph.emit(Op.LEVEL, [damage, *stats], (0, top), (0, most), numbers=numbers)
        op = Op.TRIM
        level = [height]
    wounded = []
    for stat in stats:
        after, damage = graph.emit(op, [stat, damage, *level], (0, stat.high), (0, most))
        wounded.append(after)
    return wounded, damage
