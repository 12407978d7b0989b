"""From a graph of steps to the program that the kernel runs."""

from operator import attrgetter

from trepsim.compiler.ir.allocate import NOT_PLAIN, allocate
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.shorten import fused, needed
from trepsim.compiler.ir.value import NO_ROW, Step, Value
from trepsim.compiler.program import Event, Listing, Op, PlainInstruction, Program

DICE = frozenset([Op.ROLL, Op.ROLL_SOME, Op.POOL])
SPECIAL = NOT_PLAIN | {Op.STOP}
_row = attrgetter("row")


def assemble(graph: Graph, standing: list[Variable], max_rounds: int, measures: int) -> Program:
    """The rows go: who is `standing`, the other variables that are carried, the rest, what is fixed, and scratch."""
    prologue, setup, round = needed([graph.prologue, graph.setup, graph.round])
    setup = fused(setup)
    round = fused(round)
    loaded = [step.subject for step in (*setup, *round) if step.subject and step.op is Op.LOAD]
    variables = sorted(dict.fromkeys([*standing, *loaded]), key=lambda variable: not variable.carried)
    fixed = [*graph.constants.values(), *graph.params.values(), *graph.hoisted.values()]
    lasting: list[Variable | Value] = [*variables, *(value for value in fixed if value.uses)]
    for row, thing in enumerate(lasting):
        thing.row = row
    program = Program(
        bits=graph.bits,
        rows=max(allocate(listing, first_free=len(lasting)) for listing in (setup, round)),
        carried=sum(variable.carried for variable in variables),
        lasting=len(lasting),
        fighters=len(standing),
        constants={value.row: number for number, value in graph.constants.items() if value.uses},
        params={name: value.row for name, value in graph.params.items() if value.uses},
        given={name: variable.row for name, variable in graph.given.items() if variable.row != NO_ROW},
        prologue=_encode(prologue),
        setup=_encode(setup),
        round=_encode(round),
        max_rounds=max_rounds,
        measures=measures,
        faults=tuple(graph.faults),
    )
    graph.take_apart()
    return program


def _encode(steps: list[Step]) -> Listing:
    """Steps on values as instructions on rows."""
    lines: list[PlainInstruction] = []
    if any(step.op in DICE for step in steps):
        lines.append((int(Op.ROUND_KEY), (), (), (0,)))
    labels: dict[Step, int] = {}
    jumps: dict[int, Step] = {}  # by line
    events: dict[int, Event] = {}
    results: dict[str, int] = {}
    for step in steps:
        outputs = tuple(map(_row, step.outputs))
        inputs = tuple(map(_row, step.inputs))
        if step.op not in SPECIAL:
            lines.append((int(step.op), outputs, inputs, step.numbers))
        elif step.op is Op.LOAD:
            lines += _copy(outputs[0], step.subject.row)
        elif step.op is Op.STORE:
            lines += _copy(step.subject.row, inputs[0])
        elif step.op is Op.LABEL:
            labels[step] = len(lines)
        elif step.op is Op.END:
            results = dict(zip(step.subject, inputs, strict=True))
        else:
            if step.op is Op.STOP:
                stop = step.subject
                events[len(lines)] = Event(stop.kind, dict(zip(stop.names, inputs + outputs, strict=True)), stop.facts)
            else:
                jumps[len(lines)] = step
            lines.append((int(step.op), outputs, inputs, ()))
    for line, jump in jumps.items():
        lines[line] = int(jump.op), (), (jump.inputs[0].row,), (labels[jump.subject],)
    return Listing(lines, results, events)


def _copy(to: int, source: int) -> list[PlainInstruction]:
    return [] if to == source else [(int(Op.COPY), (to,), (source,), ())]
