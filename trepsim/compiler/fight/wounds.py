"""Which stats damage comes off."""

from collections.abc import Sequence

from trepsim.compiler.ir.value import Value, choose
from trepsim.compiler.program import Op
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope


def wound(scope: Scope, kind: str, damage: Value) -> Value:
    """Gives the stat points that it really takes off the target."""
    game = scope.game

    def route(victim: Fighter) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """How this victim spreads damage, over which stats first, and then over which."""
        order = victim.sheet.order or game.damage.order or game.stats
        own = game.damage.types[kind].stats or order
        first = tuple(stat for stat in dict.fromkeys([*order, *game.stats]) if stat in own)
        spill = tuple(stat for stat in order if game.damage.spill and stat not in own)
        return victim.sheet.spread or game.damage.spread, first, spill

    lost = []
    for (spread, *tiers), victim in scope.target.grouped(route).items():
        left = damage
        for names in tiers:
            stats, left = _spread(spread, [victim[name] for name in names], left)
            for name, stat in zip(names, stats, strict=True):
                victim.write(name, stat)
        lost.append((victim.mask, (damage - left).max(0)))
    return choose(lost)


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
