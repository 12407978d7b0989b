"""Runs a routine's instructions, each as one tight loop over a column of fights."""

import operator
from typing import Any

from trepsim.compiler.program import Op
from trepsim.kernel import combat, dice
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import BLOCK, LANES, capped_product, flags, get, put, scale, where, wide

# Beside its rows, a column has 32-bit meters. A fight keeps those before ROUND_KEY from round to round.
COUNTER, VARIANT, FIGHT, ROUND, PAUSES, ROUND_KEY, TURN_KEY, KEPT = range(8)


@jitted
def each(function: Any, rows: Any, out: int, a: int, b: int) -> None:
    for lane in range(0, LANES, BLOCK):
        put(rows, out, lane, function(get(rows, a, lane), get(rows, b, lane)))


@entry
def execute(code: Any, line: int, rows: Any, meters: Any) -> int:
    """Run from a line. Gives 0 at the end, the next line at a stop, or minus the number of a failed guard."""
    blocks = range(0, LANES, BLOCK)
    if line == 0:
        for lane in blocks:
            put(meters, ROUND_KEY, lane, dice.round_key(get(meters, COUNTER, lane), get(meters, ROUND, lane)))
    while line < len(code):
        words = code[line]
        op, a, b, c, d = words[0], words[1], words[2], words[3], words[4]
        line += 1
        if op == Op.COPY:
            for lane in blocks:
                put(rows, a, lane, get(rows, b, lane))
        elif op == Op.ADD:
            each(operator.add, rows, a, b, c)
        elif op == Op.SUBTRACT:
            each(operator.sub, rows, a, b, c)
        elif op == Op.MULTIPLY:
            each(capped_product, rows, a, b, c)
        elif op == Op.DIVIDE:
            each(operator.floordiv, rows, a, b, c)
        elif op == Op.MIN:
            each(min, rows, a, b, c)
        elif op == Op.MAX:
            each(max, rows, a, b, c)
        elif op == Op.EQUAL:
            each(operator.eq, rows, a, b, c)
        elif op == Op.UNEQUAL:
            each(operator.ne, rows, a, b, c)
        elif op == Op.ABOVE:
            each(operator.gt, rows, a, b, c)
        elif op == Op.AT_LEAST:
            each(operator.ge, rows, a, b, c)
        elif op == Op.SCALE:
            for lane in blocks:
                put(rows, a, lane, scale(get(rows, b, lane), c))
        elif op == Op.SELECT:
            for lane in blocks:
                put(rows, a, lane, where(get(rows, b, lane) == 0, get(rows, d, lane), get(rows, c, lane)))
        elif op == Op.GUARD:
            if _strays(rows, a, b, c, d, words[5]):
                return -words[6]
        elif op == Op.ROUND:
            for lane in blocks:
                put(rows, a, lane, max(get(meters, ROUND, lane), 1))  # it is 0 in an idle lane
        elif op == Op.KEY:
            for lane in blocks:
                context = get(rows, b, lane), get(rows, c, lane), get(rows, d, lane)
                put(meters, TURN_KEY, lane, dice.turn_key(get(meters, ROUND_KEY, lane), *context))
        elif op == Op.ROLL:
            _roll(rows, meters, a, ROUND_KEY + c, d, words[5], words[6])
        elif op == Op.POOL:
            _pool(rows, meters, words)
        elif op == Op.SKIP:
            line = line if _any(rows, a) else b
        elif op == Op.AGAIN:
            line = b if _any(rows, a) else line
        elif op == Op.STOP:
            return line
        else:
            _fight(rows, meters, words)
    return 0


@jitted
def _fight(rows: Any, meters: Any, words: Any) -> None:
    """Feed a rule of combat from its rows."""
    blocks = range(0, LANES, BLOCK)
    op, a, b, c, d, e, f, g = words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]
    if op == Op.STRIKE:
        for lane in blocks:
            put(rows, a, lane, combat.strike(get(rows, b, lane), get(rows, c, lane), get(rows, d, lane)))
    elif op == Op.DRAIN:
        for lane in blocks:
            _put_both(rows, a, b, lane, combat.drain(get(rows, c, lane), get(rows, d, lane)))
    elif op == Op.LEVEL:
        for lane in blocks:
            _put_both(rows, a, b, lane, combat.level(rows, words[6 : 6 + d], lane, get(rows, e, lane), c))
    elif op == Op.TRIM:
        for lane in blocks:
            _put_both(rows, a, b, lane, combat.trim(get(rows, c, lane), get(rows, d, lane), get(rows, e, lane)))
    elif op == Op.TIRE:
        for lane in blocks:
            turn, fatigue, resting = get(rows, c, lane), get(rows, d, lane), get(rows, e, lane)
            acts, pauses = combat.tire(turn, fatigue, resting, get(rows, f, lane))
            _put_both(rows, a, b, lane, (acts, pauses))
            put(meters, PAUSES, lane, get(meters, PAUSES, lane) + get(rows, b, lane))
    elif op == Op.REST:
        for lane in blocks:
            turn, paused, fatigue = get(rows, c, lane), get(rows, d, lane), get(rows, e, lane)
            after = combat.rest(turn, paused, fatigue, get(rows, f, lane), get(rows, g, lane))
            _put_both(rows, a, b, lane, after)
    elif op == Op.DOSE:
        for lane in blocks:
            stack = get(rows, f, lane), get(rows, g, lane), get(rows, words[8], lane)
            dosed = combat.dose(get(rows, e, lane), *stack, get(rows, words[9], lane), words[10], words[11])
            _put_both(rows, a, b, lane, dosed[:2])
            _put_both(rows, c, d, lane, dosed[2:])
    elif op == Op.RELAPSE:
        for lane in blocks:
            stack = get(rows, e, lane), get(rows, f, lane), get(rows, g, lane)
            due, doses, total = combat.relapse(get(rows, d, lane), *stack)
            put(rows, a, lane, due)
            _put_both(rows, b, c, lane, (doses, total))


@jitted
def _put_both(rows: Any, first: int, second: int, lane: int, values: Any) -> None:
    put(rows, first, lane, values[0])
    put(rows, second, lane, values[1])


@jitted
def _any(rows: Any, mask: int) -> bool:
    for lane in range(0, LANES, BLOCK):  # noqa: SIM110 (numba has no generator expressions)
        if flags(get(rows, mask, lane) != 0):
            return True
    return False


@jitted
def _strays(rows: Any, out: int, source: int, mask: int, low: int, high: int) -> bool:
    """Hold a row between two numbers. Did that change it anywhere that the mask is on?"""
    for lane in range(0, LANES, BLOCK):
        value = get(rows, source, lane)
        held = max(min(value, high), low)
        if flags((held != value) & (get(rows, mask, lane) != 0)):
            return True
        put(rows, out, lane, held)
    return False


@jitted
def _roll(rows: Any, meters: Any, out: int, key: int, salt: int, count: int, faces: int) -> None:
    for lane in range(0, LANES, BLOCK):
        put(rows, out, lane, count)
    for number in range(0, count, 2):
        for lane in range(0, LANES, BLOCK):
            keys = get(meters, key, lane), get(meters, VARIANT, lane)
            pips = dice.small_dice(*keys, salt + number * dice.GOLDEN, faces, number + 1 < count)
            put(rows, out, lane, get(rows, out, lane) + pips)


@jitted
def _pool(rows: Any, meters: Any, words: Any) -> None:
    out, count, faces, mark, is_keyed = words[1], words[3], words[4], words[5], words[6]
    how = words[7], words[8], words[9], words[10]
    for lane in range(0, LANES, BLOCK):
        keys = get(meters, ROUND_KEY + is_keyed, lane), get(meters, VARIANT, lane)
        terms = wide(get(rows, count, lane)), wide(get(rows, faces, lane)), wide(get(rows, mark, lane))
        put(rows, out, lane, dice.pool(*keys, *terms, how, meters[KEPT:], lane))
