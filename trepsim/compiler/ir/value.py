"""A number in every fight at once. Arithmetic on it adds steps to a graph, and tracks its range.

Ranges let the compiler drop whatever can't matter and choose the narrowest columns. A mask is a value
that is 0 or 1. A range holds in every lane, even where the mask of the moment is off.

Each operation first tries its shortcuts, which give the same number in fewer steps. Its last line is the plain way.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from trepsim.compiler.program import Op

Range = tuple[int, int]
SYMMETRIC = frozenset([Op.ADD, Op.MULTIPLY, Op.MIN, Op.MAX, Op.EQUAL, Op.UNEQUAL])
NO_ROW = -1
NO_MASKS: frozenset[Value] = frozenset()


@dataclass(eq=False, slots=True)
class Step:
    """An operation on values, before they have been given rows."""

    op: Op
    inputs: Sequence[Value] = ()
    outputs: Sequence[Value] = ()
    numbers: tuple[int, ...] = ()
    subject: Any = None  # the variable, the label, the event or the names of the results
    is_needed: bool = False  # as the assembler finds
    line: int = 0


class Recorder(Protocol):
    """What arithmetic needs of a graph."""

    bits: int
    largest: int

    def value(self, number: Operand) -> Value: ...

    def calculate(
        self, op: Op, inputs: tuple[Value, ...], low: int, high: int, numbers: tuple[int, ...] = ()
    ) -> Value: ...

    def emit(self, op: Op, inputs: Sequence[Operand], *spans: Range, numbers: Sequence[int] = ()) -> list[Value]: ...


class Value:
    """A party's fight has thousands, and making them is much of a short run's time. So nothing here is a property."""

    __slots__ = (
        *("graph", "low", "high", "number", "is_mask", "fixed", "step"),
        *("implies", "excludes", "uses", "last_use", "row"),
    )

    def __init__(self, graph: Recorder, low: int, high: int, step: Step | None = None, fixed: bool = False):
        self.graph = graph
        self.low = low
        self.high = high
        self.number = low if low == high else None  # the one number that it always is
        self.is_mask = low >= 0 and high <= 1
        self.fixed = fixed  # the same in every fight and round
        self.step = step  # the one that works it out
        self.implies = NO_MASKS  # the masks that are on wherever this one is
        self.excludes = NO_MASKS  # and some that are off
        # For the assembler: how many steps read it, the line of the last, and its row once it has one.
        self.uses = 0
        self.last_use = 0
        self.row = NO_ROW

    # What is known of it while compiling

    def rules_out(self, other: Value) -> bool:
        """Whether two masks are known never to be on together."""
        ours = self.implies | {self}
        theirs = other.implies | {other}
        return any(mask.excludes & theirs for mask in ours) or any(mask.excludes & ours for mask in theirs)

    def within(self, low: int, high: int) -> Value:
        """Narrow the range by what the caller knows to be so."""
        self.low = max(self.low, low)
        self.high = min(self.high, high)
        self.number = self.low if self.low == self.high else None
        self.is_mask = self.low >= 0 and self.high <= 1
        return self

    def _overlaps(self, other: Value) -> bool:
        return self.low <= other.high and other.low <= self.high

    def _compared_with_0(self, op: Op) -> Value | None:
        """The `x`, if this mask is `x == 0` or `x != 0`, as `op` says, and `x` is never negative."""
        if self.step is None or self.step.op is not op:
            return None
        tested, mark = self.step.inputs
        return tested if mark.number == 0 and tested.low >= 0 else None

    def _combine(self, op: Op, other: Value, low: int, high: int) -> Value:
        is_swapped = self.number is not None and op in SYMMETRIC  # so that `1 + x` and `x + 1` are one step
        return self.graph.calculate(op, (other, self) if is_swapped else (self, other), low, high)

    # Arithmetic

    def __add__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.number == 0:
            return other
        if other.number == 0:
            return self
        low = self.low + other.low
        high = self.high + other.high
        if self.step and self.step.op is Op.SCALE and other.number and max(-low, high) <= self.graph.largest:
            fraction, offset = self.step.numbers  # a modifier, such as `STR // 3 - 2`, is one step
            return self.graph.calculate(Op.SCALE, tuple(self.step.inputs), low, high, (fraction, offset + other.low))
        return self._combine(Op.ADD, other, low, high)

    __radd__ = __add__

    def __sub__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if other.number is not None:
            return self + -other.number
        return self._combine(Op.SUBTRACT, other, self.low - other.high, self.high - other.low)

    def __neg__(self) -> Value:
        return self.graph.value(0) - self

    def __mul__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask:
            return select(self, other, 0)
        if other.is_mask:
            return select(other, self, 0)
        products = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return self._combine(Op.MULTIPLY, other, min(products), max(products))

    def __floordiv__(self, divisor: Value) -> Value:
        if divisor.number == 1:
            return self
        quotients = [a // b for a in (self.low, self.high) for b in (divisor.low, divisor.high)]
        fraction = self._fraction_for(divisor)
        if fraction:
            return self.graph.calculate(Op.SCALE, (self,), min(quotients), max(quotients), (fraction, 0))
        return self._combine(Op.DIVIDE, divisor, min(quotients), max(quotients))

    def _fraction_for(self, divisor: Value) -> int | None:
        """Multiplying by 1/divisor is far faster than dividing. This is that fraction, if its rounding can't tell."""
        by = divisor.number
        if by is None or by < 1 or self.low < 0:
            return None
        whole = 1 << self.graph.bits
        excess = -whole % by  # from rounding the fraction up
        return (whole + excess) // by if self.high * excess < whole else None

    def __mod__(self, divisor: Value) -> Value:
        if self.number is not None and divisor.number:
            return self.graph.value(self.number % divisor.number)
        ends = (0, divisor.high - 1) if divisor.low > 0 else (divisor.low + 1, 0)
        if self.low >= 0 and divisor.low > 0:  # then the product can't pass this value, and may be quick to find
            return self._combine(Op.SUBTRACT, self // divisor * divisor, *ends)
        return self._combine(Op.REMAINDER, divisor, *ends)

    def min(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self is other or self.high <= other.low:
            return self
        if other.high <= self.low:
            return other
        return self._combine(Op.MIN, other, min(self.low, other.low), min(self.high, other.high))

    def max(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self is other or self.low >= other.high:
            return self
        if other.low >= self.high:
            return other
        return self._combine(Op.MAX, other, max(self.low, other.low), max(self.high, other.high))

    # Comparisons. Each gives a mask, whose range runs from whether it always holds to whether it ever can.

    def __gt__(self, operand: Operand) -> Value:
        """For two masks, `a > b` is `a and not b`."""
        other = self.graph.value(operand)
        if other.number == 0 and self.low >= 0:
            return self.as_mask()
        if self.is_mask and other.step and other.step.op in (Op.ABOVE, Op.MIN):
            first, x = other.step.inputs
            if first is self and x.low >= 0:  # `a and not (a and not x)` is `a and x`, and the other way round
                return self.min(x) if other.step.op is Op.ABOVE else self > x
        return self._combine(Op.ABOVE, other, int(self.low > other.high), int(self.high > other.low))

    def __ge__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if other.number == 1 and self.low >= 0:
            return self.as_mask()
        return self._combine(Op.AT_LEAST, other, int(self.low >= other.high), int(self.high >= other.low))

    def __lt__(self, operand: Operand) -> Value:
        return self.graph.value(operand) > self

    def __le__(self, operand: Operand) -> Value:
        return self.graph.value(operand) >= self

    def equals(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 1:
            return self
        return self._combine(Op.EQUAL, other, int(self is other), int(self._overlaps(other)))

    def differs(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 0:
            return self
        return self._combine(Op.UNEQUAL, other, int(not self._overlaps(other)), int(self is not other))

    # Logic. Any number but 0 is true.

    def as_mask(self) -> Value:
        return self if self.is_mask else self.differs(0)

    def __invert__(self) -> Value:
        tested = self._compared_with_0(Op.EQUAL)
        opposite = tested.as_mask() if tested else self.equals(0)
        if opposite.number is None:
            opposite.excludes |= {self.as_mask()}
        return opposite

    def __and__(self, operand: Operand) -> Value:
        a = self.as_mask()
        b = self.graph.value(operand).as_mask()
        if a.number is not None:
            return b if a.number else a
        if b.number is not None:
            return a if b.number else b
        if b in a.implies:
            return a
        if a in b.implies:
            return b
        both = a._and_in_one_step(b)
        if both.number is None:
            both.implies |= a.implies | b.implies | {a, b}
        return both

    __rand__ = __and__

    def _and_in_one_step(self, mask: Value) -> Value:
        """`self and x == 0` is `self > x`, and `self and x != 0` is `min(self, x)`, so neither needs its test."""
        must_be_0 = mask._compared_with_0(Op.EQUAL)
        if must_be_0:
            return self > must_be_0
        return self.min(mask._compared_with_0(Op.UNEQUAL) or mask)

    def __or__(self, operand: Operand) -> Value:
        a = self.as_mask()
        b = self.graph.value(operand).as_mask()
        if a is b or a.number == 1 or b.number == 0:
            return a
        if a.number is not None or b.number is not None:
            return b
        return self.graph.calculate(Op.MAX, (a, b), 0, 1)


Operand = Value | int


def select(condition: Value, if_so: Operand, if_not: Operand) -> Value:
    graph = condition.graph
    yes = graph.value(if_so)
    no = graph.value(if_not)
    always_holds = condition.low > 0 or condition.high < 0
    if yes is no or always_holds:
        return yes
    if condition.number == 0:
        return no
    if yes.is_mask and no.number == 0:
        return condition & yes
    return graph.calculate(Op.SELECT, (condition, yes, no), min(yes.low, no.low), max(yes.high, no.high))


def choose(cases: Iterable[tuple[Value, Operand]]) -> Value:
    """The value beside whichever mask is on. At most one is; where none is, any of the values will do."""
    masks: dict[Value, list[Value]] = {}
    for mask, value in cases:
        masks.setdefault(mask.graph.value(value), []).append(mask)
    # The value with the most masks comes first, since the first one's masks are never looked at.
    chosen = max(masks, key=lambda value: len(masks[value]))
    del masks[chosen]
    others = [(any_of(own) if own[1:] else own[0], value) for value, own in masks.items()]
    while len(others) >= 3 and all(mask.number is None for mask, _ in others[:3]):
        chosen = _select_three(others[:3], chosen)
        del others[:3]
    for mask, value in others:
        chosen = select(mask, value, chosen)
    return chosen


def _select_three(cases: Sequence[tuple[Value, Value]], no: Value) -> Value:
    (if_a, a), (if_b, b), (if_c, c) = cases
    low = min(a.low, b.low, c.low, no.low)
    high = max(a.high, b.high, c.high, no.high)
    return no.graph.calculate(Op.SELECT_THREE, (if_a, a, if_b, b, if_c, c, no), low, high)


def any_of(masks: Iterable[Value]) -> Value:
    """Of one mask or more. `Graph.any_of` takes none as well."""
    found, *others = masks
    while len(others) >= 3:
        four = (found, *others[:3])
        if all(mask.is_mask and mask.number is None for mask in four):
            found = found.graph.calculate(Op.ANY_OF_FOUR, four, 0, 1)
            del others[:3]
        else:
            found |= others.pop(0)
    return reduce(Value.__or__, others, found)


def count_if(op: Op, count: Value, mask: Value, a: Value, b: Value, most: int) -> Value:
    """A count that is known to stay within `most`, with 1 more where a mask is on and `a` compares so with `b`."""
    if mask.number == 0 or a.high <= b.low or a.low >= b.high:  # then the plain way may have shortcuts
        holds = a > b if op is Op.COUNT_IF_ABOVE else a >= b
        return (count + (mask & holds)).within(0, most)
    return count.graph.calculate(op, (count, mask, a, b), count.low, min(count.high + 1, most))
