"""What the engine is asked to run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.ir.value import Range
from trepsim.rules.rules import Rules

Halt = NDArray[np.bool_]  # one flag, which any thread may set to stop some fights
Spans = tuple[tuple[str, Range], ...]  # the least and the most of each param that a program takes as an input


@dataclass(frozen=True)
class Cell:
    """One rule set to run. Cells that differ only in `params`, within the same `spans`, compile once."""

    rules: Rules
    params: Mapping[str, int] = field(default_factory=dict)
    spans: Spans = ()
    stands_for: Cell | None = None  # the designer's own, if these rules have inputs in the place of its numbers

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", self.rules.in_play)  # the rest of a bestiary is slow to look through

    @property
    def pinned(self) -> Spans:
        """Spans that hold this cell alone."""
        return tuple((name, (value, value)) for name, value in self.params.items())


class Batch(NamedTuple):
    """Some fights of one cell, for one thread."""

    cell: Cell
    seed: int
    fights: range
    ahead: int = 0  # how many more fights are known to follow with the same plan

    @property
    def in_sight(self) -> int:
        return len(self.fights) + self.ahead
