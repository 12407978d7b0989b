"""Giving each value a row of the column."""

from bisect import bisect_right
from collections import defaultdict
from itertools import count

from trepsim.compiler.ir.graph import FLOW, Variable
from trepsim.compiler.ir.value import Step, Value
from trepsim.compiler.program import Op

Rows = dict[Value | Variable, int]


def allocate(steps: list[Step], rows: Rows, first_free: int) -> None:
    """Add a row for each value that has none. The most recently freed is still in the processor's cache."""
    last_use = _last_uses(steps)
    _share_rows(steps, last_use, rows)
    unused = count(first_free)
    free: list[int] = []
    freed_at: dict[int, list[int]] = defaultdict(list)
    for line, step in enumerate(steps):
        free += freed_at.pop(line, [])  # an operation reads all of its inputs before it writes
        for value in step.outputs:
            if value not in rows:
                rows[value] = free.pop() if free else next(unused)
                freed_at[max(last_use[value], line + 1)].append(rows[value])


def _last_uses(steps: list[Step]) -> dict[Value, int]:
    """The last line that needs each value. One made before a loop and used in it must outlast the loop."""
    made_at: dict[Value, int] = {}
    last_use: dict[Value, int] = {}
    labels: dict[Step, int] = {}
    for line, step in enumerate(steps):
        for value in step.inputs:
            last_use[value] = line
        for value in step.outputs:
            made_at[value] = line
            last_use[value] = line
        if step.op is Op.LABEL:
            labels[step] = line
        elif step.op is Op.AGAIN:
            top = labels[step.subject]
            last_use |= {value: line for value, made in made_at.items() if made < top < last_use[value]}
    return last_use


def _share_rows(steps: list[Step], last_use: dict[Value, int], rows: Rows) -> None:
    """Let a value live in its variable's own row wherever that saves a copy and overwrites nothing."""
    stores: dict[Variable, list[int]] = defaultdict(list)
    for line, step in enumerate(steps):
        if step.op is Op.STORE:
            stores[step.subject].append(line)

    def is_untouched(variable: Variable, since: int, until: int) -> bool:
        return bisect_right(stores[variable], since) == bisect_right(stores[variable], until)

    busy_until: dict[Variable, int] = defaultdict(int)  # the last line that needs what its row holds now
    made_at: dict[Value, int] = {}  # since the last jump or label
    for line, step in enumerate(steps):
        variable = step.subject
        if step.op is Op.LOAD:
            value = step.outputs[0]
            busy_until[variable] = max(busy_until[variable], line)
            if is_untouched(variable, line, last_use[value]):
                rows[value] = rows[variable]
                busy_until[variable] = max(busy_until[variable], last_use[value])
        elif step.op is Op.STORE:
            value = step.inputs[0]
            is_free = value not in rows and busy_until[variable] <= made_at.get(value, -1)
            if is_free and is_untouched(variable, line, last_use[value]):
                rows[value] = rows[variable]
                busy_until[variable] = last_use[value]
        elif step.op in FLOW:
            made_at = {}
        else:
            for value in step.outputs:
                made_at[value] = line
