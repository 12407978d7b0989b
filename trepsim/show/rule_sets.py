"""The rule sets of a grid in a reader's words."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.show.cells import cell_link, grid_axes
from trepsim.show.published import name_of
from trepsim.show.results import verdicts
from trepsim.show.words import measure
from trepsim.words.keys import label, setting
from trepsim.words.numbers import estimate, percent
from trepsim.words.sentences import listing
from trepsim.words.sides import sides

ENOUGH = 3  # rule sets, for what they share to be worth saying


class RuleSets:
    """Every combination of some axes, numbered as the rows of their sweep are."""

    def __init__(self, file: Rules, settings: Mapping[str, Any], axes: Mapping[str, Any]):
        self._file = file
        self._held = dict(settings)
        self.game = file.tweak(settings)
        self.axes = grid_axes(self.game, axes, settings)
        self._settings = [dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values())]

        moved = [key for key, values in self.axes.items() if len(values) > 1] or list(self.axes)
        self.levers = pd.DataFrame()
        for key in moved:
            self.levers[label(self.game, key)] = [setting(self.game, key, own[key]) for own in self._settings]
        params = [key for key in self.axes if key in self.game.params]
        self.levers_in_use = pd.Series([sum(own[key] != 0 for key in params) for own in self._settings])

        who = [key for key in self.axes if key.startswith(("matchup", "scenario")) or key in self.game.matchup.counting]
        self._matchups = [self.game.tweak({key: own[key] for key in who}) for own in self._settings]
        self.sides = sides(*self._matchups)

    def rules(self, row: int) -> Rules:
        return self.game.tweak(self._settings[row])

    @property
    def names(self) -> dict[int, str]:
        """By their rows: the rules as written and any published ones, if they are in this grid."""
        known = {own_name(self.game): self.game}
        for published in self.game.published.values():
            rules = self.game.tweak(published.settings)
            known[name_of(rules)] = rules
        names = {}
        for name, rules in known.items():
            place = {key: rules.written(key) for key in self.axes}
            if name and place in self._settings and not self.game.tweak(place).differences(rules):
                names[self._settings.index(place)] = name
        return names

    def by_lever(self, figures: pd.DataFrame) -> pd.DataFrame:
        """The mean of some rows' figures at each `setting` of each `lever`.

        The rule sets share their dice, so the mean of their intervals is a safe interval for their mean.
        """
        means = {}
        for name, own in self.levers.items():
            means[name] = figures.groupby(own.astype(str).rename("setting"), sort=False).mean()
        return pd.concat(means, names=["lever"]).reset_index()

    def in_common(self, rows: pd.Index) -> list[str]:
        """The levers that some rule sets hold to at most half of their settings, such as `Armour at 1 or 2`."""
        shared = []
        for name, own in self.levers.items():
            values = own[rows.sort_values()].astype(str).unique()
            if len(rows) >= ENOUGH and len(values) <= own.nunique() / 2:
                shared.append(f"{name} at {listing(values, 'or')}")
        return shared

    def table(self, results: pd.DataFrame, like: Result, publish: Collection[int] = ()) -> dict[str, Any]:
        """Columns for `show.table`, from some rows of the sweep. Those in `publish` have their dossiers built."""
        names = pd.DataFrame([sides(self._matchups[row]) for row in results.index], columns=["a", "b"])
        columns: dict[str, Any] = {str(name): own for name, own in self.levers.loc[results.index].items()}
        columns[f"Wins for {self.sides[0]}"] = percent(results)
        columns["Out of balance"] = estimate(results, "out_of_balance")
        columns["Verdict"] = verdicts(self.game, results)
        columns["Ahead"] = np.select([results.edge_low > 0, results.edge_high < 0], [names.a, names.b], "neither")
        columns["Rounds"] = results.mean_rounds.map("{:.1f}".format)
        for name in self.game.measures:
            columns[label(self.game, name)] = measure(results, name, like)
        columns["Open"] = [
            cell_link(self._file, self._held | self._settings[row], row in publish) for row in results.index
        ]
        return columns


def own_name(rules: Rules) -> str:
    return name_of(rules) or "the rules as written"
