"""The cells of a sweep, made one by one so that a large grid takes no memory."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.arguments.values import axis, whole
from trepsim.engine.plan import Cell, Spans
from trepsim.engine.totals import measure_names
from trepsim.errors import RuleError, TrepsimError
from trepsim.rules.figures import columns_of
from trepsim.rules.rules import Rules
from trepsim.rules.shorthand import each_listed
from trepsim.search.variants import Variants

if TYPE_CHECKING:
    import pandas as pd

Axes: TypeAlias = "Mapping[str, Any] | pd.DataFrame"
Places = NDArray[np.intp]  # a row for each cell, with the place of its value on each axis
COUNTS_TOGETHER = 11  # such as 0 to 10


def chosen_axes(rules: Rules, axes: Mapping[str, Any], held: Mapping[str, Any]) -> dict[str, Any]:
    """The axes asked for; or else the rule file's grid, with whatever has been set held still."""
    still = {tuple(rules.path(key)): [value] for key, value in held.items()}
    for key in axes:
        if tuple(rules.path(key)) in still:
            raise TrepsimError(f"{key} can't be both set and swept")
    return dict(axes) or {key: still.get(tuple(rules.path(key)), values) for key, values in rules.grid.items()}


def _listed(table: Any) -> tuple[dict[str, Any], Places]:
    """The axes of a DataFrame whose rows are cells, and those cells."""
    if table.empty:
        raise TrepsimError("there is nothing to sweep: the table of cells is empty")
    places, values = zip(*(table[key].factorize(use_na_sentinel=False) for key in table), strict=True)
    return dict(zip(table, values, strict=True)), np.column_stack(places)


def _param(rules: Rules, key: str) -> str | None:
    match rules.path(key):
        case ["params", name] if name in rules.params:
            return name
    return None


def _refuse_overlaps(rules: Rules, keys: Iterable[str]) -> None:
    for (key, path), (other, longer) in permutations(((key, rules.path(key)) for key in keys), 2):
        if longer[: len(path)] == path:
            raise TrepsimError(f"the axes {key} and {other} move the same key")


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
        _refuse_overlaps(rules, self.axes)
        self.params = {key: name for key in self.axes if (name := _param(rules, key))}
        for key in self.params:
            self.axes[key] = [whole(key, value, -limits.VALUE, limits.VALUE) for value in self.axes[key]]
        others = {key: values for key, values in self.axes.items() if key not in self.params}
        self._variants = Variants(rules, others)
        self._refuse_uneven_measures()
        # The axes that need no compiling: the param of each, and its value at each place.
        self._inputs: dict[str, tuple[str, Sequence[Any]]] = {}
        self._inputs |= {key: (name, self.axes[key]) for key, name in self.params.items()}
        self._inputs |= {key: (stand_in.param, stand_in.values) for key, stand_in in self._variants.stand_ins.items()}
        self._spans = {name: (min(values), max(values)) for name, values in self._inputs.values()}
        self._counted = lru_cache(maxsize=4096)(self._count_heads)
        if self.listed is None and self.size <= limits.HEAD_COUNTS and self.first.matchup.counting & self._spans.keys():
            self.cells(self.places(range(self.size)))  # meet a side that is too large now
        self._plain = {key for key, values in self.axes.items() if set(map(type, values)) in ({int}, {bool})}

    def _refuse_uneven_measures(self) -> None:
        """Every row needs the same columns."""
        first = dict.fromkeys(self.axes, 0)
        self.first = self._variants.at(first)
        for key in (key for key in self._variants.keys if self.rules.path(key)[0] == "measures"):
            for place in range(len(self.axes[key])):
                if measure_names(self._variants.at(first | {key: place})) != measure_names(self.first):
                    raise TrepsimError(f"{key}: every cell of a sweep must have the same measures")

    def places(self, indices: range) -> Places:
        if self.listed is not None:
            return self.listed[indices.start : indices.stop]
        return np.column_stack(np.unravel_index(np.arange(indices.start, indices.stop), self.shape))

    def settings(self, place: Sequence[int]) -> dict[str, Any]:
        return {key: values[at] for (key, values), at in zip(self.axes.items(), place, strict=True)}

    def cells(self, places: Places) -> list[Cell]:
        cells, spans = [], tuple(self._spans.items())
        for place in places.tolist():
            at = dict(zip(self.axes, place, strict=True))
            rules, params = (
                self._variants.at(at),
                {name: values[at[key]] for key, (name, values) in self._inputs.items()},
            )
            counts = tuple((name, params[name]) for name in sorted(rules.matchup.counting) if name in params)
            cells.append(Cell(rules, params, self._counted(rules, counts) if counts else spans))
        return cells

    def _count_heads(self, rules: Rules, counts: tuple[tuple[str, int], ...]) -> Spans:
        """Refuse an empty or oversized side. A program is as slow as its largest count, so only a few share one."""
        with rules.blamed():
            each_listed(rules.matchup.groups, {**rules.params, **dict(counts)}, rules.define)
        spans = dict(self._spans)
        for name, value in counts:
            low, high = spans[name]
            low = value - (value - low) % COUNTS_TOGETHER
            spans[name] = low, min(high, low + COUNTS_TOGETHER - 1)
        return tuple(spans.items())

    def columns(self, places: Places) -> dict[str, Any]:
        """Each axis as a column: of numbers or truths if it has nothing else, and otherwise of text."""
        columns, taken = {}, columns_of(self.first)
        for (key, values), rows in zip(self.axes.items(), places.T.tolist(), strict=True):
            name = f"params.{key}" if key in taken else key
            columns[name] = np.array([values[at] if key in self._plain else str(values[at]) for at in rows])
        return columns
