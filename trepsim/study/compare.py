"""What a tweak did: rule sets fought on the same dice, and compared fight by fight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from trepsim.engine.plan import Cell, Halt, record
from trepsim.engine.workers import start_workers
from trepsim.errors import TrepsimError
from trepsim.kernel import arena
from trepsim.rules.rules import Source, load
from trepsim.study import statistics
from trepsim.study.answer import Answer, counted, estimate, points, sentence, side
from trepsim.study.options import Effort, Options
from trepsim.study.sampling import results_of, schedule
from trepsim.study.simulate import Result
from trepsim.study.statistics import Columns

# After the kernel's totals come these, for the change from the first rule set in each fight.
GAINED, LOST, ROUNDS_SQUARED, PAUSES_SQUARED, ALTERED = range(arena.TOTALS, arena.TOTALS + 5)


@dataclass(frozen=True)
class Change:
    """One rule set less the first, with the 95% interval of the paired difference."""

    result: Result
    differences: Mapping[str, tuple[Any, Any]]  # key: (before, after)
    altered: int | None  # the fights whose outcome, length or pauses changed
    win_a: float
    win_a_low: float
    win_a_high: float
    mean_rounds: float
    mean_rounds_low: float
    mean_rounds_high: float
    mean_pauses: float
    mean_pauses_low: float
    mean_pauses_high: float

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def is_clear(self, figure: str = "win_a") -> bool:
        """Whether the change can be told from zero."""
        return not self[f"{figure}_low"] - 1e-8 <= 0 <= self[f"{figure}_high"] + 1e-8

    @property
    def label(self) -> str:
        edits = ", ".join(self.edits()) or "no change of rules"
        if len(edits) < 70:
            return edits
        return f"the {counted(len(self.differences), 'change')} in “{self.result.rules.name}”"

    def edits(self) -> list[str]:
        shown = {key: ["(none)" if v is None else str(v) for v in pair] for key, pair in self.differences.items()}
        return [f"{key} {before} → {after}" for key, (before, after) in shown.items()]

    def to_dict(self) -> dict[str, Any]:
        change = {name: value for name, value in vars(self).items() if name not in ("result", "differences")}
        return {"differences": dict(self.differences), "change": change, "result": self.result.to_dict()}


@dataclass(frozen=True, repr=False)
class Comparison(Answer):
    before: Result
    changes: tuple[Change, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"before": self.before.to_dict(), "changes": [change.to_dict() for change in self.changes]}

    def headline(self, change: Change, winner: str = "") -> str:
        before, after = self.before, change.result
        if change.altered == 0:
            return f"With {change.label}, all {after.fights:,} fights go exactly as before: a change of 0."
        wins = f"{winner or side(before.rules, 'a')} wins"
        if not change.is_clear():
            return (
                f"With {change.label}, the change in how often {wins} can't be told from zero: {points(change)} points."
            )
        way = "more" if change.win_a > 0 else "less"
        shares = f"from {before.win_a:.1%} to {after.win_a:.1%}"
        return f"With {change.label}, {wins} {way} often: {points(change)} points, {shares}."

    def lines(self) -> list[str]:
        lines, before = [], self.before
        for change in self.changes:
            lines.append(sentence(self.headline(change)))
            lines += [f"  {edit}" for edit in change.edits() if edit not in change.label]
            for figure, name in (("mean_rounds", "Rounds"), ("mean_pauses", "Pauses")):
                if change.altered != 0 and (before[figure] or change.result[figure]):
                    moved = f"from {before[figure]:.2f} to {change.result[figure]:.2f}"
                    told = moved if change.is_clear(figure) else "which may be zero"
                    lines.append(f"  {name} a fight: {estimate(change, figure, sign='+')}, {told}.")
            lines.append(f"  Verdict: {before.verdict} before, {change.result.verdict} after.")
        how = f"{counted(before.fights or 0, 'fight')} each on the same dice, seed {before.effort.seed}"
        how = "Solved exactly" if before.effort.exact else f"{how}. Brackets are 95% intervals of the paired change"
        return [*lines, f"{how}. Points are percentage points of side a's win share."]


def compare(before: Source, *after: Source, fights: float | None = None, **options: Unpack[Options]) -> Comparison:
    """How each later rule set differs from the first. `precision` is for the change in `win_a`."""
    if not after:
        raise TrepsimError("there is nothing to compare with: give a second rule set")
    if options.get("adaptive"):
        raise TrepsimError("a comparison takes fights, precision or exact, but not adaptive")
    effort, rule_sets = Effort.of(fights, options), [load(source) for source in (before, *after)]
    columns, changes = (_solve if effort.exact else _fight_in_pairs)([Cell(rules) for rules in rule_sets], effort)
    first, *later = (
        Change(Result.of(rules, effort, columns, row), rule_sets[0].differences(rules), **statistics.row(changes, row))
        for row, rules in enumerate(rule_sets)
    )
    return Comparison(first.result, tuple(later))


def _solve(cells: Sequence[Cell], effort: Effort) -> tuple[Columns, Columns]:
    """Each cell's results, and its changes from the first."""
    with start_workers(effort, len(cells)) as workers:
        columns = results_of(cells, effort, workers)
    changes: Columns = {"altered": np.full(len(cells), None)}
    for figure in ("win_a", "mean_rounds", "mean_pauses"):
        changes |= statistics.named(figure, [columns[figure] - columns[figure][0]] * 3)
    return columns, changes


def _fight_in_pairs(cells: Sequence[Cell], effort: Effort) -> tuple[Columns, Columns]:
    looks, z = schedule(effort, paired=True)
    sums = np.zeros((len(cells), ALTERED + 1))
    with start_workers(effort, len(cells) * looks[-1].stop) as workers:
        for fights in looks:
            jobs = ((cells, effort.seed, chunk) for chunk in workers.chunks(cells[0].rules, fights))
            for part in workers.map(_sums, jobs):
                sums += part
                workers.progress.advance(int(part[:, : arena.ROUNDS].sum()))
            changes = _changes(sums, fights.stop, z)
            if effort.precision and 100 * statistics.reach(changes, "win_a").max() <= effort.precision:
                break
    return statistics.summarise(sums[:, : arena.TOTALS], effort.tolerance, z), changes


def _sums(halt: Halt, cells: Sequence[Cell], seed: int, fights: range) -> NDArray[np.float64]:
    rows, first = [], None
    for cell in cells:
        totals, records = record(halt, cell, seed, fights)
        first = records if first is None else first
        won, had_won = records[:, 0] == arena.WINS_A, first[:, 0] == arena.WINS_A
        outcomes, rounds, pauses = (records - first).T
        squares = [np.einsum("i,i", change, change, dtype=np.int64) for change in (rounds, pauses)]
        gained, lost, altered = map(np.count_nonzero, (won > had_won, won < had_won, outcomes | rounds | pauses))
        rows.append([*totals, gained, lost, *squares, altered])
    return np.array(rows, np.float64)


def _changes(sums: NDArray[np.float64], fights: int, z: float) -> Columns:
    rounds, pauses = ((sums - sums[0])[:, total] for total in (arena.ROUNDS, arena.ALL_PAUSES))
    return {
        "altered": sums[:, ALTERED].astype(int),
        **statistics.named("win_a", statistics.lead(sums[:, GAINED], sums[:, LOST], fights, z)),
        **statistics.named("mean_rounds", statistics.average(rounds, sums[:, ROUNDS_SQUARED], fights, z)),
        **statistics.named("mean_pauses", statistics.average(pauses, sums[:, PAUSES_SQUARED], fights, z)),
    }
