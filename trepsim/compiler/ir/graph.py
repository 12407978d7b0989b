"""A list of steps under construction, with loops and variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple, cast

from trepsim import limits
from trepsim.compiler.ir.value import NO_ROW, Operand, Range, Step, Value, any_of, select
from trepsim.compiler.program import LARGEST, Meter, Op
from trepsim.errors import RuleError

FLOW = frozenset([Op.SKIP, Op.AGAIN, Op.LABEL, Op.END])


class TooLarge(Exception):
    """A constant does not fit the columns."""


class Stop(NamedTuple):
    """The subject of a step that hands an event to Python."""

    kind: str
    names: Sequence[str]  # of the step's inputs, and then of its output
    facts: Mapping[str, Any]


class SmallRoll(NamedTuple):
    """A step that rolls one or two small dice, which fights that don't want them may use for others."""

    step: Step
    mask: Value  # the fights that do want them
    memo: Hashable  # their key in `Graph.known`


class DiceKey(NamedTuple):
    occasion: Sequence[Value]
    made: Value  # it only ties the dice to the step that makes their key


class Variable:
    """A number that lasts from one round, or one pass of a loop, to the next."""

    __slots__ = ("carried", "constant", "graph", "row", "span", "stores", "writes")

    def __init__(self, graph: Graph, first: Operand, span: Range | None = None):
        """Without a span, it never changes."""
        first = graph.value(first)
        self.graph = graph
        self.span = span or (first.low, first.high)
        self.constant = first if first.fixed and not span else None
        self.carried = graph.steps is graph.setup  # from one pass of the program to the next
        self.writes = 0  # so far in the program, which tells whether it may have changed since some earlier step
        self.stores: list[Step] = []
        self.row = NO_ROW
        if not self.constant:
            self.write(first)

    def read(self) -> Value:
        if self.constant:
            return self.constant
        current = self.graph.current
        if self not in current:
            current[self] = self.graph.result_of(Step(Op.LOAD, subject=self), self.span)
        return current[self]

    def write(self, value: Operand, mask: Operand = 1) -> None:
        graph = self.graph
        mask = graph.value(mask)
        value = graph.value(value) if mask.number else select(mask, value, self.read())
        if value is not graph.current.get(self):
            graph.current[self] = value
            graph.unsaved[self] = value
            self.writes += 1


class Graph:
    """Three lists of steps: `prologue` has what is the same in every fight, and `steps` is one of the other two."""

    def __init__(self, bits: int, can_pass_on: bool):
        """`can_pass_on` is whether a fight whose values outgrow these columns can be run again in wider ones."""
        self.bits = bits
        self.largest = LARGEST[bits]
        self.prologue: list[Step] = []
        self.setup: list[Step] = []
        self.round: list[Step] = []
        self.steps = self.setup
        self.constants: dict[int, Value] = {}
        self.params: dict[str, Value] = {}
        self.given: dict[str, Variable] = {}
        self.faults: list[RuleError] = []
        self.current: dict[Variable, Value] = {}  # since the last label
        self.unsaved: dict[Variable, Value] = {}  # to store before the next jump or label
        self.known: dict[Hashable, Value] = {}  # so that nothing is worked out twice
        self.hoisted: dict[Hashable, Value] = {}  # likewise, in the prologue
        self.rolled: dict[Hashable, SmallRoll] = {}  # dice that others may yet share
        self.dice_key: DiceKey | None = None  # the one that the kernel holds now
        self.outgrown: Variable | None = None  # whether a value has outgrown a fight's columns
        if can_pass_on and self.largest < limits.VALUE:
            self.outgrown = Variable(self, 0, (0, 1))

    # Values

    def value(self, number: Operand) -> Value:
        if isinstance(number, Value):
            return number
        if number not in self.constants:
            self.constants[number] = self.fixed(number, number)
        return self.constants[number]

    def any_of(self, masks: Iterable[Value]) -> Value:
        return any_of([self.value(0), *masks])

    def param(self, name: str, span: Range) -> Value:
        low, high = span
        if low == high:
            return self.value(low)
        return self.params.setdefault(name, self.fixed(low, high))

    def take(self, name: str, span: Range) -> Value:
        """A number that each fight is given as it is set up. One beyond the span has outgrown these columns."""
        given = Variable(self, 0, (-self.largest - 1, self.largest + 1))
        given.carried = False
        del self.current[given]  # the kernel writes it, so the 0 must be neither read nor stored
        del self.unsaved[given]
        self.given[name] = given
        return self.guard(given.read(), self.value(1), RuleError(f"{name} is out of range"), span)

    def fixed(self, low: int, high: int) -> Value:
        self.check_fits(max(-low, high))
        return Value(self, low, high, fixed=True)

    def check_fits(self, number: int) -> None:
        if number > self.largest:
            raise TooLarge

    # Steps

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if len(self.steps) > limits.STEPS:
            raise RuleError(f"these rules need over {limits.STEPS:,} steps a round: use fewer fighters or rules")

    def result_of(self, step: Step, span: Range) -> Value:
        """Add a step that has one output."""
        value = Value(self, *span, step)
        step.outputs = (value,)
        self.add(step)
        return value

    def calculate(self, op: Op, inputs: tuple[Value, ...], low: int, high: int, numbers: tuple[int, ...] = ()) -> Value:
        """The result of plain arithmetic, given the least and the most that it can be."""
        if low == high:
            return self.value(low)
        key = (op, inputs, numbers)
        value = self.known.get(key)
        if value is None:
            step = Step(op, inputs, (), numbers)
            if inputs[0].fixed and all(each.fixed for each in inputs):
                value = self.hoisted.get(key) or self._hoist(key, step, low, high)
            else:
                value = Value(self, low, high, step)
                step.outputs = (value,)
                self.add(step)
            self.known[key] = value
        return value if value.number is None else self.value(value.number)

    def _hoist(self, key: Hashable, step: Step, low: int, high: int) -> Value:
        """Put a step in the prologue, since its result is the same in every fight."""
        value = Value(self, low, high, step, fixed=True)
        step.outputs = (value,)
        self.prologue.append(step)
        self.hoisted[key] = value
        return value

    def emit(self, op: Op, inputs: Sequence[Operand], *spans: Range, numbers: Sequence[int] = ()) -> list[Value]:
        """The outputs of any other operation, one for each span. One that can be only one number is that number."""
        step = Step(op, tuple(map(self.value, inputs)), numbers=tuple(numbers))
        key = (op, step.inputs, step.numbers)
        if key in self.known:
            step = cast(Step, self.known[key].step)
        else:
            step.outputs = [Value(self, low, high, step) for low, high in spans]
            self.known[key] = step.outputs[0]
            self.add(step)
        return [output if output.number is None else self.value(output.number) for output in step.outputs]

    def guard(self, value: Value, mask: Value, fault: RuleError, span: Range | None = None) -> Value:
        """The value, having stopped the run if it leaves the span, or the columns, where the mask is on."""
        low, high = span or (-self.largest, self.largest)
        low = max(low, -self.largest)
        high = min(high, self.largest)
        if low <= value.low and value.high <= high:
            return value
        key = (Op.GUARD, value, mask, low, high)
        if key not in self.known:
            self.faults.append(fault)
            self.known[key] = self._emit_guard(value, mask, low, high)
        return self.known[key]

    def _emit_guard(self, value: Value, mask: Value, low: int, high: int) -> Value:
        span = min(max(value.low, low), high), max(min(value.high, high), low)
        terms = value.step.inputs if value.step and value.step.op is Op.ADD else (value, 0)  # it adds as it checks
        # A limit that the value can't pass is put at the columns' end, where generated code needs no test for it.
        low = -(1 << self.bits - 1) if value.low >= low else low
        high = (1 << self.bits - 1) - 1 if value.high <= high else high
        if not self.outgrown:
            return self.emit(Op.GUARD, [*terms, mask], span, numbers=[low, high, len(self.faults)])[0]
        held, outgrown = self.emit(Op.HOLD, [*terms, mask, self.outgrown.read()], span, (0, 1), numbers=[low, high])
        self.outgrown.write(outgrown)
        return held

    def count(self, meter: Meter, amount: Value) -> None:
        if amount.high:
            self.add(Step(Op.COUNT, [amount], numbers=(meter,)))

    def use_dice_of(self, first_round: bool) -> None:
        self.add(Step(Op.ROUND_KEY, numbers=(first_round,)))
        self._forget_dice()

    def stop(self, kind: str, shown: Mapping[str, Operand], asked: Range | None = None, **facts: Any) -> Value:
        """Hand control to Python, which sees some values and, if asked, supplies one."""
        inputs = [self.value(value) for value in shown.values()]
        return self.result_of(Step(Op.STOP, inputs, subject=Stop(kind, [*shown, "answer"], facts)), asked or (0, 0))

    def end(self, results: Mapping[str, Operand]) -> None:
        """End the setup and begin the round, or end the round."""
        self._save()
        self.add(Step(Op.END, [self.value(result) for result in results.values()], subject=list(results)))
        self.steps = self.round
        self.current = {}
        self.known = {}

    @contextmanager
    def at_any_time(self) -> Iterator[None]:
        """For finding a value's range, whatever the variables may hold. Its steps are thrown away."""
        before = dict(vars(self))
        self.steps = []
        self.current = {}
        self.unsaved = {}
        self.known = {}
        self._forget_dice()
        yield
        vars(self).update(before)

    def take_apart(self) -> None:
        """Once it is assembled. Its parts refer to each other, which would leave them all to the slower collector."""
        for step in chain(self.prologue, self.setup, self.round):
            step.outputs = ()
            step.subject = None
        vars(self).clear()

    # Skips and loops

    @contextmanager
    def provided(self, mask: Value) -> Iterator[None]:
        """Steps to skip when the mask is off in every fight. They still have to mask what they write."""
        label = Step(Op.LABEL)
        self._save()
        self.add(Step(Op.SKIP, [mask], subject=label))
        known = dict(self.known)
        current = dict(self.current)
        writes = {variable: variable.writes for variable in current}
        yield
        self._save()
        self.add(label)
        # Whatever those steps worked out may have been skipped.
        self.known = known
        self.current = {variable: value for variable, value in current.items() if variable.writes == writes[variable]}

    def begin_loop(self) -> Step:
        label = Step(Op.LABEL)
        self._save()
        self.add(label)
        self.current = {}
        return label

    def again(self, label: Step, mask: Value) -> None:
        """Go back to the start of the loop while the mask is on in any fight."""
        self._save()
        self.add(Step(Op.AGAIN, [mask], subject=label))

    def count_to(self, last: Value) -> Iterator[Value]:
        """Count from 1 up to the highest `last` of any fight, in a loop where one is needed."""
        if last.high <= 1:
            yield from map(self.value, range(1, last.high + 1))
            return
        done = Variable(self, 0, (0, last.high))
        loop = self.begin_loop()
        number = (done.read() + 1).within(1, last.high)
        yield number
        done.write(number)
        self.again(loop, number < last)

    def _save(self) -> None:
        """Before a jump or a label, every variable must be in its own row."""
        for variable, value in self.unsaved.items():
            store = Step(Op.STORE, (value,), subject=variable)
            self.add(store)
            if self.steps is self.setup or self.steps is self.round:
                variable.stores.append(store)
        self.unsaved = {}
        self._forget_dice()

    def _forget_dice(self) -> None:
        self.rolled = {}
        self.dice_key = None
