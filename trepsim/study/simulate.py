"""Who wins one rule set's fights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from trepsim import __version__, limits
from trepsim.compiler.program import Watch
from trepsim.engine.plan import Cell, plan, record
from trepsim.engine.workers import start_workers
from trepsim.errors import TrepsimError
from trepsim.kernel.arena import ENDING
from trepsim.rules.rules import Rules, Source, load
from trepsim.study import statistics
from trepsim.study.answer import FORMAT, Answer, counted, estimate, percent, sentence, side
from trepsim.study.options import SEED, Effort, Options
from trepsim.study.sampling import results_of, work
from trepsim.study.statistics import Columns

if TYPE_CHECKING:
    import pandas as pd

STUCK = "Fights never end. Can anyone be hurt, and can damage.down come true? Stats stop at 0."
OUTCOMES = ("draw", "a", "b", "unresolved")  # in the kernel's order


@dataclass(frozen=True, repr=False)
class Result(Answer):
    """Shares run from 0 to 1, and edges are in points. An exact result has shares in place of counts."""

    rules: Rules
    effort: Effort
    fights: int | None
    wins_a: float
    wins_b: float
    draws: float
    unresolved: float
    win_a: float
    win_a_low: float
    win_a_high: float
    edge: float
    edge_low: float
    edge_high: float
    out_of_balance: float
    out_of_balance_low: float
    out_of_balance_high: float
    verdict: str
    mean_rounds: float
    mean_rounds_low: float
    mean_rounds_high: float
    mean_pauses: float
    mean_pauses_low: float
    mean_pauses_high: float

    @classmethod
    def of(cls, rules: Rules, effort: Effort, columns: Columns, row: int = 0) -> Result:
        return cls(rules, effort, **statistics.row(columns, row))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def to_dict(self) -> dict[str, Any]:
        effort = self.effort
        figures = {name: value for name, value in vars(self).items() if name not in ("rules", "effort")}
        method = {"exact": effort.exact, "seed": None if effort.exact else effort.seed, "tolerance": effort.tolerance}
        return figures | method | {"rules": self.rules.fingerprint, "version": __version__, "format": FORMAT}

    def lines(self) -> list[str]:
        rules, effort, total = self.rules, self.effort, self.fights or 1
        wins = f"exactly {percent(self)}" if effort.exact else percent(self)
        fights = counted(self.fights, "fight") if self.fights else "fights"
        others = {f"{side(rules, 'b')} wins": self.wins_b, "drawn": self.draws, "unresolved": self.unresolved}
        rest = [f"{what} {100 * part / total:.3g}%" for what, part in others.items() if part or "wins" in what]
        pauses = f", with {estimate(self, 'mean_pauses')} pauses" if self.mean_pauses else ""
        how = "Solved as a Markov chain." if effort.exact else f"Brackets are 95% intervals. Seed {effort.seed}."
        return [
            sentence(f"{side(rules, 'a')} wins {wins} of {fights}: {self.verdict}."),
            sentence("; ".join(rest) + "."),
            f"Side a's edge, its wins less its losses, is {estimate(self, 'edge', sign='+')} points; "
            f"within ±{effort.tolerance:g} is fair.",
            f"A fight lasts {estimate(self, 'mean_rounds')} rounds on average{pauses}.",
            *([STUCK] if self.unresolved > 0.999 * total else []),
            how,
        ]


def simulate(rules: Source, fights: float | None = None, **options: Unpack[Options]) -> Result:
    """Fight the rules' matchup 100,000 times, or as `fights`, `precision`, `adaptive` or `exact` asks."""
    rules, effort = load(rules), Effort.of(fights, options)
    with start_workers(effort, work(effort)) as workers:
        columns = results_of([Cell(rules)], effort, workers)
    return Result.of(rules, effort, columns)


def fight_table(rules: Source, fights: float = 10_000, *, seed: int = SEED, workers: int | None = None) -> pd.DataFrame:
    """One row for each of the fights that `simulate` counts, indexed by the number that `replay` takes.

    Beside `winner`, `rounds` and `pauses`, each fighter F has `F.start.STAT`, its final `F.STAT`, and
    `F.total.attacks`, `F.total.hits` and `F.total.damage`.
    """
    import pandas as pd

    rules, effort = load(rules), Effort.of(fights, {"seed": seed, "workers": workers})
    cell, watch = Cell(rules), Watch(table=True)
    names = ["winner", "rounds", "pauses", *list(plan(cell, watch).programs[0].round.results)[ENDING:]]
    if effort.fights * len(names) > limits.TABLE_VALUES:
        raise TrepsimError(f"a table of these fights may have at most {limits.TABLE_VALUES // len(names):,} rows")
    with start_workers(effort, effort.fights) as started:
        parts = []
        jobs = ((cell, effort.seed, chunk, watch) for chunk in started.chunks(rules, range(effort.fights)))
        for _, part in started.map(record, jobs):
            parts.append(part)
            started.progress.advance(len(part))
    table = pd.DataFrame(np.concatenate(parts, dtype=np.int64), columns=names, copy=False).rename_axis("fight")
    table["winner"] = pd.Categorical.from_codes(table["winner"], pd.Index(OUTCOMES))
    return table
