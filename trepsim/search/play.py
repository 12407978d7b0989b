"""How both sides play some rules: as scripted, or at the equilibrium of their choices."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from trepsim.arguments.options import Effort, searching
from trepsim.engine.cells import Cell
from trepsim.engine.workers import Workers
from trepsim.estimates.mixes import Choice, Chosen, Mix
from trepsim.estimates.statistics import Numbers
from trepsim.rules.rules import Rules
from trepsim.search.choices import Choices, Decision, choices_of, has_own, held_still, scripted
from trepsim.search.equilibrium import Contest, Strategy, distinct_picks, pairs_of
from trepsim.search.grid import Grid, Places
from trepsim.search.racing import Ledger, stages_up_to
from trepsim.search.stakes import Wins, stakes_of

EVERY_CHOICE = 2_000  # a side with more is searched by changing one decision at a time
EVERY_PROGRAM = 24  # and so is one with more that each need compiling
SAMPLE = 500  # choices from all over a large space, so that such a search isn't trapped near the script
SCRIPT = (Choice({}, 1.0),)
FOR_A_MEASURE = "With turn.rounds, side a plays for the most {}, the file's first measure, and side b for the least."


def played(rules: Rules, effort: Effort, workers: Workers) -> Mix:
    """How one rule set is played."""
    if effort.play != "best":
        return Mix([Cell(rules)])
    return Search(choices_of(rules, held_still(rules)), effort, workers).best()


def played_in(grid: Grid, effort: Effort, workers: Workers, places: Places) -> list[Mix]:
    """How some cells of a grid are played. With best play each has its own equilibrium, and its axes are held."""
    if effort.play != "best":
        return [Mix([cell]) for cell in grid.cells(places)]
    # Params share a search and its programs. But guessed choices go by who fights, so head counts can't share those.
    counting = () if has_own(grid.first) else grid.first.matchup.counting
    params = {key: grid.axes[key] for key, name in grid.params.items() if name not in counting}

    @lru_cache(maxsize=16)
    def search(rules: Rules) -> Search:
        return Search(choices_of(rules, [*held_still(rules), *params]), effort, workers, params)

    mixes = []
    for place in places.tolist():
        rules = grid.rules.tweak({key: value for key, value in grid.settings(place).items() if key not in params})
        at = dict(zip(grid.axes, place, strict=True))
        mixes.append(search(rules).best([at[key] for key in params]))
    return mixes


def distinct_values(values: Iterable[Any]) -> tuple[list[Any], Places]:
    """Each value once, and where in that list each of the given ones is. The values may be lists or tables."""
    given = list(values)
    distinct = {repr(value): value for value in given}
    places = {text: place for place, text in enumerate(distinct)}
    return list(distinct.values()), np.array([places[repr(value)] for value in given], np.intp)


class _KeyPlaces(NamedTuple):
    """For one key that a decision sets: the place of each alternative's value on that key's axis."""

    decision: int
    places: Places


class Chooser:
    """One side's decisions. A pick has the number of an alternative for each."""

    def __init__(self, choices: Choices, letter: str, seed: int):
        self.decisions: Sequence[Decision] = getattr(choices, letter)
        self.written_as = choices.written_as
        self.shape = tuple(map(len, self.decisions))
        self.axes: dict[str, list[Any]] = {}
        self._keys = []
        self.script = []  # the pick that is nearest to the script
        self.has_script = True  # among its picks
        for number, decision in enumerate(self.decisions):
            for key in decision[0]:
                self.axes[key], places = distinct_values(alternative[key] for alternative in decision)
                self._keys.append(_KeyPlaces(number, places))
            script = {key: scripted(choices.rules, key) for key in decision[0]}
            self.script.append(decision.index(script) if script in decision else 0)
            self.has_script &= script in decision
        programs = math.prod(len(decision) for decision in self.decisions if not _is_numbers(decision))
        self.is_covered = programs <= EVERY_PROGRAM and math.prod(self.shape) <= EVERY_CHOICE
        self._always_tried: Sequence[Sequence[int]] = []
        if self.is_covered:
            self._always_tried = list(np.ndindex(self.shape))
        elif programs <= EVERY_PROGRAM:
            generator = np.random.default_rng(seed)
            self._always_tried = generator.integers(self.shape, size=(SAMPLE, len(self.shape))).tolist()

    def rivals(self, picks: Places) -> Places:
        """The picks in use, those that differ from one of them in one decision, and those that are always tried."""
        own = picks.tolist()
        near = [
            [*pick[:decision], alternative, *pick[decision + 1 :]]
            for pick in own
            for decision, count in enumerate(self.shape)
            for alternative in range(count)
        ]
        return distinct_picks([*own, *near, *self._always_tried])

    def places(self, picks: Places) -> Places:
        """Where each pick is on this side's axes."""
        columns = [key.places[picks[:, key.decision]] for key in self._keys]
        return np.array(columns, np.intp).reshape(len(columns), len(picks)).T

    def choices(self, strategy: Strategy) -> tuple[Choice, ...]:
        """A strategy in the designer's own keys."""
        picks = zip(strategy.picks.tolist(), strategy.shares.tolist(), strict=True)
        return tuple(Choice(self._settings(pick), share) for pick, share in picks)

    def _settings(self, pick: Sequence[int]) -> dict[str, Any]:
        alternatives = [decision[number] for decision, number in zip(self.decisions, pick, strict=True)]
        return {self.written_as.get(key, key): value for one in alternatives for key, value in one.items()}


def _is_numbers(decision: Decision) -> bool:
    """Whether its alternatives differ only in whole numbers, so that they all share one program."""
    return all(type(value) is int for alternative in decision for value in alternative.values())


class Search:
    """A search for the equilibrium of some choices, at any place on some further axes. It has dice of its own."""

    def __init__(self, choices: Choices, effort: Effort, workers: Workers, axes: Mapping[str, Any] | None = None):
        self.effort = searching(effort)
        self.stakes = stakes_of(choices.rules)
        self.remarks = tuple(choices.remarks)
        if not isinstance(self.stakes, Wins) and (choices.a or choices.b):
            self.remarks += (FOR_A_MEASURE.format(self.stakes.figure),)
        self.a = Chooser(choices, "a", self.effort.seed)
        self.b = Chooser(choices, "b", self.effort.seed)
        every_axis = {**(axes or {}), **self.a.axes, **self.b.axes}
        self.grid = Grid(choices.rules, every_axis, most_cells=math.inf, optional=True)
        self.start = (Strategy.pure(self.a.script), Strategy.pure(self.b.script))
        self.found = self.start
        self.ledger = Ledger(self._mixes, self.effort, workers, stages_up_to(self.effort))

    def best(self, place: Sequence[int] = (), choosing: str = "ab") -> Mix:
        """The equilibrium at a place on the further axes. A side that isn't `choosing` keeps its pick in `start`."""

        def rivals(side: int, own: Places) -> Places:
            letter = "ab"[side]
            chooser = self.b if side else self.a
            return chooser.rivals(own) if letter in choosing else own

        contest = Contest(partial(self._outcomes, place), rivals, self.ledger.stages, self.effort.exact, self.stakes)
        self.found = contest.equilibrium(*self.start)
        a, b = self.found
        cells = self.grid.cells(self._places(place, a.picks, b.picks))
        chosen = Chosen(
            a=self.a.choices(a) if "a" in choosing else SCRIPT,
            b=self.b.choices(b) if "b" in choosing else SCRIPT,
            remarks=self.remarks,
        )
        return Mix(cells, np.outer(a.shares, b.shares).ravel().tolist(), chosen)

    def _places(self, place: Sequence[int], rows: Places, columns: Places) -> Places:
        ours, theirs = pairs_of(self.a.places(rows), self.b.places(columns))
        further = np.tile(np.array(place, np.intp), (len(ours), 1))
        return np.hstack([further, ours, theirs])

    def _mixes(self, places: Places) -> list[Mix]:
        return [Mix([cell]) for cell in self.grid.cells(places)]

    def _outcomes(self, place: Sequence[int], rows: Places, columns: Places, stage: int) -> Numbers:
        totals = self.ledger.totals(self._places(place, rows, columns), stage)
        return self.stakes.averages(totals, self.ledger.stages[stage]).reshape(2, len(rows), len(columns))
