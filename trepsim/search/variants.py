"""The rule sets that a grid has to compile: one for each setting of those axes that can't be params."""

import re
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.formulas.options import joined, joined_kits
from trepsim.rules.names import mentioned
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NAMED

Axes = Mapping[str, Sequence[Any]]
QUOTED = ("turn.actions", "poison.delay")  # a bad number in these gets an error that shows it
MOST_OPTIONS = 32  # formulas or kits that share a program


@dataclass(frozen=True)
class StandIn:
    param: str
    values: Sequence[int]
    written: Any  # in the place of the axis's own values


class Variants:
    """`stand_ins` names a new param for each axis over a formula or a fighter's weapons, with its value at each place.

    It holds the number, as for a fighter's HP; or else it picks among the formulas, or the lists of weapons.
    """

    def __init__(self, rules: Rules, axes: Axes):
        self.rules, self.axes = rules, axes
        self.first = {key: values[0] for key, values in axes.items()}
        first = rules.tweak(self.first)
        _refuse_unused_names(rules, first, axes)
        self.stand_ins = _stand_ins(first, axes)
        self.keys = [key for key in axes if key not in self.stand_ins]
        self._made = lru_cache(maxsize=1024)(self._make)
        for key, values in axes.items():  # meet a bad value now, and not hours into the sweep
            if key not in self.stand_ins or self.stand_ins[key].values is not values:
                for value in values[:1000]:
                    rules.tweak(self.first | {key: value})

    def at(self, places: Mapping[str, int]) -> Rules:
        """The rules with the value at a place on each axis."""
        return self._made(tuple(places[key] for key in self.keys))

    def _make(self, places: tuple[int, ...]) -> Rules:
        values = {key: self.axes[key][place] for key, place in zip(self.keys, places, strict=True)}
        return _standing_in(self.rules.tweak(self.first | values), self.stand_ins)


def _refuse_unused_names(rules: Rules, tweaked: Rules, axes: Axes) -> None:
    for key in axes:
        table, *names = rules.path(key)
        if table in NAMED and names and rules.written(key) is None and names[0] not in mentioned(tweaked):
            raise RuleError("this is a new name that no formula mentions, so every cell would be the same", key)


def _stand_ins(rules: Rules, axes: Axes) -> dict[str, StandIn]:
    written = dict(rules.every_formula).keys() - QUOTED
    found = {key: _stand_in(rules, key, values, f"_{n}_", written) for n, (key, values) in enumerate(axes.items())}
    every = {key: stand_in for key, stand_in in found.items() if stand_in}
    for some in (every, {key: stand_in for key, stand_in in every.items() if stand_in.values is axes[key]}):
        with suppress(RuleError):  # such as a roll that must be just dice, or rules with no room for more names
            _standing_in(rules, some)
            return some
    return {}


def _stand_in(rules: Rules, key: str, values: Sequence[Any], prefix: str, written: Set[str]) -> StandIn | None:
    path = rules.path(key)
    dotted, places = ".".join(path), range(len(values))
    param = prefix + re.sub(r"\W", "_", dotted)
    is_formula = dotted in written or f"{dotted}.normal" in written  # as bare damage is
    if is_formula and all(type(value) is int and abs(value) <= limits.VALUE for value in values):
        return StandIn(param, values, param)
    if not 1 < len(values) <= MOST_OPTIONS or rules.matchup.boost.a or rules.matchup.boost.b:
        return None  # whether a boost passes on goes by a formula's text
    if is_formula and all(type(value) in (int, str) for value in values):
        return StandIn(param, places, joined(param, values))
    kits = [[value] if isinstance(value, str) else value for value in values]
    if (path[0], *path[2:]) == ("fighters", "weapon") and all(isinstance(kit, list) for kit in kits):
        return StandIn(param, places, joined_kits(param, kits))
    return None


def _standing_in(rules: Rules, stand_ins: Mapping[str, StandIn]) -> Rules:
    params = {f"params.{stand_in.param}": 0 for stand_in in stand_ins.values()}
    return rules.tweak({key: stand_in.written for key, stand_in in stand_ins.items()} | params)
