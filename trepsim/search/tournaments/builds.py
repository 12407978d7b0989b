"""Who enters: some of the file's fighters, or a table with a row of numbers for each build."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from trepsim import limits
from trepsim.errors import TrepsimError, unknown
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.uses import names_in
from trepsim.search.grid import Places
from trepsim.search.play import distinct_values

if TYPE_CHECKING:
    import pandas as pd

Entrants: TypeAlias = "Sequence[str] | pd.DataFrame"


@dataclass(frozen=True)
class Builds:
    names: list[str]
    places: Places  # a row for each, with its place on each of the axes
    columns: dict[str, list[Any]]  # of a table: the values that each of a fighter's keys takes
    like: str  # the fighter that has whatever a table leaves out

    @classmethod
    def of(cls, rules: Rules, entrants: Entrants, like: str) -> Builds:
        if hasattr(entrants, "columns"):
            builds = cls._of_table(entrants, like)
        else:
            names = [entrants] if isinstance(entrants, str) else list(map(str, entrants))
            builds = cls(names, np.arange(len(names))[:, None], {}, like)
        for kind in [like] if builds.columns else builds.names:
            if kind not in rules.fighters:
                raise TrepsimError(unknown("fighter", kind, rules.fighters))
        if not 2 <= len(builds.names) <= limits.CELLS:
            raise TrepsimError(f"a tournament takes from 2 to {limits.CELLS:,} builds, not {len(builds.names):,}")
        ((name, times),) = Counter(builds.names).most_common(1)
        if times > 1:
            raise TrepsimError(f"the build {name} is entered twice")
        return builds

    @classmethod
    def _of_table(cls, table: Any, like: str) -> Builds:
        table = table.set_index("name") if "name" in table else table
        if table.empty or table.isna().any(axis=None) or not table.columns.is_unique:
            raise TrepsimError("a table of builds needs a column for each key that it sets, once, with no gaps")
        columns = {}
        places = []
        for key in table:
            columns[str(key)], own = distinct_values(table[key].tolist())
            places.append(own)
        names = list(table.index)
        if not all(isinstance(name, str) for name in names):
            names = ["/".join(map(str, row)) for row in table.itertuples(index=False)]
        return cls(names, np.array(places, np.intp).T, columns, like)

    @property
    def mentioned(self) -> list[str]:
        """The fighters and weapons of the rules that the builds need."""
        return [self.like, *(names_in(list(self.columns.values())) if self.columns else self.names)]

    def axes_for(self, fighter: str) -> dict[str, list[Any]]:
        """The axes along which a fighter becomes each row of a table of builds."""
        return {dotted("fighters", fighter, key): values for key, values in self.columns.items()}


def new_fighter(rules: Rules, wanted: str) -> str:
    """A name that no fighter has yet, and that a formula can mention."""
    name = re.sub(r"\W|^(?=\d)", "_", wanted)
    while name in rules.fighters:
        name = f"_{name}"
    return name
