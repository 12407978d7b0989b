"""The total at which a typical group enters each of a game's difficulty bands."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from trepsim.engine.cells import Cell
from trepsim.estimates.costs import PAR
from trepsim.estimates.difficulty import difficulty_of
from trepsim.estimates.measures import Measures
from trepsim.estimates.mixes import Mix
from trepsim.estimates.statistics import Numbers, rows_of
from trepsim.search.costs.bouts import Bout, Fought, Referee, total_of
from trepsim.search.costs.fitting import Fitted

FIRST_TOTALS = (0.1 * PAR, 2 * PAR)
FIRST_GROUPS = 16
CLOSER_LOOKS = (0.3, 0.2)  # each draws totals up to e to this power from where a band seems to begin
GROUPS_A_LOOK = 10
RESAMPLES = 400


class Budget(NamedTuple):
    """Where a band begins, with its interval. It has no value if no group was on one side of it."""

    value: float | None
    low: float
    high: float


def budgets_of(referee: Referee, fitted: Fitted, fights: int, dice: random.Random) -> dict[str, Budget]:
    """For each band but the easiest, hardest first."""
    names = list(referee.rules.difficulty)[:-1]
    recruiter = fitted.recruiter(dice)
    totals: list[float] = []
    bands: list[int] = []

    def fight(wanted: Sequence[float]) -> None:
        groups = [recruiter.group(total) for total in wanted]
        totals.extend(total_of(group, recruiter.costs) for group in groups)
        bands.extend(_bands(referee, referee.fight([Bout((), group) for group in groups], fights, fitted.scale)))

    fight(np.geomspace(*FIRST_TOTALS, FIRST_GROUPS).tolist())
    for reach in CLOSER_LOOKS:
        marks = [_dividing(np.array(totals), np.array(bands) <= band) for band in range(len(names))]
        fight([mark * math.exp(step) for mark in marks for step in np.linspace(-reach, reach, GROUPS_A_LOOK)])
    resampler = np.random.default_rng(dice.getrandbits(64))
    return {name: _budget(np.array(totals), np.array(bands) <= band, resampler) for band, name in enumerate(names)}


def groups_for_budgets(bands: int) -> int:
    """How many groups it takes, for the progress bar."""
    return FIRST_GROUPS + (bands - 1) * len(CLOSER_LOOKS) * GROUPS_A_LOOK if bands > 1 else 0


def _bands(referee: Referee, fought: Sequence[Fought]) -> list[int]:
    """The place of each bout's band, from 0 for the hardest. One that is in no band counts as the easiest."""
    rules = referee.rules
    measures = Measures([Mix([Cell(rules)])] * len(fought))
    columns = measures.summarise(np.array([one.totals for one in fought]), tolerance=0)
    names = list(rules.difficulty)
    bands = [difficulty_of(rules, row).band for row in rows_of(columns)]
    return [names.index(band or names[-1]) for band in bands]


def _budget(totals: Numbers, is_in: Any, resampler: np.random.Generator) -> Budget:
    if not is_in.any():
        return Budget(None, float(totals.max()), math.inf)
    if is_in.all():
        return Budget(None, 0.0, float(totals.min()))
    samples = resampler.integers(len(totals), size=(RESAMPLES, len(totals)))
    low, high = np.quantile([_dividing(totals[sample], is_in[sample]) for sample in samples], [0.025, 0.975])
    mark = _dividing(totals, is_in)
    # Any mark between two neighbouring groups divides them equally well.
    below = totals[totals < mark].max(initial=0)
    above = totals[totals > mark].min(initial=math.inf)
    return Budget(mark, float(min(low, below)), float(max(high, above)))


def _dividing(totals: Numbers, is_in: Any) -> float:
    """The total that as many groups pass without being in the band, as are in the band without passing it."""
    ordered = np.sort(totals)
    outside = len(totals) - int(is_in.sum())
    return math.sqrt(ordered[max(outside - 1, 0)] * ordered[min(outside, len(totals) - 1)])
