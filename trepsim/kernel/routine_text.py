"""A routine in LLVM's own language. Its builder in Python would take longer than LLVM itself does."""

from collections.abc import Iterator
from itertools import count, pairwise

from trepsim import limits
from trepsim.compiler.program import WIDTH, Instruction, Op, Program, Routine
from trepsim.kernel import machine
from trepsim.kernel.rows import BLOCK, LANES

JUMPS = (Op.SKIP, Op.AGAIN)
SHORT = 200  # lines. In a short routine most wait for the one before, so it takes two blocks side by side
Kind = tuple[Instruction, tuple[int | None, ...]]  # with its rows numbered from 0, and any constants that shape it


class RoutineText:
    def __init__(self, program: Program, routine: Routine):
        self.program, self.lines, self.results = program, routine.lines, set(routine.results.values())
        self.lanes = 2 * BLOCK if len(self.lines) * program.bits <= SHORT * 8 else BLOCK
        self.cell, self.vector = f"i{program.bits}", f"<{self.lanes} x i{program.bits}>"
        self.kinds = {kind: number for number, kind in enumerate(dict.fromkeys(map(self._kind_of, self.lines)))}
        self.names = (f"%v{number}" for number in count())

    def _kind_of(self, line: Instruction) -> Kind:
        outputs, rows = len(line.outputs), tuple(range(len(line.outputs) + len(line.inputs)))
        known = tuple(self.program.constants.get(row) if line.op is Op.POOL else None for row in line.inputs)
        return Instruction(line.op, rows[:outputs], rows[outputs:], () if line.op in JUMPS else line.numbers), known

    def _signature(self, kind: Kind) -> str:
        outputs = (f"ptr %out{row}" for row in kind[0].outputs)
        inputs = (f"{self.vector} %in{row}" for row in kind[0].inputs)
        return f"i64 @kind{self.kinds[kind]}({', '.join(['ptr %meters', 'ptr %kept', *outputs, *inputs])})"

    # A function for each kind of instruction, which puts its inputs in some rows and calls `step` on them

    def kinds_module(self, step: str) -> str:
        types = ", ".join(argument.split()[0] for argument in self._step_arguments(next(iter(self.kinds))))
        functions = (text for kind in self.kinds for text in self._kind_function(kind, step))
        return "\n".join([f"declare i32 @{step}({types})", *functions])

    def _kind_function(self, kind: Kind, step: str) -> Iterator[str]:
        (line, known), cell, vector = kind, self.cell, self.vector
        word, rows = [f"i32 {number:d}" for number in (*line.word, *[0] * WIDTH)], (*line.outputs, *line.inputs)
        yield f"@word{self.kinds[kind]} = private constant [{len(word)} x i32] [{', '.join(word)}]"
        yield f"define {self._signature(kind)} alwaysinline {{"
        yield f"%status = alloca i64\n%rows = alloca [{len(rows) * LANES} x {cell}], align 64"
        yield from (f"%row{row} = getelementptr {cell}, ptr %rows, i64 {row * LANES}" for row in rows)
        for row, number in zip(line.inputs, known, strict=True):
            yield f"store {vector} {f'%in{row}' if number is None else f'splat ({cell} {number:d})'}, ptr %row{row}"
        yield f"call i32 @{step}({', '.join(self._step_arguments(kind))}) alwaysinline"
        for row in line.outputs:
            yield f"%new{row} = load {vector}, ptr %row{row}\nstore {vector} %new{row}, ptr %out{row}, align {BLOCK}"
        yield "%result = load i64, ptr %status\nret i64 %result\n}"

    def _step_arguments(self, kind: Kind) -> list[str]:
        line = kind[0]
        return [
            *("ptr %status", "ptr null", f"i32 {line.op}"),  # numba's places for the result and for an exception
            *_array(f"@word{self.kinds[kind]}", 4, len(line.word) + WIDTH),
            *_array("%rows", self.program.bits // 8, len(line.outputs) + len(line.inputs), LANES),
            *_array("%meters", 4, machine.METERS, LANES),
            *_array("%kept", 4, limits.KEPT_DICE, LANES),
            f"i64 {self.lanes}",
        ]

    # The routine: a loop over blocks. Each row has its home in the column, and a variable for steps on the way

    def routine_module(self) -> str:
        rows = sorted({row for line in self.lines for row in (*line.inputs, *line.outputs)})
        lines = [
            *(f"declare {self._signature(kind)}" for kind in self.kinds),
            "define i64 @routine(ptr noalias %rows, ptr noalias %all_meters, ptr noalias %kept)",
            "alignstack(64) {\nstart:",  # or a value that waits on the stack may lie across two cache lines
            *(f"%row{row} = alloca {self.vector}" for row in rows),
            "%fault = alloca i64\nstore i64 0, ptr %fault\nbr label %top",
            "top:\n%lane = phi i64 [0, %start], [%next, %bottom]",
            f"%block = getelementptr {self.cell}, ptr %rows, i64 %lane",
            "%meters = getelementptr i32, ptr %all_meters, i64 %lane",
            *(f"%home{row} = getelementptr {self.cell}, ptr %block, i64 {row * LANES}" for row in rows),
            *self._body(),
            f"br label %bottom\nbottom:\n%next = add i64 %lane, {self.lanes}\n%more = icmp slt i64 %next, {LANES}",
            "br i1 %more, label %top, label %done\ndone:\n%result = load i64, ptr %fault\nret i64 %result\n}",
        ]
        return "\n".join(lines)

    def _body(self) -> Iterator[str]:
        jumps = {number: line.numbers[0] for number, line in enumerate(self.lines) if line.op in JUMPS}
        starts = sorted({0, len(self.lines), *jumps.values(), *(number + 1 for number in jumps)})
        for start, end in pairwise(starts):
            yield f"br label %line{start}\nline{start}:"
            yield from self._stretch(range(start, end))
            if end - 1 in jumps:
                yield f"%jumps{end} = icmp ne i64 %status{end - 1}, 0"
                yield f"br i1 %jumps{end}, label %line{jumps[end - 1]}, label %after{end}\nafter{end}:"
        yield f"br label %line{starts[-1]}\nline{starts[-1]}:"

    def _stretch(self, numbers: range) -> Iterator[str]:
        """Lines with no jump among them. A lasting row goes home when it is last set, which frees its register."""
        last_set = {row: number for number in numbers for row in self.lines[number].outputs}
        changing: set[int] = set()

        def place(row: int) -> str:
            is_lasting = row < self.program.lasting or row in self.results
            return f"ptr %home{row}" if is_lasting and row not in changing else f"ptr %row{row}"

        for number in numbers:
            line, inputs = self.lines[number], []
            for row in line.inputs:
                if row in self.program.constants:
                    value = f"splat ({self.cell} {self.program.constants[row]:d})"
                else:
                    yield f"{(value := next(self.names))} = load {self.vector}, {place(row)}, align {BLOCK}"
                inputs.append(f"{self.vector} {value}")
            changing.update(line.outputs)
            changing.difference_update(row for row in line.outputs if last_set[row] == number)
            arguments = ", ".join(["ptr %meters", "ptr %kept", *map(place, line.outputs), *inputs])
            yield f"%status{number} = call i64 @kind{self.kinds[self._kind_of(line)]}({arguments})"
            if line.op is Op.GUARD:
                yield f"%before{number} = load i64, ptr %fault"
                yield f"%worst{number} = call i64 @llvm.smin.i64(i64 %status{number}, i64 %before{number})"
                yield f"store i64 %worst{number}, ptr %fault"


def _array(data: str, size: int, *shape: int) -> list[str]:
    """As numba passes one: two owners, its length, the size of an item, its data, its shape and its strides."""
    strides = [size * shape[-1], size][-len(shape) :]
    return ["ptr null", "ptr null", "i64 0", f"i64 {size}", f"ptr {data}", *(f"i64 {n}" for n in (*shape, *strides))]
