"""Making routines shorter, without changing what they do."""

from collections import Counter, defaultdict
from itertools import permutations

from trepsim.compiler.ir.graph import FLOW, Variable
from trepsim.compiler.ir.value import Step, Value
from trepsim.compiler.program import Op

ALWAYS_NEEDED = (*FLOW, Op.GUARD, Op.STOP, Op.COUNT, Op.ROUND_KEY)
FUSIONS = {(Op.ADD, Op.ADD): Op.ADD_THREE, (Op.MIN, Op.MAX): Op.CLAMP}


def needed(routines: list[list[Step]]) -> list[list[Step]]:
    """Without the steps whose results nothing uses. Dice that nothing uses aren't asked for, either."""
    makers: dict[Value | Variable, list[Step]] = defaultdict(list)
    waiting = []
    for step in (step for routine in routines for step in routine):
        for made in [step.subject] if step.op is Op.STORE else step.outputs:
            makers[made].append(step)
        if step.op in ALWAYS_NEEDED and not (step.op is Op.STOP and step.subject[0] == "ask"):
            waiting.append(step)
    kept = set()
    while waiting:
        kept.add(step := waiting.pop())
        for source in [step.subject] if step.op is Op.LOAD else step.inputs:
            waiting += makers.pop(source, [])
    return [[step for step in routine if step in kept] for routine in routines]


def fused(steps: list[Step]) -> list[Step]:
    """Do two operations in one pass, where only the second needs what the first gives."""
    uses, merged = Counter(value for step in steps for value in step.inputs), set()
    made = {value: line for line, step in enumerate(steps) for value in step.outputs}
    for step in steps:
        for value, other in permutations(step.inputs) if len(step.inputs) == 2 else ():
            if not (first := value.step) or value.fixed or uses[value] > 1:
                continue
            if op := FUSIONS.get((first.op, step.op)):
                step.op, step.inputs = op, [*first.inputs, other]
                merged.add(first)
                break
            is_bare_roll = first.op is Op.ROLL and first.inputs[1].number == 0
            if is_bare_roll and step.op is Op.ADD and made.get(other, -1) < made[value]:  # it adds as it rolls
                first.inputs, first.outputs = [first.inputs[0], other, first.inputs[2]], step.outputs
                step.outputs[0].step = first
                merged.add(step)
                break
    return [step for step in steps if step not in merged]
