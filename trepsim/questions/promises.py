"""Whether a rule file keeps its designer's promises."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.arguments.options import FIGHTS, SEED, Effort
from trepsim.engine.plan import Cell
from trepsim.engine.totals import Measure, measures_of
from trepsim.engine.workers import Workers
from trepsim.errors import RuleError, TrepsimError
from trepsim.estimates import statistics
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.estimates.statistics import Columns
from trepsim.estimates.stopping import schedule
from trepsim.questions.unused import Unused, unused_in
from trepsim.rules.figures import ENDS
from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.grid import Grid
from trepsim.search.play import played, played_in
from trepsim.words.answer import Answer, counted, estimate, frame, listing, settings

if TYPE_CHECKING:
    import pandas as pd

MOST_FIGHTS = 1_000_000
STATUSES = ("broken", "undecided", "held")  # the worst first


@dataclass(frozen=True)
class Checked:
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

    @property
    def found(self) -> str:
        return estimate(asdict(self), "value", unit="%" if self.unit == "%" else "")

    @property
    def scope(self) -> str:
        """The words between the promise and its figure."""
        if not self.at:
            return ". Found"
        if self.idle_axes and not self.failing:
            return f". But {listing(self.idle_axes)} changed no fight, so not every setting was a test. Found"
        if not self.failing:
            return f", at all {counted(self.cells, 'setting')}. The nearest to failing, {settings(self.at)}, has"
        where = listing(
            [*map(settings, self.failing[:5]), *[f"{len(self.failing) - 5} more"] * (len(self.failing) > 5)]
        )
        return f". Of {counted(self.cells, 'setting')}, it isn't held at {where}. The worst, {settings(self.at)}, has"


@dataclass(frozen=True, repr=False)
class Check(Answer):
    rules: Rules
    promises: tuple[Checked, ...]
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

    @property
    def table(self) -> pd.DataFrame:
        """A row for each promise."""
        return frame(map(asdict, self.promises))

    def lines(self) -> list[str]:
        counts = Counter(promise.status for promise in self.promises)
        tally = listing(f"{counts[status]} {status}" for status in STATUSES if counts[status])
        lines = [f"{self.rules.source}: of {counted(len(self.promises), 'promise')}, {tally}."]
        for promise in self.promises:
            found = promise.found if promise.unit == "%" else f"{promise.found}{promise.unit} on average"
            how = f"in {promise.fights:,} fights" if promise.fights else "exactly"
            claim = promise.promise.rstrip(".") + f" with {promise.play} play" * (promise.play != "scripted")
            evidence = "no value, since it measures nobody" if math.isnan(promise.value) else f"{found} {how}"
            lines.append(f"  {promise.status:9}  {promise.matchup}: {claim}{promise.scope} {evidence}.")
        return [*lines, *self.unused.warning()]


def check(
    rules: Source,
    fights: float | None = None,
    *,
    exact: bool = False,
    play: str | None = None,
    seed: int = SEED,
    workers: int | None = None,
) -> Check:
    """Fight each promised matchup until its promises are clearly held or broken, or `fights` are used up.

    `play` is for the promises that name none of their own.
    """
    rules = load(rules)
    if not rules.promises:
        raise RuleError("there are no [promises] to check", file=rules.source)
    cap = MOST_FIGHTS if fights is None and not exact else fights
    effort = Effort.of(cap, {"seed": seed, "workers": workers, "exact": exact, "play": play, "adaptive": not exact})
    matchups, checked = {name: _matchup(rules, name, effort) for name in rules.promises}, list[Checked]()
    cells = sum(matchup.size if isinstance(matchup, Grid) else 1 for matchup in matchups.values())
    fought: list[Mix] = []
    with workers_for(effort, work(effort) * cells) as started:
        for name, matchup in matchups.items():
            own = replace(effort, play=rules.promises[name].play or effort.play)
            own = replace(own, exact=True, adaptive=False) if own.play == "perfect" else own
            try:
                mixes, where = _played(matchup, own, started)
                checked += _check(name, rules.promises[name].that, mixes, where, own, started)
                fought += mixes if own.play != "perfect" else []
            except TrepsimError as error:
                if isinstance(error, RuleError) and error.file:  # it says where it is already
                    raise
                raise RuleError(str(error), f"promises.{name}", file=rules.source) from None
    return Check(rules, tuple(checked), fought, replace(effort, play="scripted"))


def _played(matchup: Rules | Grid, effort: Effort, workers: Workers) -> tuple[list[Mix], list[dict[str, Any]]]:
    """How each setting of a promise is played, and those settings."""
    choosing = replace(effort, fights=min(effort.fights, FIGHTS))
    if not isinstance(matchup, Grid):
        return [played(matchup, choosing, workers)], [{}]
    places = matchup.places(range(matchup.size))
    return played_in(matchup, choosing, workers, places), list(map(matchup.settings, places.tolist()))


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


def _check(
    name: str,
    promises: Sequence[Promise],
    mixes: Sequence[Mix],
    where: Sequence[Mapping[str, Any]],
    effort: Effort,
    workers: Workers,
) -> Iterator[Checked]:
    z = schedule(effort)[1]

    def is_decided(columns: Columns) -> Any:
        return np.all([_judge(promise, columns, z)[0] != "undecided" for promise in promises], axis=0)

    columns = results_of(mixes, effort, workers, is_decided, cautious=True)
    idle_axes = _idle_axes(where, columns)
    for promise in promises:
        statuses, *figures = _judge(promise, columns, z)
        room = np.minimum(figures[0] - promise.low, promise.high - figures[0])
        worst = min(range(len(where)), key=lambda cell: (STATUSES.index(statuses[cell]), room[cell]))
        value, low, high = (float(figure[worst]) for figure in figures)
        failing = [at for at, status in zip(where, statuses, strict=True) if at and status != "held"]
        how = columns["fights"].tolist()[worst], effort.play, len(where), where[worst], failing, idle_axes
        yield Checked(name, promise.text, str(statuses[worst]), promise.unit, value, low, high, *how)


def _matchup(rules: Rules, name: str, effort: Effort) -> Rules | Grid:
    promises = rules.promises[name]
    with _blamed(rules, f"promises.{name}.set"):
        matchup = rules.tweak(promises.set)
    with _blamed(rules, f"promises.{name}.over"):
        grid = Grid(matchup, promises.over) if promises.over else None
    cells = grid.cells(grid.places(range(grid.size))) if grid else [Cell(matchup)]
    measures = [measure for cell in cells for measure in measures_of(cell)]
    for promise in promises.that:
        problem = _wrong_unit(promise, [measure for measure in measures if measure.name == promise.figure])
        if problem:
            raise RuleError(f"in '{promise.text}', {problem}", f"promises.{name}.that", file=rules.source)
    return grid or matchup


@contextmanager
def _blamed(rules: Rules, key: str) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        is_own = error.key and rules.written(f"{key}.{error.key.removeprefix('params.')}") is not None
        error.file, error.key = rules.source, ("." if is_own else ": ").join(filter(None, [key, error.key]))
        raise


def _wrong_unit(promise: Promise, measures: Sequence[Measure]) -> str | None:
    """`measures` has the promised measure as it is at each setting. Only the compiled rules know its range."""
    if not promise.is_of_measure:
        return None
    if promise.unit and not all(measure.is_zero_or_one for measure in measures):
        return f"{promise.figure} can be other than 0 or 1, so it is a mean. Leave out the %, or measure `… > 0`"
    is_past_one = any(1 < end < math.inf for end in (promise.low, promise.high))
    if not promise.unit and is_past_one and all(measure.is_share for measure in measures):
        return f"{promise.figure} is only ever 0 or 1, so it is a share. Write it with %"
    return None


def _judge(promise: Promise, columns: Columns, z: float) -> tuple[Any, ...]:
    """For each cell: the promise's status, and its figure with an interval."""
    figure, fights = promise.figure, columns["fights"]
    is_exact = fights[0] is None
    if promise.unit != "%":
        value, low, high = (columns[figure + end] for end in ENDS)
    elif is_exact:
        value = low = high = 100 * columns[figure]
    else:  # Not Wilson's interval, which after one lucky fight would hold that a rare thing is common enough.
        count = columns[figure] * (fights if promise.is_of_measure else 1)
        value, low, high = (100 * share for share in statistics.average(count, count, fights, z))
    slack = 1e-7 * is_exact  # the exact solver's bound
    is_held = (promise.low - slack <= low) & (high <= promise.high + slack)
    is_broken = (high < promise.low) | (low > promise.high) | np.isnan(value)  # a measure of nobody keeps none
    return np.select([is_held, is_broken], ["held", "broken"], "undecided"), value, low, high
