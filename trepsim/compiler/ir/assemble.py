"""From a graph of steps to the program that the kernel runs."""

import numpy as np

from trepsim.compiler.ir.allocate import Rows, allocate
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.shorten import fused, needed
from trepsim.compiler.ir.value import Step
from trepsim.compiler.program import Event, Op, Program, Routine

WIDTH = 13  # of an instruction, unless a game has many stats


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
        fighters=len(standing),
        constants={rows[value]: number for number, value in graph.constants.items() if value in rows},
        params={name: rows[value] for name, value in graph.params.items() if value in rows},
        prologue=_encode(prologue, rows),
        setup=_encode(setup, rows),
        round=_encode(round, rows),
        max_rounds=max_rounds,
        measures=measures,
        faults=tuple(graph.faults),
    )


def _encode(steps: list[Step], rows: Rows) -> Routine:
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
            if outputs != inputs:
                lines.append([Op.COPY, *outputs, *inputs])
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
