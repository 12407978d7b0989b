"""The cells of a sweep, made one by one so that a large grid takes no memory."""

from __future__ import annotations

import math
import re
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
from trepsim.rules.schema import NAMED, formulas
from trepsim.rules.slips import used_names
from trepsim.study.plan import Cell
from trepsim.study.statistics import summarise
from trepsim.study.values import axis, whole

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


def _listed(table: Any) -> tuple[dict[str, Any], Places]:
    """The axes of a DataFrame whose rows are cells, and those cells."""
    if table.empty:
        raise TrepsimError("there is nothing to sweep: the table of cells is empty")
    places, values = zip(*(table[key].factorize(use_na_sentinel=False) for key in table), strict=True)
    return dict(zip(table, values, strict=True)), np.column_stack(places)


class Grid:
    """Every combination of some axes' values, with the last axis changing fastest; or a list of cells."""

    def __init__(self, rules: Rules, axes: Axes | None = None, most_cells: float = limits.CELLS):
        given, listed = _listed(axes) if hasattr(axes, "columns") else (axes, None)
        self.rules, self.listed = rules, listed
        if not isinstance(given, Mapping | None):
            raise TrepsimError('give axes as {"key": values}, and a number of fights as fights=')
        self.axes = {key: axis(key, values) for key, values in (given or rules.grid).items()}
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

        named = {key: path[1] for key, path in paths.items() if path[0] == "params" and len(path) == 2}
        self.params = {key: name for key, name in named.items() if name in rules.params}
        for key in self.params:
            self.axes[key] = [whole(key, value, -limits.VALUE, limits.VALUE) for value in self.axes[key]]
        self._plain = {key for key, values in self.axes.items() if set(map(type, values)) in ({int}, {bool})}
        self._stand_ins = self._find_stand_ins({key: path for key, path in paths.items() if key not in self.params})
        self._inputs = self.params | self._stand_ins  # the axes that need no compiling, with their params
        self._spans = tuple((name, (min(self.axes[k]), max(self.axes[k]))) for k, name in self._inputs.items())
        self._structure = [key for key in self.axes if key not in self._inputs]
        self._variant = lru_cache(maxsize=1024)(self._tweak)
        for moved in self._structure:  # meet a bad value now, and not hours into the sweep
            for place in range(min(len(self.axes[moved]), 1000)):
                self._variant(tuple(place if key == moved else 0 for key in self._structure))

    def _find_stand_ins(self, paths: Mapping[str, list[str]]) -> dict[str, str]:
        """A formula that is swept over plain numbers, such as a fighter's HP, can be a param in all but name."""
        first = self.rules.tweak({key: self.axes[key][0] for key in paths})
        written, stand_ins = dict(formulas(first)), dict[str, str]()
        for key, path in paths.items():
            is_new_name = path[0] in NAMED and len(path) > 1 and self.rules.written(key) is None
            if is_new_name and path[1] not in used_names(first):
                raise RuleError("this is a new name that no formula mentions, so every cell would be the same", key)
            dotted = ".".join(path)
            are_numbers = all(type(value) is int and abs(value) <= limits.VALUE for value in self.axes[key])
            if are_numbers and written.keys() & {dotted, f"{dotted}.normal"}:
                stand_ins[key] = re.sub(r"\W", "_", f"_{len(stand_ins)}_{dotted}")
        return stand_ins

    def _tweak(self, places: tuple[int, ...]) -> Rules:
        values = {key: self.axes[key][at] for key, at in zip(self._structure, places, strict=True)}
        return self.rules.tweak(values | self._stand_ins | {f"params.{name}": 0 for name in self._stand_ins.values()})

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
            params = {name: self.axes[key][at[key]] for key, name in self._inputs.items()}
            cells.append(Cell(self._variant(tuple(at[key] for key in self._structure)), params, self._spans))
        return cells

    def columns(self, places: Places) -> dict[str, Any]:
        """Each axis as a column: of numbers or truths if it has nothing else, and otherwise of text."""
        columns = {}
        for (key, values), rows in zip(self.axes.items(), places.T.tolist(), strict=True):
            name = f"params.{key}" if key in TAKEN else key
            columns[name] = np.array([values[at] if key in self._plain else str(values[at]) for at in rows])
        return columns
