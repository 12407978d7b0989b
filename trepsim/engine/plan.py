"""Running fights on one thread: compiled once, in the narrowest columns that hold them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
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
from trepsim.kernel.column import Arena, Fault
from trepsim.rules.rules import Rules

T = TypeVar("T")
Halt = NDArray[np.bool_]
Spans = tuple[tuple[str, Range], ...]
PLAIN = Watch()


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


class Plan:
    """Rules compiled for some spans of params. It moves to wider columns when a value outgrows them."""

    def __init__(self, rules: Rules, spans: Spans, watch: Watch):
        self.rules, self.spans, self.watch = rules, dict(spans), watch
        self.lock, self.arenas = threading.Lock(), threading.local()
        self.programs = self._compile(wider_than=0)

    def _compile(self, wider_than: int) -> list[Program]:
        for bits in (bits for bits in LARGEST if bits > wider_than):
            try:
                with self.rules.blamed():
                    return compile_fights(self.rules, bits, self.spans, self.watch)
            except TooLarge:
                continue
        raise AssertionError("the widest columns hold every constant that the rules allow")

    def attempt(self, job: Callable[[list[Program]], T]) -> T:
        """Do a job with the programs, and again in wider columns for as long as a value outgrows them."""
        while True:
            programs = self.programs
            try:
                return job(programs)
            except Fault as fault:
                with self.lock, self.rules.blamed():
                    if programs[0].bits == max(LARGEST):
                        raise fault.args[0] from None
                    if self.programs is programs:
                        self.programs = self._compile(wider_than=programs[0].bits)

    def run(self, params: Mapping[str, int], seed: int, fights: range, halt: Halt, *records: Any) -> Any:
        def fight(programs: list[Program]) -> Any:
            if getattr(local := self.arenas, "programs", None) is not programs:
                local.arena, local.programs = Arena(programs), programs
            return local.arena.run(params, seed, fights, halt, *records)

        return self.attempt(fight)


_planning = threading.Lock()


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


def tally(halt: Halt, cells: Sequence[Cell], seed: int, fights: range) -> NDArray[np.float64]:
    """A row of totals for each cell. See totals.py."""
    return np.array([plan(cell).run(cell.params, seed, fights, halt) for cell in cells])


def record(halt: Halt, cell: Cell, seed: int, fights: range, watch: Watch = PLAIN) -> tuple[Any, NDArray[np.int32]]:
    """The totals, and a row for each fight: its outcome and measures, then whatever is watched."""
    chosen = plan(cell, watch)
    records = np.zeros((len(fights), len(chosen.programs[0].round.results)), np.int32)
    return chosen.run(cell.params, seed, fights, halt, records), records
