"""Runs a routine's instructions, each as one tight loop over a column of fights."""

import operator
from typing import Any

from numba import uint64

from trepsim.compiler.program import Meter, Op
from trepsim.kernel import combat, dice
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import FEW, LANES, anywhere, block, capped_product, few, get, like, put, scale, where

# Beside its rows, a column has 32-bit meters.
ROUND, PAUSES = int(Meter.ROUND), int(Meter.PAUSES)
COUNTER, VARIANT, FIGHT, ROUND_KEY, TURN_KEY, KEPT = range(2, 8)


@entry
def execute(code: Any, line: int, rows: Any, meters: Any) -> int:
    """Run from a line. Gives 0 at the end, the next line at a stop, or minus the number of a failed guard."""
    blocks, small_blocks = range(0, LANES, block(rows)), range(0, LANES, FEW)
    if line == 0:
        for at in small_blocks:
            put(meters, ROUND_KEY, at, dice.round_key(few(meters, COUNTER, at), few(meters, ROUND, at)))
    while line < len(code):
        word = code[uint64(line)]
        op, a, b, c, d = word[0], word[1], word[2], word[3], word[4]
        line += 1

        if op == Op.COPY:
            for at in blocks:
                put(rows, a, at, get(rows, b, at))
        elif op == Op.ADD:
            _each(operator.add, rows, word)
        elif op == Op.SUBTRACT:
            _each(operator.sub, rows, word)
        elif op == Op.MULTIPLY:
            _each(capped_product, rows, word)
        elif op == Op.DIVIDE:
            for at in small_blocks:
                put(rows, a, at, few(rows, b, at) // few(rows, c, at))
        elif op == Op.MIN:
            _each(min, rows, word)
        elif op == Op.MAX:
            _each(max, rows, word)
        elif op == Op.EQUAL:
            _each(operator.eq, rows, word)
        elif op == Op.UNEQUAL:
            _each(operator.ne, rows, word)
        elif op == Op.ABOVE:
            _each(operator.gt, rows, word)
        elif op == Op.AT_LEAST:
            _each(operator.ge, rows, word)
        elif op == Op.SCALE:
            for at in blocks:
                put(rows, a, at, scale(get(rows, b, at), c) + d)
        elif op == Op.SELECT:
            for at in blocks:
                put(rows, a, at, where(get(rows, b, at) == 0, get(rows, d, at), get(rows, c, at)))
        elif op == Op.ADD_THREE:
            for at in blocks:
                put(rows, a, at, get(rows, b, at) + get(rows, c, at) + get(rows, d, at))
        elif op == Op.CLAMP:
            for at in blocks:
                put(rows, a, at, max(min(get(rows, b, at), get(rows, c, at)), get(rows, d, at)))
        elif op == Op.GUARD:
            low, high = word[5], word[6]
            for at in blocks:
                value = get(rows, b, at) + get(rows, c, at)
                held = max(min(value, high), low)
                if anywhere((held != value) & (get(rows, d, at) != 0)):
                    return -word[7]
                put(rows, a, at, held)
        elif op == Op.ROUND:
            for at in small_blocks:
                put(rows, a, at, max(1, min(few(meters, ROUND, at), b)))  # in range even in an idle lane
        elif op == Op.COUNT:
            for at in small_blocks:
                put(meters, b, at, few(meters, b, at) + few(rows, a, at))

        elif op == Op.KEY:
            for at in small_blocks:
                context = few(rows, b, at), few(rows, c, at), few(rows, d, at)
                put(meters, TURN_KEY, at, dice.turn_key(few(meters, ROUND_KEY, at), *context))
        elif op == Op.ROLL:
            key, count, faces, salt, other_salt = ROUND_KEY + word[5], word[6], word[7], word[8], word[9]
            for at in small_blocks:
                salted = few(meters, key, at) ^ other_salt
                if salt != other_salt:
                    salted ^= like(salted, few(rows, d, at)) * (salt ^ other_salt)
                pips, base = dice.small(salted, few(meters, VARIANT, at), count, faces), few(rows, c, at)
                put(rows, a, at, base + like(base, pips) + count)
        elif op == Op.POOL:
            faces, mark, key, how = d, word[5], ROUND_KEY + word[6], (word[7], word[8], word[9], word[10])
            for at in small_blocks:
                keys = few(meters, key, at), few(meters, VARIANT, at)
                terms = few(rows, c, at), few(rows, faces, at), few(rows, mark, at)
                put(rows, a, at, dice.pool(*keys, *terms, how, meters[KEPT:], at))

        elif op == Op.STRIKE:
            for at in blocks:
                put(rows, a, at, combat.strike(get(rows, b, at), get(rows, c, at), get(rows, d, at)))
        elif op == Op.DRAIN:
            for at in blocks:
                _put_two(rows, a, b, at, combat.drain(get(rows, c, at), get(rows, d, at)))
        elif op == Op.LEVEL:
            damage, stats = word[5], word[6 : 6 + d]
            for at in blocks:
                _put_two(rows, a, b, at, combat.level(rows, stats, at, get(rows, damage, at), c))
        elif op == Op.TRIM:
            height = word[5]
            for at in blocks:
                _put_two(rows, a, b, at, combat.trim(get(rows, c, at), get(rows, d, at), get(rows, height, at)))
        elif op == Op.TIRE:
            resting, limit = word[5], word[6]
            for at in blocks:
                state = get(rows, d, at), get(rows, resting, at)
                _put_two(rows, a, b, at, combat.tire(get(rows, c, at), *state, get(rows, limit, at)))
        elif op == Op.REST:
            fatigue, resting, pause = word[5], word[6], word[7]
            for at in blocks:
                state = get(rows, fatigue, at), get(rows, resting, at)
                after = combat.rest(get(rows, c, at), get(rows, d, at), *state, get(rows, pause, at))
                _put_two(rows, a, b, at, after)
        elif op == Op.DOSE:
            for at in blocks:
                stack = get(rows, word[6], at), get(rows, word[7], at), get(rows, word[8], at)
                dosed = combat.dose(get(rows, word[5], at), *stack, get(rows, word[9], at), word[10], word[11])
                _put_two(rows, a, b, at, dosed[:2])
                _put_two(rows, c, d, at, dosed[2:])
        elif op == Op.RELAPSE:
            for at in blocks:
                stack = get(rows, word[5], at), get(rows, word[6], at), get(rows, word[7], at)
                landed = combat.relapse(get(rows, d, at), *stack)
                put(rows, a, at, landed[0])
                _put_two(rows, b, c, at, landed[1:])

        elif op == Op.SKIP:
            line = line if _any(rows, a) else b
        elif op == Op.AGAIN:
            line = b if _any(rows, a) else line
        else:
            return line
    return 0


@jitted
def _each(function: Any, rows: Any, word: Any) -> None:
    out, a, b = word[1], word[2], word[3]
    for at in range(0, LANES, block(rows)):
        put(rows, out, at, function(get(rows, a, at), get(rows, b, at)))


@jitted
def _put_two(rows: Any, first: int, second: int, at: int, values: Any) -> None:
    put(rows, first, at, values[0])
    put(rows, second, at, values[1])


@jitted
def _any(rows: Any, mask: int) -> bool:
    on = False
    for at in range(0, LANES, block(rows)):
        on = on or anywhere(get(rows, mask, at) != 0)
    return on
