"""The fighters in a matchup, and ways to point at one who may differ from fight to fight."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.value import Operand, Value, any_of, choose
from trepsim.rules import schema

Key = TypeVar("Key")


@dataclass(eq=False)
class Fighter:
    number: int  # odd on side a and even on side b, so that adding to one side leaves the other's dice alone
    kind: str
    name: str  # such as "goblin 2"
    side: str
    encounter: int
    sheet: schema.Fighter
    state: dict[str, Variable] = field(default_factory=dict)  # the engine's own names have a dot

    def __getitem__(self, name: str) -> Value:
        return self.state[name].read()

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
        return self["is.dead"] if self.can_lie_fallen else ~self.standing

    def can_meet(self, other: Fighter) -> bool:
        return "a" in (self.side, other.side) or self.encounter == other.encounter


def roster(game: schema.Game) -> list[Fighter]:
    """Everyone in the matchup, in listed order."""
    waves = enumerate(game.matchup.waves, 1)
    sides = {"a": [(1, kind) for kind in game.matchup.a], "b": [(n, k) for n, wave in waves for k in wave]}
    copies = Counter(kind for side in sides.values() for _, kind in side)
    seen: Counter[str] = Counter()
    fighters = []
    for side, members in sides.items():
        for index, (encounter, kind) in enumerate(members):
            seen[kind] += 1
            name = f"{kind} {seen[kind]}" if copies[kind] > 1 else kind
            while name != kind and name in game.fighters:  # the file has a "rat 1" of its own
                name += "'"
            fighters.append(Fighter(2 * index + 1 + (side == "b"), kind, name, side, encounter, game.fighters[kind]))
    return fighters


@dataclass(frozen=True)
class Who:
    """One fighter in each fight: each of those that it may be, with the mask of the fights where it is."""

    masks: Mapping[Fighter, Value]
    number: Value

    @classmethod
    def only(cls, graph: Graph, fighter: Fighter) -> Who:
        return cls({fighter: graph.value(1)}, graph.value(fighter.number))

    @classmethod
    def among(cls, graph: Graph, masks: Mapping[Fighter, Value]) -> Who:
        possible = {fighter: mask for fighter, mask in masks.items() if mask.high}
        if len(possible) == 1:
            return cls.only(graph, *possible)
        return cls(possible, choose((mask, fighter.number) for fighter, mask in (possible or masks).items()))

    @property
    def mask(self) -> Value:
        return any_of([self.number.graph.value(0), *self.masks.values()])

    def those(self, test: Callable[[Fighter], object]) -> Who:
        return Who({fighter: mask for fighter, mask in self.masks.items() if test(fighter)}, self.number)

    def pick(self, value_of: Callable[[Fighter], Operand]) -> Value:
        if not self.masks:
            return self.number.graph.value(0)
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
        return {shared: Who(masks, self.number) for shared, masks in groups.items()}
