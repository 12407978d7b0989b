"""The cells of a sweep, made one by one so that a large grid takes no memory."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError
from trepsim.rules.rules import Rules
from trepsim.study.options import axis, whole
from trepsim.study.runner import Cell

Axes = Mapping[str, Any]


class Grid:
    """Every combination of some axes' values, with the last axis changing fastest."""

    def __init__(self, rules: Rules, axes: Axes | None = None):
        self.rules, self.axes = rules, {key: axis(key, values) for key, values in (axes or rules.grid).items()}
        if not self.axes:
            raise RuleError("there is nothing to sweep: give an axis, or add a [grid]", file=rules.source)
        self.shape = tuple(map(len, self.axes.values()))
        if math.prod(self.shape) > limits.CELLS or len(self.shape) > limits.AXES:
            raise TrepsimError(f"a grid may have at most {limits.CELLS:,} cells and {limits.AXES} axes")
        paths = {key: rules.path(key) for key in self.axes}
        if len({tuple(path) for path in paths.values()}) < len(paths):
            raise TrepsimError("two axes move the same key")
        self.params = {key: path[1] for key, path in paths.items() if path[0] == "params" and path[1:]}
        self.params = {key: name for key, name in self.params.items() if name in rules.params}
        for key in self.params:
            self.axes[key] = [whole(key, value, -limits.VALUE, limits.VALUE) for value in self.axes[key]]
        self.spans = tuple((name, (min(self.axes[key]), max(self.axes[key]))) for key, name in self.params.items())
        self.structure = [key for key in self.axes if key not in self.params]
        self._variant = lru_cache(maxsize=1024)(self._tweak)
        # Meet a bad value now, and not hours into the sweep.
        for moved, key in enumerate(self.structure):
            for place in range(min(len(self.axes[key]), 1000)):
                self._variant(tuple(place * (other == moved) for other in range(len(self.structure))))

    def __len__(self) -> int:
        return math.prod(self.shape)

    def _tweak(self, places: tuple[int, ...]) -> Rules:
        return self.rules.tweak({key: self.axes[key][at] for key, at in zip(self.structure, places, strict=True)})

    def _places(self, indices: Sequence[int]) -> dict[str, list[int]]:
        return {key: at.tolist() for key, at in zip(self.axes, np.unravel_index(indices, self.shape), strict=True)}

    def cells(self, indices: Sequence[int]) -> list[Cell]:
        places = self._places(indices)
        return [
            Cell(
                self._variant(tuple(places[key][row] for key in self.structure)),
                {name: self.axes[key][places[key][row]] for key, name in self.params.items()},
                self.spans,
            )
            for row in range(len(indices))
        ]

    def settings(self, index: int) -> dict[str, Any]:
        return {key: self.axes[key][at] for key, (at,) in self._places([index]).items()}

    def columns(self, indices: Sequence[int]) -> dict[str, Any]:
        """Each axis as a column: of numbers or truths if it has nothing else, and otherwise of text."""
        columns = {}
        for key, places in self._places(indices).items():
            values = self.axes[key]
            is_plain = len(kinds := set(map(type, values))) == 1 and kinds <= {int, bool}
            columns[key] = np.array([values[at] if is_plain else str(values[at]) for at in places])
        return columns
