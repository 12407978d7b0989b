"""Whether a rule file keeps its designer's promises."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trepsim.arguments.options import FIGHTS, SEED, Effort
from trepsim.engine.totals import measures_of
from trepsim.engine.workers import Workers
from trepsim.errors import RuleError, TrepsimError
from trepsim.estimates import statistics
from trepsim.estimates.difficulty import verdict_of
from trepsim.estimates.judging import STATUSES, Judged, judge, judge_difficulty, worst, wrong_unit
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.estimates.statistics import Columns
from trepsim.estimates.stopping import schedule
from trepsim.questions.unused import Unused, unused_in
from trepsim.rules.document import flatten
from trepsim.rules.keys import Key
from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.scenarios import SCENARIO
from trepsim.search.grid import Grid
from trepsim.search.play import played_in
from trepsim.words.answer import Tabular
from trepsim.words.keys import settings
from trepsim.words.numbers import counted, with_interval
from trepsim.words.sentences import listing
from trepsim.words.tables import Row, indented

MOST_FIGHTS = 1_000_000
MOST_NAMED = 5  # settings at which a promise isn't held


def check(
    rules: Source,
    fights: float | None = None,
    *,
    exact: bool = False,
    play: str | None = None,
    seed: int = SEED,
    workers: int | None = None,
) -> CheckedPromises:
    """Fight each promised matchup until its promises are clearly held or broken, or `fights` are used up.

    `play` is for the promises that name none of their own.
    """
    rules = load(rules)
    if not rules.promises:
        raise RuleError("there are no [promises] to check", file=rules.source)
    cap = MOST_FIGHTS if fights is None and not exact else fights
    effort = Effort.of(cap, {"seed": seed, "workers": workers, "exact": exact, "play": play, "adaptive": not exact})
    matchups = {name: _matchups(rules, name) for name in rules.promises}
    matchups = {name: some for name, some in matchups.items() if some}
    if not matchups:
        raise RuleError(f"no promise is about the scenario '{rules.scenario_name}'", file=rules.source)
    cells = sum(matchup.grid.size for some in matchups.values() for matchup in some)

    checked: list[CheckedPromise] = []
    fought: list[Mix] = []
    with workers_for(effort, work(effort) * cells) as started:
        for name, some in matchups.items():
            own_effort = _with_play(effort, rules.promises[name].play or effort.play)
            with _blamed_on_promise(rules, name):
                mixes, where = _played(some, own_effort, started)
                checked += _check(name, rules.promises[name].that, mixes, where, own_effort, started)
            if own_effort.play != "perfect":
                fought += mixes
    return CheckedPromises(rules, tuple(checked), fought, replace(effort, play="scripted"))


def _with_play(effort: Effort, play: str) -> Effort:
    if play == "perfect":  # which has to be solved
        return replace(effort, play=play, exact=True, adaptive=False)
    return replace(effort, play=play)


class _Matchup(NamedTuple):
    """Rules that some promises are about."""

    grid: Grid  # of one cell, unless they are promised `over` some axes
    at: Mapping[str, Any]  # the scenario, if the promises name it


def _matchups(rules: Rules, name: str) -> list[_Matchup]:
    """One for each scenario that some promises name. Rules for one scenario leave out the promises about others."""
    promises = rules.promises[name]
    if promises.scenario:
        named = [one for one in promises.scenario if rules.scenario_name in ("", one)]
        matchups = [_Matchup(_promised(rules.scenario(one), name), {SCENARIO: one}) for one in named]
    else:
        matchups = [_Matchup(_promised(rules, name), {})]
    cells = [cell for grid, _ in matchups for cell in grid.cells(grid.every_place)]
    if len({tuple(cell.rules.measures) for cell in cells}) > 1:
        uneven = "these scenarios have different measures. Give each a promise of its own"
        raise RuleError(uneven, f"promises.{name}.scenario", file=rules.source)
    measures = [measure for cell in cells for measure in measures_of(cell)]
    for promise in promises.that:
        problem = wrong_unit(promise, measures)
        if problem:
            raise RuleError(f"in '{promise.text}', {problem}", f"promises.{name}.that", file=rules.source)
    return matchups


def _promised(rules: Rules, name: str) -> Grid:
    promises = rules.promises[name]
    with _blamed_on_key(rules, f"promises.{name}.set"):
        changed = rules.for_fight(promises.set)
    gives_later_encounters = "matchup.then" in {*promises.over, *flatten(dict(promises.set))}
    if "matchup.b" in promises.over and not gives_later_encounters:
        changed = changed.tweak({"matchup.then": []})
    with _blamed_on_key(rules, f"promises.{name}.over"):
        return Grid(changed, promises.over, optional=True)


def _played(matchups: Sequence[_Matchup], effort: Effort, workers: Workers) -> tuple[list[Mix], list[dict[str, Any]]]:
    """How each setting of a promise is played, and those settings."""
    choosing = replace(effort, fights=min(effort.fights, FIGHTS))
    mixes = [mix for grid, _ in matchups for mix in played_in(grid, choosing, workers, grid.every_place)]
    return mixes, [{**at, **setting} for grid, at in matchups for setting in grid.every_setting]


def _check(
    name: str,
    promises: Sequence[Promise],
    mixes: Sequence[Mix],
    where: Sequence[Mapping[str, Any]],
    effort: Effort,
    workers: Workers,
) -> Iterator[CheckedPromise]:
    z = schedule(effort).z
    rule_sets = [mix.rules for mix in mixes]

    def judged_by(promise: Promise, columns: Columns) -> Judged:
        return judge_difficulty(promise, rule_sets, columns, z) if promise.bands else judge(promise, columns, z)

    def is_decided(columns: Columns) -> Any:
        return np.all([judged_by(promise, columns).status != "undecided" for promise in promises], axis=0)

    columns = results_of(mixes, effort, workers, is_decided, cautious=True)
    idle_axes = _idle_axes(where, columns)
    for promise in promises:
        judged = judged_by(promise, columns)
        row = worst(promise, judged)
        figures = (judged.value, judged.low, judged.high)
        value, low, high = (math.nan if promise.bands else float(figure[row]) for figure in figures)
        yield CheckedPromise(
            matchup=name,
            promise=promise.text,
            status=str(judged.status[row]),
            unit=promise.unit,
            value=value,
            value_low=low,
            value_high=high,
            fights=columns["fights"].item(row),
            play=effort.play,
            cells=len(where),
            at=where[row],
            failing=[at for at, status in zip(where, judged.status, strict=True) if at and status != "held"],
            idle_axes=idle_axes,
            difficulty=verdict_of(rule_sets[row], statistics.row(columns, row)) if promise.bands else "",
        )


def _idle_axes(where: Sequence[Mapping[str, Any]], columns: Columns) -> list[str]:
    """Those along which no result changes at all, though every setting has the same dice."""
    idle = []
    for axis in where[0]:
        results: dict[str, set[str]] = {}  # by the settings of the other axes
        for cell, at in enumerate(where):
            others = settings({key: value for key, value in at.items() if key != axis})
            results.setdefault(others, set()).add(repr([column[cell] for column in columns.values()]))
        if len(results) < len(where) and all(len(found) == 1 for found in results.values()):
            idle.append(axis)
    return idle


@contextmanager
def _blamed_on_promise(rules: Rules, name: str) -> Iterator[None]:
    """Say which promise was being checked, for a fault that doesn't say where it is."""
    try:
        yield
    except TrepsimError as error:
        if isinstance(error, RuleError) and error.file:
            raise
        raise RuleError(str(error), f"promises.{name}", file=rules.source) from None


@contextmanager
def _blamed_on_key(rules: Rules, key: str) -> Iterator[None]:
    """Name a promise's `set` or `over` in a fault: as the start of the faulty key, if that is written there."""
    try:
        yield
    except RuleError as error:
        error.file = rules.source
        if not error.key:
            error.key = key
        elif rules.written(f"{key}.{Key.read(error.key).short}") is None:
            error.key = f"{key}: {error.key}"
        else:
            error.key = f"{key}.{error.key}"
        raise


@dataclass(frozen=True)
class CheckedPromise:
    """A promise and its figure, in the promise's own unit."""

    matchup: str
    promise: str
    status: str  # held, broken or undecided
    unit: str
    value: float
    value_low: float
    value_high: float
    fights: int | None
    play: str
    cells: int  # that it is promised `over`
    at: Mapping[str, Any]  # the settings of the worst of them, which the figure is for
    failing: Sequence[Mapping[str, Any]]  # and of all where it isn't held
    idle_axes: Sequence[str]  # those of `over` that changed none of the fights
    difficulty: str  # what a promise such as `it is hard` found, in place of a value

    @property
    def claim(self) -> str:
        """Such as `duel: a wins 45% to 55%`."""
        play = "" if self.play == "scripted" else f" with {self.play} play"
        return f"{self.matchup}: {self.promise.rstrip('.')}{play}"

    @property
    def found(self) -> str:
        if self.difficulty:
            return self.difficulty
        return with_interval(self.value, self.value_low, self.value_high, unit="%" if self.unit == "%" else "")

    def line(self) -> str:
        return f"{self.status:9}  {self.claim}{self._scope()} {self._evidence()}."

    def _scope(self) -> str:
        """The words between the promise and its figure."""
        if not self.at:
            return ". Found"
        if self.cells == 1:
            return f", at {settings(self.at)}. Found"
        has = "is" if self.difficulty else "has"
        count = counted(self.cells, "setting")
        if self.failing:
            where = listing(map(settings, self.failing), most=MOST_NAMED)
            return f". Of {count}, it isn't held at {where}. The worst, {settings(self.at)}, {has}"
        if self.idle_axes:
            return f". But {listing(self.idle_axes)} changed no fight, so not every setting was a test. Found"
        return f", at all {count}. The nearest to failing, {settings(self.at)}, {has}"

    def _evidence(self) -> str:
        if math.isnan(self.value) and not self.difficulty:
            return "no value, since it measures nobody"
        found = self.found if self.unit == "%" or self.difficulty else f"{self.found}{self.unit} on average"
        return f"{found} in {self.fights:,} fights" if self.fights else f"{found} exactly"


@dataclass(frozen=True, repr=False)
class CheckedPromises(Tabular):
    """It is true when they all hold."""

    rules: Rules
    promises: tuple[CheckedPromise, ...]
    _mixes: Sequence[Mix]  # all that were fought, but for those played perfectly
    _effort: Effort

    @cached_property
    def unused(self) -> Unused:
        """What came into play in none of the promised fights. It is worked out when it is first read."""
        return unused_in(self._mixes, self._effort) if self._mixes else Unused(0)

    @property
    def held(self) -> bool:
        return all(promise.status == "held" for promise in self.promises)

    def __bool__(self) -> bool:
        return self.held

    def to_dict(self) -> dict[str, Any]:
        promises = list(map(asdict, self.promises))
        return {"file": self.rules.source, "held": self.held, "promises": promises, "unused": self.unused.to_dict()}

    def rows(self) -> Iterable[Row]:
        """A row for each promise."""
        return map(asdict, self.promises)

    def lines(self) -> list[str]:
        counts = Counter(promise.status for promise in self.promises)
        tally = listing(f"{counts[status]} {status}" for status in STATUSES if counts[status])
        headline = f"{self.rules.source}: of {counted(len(self.promises), 'promise')}, {tally}."
        each = indented(promise.line() for promise in self.promises)
        return [headline, *each, *self.rules.cautions, *self.unused.warning()]
