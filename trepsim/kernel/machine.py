"""Runs a routine's instructions, each as one tight loop over a column of fights."""

import operator
from functools import partial
from typing import Any

from numba import int32, int64, types, uint64

from trepsim.compiler.program import Meter, Op, Twist
from trepsim.kernel import combat, dice
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import Lanes, anywhere, capped_difference, capped_product, capped_sum, like, scale, where
from trepsim.kernel.rows import BLOCK, LANES, get, put

# Beside its rows, a column has 32-bit meters. Those before ROUND_KEY go with a fight from lane to lane.
ROUND, PAUSES = int(Meter.ROUND), int(Meter.PAUSES)
COUNTER, VARIANT, FIGHT, ROUND_KEY, TURN_KEY, METERS = range(2, 8)


@entry
def execute(code: Any, line: int, rows: Any, meters: Any, kept: Any) -> int:
    """Run from a line. Gives 0 at the end, the next line at a stop, or minus the number of a failed guard."""
    while line < len(code):
        word = code[uint64(line)]
        op, line = word[0], line + 1
        status = step(op, word, rows, meters, kept, int64(LANES))
        if status < 0:
            return status
        if op == Op.STOP:
            return line
        if status:
            line = word[2]
    return 0


@partial(entry, inline=True)
def step(op: int, word: Any, rows: Any, meters: Any, kept: Any, lanes: int) -> int:
    """One instruction, on the first so many lanes. Gives 1 to jump, or minus the number of a failed guard."""
    a, b, c, d, blocks = word[1], word[2], word[3], word[4], range(0, lanes, BLOCK)

    if op == Op.COPY:
        for at in blocks:
            put(rows, a, at, get(rows, b, at))
    elif op == Op.ADD:
        _each(capped_sum, rows, a, (b, c), lanes)
    elif op == Op.SUBTRACT:
        _each(capped_difference, rows, a, (b, c), lanes)
    elif op == Op.MULTIPLY:
        _each(capped_product, rows, a, (b, c), lanes)
    elif op == Op.DIVIDE:
        _each(operator.floordiv, rows, a, (b, c), lanes)
    elif op == Op.REMAINDER:
        for at in blocks:
            value, divisor = get(rows, (b, c), at)
            put(rows, a, at, value - value // divisor * divisor)  # whatever wraps round here wraps back
    elif op == Op.MIN:
        _each(min, rows, a, (b, c), lanes)
    elif op == Op.MAX:
        _each(max, rows, a, (b, c), lanes)
    elif op == Op.EQUAL:
        _each(operator.eq, rows, a, (b, c), lanes)
    elif op == Op.UNEQUAL:
        _each(operator.ne, rows, a, (b, c), lanes)
    elif op == Op.ABOVE:
        _each(operator.gt, rows, a, (b, c), lanes)
    elif op == Op.AT_LEAST:
        _each(operator.ge, rows, a, (b, c), lanes)
    elif op == Op.SCALE:
        for at in blocks:
            put(rows, a, at, scale(get(rows, b, at), c) + d)
    elif op == Op.SELECT:
        for at in blocks:
            put(rows, a, at, where(get(rows, b, at) == 0, get(rows, d, at), get(rows, c, at)))
    elif op == Op.ADD_THREE:
        for at in blocks:
            put(rows, a, at, capped_sum(capped_sum(get(rows, b, at), get(rows, c, at)), get(rows, d, at)))
    elif op == Op.CLAMP:
        for at in blocks:
            put(rows, a, at, max(min(get(rows, b, at), get(rows, c, at)), get(rows, d, at)))
    elif op == Op.GUARD:
        low, high, fault, has_failed = word[5], word[6], word[7], False
        for at in blocks:
            held, fails = _hold(low, high, *get(rows, (b, c, d), at))
            has_failed |= anywhere(fails != 0)
            put(rows, a, at, held)
        return -fault * has_failed
    elif op == Op.HOLD:
        terms, outgrown, low, high = (c, d, word[5]), word[6], word[7], word[8]
        for at in blocks:
            held, fails = _hold(low, high, *get(rows, terms, at))
            put(rows, (a, b), at, (held, get(rows, outgrown, at) | fails))
    elif op == Op.ROUND:
        for at in blocks:
            put(rows, a, at, max(1, min(get(meters, ROUND, at), b)))  # in range even in an idle lane
    elif op == Op.COUNT:
        for at in blocks:
            put(meters, b, at, get(meters, b, at) + get(rows, a, at))

    elif op == Op.ROUND_KEY:
        for at in blocks:
            counter, round = get(meters, (COUNTER, ROUND), at)
            put(meters, ROUND_KEY, at, dice.round_key(counter, like(round, 1) if a else round))
    elif op == Op.TURN_KEY:
        for at in blocks:
            put(meters, TURN_KEY, at, dice.turn_key(get(meters, ROUND_KEY, at), *get(rows, (b, c, d), at)))
    elif op == Op.ROLL:
        key, count, faces, salt, other_salt = ROUND_KEY + word[5], word[6], word[7], word[8], word[9]
        for at in blocks:
            salted = get(meters, key, at) ^ other_salt
            if salt != other_salt:
                salted ^= like(salted, get(rows, d, at)) * (salt ^ other_salt)
            pips, base = dice.pair(salted, get(meters, VARIANT, at), faces, count == 2), get(rows, c, at)
            put(rows, a, at, capped_sum(base, like(base, pips) + count))
    elif op == Op.ROLL_SOME:
        key, most, salt = ROUND_KEY + word[5], word[6], word[7]
        for at in blocks:
            keys = get(meters, key, at) ^ salt, get(meters, VARIANT, at)
            put(rows, a, at, dice.small(most, *keys, *get(rows, (c, d), at)))
    elif op == Op.POOL:
        terms, key = (c, d, word[5]), ROUND_KEY + word[6]
        how = word[7], word[8], word[9], word[10], word[11], word[12]
        for at in blocks:
            keys = get(meters, key, at), get(meters, VARIANT, at)
            if word[9] & Twist.OPENING:
                keys = dice.round_key(get(meters, COUNTER, at), 1), keys[1]
            put(rows, a, at, dice.pool(how, kept, at, *keys, *get(rows, terms, at)))

    elif op == Op.STRIKE:
        _each(combat.strike, rows, a, (b, c, d), lanes)
    elif op == Op.DRAIN:
        _each(combat.drain, rows, (a, b), (c, d), lanes)
    elif op == Op.LEVEL:
        damage, stats = word[5], word[6 : 6 + d]
        for at in blocks:
            put(rows, (a, b), at, combat.level(rows, stats, at, get(rows, damage, at), c))
    elif op == Op.TRIM:
        _each(combat.trim, rows, (a, b), (c, d, word[5]), lanes)
    elif op == Op.TIRE:
        _each(combat.tire, rows, (a, b), (c, d, word[5], word[6]), lanes)
    elif op == Op.REST:
        _each(combat.rest, rows, (a, b), (c, d, word[5], word[6], word[7]), lanes)
    elif op == Op.DOSE:
        inputs, stacking, resets = (word[5], word[6], word[7], word[8], word[9]), word[10], word[11]
        for at in blocks:
            put(rows, (a, b, c, d), at, combat.dose(stacking, resets, *get(rows, inputs, at)))
    elif op == Op.RELAPSE:
        _each(combat.relapse, rows, (a, b, c), (d, word[5], word[6], word[7]), lanes)

    elif op == Op.SKIP or op == Op.AGAIN:
        is_on = False
        for at in blocks:
            is_on |= anywhere(get(rows, a, at) != 0)
        return is_on == (op == Op.AGAIN)
    return 0


@jitted
def _hold(low: int, high: int, a: Lanes, b: Lanes, mask: Lanes) -> tuple[Lanes, Lanes]:
    """A sum held within its limits, and the mask of the fights in which that changed it."""
    total = capped_sum(a, b)
    held = max(min(total, high), low)
    return held, where(held == total, 0, mask)


@jitted
def _each(rule: Any, rows: Any, outputs: Any, inputs: Any, lanes: int) -> None:
    for at in range(0, lanes, BLOCK):
        put(rows, outputs, at, rule(*get(rows, inputs, at)))


def step_signature(bits: int) -> tuple[Any, ...]:
    table, rows = int32[:, ::1], getattr(types, f"int{bits}")[:, ::1]
    return int32, int32[::1], rows, table, table, int64
