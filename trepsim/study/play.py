"""How both sides play some rules: as scripted, or at the equilibrium of their choices."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from trepsim.engine.plan import Cell
from trepsim.engine.totals import WINS
from trepsim.engine.workers import Workers
from trepsim.rules.rules import Rules
from trepsim.study.choices import Choices, Decision, choices_of, has_own, refuse_chosen, scripted
from trepsim.study.equilibrium import Contest, Strategy, pairs_of
from trepsim.study.grid import Grid, Places
from trepsim.study.mixes import Choice, Chosen, Mix
from trepsim.study.options import Effort, searching
from trepsim.study.racing import Ledger, stages_up_to
from trepsim.study.statistics import Numbers

EVERY_CHOICE = 2_000  # a side with more is searched by changing one decision at a time
EVERY_PROGRAM = 24  # and so is one with more that each need compiling
SAMPLE = 500  # choices from all over a large space, so that such a search isn't trapped near the script
SCRIPT = (Choice({}, 1.0),)


def played(rules: Rules, effort: Effort, workers: Workers) -> Mix:
    return Search(choices_of(rules), effort, workers).best() if effort.play == "best" else Mix([Cell(rules)])


def played_in(grid: Grid, effort: Effort, workers: Workers, places: Places) -> list[Mix]:
    """How some cells of a grid are played. With best play each has its own equilibrium."""
    if effort.play != "best":
        return [Mix([cell]) for cell in grid.cells(places)]
    refuse_chosen(grid.rules, grid.axes)
    # Params share a search and its programs. But guessed choices go by who fights, so head counts can't share those.
    counting = () if has_own(grid.first) else grid.first.matchup.counting
    params = {key: grid.axes[key] for key, name in grid.params.items() if name not in counting}

    @lru_cache(maxsize=16)
    def search(rules: Rules) -> Search:
        return Search(choices_of(rules), effort, workers, params)

    mixes = []
    for place in places.tolist():
        rules = grid.rules.tweak({key: value for key, value in grid.settings(place).items() if key not in params})
        at = dict(zip(grid.axes, place, strict=True))
        mixes.append(search(rules).best([at[key] for key in params]))
    return mixes


class Side:
    """One side's decisions. A pick has the number of an alternative for each."""

    def __init__(self, rules: Rules, decisions: Sequence[Decision], seed: int):
        self.decisions, self.shape = decisions, tuple(map(len, decisions))
        self.axes: dict[str, list[Any]] = {}
        self._places = []  # for each key: its decision, and the place on its axis of each alternative
        for number, decision in enumerate(decisions):
            for key in decision[0]:
                values = {repr(one[key]): one[key] for one in decision}
                self.axes[key], places = list(values.values()), {text: at for at, text in enumerate(values)}
                self._places.append((number, np.array([places[repr(one[key])] for one in decision])))
        scripts = [{key: scripted(rules, key) for key in decision[0]} for decision in decisions]
        self.script = [d.index(script) if script in d else 0 for d, script in zip(decisions, scripts, strict=True)]
        self.has_script = all(script in d for d, script in zip(decisions, scripts, strict=True))  # among its picks
        programs = math.prod(len(d) for d in decisions if any(type(v) is not int for one in d for v in one.values()))
        self.is_covered = programs <= EVERY_PROGRAM and math.prod(self.shape) <= EVERY_CHOICE
        sample = np.random.default_rng(seed).integers(self.shape, size=(SAMPLE, len(self.shape))).tolist()
        self._always = list(np.ndindex(self.shape)) if self.is_covered else sample * (programs <= EVERY_PROGRAM)

    def rivals(self, picks: Places) -> Places:
        own = picks.tolist()
        near = [
            [*pick[:decision], alternative, *pick[decision + 1 :]]
            for pick in own
            for decision, count in enumerate(self.shape)
            for alternative in range(count)
        ]
        distinct = list(dict.fromkeys(map(tuple, [*own, *near, *self._always])))
        return np.array(distinct, np.intp).reshape(len(distinct), -1)

    def places(self, picks: Places) -> Places:
        columns = [places[picks[:, decision]] for decision, places in self._places]
        return np.array(columns, np.intp).reshape(len(columns), len(picks)).T

    def choices(self, strategy: Strategy) -> tuple[Choice, ...]:
        return tuple(
            Choice({k: v for d, at in zip(self.decisions, pick, strict=True) for k, v in d[at].items()}, share)
            for pick, share in zip(strategy.picks.tolist(), strategy.shares.tolist(), strict=True)
        )


class Search:
    """For the equilibrium of some choices, at any place on some further axes. It has dice of its own."""

    def __init__(self, choices: Choices, effort: Effort, workers: Workers, axes: Mapping[str, Any] | None = None):
        self.rules, self.effort, self.workers = choices.rules, searching(effort), workers
        self.a, self.b = self.sides = [Side(self.rules, some, self.effort.seed) for some in (choices.a, choices.b)]
        every_axis = {**(axes or {}), **self.a.axes, **self.b.axes}
        self.grid = Grid(self.rules, every_axis, most_cells=math.inf) if every_axis else None
        self.start = Strategy.pure(self.a.script), Strategy.pure(self.b.script)
        self.found, self.ledger = self.start, Ledger(self._mixes, self.effort, workers, stages_up_to(self.effort))

    def best(self, place: Sequence[int] = (), choosing: str = "ab") -> Mix:
        """A side that isn't `choosing` keeps to its pick in `start`."""

        def rivals(side: int, own: Places) -> Places:
            return self.sides[side].rivals(own) if "ab"[side] in choosing else own

        contest = Contest(partial(self._outcomes, place), rivals, self.ledger.stages, self.effort.exact)
        a, b = self.found = contest.equilibrium(*self.start)
        cells = [mix.cells[0] for mix in self._mixes(self._places(place, a.picks, b.picks))]
        chosen = Chosen(
            self.a.choices(a) if "a" in choosing else SCRIPT, self.b.choices(b) if "b" in choosing else SCRIPT
        )
        return Mix(cells, np.outer(a.shares, b.shares).ravel().tolist(), chosen)

    def _places(self, place: Sequence[int], rows: Places, columns: Places) -> Places:
        ours, theirs = pairs_of(self.a.places(rows), self.b.places(columns))
        return np.hstack([np.tile(np.array(place, np.intp), (len(ours), 1)), ours, theirs])

    def _mixes(self, places: Places) -> list[Mix]:
        return [Mix([cell]) for cell in (self.grid.cells(places) if self.grid else [Cell(self.rules)])]

    def _outcomes(self, place: Sequence[int], rows: Places, columns: Places, stage: int) -> Numbers:
        totals = self.ledger.totals(self._places(place, rows, columns), stage)
        return totals[:, WINS].T.reshape(2, len(rows), len(columns)) / self.ledger.stages[stage]
