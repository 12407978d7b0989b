"""The rules of combat: attack, damage, exhaustion and poison.

Every argument holds one number for each of a block of fights. The compiler decides when each rule runs, and
on whose numbers.
"""

from typing import Any

from trepsim.compiler.program import Stacking
from trepsim.kernel.jit import jitted
from trepsim.kernel.lanes import Lanes, capped_difference, capped_sum, excess, where
from trepsim.kernel.rows import get_like

# Attack


@jitted
def strike(attacks: Lanes, hits: Lanes, taken: Lanes) -> Lanes:
    """The damage that an attack does. It never heals."""
    return where((attacks == 0) | (hits == 0), 0, max(taken, 0))


# Damage


@jitted
def drain(stat: Lanes, damage: Lanes) -> tuple[Lanes, Lanes]:
    """Take all that one stat can bear: the stat, and the damage left."""
    return excess(stat, damage), excess(damage, stat)


@jitted
def level(rows: Any, stats: Any, lane: int, damage: Lanes, bits: int) -> tuple[Lanes, Lanes]:
    """Taking the highest stat point by point cuts all stats down to one level. Find it, and the points spare.

    `stats` lists the rows. The search settles one bit of the cut's depth at a time.
    """
    height = get_like(damage, rows, stats[0], lane)
    for stat in range(1, len(stats)):
        height = max(height, get_like(damage, rows, stats[stat], lane))
    spare = damage
    for bit in range(bits - 1, -1, -1):
        lower = excess(height, 1 << bit)
        left = damage
        for stat in range(len(stats)):
            left = capped_difference(left, excess(get_like(damage, rows, stats[stat], lane), lower))
        height = where(left < 0, height, lower)
        spare = where(left < 0, spare, left)
    return height, spare


@jitted
def trim(stat: Lanes, spare: Lanes, height: Lanes) -> tuple[Lanes, Lanes]:
    """Cut one stat down to that level. The first stats to stand at it each lose one of the spare points."""
    point = (stat >= height) & (min(spare, height) > 0)
    return min(stat, height) - point, spare - point


# Exhaustion


@jitted
def tire(turn: Lanes, fatigue: Lanes, resting: Lanes, limit: Lanes) -> tuple[Lanes, Lanes]:
    """Whether a fighter acts this turn, and whether it stops to catch its breath."""
    ready = turn > resting
    return ready & (fatigue < limit), ready & (fatigue >= limit)


@jitted
def rest(turn: Lanes, pauses: Lanes, fatigue: Lanes, resting: Lanes, pause: Lanes) -> tuple[Lanes, Lanes]:
    """Fatigue and the turns of rest to come. A pause counts the turn in which it begins."""
    fatigue = where(pauses == 0, fatigue, 0)
    resting = where(pauses == 0, excess(resting, turn), max(pause - 1, 0))
    return fatigue, resting


# Poison


@jitted
def dose(
    stacking: int, resets: int, amount: Lanes, doses: Lanes, total: Lanes, wait: Lanes, delay: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """What a dose wounds at once, and the stack after it: its doses, its total and the rounds to wait."""
    if stacking == Stacking.DIMINISHING:
        amount = excess(amount, doses)
        doses += amount > 0
    elif stacking == Stacking.SINGLE:
        amount = where(total > 0, 0, amount)
    elif stacking == Stacking.REFRESH:
        total = where(amount > 0, 0, total)
    starts_timer = (amount > 0) & ((total == 0) | resets)
    return amount, doses, capped_sum(total, amount), where(starts_timer, delay, wait)


@jitted
def relapse(stands: Lanes, doses: Lanes, total: Lanes, wait: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """What lands again this round, and the stack's doses and total after it."""
    due = (stands != 0) & (wait == 0)
    return where(due, total, 0), where(due, 0, doses), where(due, 0, total)
