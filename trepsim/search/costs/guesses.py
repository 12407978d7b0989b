"""A first guess at each cost, by finding how many of that kind it takes to make a fight at par."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from trepsim.errors import TrepsimError
from trepsim.estimates.costs import PAR, Curve, Scale
from trepsim.estimates.statistics import Numbers
from trepsim.search.costs.bouts import Bout, Fought, Heads, Referee
from trepsim.search.costs.price_list import HARM

FIGHTS = 256
NEAR = 1.4  # head counts in this ratio are as close as a first guess needs
TELLING = 0.05  # a share this far from 0 and from 1 says how far from par a fight is
HOPELESS = 0.02  # a side that wins less can't tell one strong foe from another
MOSTLY = 0.5


@dataclass
class Ladder:
    """A search for the head count at which one side gets past par. Each step halves the range, in ratio."""

    bout: Callable[[int], Bout]
    most: int
    is_of_side_a: bool = False  # whether it is side a that grows
    short: int = 0  # the most that are known to fall short
    past: float = math.inf  # the fewest that are known to get past
    fought: dict[int, Fought] = field(default_factory=dict)

    def next_count(self, scale: Scale) -> int | None:
        if self._telling(scale) or self.short == self.most or self.past <= max(self.short + 1, NEAR * self.short):
            return None
        if self.past > self.most and self.most <= 2 * NEAR * self.short:
            return self.most
        middle = round(math.sqrt(max(self.short, 0.5) * min(self.past, self.most)))
        return int(min(max(middle, self.short + 1), self.past - 1))

    def learn(self, count: int, fought: Fought, scale: Scale) -> None:
        self.fought[count] = fought
        if scale.is_past_par(fought.value) != self.is_of_side_a:
            self.past = count
        else:
            self.short = count

    def count_at_par(self, scale: Scale) -> float:
        """About how many it takes. It may be under 1, or over the most that there is room for."""
        telling = self._telling(scale)
        if telling:
            ratio = Curve.usual(scale).ratio_for(self.fought[telling].value)
            return telling * ratio if self.is_of_side_a else telling / ratio
        if self.short == self.most:
            return 1.6 * self.most
        return math.sqrt(max(self.short, 0.5) * self.past)

    def _telling(self, scale: Scale) -> int | None:
        """A head count whose result was near enough to par to go by."""
        for count, fought in self.fought.items():
            if scale.is_share and TELLING < fought.value < 1 - TELLING:
                return count
            if not scale.is_share and abs(fought.value - scale.at_par) < scale.size / 4:
                return count
        return None


@dataclass(frozen=True)
class TooStrong:
    """A kind of which even one is too much for the other side."""

    fought: Fought  # by one alone
    beaten: float  # the total that it beat


@dataclass(frozen=True)
class Guesses:
    costs: Numbers
    harmless: frozenset[int]  # the kinds that never hurt anyone by themselves
    too_strong: dict[int, TooStrong]
    fought: list[Fought]  # by the other kinds
    reaches_par: bool  # whether any kind does, in the numbers that there is room for


def guesses_against_side_a(referee: Referee, scale: Scale, most: int) -> Guesses:
    """For groups of up to `most` fighters, against the file's own side a."""
    return _guesses(referee, scale, most, (), PAR)


def guesses_for_armies(referee: Referee, scale: Scale, most: int, army: int, first_cost: float) -> Guesses:
    """Against an `army` of so many of the first kind. One that beats it alone meets the strongest of the rest."""
    (mirror,) = referee.fight([Bout((Heads(0, army),), (Heads(0, army),))], FIGHTS, scale)
    if mirror.share("unresolved") > MOSTLY:
        problem = f"{referee.kinds[0]} sets the scale, but two armies of it never finish their fight"
        raise TrepsimError(f"{problem}. Name another fighter first")
    found = _guesses(referee, scale, most, (Heads(0, army),), army * first_cost)
    costs = found.costs.copy()
    costs[0] = first_cost
    rival = max((kind for kind in range(len(costs)) if kind not in found.too_strong), key=costs.__getitem__, default=0)

    def against_rivals(kind: int) -> Ladder:
        return Ladder(lambda count: Bout((Heads(rival, count),), (Heads(kind, 1),)), most, is_of_side_a=True)

    ladders = {kind: against_rivals(kind) for kind, strong in found.too_strong.items() if not _stalls(strong.fought)}
    _climb(referee, scale, list(ladders.values()))
    too_strong = dict(found.too_strong)
    for kind, ladder in ladders.items():
        costs[kind] = costs[rival] * ladder.count_at_par(scale)
        del too_strong[kind]
        if all(fought.share("a") < HOPELESS for fought in ladder.fought.values()):
            largest = max(ladder.fought)
            too_strong[kind] = TooStrong(ladder.fought[largest], largest * costs[rival])
    return Guesses(costs, found.harmless, too_strong, found.fought, reaches_par=True)


def _guesses(referee: Referee, scale: Scale, most: int, side_a: tuple[Heads, ...], total: float) -> Guesses:
    def ladder_of(kind: int) -> Ladder:
        return Ladder(lambda count: Bout(side_a, (Heads(kind, count),)), most)

    ladders = [ladder_of(kind) for kind in range(len(referee.kinds))]
    _climb(referee, scale, ladders)
    # A crowd of healers may never be beaten, and never win. One alone shows whether it is a healer or a wall.
    unsure = [one for one in ladders if 1 not in one.fought and any(map(_stalls, one.fought.values()))]
    for ladder, single in zip(unsure, referee.fight([one.bout(1) for one in unsure], FIGHTS, scale), strict=True):
        ladder.fought[1] = single
    costs = np.array([total / ladder.count_at_par(scale) for ladder in ladders])
    harmless = set()
    too_strong = {}
    evidence: list[Fought] = []
    for kind, ladder in enumerate(ladders):
        alone = ladder.fought.get(1)
        if alone and (_is_hopeless(alone, scale) or (_stalls(alone) and not referee.rules.turn.rounds)):
            too_strong[kind] = TooStrong(alone, total)
        elif all(_is_harmless(referee, fought) for fought in ladder.fought.values()):
            harmless.add(kind)
            costs[kind] = total / (2 * most)
        else:
            evidence += ladder.fought.values()
    reaches_par = any(ladder.short < most for kind, ladder in enumerate(ladders) if kind not in harmless)
    return Guesses(costs, frozenset(harmless), too_strong, evidence, reaches_par)


def _climb(referee: Referee, scale: Scale, ladders: Sequence[Ladder]) -> None:
    """Take all the ladders to their ends, a step of each at a time."""
    while True:
        counts = [ladder.next_count(scale) for ladder in ladders]
        steps = [(ladder, count) for ladder, count in zip(ladders, counts, strict=True) if count]
        if not steps:
            return
        results = referee.fight([ladder.bout(count) for ladder, count in steps], FIGHTS, scale)
        for (ladder, count), fought in zip(steps, results, strict=True):
            ladder.learn(count, fought, scale)


def _stalls(fought: Fought) -> bool:
    return fought.share("unresolved") > MOSTLY


def _is_hopeless(fought: Fought, scale: Scale) -> bool:
    """Whether the figure is at its end, so that a stronger side b would leave it the same."""
    if not scale.is_past_par(fought.value):
        return False
    if scale.is_share:
        return min(fought.value, 1 - fought.value) < HOPELESS
    return fought.share("b") > 1 - HOPELESS


def _is_harmless(referee: Referee, fought: Fought) -> bool:
    return not fought.share("b") and not referee.mean_of(fought.totals, HARM).value
