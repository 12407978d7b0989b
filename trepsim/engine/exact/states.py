"""Many states of a fight at once. Each is the rows of its lane that still matter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.kernel import states

States = NDArray[Any]  # a row for each, padded to whole 64-bit words
Indices = NDArray[np.int32]


class Numbering:
    """The distinct states met so far, in the order in which they were met."""

    def __init__(self) -> None:
        self.words, self.table, self.count = np.zeros((0, 0), np.uint64), np.zeros(0, np.int32), 0

    def __call__(self, met: States) -> Indices:
        words = np.ascontiguousarray(met).view(np.uint64)
        if self.count + len(words) >= len(self.words):
            old, room = self.words[: self.count], 1 << (self.count + len(words)).bit_length()
            self.words, self.table = np.empty((room, words.shape[1]), np.uint64), np.full(2 * room, -1, np.int32)
            self.count = states.number(old, self.words, 0, self.table, np.empty(len(old), np.int32))
        numbers = np.empty(len(words), np.int32)
        self.count = states.number(words, self.words, self.count, self.table, numbers)
        return numbers

    def known(self, kind: Any) -> States:
        rows: States = self.words[: self.count].view(kind)
        return rows


@dataclass(frozen=True)
class Branches:
    """Fights at one line of a routine: the state that each came from, its chance, and its state now."""

    line: int
    origins: Indices
    chances: NDArray[np.float64]
    states: States

    def __getitem__(self, some: NDArray[np.bool_]) -> Branches:
        if some.all():
            return self
        return Branches(self.line, self.origins[some], self.chances[some], self.states.compress(some, axis=0))

    def merged(self) -> Branches:
        """As one, those that have come from the same state to the same state."""
        numbering = Numbering()
        numbers = numbering(np.column_stack([self.origins.astype(np.uint64), self.states.view(np.uint64)]))
        distinct, chances = numbering.known(np.uint64), np.bincount(numbers, self.chances).astype(float)
        origins, words = distinct[:, 0].astype(np.int32), distinct[:, 1:].copy()
        return Branches(self.line, origins, chances, words.view(self.states.dtype))
