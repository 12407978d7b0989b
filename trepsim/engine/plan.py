"""Running fights on one thread: compiled once, in the narrowest columns that hold them."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.build import compile_fights
from trepsim.compiler.ir.graph import TooLarge
from trepsim.compiler.ir.value import Range
from trepsim.compiler.program import LARGEST, Program, Watch
from trepsim.errors import RuleError
from trepsim.kernel.arena import new_totals
from trepsim.kernel.background import fork_safe_lock
from trepsim.kernel.column import Fault
from trepsim.kernel.runner import Offsets, Runner
from trepsim.rules.rules import Rules

T = TypeVar("T")
Halt = NDArray[np.bool_]
Spans = tuple[tuple[str, Range], ...]
OFTEN = 0.3  # the share of fights that may outgrow their columns before all start in wider ones
PLAIN = Watch()
_planning = fork_safe_lock()


@dataclass(frozen=True)
class Cell:
    """One rule set to run. Cells that differ only in `params`, within the same `spans`, compile once."""

    rules: Rules
    params: Mapping[str, int] = field(default_factory=dict)
    spans: Spans = ()

    @property
    def pinned(self) -> Spans:
        """Spans that hold this cell alone."""
        return tuple((name, (value, value)) for name, value in self.params.items())


@dataclass(frozen=True)
class Job:
    cell: Cell
    seed: int
    fights: range
    halt: Halt
    ahead: int = 0  # how many more fights are known to follow with the same plan


class Plan:
    """Rules compiled for some spans of params, in the narrowest columns and in wider ones as they are needed."""

    def __init__(self, rules: Rules, spans: Spans, watch: Watch):
        self.rules, self.spans, self.watch = rules, dict(spans), watch
        self.compiled: dict[int, list[Program]] = {}
        self.runners: dict[int, list[Runner]] = {}
        self.programs = self._wider_than(0)

    def _wider_than(self, narrow: int) -> list[Program]:
        with _planning, self.rules.blamed(), _collector_paused():
            for bits in (bits for bits in LARGEST if bits > narrow):
                with suppress(TooLarge):
                    if bits not in self.compiled:
                        self.compiled[bits] = compile_fights(self.rules, bits, self.spans, self.watch)
                        self.runners[bits] = [Runner(program) for program in self.compiled[bits] if program.is_needed]
                    return self.compiled[bits]
        raise AssertionError("the widest columns hold every constant that the rules allow")

    def every_width(self) -> list[list[Program]]:
        widths = [self.programs]
        while (bits := widths[-1][0].bits) < max(LARGEST):
            widths.append(self._wider_than(bits))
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
                        raise fault.args[0] from None
                self.programs = self._wider_than(programs[0].bits)

    def run(self, job: Job, offsets: Offsets, given: Any, records: Any) -> NDArray[np.float64]:
        """The totals of some of a job's fights, each with what it is `given` from an earlier encounter."""

        def fight(programs: list[Program]) -> NDArray[np.float64]:
            left, totals = offsets.copy(), new_totals(programs[0].measures)
            while True:  # those that outgrow their columns run again in wider ones
                bits, ahead = programs[0].bits, job.ahead / len(job.fights)
                for runner in sorted(self.runners[bits], key=lambda runner: -runner.fought):  # so few are passed on
                    fights = job.seed, job.fights.start, left, given
                    left = runner.run(job.cell.params, fights, ahead, totals, records, job.halt)
                if not len(left) or job.halt[0]:
                    return totals
                programs = self._wider_than(bits)
                if len(left) > OFTEN * len(job.fights):
                    self.programs = programs

        return self.attempt(fight)

    def new_records(self, job: Job) -> NDArray[np.int32]:
        return np.zeros((len(job.fights), len(self.programs[0].round.results)), np.int32)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes many objects and keeps them all, so looking for garbage would take a quarter of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def plan(cell: Cell, watch: Watch = PLAIN) -> Plan:
    with _planning:
        return _shared_plan(cell.rules, cell.spans, watch) or _plan(cell.rules, cell.pinned, watch)


_plan = lru_cache(maxsize=64)(Plan)


@lru_cache(maxsize=64)
def _shared_plan(rules: Rules, spans: Spans, watch: Watch) -> Plan | None:
    """A whole span may be at fault when no cell is, as when a divisor is swept over -1 and 1."""
    try:
        return Plan(rules, spans, watch) if spans else None
    except RuleError:
        return None
