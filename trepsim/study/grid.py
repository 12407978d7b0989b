"""The cells of a sweep, made one by one so that a large grid takes no memory."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError
from trepsim.kernel.arena import TOTALS
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NAMED
from trepsim.rules.slips import used_names
from trepsim.study.options import axis, whole
from trepsim.study.runner import Cell
from trepsim.study.statistics import summarise

if TYPE_CHECKING:
    import pandas as pd

Axes: TypeAlias = "Mapping[str, Any] | pd.DataFrame"
Places = NDArray[np.intp]  # a row for each cell, with the place of its value on each axis
TAKEN = {*summarise(np.ones((1, TOTALS)), 0), "seed", "format"}  # column names


def chosen_axes(rules: Rules, axes: Mapping[str, Any], held: Mapping[str, Any]) -> dict[str, Any]:
    """The axes asked for; or else the rule file's grid, with whatever has been set held still."""
    still = {tuple(rules.path(key)): [value] for key, value in held.items()}
    for key in (key for key in axes if tuple(rules.path(key)) in still):
        raise TrepsimError(f"{key} can't be both set and swept")
    return dict(axes) or {key: still.get(tuple(rules.path(key)), values) for key, values in rules.grid.items()}


class Grid:
    """Every combination of some axes' values, with the last axis changing fastest; or a list of cells."""

    def __init__(self, rules: Rules, axes: Axes | None = None, most_cells: float = limits.CELLS):
        self.rules, self.listed = rules, None
        if hasattr(axes, "columns"):  # a DataFrame, whose rows are the cells
            table: Any = axes
            if table.empty:
                raise TrepsimError("there is nothing to sweep: the table of cells is empty")
            codes = {key: table[key].factorize(use_na_sentinel=False) for key in table}
            axes, self.listed = {key: c[1] for key, c in codes.items()}, np.column_stack([c[0] for c in codes.values()])
        if not isinstance(axes, Mapping | None):
            raise TrepsimError('give axes as {"key": values}, and a number of fights as fights=')
        self.axes = {key: axis(key, values) for key, values in (axes or rules.grid).items()}
        if not self.axes:
            raise RuleError("there is nothing to sweep: give an axis, or add a [grid]", file=rules.source)
        self.shape = tuple(map(len, self.axes.values()))
        self.size = math.prod(self.shape) if self.listed is None else len(self.listed)
        if self.size > most_cells or len(self.shape) > limits.AXES:
            raise TrepsimError(f"a grid may have at most {limits.CELLS:,} cells and {limits.AXES} axes")
        paths = {key: rules.path(key) for key in self.axes}
        for (key, path), (other, longer) in permutations(paths.items(), 2):
            if longer[: len(path)] == path:
                raise TrepsimError(f"the axes {key} and {other} move the same key")
        self.params = {key: path[1] for key, path in paths.items() if path[0] == "params" and len(path) == 2}
        self.params = {key: name for key, name in self.params.items() if name in rules.params}
        for key in self.params:
            self.axes[key] = [whole(key, value, -limits.VALUE, limits.VALUE) for value in self.axes[key]]
        self.spans = tuple((name, (min(self.axes[key]), max(self.axes[key]))) for key, name in self.params.items())
        self.structure = [key for key in self.axes if key not in self.params]
        self._plain = {key for key, values in self.axes.items() if set(map(type, values)) in ({int}, {bool})}
        self._variant = lru_cache(maxsize=1024)(self._tweak)
        # Meet a bad value now, and not hours into the sweep.
        for moved, key in enumerate(self.structure):
            for place in range(min(len(self.axes[key]), 1000)):
                variant = self._variant(tuple(place * (other == moved) for other in range(len(self.structure))))
            if (
                paths[key][0] in NAMED
                and paths[key][1:]
                and rules.written(key) is None
                and paths[key][1] not in used_names(variant)
            ):
                raise RuleError("this is a new name that no formula mentions, so every cell would be the same", key)

    def _tweak(self, places: tuple[int, ...]) -> Rules:
        return self.rules.tweak({key: self.axes[key][at] for key, at in zip(self.structure, places, strict=True)})

    def places(self, indices: range) -> Places:
        if self.listed is not None:
            return self.listed[indices.start : indices.stop]
        return np.column_stack(np.unravel_index(np.arange(indices.start, indices.stop), self.shape))

    def settings(self, place: Sequence[int]) -> dict[str, Any]:
        return {key: values[at] for (key, values), at in zip(self.axes.items(), place, strict=True)}

    def cells(self, places: Places) -> list[Cell]:
        cells = []
        for place in places.tolist():
            at = dict(zip(self.axes, place, strict=True))
            params = {name: self.axes[key][at[key]] for key, name in self.params.items()}
            cells.append(Cell(self._variant(tuple(at[key] for key in self.structure)), params, self.spans))
        return cells

    def columns(self, places: Places) -> dict[str, Any]:
        """Each axis as a column: of numbers or truths if it has nothing else, and otherwise of text."""
        columns = {}
        for (key, values), rows in zip(self.axes.items(), places.T.tolist(), strict=True):
            name = f"params.{key}" if key in TAKEN else key
            columns[name] = np.array([values[at] if key in self._plain else str(values[at]) for at in rows])
        return columns
