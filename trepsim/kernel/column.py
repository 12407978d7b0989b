"""Python's side of the kernel: it allocates the columns, and calls the jitted code that fills them."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Program, Routine
from trepsim.kernel import arena, machine
from trepsim.kernel.jit import prepare
from trepsim.kernel.rows import LANES


class Fault(Exception):
    """A guard failed. Wider columns may hold the value; in the widest, `args[0]` is the designer's error."""


class Column:
    """The rows and meters of `LANES` fights."""

    def __init__(self, program: Program):
        prepare("the kernel", arena.compile_for, program.bits)
        self.program = program
        self.rows = _aligned(program.rows + 1, program.bits)  # the last is spare
        self.meters = _aligned(machine.METERS, 32)
        self.kept = _aligned(limits.KEPT_DICE, 32)  # in which to sort dice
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
        return self.checked(machine.execute(routine.code, line, self.rows, self.meters, self.kept))

    def checked(self, status: int) -> int:
        if status < 0:
            raise Fault(copy(self.program.faults[-status - 1]))  # a raised error holds on to all that was running
        return status


def _aligned(height: int, bits: int) -> NDArray[Any]:
    """Rows that start on a cache line."""
    size = height * LANES * bits // 8
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(f"int{bits}").reshape(height, LANES)
