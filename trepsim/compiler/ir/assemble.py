"""From a graph of steps to the program that the kernel runs."""

from trepsim.compiler.ir.allocate import Rows, allocate
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.shorten import fused, needed
from trepsim.compiler.ir.value import Step
from trepsim.compiler.program import Event, Instruction, Op, Program, Routine

DICE = (Op.ROLL, Op.ROLL_SOME, Op.POOL)


def assemble(graph: Graph, standing: list[Variable], max_rounds: int, measures: int) -> Program:
    """The rows go: who is `standing`, the other variables that are carried, the rest, what is fixed, and scratch."""
    prologue, setup, round = needed([graph.prologue, graph.setup, graph.round])
    setup = fused(setup)
    round = fused(round)
    steps = [*prologue, *setup, *round]
    loaded = [step.subject for step in steps if step.op is Op.LOAD]
    variables = sorted(dict.fromkeys([*standing, *loaded]), key=lambda variable: not variable.carried)
    fixed = [value for step in steps for value in (*step.inputs, *step.outputs) if value.fixed]
    lasting = dict.fromkeys([*variables, *fixed])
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
    """Steps on values as instructions on rows."""
    lines: list[Instruction] = []
    if any(step.op in DICE for step in steps):
        lines.append(Instruction(Op.ROUND_KEY, (), (), (0,)))
    labels: dict[Step, int] = {}
    jumps: dict[int, Step] = {}  # the label that each line may jump to
    events: dict[int, Event] = {}
    results: dict[str, int] = {}
    for step in steps:
        outputs = tuple([rows[value] for value in step.outputs])
        inputs = tuple([rows[value] for value in step.inputs])
        if step.op is Op.LABEL:
            labels[step] = len(lines)
        elif step.op is Op.END:
            results = dict(zip(step.subject, inputs, strict=True))
        elif step.op is Op.LOAD:
            lines += _copy(outputs[0], rows[step.subject])
        elif step.op is Op.STORE:
            lines += _copy(rows[step.subject], inputs[0])
        else:
            if step.op is Op.SKIP or step.op is Op.AGAIN:
                jumps[len(lines)] = step.subject
            elif step.op is Op.STOP:
                stop = step.subject
                events[len(lines)] = Event(stop.kind, dict(zip(stop.names, inputs + outputs, strict=True)), stop.facts)
            lines.append(Instruction(step.op, outputs, inputs, tuple(step.numbers)))
    for line, label in jumps.items():
        lines[line] = lines[line]._replace(numbers=(labels[label],))
    return Routine(lines, results, events)


def _copy(to: int, source: int) -> list[Instruction]:
    return [] if to == source else [Instruction(Op.COPY, (to,), (source,), ())]
