"""From a graph to a program: drop the steps that nothing needs, and give each value a row."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import count, permutations

import numpy as np

from trepsim.compiler.graph import Graph, Step, Variable
from trepsim.compiler.program import Event, Op, Program, Routine
from trepsim.compiler.value import Value

FLOW = (Op.SKIP, Op.AGAIN, Op.LABEL, Op.END)
ALWAYS_NEEDED = (*FLOW, Op.GUARD, Op.STOP, Op.COUNT)
FUSIONS = {(Op.ADD, Op.ADD): Op.ADD_THREE, (Op.MIN, Op.MAX): Op.CLAMP}
WIDTH = 12  # of an instruction, unless a game has many stats


def assemble(graph: Graph, standing: list[Variable], max_rounds: int) -> Program:
    prologue, *later = _needed([graph.prologue, graph.setup, graph.round])
    routines = [prologue, *map(_fused, later)]
    steps = [step for routine in routines for step in routine]
    variables = dict.fromkeys([*standing, *(step.subject for step in steps if step.op is Op.LOAD)])
    fixed = [value for step in steps for value in (*step.inputs, *step.outputs) if value.fixed]
    lasting = dict.fromkeys([*sorted(variables, key=lambda variable: not variable.carried), *fixed])
    rows: dict[Value | Variable, int] = {thing: row for row, thing in enumerate(lasting)}
    for routine in routines:
        _allocate(routine, rows, first_free=len(lasting))
    return Program(
        graph.bits,
        max(rows.values()) + 1,
        sum(variable.carried for variable in variables),
        len(standing),
        {rows[value]: number for number, value in graph.constants.items() if value in rows},
        {name: rows[value] for name, value in graph.params.items() if value in rows},
        _encode(routines[0], rows),
        _encode(routines[1], rows),
        _encode(routines[2], rows),
        max_rounds,
        tuple(graph.faults),
    )


def _needed(routines: list[list[Step]]) -> list[list[Step]]:
    makers: dict[Value | Variable, list[Step]] = defaultdict(list)
    waiting = []
    for step in (step for routine in routines for step in routine):
        for made in [step.subject] if step.op is Op.STORE else step.outputs:
            makers[made].append(step)
        if step.op in ALWAYS_NEEDED and not (step.op is Op.STOP and step.subject[0] == "ask"):
            waiting.append(step)
    needed = set()
    while waiting:
        needed.add(step := waiting.pop())
        for source in [step.subject] if step.op is Op.LOAD else step.inputs:
            waiting += makers.pop(source, [])
    return [[step for step in routine if step in needed] for routine in routines]


def _fused(steps: list[Step]) -> list[Step]:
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


def _share_rows(steps: list[Step], last: dict[Value, int], rows: dict[Value | Variable, int]) -> None:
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


def _allocate(steps: list[Step], rows: dict[Value | Variable, int], first_free: int) -> None:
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


def _encode(steps: list[Step], rows: dict[Value | Variable, int]) -> Routine:
    lines: list[list[int]] = []
    labels, jumps, events, results, access = {}, {}, {}, {}, {}
    for step in steps:
        outputs, inputs = [rows[v] for v in step.outputs], [rows[v] for v in step.inputs]
        if step.op in (Op.LOAD, Op.STORE):
            outputs, inputs = outputs or [rows[step.subject]], inputs or [rows[step.subject]]
        access[len(lines)] = inputs, outputs
        if step.op is Op.LABEL:
            labels[step] = len(lines)
        elif step.op is Op.END:
            results = dict(zip(step.subject, inputs, strict=True))
        elif step.op in (Op.LOAD, Op.STORE):
            lines += [[Op.COPY, *outputs, *inputs]] * (outputs != inputs)
        elif step.op is Op.STOP:
            kind, names, facts = step.subject
            events[len(lines)] = Event(kind, dict(zip(names, inputs + outputs, strict=True)), facts)
            lines.append([Op.STOP])
        else:
            if step.op in (Op.SKIP, Op.AGAIN):
                jumps[len(lines)] = step.subject
            # A level has any number of stats, so its numbers come before them.
            rest = [*step.numbers, *inputs] if step.op is Op.LEVEL else [*inputs, *step.numbers]
            lines.append([step.op, *outputs, *rest])
    for line, label in jumps.items():
        lines[line].append(labels[label])
    width = max([WIDTH, *map(len, lines)])
    code = np.array([line + [0] * (width - len(line)) for line in lines], np.int64).reshape(-1, width)
    return Routine(code.astype(np.int32), results, [access[line] for line in range(len(lines))], events)
