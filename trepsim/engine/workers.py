"""Sharing out fights among threads, or a cluster's workers."""

import math
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import tee
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.cells import Batch, Cell, Halt, Spans
from trepsim.engine.cluster import connected
from trepsim.engine.compilers import helpers
from trepsim.engine.jobs import tally
from trepsim.engine.progress import Progress
from trepsim.engine.sharing import sharing_programs
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.rules.rules import Rules

T = TypeVar("T")
SMALLEST_JOB = 20_000  # fights of a duel. Fewer aren't worth another thread
LARGEST_JOB = 1_000_000
FEWEST_FIGHTS = 2_048  # in a job, however large they are, or too many lanes would stand idle
MANY_FIGHTERS = 400  # in all the programs that are asked for at once. So many take about a second to compile
JOBS_EACH = 4  # for each of several workers
MOST_CELLS = 256  # in a job


@dataclass(frozen=True)
class Workers:
    start: Callable[..., Callable[[], Any]]  # takes a job and its arguments, and gives what waits for its result
    count: int
    halt: Halt
    progress: Progress
    start_helpers: Callable[[], object]  # to compile on every core, for as long as these workers last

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
        """Of so many fights in all: enough to be worth handing out, and few enough to keep all workers busy."""
        duels = (_fighters_in(rules) / 2) ** 2  # that take as long as one of these fights, roughly
        jobs = JOBS_EACH * self.count if self.count > 1 else 1  # as many for each, so that all end together
        size = max(math.ceil(fights / jobs), SMALLEST_JOB / duels)
        size = min(size, LARGEST_JOB / duels)
        return max(FEWEST_FIGHTS, int(size))

    def chunks(self, rules: Rules, fights: range) -> Iterator[range]:
        return _cut(fights, self.job_size(rules, len(fights)))

    def tally(self, cells: Sequence[Cell], seed: int, fights: range | Sequence[range]) -> NDArray[np.float64]:
        """A row of totals for each of some cells, over the same fights or over each one's own."""
        each = [fights] * len(cells) if isinstance(fights, range) else fights
        totals = np.zeros((len(cells), len(OUTCOMES) + 2 * len(measure_names(cells[0].rules))))
        cells = sharing_programs(cells, list(map(len, each)))
        to_start, to_count = tee(self._jobs(cells, seed, each))
        results = self.map(tally, ((list(job.values()),) for job in to_start))
        for job, result in zip(to_count, results, strict=True):
            totals[list(job)] += result
            self.progress.advance(sum(len(batch.fights) for batch in job.values()))
        return totals

    def _jobs(self, cells: Sequence[Cell], seed: int, each: Sequence[range]) -> Iterator[dict[int, Batch]]:
        """Each job's batches, by their cells' places. Small ones that have one program go together."""
        in_all = sum(map(len, each))
        programs: dict[tuple[int, Spans], list[int]] = defaultdict(list)
        for place, cell in enumerate(cells):
            programs[id(cell.rules), cell.spans].append(place)
        if sum(_fighters_in(cells[first].rules) for first, *_ in programs.values()) > MANY_FIGHTERS:
            self.start_helpers()
        for places in programs.values():
            size = self.job_size(cells[places[0]].rules, in_all)
            ahead = sum(len(each[place]) for place in places)
            job: dict[int, Batch] = {}
            room = size
            for place in places:
                for chunk in _cut(each[place], size):
                    if len(chunk) > room or len(job) == MOST_CELLS:
                        yield job
                        job = {}
                        room = size
                    room -= len(chunk)
                    ahead -= len(chunk)
                    job[place] = Batch(cells[place], seed, chunk, ahead)
            if job:
                yield job


def _fighters_in(rules: Rules) -> int:
    return len(rules.matchup.a) + sum(map(len, rules.matchup.waves))


def _cut(fights: range, size: int) -> Iterator[range]:
    return (fights[start : start + size] for start in range(0, len(fights), size))


@contextmanager
def start_workers(threads: int, cluster: str | None, total: int, unit: str) -> Iterator[Workers]:
    """Workers for the length of a block. Leaving it, as by Ctrl-C, stops their fights within a round."""
    with ExitStack() as stack:
        halt = np.zeros(1, np.bool_)
        start: Callable[..., Callable[[], Any]] = partial(_start_here, threads)
        helper_count = threads if threads > 1 and not cluster else 0
        start_helpers = cache(lambda: stack.enter_context(helpers(helper_count)))
        if cluster:
            remote = stack.enter_context(connected(cluster))
            start = remote.start
            threads = max(1, remote.threads())
        progress = stack.enter_context(Progress(total, unit))
        stack.callback(halt.fill, True)
        yield Workers(start, threads, halt, progress, start_helpers)


def _start_here(threads: int, job: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    return _threads(threads, os.getpid()).submit(job, *arguments).result


@lru_cache(maxsize=4)
def _threads(workers: int, process: int) -> Executor:
    """Kept between calls, with the columns that each thread has made. A forked process needs its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="trepsim")
