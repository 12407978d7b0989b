"""Drawing mixed groups at random, of about a given total."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Collection, Iterable

from trepsim.estimates.statistics import Numbers
from trepsim.search.costs.bouts import Group, Heads, total_of

KINDS = (1, 2, 3)  # in a group
CHANCES = (0.1, 0.45, 0.45)
TRIES = 40
CLOSE = 0.05  # to the total that was asked for, as a share of it
MOST_HARMLESS = 4  # of one kind in a group. More of them only make fights that never end


class Recruiter:
    """Draws groups of one to three kinds, with at most `most` fighters in all."""

    def __init__(self, costs: Numbers, kinds: Iterable[int], harmless: Collection[int], most: int, dice: random.Random):
        self.costs = costs
        self.kinds = sorted(kinds, key=costs.__getitem__)
        self.harmless = harmless
        self.most = most
        self.dice = dice
        self._ascending = [costs[kind] for kind in self.kinds]

    def group(self, total: float, leader: int | None = None, without: int | None = None) -> Group:
        """The first group that comes close to a total, or else the closest. `leader` is a kind that has to be in it."""
        closest: Group = ()
        least = math.inf
        for _ in range(TRIES):
            group = self._attempt(total, leader, without)
            miss = abs(math.log(max(total_of(group, self.costs), 1e-9) / total))
            if all(kind in self.harmless for kind, _ in group):
                miss += 100
            if miss < least:
                closest = group
                least = miss
            if miss < CLOSE:
                break
        return closest

    def _attempt(self, total: float, leader: int | None, without: int | None) -> Group:
        (kinds,) = self.dice.choices(KINDS, CHANCES)
        counts: dict[int, int] = {}
        left = total
        for later in reversed(range(kinds)):  # how many kinds are still to come
            kind = leader if leader is not None and not counts else self._affordable(left, is_needed=not counts)
            if kind is None or kind in counts or kind == without:
                continue
            share = self.dice.uniform(0.2, 0.9) if later else 1
            room = self.most - sum(counts.values())
            if later:
                room = round(room * self.dice.uniform(0.5, 0.9))
            if kind in self.harmless:
                room = min(room, self.dice.randint(1, MOST_HARMLESS))
            counts[kind] = min(room, max(1, round(share * left / max(self.costs[kind], 1e-9))))
            left -= counts[kind] * self.costs[kind]
        group = [Heads(kind, many) for kind, many in counts.items() if many]
        self.dice.shuffle(group)  # the order can matter, as when a tactic takes the first listed
        return tuple(group)

    def _affordable(self, left: float, is_needed: bool) -> int | None:
        """Any kind that costs no more than about what is left. If a kind `is_needed`, the cheapest will do."""
        many = bisect_right(self._ascending, left * (1 + CLOSE))
        if not many and not is_needed:
            return None
        return self.kinds[self.dice.randrange(max(many, 1))]
