"""Giving each value a row of the column."""

from bisect import bisect_right
from collections import defaultdict

from trepsim.compiler.ir.graph import FLOW, Variable
from trepsim.compiler.ir.value import NO_ROW, Step
from trepsim.compiler.program import Op

NOT_PLAIN = FLOW | {Op.LOAD, Op.STORE}


def allocate(steps: list[Step], first_free: int) -> int:
    """Give a row to each value that has none, and say how many rows there are then.

    The row that was freed last is used first, since it is still in the processor's cache.
    """
    _find_last_uses(steps)
    _share_rows(steps)
    rows = first_free
    free: list[int] = []
    freed_at: dict[int, list[int]] = defaultdict(list)
    for line, step in enumerate(steps):
        if line in freed_at:
            free += freed_at[line]  # an operation reads all of its inputs before it writes
        for value in step.outputs:
            if value.row == NO_ROW:
                if not free:
                    free.append(rows)
                    rows += 1
                value.row = free.pop()
                freed_at[value.last_use or line + 1].append(value.row)
    return rows


def _find_last_uses(steps: list[Step]) -> None:
    """A value that is made before a loop and used in it must outlast the loop. One that is never used has 0."""
    again = Op.AGAIN
    for line, step in enumerate(steps):
        step.line = line
        for value in step.inputs:
            value.last_use = line
        if step.op is again:
            top = step.subject.line
            for earlier in steps[:top]:
                for value in earlier.outputs:
                    if value.last_use > top:
                        value.last_use = line


def _share_rows(steps: list[Step]) -> None:
    """Let a value live in its variable's own row wherever that saves a copy and overwrites nothing."""
    steps = [step for step in steps if step.op in NOT_PLAIN]
    stores: dict[Variable, list[int]] = defaultdict(list)
    for step in steps:
        if step.op is Op.STORE:
            stores[step.subject].append(step.line)

    def is_untouched(variable: Variable, since: int, until: int) -> bool:
        return bisect_right(stores[variable], since) == bisect_right(stores[variable], until)

    busy_until: dict[Variable, int] = defaultdict(int)  # the last line that needs what its row holds now
    last_jump = -1  # or label
    for step in steps:
        variable = step.subject
        if step.op is Op.LOAD:
            value = step.outputs[0]
            busy_until[variable] = max(busy_until[variable], step.line)
            if is_untouched(variable, step.line, value.last_use):
                value.row = variable.row
                busy_until[variable] = max(busy_until[variable], value.last_use)
        elif step.op is Op.STORE:
            value = step.inputs[0]
            if value.row != NO_ROW or not value.step or value.step.op is Op.LOAD:
                continue
            is_free = last_jump < value.step.line and busy_until[variable] <= value.step.line
            if is_free and is_untouched(variable, step.line, value.last_use):
                value.row = variable.row
                busy_until[variable] = value.last_use
        else:
            last_jump = step.line
