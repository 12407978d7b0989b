"""A listing in LLVM's own language. Its builder in Python would take longer than LLVM itself does."""

from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from trepsim import limits
from trepsim.compiler.program import WIDTH, Instruction, Listing, Op, Program, word_of
from trepsim.kernel import machine
from trepsim.kernel.rows import BLOCK, LANES

JUMPS = (Op.SKIP, Op.AGAIN)
SHORT = 200  # lines. In a short listing most wait for the one before, so it takes two blocks side by side


class LineKind(NamedTuple):
    """Lines that differ only in their rows are of one kind, and call one function."""

    line: Instruction  # with its rows numbered from 0
    known: tuple[int | None, ...]  # for each input, its value if that is a constant that shapes the code


class ListingText:
    def __init__(self, program: Program, listing: Listing):
        self.program = program
        self.lines = listing.lines
        self.results = set(listing.results.values())
        is_short = len(self.lines) * program.bits <= SHORT * 8
        self.lanes = 2 * BLOCK if is_short else BLOCK
        self.cell = f"i{program.bits}"
        self.vector = f"<{self.lanes} x {self.cell}>"
        distinct = dict.fromkeys(map(self._kind_of, self.lines))
        self.kinds = {kind: number for number, kind in enumerate(distinct)}
        self.names = (f"%v{number}" for number in count())

    def _kind_of(self, line: Instruction) -> LineKind:
        outputs = tuple(range(len(line.outputs)))
        inputs = tuple(range(len(outputs), len(outputs) + len(line.inputs)))
        numbers = () if line.op in JUMPS else line.numbers
        known = tuple(self.program.constants.get(row) if line.op is Op.POOL else None for row in line.inputs)
        return LineKind(Instruction(line.op, outputs, inputs, numbers), known)

    def _signature(self, kind: LineKind) -> str:
        outputs = (f"ptr %out{row}" for row in kind.line.outputs)
        inputs = (f"{self.vector} %in{row}" for row in kind.line.inputs)
        parameters = ", ".join(["ptr %meters", "ptr %kept", *outputs, *inputs])
        return f"i64 @kind{self.kinds[kind]}({parameters})"

    def _everywhere(self, number: int) -> str:
        return f"splat ({self.cell} {number:d})"

    # A function for each kind of line, which puts its inputs in some rows and calls `step` on them

    def kinds_module(self, step: str) -> str:
        any_kind = next(iter(self.kinds))
        types = ", ".join(argument.split()[0] for argument in self._step_arguments(any_kind))
        functions = (text for kind in self.kinds for text in self._kind_function(kind, step))
        return "\n".join([f"declare i32 @{step}({types})", *functions])

    def _kind_function(self, kind: LineKind, step: str) -> Iterator[str]:
        line = kind.line
        word = [f"i32 {number:d}" for number in (*word_of(*line), *[0] * WIDTH)]
        yield f"@word{self.kinds[kind]} = private constant [{len(word)} x i32] [{', '.join(word)}]"

        rows = (*line.outputs, *line.inputs)
        yield f"define {self._signature(kind)} alwaysinline {{"
        yield "%status = alloca i64"
        yield f"%rows = alloca [{len(rows) * LANES} x {self.cell}], align 64"
        for row in rows:
            yield f"%row{row} = getelementptr {self.cell}, ptr %rows, i64 {row * LANES}"
        for row, number in zip(line.inputs, kind.known, strict=True):
            value = f"%in{row}" if number is None else self._everywhere(number)
            yield f"store {self.vector} {value}, ptr %row{row}"
        yield f"call i32 @{step}({', '.join(self._step_arguments(kind))}) alwaysinline"
        for row in line.outputs:
            yield f"%new{row} = load {self.vector}, ptr %row{row}"
            yield f"store {self.vector} %new{row}, ptr %out{row}, align {BLOCK}"
        yield "%result = load i64, ptr %status"
        yield "ret i64 %result"
        yield "}"

    def _step_arguments(self, kind: LineKind) -> list[str]:
        line = kind.line
        return [
            "ptr %status",  # numba's place for the result
            "ptr null",  # and for an exception
            f"i32 {line.op}",
            *_array(f"@word{self.kinds[kind]}", 4, len(word_of(*line)) + WIDTH),
            *_array("%rows", self.program.bits // 8, len(line.outputs) + len(line.inputs), LANES),
            *_array("%meters", 4, machine.METERS, LANES),
            *_array("%kept", 4, limits.KEPT_DICE, LANES),
            f"i64 {self.lanes}",
        ]

    # The listing: a loop over blocks. Each row has its home in the column, and a variable for steps on the way

    def listing_module(self) -> str:
        rows = sorted({row for line in self.lines for row in (*line.inputs, *line.outputs)})
        lines = [
            *(f"declare {self._signature(kind)}" for kind in self.kinds),
            "define i64 @listing(ptr noalias %rows, ptr noalias %all_meters, ptr noalias %kept)",
            "alignstack(64) {",  # or a value that waits on the stack may lie across two cache lines
            "start:",
            *(f"%row{row} = alloca {self.vector}" for row in rows),
            "%fault = alloca i64",
            "store i64 0, ptr %fault",
            "br label %top",
            "top:",
            "%lane = phi i64 [0, %start], [%next, %bottom]",
            f"%block = getelementptr {self.cell}, ptr %rows, i64 %lane",
            "%meters = getelementptr i32, ptr %all_meters, i64 %lane",
            *(f"%home{row} = getelementptr {self.cell}, ptr %block, i64 {row * LANES}" for row in rows),
            *self._body(),
            *_label("bottom"),
            f"%next = add i64 %lane, {self.lanes}",
            f"%more = icmp slt i64 %next, {LANES}",
            "br i1 %more, label %top, label %done",
            "done:",
            "%result = load i64, ptr %fault",
            "ret i64 %result",
            "}",
        ]
        return "\n".join(lines)

    def _body(self) -> Iterator[str]:
        jumps = {number: line.numbers[0] for number, line in enumerate(self.lines) if line.op in JUMPS}
        after_jumps = (number + 1 for number in jumps)
        starts = sorted({0, len(self.lines), *jumps.values(), *after_jumps})
        for start, end in pairwise(starts):
            yield from _label(f"line{start}")
            yield from self._stretch(range(start, end))
            last = end - 1
            if last in jumps:
                yield f"%jumps{last} = icmp ne i64 %status{last}, 0"
                yield f"br i1 %jumps{last}, label %line{jumps[last]}, label %after{last}"
                yield f"after{last}:"
        yield from _label(f"line{starts[-1]}")

    def _stretch(self, numbers: range) -> Iterator[str]:
        """Lines with no jump among them. A lasting row goes home when it is last set, which frees its register."""
        last_set = {row: number for number in numbers for row in self.lines[number].outputs}
        changing: set[int] = set()  # the rows that have been set, and will be again

        def place(row: int) -> str:
            is_lasting = row < self.program.lasting or row in self.results
            return f"ptr %home{row}" if is_lasting and row not in changing else f"ptr %row{row}"

        for number in numbers:
            line = self.lines[number]
            inputs = []
            for row in line.inputs:
                if row in self.program.constants:
                    value = self._everywhere(self.program.constants[row])
                else:
                    value = next(self.names)
                    yield f"{value} = load {self.vector}, {place(row)}, align {BLOCK}"
                inputs.append(f"{self.vector} {value}")
            changing.update(line.outputs)
            changing.difference_update(row for row in line.outputs if last_set[row] == number)
            arguments = ", ".join(["ptr %meters", "ptr %kept", *map(place, line.outputs), *inputs])
            yield f"%status{number} = call i64 @kind{self.kinds[self._kind_of(line)]}({arguments})"
            if line.op is Op.GUARD:
                yield from _note_fault(number)


def _label(name: str) -> list[str]:
    """One that the line before runs on into."""
    return [f"br label %{name}", f"{name}:"]


def _note_fault(line: int) -> list[str]:
    """A failed guard's status is below 0, so the listing keeps the least."""
    return [
        f"%before{line} = load i64, ptr %fault",
        f"%worst{line} = call i64 @llvm.smin.i64(i64 %status{line}, i64 %before{line})",
        f"store i64 %worst{line}, ptr %fault",
    ]


def _array(data: str, size: int, *shape: int) -> list[str]:
    """As numba passes one: two owners, its length, the size of an item, its data, its shape and its strides."""
    strides = [size] if len(shape) == 1 else [size * shape[1], size]
    return ["ptr null", "ptr null", "i64 0", f"i64 {size}", f"ptr {data}", *(f"i64 {n}" for n in (*shape, *strides))]
