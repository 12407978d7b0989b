"""Runs a routine's instructions, each as one tight loop over a column of fights."""

from functools import partial
from typing import Any

from numba import int32, int64, types, uint64

from trepsim.compiler.program import Meter, Op, Twist
from trepsim.kernel import combat, dice
from trepsim.kernel.arithmetic import calculate, each
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import Lanes, anywhere, capped_sum, like, where
from trepsim.kernel.rows import BLOCK, LANES, get, get_many, many, put

# Beside its rows, a column has 32-bit meters. Those before ROUND_KEY go with a fight from lane to lane.
ROUND, PAUSES = int(Meter.ROUND), int(Meter.PAUSES)
COUNTER, VARIANT, FIGHT, ROUND_KEY, TURN_KEY, METERS = range(2, 8)


@entry
def execute(code: Any, line: int, rows: Any, meters: Any, kept: Any) -> int:
    """Run from a line. Gives 0 at the end, the next line at a stop, or minus the number of a failed guard."""
    while True:
        line = _calculate_on(code, line, rows)
        if line >= len(code):
            return 0
        word = code[uint64(line)]
        op, line = word[0], line + 1
        status = step(op, word, rows, meters, kept, int64(LANES))
        if status < 0:
            return status
        if op == Op.STOP:
            return line
        if status:
            line = word[2]


@jitted
def _calculate_on(code: Any, line: int, rows: Any) -> int:
    """Run for as long as the lines are plain arithmetic. A loop for just those is far quicker to go round."""
    while line < len(code) and code[uint64(line), 0] < Op.GUARD:
        calculate(code[uint64(line), 0], code[uint64(line)], rows, int64(LANES))
        line += 1
    return line


@partial(entry, inline=True)
def step(op: int, word: Any, rows: Any, meters: Any, kept: Any, lanes: int) -> int:
    """One instruction, on the first so many lanes. Gives 1 to jump, or minus the number of a failed guard."""
    a, b, c, d, blocks = word[1], word[2], word[3], word[4], range(0, lanes, BLOCK)

    if op < Op.GUARD:
        calculate(op, word, rows, lanes)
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
            now, counter, variant = get(meters, (key, COUNTER, VARIANT), at)
            own_key = where(like(now, word[9] & Twist.OPENING) == 0, now, dice.round_key(counter, 1))
            put(rows, a, at, dice.pool(how, kept, at, own_key, variant, *get(rows, terms, at)))

    elif op == Op.STRIKE:
        each(combat.strike, rows, a, (b, c, d), lanes)
    elif op == Op.DRAIN:
        each(combat.drain, rows, (a, b), (c, d), lanes)
    elif op == Op.LEVEL:
        damage, stats = word[5], word[6 : 6 + d]
        if lanes == LANES:
            for at in range(0, lanes, many(rows)):
                put(rows, (a, b), at, combat.level(rows, stats, at, get_many(rows, damage, at), c))
        else:
            for at in blocks:
                put(rows, (a, b), at, combat.level(rows, stats, at, get(rows, damage, at), c))
    elif op == Op.TRIM:
        each(combat.trim, rows, (a, b), (c, d, word[5]), lanes)
    elif op == Op.TIRE:
        each(combat.tire, rows, (a, b), (c, d, word[5], word[6]), lanes)
    elif op == Op.REST:
        each(combat.rest, rows, (a, b), (c, d, word[5], word[6], word[7]), lanes)
    elif op == Op.DOSE:
        inputs, stacking, resets = (word[5], word[6], word[7], word[8], word[9]), word[10], word[11]
        for at in blocks:
            put(rows, (a, b, c, d), at, combat.dose(stacking, resets, *get(rows, inputs, at)))
    elif op == Op.RELAPSE:
        each(combat.relapse, rows, (a, b, c), (d, word[5], word[6], word[7]), lanes)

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


def step_signature(bits: int) -> tuple[Any, ...]:
    table, rows = int32[:, ::1], getattr(types, f"int{bits}")[:, ::1]
    return int32, int32[::1], rows, table, table, int64
