"""Running fights: compiled once, in the narrowest columns that hold them, on all cores or a cluster."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.fight import compile_fights
from trepsim.compiler.graph import TooLarge
from trepsim.compiler.program import LARGEST, Program, Watch
from trepsim.compiler.value import Range
from trepsim.errors import RuleError, TrepsimError
from trepsim.kernel.arena import ENDING, TOTALS
from trepsim.kernel.column import Arena, Fault
from trepsim.rules.rules import Rules
from trepsim.study.options import Effort
from trepsim.study.progress import Progress

T = TypeVar("T")
Halt = NDArray[np.bool_]
Spans = tuple[tuple[str, Range], ...]
PLAIN = Watch()
SMALLEST_JOB = 20_000  # fights of a duel. Fewer aren't worth another thread
LARGEST_JOB = 1_000_000


@dataclass(frozen=True)
class Cell:
    """One rule set to run. Cells that differ only in `params`, within the same `spans`, compile once."""

    rules: Rules
    params: Mapping[str, int] = field(default_factory=dict)
    spans: Spans = ()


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
        pinned = tuple((name, (value, value)) for name, value in cell.params.items())
        return _shared_plan(cell.rules, cell.spans, watch) or _plan(cell.rules, pinned, watch)


_plan = lru_cache(maxsize=64)(Plan)


@lru_cache(maxsize=64)
def _shared_plan(rules: Rules, spans: Spans, watch: Watch) -> Plan | None:
    """A whole span may be at fault when no cell is, as when a divisor is swept over -1 and 1."""
    try:
        return Plan(rules, spans, watch) if spans else None
    except RuleError:
        return None


def tally(halt: Halt, cells: Sequence[Cell], seed: int, fights: range) -> NDArray[np.float64]:
    """A row of totals for each cell. They are whole numbers, which floats hold exactly."""
    return np.array([plan(cell).run(cell.params, seed, fights, halt) for cell in cells], np.float64)


def record(halt: Halt, cell: Cell, seed: int, fights: range, watch: Watch = PLAIN) -> tuple[Any, NDArray[np.int32]]:
    """The totals, and a row for each fight: its outcome, rounds and pauses, then whatever is watched."""
    chosen = plan(cell, watch)
    records = np.zeros((len(fights), max(ENDING, len(chosen.programs[0].round.results))), np.int32)
    return chosen.run(cell.params, seed, fights, halt, records), records


@dataclass(frozen=True)
class Crew:
    """Threads, or a cluster's workers."""

    executor: Executor
    workers: int
    halt: Halt
    progress: Progress

    def map(self, job: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Results in order, with only a few jobs waiting at once however many there are."""
        waiting: deque[Future[T]] = deque()
        for given in arguments:
            waiting.append(self.executor.submit(job, self.halt, *given))
            if len(waiting) > 4 * self.workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def job_size(self, rules: Rules, fights: int) -> int:
        """Enough fights to be worth handing out, and few enough to keep all workers busy."""
        matchup = rules.matchup
        cost = (len(matchup.a) + len(matchup.b) + sum(map(len, matchup.then))) ** 2 / 4
        even = -(-fights // (4 * self.workers - 3))
        return max(2048, int(min(max(even, SMALLEST_JOB / cost), LARGEST_JOB / cost)))

    def chunks(self, rules: Rules, fights: range, cells: int = 1) -> Iterator[range]:
        size = self.job_size(rules, len(fights) * cells)
        return (fights[start : start + size] for start in range(0, len(fights), size))

    def tally(self, cells: Sequence[Cell], seed: int, fights: range) -> NDArray[np.float64]:
        """The same fights for each of some cells."""
        rules = cells[0].rules
        at_once = max(1, min(256, self.job_size(rules, len(fights) * len(cells)) // len(fights)))

        def jobs() -> Iterator[tuple[slice, range]]:
            for start in range(0, len(cells), at_once):
                yield from ((slice(start, start + at_once), c) for c in self.chunks(rules, fights, len(cells)))

        totals = np.zeros((len(cells), TOTALS))
        results = self.map(tally, ((cells[some], seed, chunk) for some, chunk in jobs()))
        for (some, chunk), result in zip(jobs(), results, strict=True):
            totals[some] += result
            self.progress.advance(len(chunk) * len(result))
        return totals


@contextmanager
def crew(effort: Effort, total: int, unit: str = "fights") -> Iterator[Crew]:
    """Workers for the length of a block. Leaving it, as by Ctrl-C, stops their fights within a round."""
    with ExitStack() as stack:
        halt, workers = np.zeros(1, np.bool_), effort.workers
        if effort.cluster:
            executor, workers = _cluster(stack, effort.cluster)
        else:
            executor = _threads(workers, os.getpid())
        progress = stack.enter_context(Progress(total, unit))
        stack.callback(halt.fill, True)
        yield Crew(executor, workers, halt, progress)


@lru_cache(maxsize=4)
def _threads(workers: int, process: int) -> Executor:
    """Kept between calls, with the columns that each thread has made. A forked process needs its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="trepsim")


def _cluster(stack: ExitStack, address: str) -> tuple[Executor, int]:
    try:
        from distributed import Client
    except ImportError:
        raise TrepsimError('a cluster needs Dask: install trepsim with its "cluster" extra') from None
    try:
        client: Any = stack.enter_context(Client(address, timeout=10, set_as_default=False))
    except (OSError, ValueError) as error:
        raise TrepsimError(f"no Dask scheduler answers at {address}: {error}") from None
    return client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
