"""Each build in the same seat of a party, against the same foes and on the same dice."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import Rules
from trepsim.study import statistics
from trepsim.study.grid import Grid, Places
from trepsim.study.options import Effort, searching
from trepsim.study.play import played_in
from trepsim.study.racing import Ledger, race, stages_up_to
from trepsim.study.sampling import results_of
from trepsim.study.simulate import Result
from trepsim.study.tournaments.answers import Seating
from trepsim.study.tournaments.builds import Builds
from trepsim.study.tournaments.duels import EVERY_PAIR, FINALISTS


def seats(
    rules: Rules, builds: Builds, seat: str, over: Mapping[str, Any], effort: Effort, workers: Workers
) -> list[Seating]:
    """An answer for each cell of the axes `over`."""
    if seat not in rules.matchup.a:
        raise TrepsimError(f"a seat is one of side a's: {unknown('fighter', seat, rules.matchup.a)}")
    seated, axes = builds.seated(rules, "a", partial(_party, rules, seat))
    grid, seatings = Grid(seated, {**over, **axes}, most_cells=math.inf), []
    for cell in np.ndindex(grid.shape[: len(over)]):
        places = np.c_[np.tile(np.array(cell, np.intp), (len(builds.names), 1)), builds.places]
        finalists = range(len(places)) if len(places) <= EVERY_PAIR else _qualify(grid, places, effort, workers)
        mixes = played_in(grid, effort, workers, places[finalists])
        columns = results_of(mixes, effort, workers)
        results = {
            builds.names[i]: Result.of(rules, effort, mixes[row], columns, row) for row, i in enumerate(finalists)
        }
        seatings.append(Seating(seat, results, len(places)))
    return seatings


def _party(rules: Rules, seat: str, name: str) -> list[Any]:
    """Side a as it is written, with another fighter for the first of one kind."""
    party = written if isinstance(written := rules.written("matchup.a"), list) else [written]
    if seat in party:
        at = party.index(seat)
        return [*party[:at], name, *party[at + 1 :]]
    at, counts = next((at, one) for at, one in enumerate(party) if isinstance(one, dict) and seat in one)
    return [*party[:at], name, counts | {seat: f"({counts[seat]}) - 1"}, *party[at + 1 :]]


def _qualify(grid: Grid, places: Places, effort: Effort, workers: Workers) -> Any:
    effort = searching(effort)
    ledger = Ledger(partial(played_in, grid, effort, workers), effort, workers, stages_up_to(effort))

    def judge(picks: Places, stage: int) -> tuple[Any, Any, Any]:
        wins = ledger.totals(places[picks[:, 0]], stage)[:, 1]
        return statistics.share(wins, ledger.stages[stage], 0 if effort.exact else statistics.Z)

    everyone = np.arange(len(places))[:, None]
    return race(everyone, judge, len(ledger.stages), FINALISTS, ranks=True)[:FINALISTS, 0].tolist()
