"""Whether some results keep a promise."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from trepsim.engine.totals import Measure
from trepsim.estimates import statistics
from trepsim.estimates.difficulty import depth_in, difficulty_of
from trepsim.estimates.statistics import Columns, rows_of
from trepsim.rules.difficulty import bands_in
from trepsim.rules.promise import Promise
from trepsim.rules.result_names import ENDS
from trepsim.rules.rules import Rules

STATUSES = ("broken", "undecided", "held")  # the worst first
EXACT_SLACK = 1e-7  # the exact solver's bound, in percent
DEEPEST = 1e9  # in a band that has no edge


class Judged(NamedTuple):
    """For each rule set: a promise's status, and its figure with an interval, in the promise's own unit."""

    status: Any
    value: Any
    low: Any
    high: Any


def judge_difficulty(promise: Promise, rule_sets: Sequence[Rules], columns: Columns, z: float) -> Judged:
    """For a promise such as `it is hard`. Its figure is how deep each result lies in the promised bands."""
    statuses = []
    depths = []
    for rules, row in zip(rule_sets, rows_of(columns), strict=True):
        promised = bands_in(rules, promise.bands)
        found = difficulty_of(rules, row, z)
        kept = [band in promised and row["verdict"] != "stalls" for band in (found.band, *found.perhaps)]
        statuses.append("held" if all(kept) else "undecided" if any(kept) else "broken")
        depths.append(min(depth_in(promised, rules, row), DEEPEST))
    return Judged(np.array(statuses), *[np.array(depths)] * 3)


def judge(promise: Promise, columns: Columns, z: float) -> Judged:
    fights = columns["fights"]
    is_exact = fights[0] is None
    if promise.unit != "%":
        value, low, high = (columns[promise.figure + end] for end in ENDS)
    elif is_exact:
        value = low = high = 100 * columns[promise.figure]
    else:  # Not Wilson's interval, which after one lucky fight would hold that a rare thing is common enough.
        count = columns[promise.figure] * (fights if promise.is_of_measure else 1)
        value, low, high = (100 * share for share in statistics.average(count, count, fights, z))
    slack = EXACT_SLACK if is_exact else 0
    is_held = (promise.low - slack <= low) & (high <= promise.high + slack)
    is_broken = (high < promise.low) | (low > promise.high) | np.isnan(value)  # a measure of nobody keeps none
    return Judged(np.select([is_held, is_broken], ["held", "broken"], "undecided"), value, low, high)


def worst(promise: Promise, judged: Judged) -> int:
    """The rule set with the worst status; and among those, the least room to spare."""
    room = np.minimum(judged.value - promise.low, promise.high - judged.value)
    return min(range(len(room)), key=lambda row: (STATUSES.index(judged.status[row]), room[row]))


def wrong_unit(promise: Promise, measures: Sequence[Measure]) -> str | None:
    """What is wrong with a promise's `%`, or its lack of one. `measures` has the game's at each setting."""
    if not promise.is_of_measure:
        return None
    promised = [measure for measure in measures if measure.name == promise.figure]
    if promise.unit and not all(measure.is_zero_or_one for measure in promised):
        return f"{promise.figure} can be other than 0 or 1, so it is a mean. Leave out the %, or measure `… > 0`"
    is_past_one = any(1 < end < math.inf for end in (promise.low, promise.high))
    if not promise.unit and is_past_one and all(measure.is_share for measure in promised):
        return f"{promise.figure} is only ever 0 or 1, so it is a share. Write it with %"
    return None
