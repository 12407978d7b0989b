"""Running one program from any thread: on the interpreter at first, and as generated code once that pays."""

import os
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.program import LARGEST, Program
from trepsim.kernel import arena
from trepsim.kernel.arena import ROUND_CODE, SETUP_CODE, Fights, Outputs, Script
from trepsim.kernel.background import fork_safe_lock, in_background, jobs_in_hand
from trepsim.kernel.column import Column
from trepsim.kernel.generate import Generated, seconds_to_generate
from trepsim.kernel.rows import LANES

SAVING = 0.5  # of the interpreter's time, at least, in a long listing
LINE_SECONDS = 8e-9  # that an instruction takes on a whole column, roughly
MOST_JOBS = 4  # for the generator at once. More would pile up, for runs that are over before their turn comes
_starting = fork_safe_lock()


class Runner:
    def __init__(self, program: Program):
        self.program = program
        self.script = script_of(program)
        self.fought = 0  # how many fights it has seen through to their end
        self.generating: dict[tuple[int, int], Future[Generated]] = {}  # by process and listing
        self._listings = {SETUP_CODE: program.setup, ROUND_CODE: program.round}
        self._spent = {SETUP_CODE: 0.0, ROUND_CODE: 0.0}  # seconds
        self._this_thread = threading.local()

    def run(self, params: Mapping[str, int], fights: Fights, outputs: Outputs, ahead: float = 0) -> NDArray[np.int32]:
        """Run some fights, and give the offsets of those that are for another program.

        `ahead` is how many times as many fights are known to follow.
        """
        column, reserve = self._columns()
        if params:
            column.set_params(params)
            reserve.set_params(params)

        began = time.thread_time()
        passed = column.checked(arena.run(self.script, column.room, reserve.room, fights, outputs))
        seconds = time.thread_time() - began

        self.fought += len(fights.offsets) - passed
        setting_up = len(fights.offsets) / LANES * len(self.program.setup.code) * LINE_SECONDS
        self._consider_generating(ROUND_CODE, seconds - setting_up, ahead)
        self._consider_generating(SETUP_CODE, setting_up, ahead)
        return fights.offsets[:passed]

    def _columns(self) -> tuple[Column, Column]:
        """This thread's own: one to fight in, and one to set fights up in."""
        if not hasattr(self._this_thread, "columns"):
            self._this_thread.columns = Column(self.program), Column(self.program)
        return self._this_thread.columns

    def _consider_generating(self, which: int, seconds: float, ahead: float) -> None:
        """It pays if there is enough work to come; or, since that is not always known, once enough has been done."""
        if self.script.generated[which]:
            return
        self._spent[which] += seconds
        saving = SAVING * max(self._spent[which], ahead * seconds)
        if saving > seconds_to_generate(self._listings[which]) and jobs_in_hand() < MOST_JOBS:
            self.generate(which)

    def generate(self, which: int) -> Future[Generated]:
        """Start on the setup's code, or the round's. No fight waits for it: the kernel looks for it at every pass."""

        def job() -> Generated:
            code = Generated(self.program, self._listings[which])
            self.script.generated[which] = code.address
            return code

        key = os.getpid(), which  # a job that was still waiting at a fork never runs in the child
        with _starting:
            if key not in self.generating:
                self.generating[key] = in_background(job)
        return self.generating[key]


def script_of(program: Program) -> Script:
    results = program.round.results
    # After its measures, an encounter gives whether it was cleared, and then what the next one is to be given.
    handed_on = list(results)[arena.ENDING + program.measures + 1 :] if program.given else []
    spare_row = program.rows
    return Script(
        setup=program.setup.code,
        round=program.round.code,
        generated=np.zeros(2, np.int64),
        admitted=program.setup.results["is.admitted"],
        results=np.array(list(results.values()), np.uint32),
        carried=program.carried,
        fighters=program.fighters,
        max_rounds=program.max_rounds,
        given=np.array([program.given.get(name, spare_row) for name in handed_on], np.uint32),
        too_much=LARGEST[program.bits] + 1,
    )
