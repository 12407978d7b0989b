"""A list of steps under construction, with loops and variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from trepsim import limits
from trepsim.compiler.ir.value import Operand, Range, Step, Value, select
from trepsim.compiler.program import LARGEST, Meter, Op
from trepsim.errors import RuleError

FLOW = (Op.SKIP, Op.AGAIN, Op.LABEL, Op.END)


class TooLarge(Exception):
    """A constant does not fit the columns."""


class Variable:
    """A number that lasts from one round, or one pass of a loop, to the next."""

    def __init__(self, graph: Graph, first: Operand, span: Range | None = None):
        """Without a span, it never changes."""
        first = graph.value(first)
        self.graph, self.span = graph, span or (first.low, first.high)
        self.constant = first if first.fixed and not span else None
        self.carried = graph.steps is graph.setup
        self.writes = 0  # so far in the program, which tells whether it may have changed since some earlier step
        if not self.constant:
            self.write(first)

    def read(self) -> Value:
        graph = self.graph
        if not self.constant and self not in graph.current:
            graph.current[self] = Value(graph, *self.span)
            graph.add(Step(Op.LOAD, outputs=[graph.current[self]], subject=self))
        return self.constant or graph.current[self]

    def write(self, value: Operand, mask: Operand = 1) -> None:
        graph, mask = self.graph, self.graph.value(mask)
        value = graph.value(value) if mask.number else select(mask, value, self.read())
        if value is not graph.current.get(self):
            graph.current[self] = graph.unsaved[self] = value
            self.writes += 1


class Graph:
    """Three routines: `prologue` has what is the same in every fight, and `steps` is one of the other two."""

    def __init__(self, bits: int, can_pass_on: bool):
        self.bits, self.largest = bits, LARGEST[bits]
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
        self.known: dict[Hashable, Sequence[Value]] = {}  # so that nothing is worked out twice
        self.hoisted: dict[Hashable, Sequence[Value]] = {}  # likewise, in the prologue
        self.rolled: dict[Hashable, tuple[Step, Value, Hashable]] = {}  # dice that others may yet share
        self.dice_key: tuple[Sequence[Value], Value] | None = None  # the one that the kernel holds now
        # Whether a value has outgrown a fight's columns, if such a fight can be passed on to wider ones.
        self.outgrown = Variable(self, 0, (0, 1)) if can_pass_on and self.largest < limits.VALUE else None

    def value(self, number: Operand) -> Value:
        if isinstance(number, Value):
            return number
        if number not in self.constants:
            self.constants[number] = self.fixed(number, number)
        return self.constants[number]

    def param(self, name: str, span: Range) -> Value:
        return self.value(span[0]) if span[0] == span[1] else self.params.setdefault(name, self.fixed(*span))

    def take(self, name: str, span: Range) -> Value:
        """A number that each fight is given as it is set up. One beyond the span has outgrown these columns."""
        given = self.given[name] = Variable(self, 0, (-self.largest - 1, self.largest + 1))
        given.carried = False
        del self.current[given], self.unsaved[given]
        return self.guard(given.read(), self.value(1), RuleError(f"{name} is out of range"), span)

    def use_dice_of(self, first_round: bool) -> None:
        self.add(Step(Op.ROUND_KEY, numbers=[first_round]))
        self.rolled, self.dice_key = {}, None

    def fixed(self, low: int, high: int) -> Value:
        self.check_fits(max(-low, high))
        return Value(self, low, high, fixed=True)

    def check_fits(self, number: int) -> None:
        if number > self.largest:
            raise TooLarge

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if len(self.steps) > limits.STEPS:
            raise RuleError(f"these rules need over {limits.STEPS:,} steps a round: use fewer fighters or rules")

    def emit(self, op: Op, inputs: Sequence[Operand], *spans: Range, numbers: Sequence[int] = ()) -> list[Value]:
        """The outputs of an operation, one for each span. One that can be only one number is that number."""
        values = tuple(map(self.value, inputs))
        fixed = op < Op.GUARD and all(value.fixed for value in values)
        known, key = self.hoisted if fixed else self.known, (op, values, tuple(numbers))
        if key not in known:
            step = Step(op, values, numbers=numbers)
            known[key] = step.outputs = [Value(self, low, high, fixed, step) for low, high in spans]
            (self.prologue.append if fixed else self.add)(step)
        return [self.value(out.low) if out.low == out.high else out for out in known[key]]

    def guard(self, value: Value, mask: Value, fault: RuleError, span: Range | None = None) -> Value:
        """The value, having stopped the run if it leaves the span, or the columns, where the mask is on."""
        low, high = span or (-self.largest, self.largest)
        low, high = max(low, -self.largest), min(high, self.largest)
        if low <= value.low and value.high <= high:
            return value
        key = (Op.GUARD, value, mask, low, high)
        if key not in self.known:
            self.faults.append(fault)
            held = (min(max(value.low, low), high), max(min(value.high, high), low))
            terms = value.step.inputs if value.step and value.step.op is Op.ADD else (value, 0)  # it adds as it checks
            if self.outgrown:
                self.known[key] = self.emit(
                    Op.HOLD, [*terms, mask, self.outgrown.read()], held, (0, 1), numbers=[low, high]
                )
                self.outgrown.write(self.known[key][1])
            else:
                self.known[key] = self.emit(Op.GUARD, [*terms, mask], held, numbers=[low, high, len(self.faults)])
        return self.known[key][0]

    def count(self, meter: Meter, amount: Value) -> None:
        if amount.high:
            self.add(Step(Op.COUNT, [amount], numbers=[meter]))

    def stop(self, kind: str, shown: Mapping[str, Operand], asked: Range | None = None, **facts: Any) -> Value:
        """Hand control to Python, which sees some values and, if asked, supplies one."""
        answer = Value(self, *(asked or (0, 0)))
        inputs = [self.value(value) for value in shown.values()]
        self.add(Step(Op.STOP, inputs, [answer], subject=(kind, [*shown, "answer"], facts)))
        return answer

    def end(self, results: Mapping[str, Operand]) -> None:
        """End the setup and begin the round, or end the round."""
        self._save()
        self.add(Step(Op.END, [self.value(result) for result in results.values()], subject=list(results)))
        self.steps, self.current, self.known = self.round, {}, {}

    @contextmanager
    def provided(self, mask: Value) -> Iterator[None]:
        """Steps to skip when the mask is off in every fight. They still have to mask what they write."""
        label = Step(Op.LABEL)
        self._save()
        self.add(Step(Op.SKIP, [mask], subject=label))
        known, before = (
            dict(self.known),
            [(variable, value, variable.writes) for variable, value in self.current.items()],
        )
        yield
        self._save()
        self.add(label)
        self.known, self.current = (
            known,
            {variable: value for variable, value, writes in before if variable.writes == writes},
        )

    @contextmanager
    def at_any_time(self) -> Iterator[None]:
        """For finding a value's range, whatever the variables may hold. Its steps are thrown away."""
        scratch: dict[str, Any] = {
            "steps": [],
            "current": {},
            "unsaved": {},
            "known": {},
            "rolled": {},
            "dice_key": None,
        }
        now = {name: getattr(self, name) for name in scratch}
        vars(self).update(scratch)
        yield
        vars(self).update(now)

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
        for variable, value in self.unsaved.items():
            self.add(Step(Op.STORE, [value], subject=variable))
        self.unsaved, self.rolled, self.dice_key = {}, {}, None
