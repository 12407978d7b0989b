"""Making listings shorter, without changing what they do."""

from itertools import chain
from operator import attrgetter

from trepsim.compiler.ir.graph import FLOW
from trepsim.compiler.ir.value import Step, Value
from trepsim.compiler.program import Op

ALWAYS_NEEDED = FLOW | {Op.GUARD, Op.STOP, Op.COUNT, Op.ROUND_KEY}
FUSIONS = {(Op.ADD, Op.ADD): Op.ADD_THREE, (Op.MIN, Op.MAX): Op.CLAMP}
CAN_FUSE = {second for _, second in FUSIONS}
ON_MASKS = {Op.MIN: Op.BOTH, Op.MAX: Op.EITHER, Op.ABOVE: Op.BUT_NOT, Op.CLAMP: Op.BOTH_OR}
_is_mask = attrgetter("is_mask")


def needed(listings: list[list[Step]]) -> list[list[Step]]:
    """Without the steps whose results nothing uses. It also counts each value's `uses`.

    Dice that nothing uses aren't asked for, either.
    """
    waiting = [step for step in chain(*listings) if step.op in ALWAYS_NEEDED and not _asks_for_dice(step)]
    while waiting:
        step = waiting.pop()
        if step.is_needed:
            continue
        step.is_needed = True
        for value in step.inputs:
            value.uses += 1
            if value.step:
                waiting.append(value.step)
        if not step.inputs and step.op is Op.LOAD:
            waiting += step.subject.stores
    return [[step for step in listing if step.is_needed] for listing in listings]


def _asks_for_dice(step: Step) -> bool:
    return step.op is Op.STOP and step.subject.kind == "ask"


def fused(steps: list[Step]) -> list[Step]:
    """Do two operations in one step, where only the second needs what the first gives."""
    for line, step in enumerate(steps):
        step.line = line
        if step.op in CAN_FUSE:
            a, b = step.inputs
            if not _fuse(step, a, b):
                _fuse(step, b, a)
    steps = [step for step in steps if step.is_needed]
    for step in steps:
        if step.op in ON_MASKS and all(map(_is_mask, step.inputs)):
            step.op = ON_MASKS[step.op]
    return steps


def _fuse(second: Step, value: Value, other: Value) -> bool:
    """Join a step to the one that makes one of its two inputs, if that can be done."""
    first = value.step
    if not first or value.fixed or value.uses > 1:
        return False
    if (first.op, second.op) in FUSIONS:
        second.op = FUSIONS[first.op, second.op]
        second.inputs = [*first.inputs, other]
        first.is_needed = False
        return True
    is_floored = other.number == 0 and first.op is Op.SUBTRACT and second.op is Op.MAX
    if is_floored and all(term.low >= 0 for term in first.inputs):
        second.op = Op.EXCESS
        second.inputs = first.inputs
        first.is_needed = False
        return True
    if _is_bare_roll(first) and second.op is Op.ADD and _is_ready(other, first):
        _add_while_rolling(first, other, total=second.outputs[0])
        second.is_needed = False
        return True
    return False


def _is_bare_roll(step: Step) -> bool:
    return step.op is Op.ROLL and step.inputs[1].number == 0


def _is_ready(value: Value, step: Step) -> bool:
    """Whether a value has been worked out before a step."""
    return value.fixed or not value.step or value.step.line < step.line


def _add_while_rolling(roll: Step, bonus: Value, total: Value) -> None:
    key, _, mask = roll.inputs
    roll.inputs = [key, bonus, mask]
    roll.outputs = [total]
    total.step = roll
