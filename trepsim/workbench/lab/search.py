"""The smallest moves of some sliders that reach a goal, found by tuning ever further from where they stand."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import combinations, islice, pairwise, product
from typing import Any

import pandas as pd

from trepsim import limits
from trepsim.estimates.difficulty import verdict_of
from trepsim.questions.simulate import Result, simulate
from trepsim.questions.tune import Candidate, tune
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import sentence
from trepsim.words.sides import side_name
from trepsim.workbench.head_counts import counting_param, counts_as_params, head_counts
from trepsim.workbench.wording import figure_labels

BATCH_ENDS = (0, 12, 100, 1_000)  # of the nearest settings, which are tried in turn before all the rest
MOST_STOPS = 41  # on one slider
OFFERS = 3
Settings = dict[str, int]


@dataclass(frozen=True)
class Lever:
    """A slider that the search may move."""

    id: str  # the front end's
    path: Key
    place: int | None  # of a head count in its side
    value: int
    low: int
    high: int

    @property
    def axis(self) -> str:
        return self.path.short if self.place is None else counting_param(self.path, self.place)

    def stops(self) -> list[int]:
        """The values to try, which are evenly spaced from where it stands."""
        stride = math.ceil((self.high - self.low + 1) / MOST_STOPS)
        first = self.low + (self.value - self.low) % stride
        return list(range(first, self.high + 1, stride))

    def distance(self, value: int) -> float:
        return abs(value - self.value) / max(1, self.high - self.low)


@dataclass(frozen=True)
class Goal:
    """Either a `word`, which is "fair" or one of the game's bands; or a `figure` and its `value`, such as "30%"."""

    word: str = ""
    figure: str = "win_a"
    value: str = ""

    def aim(self, rules: Rules, seed: int) -> dict[str, Any]:
        """As `tune` takes it."""
        if not self.word:
            return {self.figure: self.value}
        if rules.difficulty:
            return {"difficulty": self.word}
        as_it_is = simulate(rules, 10_000, seed=seed)
        decided = (as_it_is.wins_a + as_it_is.wins_b) / 10_000
        return {"win_a": decided / 2}  # draws leave each side less than half

    def is_met(self, candidate: Candidate) -> bool:
        is_for_fairness = self.word and not candidate.result.rules.difficulty
        return candidate.result.verdict == "fair" if is_for_fairness else candidate.reaches

    def outcome(self, result: Result) -> str:
        """What an offer gives, in a few words."""
        if self.figure != "win_a":
            return f"{figure_labels(result.rules)[self.figure]}: {result.measures[self.figure]}"
        wins = sentence(f"{side_name(result.rules, 'a')} wins {percent(result)}")
        return wins if result.verdict == "none" else f"{wins}: {verdict_of(result.rules, result)}"


class Search:
    def __init__(self, rules: Rules, levers: Sequence[Lever], goal: Goal, seed: int, say: Callable[[str], None]):
        """`say` hears what is being tried."""
        self.rules, self.levers = _with_head_counts_as_params(rules, levers)
        self.goal = goal
        self.aim = goal.aim(rules, seed)
        self.seed = seed
        self.say = say
        self.misses: list[Candidate] = []  # the nearest of each batch

    def report(self) -> dict[str, Any]:
        """Offers that reach the goal on a fresh seed, the smallest first; or else the nearest miss."""
        most = BATCH_ENDS[-1]
        nearest = nsmallest(most, islice(self._other_settings(), 50 * most), key=self._size)
        found = self._smallest_among(nearest)
        if not found and len(nearest) == most:
            self.say("Searching all the other settings…")
            found = self._tuned({lever.axis: lever.stops() for lever in self.levers})
        every_setting = math.prod(lever.high - lever.low + 1 for lever in self.levers)
        return {
            "is_found": bool(found),
            "is_whole": every_setting == len(nearest) + 1,
            "offers": [self._offer(candidate) for candidate in self._smallest(found) or self._nearest_miss()],
        }

    def _smallest_among(self, nearest: list[Settings]) -> list[Candidate]:
        for first, end in pairwise(BATCH_ENDS):
            batch = nearest[first:end]
            found: list[Candidate] = []
            while batch:  # tuning finds the settings nearest to the aim, so any smaller ones are tried again
                self.say(f"Trying {counted(len(batch), 'setting')}…")
                more = self._tuned(pd.DataFrame(batch))
                if not more:
                    break
                found = self._smallest(found + more)
                batch = [settings for settings in batch if self._size(settings) < self._size(found[0].settings)]
            if found:
                return found
        return []

    def _tuned(self, space: Any) -> list[Candidate]:
        best = tune(self.rules, space, aim=self.aim, best=OFFERS, seed=self.seed).best
        self.misses.append(best[0])
        return [candidate for candidate in best if self.goal.is_met(candidate)]

    def _nearest_miss(self) -> list[Candidate]:
        if not self.misses:
            return []
        finalists = pd.DataFrame([candidate.settings for candidate in self.misses]).drop_duplicates()
        if len(finalists) > 1:
            self._tuned(finalists)
        return self.misses[-1:]

    def _smallest(self, candidates: list[Candidate]) -> list[Candidate]:
        return nsmallest(OFFERS, candidates, key=lambda candidate: self._size(candidate.settings))

    def _size(self, settings: Mapping[str, int]) -> tuple[int, float]:
        """How many sliders move, and how far along them."""
        distances = [lever.distance(settings[lever.axis]) for lever in self.levers]
        return sum(map(bool, distances)), sum(distances)

    def _other_settings(self) -> Iterator[Settings]:
        """Those that move one slider, then two, and so on."""
        now = {lever.axis: lever.value for lever in self.levers}
        elsewhere = {lever.axis: [stop for stop in lever.stops() if stop != lever.value] for lever in self.levers}
        for count in range(1, len(now) + 1):
            for axes in combinations(now, count):
                for values in product(*(elsewhere[axis] for axis in axes)):
                    yield now | dict(zip(axes, values, strict=True))

    def _offer(self, candidate: Candidate) -> dict[str, Any]:
        values = {lever: int(candidate.settings[lever.axis]) for lever in self.levers}
        return {
            "moves": {lever.id: value for lever, value in values.items() if value != lever.value},
            "outcome": self.goal.outcome(candidate.result),
        }


def _with_head_counts_as_params(rules: Rules, levers: Sequence[Lever]) -> tuple[Rules, list[Lever]]:
    """The levers of head counts are shortened, so that no setting empties a side or overfills it."""
    fitted = [lever for lever in levers if lever.place is None]
    for side in dict.fromkeys(lever.path for lever in levers if lever.place is not None):
        own = {lever.place: lever for lever in levers if lever.path == side and lever.place is not None}
        counts = head_counts(rules.written(str(side)))
        size = len(getattr(rules.matchup, side[-1]))
        room = (limits.SIDE - size) // len(own)
        are_all_free = sum(lever.value for lever in own.values()) == size
        mainstay = max(own.values(), key=lambda lever: lever.value) if are_all_free else None
        for lever in own.values():
            fitted.append(replace(lever, low=1 if lever is mainstay else 0, high=min(lever.high, lever.value + room)))
        rules = rules.tweak(counts_as_params(rules, side, counts, own))
    return rules, fitted
