"""Giving each value a row of the column."""

from bisect import bisect_right
from collections import defaultdict
from itertools import count

from trepsim.compiler.ir.graph import FLOW, Variable
from trepsim.compiler.ir.value import Step, Value
from trepsim.compiler.program import Op

Rows = dict[Value | Variable, int]


def allocate(steps: list[Step], rows: Rows, first_free: int) -> None:
    """Reuse the most recently freed row, which is still in the processor's cache."""
    last = _last_uses(steps)
    _share_rows(steps, last, rows)
    unused, free = count(first_free), list[int]()
    ending: dict[int, list[int]] = defaultdict(list)
    for line, step in enumerate(steps):
        free += ending.pop(line, [])  # an operation reads all of its inputs before it writes
        for value in step.outputs:
            if value not in rows:
                rows[value] = free.pop() if free else next(unused)
                ending[max(last[value], line + 1)].append(rows[value])


def _last_uses(steps: list[Step]) -> dict[Value, int]:
    """The last line that needs each value. One made before a loop and used in it must outlast the loop."""
    made: dict[Value, int] = {}
    last: dict[Value, int] = {}
    labels: dict[Step, int] = {}
    for line, step in enumerate(steps):
        made |= dict.fromkeys(step.outputs, line)
        last |= dict.fromkeys([*step.inputs, *step.outputs], line)
        if step.op is Op.LABEL:
            labels[step] = line
        elif step.op is Op.AGAIN:
            top = labels[step.subject]
            last |= {value: line for value, at in made.items() if at < top < last[value]}
    return last


def _share_rows(steps: list[Step], last: dict[Value, int], rows: Rows) -> None:
    """Let a value live in its variable's own row wherever that saves a copy and overwrites nothing."""
    stores: dict[Variable, list[int]] = defaultdict(list)
    for line, step in enumerate(steps):
        if step.op is Op.STORE:
            stores[step.subject].append(line)

    def untouched(variable: Variable, since: int, until: int) -> bool:
        return bisect_right(stores[variable], since) == bisect_right(stores[variable], until)

    busy_until: dict[Variable, int] = defaultdict(int)
    made_here: dict[Value, int] = {}  # since the last jump or label
    for line, step in enumerate(steps):
        variable = step.subject
        if step.op is Op.LOAD:
            busy_until[variable] = max(busy_until[variable], line)
            if untouched(variable, line, last[value := step.outputs[0]]):
                rows[value], busy_until[variable] = rows[variable], max(busy_until[variable], last[value])
        elif step.op is Op.STORE:
            value = step.inputs[0]
            is_free = value not in rows and busy_until[variable] <= made_here.get(value, -1)
            if is_free and untouched(variable, line, last[value]):
                rows[value], busy_until[variable] = rows[variable], last[value]
        elif step.op in FLOW:
            made_here = {}
        else:
            made_here |= dict.fromkeys(step.outputs, line)
