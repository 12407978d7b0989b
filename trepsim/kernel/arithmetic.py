"""The instructions of plain arithmetic, which are most of any listing."""

import operator
from typing import Any

from trepsim.compiler.program import Op
from trepsim.kernel.jit import jitted
from trepsim.kernel.lanes import Lanes, capped_difference, capped_product, capped_sum, excess, scale, where
from trepsim.kernel.rows import BLOCK, LANES, get, get_many, many, put


@jitted
def calculate(op: int, word: Any, rows: Any, lanes: int) -> None:
    out = word[1]
    a, b, c = word[2], word[3], word[4]
    if op == Op.COPY:
        each(_same, rows, out, (a,), lanes)
    elif op == Op.ADD:
        each(capped_sum, rows, out, (a, b), lanes)
    elif op == Op.SUBTRACT:
        each(capped_difference, rows, out, (a, b), lanes)
    elif op == Op.MULTIPLY:
        for at in range(0, lanes, BLOCK):
            put(rows, out, at, capped_product(*get(rows, (a, b), at)))
    elif op == Op.DIVIDE:
        for at in range(0, lanes, BLOCK):
            put(rows, out, at, get(rows, a, at) // get(rows, b, at))
    elif op == Op.REMAINDER:
        for at in range(0, lanes, BLOCK):
            value, divisor = get(rows, (a, b), at)
            put(rows, out, at, value - value // divisor * divisor)  # whatever wraps round here wraps back
    elif op == Op.MIN:
        each(min, rows, out, (a, b), lanes)
    elif op == Op.MAX:
        each(max, rows, out, (a, b), lanes)
    elif op == Op.EQUAL:
        each(operator.eq, rows, out, (a, b), lanes)
    elif op == Op.UNEQUAL:
        each(operator.ne, rows, out, (a, b), lanes)
    elif op == Op.ABOVE:
        each(operator.gt, rows, out, (a, b), lanes)
    elif op == Op.AT_LEAST:
        each(operator.ge, rows, out, (a, b), lanes)
    elif op == Op.SCALE:
        fraction = b
        offset = c
        for at in range(0, lanes, BLOCK):
            put(rows, out, at, scale(get(rows, a, at), fraction) + offset)
    elif op == Op.SELECT:
        each(_select, rows, out, (a, b, c), lanes)
    elif op == Op.ADD_THREE:
        each(_add_three, rows, out, (a, b, c), lanes)
    elif op == Op.CLAMP:
        each(_clamp, rows, out, (a, b, c), lanes)
    elif op == Op.EXCESS:
        each(excess, rows, out, (a, b), lanes)
    elif op == Op.BOTH:
        each(operator.and_, rows, out, (a, b), lanes)
    elif op == Op.EITHER:
        each(operator.or_, rows, out, (a, b), lanes)
    elif op == Op.BUT_NOT:
        each(_but_not, rows, out, (a, b), lanes)
    elif op == Op.BOTH_OR:
        each(_both_or, rows, out, (a, b, c), lanes)
    elif op == Op.SELECT_THREE:
        each(_select_three, rows, out, (a, b, c, word[5], word[6], word[7], word[8]), lanes)
    elif op == Op.ANY_OF_FOUR:
        each(_any_of_four, rows, out, (a, b, c, word[5]), lanes)
    elif op == Op.COUNT_IF_ABOVE:
        each(_count_if_above, rows, out, (a, b, c, word[5]), lanes)
    elif op == Op.COUNT_IF_AT_LEAST:
        each(_count_if_at_least, rows, out, (a, b, c, word[5]), lanes)


@jitted
def each(rule: Any, rows: Any, outputs: Any, inputs: Any, lanes: int) -> None:
    """Apply a rule to the first so many lanes. The interpreter takes them all, and so can take many at once."""
    if lanes == LANES:
        for at in range(0, lanes, many(rows)):
            put(rows, outputs, at, rule(*get_many(rows, inputs, at)))
    else:
        for at in range(0, lanes, BLOCK):
            put(rows, outputs, at, rule(*get(rows, inputs, at)))


@jitted
def _same(value: Lanes) -> Lanes:
    return value


@jitted
def _select(condition: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    return where(condition == 0, no, yes)


@jitted
def _add_three(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return capped_sum(capped_sum(a, b), c)


@jitted
def _clamp(value: Lanes, high: Lanes, low: Lanes) -> Lanes:
    return max(min(value, high), low)


@jitted
def _but_not(a: Lanes, b: Lanes) -> Lanes:
    return a & (b ^ 1)


@jitted
def _both_or(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return (a & b) | c


@jitted
def _select_three(if_a: Lanes, a: Lanes, if_b: Lanes, b: Lanes, if_c: Lanes, c: Lanes, no: Lanes) -> Lanes:
    return _select(if_c, c, _select(if_b, b, _select(if_a, a, no)))


@jitted
def _any_of_four(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    return a | b | c | d


@jitted
def _count_if_above(count: Lanes, mask: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return count + where(a > b, mask, 0)


@jitted
def _count_if_at_least(count: Lanes, mask: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return count + where(a >= b, mask, 0)
