"""Many states of a fight at once. Each is the rows of its lane that still matter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.kernel import solver

States = NDArray[Any]  # a row for each, padded to whole 64-bit words
Indices = NDArray[np.int32]


class Numbering:
    """The distinct states met so far, in the order in which they were met."""

    def __init__(self) -> None:
        self.count = 0
        self.words = np.zeros((0, 0), np.uint64)  # the states, with room for more
        self.table = np.zeros(0, np.int32)  # for finding them by their hashes

    def __call__(self, met: States) -> Indices:
        """The number of each state. A new one gets the next."""
        words = np.ascontiguousarray(met).view(np.uint64)
        if self.count + len(words) >= len(self.words):
            self._make_room(self.count + len(words), words.shape[1])
        numbers = np.empty(len(words), np.int32)
        self.count = solver.number(words, self.words, self.count, self.table, numbers)
        return numbers

    def _make_room(self, needed: int, width: int) -> None:
        old = self.words[: self.count]
        room = 1 << needed.bit_length()
        self.words = np.empty((room, width), np.uint64)
        self.table = np.full(2 * room, -1, np.int32)
        self.count = solver.number(old, self.words, 0, self.table, np.empty(len(old), np.int32))

    def known(self, kind: Any) -> States:
        rows: States = self.words[: self.count].view(kind)
        return rows


@dataclass(frozen=True)
class Branches:
    """Fights at one line of a listing: the state that each came from, its chance, and its state now."""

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
        chances = np.bincount(numbers, self.chances).astype(float)
        distinct = numbering.known(np.uint64)
        origins = distinct[:, 0].astype(np.int32)
        states = distinct[:, 1:].copy().view(self.states.dtype)
        return Branches(self.line, origins, chances, states)
