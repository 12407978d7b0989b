"""The fighters in a matchup, and ways to point at one who may differ from fight to fight."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from trepsim import limits
from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.value import Operand, Range, Value, any_of, choose
from trepsim.compiler.needs import Role
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.rules import schema
from trepsim.rules.shorthand import head_count

Key = TypeVar("Key")


@dataclass(eq=False)
class Fighter:
    """One who takes part; or a slot, where an input of the program says who takes part."""

    kind: str  # or a slot's input
    name: str  # such as "goblin 2"
    side: str
    encounter: int
    sheets: Mapping[str, schema.Fighter]  # what the rule file says of its kind, or of each kind that a slot may hold
    count: Formula | None = None  # the head count that it is one of,
    copy: int = 0  # and which one, from 0
    codes: Mapping[str, int] = field(default_factory=dict)  # what a slot's input is for each kind
    number: int = 0  # from 1, in listed order
    state: dict[str, Variable] = field(default_factory=dict)  # the engine's own names have a dot

    def __getitem__(self, name: str) -> Value:
        return self.state[name].read()

    @property
    def role(self) -> Role:
        return Role(self.side, self.kind)

    def is_one_of(self, kinds: Collection[str]) -> Operand:
        """Whether it is of one of these kinds. An empty slot may give either answer."""
        own = [kind for kind in self.sheets if kind in kinds]
        if len(own) in (0, len(self.sheets)):
            return int(bool(own))
        return any_of(self["slot.code"].equals(self.codes[kind]) for kind in own)

    def kinds_by(self, key: Callable[[schema.Fighter], Key]) -> dict[Key, Operand]:
        """Each key that its sheet may have, with whether it does."""
        kinds: dict[Key, list[str]] = {}
        for kind, sheet in self.sheets.items():
            kinds.setdefault(key(sheet), []).append(kind)
        return {shared: self.is_one_of(alike) for shared, alike in kinds.items()}

    @property
    def key(self) -> Value:
        """What tells it from the others in its encounter, and picks its dice."""
        return self.state["dice.key"].read()

    @property
    def standing(self) -> Value:
        return self.state["is.standing"].read()

    @property
    def fallen(self) -> Value:
        return self.state["is.fallen"].read()

    @property
    def present(self) -> Value:
        """Standing or fallen."""
        return self.standing | self.fallen

    @property
    def can_lie_fallen(self) -> bool:
        return not self.state["is.fallen"].constant

    @property
    def dead(self) -> Value:
        can_leave_alive = self.can_lie_fallen and "is.dead" in self.state
        return self["is.dead"] if can_leave_alive else ~self.present

    def can_meet(self, other: Fighter) -> bool:
        return "a" in (self.side, other.side) or self.encounter == other.encounter


def roster(game: schema.Game, spans: Mapping[str, Range] | None = None) -> list[Fighter]:
    """Everyone in the matchup, in listed order. Where a sweep moves a head count, the most that it comes to."""
    fighters = []
    for wave in range(len(game.matchup.groups)):  # side a, and then side b in each encounter
        fighters += _slots(game, wave, spans or {}) or _listed(game, wave, spans or {})
    for number, fighter in enumerate(fighters, 1):
        fighter.number = number
    _name_copies(game, fighters)
    return fighters


def _listed(game: schema.Game, wave: int, spans: Mapping[str, Range]) -> list[Fighter]:
    return [
        Fighter(kind, kind, _side_of(wave), wave or 1, {kind: game.fighters[kind]}, count, copy)
        for kind, count in game.matchup.groups[wave]
        for copy in range(_most(game, count, spans) if count else 1)
    ]


def slot_input(side: str, place: int) -> str:
    """The input that says who is in a slot: 0 for nobody, or else which of the side's list, from 1."""
    return f"slot {place} of side {side}"


def _slots(game: schema.Game, wave: int, spans: Mapping[str, Range]) -> list[Fighter]:
    """If the program has inputs for a side's slots, that side's list is only the kinds that they pick from."""
    inputs = itertools.takewhile(spans.__contains__, (slot_input(_side_of(wave), place) for place in itertools.count()))
    codes = {group.kind: code for code, group in enumerate(game.matchup.groups[wave], 1)}
    return [
        Fighter(name, name, _side_of(wave), wave or 1, {kind: game.fighters[kind] for kind in codes}, codes=codes)
        for name in inputs
    ]


def _side_of(wave: int) -> str:
    return "b" if wave else "a"


def _name_copies(game: schema.Game, fighters: list[Fighter]) -> None:
    """Several of one kind are "goblin 1", "goblin 2" and so on."""
    copies = Counter(fighter.kind for fighter in fighters)
    seen = Counter[str]()
    for fighter in fighters:
        if copies[fighter.kind] > 1:
            seen[fighter.kind] += 1
            fighter.name = f"{fighter.kind} {seen[fighter.kind]}"
            while fighter.name in game.fighters:  # the file has a "rat 1" of its own
                fighter.name += "'"


def most_turns(fighters: list[Fighter]) -> int:
    """The most turns that one round can have: side a's, and those of the largest encounter."""
    on_side_a = sum(fighter.side == "a" for fighter in fighters)
    in_each_encounter = Counter(fighter.encounter for fighter in fighters if fighter.side == "b")
    return on_side_a + max(in_each_encounter.values(), default=0)


def _most(game: schema.Game, count: Formula, spans: Mapping[str, Range]) -> int:
    """The most that a head count comes to, at any setting of the params that a sweep moves."""
    mentioned = mentions(count, game.define)
    moved = {name: range(low, high + 1) for name, (low, high) in spans.items() if name in mentioned}
    if math.prod(map(len, moved.values())) > limits.HEAD_COUNTS:
        raise count.error("this head count has too many settings to compile together")
    settings = (dict(zip(moved, values, strict=True)) for values in itertools.product(*moved.values()))
    counts = (head_count(count, {**game.params, **setting}, game.define) for setting in settings)
    return min(limits.SIDE, max(counts))


@dataclass(eq=False, slots=True)
class Who:
    """One fighter in each fight: each of those that it may be, with the mask of the fights where it is."""

    masks: Mapping[Fighter, Value]
    key: Value

    @classmethod
    def only(cls, graph: Graph, fighter: Fighter) -> Who:
        return cls({fighter: graph.value(1)}, fighter.key)

    @classmethod
    def among(cls, graph: Graph, masks: Mapping[Fighter, Value]) -> Who:
        """For masks of which one is on in every fight that matters."""
        possible = {fighter: mask for fighter, mask in masks.items() if mask.high}
        if len(possible) == 1:
            return cls.only(graph, *possible)
        key = choose((mask, fighter.key) for fighter, mask in (possible or masks).items())
        return cls(possible, key)

    @property
    def mask(self) -> Value:
        """The fights in which it is anyone."""
        return any_of([self.key.graph.value(0), *self.masks.values()])

    @property
    def number(self) -> Value:
        """As in the roster, for whoever watches."""
        return self.pick(lambda fighter: fighter.number)

    def is_foe_of(self, other: Who) -> Value:
        return self.is_against("b").differs(other.is_against("b"))

    def is_against(self, side: str) -> Value:
        return self.pick(lambda fighter: int(fighter.side != side))

    def those(self, test: Callable[[Fighter], object]) -> Who:
        return Who({fighter: mask for fighter, mask in self.masks.items() if test(fighter)}, self.key)

    def pick(self, value_of: Callable[[Fighter], Operand]) -> Value:
        """In each fight, the value for the fighter that it is there."""
        if not self.masks:
            return self.key.graph.value(0)
        if len(self.masks) == 1:
            return self.key.graph.value(value_of(*self.masks))
        return choose([(mask, value_of(fighter)) for fighter, mask in self.masks.items()])

    def __getitem__(self, name: str) -> Value:
        return self.pick(lambda fighter: fighter[name])

    def or_0(self, name: str) -> Value:
        """A number that only some fighters keep, and 0 for the others."""
        return self.pick(lambda fighter: fighter[name] if name in fighter.state else 0)

    def keeping(self, name: str) -> Who:
        return self.those(lambda fighter: name in fighter.state)

    def write(self, name: str, value: Operand, mask: Operand = 1) -> None:
        for fighter, is_it in self.masks.items():
            fighter.state[name].write(value, is_it & mask)

    def grouped(self, key: Callable[[schema.Fighter], Key]) -> dict[Key, Who]:
        """Split into those whose sheets have the same key."""
        groups: dict[Key, dict[Fighter, Value]] = {}
        for fighter, mask in self.masks.items():
            for shared, has_it in fighter.kinds_by(key).items():
                groups.setdefault(shared, {})[fighter] = mask & has_it
        return {shared: Who(masks, self.key) for shared, masks in groups.items()}

    def sheets(self) -> Iterator[tuple[schema.Fighter, Value]]:
        """Each sheet that it may have, with some fights in which it does. A side's slots are looked up together."""
        slots_by_side: dict[str, dict[Fighter, Value]] = {}
        for fighter, mask in self.masks.items():
            if fighter.codes:
                slots_by_side.setdefault(fighter.side, {})[fighter] = mask
            else:
                yield fighter.sheets[fighter.kind], mask
        for masks in slots_by_side.values():
            slots = Who(masks, self.key)
            code = slots.mask * slots["slot.code"]
            first = next(iter(masks))
            for kind, sheet in first.sheets.items():
                yield sheet, code.equals(first.codes[kind])
