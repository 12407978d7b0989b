"""From a graph of steps to the program that the kernel runs."""

from trepsim.compiler.ir.allocate import Rows, allocate
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.shorten import fused, needed
from trepsim.compiler.ir.value import Step
from trepsim.compiler.program import Event, Instruction, Op, Program, Routine

DICE = (Op.ROLL, Op.ROLL_SOME, Op.POOL)


def assemble(graph: Graph, standing: list[Variable], max_rounds: int, measures: int) -> Program:
    prologue, setup, round = needed([graph.prologue, graph.setup, graph.round])
    setup, round = fused(setup), fused(round)
    steps = [*prologue, *setup, *round]
    variables = dict.fromkeys([*standing, *(step.subject for step in steps if step.op is Op.LOAD)])
    fixed = [value for step in steps for value in (*step.inputs, *step.outputs) if value.fixed]
    lasting = dict.fromkeys([*sorted(variables, key=lambda variable: not variable.carried), *fixed])
    rows: Rows = {thing: row for row, thing in enumerate(lasting)}
    for routine in (prologue, setup, round):
        allocate(routine, rows, first_free=len(lasting))
    return Program(
        bits=graph.bits,
        rows=max(rows.values()) + 1,
        carried=sum(variable.carried for variable in variables),
        lasting=len(lasting),
        fighters=len(standing),
        constants={rows[value]: number for number, value in graph.constants.items() if value in rows},
        params={name: rows[value] for name, value in graph.params.items() if value in rows},
        given={name: rows[variable] for name, variable in graph.given.items() if variable in rows},
        prologue=_encode(prologue, rows),
        setup=_encode(setup, rows),
        round=_encode(round, rows),
        max_rounds=max_rounds,
        measures=measures,
        faults=tuple(graph.faults),
    )


def _encode(steps: list[Step], rows: Rows) -> Routine:
    has_dice = any(step.op in DICE for step in steps)
    lines = [Instruction(Op.ROUND_KEY, (), (), (0,))] * has_dice
    labels, jumps, events, results = {}, {}, {}, {}
    for step in steps:
        op, outputs, inputs = step.op, tuple(rows[v] for v in step.outputs), tuple(rows[v] for v in step.inputs)
        if op is Op.LOAD or op is Op.STORE:
            op, outputs, inputs = Op.COPY, outputs or (rows[step.subject],), inputs or (rows[step.subject],)
        elif op is Op.LABEL:
            labels[step] = len(lines)
        elif op is Op.END:
            results = dict(zip(step.subject, inputs, strict=True))
        elif op is Op.SKIP or op is Op.AGAIN:
            jumps[len(lines)] = step.subject
        elif op is Op.STOP:
            kind, names, facts = step.subject
            events[len(lines)] = Event(kind, dict(zip(names, inputs + outputs, strict=True)), facts)
        if op <= Op.STOP and (op is not Op.COPY or outputs != inputs):
            lines.append(Instruction(op, outputs, inputs, tuple(step.numbers)))
    for line, label in jumps.items():
        lines[line] = lines[line]._replace(numbers=(labels[label],))
    return Routine(lines, results, events)
