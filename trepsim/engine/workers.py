"""Sharing out fights among threads, or a cluster's workers."""

import math
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.cells import Cell, Halt, Spans
from trepsim.engine.cluster import connected
from trepsim.engine.jobs import tally
from trepsim.engine.progress import Progress
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.rules.rules import Rules

T = TypeVar("T")
SMALLEST_JOB = 20_000  # fights of a duel. Fewer aren't worth another thread
LARGEST_JOB = 1_000_000
FEWEST_FIGHTS = 2_048  # in a job, however large they are, or too many lanes would stand idle
MOST_CELLS = 256  # in a job


@dataclass(frozen=True)
class Workers:
    start: Callable[..., Callable[[], Any]]  # takes a job and its arguments, and gives what waits for its result
    count: int
    halt: Halt
    progress: Progress

    def map(self, job: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Results in order, with only a few jobs waiting at once however many there are."""
        waiting: deque[Callable[[], T]] = deque()
        for given in arguments:
            waiting.append(self.start(job, self.halt, *given))
            if len(waiting) > 4 * self.count:
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()

    def job_size(self, rules: Rules, fights: int) -> int:
        """Enough fights to be worth handing out, and few enough to keep all workers busy."""
        matchup = rules.matchup
        fighters = len(matchup.a) + sum(map(len, matchup.waves))
        duels = (fighters / 2) ** 2  # that take as long as one of these fights, roughly
        jobs = 4 * self.count - 3
        size = max(math.ceil(fights / jobs), SMALLEST_JOB / duels)
        size = min(size, LARGEST_JOB / duels)
        return max(FEWEST_FIGHTS, int(size))

    def chunks(self, rules: Rules, fights: range, cells: int = 1) -> Iterator[range]:
        size = self.job_size(rules, len(fights) * cells)
        return (fights[start : start + size] for start in range(0, len(fights), size))

    def tally(self, cells: Sequence[Cell], seed: int, fights: range) -> NDArray[np.float64]:
        """The same fights for each of some cells."""
        rules = cells[0].rules
        size = self.job_size(rules, len(fights) * len(cells))
        at_once = max(1, min(MOST_CELLS, size // len(fights)))
        sharing = Counter(map(_program_of, cells))  # a program's fights to come say whether to speed it up

        def jobs() -> Iterator[tuple[slice, range]]:
            for start in range(0, len(cells), at_once):
                for chunk in self.chunks(rules, fights, len(cells)):
                    yield slice(start, start + at_once), chunk

        def arguments() -> Iterator[tuple[Any, ...]]:
            for some, chunk in jobs():
                done = chunk.stop - fights.start
                ahead = sharing[_program_of(cells[some.start])] * len(fights) - done
                if done == len(fights):
                    sharing.subtract(map(_program_of, cells[some]))
                yield cells[some], seed, chunk, ahead

        totals = np.zeros((len(cells), len(OUTCOMES) + 2 * len(measure_names(rules))))
        for (some, chunk), result in zip(jobs(), self.map(tally, arguments()), strict=True):
            totals[some] += result
            self.progress.advance(len(chunk) * len(result))
        return totals


def _program_of(cell: Cell) -> tuple[int, Spans]:
    return id(cell.rules), cell.spans


@contextmanager
def start_workers(threads: int, cluster: str | None, total: int, unit: str) -> Iterator[Workers]:
    """Workers for the length of a block. Leaving it, as by Ctrl-C, stops their fights within a round."""
    with ExitStack() as stack:
        halt = np.zeros(1, np.bool_)
        start: Callable[..., Callable[[], Any]] = partial(_start_here, threads)
        if cluster:
            remote = stack.enter_context(connected(cluster))
            start = remote.start
            threads = max(1, remote.threads())
        progress = stack.enter_context(Progress(total, unit))
        stack.callback(halt.fill, True)
        yield Workers(start, threads, halt, progress)


def _start_here(threads: int, job: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    return _threads(threads, os.getpid()).submit(job, *arguments).result


@lru_cache(maxsize=4)
def _threads(workers: int, process: int) -> Executor:
    """Kept between calls, with the columns that each thread has made. A forked process needs its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="trepsim")
