"""The fighters in a matchup, and ways to point at one who may differ from fight to fight."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TypeVar

from trepsim import limits
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.value import Operand, Range, Value, any_of, choose
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.rules import schema
from trepsim.rules.shorthand import head_count

Key = TypeVar("Key")


@dataclass(eq=False)
class Fighter:
    number: int  # from 1, in listed order
    kind: str
    name: str  # such as "goblin 2"
    side: str
    encounter: int
    sheet: schema.Fighter
    count: Formula | None  # the head count that it is one of,
    copy: int  # and which one, from 0
    state: dict[str, Variable] = field(default_factory=dict)  # the engine's own names have a dot

    def __getitem__(self, name: str) -> Value:
        return self.state[name].read()

    @property
    def key(self) -> Value:
        """What tells it from the others in its encounter, and picks its dice."""
        return self["dice.key"]

    @property
    def standing(self) -> Value:
        return self["is.standing"]

    @property
    def fallen(self) -> Value:
        return self["is.fallen"]

    @property
    def present(self) -> Value:
        """Standing or fallen."""
        return self.standing | self.fallen

    @property
    def can_lie_fallen(self) -> bool:
        return not self.state["is.fallen"].constant

    @property
    def dead(self) -> Value:
        return self["is.dead"] if self.can_lie_fallen and "is.dead" in self.state else ~self.present

    def can_meet(self, other: Fighter) -> bool:
        return "a" in (self.side, other.side) or self.encounter == other.encounter


def roster(game: schema.Game, spans: Mapping[str, Range] | None = None) -> list[Fighter]:
    """Everyone in the matchup, in listed order. Where a sweep moves a head count, the most that it comes to."""
    fighters = [
        Fighter(0, kind, kind, "b" if wave else "a", wave or 1, game.fighters[kind], count, copy)
        for wave, groups in enumerate(game.matchup.groups)
        for kind, count in groups
        for copy in range(_most(game, count, spans or {}) if count else 1)
    ]
    copies, seen = Counter(fighter.kind for fighter in fighters), Counter[str]()
    for fighter in fighters:
        seen[kind := fighter.kind] += 1
        fighter.number, fighter.name = seen.total(), f"{kind} {seen[kind]}" if copies[kind] > 1 else kind
        while fighter.name != kind and fighter.name in game.fighters:  # the file has a "rat 1" of its own
            fighter.name += "'"
    return fighters


def most_turns(fighters: list[Fighter]) -> int:
    """In one round."""
    waves = Counter(fighter.encounter for fighter in fighters if fighter.side == "b")
    return len(fighters) - waves.total() + max(waves.values(), default=0)


def _most(game: schema.Game, count: Formula, spans: Mapping[str, Range]) -> int:
    moved = {name: range(spans[name][0], spans[name][1] + 1) for name in mentions(count, game.define) & spans.keys()}
    if math.prod(map(len, moved.values())) > limits.HEAD_COUNTS:
        raise count.error("this head count has too many settings to compile together")
    settings = (dict(zip(moved, values, strict=True)) for values in product(*moved.values()))
    return min(limits.SIDE, max(head_count(count, {**game.params, **each}, game.define) for each in settings))


@dataclass(frozen=True)
class Who:
    """One fighter in each fight: each of those that it may be, with the mask of the fights where it is."""

    masks: Mapping[Fighter, Value]
    key: Value

    @classmethod
    def only(cls, graph: Graph, fighter: Fighter) -> Who:
        return cls({fighter: graph.value(1)}, fighter.key)

    @classmethod
    def among(cls, graph: Graph, masks: Mapping[Fighter, Value]) -> Who:
        possible = {fighter: mask for fighter, mask in masks.items() if mask.high}
        if len(possible) == 1:
            return cls.only(graph, *possible)
        return cls(possible, choose((mask, fighter.key) for fighter, mask in (possible or masks).items()))

    @property
    def mask(self) -> Value:
        return any_of([self.key.graph.value(0), *self.masks.values()])

    @property
    def number(self) -> Value:
        """As in the roster, for whoever watches."""
        return self.pick(lambda fighter: fighter.number)

    def is_foe_of(self, other: Who) -> Value:
        def is_on_side_a(fighter: Fighter) -> int:
            return int(fighter.side == "a")

        return self.pick(is_on_side_a).differs(other.pick(is_on_side_a))

    def those(self, test: Callable[[Fighter], object]) -> Who:
        return Who({fighter: mask for fighter, mask in self.masks.items() if test(fighter)}, self.key)

    def pick(self, value_of: Callable[[Fighter], Operand]) -> Value:
        if not self.masks:
            return self.key.graph.value(0)
        return choose((mask, value_of(fighter)) for fighter, mask in self.masks.items())

    def __getitem__(self, name: str) -> Value:
        return self.pick(lambda fighter: fighter[name])

    def write(self, name: str, value: Operand, mask: Operand = 1) -> None:
        for fighter, is_it in self.masks.items():
            fighter.state[name].write(value, is_it & mask)

    def grouped(self, key: Callable[[Fighter], Key]) -> dict[Key, Who]:
        groups: dict[Key, dict[Fighter, Value]] = {}
        for fighter, mask in self.masks.items():
            groups.setdefault(key(fighter), {})[fighter] = mask
        return {shared: Who(masks, self.key) for shared, masks in groups.items()}
