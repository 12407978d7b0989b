"""Running fights on one thread: compiled once, in the narrowest columns that hold them."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.build import compile_fights
from trepsim.compiler.ir.graph import TooLarge
from trepsim.compiler.program import LARGEST, Program, Watch
from trepsim.engine.cells import Batch, Cell, Halt, Spans
from trepsim.engine.compilers import collector_paused, compiled_by_helper
from trepsim.errors import RuleError
from trepsim.kernel import Fault, Fights, Outputs, Runner, fork_safe_lock, new_totals
from trepsim.rules.rules import Rules

T = TypeVar("T")
Table = NDArray[np.int32]
OFTEN = 0.3  # the share of fights that may outgrow their columns before all start in wider ones
FEW_FIGHTS = 10_000  # so few would gain less from the narrowest columns than they would lose by outgrowing them
PLAIN = Watch()
_compiling_here = fork_safe_lock()


class Plan:
    """Rules compiled for some spans of params, in the narrowest columns and in wider ones as they are needed."""

    def __init__(self, rules: Rules, spans: Spans, watch: Watch, fights: float = math.inf):
        """It compiles at once, unless it is for no fights yet."""
        self.rules = rules
        self.spans = dict(spans)
        self.watch = watch
        self.programs: list[Program] = []  # that fights start in, once it is prepared
        self.compiled: dict[int, list[Program]] = {}  # by the width of their columns
        self.runners: dict[int, list[Runner]] = {}
        self.is_at_fault = False
        self._fights = 0.0  # that it has been prepared for
        self._locks: dict[int, Lock] = defaultdict(Lock)  # by process, since a fork may copy one that is held
        if fights:
            self.prepare(fights)

    def prepare(self, fights: float = math.inf) -> Plan:
        """Have programs ready for so many more fights."""
        had_few = self._fights <= FEW_FIGHTS
        self._fights += fights
        has_few = self._fights <= FEW_FIGHTS
        if not self.programs or (had_few and not has_few):
            self.programs = self._wider_than(min(LARGEST) if has_few else 0)
        return self

    def _wider_than(self, narrow: int) -> list[Program]:
        with self._locks[os.getpid()], self.rules.blamed():
            for bits in (bits for bits in LARGEST if bits > narrow):
                with suppress(TooLarge):
                    if bits not in self.compiled:
                        self.compiled[bits] = self._compile(bits)
                        self.runners[bits] = [Runner(program) for program in self.compiled[bits] if program.is_needed]
                    return self.compiled[bits]
        raise AssertionError("the widest columns hold every constant that the rules allow")

    def _compile(self, bits: int) -> list[Program]:
        programs = compiled_by_helper(self.rules, bits, self.spans, self.watch)
        if programs:
            return programs
        with _compiling_here, collector_paused():
            return compile_fights(self.rules, bits, self.spans, self.watch)

    def every_width(self) -> list[list[Program]]:
        widths = [self.programs]
        while widths[-1][0].bits < max(LARGEST):
            widths.append(self._wider_than(widths[-1][0].bits))
        return widths

    def attempt(self, job: Callable[[list[Program]], T]) -> T:
        """Do a job with the programs, and again in wider columns for as long as a guard fails."""
        while True:
            programs = self.programs
            try:
                return job(programs)
            except Fault as fault:
                if programs[0].bits == max(LARGEST):
                    with self.rules.blamed():
                        raise fault.error from None
                self.programs = self._wider_than(programs[0].bits)

    def run(self, halt: Halt, batch: Batch, offsets: Table, given: Table, records: Table) -> NDArray[np.float64]:
        """The totals of some of a batch's fights, each with what it is `given` from an earlier encounter."""
        ahead = batch.ahead / len(batch.fights)

        def fight(programs: list[Program]) -> NDArray[np.float64]:
            outputs = Outputs(new_totals(programs[0].measures), records, halt)
            left = offsets.copy()
            while True:  # those that outgrow their columns run again in wider ones
                bits = programs[0].bits
                for runner in sorted(self.runners[bits], key=lambda runner: -runner.fought):  # so few are passed on
                    fights = Fights(batch.seed, batch.fights.start, left, given)
                    left = runner.run(batch.cell.params, fights, outputs, ahead)
                if not len(left) or halt[0]:
                    return outputs.totals
                programs = self._wider_than(bits)
                if len(left) > OFTEN * len(batch.fights):
                    self.programs = programs

        return self.attempt(fight)

    def new_records(self, batch: Batch) -> Table:
        return np.zeros((len(batch.fights), len(self.programs[0].round.results)), np.int32)


def plan(cell: Cell, watch: Watch = PLAIN, fights: float = math.inf) -> Plan:
    """A cell's plan, prepared for so many fights."""
    if cell.spans:
        shared = _plan(cell.rules, cell.spans, watch)
        if not shared.is_at_fault:
            with suppress(RuleError):
                return shared.prepare(fights)
            shared.is_at_fault = True  # a whole span may be when no cell is, as when a divisor is swept over -1 and 1
    return _plan(cell.rules, cell.pinned, watch).prepare(fights)


_plan = lru_cache(maxsize=64)(partial(Plan, fights=0))
