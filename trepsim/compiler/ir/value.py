"""A number in every fight at once. Arithmetic on it adds steps to a graph, and tracks its range.

Ranges let the compiler drop whatever can't matter and choose the narrowest columns. A mask is a value
that is 0 or 1. A range holds in every lane, even where the mask of the moment is off.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from trepsim.compiler.program import Op

Range = tuple[int, int]
SYMMETRIC = (Op.ADD, Op.MULTIPLY, Op.MIN, Op.MAX, Op.EQUAL, Op.UNEQUAL)


@dataclass(eq=False, slots=True)
class Step:
    op: Op
    inputs: Sequence[Value] = ()
    outputs: Sequence[Value] = ()
    numbers: Sequence[int] = ()
    subject: Any = None  # the variable, the label, the event or the names of the results


class Recorder(Protocol):
    """What arithmetic needs of a graph."""

    bits: int
    largest: int

    def value(self, number: Operand) -> Value: ...

    def emit(self, op: Op, inputs: Sequence[Operand], *spans: Range, numbers: Sequence[int] = ()) -> list[Value]: ...


@dataclass(eq=False, slots=True, repr=False)
class Value:
    graph: Recorder
    low: int
    high: int
    fixed: bool = False  # the same in every fight and round
    step: Step | None = None
    implies: frozenset[Value] = frozenset()  # the masks that are on wherever this one is
    excludes: frozenset[Value] = frozenset()  # and some that are off

    @property
    def number(self) -> int | None:
        return self.low if self.low == self.high else None

    @property
    def is_mask(self) -> bool:
        return self.low >= 0 and self.high <= 1

    def rules_out(self, other: Value) -> bool:
        """Whether two masks are known never to be on together."""
        ours, theirs = self.implies | {self}, other.implies | {other}
        return any(mask.excludes & theirs for mask in ours) or any(mask.excludes & ours for mask in theirs)

    def within(self, low: int, high: int) -> Value:
        """Narrow the range by what the caller knows to be so."""
        self.low, self.high = max(self.low, low), min(self.high, high)
        return self

    def _make(self, op: Op, other: Value, *ends: int) -> Value:
        a, b = (other, self) if op in SYMMETRIC and self.number is not None else (self, other)
        return self.graph.emit(op, [a, b], (min(ends), max(ends)))[0]

    def __add__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.number == 0 or other.number == 0:
            return other if self.number == 0 else self
        span = self.low + other.low, self.high + other.high
        if other.number and self.step and self.step.op is Op.SCALE and max(map(abs, span)) <= self.graph.largest:
            fraction, offset = self.step.numbers  # a modifier, such as STR // 3 - 2
            return self.graph.emit(Op.SCALE, self.step.inputs, span, numbers=[fraction, offset + other.low])[0]
        return self._make(Op.ADD, other, *span)

    __radd__ = __add__

    def __sub__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if other.number is not None:
            return self + -other.low
        return self._make(Op.SUBTRACT, other, self.low - other.high, self.high - other.low)

    def __neg__(self) -> Value:
        return self.graph.value(0) - self

    def __mul__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask or other.is_mask:
            return select(self, other, 0) if self.is_mask else select(other, self, 0)
        products = (a * b for a in (self.low, self.high) for b in (other.low, other.high))
        return self._make(Op.MULTIPLY, other, *products)

    def __floordiv__(self, divisor: Value) -> Value:
        ends = [a // b for a in (self.low, self.high) for b in (divisor.low, divisor.high)]
        by, whole = divisor.number or 0, 1 << self.graph.bits
        if by == 1:
            return self
        if by > 1 and self.low >= 0 and self.high * (-whole % by) < whole:
            # Multiplying by a fraction is far faster, and this shows that its rounding can't tell.
            return self.graph.emit(Op.SCALE, [self], (min(ends), max(ends)), numbers=[-(-whole // by), 0])[0]
        return self._make(Op.DIVIDE, divisor, *ends)

    def __mod__(self, divisor: Value) -> Value:
        if self.number is not None and divisor.number:
            return self.graph.value(self.number % divisor.number)
        ends = (0, divisor.high - 1) if divisor.low > 0 else (divisor.low + 1, 0)
        if self.low >= 0 and divisor.low > 0:  # then the product can't pass this value, and may be quick to find
            return self._make(Op.SUBTRACT, self // divisor * divisor, *ends)
        return self._make(Op.REMAINDER, divisor, *ends)

    def min(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self is other or self.high <= other.low or other.high <= self.low:
            return self if self.high <= other.low else other
        return self._make(Op.MIN, other, min(self.low, other.low), min(self.high, other.high))

    def max(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self is other or self.low >= other.high or other.low >= self.high:
            return self if self.low >= other.high else other
        return self._make(Op.MAX, other, max(self.low, other.low), max(self.high, other.high))

    def __gt__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 0:
            return self
        if self.is_mask and other.step and other.step.op in (Op.ABOVE, Op.MIN) and other.step.inputs[0] is self:
            test = other.step.inputs[1]
            if test.low >= 0:  # `a and not (a and not x)` is `a and x`, and the other way round
                return self.min(test) if other.step.op is Op.ABOVE else self > test
        return self._make(Op.ABOVE, other, int(self.low > other.high), int(self.high > other.low))

    def __ge__(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 1:
            return self
        return self._make(Op.AT_LEAST, other, int(self.low >= other.high), int(self.high >= other.low))

    def __lt__(self, operand: Operand) -> Value:
        return self.graph.value(operand) > self

    def __le__(self, operand: Operand) -> Value:
        return self.graph.value(operand) >= self

    def equals(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 1:
            return self
        return self._make(Op.EQUAL, other, int(self is other), int(self._overlaps(other)))

    def differs(self, operand: Operand) -> Value:
        other = self.graph.value(operand)
        if self.is_mask and other.number == 0:
            return self
        return self._make(Op.UNEQUAL, other, int(not self._overlaps(other)), int(self is not other))

    def _overlaps(self, other: Value) -> bool:
        return self.low <= other.high and other.low <= self.high

    def _tested(self, op: Op) -> Value | None:
        """The value, never negative, that this one compares with 0."""
        step = self.step
        return step.inputs[0] if step and step.op is op and step.inputs[1].number == 0 <= step.inputs[0].low else None

    def __invert__(self) -> Value:
        opposite = tested.differs(0) if (tested := self._tested(Op.EQUAL)) else self.equals(0)
        if opposite.number is None:
            opposite.excludes |= {self.differs(0)}
        return opposite

    def __and__(self, operand: Operand) -> Value:
        a, b = self.differs(0), self.graph.value(operand).differs(0)
        if a.number is not None or b.number is not None:
            return a.min(b)
        if b in a.implies or a in b.implies:
            return a if b in a.implies else b
        # `a and x` and `a and not x` each take one step, if x can't be negative.
        both = a > x if (x := b._tested(Op.EQUAL)) else a.min(b._tested(Op.UNEQUAL) or b)
        if both.number is None:
            both.implies |= a.implies | b.implies | {a, b}
        return both

    __rand__ = __and__

    def __or__(self, operand: Operand) -> Value:
        return self.differs(0).max(self.graph.value(operand).differs(0))


Operand = Value | int


def select(condition: Value, if_so: Operand, if_not: Operand) -> Value:
    graph = condition.graph
    yes, no = graph.value(if_so), graph.value(if_not)
    if yes is no or not condition.low <= 0 <= condition.high:
        return yes
    if condition.number == 0:
        return no
    if yes.is_mask and no.number == 0:
        return condition & yes
    return graph.emit(Op.SELECT, [condition, yes, no], (min(yes.low, no.low), max(yes.high, no.high)))[0]


def choose(cases: Iterable[tuple[Value, Operand]]) -> Value:
    """The value beside whichever mask is on. At most one is; where none is, any of the values will do."""
    masks: dict[Value, list[Value]] = {}
    for mask, value in cases:
        masks.setdefault(mask.graph.value(value), []).append(mask)
    chosen, *others = sorted(masks, key=lambda value: -len(masks[value]))
    for value in others:
        chosen = select(any_of(masks[value]), value, chosen)
    return chosen


def any_of(masks: Iterable[Value]) -> Value:
    return reduce(Value.__or__, masks)
