"""Letting rule sets that differ only in their numbers share a program, where that is quicker than compiling each.

Those that are asked for together share at once. Those that come one by one, as a designer's tweaks do, share from
the second on. The fights are the same either way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.program import LARGEST, SMALL_DIE
from trepsim.engine.cells import Cell, Spans
from trepsim.engine.outlines import Blank, Outline, Sort, input_name, outline_of, with_inputs
from trepsim.rules.rules import Rules

Numbers = NDArray[np.int64]  # one for each of an outline's blanks
COMPILING = (
    15_000  # fights that take as long as compiling their rules does, roughly, for a party. For a duel it is more
)
# How much slower a program is for taking some numbers as inputs, for taking most of them, and for wider columns.
SOME_INPUTS = 1.05
MANY_INPUTS = 1.3
WIDER = 1.6
MOST_SLOWDOWN = 3  # beyond which a shared program is also too slow to compile
MOST_KEPT = 4  # shared programs with one outline


class Bounds(NamedTuple):
    """The least and the most that each blank may hold."""

    low: Numbers
    high: Numbers
    overhead: float = SOME_INPUTS

    def holds(self, other: Bounds) -> bool:
        return bool((self.low <= other.low).all() and (other.high <= self.high).all())

    def joined(self, other: Bounds) -> Bounds:
        overhead = max(self.overhead, other.overhead)
        return Bounds(np.minimum(self.low, other.low), np.maximum(self.high, other.high), overhead)

    @property
    def are_narrow(self) -> bool:
        """Whether all fit in the narrowest columns."""
        return bool(max(-self.low.min(), self.high.max()) <= min(LARGEST.values()))


@dataclass(frozen=True)
class Asked:
    """A cell that is to be fought, and how many times."""

    cell: Cell
    fights: int
    outline: Outline

    @cached_property
    def bounds(self) -> Bounds:
        numbers = np.array(self.outline.numbers)
        return Bounds(numbers, numbers)


@dataclass(frozen=True)
class Shared:
    """Rules with inputs in the place of some of their numbers."""

    rules: Rules
    bounds: Bounds
    inputs: dict[int, str]  # the param in each of those blanks
    spans: Spans

    def cell_for(self, asked: Asked) -> Cell:
        params = {name: asked.outline.numbers[blank] for blank, name in self.inputs.items()}
        return Cell(self.rules, params, self.spans, stands_for=asked.cell)


@dataclass
class Family:
    """What is remembered of the rule sets that have one outline."""

    blanks: list[Blank] = field(default_factory=list)
    head_counts: list[int] = field(default_factory=list)  # the places of those among the blanks
    alone: Bounds | None = None  # the last that was compiled by itself
    shared: list[Shared] = field(default_factory=list)  # the newest first
    can_share: bool = True

    def cells_for(self, members: Sequence[Asked]) -> list[Cell]:
        if not self.blanks:
            self.blanks = members[0].outline.blanks
            self.head_counts = [place for place, blank in enumerate(self.blanks) if blank.sort is Sort.HEADS]
        found: dict[int, Cell] = {}
        waiting = sorted(members, key=lambda asked: -self._heads(asked.bounds))
        for place, asked in enumerate(waiting):
            shared = self._suiting(asked) or self._new(asked, waiting[place + 1 :])
            found[id(asked)] = shared.cell_for(asked) if shared else asked.cell
        return [found[id(asked)] for asked in members]

    def _suiting(self, asked: Asked) -> Shared | None:
        suiting = (one for one in self.shared if one.bounds.holds(asked.bounds) and self._pays(one.bounds, asked))
        return next(suiting, None)

    def _new(self, asked: Asked, others: Sequence[Asked]) -> Shared | None:
        """A program for one cell and some others, or for its like to come. None if it is better compiled by itself."""
        bounds = self._with_others(asked, others)
        if asked.bounds.holds(bounds):
            bounds = self._with_earlier(asked)
        if asked.bounds.holds(bounds) or not self.can_share:
            self.alone = asked.bounds
            return None
        open_blanks = np.flatnonzero(bounds.low < bounds.high).tolist()
        rules = with_inputs(asked.cell.rules, asked.outline, set(open_blanks))
        if not rules:
            self.can_share = False
            return None
        inputs = {blank: input_name(asked.outline, blank) for blank in open_blanks}
        spans = tuple((name, (int(bounds.low[blank]), int(bounds.high[blank]))) for blank, name in inputs.items())
        self.shared = [Shared(rules, bounds, inputs, spans), *self.shared][:MOST_KEPT]
        return self.shared[0]

    def _with_others(self, asked: Asked, others: Sequence[Asked]) -> Bounds:
        """Bounds that hold a cell, and as many others as they can without becoming too slow for any."""
        bounds = asked.bounds
        for other in others:
            joined = bounds.joined(other.bounds)
            if self._pays(joined, asked) and self._pays(joined, other):
                bounds = joined
        return bounds

    def _with_earlier(self, asked: Asked) -> Bounds:
        """Bounds that hold a cell and the one before, with room for more tweaks if that pays."""
        if self.alone and self.alone.holds(asked.bounds):  # so its own program is ready
            return asked.bounds
        latest = self.shared[0].bounds if self.shared else None
        for before in filter(None, [latest, self.alone]):
            joined = before.joined(asked.bounds)
            for bounds in (self._roomy(joined, outgrown=before), joined):
                if self._pays(bounds, asked):
                    return bounds
        return asked.bounds

    def _roomy(self, bounds: Bounds, outgrown: Bounds) -> Bounds:
        """With room for the numbers that have just moved to move further, and for those that a designer moves most."""
        low = bounds.low.copy()
        high = bounds.high.copy()
        has_moved = (low < outgrown.low) | (high > outgrown.high)
        for place, blank in enumerate(self.blanks):
            is_closed = low[place] == high[place]
            if has_moved[place] or (is_closed and _is_often_tweaked(blank, low[place])):
                low[place], high[place] = _room_around(low[place], high[place], blank.sort)
        return Bounds(low, high, MANY_INPUTS)

    def _pays(self, bounds: Bounds, asked: Asked) -> bool:
        """Whether a program with some bounds would cost a cell's fights less time than compiling its own would."""
        own = asked.bounds
        slowdown = bounds.overhead * self._heads(bounds) / self._heads(own)  # every fighter has its own steps
        if own.are_narrow and not bounds.are_narrow:
            slowdown *= WIDER
        return slowdown <= MOST_SLOWDOWN and asked.fights * (slowdown - 1) <= COMPILING

    def _heads(self, bounds: Bounds) -> int:
        return int(bounds.high[self.head_counts].sum())


def _is_often_tweaked(blank: Blank, number: int) -> bool:
    """A 0 isn't counted, since it spares a program whole rules, nor a lone fighter's head count."""
    if blank.sort is Sort.HEADS:
        return number > 1
    return number != 0 and (blank.path[0] in ("params", "fighters") or "damage" in blank.path[1:])


def _room_around(low: int, high: int, sort: Sort) -> tuple[int, int]:
    """It keeps what makes a program quick or sound: small dice, narrow columns, and divisors above 0."""
    if sort is Sort.HEADS:
        return min(low, 1), high + (high + 1) // 2
    ceilings = [SMALL_DIE, *LARGEST.values()] if sort is Sort.FACES else LARGEST.values()
    size = max(-low, high)
    most = min(4 * size + 4, next(ceiling for ceiling in ceilings if size <= ceiling))
    return min(low, 1) if low >= 0 else -most, most


@lru_cache(maxsize=64)
def _family(shape: Hashable) -> Family:
    return Family()


def sharing_programs(cells: Sequence[Cell], fights: Sequence[int]) -> list[Cell]:
    """Cells that give the same fights as these, which are each to be fought so many times."""
    found = list(cells)
    families: dict[Hashable, dict[int, Asked]] = defaultdict(dict)
    for place, (cell, count) in enumerate(zip(cells, fights, strict=True)):
        is_short = count * (SOME_INPUTS - 1) <= COMPILING
        if is_short and not cell.params:  # a sweep's cells share programs already
            outline = outline_of(cell.rules)
            families[outline.shape][place] = Asked(cell, count, outline)
    for shape, members in families.items():
        for place, cell in zip(members, _family(shape).cells_for(list(members.values())), strict=True):
            found[place] = cell
    return found
