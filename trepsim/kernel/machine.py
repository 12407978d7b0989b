"""Runs a routine's instructions, each as one tight loop over a column of fights."""

import operator
from typing import Any

from numba import uint64

from trepsim.compiler.program import Meter, Op, Twist
from trepsim.kernel import combat, dice
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import anywhere, capped_product, like, scale, where
from trepsim.kernel.rows import FEW, LANES, block, few, get, put

# Beside its rows, a column has 32-bit meters. Those before ROUND_KEY go with a fight from lane to lane.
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
            _each(operator.add, rows, a, (b, c))
        elif op == Op.SUBTRACT:
            _each(operator.sub, rows, a, (b, c))
        elif op == Op.MULTIPLY:
            _each(capped_product, rows, a, (b, c))
        elif op == Op.DIVIDE:
            for at in small_blocks:
                put(rows, a, at, few(rows, b, at) // few(rows, c, at))
        elif op == Op.MIN:
            _each(min, rows, a, (b, c))
        elif op == Op.MAX:
            _each(max, rows, a, (b, c))
        elif op == Op.EQUAL:
            _each(operator.eq, rows, a, (b, c))
        elif op == Op.UNEQUAL:
            _each(operator.ne, rows, a, (b, c))
        elif op == Op.ABOVE:
            _each(operator.gt, rows, a, (b, c))
        elif op == Op.AT_LEAST:
            _each(operator.ge, rows, a, (b, c))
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
            low, high, fault = word[5], word[6], word[7]
            for at in blocks:
                value = get(rows, b, at) + get(rows, c, at)
                held = max(min(value, high), low)
                if anywhere((held != value) & (get(rows, d, at) != 0)):
                    return -fault
                put(rows, a, at, held)
        elif op == Op.ROUND:
            for at in small_blocks:
                put(rows, a, at, max(1, min(few(meters, ROUND, at), b)))  # in range even in an idle lane
        elif op == Op.COUNT:
            for at in small_blocks:
                put(meters, b, at, few(meters, b, at) + few(rows, a, at))

        elif op == Op.KEY:
            for at in small_blocks:
                put(meters, TURN_KEY, at, dice.turn_key(few(meters, ROUND_KEY, at), *few(rows, (b, c, d), at)))
        elif op == Op.ROLL:
            key, count, faces, salt, other_salt = ROUND_KEY + word[5], word[6], word[7], word[8], word[9]
            for at in small_blocks:
                salted = few(meters, key, at) ^ other_salt
                if salt != other_salt:
                    salted ^= like(salted, few(rows, d, at)) * (salt ^ other_salt)
                pips, base = dice.small(salted, few(meters, VARIANT, at), count, faces), few(rows, c, at)
                put(rows, a, at, base + like(base, pips) + count)
        elif op == Op.POOL:
            terms, key, how = (
                (c, d, word[5]),
                ROUND_KEY + word[6],
                (word[7], word[8], word[9], word[10], word[11], word[12]),
            )
            for at in small_blocks:
                keys = few(meters, key, at), few(meters, VARIANT, at)
                if word[9] & Twist.OPENING:
                    keys = dice.round_key(few(meters, COUNTER, at), 1), keys[1]
                put(rows, a, at, dice.pool(how, meters[KEPT:], at, *keys, *few(rows, terms, at)))

        elif op == Op.STRIKE:
            _each(combat.strike, rows, a, (b, c, d))
        elif op == Op.DRAIN:
            _each(combat.drain, rows, (a, b), (c, d))
        elif op == Op.LEVEL:
            damage, stats = word[5], word[6 : 6 + d]
            for at in blocks:
                put(rows, (a, b), at, combat.level(rows, stats, at, get(rows, damage, at), c))
        elif op == Op.TRIM:
            _each(combat.trim, rows, (a, b), (c, d, word[5]))
        elif op == Op.TIRE:
            _each(combat.tire, rows, (a, b), (c, d, word[5], word[6]))
        elif op == Op.REST:
            _each(combat.rest, rows, (a, b), (c, d, word[5], word[6], word[7]))
        elif op == Op.DOSE:
            inputs, stacking, resets = (word[5], word[6], word[7], word[8], word[9]), word[10], word[11]
            for at in blocks:
                put(rows, (a, b, c, d), at, combat.dose(stacking, resets, *get(rows, inputs, at)))
        elif op == Op.RELAPSE:
            _each(combat.relapse, rows, (a, b, c), (d, word[5], word[6], word[7]))

        elif op == Op.SKIP:
            line = line if _any(rows, a) else b
        elif op == Op.AGAIN:
            line = b if _any(rows, a) else line
        else:
            return line
    return 0


@jitted
def _each(rule: Any, rows: Any, outputs: Any, inputs: Any) -> None:
    for at in range(0, LANES, block(rows)):
        put(rows, outputs, at, rule(*get(rows, inputs, at)))


@jitted
def _any(rows: Any, mask: int) -> bool:
    on = False
    for at in range(0, LANES, block(rows)):
        on = on or anywhere(get(rows, mask, at) != 0)
    return on
