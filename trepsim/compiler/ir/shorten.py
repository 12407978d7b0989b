"""Making routines shorter, without changing what they do."""

from collections import Counter, defaultdict
from itertools import chain, permutations

from trepsim.compiler.ir.graph import FLOW, Variable
from trepsim.compiler.ir.value import Step, Value
from trepsim.compiler.program import Op

ALWAYS_NEEDED = (*FLOW, Op.GUARD, Op.STOP, Op.COUNT, Op.ROUND_KEY)
FUSIONS = {(Op.ADD, Op.ADD): Op.ADD_THREE, (Op.MIN, Op.MAX): Op.CLAMP}


def needed(routines: list[list[Step]]) -> list[list[Step]]:
    """Without the steps whose results nothing uses. Dice that nothing uses aren't asked for, either."""
    makers: dict[Value | Variable, list[Step]] = defaultdict(list)
    waiting = []
    for step in chain.from_iterable(routines):
        results = [step.subject] if step.op is Op.STORE else step.outputs
        for result in results:
            makers[result].append(step)
        if step.op in ALWAYS_NEEDED and not _asks_for_dice(step):
            waiting.append(step)
    kept = set()
    while waiting:
        step = waiting.pop()
        kept.add(step)
        sources = [step.subject] if step.op is Op.LOAD else step.inputs
        for source in sources:
            waiting += makers.pop(source, [])
    return [[step for step in routine if step in kept] for routine in routines]


def _asks_for_dice(step: Step) -> bool:
    return step.op is Op.STOP and step.subject.kind == "ask"


def fused(steps: list[Step]) -> list[Step]:
    """Do two operations in one step, where only the second needs what the first gives."""
    uses = Counter(value for step in steps for value in step.inputs)
    made_at = {value: line for line, step in enumerate(steps) for value in step.outputs}
    dropped = set()
    for second in steps:
        if len(second.inputs) != 2:
            continue
        for value, other in permutations(second.inputs):
            first = value.step
            if not first or value.fixed or uses[value] > 1:
                continue
            if (first.op, second.op) in FUSIONS:
                second.op = FUSIONS[first.op, second.op]
                second.inputs = [*first.inputs, other]
                dropped.add(first)
                break
            if _is_bare_roll(first) and second.op is Op.ADD and made_at.get(other, -1) < made_at[value]:
                _add_while_rolling(first, other, total=second.outputs[0])
                dropped.add(second)
                break
    return [step for step in steps if step not in dropped]


def _is_bare_roll(step: Step) -> bool:
    return step.op is Op.ROLL and step.inputs[1].number == 0


def _add_while_rolling(roll: Step, bonus: Value, total: Value) -> None:
    key, _, mask = roll.inputs
    roll.inputs = [key, bonus, mask]
    roll.outputs = [total]
    total.step = roll
