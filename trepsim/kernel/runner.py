"""Running one program from any thread: on the interpreter at first, and as generated code once that pays."""

import os
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.program import LARGEST, Program
from trepsim.kernel import arena
from trepsim.kernel.background import fork_safe_lock, in_background
from trepsim.kernel.column import Column
from trepsim.kernel.generate import Generated, seconds_to_generate
from trepsim.kernel.rows import LANES

Offsets = NDArray[np.int32]  # of some fights, from the first that was asked for
NO_RECORDS = np.zeros((0, arena.ENDING), np.int32)
SAVING = 0.5  # of the interpreter's time, at least, in a long routine
LINE_SECONDS = 8e-9  # that an instruction takes on a whole column, roughly
_starting = fork_safe_lock()


class Runner:
    def __init__(self, program: Program):
        self.program, self.routines, self.fought = program, (program.setup, program.round), 0
        self.addresses = np.zeros(2, np.int64)  # of each routine's generated code. The kernel looks at every pass
        self.generating: dict[tuple[int, int], Future[Generated]] = {}  # by process and routine
        self.spent, self.local = np.zeros(2), threading.local()

    def run(
        self, params: Mapping[str, int], fights: tuple[int, int, Offsets, Any], ahead: float, *outputs: NDArray[Any]
    ) -> Offsets:
        """Run the fights that a seed numbers `first + offsets`. Gives the offsets of those for another program.

        `fights` is the seed, the first, the offsets, and what each brings from an earlier encounter.
        `ahead` is how many times as much is known to follow. `outputs` are the totals to add to, the records to
        fill in if there are any, and a flag that halts the run.
        """
        if not hasattr(self.local, "columns"):
            self.local.columns = Column(self.program), Column(self.program)  # to fight in, and to set up in
            self.local.arguments = self.arguments(*self.local.columns)
        for column in self.local.columns if params else ():
            column.set(params)
        offsets, began = fights[2], time.thread_time()
        passed = self.local.columns[0].checked(arena.run(*self.local.arguments, fights, *outputs))
        self.fought += len(offsets) - passed
        setting_up = len(offsets) / LANES * len(self.program.setup.lines) * LINE_SECONDS
        self._consider_generating(np.array([setting_up, time.thread_time() - began - setting_up]), ahead)
        return offsets[:passed]

    def arguments(self, *columns: Column) -> tuple[Any, ...]:
        program, results = self.program, np.array(list(self.program.round.results.values()), np.uint32)
        code = program.setup.code, program.setup.results["is.admitted"], program.round.code, results
        sizes = program.carried, program.fighters, program.max_rounds
        handed = list(program.round.results)[arena.ENDING + program.measures + 1 :] if program.given else []
        given = [program.given.get(name, program.rows) for name in handed]  # or else to the spare row
        places = [(column.rows, column.meters, np.zeros(LANES, np.uint16)) for column in columns]
        return (
            *code,
            *sizes,
            self.addresses,
            columns[0].kept,
            (np.array(given, np.uint32), LARGEST[program.bits] + 1),
        ), *places

    def _consider_generating(self, seconds: NDArray[np.float64], ahead: float) -> None:
        """It pays if there is enough work to come; or, since that is not always known, once enough has been done."""
        self.spent += seconds
        for which in (1, 0):
            saving = SAVING * max(self.spent[which], ahead * seconds[which])
            if not self.addresses[which] and saving > seconds_to_generate(self.routines[which]):
                self.generate(which)

    def generate(self, which: int) -> Future[Generated]:
        """Start on the setup's code, or the round's. No fight waits for it."""

        def job() -> Generated:
            code = Generated(self.program, self.routines[which])
            self.addresses[which] = code.address
            return code

        key = os.getpid(), which  # a job that was still waiting at a fork never runs in the child
        with _starting:
            if key not in self.generating:
                self.generating[key] = in_background(job)
        return self.generating[key]
