"""Whether a rule file keeps its designer's promises."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from trepsim.errors import RuleError
from trepsim.kernel.arena import TOTALS
from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules, Source, load
from trepsim.study import runner, statistics
from trepsim.study.answer import Answer, counted, estimate, listing
from trepsim.study.measure import measure, schedule, work
from trepsim.study.options import SEED, Effort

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

    def lines(self) -> list[str]:
        counts = Counter(promise.status for promise in self.promises)
        tally = listing(f"{counts[status]} {status}" for status in ("broken", "undecided", "held") if counts[status])
        lines = [f"{self.rules.source}: of {counted(len(self.promises), 'promise')}, {tally}."]
        for promise in self.promises:
            unit = promise.unit
            figure = estimate(asdict(promise), "value", unit=unit.strip() * (unit == "%"))
            how = f"in {promise.fights:,} fights" if promise.fights else "exactly"
            figure += "" if unit == "%" else f"{unit} on average"
            lines.append(f"  {promise.status:9}  {promise.matchup}: {promise.promise}. Found {figure} {how}.")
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
    cells = {name: runner.Cell(_matchup(rules, name)) for name in rules.promises}
    (looks, z), checked = schedule(effort), list[Checked]()
    with runner.crew(effort, work(effort) * len(cells)) as crew:
        for name, cell in cells.items():
            totals = np.zeros((1, TOTALS))
            for done, look in zip([0, *looks], looks, strict=False):
                if exact:
                    columns = measure([cell], effort, crew)
                else:
                    totals += crew.tally([cell], effort.seed, range(done, look))
                    columns = statistics.summarise(totals, effort.tolerance, z)
                row = {key: column.tolist()[0] for key, column in columns.items()}
                found = [_judge(name, promise, row, z) for promise in rules.promises[name].that]
                if all(promise.status != "undecided" for promise in found):
                    crew.progress.advance(looks[-1] - look)
                    break
            checked += found
    return Check(rules, tuple(checked))


def _matchup(rules: Rules, name: str) -> Rules:
    try:
        return rules.tweak(rules.promises[name].set)
    except RuleError as error:
        error.file, error.key = rules.source, f"promises.{name}.set.{error.key}".rstrip(".")
        raise


def _judge(matchup: str, promise: Promise, row: Mapping[str, Any], z: float) -> Checked:
    figure, fights = promise.figure, row["fights"]
    if promise.unit == "%":
        value, low, high = (100 * float(part) for part in statistics.share(row[figure], fights or 1, z * bool(fights)))
    else:
        value, low, high = (row[figure + end] for end in ("", "_low", "_high"))
    slack = 0 if fights else 1e-7  # the exact solver's bound
    is_held = promise.low - slack <= low and high <= promise.high + slack
    status = "held" if is_held else "broken" if high < promise.low or low > promise.high else "undecided"
    return Checked(matchup, promise.text, status, promise.unit, value, low, high, fights)
