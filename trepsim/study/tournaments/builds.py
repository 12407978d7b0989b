"""Who enters: some of the file's fighters, or a table with a row of numbers for each build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from trepsim import limits
from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import Rules
from trepsim.rules.uses import names_in
from trepsim.study.grid import Places
from trepsim.study.values import dotted

if TYPE_CHECKING:
    import pandas as pd

Entrants: TypeAlias = "Sequence[str] | pd.DataFrame"
Lineup = Callable[[str], list[Any]]  # from a fighter's name, the side that it fights on


@dataclass(frozen=True)
class Builds:
    names: list[str]
    places: Places  # a row for each, with its place on each of the axes
    columns: dict[str, list[Any]]  # of a table: the values that each of a fighter's keys takes
    like: str  # the fighter that has whatever a table leaves out

    @classmethod
    def of(cls, rules: Rules, entrants: Entrants, like: str) -> Builds:
        if hasattr(entrants, "columns"):
            builds, kinds = cls._of_table(entrants, like), [like]
        else:
            kinds = [entrants] if isinstance(entrants, str) else list(map(str, entrants))
            builds = cls(kinds, np.arange(len(kinds))[:, None], {}, like)
        for kind in kinds:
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
        columns, places = {}, []
        for key in table:
            values = table[key].tolist()
            distinct = {repr(value): value for value in values}
            numbers = {text: place for place, text in enumerate(distinct)}
            columns[str(key)] = list(distinct.values())
            places.append([numbers[repr(value)] for value in values])
        is_named = all(isinstance(label, str) for label in table.index)
        names = list(table.index) if is_named else ["/".join(map(str, row)) for row in table.itertuples(index=False)]
        return cls(names, np.array(places, np.intp).T, columns, like)

    @property
    def kinds(self) -> list[str]:
        """The fighters and weapons of the rules that the builds name."""
        return [self.like, *(names_in(list(self.columns.values())) if self.columns else self.names)]

    def seated(self, rules: Rules, side: str, lineup: Lineup) -> tuple[Rules, dict[str, list[Any]]]:
        """Rules in which a build fights on a side, and the axes that say which build it is."""
        if not self.columns:
            return rules, {f"matchup.{side}": list(map(lineup, self.names))}
        name = f"build_{side}"
        while name in rules.fighters:
            name = f"_{name}"
        axes = {dotted("fighters", name, key): values for key, values in self.columns.items()}
        return rules.tweak({f"fighters.{name}.like": self.like, f"matchup.{side}": lineup(name)}), axes
