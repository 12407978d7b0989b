"""Python's side of the kernel: it allocates a column, and calls the jitted code that fills it."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Listing, Program
from trepsim.errors import RuleError
from trepsim.kernel import arena, machine
from trepsim.kernel.jit import prepare
from trepsim.kernel.rows import LANES

CACHE_LINE = 64  # bytes


class Fault(Exception):
    """A guard failed. Wider columns may hold the value; in the widest, `error` is what to tell the designer."""

    def __init__(self, error: RuleError):
        self.error = copy(error)  # a raised error holds on to all that was running, and the program keeps its own


class Column:
    """The rows and meters of `LANES` fights."""

    def __init__(self, program: Program):
        prepare("the kernel", arena.compile_for, program.bits)
        self.program = program
        self.rows = _aligned(program.rows + 1, program.bits)  # the last is spare
        self.meters = _aligned(machine.METERS, 32)
        self.kept = _aligned(limits.KEPT_DICE, 32)
        self.room = arena.Room(self.rows, self.meters, self.kept, lanes=np.zeros(LANES, np.uint16))

        self.set_round(1)
        constants = np.array(list(program.constants.values()))
        self.rows[list(program.constants)] = constants[:, None]
        self.execute(program.prologue)

    @property
    def pauses(self) -> NDArray[np.int32]:
        """So far, in each lane's fight."""
        return self.meters[machine.PAUSES]

    def set_round(self, round: int) -> None:
        self.meters[machine.ROUND] = round

    def set_params(self, params: Mapping[str, int]) -> None:
        """Give values to the params that the program takes as inputs."""
        for name, row in self.program.params.items():
            self.rows[row] = params[name]
        self.execute(self.program.prologue)

    def deal(self, seed: int, fights: range) -> None:
        """Give the first lanes the dice of some fights."""
        arena.deal(self.meters, seed, fights.start, np.arange(len(fights), dtype=np.int32))

    def execute(self, listing: Listing, line: int = 0) -> int:
        """Run a listing from a line. Gives the line after a stop, or 0 at the end."""
        return self.checked(machine.execute(listing.code, line, self.rows, self.meters, self.kept))

    def checked(self, status: int) -> int:
        """What jitted code gave, unless that is minus the number of a failed guard."""
        if status < 0:
            raise Fault(self.program.faults[-status - 1])
        return status


def _aligned(height: int, bits: int) -> NDArray[Any]:
    """Rows of zeros that start on a cache line."""
    size = height * LANES * bits // 8
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(f"int{bits}").reshape(height, LANES)
