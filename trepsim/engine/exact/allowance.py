"""Refusing a fight that has too many states, soon and before it fills the memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from trepsim.engine.cells import Halt
from trepsim.formulas.handfuls import TooMuchWork


@dataclass
class Allowance:
    most_work: int  # in numbers moved
    most_bytes: int  # a crowded fight would fill memory long before it used up its work
    halt: Halt
    work: int = 0
    bytes: int = 0

    def spend(self, work: int = 0, bytes: int = 0) -> None:
        self.work += work
        self.bytes += bytes
        if self.work > self.most_work or self.bytes > self.most_bytes or self.halt[0]:
            raise TooMuchWork

    def foresee(self, times: float) -> None:
        """Give up now if the whole job is so many times the work so far, and that is too much."""
        if times * self.work > self.most_work:
            raise TooMuchWork

    @contextmanager
    def part(self, most_work: int) -> Iterator[None]:
        """A tighter limit on one part of the job."""
        whole = self.most_work
        self.most_work = min(whole, self.work + most_work)
        yield
        self.most_work = whole
