"""What the lab shows of some rules: a quick answer and then better ones, as plain data for the front end."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from trepsim.engine.cells import Cell
from trepsim.engine.jobs import record
from trepsim.estimates.difficulty import difficulty_of
from trepsim.estimates.measures import Estimate
from trepsim.questions.changes.fight import Change
from trepsim.questions.compare import Comparison, compare
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.workbench.wording import wording

FIRST_FIGHTS = 2_000
MOST_FIGHTS = 2_000_000
LENGTH_FIGHTS = 20_000  # at most, for the chart of how long fights last
LONGEST_STEP = 0.25  # seconds. A change has to wait for the step that is running
LONGEST_IN_DOUBT = 1.5
COUNTS = ("fights", "wins_a", "wins_b", "draws", "unresolved")


def sharpening(original: Rules | None, rules: Rules, seed: int) -> Iterator[tuple[Comparison, dict[str, Any]]]:
    """A new scenario may have no original to be compared with."""
    fights = FIRST_FIGHTS
    is_last = False
    while not is_last:
        began = time.monotonic()
        comparison = compare(original or rules, rules, fights=fights, seed=seed)
        result = comparison.changes[0].result
        growth = _growth(result, time.monotonic() - began)
        is_last = fights >= MOST_FIGHTS or growth < 2
        if fights <= LENGTH_FIGHTS:
            lengths = _lengths(rules, seed, fights)
        remarks = [*rules.cautions, *result.unused.warning()] if is_last else []
        compared = _compared(comparison) if original else {"original": {}, "change": {}}
        answer = _of_result(result) | compared | {"lengths": lengths, "is_last": is_last, "remarks": remarks}
        yield comparison, answer
        fights = min(MOST_FIGHTS, fights * growth)


def _figures(found: Result | Change) -> dict[str, Estimate]:
    """A measure of nobody has no value, and is left out."""
    measured = {name: estimate for name, estimate in found.measures.items() if estimate.has_value}
    return {"win_a": Estimate.of(found, "win_a", is_share=True), **measured}


def _growth(result: Result, seconds: float) -> int:
    """How many times as many fights the next step can have."""
    if result.fights == FIRST_FIGHTS:  # its time was mostly compiling, which says little about the next
        return 5
    longest = LONGEST_IN_DOUBT if result.verdict == "undecided" else LONGEST_STEP
    return min(10, int(longest / max(seconds, 1e-3)))


def _lengths(rules: Rules, seed: int, fights: int) -> list[int]:
    """How many fights ended in each round."""
    never_halted = np.zeros(1, bool)
    _, records = record(never_halted, Cell(rules), seed, range(fights))
    return list(map(int, np.bincount(records[:, 1])))


def _of_result(result: Result) -> dict[str, Any]:
    return {
        **wording(result.rules, result.effort.tolerance),
        **{name: result[name] for name in COUNTS},
        "verdict": result.verdict,
        "difficulty": difficulty_of(result.rules, result)._asdict(),
        "figures": _figures(result),
    }


def _compared(comparison: Comparison) -> dict[str, Any]:
    (change,) = comparison.changes
    before = comparison.before
    has_difficulty = before.rules.difficulty and before.verdict != "stalls"
    return {
        "altered": change.altered,
        "original_difficulty": difficulty_of(before.rules, before)._asdict() if has_difficulty else None,
        "original": _figures(before),
        "change": _figures(change),
    }
