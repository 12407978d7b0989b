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
from trepsim.rules.as_written import can_change_readings, readings
from trepsim.rules.keys import dotted
from trepsim.rules.names import mentioned
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NAMED

Axes = Mapping[str, Sequence[Any]]
QUOTED = ("turn.actions", "poison.delay")  # a bad number in these gets an error that shows it
MOST_OPTIONS = 32  # formulas or kits that share a program
MOST_TRIED = 1000  # of an axis's values, before the sweep begins


@dataclass(frozen=True)
class StandIn:
    """A new param that takes the place of an axis, so that all the axis's values share one program."""

    param: str
    values: Sequence[int]  # the param's, at each place on the axis
    written: Any  # what the rules get for the axis's key
    picks: bool  # among formulas or lists of weapons. Otherwise it holds the number itself, as for a fighter's HP


class Variants:
    """`stand_ins` has the axes that a param can stand in for, and `keys` the others."""

    def __init__(self, rules: Rules, axes: Axes):
        self.rules = rules
        self.axes = axes
        self.first = {key: values[0] for key, values in axes.items()}
        first = rules.tweak(self.first)
        _refuse_unused_names(rules, first, axes)
        self.stand_ins = _stand_ins(first, axes)
        self.keys = [key for key in axes if key not in self.stand_ins]
        self._made = lru_cache(maxsize=1024)(self._make)
        for key, values in axes.items():  # meet a bad value now, and not hours into the sweep
            if key not in self.stand_ins or self.stand_ins[key].picks:
                for value in values[:MOST_TRIED]:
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
    """All that are possible, if the rules allow them; or else those that hold numbers; or else none."""
    formula_keys = dict(rules.in_play.every_formula).keys() - QUOTED
    possible = {}
    for number, (key, values) in enumerate(axes.items()):
        stand_in = _stand_in(rules, key, values, number, formula_keys)
        if stand_in and _keeps_readings(rules, key, values, stand_in):
            possible[key] = stand_in
    for_numbers = {key: stand_in for key, stand_in in possible.items() if not stand_in.picks}
    for stand_ins in (possible, for_numbers):
        with suppress(RuleError):  # such as a roll that must be just dice, or rules with no room for more names
            _standing_in(rules, stand_ins)
            return stand_ins
    return {}


def _stand_in(rules: Rules, key: str, values: Sequence[Any], number: int, formula_keys: Set[str]) -> StandIn | None:
    path = rules.path(key)
    dotted = ".".join(path)
    param = re.sub(r"\W", "_", f"_{number}_{dotted}")
    is_formula = dotted in formula_keys or f"{dotted}.normal" in formula_keys  # as bare damage is
    if is_formula and all(type(value) is int and abs(value) <= limits.VALUE for value in values):
        return StandIn(param, values, param, picks=False)

    has_boost = rules.matchup.boost.a or rules.matchup.boost.b  # whether one passes on goes by a formula's text
    if has_boost or not 1 < len(values) <= MOST_OPTIONS:
        return None
    places = range(len(values))
    if is_formula and all(type(value) in (int, str) for value in values):
        return StandIn(param, places, joined(param, values), picks=True)
    is_weapon = (path[0], *path[2:]) == ("fighters", "weapon")
    kits = [[value] if isinstance(value, str) else value for value in values]
    if is_weapon and all(isinstance(kit, list) for kit in kits):
        return StandIn(param, places, joined_kits(param, kits), picks=True)
    return None


def _keeps_readings(rules: Rules, key: str, values: Sequence[Any], stand_in: StandIn) -> bool:
    """Whether the rules that go by how a formula is written read a stand-in as they read each of its values."""
    if not can_change_readings(rules.path(key)):
        return True
    try:
        together = readings(_standing_in(rules, {key: stand_in}).in_play)
    except RuleError:
        return False
    tried = values if stand_in.picks else values[:1]  # all numbers are written alike
    return all(readings(rules.tweak({key: value}).in_play) == together for value in tried)


def _standing_in(rules: Rules, stand_ins: Mapping[str, StandIn]) -> Rules:
    params = {dotted("params", stand_in.param): 0 for stand_in in stand_ins.values()}
    return rules.tweak({key: stand_in.written for key, stand_in in stand_ins.items()} | params)
