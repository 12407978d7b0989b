"""What each side's players decide: the file's `[choices]`, or else some that suit any game."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from trepsim.errors import RuleError, TrepsimError
from trepsim.formulas.tree import Call, Name, walk
from trepsim.rules.rules import Rules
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
        return _usual(with_sides_apart(rules, "its choices can't be guessed. Write [choices]"))
    if both := [key for key in rules.choices.a if rules.path(key) in map(rules.path, rules.choices.b)]:
        raise RuleError("both sides choose this. Give each a key of its own", f"choices.b.{both[0]}", file=rules.source)
    a, b = (
        [[{key: value} for value in axis(key, values)] for key, values in axes.items()]
        for axes in (rules.choices.a, rules.choices.b)
    )
    return Choices(rules, a, b)


def scripted(rules: Rules, key: str) -> Any:
    """What a key is if nobody chooses, or None if there is no saying."""
    match rules.path(key):
        case ["fighters", kind, "target"] if kind in rules.fighters:
            return _target(rules, kind)
        case ["fighters", kind, name] if kind in rules.fighters and rules.written(key) is None:
            return None if rules.fighters[kind].like else rules.written(dotted("fields", name))
    return rules.written(key)


def refuse_chosen(rules: Rules, keys: Iterable[str]) -> None:
    """Best play would overrule an axis that is also a choice."""
    chosen = [rules.path(key) for key in (*rules.choices.a, *rules.choices.b)]
    for key in keys:
        if rules.path(key) in chosen:
            raise TrepsimError(f"{key} is among the [choices], so with best play it can't be an axis too")


def kinds_on(rules: Rules, letter: str) -> list[str]:
    sides = [rules.matchup.a] if letter == "a" else rules.matchup.waves
    return list(dict.fromkeys(kind for side in sides for kind in side))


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


def with_sides_apart(rules: Rules, or_else: str) -> Rules:
    """So that a change to one fighter reaches neither those that are like it, nor its twin on the other side."""
    shared = [kind for kind in kinds_on(rules, "a") if kind in kinds_on(rules, "b")]
    calls = (node for formula in rules.measures.values() for node in walk(formula.tree) if isinstance(node, Call))
    summed = {first.name for call in calls if call.function == "sum" and isinstance(first := call.arguments[0], Name)}
    if counted := summed & set(shared) - {"a", "b"}:
        problem = f"{min(counted)} is on both sides and in a measure, so {or_else}"
        raise RuleError(problem, "matchup", file=rules.source)
    twins = {kind: f"{kind} of side b" for kind in shared}
    fighters: dict[str, dict[str, Any]] = {}
    for kind in dict.fromkeys([*kinds_on(rules, "a"), *kinds_on(rules, "b")]):
        own = {"weapon": list(rules.fighters[kind].weapon), "target": _target(rules, kind)}
        own |= {"traits": list(rules.fighters[kind].traits)} if rules.traits else {}
        fighters |= {kind: own} if rules.fighters[kind].like else {}
        fighters |= {twins[kind]: own | {"like": kind}} if kind in twins else {}
    b, *then = ([twins.get(kind, kind) for kind in wave] for wave in rules.matchup.waves)
    matchup = {"matchup.b": b, "matchup.then": then} if twins else {}
    return rules.tweak({"fighters": fighters, **matchup}) if fighters else rules
