"""The cells of a sweep, made one by one so that a large grid takes no memory."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.arguments.values import axes_of, whole
from trepsim.engine.cells import Cell, Spans
from trepsim.engine.totals import measure_names
from trepsim.errors import RuleError, TrepsimError
from trepsim.rules.keys import column_name
from trepsim.rules.result_names import columns_of
from trepsim.rules.rules import Rules
from trepsim.rules.scenarios import SCENARIO
from trepsim.rules.shorthand import each_listed
from trepsim.search.variants import Variants

if TYPE_CHECKING:
    import pandas as pd

Axes: TypeAlias = "Mapping[str, Any] | pd.DataFrame"
Places = NDArray[np.intp]  # a row for each cell, with the place of its value on each axis
COUNTS_TOGETHER = 11  # such as 0 to 10


def chosen_axes(rules: Rules, axes: Mapping[str, Any], held: Mapping[str, Any]) -> dict[str, Any]:
    """The axes asked for; or else the rule file's grid, with whatever has been set held still."""
    still = {rules.path(key): [value] for key, value in held.items()}
    for key in axes:
        if rules.path(key) in still:
            raise TrepsimError(f"{key} can't be both set and swept")
    return dict(axes) or {key: still.get(rules.path(key), values) for key, values in rules.grid.items()}


class Grid:
    """Every combination of some axes' values, with the last axis changing fastest; or a list of cells.

    With no axes, it is the file's `[grid]`. But if they are `optional`, it is one cell: the rules as they are.
    """

    def __init__(
        self, rules: Rules, axes: Axes | None = None, most_cells: float = limits.CELLS, optional: bool = False
    ):
        self.rules = rules
        self.axes, self.listed = _read_axes(axes)
        if not (self.axes or optional):
            self.axes = _own_axes(rules)
        self.shape = tuple(map(len, self.axes.values()))
        self.size = math.prod(self.shape) if self.listed is None else len(self.listed)
        if self.size > most_cells or len(self.shape) > limits.AXES:
            raise TrepsimError(f"a grid may have at most {limits.CELLS:,} cells and {limits.AXES} axes")
        _refuse_overlaps(rules, self.axes)

        self.params = _params_among(rules, self.axes)
        for key in self.params:
            self.axes[key] = [whole(key, value, -limits.VALUE, limits.VALUE) for value in self.axes[key]]
        self._variants = Variants(rules, {key: values for key, values in self.axes.items() if key not in self.params})
        self.first = self._variants.at(dict.fromkeys(self.axes, 0))
        self._refuse_uneven_measures()

        self._inputs = {key: _Input(name, self.axes[key]) for key, name in self.params.items()}
        for key, stand_in in self._variants.stand_ins.items():
            self._inputs[key] = _Input(stand_in.param, stand_in.values)
        self._spans = {param: (min(values), max(values)) for param, values in self._inputs.values()}
        self._spans_for = lru_cache(maxsize=4096)(self._spans_with_head_counts)
        self._refuse_large_sides()
        self._plain = {key for key, values in self.axes.items() if set(map(type, values)) in ({int}, {bool})}

    def _refuse_uneven_measures(self) -> None:
        """Every row needs the same columns."""
        first = dict.fromkeys(self.axes, 0)
        for key in self._variants.keys:
            if self.rules.path(key)[0] not in ("measures", SCENARIO):
                continue
            for place in range(len(self.axes[key])):
                if measure_names(self._variants.at(first | {key: place})) != measure_names(self.first):
                    raise TrepsimError(f"{key}: every cell of a sweep must have the same measures")

    def _refuse_large_sides(self) -> None:
        """Meet a side that is too large now, and not partway through the sweep."""
        moves_head_counts = not self.first.matchup.counting.isdisjoint(self._spans)
        if moves_head_counts and self.listed is None and self.size <= limits.HEAD_COUNTS:
            self.cells(self.every_place)

    def places(self, indices: range) -> Places:
        if self.listed is not None:
            return self.listed[indices.start : indices.stop]
        if not self.axes:
            return np.zeros((1, 0), np.intp)
        return np.column_stack(np.unravel_index(np.arange(indices.start, indices.stop), self.shape))

    @property
    def every_place(self) -> Places:
        return self.places(range(self.size))

    @property
    def every_setting(self) -> list[dict[str, Any]]:
        return list(map(self.settings, self.every_place.tolist()))

    def along(self, axis: int) -> Places:
        """The first cell with each of one axis's values."""
        if self.listed is not None:
            _, firsts = np.unique(self.listed[:, axis], return_index=True)
            return self.listed[firsts]
        places = np.zeros((self.shape[axis], len(self.shape)), np.intp)
        places[:, axis] = range(self.shape[axis])
        return places

    def settings(self, place: Sequence[int]) -> dict[str, Any]:
        return {key: values[at] for (key, values), at in zip(self.axes.items(), place, strict=True)}

    def cells(self, places: Places) -> list[Cell]:
        cells = []
        whole_spans = tuple(self._spans.items())
        for place in places.tolist():
            at = dict(zip(self.axes, place, strict=True))
            rules = self._variants.at(at)
            params = {param: values[at[key]] for key, (param, values) in self._inputs.items()}
            counts = tuple((name, params[name]) for name in sorted(rules.matchup.counting) if name in params)
            cells.append(Cell(rules, params, self._spans_for(rules, counts) if counts else whole_spans))
        return cells

    def _spans_with_head_counts(self, rules: Rules, counts: tuple[tuple[str, int], ...]) -> Spans:
        """A program is as slow as its largest head count, so only nearby counts share one."""
        with rules.blamed():  # which refuses an empty or oversized side
            each_listed(rules.matchup.groups, {**rules.params, **dict(counts)}, rules.define)
        spans = dict(self._spans)
        for name, count in counts:
            least, most = spans[name]
            start = count - (count - least) % COUNTS_TOGETHER
            spans[name] = start, min(most, start + COUNTS_TOGETHER - 1)
        return tuple(spans.items())

    def columns(self, places: Places) -> dict[str, Any]:
        """Each axis as a column: of numbers or truths if it has nothing else, and otherwise of text."""
        taken = columns_of(self.first)
        columns = {}
        for (key, values), rows in zip(self.axes.items(), places.T.tolist(), strict=True):
            column = [values[at] if key in self._plain else str(values[at]) for at in rows]
            columns[column_name(key, taken)] = np.array(column)
        return columns


class _Input(NamedTuple):
    """An axis that needs no compiling."""

    param: str
    values: Sequence[Any]  # the param's, at each place on the axis


def _read_axes(axes: Any) -> tuple[dict[str, list[Any]], Places | None]:
    """Each axis's values; and the cells, if they were listed as the rows of a DataFrame."""
    if not hasattr(axes, "columns"):
        return axes_of(axes), None
    if axes.empty:
        raise TrepsimError("there is nothing to sweep: the table of cells is empty")
    places, distinct = zip(*(axes[key].factorize(use_na_sentinel=False) for key in axes), strict=True)
    return axes_of(dict(zip(axes, distinct, strict=True))), np.column_stack(places)


def _own_axes(rules: Rules) -> dict[str, list[Any]]:
    if not rules.grid:
        raise RuleError("there is nothing to sweep: give an axis, or add a [grid]", file=rules.source)
    return axes_of(rules.grid)


def _params_among(rules: Rules, keys: Iterable[str]) -> dict[str, str]:
    """The keys that are params of these rules, each with the param's name."""
    names = {key: rules.path(key).param for key in keys}
    return {key: name for key, name in names.items() if name and name in rules.params}


def _refuse_overlaps(rules: Rules, keys: Iterable[str]) -> None:
    paths = {key: rules.path(key) for key in keys}
    for key, other in permutations(paths, 2):
        if paths[other].is_under(paths[key]):
            raise TrepsimError(f"the axes {key} and {other} move the same key")
