"""What the workbench shows of some rules: a quick answer and then better ones, as plain data for the front end."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from trepsim.engine.jobs import record
from trepsim.engine.plan import Cell
from trepsim.estimates.measures import Estimate
from trepsim.estimates.statistics import STALLING
from trepsim.questions.compare import Comparison, compare
from trepsim.rules.rules import Rules
from trepsim.show import words

FIRST_FIGHTS, MOST_FIGHTS, LENGTH_FIGHTS = 2_000, 2_000_000, 20_000
LONGEST_STEP, LONGEST_IN_DOUBT = 0.25, 1.5  # seconds. A change has to wait for the step that is running
BUILT_IN = {"mean_rounds": "Rounds", "mean_pauses": "Pauses for breath"}


def sharpening(start: Rules, rules: Rules, seed: int) -> Iterator[tuple[Comparison, dict[str, Any]]]:
    fights, is_last = FIRST_FIGHTS, False
    while not is_last:
        began = time.monotonic()
        comparison = compare(start, rules, fights=fights, seed=seed)
        took = time.monotonic() - began
        if fights <= LENGTH_FIGHTS:
            lengths = np.bincount(record(np.zeros(1, bool), Cell(rules), seed, range(fights))[1][:, 1]).tolist()
        longest = LONGEST_IN_DOUBT if comparison.changes[0].result.verdict == "undecided" else LONGEST_STEP
        # The first step's time is mostly compiling, so it says little about the next.
        growth = 5 if fights == FIRST_FIGHTS else min(10, int(longest / max(took, 1e-3)))
        is_last = fights >= MOST_FIGHTS or growth < 2
        remarks = [*rules.cautions, *comparison.changes[0].result.unused.warning()] if is_last else []
        yield comparison, _answer(comparison) | {"lengths": lengths, "is_last": is_last, "remarks": remarks}
        fights = min(MOST_FIGHTS, fights * growth)


def wording(rules: Rules, tolerance: float) -> dict[str, Any]:
    """The part of an answer that needs no fights."""
    labels = BUILT_IN | {name: words.label(rules, f"measures.{name}") for name in rules.measures}
    return {"sides": words.sides(rules), "labels": labels, "tolerance": tolerance, "stalling": STALLING}


def _answer(comparison: Comparison) -> dict[str, Any]:
    before, (change,) = comparison.before, comparison.changes
    result = change.result

    def figures(found: Any) -> dict[str, Estimate]:
        measured = {name: estimate for name, estimate in found.measures.items() if estimate.has_value}
        return {"win_a": Estimate.of(found, "win_a", is_share=True), **measured}

    return wording(result.rules, result.effort.tolerance) | {
        **{name: result[name] for name in ("fights", "wins_a", "wins_b", "draws", "unresolved", "verdict")},
        "edge": Estimate.of(result, "edge", is_share=False),
        "figures": figures(result),
        "original": figures(before),
        "change": figures(change),
    }
