"""Whether a rule file keeps its designer's promises."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.engine.plan import Cell
from trepsim.engine.totals import measures_of
from trepsim.errors import RuleError
from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules, Source, load
from trepsim.study import statistics
from trepsim.study.answer import Answer, counted, estimate, frame, listing
from trepsim.study.options import SEED, Effort
from trepsim.study.sampling import results_of, schedule, work, workers_for
from trepsim.study.statistics import Columns

if TYPE_CHECKING:
    import pandas as pd

MOST_FIGHTS = 1_000_000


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

    @property
    def found(self) -> str:
        return estimate(asdict(self), "value", unit="%" if self.unit == "%" else "")


@dataclass(frozen=True, repr=False)
class Check(Answer):
    rules: Rules
    promises: tuple[Checked, ...]

    @property
    def held(self) -> bool:
        return all(promise.status == "held" for promise in self.promises)

    def __bool__(self) -> bool:
        return self.held

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.rules.source, "held": self.held, "promises": list(map(asdict, self.promises))}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each promise."""
        return frame(map(asdict, self.promises))

    def lines(self) -> list[str]:
        counts = Counter(promise.status for promise in self.promises)
        tally = listing(f"{counts[status]} {status}" for status in ("broken", "undecided", "held") if counts[status])
        lines = [f"{self.rules.source}: of {counted(len(self.promises), 'promise')}, {tally}."]
        for promise in self.promises:
            found = promise.found if promise.unit == "%" else f"{promise.found}{promise.unit} on average"
            how = f"in {promise.fights:,} fights" if promise.fights else "exactly"
            lines.append(f"  {promise.status:9}  {promise.matchup}: {promise.promise}. Found {found} {how}.")
        return lines


def check(
    rules: Source, fights: float | None = None, *, exact: bool = False, seed: int = SEED, workers: int | None = None
) -> Check:
    """Fight each promised matchup until its promises are clearly held or broken, or `fights` are used up."""
    rules = load(rules)
    if not rules.promises:
        raise RuleError("there are no [promises] to check", file=rules.source)
    cap = MOST_FIGHTS if fights is None and not exact else fights
    effort = Effort.of(cap, {"seed": seed, "workers": workers, "exact": exact, "adaptive": not exact})
    cells = {name: Cell(_matchup(rules, name)) for name in rules.promises}
    z, checked = schedule(effort)[1], list[Checked]()
    with workers_for(effort, work(effort) * len(cells)) as started:
        for name, cell in cells.items():
            judge = partial(_judge_all, name, rules.promises[name].that, z)
            checked += judge(results_of([cell], effort, started, partial(_is_decided, judge)))
    return Check(rules, tuple(checked))


def _matchup(rules: Rules, name: str) -> Rules:
    try:
        matchup = rules.tweak(rules.promises[name].set)
    except RuleError as error:
        error.file, error.key = rules.source, f"promises.{name}.set.{error.key}".rstrip(".")
        raise
    shares = {measure.name: measure.is_share for measure in measures_of(Cell(matchup))}
    for promise in rules.promises[name].that:
        if promise.is_of_measure and (problem := _wrong_unit(promise, shares[promise.figure])):
            raise RuleError(f"in '{promise.text}', {problem}", f"promises.{name}.that", file=rules.source)
    return matchup


def _wrong_unit(promise: Promise, is_share: bool) -> str | None:
    """Only the compiled rules can tell a share from a mean."""
    if promise.unit and not is_share:
        return f"{promise.figure} can be other than 0 or 1, so it is a mean. Leave out the %, or measure `… > 0`"
    if is_share and not promise.unit and any(1 < end < math.inf for end in (promise.low, promise.high)):
        return f"{promise.figure} is only ever 0 or 1, so it is a share. Write it with %"
    return None


def _is_decided(judge: Callable[[Columns], list[Checked]], columns: Columns) -> Any:
    return np.array([all(promise.status != "undecided" for promise in judge(columns))])


def _judge_all(matchup: str, promises: Sequence[Promise], z: float, columns: Columns) -> list[Checked]:
    return [_judge(matchup, promise, statistics.row(columns), z) for promise in promises]


def _judge(matchup: str, promise: Promise, row: Mapping[str, Any], z: float) -> Checked:
    figure, fights = promise.figure, row["fights"]
    if promise.unit == "%":
        count = row[figure] * (fights if fights and promise.is_of_measure else 1)
        # Not Wilson's interval, which after one lucky fight would hold that a rare thing is common enough.
        shares = statistics.average(count, count, fights, z) if fights else [count] * 3
        value, low, high = (100 * float(share) for share in shares)
    else:
        value, low, high = (row[figure + end] for end in ("", "_low", "_high"))
    slack = 0 if fights else 1e-7  # the exact solver's bound
    is_held = promise.low - slack <= low and high <= promise.high + slack
    status = "held" if is_held else "broken" if high < promise.low or low > promise.high else "undecided"
    return Checked(matchup, promise.text, status, promise.unit, value, low, high, fights)
