"""What happened in each fight, as a table."""

import numpy as np
import pandas as pd

from trepsim import limits
from trepsim.arguments.options import SEED, Effort
from trepsim.compiler.program import Watch
from trepsim.engine.cells import Cell
from trepsim.engine.jobs import record
from trepsim.engine.plan import plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.errors import TrepsimError
from trepsim.estimates.measures import BUILT_IN
from trepsim.estimates.sampling import workers_for
from trepsim.rules.rules import Source, load


def fight_table(rules: Source, fights: float = 10_000, *, seed: int = SEED, workers: int | None = None) -> pd.DataFrame:
    """One row for each of the fights that `simulate` counts, indexed by the number that `replay` takes.

    It has `winner`, `rounds`, `pauses` and each measure, and then each fighter's numbers and totals.
    """
    rules = load(rules)
    effort = Effort.of(fights, {"seed": seed, "workers": workers})
    cell = Cell(rules)
    watch = Watch(table=True)
    names = ["winner", *(BUILT_IN.get(name, name) for name in measure_names(rules))]
    recorded = list(plan(cell, watch).programs[0].round.results)
    names += recorded[len(names) :]
    if effort.fights * len(names) > limits.TABLE_VALUES:
        raise TrepsimError(f"a table of these fights may have at most {limits.TABLE_VALUES // len(names):,} rows")

    parts = []
    with workers_for(effort, effort.fights) as started:
        jobs = ((cell, effort.seed, chunk, watch) for chunk in started.chunks(rules, range(effort.fights)))
        for _, records in started.map(record, jobs):
            parts.append(records)
            started.progress.advance(len(records))
    table = pd.DataFrame(np.concatenate(parts, dtype=np.int64), columns=names, copy=False).rename_axis("fight")
    table["winner"] = pd.Categorical.from_codes(table["winner"], pd.Index(OUTCOMES))
    return table
