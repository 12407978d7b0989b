"""Python's side of the kernel: it allocates the columns, and calls the jitted code that fills them."""

import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import event
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import LARGEST, Program, Routine
from trepsim.kernel import arena, machine
from trepsim.kernel.lanes import LANES

NO_RECORDS = np.zeros((0, arena.ENDING), np.int32)


class Fault(Exception):
    """A guard failed. Wider columns may hold the value; in the widest, `args[0]` is the designer's error."""


class Column:
    """The rows and meters of `LANES` fights."""

    def __init__(self, program: Program):
        _prepare(program.bits)
        self.program = program
        self.rows = _aligned(program.rows + 1, program.bits)  # the last is spare, and stays 0
        self.meters = _aligned(machine.KEPT + limits.KEPT_DICE, 32)
        self.rows[list(program.constants)] = np.array(list(program.constants.values()))[:, None]
        self.execute(program.prologue)

    def set(self, params: Mapping[str, int]) -> None:
        """Give values to the params that a sweep moves."""
        for name, row in self.program.params.items():
            self.rows[row] = params[name]
        self.execute(self.program.prologue)

    def deal(self, seed: int, fights: range) -> None:
        arena.deal(self.meters, seed, fights.start, 0, len(fights))

    def execute(self, routine: Routine, line: int = 0) -> int:
        """Run a routine from a line. Gives the line after a stop, or 0 at the end."""
        return self.checked(machine.execute(routine.code, line, self.rows, self.meters))

    def checked(self, status: int) -> int:
        if status < 0:
            raise Fault(self.program.faults[-status - 1])
        return status


class Arena:
    """All that one thread needs to run a program's fights."""

    def __init__(self, program: Program):
        self.columns = Column(program), Column(program)
        self.places = [(column.rows, column.meters, np.zeros(LANES, np.uint16)) for column in self.columns]
        results = np.array(list(program.round.results.values()), np.uint32)
        setup, sizes = program.setup, (program.carried, program.fighters, program.max_rounds)
        self.code = setup.code, setup.results["admitted"], program.round.code, results, *sizes

    def run(
        self,
        params: Mapping[str, int],
        seed: int,
        fights: range,
        halt: NDArray[np.bool_],
        records: NDArray[np.int32] = NO_RECORDS,
    ) -> NDArray[np.int64]:
        """Run those of some fights that the program admits, until `halt[0]` is set. Gives the totals.

        `records`, if given, has a row for each of the fights: how it ended, then the round's further results.
        """
        for column in self.columns if params else ():
            column.set(params)
        totals = np.zeros(arena.TOTALS, np.int64)
        which = seed, fights.start, len(fights)
        self.columns[0].checked(arena.run(self.code, *self.places, which, totals, records, halt))
        return totals


def _aligned(height: int, bits: int) -> NDArray[Any]:
    """Rows that start on a cache line."""
    size = height * LANES * bits // 8
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(f"int{bits}").reshape(height, LANES)


def _compile(bits: int) -> None:
    whole, table, rows = types.int64, types.int32[:, ::1], getattr(types, f"int{bits}")[:, ::1]
    program = types.Tuple([table, whole, table, types.uint32[::1], whole, whole, whole])
    place = types.Tuple([rows, table, types.uint16[::1]])
    machine.execute.compile((table, whole, rows, table))
    arena.run.compile((program, place, place, types.UniTuple(whole, 3), whole[::1], table, types.boolean[::1]))


class _FirstRun(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation only when its cache has nothing."""

    def __init__(self) -> None:
        self.noticed = threading.Event()

    def on_start(self, started: Any) -> None:
        if not self.noticed.is_set():
            print("trepsim: compiling the kernel. This happens once, and takes about 20 s.", file=sys.stderr)
        self.noticed.set()

    def on_end(self, ended: Any) -> None:
        pass


_compiler = ThreadPoolExecutor(1)  # a thread of its own, so that the caller still hears Ctrl-C


@cache
def _prepare(bits: int) -> None:
    """Load the kernel for one width. If it has to be compiled, compile all, so that no tweak ever waits."""

    def load() -> None:
        with event.install_listener("numba:compile", first_run := _FirstRun()):
            _compile(bits)
            for width in LARGEST if first_run.noticed.is_set() else ():
                _compile(width)

    _compiler.submit(load).result()
