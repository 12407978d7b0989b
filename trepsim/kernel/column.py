"""Python's side of the kernel: it allocates the columns, and calls the jitted code that fills them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Program, Routine
from trepsim.kernel import arena, machine
from trepsim.kernel.jit import prepare
from trepsim.kernel.rows import LANES

NO_RECORDS = np.zeros((0, arena.ENDING), np.int32)
Offsets = NDArray[np.int32]  # of some fights, from the first that was asked for


class Fault(Exception):
    """A guard failed. Wider columns may hold the value; in the widest, `args[0]` is the designer's error."""


class Column:
    """The rows and meters of `LANES` fights."""

    def __init__(self, program: Program):
        prepare("the kernel", arena.compile_for, program.bits)
        self.program = program
        self.rows = _aligned(program.rows + 1, program.bits)  # the last is spare
        self.meters = _aligned(machine.KEPT + limits.KEPT_DICE, 32)
        self.meters[machine.ROUND] = 1
        self.rows[list(program.constants)] = np.array(list(program.constants.values()))[:, None]
        self.execute(program.prologue)

    def set(self, params: Mapping[str, int]) -> None:
        """Give values to the params that a sweep moves."""
        for name, row in self.program.params.items():
            self.rows[row] = params[name]
        self.execute(self.program.prologue)

    def deal(self, seed: int, fights: range) -> None:
        arena.deal(self.meters, seed, fights.start, np.arange(len(fights), dtype=np.int32))

    def execute(self, routine: Routine, line: int = 0) -> int:
        """Run a routine from a line. Gives the line after a stop, or 0 at the end."""
        return self.checked(machine.execute(routine.code, line, self.rows, self.meters))

    def checked(self, status: int) -> int:
        if status < 0:
            raise Fault(self.program.faults[-status - 1])
        return status


class Arena:
    """All that one thread needs to run the programs of one rule set."""

    def __init__(self, programs: Sequence[Program]):
        self.width = arena.OUTCOMES + 2 * (arena.ENDING - 1 + programs[0].measures)
        self.runners = [_Runner(program) for program in programs if program.is_needed]

    def run(
        self,
        params: Mapping[str, int],
        seed: int,
        fights: range,
        halt: NDArray[np.bool_],
        records: NDArray[np.int32] = NO_RECORDS,
    ) -> NDArray[np.float64]:
        """Run some fights, or until `halt[0]` is set, and give their totals.

        `records`, if given, has a row for each of the fights: how it ended, then the round's further results.
        """
        totals, left = np.zeros(self.width), np.arange(len(fights), dtype=np.int32)
        self.runners.sort(key=lambda runner: -runner.fought)  # the busiest first, so that few fights are passed on
        for runner in self.runners:
            left = runner.run(params, (seed, fights.start, left), totals, records, halt)
        return totals


class _Runner:
    """One program, with a column to fight in and another to set up in."""

    def __init__(self, program: Program):
        self.columns = Column(program), Column(program)
        self.places = [(column.rows, column.meters, np.zeros(LANES, np.uint16)) for column in self.columns]
        setup, round, self.fought = program.setup, program.round, 0
        code = setup.code, setup.results["is.admitted"], round.code, np.array(list(round.results.values()), np.uint32)
        self.program = *code, program.carried, program.fighters, program.max_rounds

    def run(self, params: Mapping[str, int], fights: tuple[int, int, Offsets], *outputs: NDArray[Any]) -> Offsets:
        """Gives the offsets of the fights that are for another program."""
        if params:
            for column in self.columns:
                column.set(params)
        offsets, passed = fights[-1], self.columns[0].checked(arena.run(self.program, *self.places, fights, *outputs))
        self.fought += len(offsets) - passed
        return offsets[:passed]


def _aligned(height: int, bits: int) -> NDArray[Any]:
    """Rows that start on a cache line."""
    size = height * LANES * bits // 8
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(f"int{bits}").reshape(height, LANES)
