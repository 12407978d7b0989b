"""Make it fair: the smallest moves of some sliders that do, found by tuning ever further from where they stand."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import combinations, islice, pairwise, product
from typing import Any

import pandas as pd

from trepsim.questions.simulate import simulate
from trepsim.questions.tune import Candidate, tune
from trepsim.rules.rules import Rules

RINGS = (0, 12, 100, 1_000)  # of the nearest settings, to try in turn before the whole space is searched
STOPS = 41  # on one slider, at most
OFFERS = 3
Sliders = Mapping[str, Sequence[int]]  # each one's value, and its lowest and highest
Settings = dict[str, int]


def make_fair(rules: Rules, sliders: Sliders, seed: int, is_wanted: Callable[[], bool]) -> dict[str, Any]:
    """Offers that are fair on a fresh seed, the smallest first; or else the nearest miss."""
    now = {key: value for key, (value, _, _) in sliders.items()}
    stops = {key: _stops(*slider) for key, slider in sliders.items()}

    def size(settings: Mapping[str, int]) -> tuple[int, float]:
        """How many sliders move, and how far along them."""
        moves = [abs(settings[key] - now[key]) / (high - low) for key, (_, low, high) in sliders.items() if high > low]
        return sum(map(bool, moves)), sum(moves)

    as_it_is = simulate(rules, 10_000, seed=seed)
    even = (as_it_is.wins_a + as_it_is.wins_b) / 10_000 / 2  # draws leave each side less than half
    nearest = nsmallest(RINGS[-1], islice(_moves(now, stops), 50 * RINGS[-1]), key=size)
    found: list[Candidate] = []

    def fair_among(space: Any) -> list[Candidate]:
        best = tune(rules, space, win_a=even, best=OFFERS, seed=seed).best if is_wanted() else ()
        found.extend(best)
        return [one for one in best if one.result.verdict == "fair"]

    fair: list[Candidate] = []
    for ends in pairwise(RINGS):
        ring = [] if fair else nearest[slice(*ends)]
        while ring and (more := fair_among(pd.DataFrame(ring))):  # tuning finds the fairest, so try smaller ones again
            fair = nsmallest(OFFERS, fair + more, key=lambda one: size(one.settings))
            ring = [settings for settings in ring if size(settings) < size(fair[0].settings)]
    is_whole = math.prod(high - low + 1 for _, low, high in sliders.values()) == len(nearest) + 1
    if not fair and len(nearest) == RINGS[-1]:
        fair = sorted(fair_among(stops), key=lambda one: size(one.settings))
    misses = nsmallest(1, found, key=lambda one: (one.result.verdict == "stalls", one.result.out_of_balance))
    offers = [
        {
            "settings": {key: int(value) for key, value in one.settings.items() if value != now[key]},
            "win_a": [one.result.win_a, one.result.win_a_low, one.result.win_a_high, True],
        }
        for one in fair or misses
    ]
    return {"is_found": bool(fair), "offers": offers, "is_whole": is_whole}


def _stops(value: int, low: int, high: int) -> list[int]:
    stride = math.ceil((high - low + 1) / STOPS)
    return list(range(low + (value - low) % stride, high + 1, stride))


def _moves(now: Settings, stops: Mapping[str, list[int]]) -> Iterator[Settings]:
    """Every other setting: those that move one slider, then two, and so on."""
    others = {key: [stop for stop in stops[key] if stop != now[key]] for key in now}
    for count in range(1, len(now) + 1):
        for keys in combinations(now, count):
            for values in product(*(others[key] for key in keys)):
                yield now | dict(zip(keys, values, strict=True))
