"""The rule sets that a grid has to compile: one for each setting of those axes that can't be params."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.rules.names import mentioned
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NAMED, formulas

Axes = Mapping[str, Sequence[Any]]
QUOTED = ("turn.actions", "poison.delay")  # a bad number in these gets an error that shows it


class Variants:
    """`stand_ins` names a new param for each formula that is swept over plain numbers, such as a fighter's HP."""

    def __init__(self, rules: Rules, axes: Axes):
        self.rules, self.axes = rules, axes
        self.first = {key: values[0] for key, values in axes.items()}
        first = rules.tweak(self.first)
        _refuse_unused_names(rules, first, axes)
        self.stand_ins = _stand_ins(first, axes)
        self.keys = [key for key in axes if key not in self.stand_ins]
        self._made = lru_cache(maxsize=1024)(self._make)
        for key in self.keys:  # meet a bad value now, and not hours into the sweep
            for place in range(min(len(axes[key]), 1000)):
                self.at(dict.fromkeys(axes, 0) | {key: place})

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


def _stand_ins(rules: Rules, axes: Axes) -> dict[str, str]:
    written, stand_ins = dict(formulas(rules)).keys() - QUOTED, dict[str, str]()
    for key, values in axes.items():
        dotted = ".".join(rules.path(key))
        is_formula = dotted in written or f"{dotted}.normal" in written  # as bare damage is
        if is_formula and all(type(value) is int and abs(value) <= limits.VALUE for value in values):
            stand_ins[key] = re.sub(r"\W", "_", f"_{len(stand_ins)}_{dotted}")
    try:
        _standing_in(rules, stand_ins)
    except RuleError:  # the rules have no room for more names
        return {}
    return stand_ins


def _standing_in(rules: Rules, stand_ins: Mapping[str, str]) -> Rules:
    return rules.tweak({**stand_ins, **{f"params.{name}": 0 for name in stand_ins.values()}})
