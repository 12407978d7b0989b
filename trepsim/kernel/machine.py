"""Runs a listing's instructions, each as one tight loop over a column of fights.

An instruction is a `word` of numbers: its operation, the rows that it writes, the rows that it reads, and then any
plain numbers. `Op`, in compiler/program.py, lists them for each operation.
"""

from functools import partial
from typing import Any

from numba import int32, int64, uint64

from trepsim.compiler.program import Meter, Op, Twist
from trepsim.kernel import combat, dice
from trepsim.kernel.arithmetic import calculate, each
from trepsim.kernel.jit import entry, jitted
from trepsim.kernel.lanes import Lanes, anywhere, capped_sum, like, where
from trepsim.kernel.rows import BLOCK, LANES, TABLE, get, get_many, many, put, rows_type

# Beside its rows, a column has 32-bit meters. Those before ROUND_KEY go with a fight from lane to lane.
ROUND = int(Meter.ROUND)
PAUSES = int(Meter.PAUSES)
COUNTER, VARIANT, FIGHT, ROUND_KEY, TURN_KEY, METERS = range(2, 8)


@entry
def execute(code: Any, line: int, rows: Any, meters: Any, kept: Any) -> int:
    """Run from a line. Gives 0 at the end, the next line at a stop, or minus the number of a failed guard."""
    while True:
        line = _calculate_on(code, line, rows)
        if line >= len(code):
            return 0
        word = code[uint64(line)]
        op = word[0]
        line += 1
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
    if op < Op.GUARD:
        calculate(op, word, rows, lanes)
    elif op == Op.GUARD:
        return _guard(word, rows, lanes)
    elif op == Op.HOLD:
        _hold(word, rows, lanes)
    elif op < Op.ROLL:
        _use_meters(op, word, rows, meters, lanes)
    elif op == Op.ROLL:
        _roll(word, rows, meters, lanes)
    elif op == Op.ROLL_SOME:
        _roll_some(word, rows, meters, lanes)
    elif op == Op.POOL:
        _roll_pool(word, rows, meters, kept, lanes)
    elif op < Op.SKIP:
        _fight(op, word, rows, lanes)
    elif op == Op.SKIP or op == Op.AGAIN:
        return _is_on_anywhere(rows, word[1], lanes) == (op == Op.AGAIN)
    return 0


def step_signature(bits: int) -> tuple[Any, ...]:
    return int32, int32[::1], rows_type(bits), TABLE, TABLE, int64


@jitted
def _is_on_anywhere(rows: Any, mask: int, lanes: int) -> bool:
    is_on = False
    for at in range(0, lanes, BLOCK):
        is_on |= anywhere(get(rows, mask, at) != 0)
    return is_on


# Limits


@jitted
def _guard(word: Any, rows: Any, lanes: int) -> int:
    out = word[1]
    inputs = word[2], word[3], word[4]
    low, high = word[5], word[6]
    fault = word[7]
    has_failed = False
    for at in range(0, lanes, BLOCK):
        held, fails = _held_sum(low, high, *get(rows, inputs, at))
        has_failed |= anywhere(fails != 0)
        put(rows, out, at, held)
    return -fault * has_failed


@jitted
def _hold(word: Any, rows: Any, lanes: int) -> None:
    outputs = word[1], word[2]
    inputs = word[3], word[4], word[5]
    outgrown = word[6]
    low, high = word[7], word[8]
    for at in range(0, lanes, BLOCK):
        held, fails = _held_sum(low, high, *get(rows, inputs, at))
        put(rows, outputs, at, (held, get(rows, outgrown, at) | fails))


@jitted
def _held_sum(low: int, high: int, a: Lanes, b: Lanes, mask: Lanes) -> tuple[Lanes, Lanes]:
    """A sum held within its limits, and the mask of the fights in which that changed it."""
    total = capped_sum(a, b)
    held = max(min(total, high), low)
    return held, where(held == total, 0, mask)


# Meters and dice


@jitted
def _use_meters(op: int, word: Any, rows: Any, meters: Any, lanes: int) -> None:
    blocks = range(0, lanes, BLOCK)
    if op == Op.ROUND:
        out = word[1]
        last_round = word[2]
        for at in blocks:
            put(rows, out, at, max(1, min(get(meters, ROUND, at), last_round)))  # in range even in an idle lane
    elif op == Op.COUNT:
        amount = word[1]
        meter = word[2]
        for at in blocks:
            put(meters, meter, at, get(meters, meter, at) + get(rows, amount, at))
    elif op == Op.ROUND_KEY:
        is_first_round = word[1]
        for at in blocks:
            counter, round = get(meters, (COUNTER, ROUND), at)
            put(meters, ROUND_KEY, at, dice.round_key(counter, like(round, 1) if is_first_round else round))
    elif op == Op.TURN_KEY:
        occasion = word[2], word[3], word[4]
        for at in blocks:
            put(meters, TURN_KEY, at, dice.turn_key(get(meters, ROUND_KEY, at), *get(rows, occasion, at)))


@jitted
def _roll(word: Any, rows: Any, meters: Any, lanes: int) -> None:
    """Add one small die or two to a total. Two rolls may share the step, with a mask that picks each one's salt."""
    out = word[1]
    so_far = word[3]
    mask = word[4]
    key = ROUND_KEY + word[5]
    count, faces = word[6], word[7]
    salt_if_on, salt_if_off = word[8], word[9]
    for at in range(0, lanes, BLOCK):
        salted = get(meters, key, at) ^ salt_if_off
        if salt_if_on != salt_if_off:
            salted ^= like(salted, get(rows, mask, at)) * (salt_if_on ^ salt_if_off)
        pips = dice.pair(salted, get(meters, VARIANT, at), faces, count == 2)
        total = get(rows, so_far, at)
        put(rows, out, at, capped_sum(total, like(total, pips) + count))


@jitted
def _roll_some(word: Any, rows: Any, meters: Any, lanes: int) -> None:
    out = word[1]
    count_and_faces = word[3], word[4]
    key = ROUND_KEY + word[5]
    most = word[6]
    salt = word[7]
    rerolled = word[8], word[9]
    for at in range(0, lanes, BLOCK):
        salted = get(meters, key, at) ^ salt
        count, faces = get(rows, count_and_faces, at)
        put(rows, out, at, dice.small(most, rerolled, salted, get(meters, VARIANT, at), count, faces))


@jitted
def _roll_pool(word: Any, rows: Any, meters: Any, kept: Any, lanes: int) -> None:
    out = word[1]
    terms = word[3], word[4], word[5]
    key = ROUND_KEY + word[6]
    how = dice.How(word[7], word[8], word[9], word[10], word[11], word[12])
    for at in range(0, lanes, BLOCK):
        key_now, counter, variant = get(meters, (key, COUNTER, VARIANT), at)
        is_opening = like(key_now, how.twists & Twist.OPENING)
        own_key = where(is_opening == 0, key_now, dice.round_key(counter, 1))
        put(rows, out, at, dice.pool(how, kept, at, own_key, variant, *get(rows, terms, at)))


# The rules of combat


@jitted
def _fight(op: int, word: Any, rows: Any, lanes: int) -> None:
    """Each takes the rows of its results, and then the rows of its arguments."""
    if op == Op.STRIKE:
        each(combat.strike, rows, word[1], (word[2], word[3], word[4]), lanes)
    elif op == Op.DRAIN:
        each(combat.drain, rows, (word[1], word[2]), (word[3], word[4]), lanes)
    elif op == Op.LEVEL:
        _level(word, rows, lanes)
    elif op == Op.TRIM:
        each(combat.trim, rows, (word[1], word[2]), (word[3], word[4], word[5]), lanes)
    elif op == Op.TIRE:
        each(combat.tire, rows, (word[1], word[2]), (word[3], word[4], word[5], word[6]), lanes)
    elif op == Op.REST:
        each(combat.rest, rows, (word[1], word[2]), (word[3], word[4], word[5], word[6], word[7]), lanes)
    elif op == Op.DOSE:
        _dose(word, rows, lanes)
    elif op == Op.RELAPSE:
        each(combat.relapse, rows, (word[1], word[2], word[3]), (word[4], word[5], word[6], word[7]), lanes)


@jitted
def _level(word: Any, rows: Any, lanes: int) -> None:
    outputs = word[1], word[2]
    bits = word[3]
    damage = word[5]
    stats = word[6 : 6 + word[4]]
    if lanes == LANES:
        for at in range(0, lanes, many(rows)):
            put(rows, outputs, at, combat.level(rows, stats, at, get_many(rows, damage, at), bits))
    else:
        for at in range(0, lanes, BLOCK):
            put(rows, outputs, at, combat.level(rows, stats, at, get(rows, damage, at), bits))


@jitted
def _dose(word: Any, rows: Any, lanes: int) -> None:
    outputs = word[1], word[2], word[3], word[4]
    inputs = word[5], word[6], word[7], word[8], word[9]
    stacking = word[10]
    resets = word[11]
    for at in range(0, lanes, BLOCK):
        put(rows, outputs, at, combat.dose(stacking, resets, *get(rows, inputs, at)))
