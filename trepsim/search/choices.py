"""What each side's players decide: the file's `[choices]`, or else some that suit any game."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

from trepsim.arguments.values import axis
from trepsim.rules.document import find
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.search.own_side import FIGHTERS_OWN, Listed, kept_to_own_sides
from trepsim.search.sides import kinds_on, with_fighters_apart

Decision = Sequence[Mapping[str, Any]]  # its alternatives, which all set the same keys
EVERY_ORDER = 3  # with more weapons than this, each is only tried first


@dataclass(frozen=True)
class Choices:
    rules: Rules  # with whatever the decisions need
    a: Sequence[Decision]
    b: Sequence[Decision]
    written_as: Mapping[str, str] = field(default_factory=dict)  # the designer's key, for each of ours that differs
    remarks: Sequence[str] = ()  # a sentence on each of the file's choices that nobody makes

    def count(self, letter: str) -> int:
        """How many ways there are for a side to make all its decisions."""
        return math.prod(map(len, getattr(self, letter)))

    def of_sides(self, letters: str) -> Choices:
        """With any other side keeping to its script."""
        return replace(self, a=self.a if "a" in letters else (), b=self.b if "b" in letters else ())


def has_own(rules: Rules) -> bool:
    """Whether the file lists any choices."""
    return bool(rules.choices.a or rules.choices.b)


def choices_of(rules: Rules, held: Collection[str] = ()) -> Choices:
    """Each side's decisions, which reach only its own fighters. Nobody chooses a key that is `held`."""
    if not has_own(rules):
        return _usual(with_fighters_apart(rules))
    every = [
        Listed(side, key, rules.path(key), axis(key, values))
        for side, axes in rules.choices
        for key, values in axes.items()
    ]
    held_paths = {rules.path(key) for key in held}
    listed = [choice for choice in every if choice.path not in held_paths]
    apart, own_keys = kept_to_own_sides(rules, listed)
    decisions: dict[str, list[Decision]] = {"a": [], "b": []}
    written_as: dict[str, str] = {}
    remarks = [f"{choice.key} was set, so nobody chooses it." for choice in every if choice.path in held_paths]
    for choice, keys in zip(listed, own_keys, strict=True):
        if keys:
            decisions[choice.side].append([dict.fromkeys(keys, value) for value in choice.values])
            written_as |= dict.fromkeys(keys, choice.key)
        else:
            remarks.append(f"Nobody on side {choice.side} goes by {choice.key}, so that side can't choose it.")
    return Choices(apart, decisions["a"], decisions["b"], written_as, tuple(dict.fromkeys(remarks)))


def held_still(rules: Rules) -> list[str]:
    """The keys among the choices that a tweak has set since the choices were given. Best play leaves those alone."""
    held = []
    for side, axes in rules.choices:
        for key in axes:
            for tweak in reversed(rules.tweaks):
                if find(tweak, ["choices", side, key]) is not None:
                    break
                if find(tweak, rules.path(key)) is not None:
                    held.append(key)
                    break
    return held


def chosen_among(rules: Rules, keys: Iterable[str]) -> list[str]:
    """Those of some keys that best play chooses for itself, whatever the file says."""
    held = held_still(rules)
    chosen = [rules.path(key) for key in (*rules.choices.a, *rules.choices.b) if key not in held]
    return [key for key in keys if rules.path(key) in chosen]


def scripted(rules: Rules, key: str) -> Any:
    """What a key is if nobody chooses, or None if there is no saying."""
    written = rules.written(key)
    match rules.path(key):
        case ["fighters", kind, "target"] if kind in rules.fighters:
            return _target(rules, kind)
        case ["fighters", kind, name] if kind in rules.fighters and written is None:
            defaults = {own: dotted(*path) for path, own in FIGHTERS_OWN.items()}
            return None if rules.fighters[kind].like else rules.written(defaults.get(name, dotted("fields", name)))
    return written


def usual_targets(rules: Rules) -> dict[str, str]:
    """Common ways to pick a target: each formula, with whom it picks."""
    left = " + ".join(f"target.{stat}" for stat in rules.stats)
    weakest = f"-{left}" if len(rules.stats) == 1 else f"-({left})"
    return {weakest: "the weakest", left: "the strongest", "0": "the first listed", "random": "anyone, at random"}


def weapon_orders(rules: Rules, kind: str) -> list[list[str]]:
    """The orders in which a fighter might try its weapons, those from its traits too. Its script comes first."""
    kit = rules.kit(rules.fighters[kind])
    if len(kit) <= EVERY_ORDER:
        return [list(order) for order in permutations(kit)]
    return [list(dict.fromkeys([first, *kit])) for first in kit]


def _usual(rules: Rules) -> Choices:
    """The order of each fighter's weapons, and how the whole side picks its targets."""
    most_foes = {"a": max(map(len, rules.matchup.waves)), "b": len(rules.matchup.a)}
    sides = []
    for letter in "ab":
        armed = [kind for kind in kinds_on(rules, letter) if rules.kit(rules.fighters[kind])]
        decisions = [_orders(rules, kind) for kind in armed]
        if most_foes[letter] > 1:
            decisions.append(_targets(rules, armed))
        sides.append([decision for decision in decisions if len(decision) > 1])
    return Choices(rules, sides[0], sides[1])


def _orders(rules: Rules, kind: str) -> Decision:
    return [{dotted("fighters", kind, "weapon"): order} for order in weapon_orders(rules, kind)]


def _targets(rules: Rules, kinds: Sequence[str]) -> Decision:
    script = {dotted("fighters", kind, "target"): _target(rules, kind) for kind in kinds}
    ways = [dict.fromkeys(script, way) for way in usual_targets(rules)]
    return [script, *(way for way in ways if way != script)]


def _target(rules: Rules, kind: str) -> str:
    return (rules.fighters[kind].target or rules.turn.target).text
