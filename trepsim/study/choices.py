"""What each side's players decide: the file's `[choices]`, or else some that suit any game."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from trepsim.errors import RuleError
from trepsim.rules.rules import Rules
from trepsim.study.sides import kinds_on, models_on, twin_of, with_fighters_apart, with_twins
from trepsim.study.values import axis, dotted

Decision = Sequence[Mapping[str, Any]]  # its alternatives, which all set the same keys
EVERY_ORDER = 3  # with more weapons than this, each is only tried first


class Choices(NamedTuple):
    rules: Rules  # with whatever the decisions need
    a: Sequence[Decision]
    b: Sequence[Decision]

    def count(self, letter: str) -> int:
        return math.prod(map(len, getattr(self, letter)))

    def of_sides(self, letters: str) -> Choices:
        """With any other side keeping to its script."""
        return Choices(self.rules, self.a if "a" in letters else (), self.b if "b" in letters else ())


def has_own(rules: Rules) -> bool:
    return bool(rules.choices.a or rules.choices.b)


def choices_of(rules: Rules) -> Choices:
    if not has_own(rules):
        return _usual(with_fighters_apart(rules, "its choices can't be guessed. Write [choices]"))
    paths = {letter: {key: rules.path(key) for key in axes} for letter, axes in rules.choices}
    changed = {letter: {path[1] for path in own.values() if path[:-2] == ["fighters"]} for letter, own in paths.items()}
    _refuse_choosing_for_foes(rules, changed)
    apart = with_twins(rules, changed["a"] | changed["b"], "a side can't choose for its own alone")

    def decisions(letter: str) -> dict[tuple[str, ...], Decision]:
        found: dict[tuple[str, ...], Decision] = {}
        for key, values in getattr(rules.choices, letter).items():
            table, *rest = path = paths[letter][key]
            if letter == "b" and path[:-2] == ["fighters"] and twin_of(rest[0]) in apart.fighters:
                key = dotted(*(path := [table, twin_of(rest[0]), *rest[1:]]))
            found[tuple(path)] = [{key: value} for value in axis(key, values)]
        return found

    a, b = decisions("a"), decisions("b")
    for key in (key for path in b if path in a for key in b[path][0]):
        raise RuleError("both sides choose this. Give each a key of its own", f"choices.b.{key}", file=rules.source)
    return Choices(apart, list(a.values()), list(b.values()))


def _refuse_choosing_for_foes(rules: Rules, changed: Mapping[str, set[str]]) -> None:
    for letter, other in ("ab", "ba"):
        for kind in sorted(changed[letter] & models_on(rules, other) - models_on(rules, letter)):
            problem = f"{kind} fights only for side {other}, so side {letter} can't choose for it"
            raise RuleError(problem, f"choices.{letter}.fighters.{kind}", file=rules.source)


def scripted(rules: Rules, key: str) -> Any:
    """What a key is if nobody chooses, or None if there is no saying."""
    match rules.path(key):
        case ["fighters", kind, "target"] if kind in rules.fighters:
            return _target(rules, kind)
        case ["fighters", kind, name] if kind in rules.fighters and rules.written(key) is None:
            return None if rules.fighters[kind].like else rules.written(dotted("fields", name))
    return rules.written(key)


def chosen_among(rules: Rules, keys: Iterable[str]) -> list[str]:
    """Those that best play would overrule."""
    chosen = [rules.path(key) for key in (*rules.choices.a, *rules.choices.b)]
    return [key for key in keys if rules.path(key) in chosen]


def refuse_chosen(rules: Rules, keys: Iterable[str]) -> None:
    for key in chosen_among(rules, keys):
        instead = "To hold it still, make that value its only choice"
        raise RuleError(f"this is among the [choices], so best play would overrule it. {instead}", key)


def usual_targets(rules: Rules) -> dict[str, str]:
    """Common ways to pick a target: each formula, with whom it picks."""
    left = " + ".join(f"target.{stat}" for stat in rules.stats)
    weakest = f"-{left}" if len(rules.stats) == 1 else f"-({left})"
    return {weakest: "the weakest", left: "the strongest", "0": "the first listed", "random": "anyone, at random"}


def _usual(rules: Rules) -> Choices:
    """The order of each fighter's weapons, and how the whole side picks its targets. The script comes first."""
    sides = []
    for letter, foes in (("a", max(map(len, rules.matchup.waves))), ("b", len(rules.matchup.a))):
        armed = [kind for kind in kinds_on(rules, letter) if rules.kit(rules.fighters[kind])]
        decisions = [_orders(rules, kind) for kind in armed] + [_targets(rules, armed)] * (foes > 1)
        sides.append([decision for decision in decisions if len(decision) > 1])
    return Choices(rules, *sides)


def _orders(rules: Rules, kind: str) -> Decision:
    kit = tuple(dict.fromkeys(rules.fighters[kind].weapon))
    firsts = (dict.fromkeys([first, *kit]) for first in kit)
    orders: Iterable[Iterable[str]] = permutations(kit) if len(kit) <= EVERY_ORDER else firsts
    return [{dotted("fighters", kind, "weapon"): list(order)} for order in orders]


def _targets(rules: Rules, kinds: Sequence[str]) -> Decision:
    script = {dotted("fighters", kind, "target"): _target(rules, kind) for kind in kinds}
    ways = (dict.fromkeys(script, way) for way in usual_targets(rules))
    return [script, *(way for way in ways if way != script)]


def _target(rules: Rules, kind: str) -> str:
    return (rules.fighters[kind].target or rules.turn.target).text
