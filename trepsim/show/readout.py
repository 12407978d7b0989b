"""What the workbench shows of a result. It is plain HTML: drawing a plot would take longer than the fights."""

import math

import numpy as np

from trepsim.engine.plan import Cell, record
from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, say, tag
from trepsim.study.answer import estimate, percent, points
from trepsim.study.compare import Comparison


def summary(comparison: Comparison, is_last: bool) -> Html:
    change = comparison.changes[0]
    result = change.result
    if not change.differences:
        difference = "These are the starting rules."
    elif change.altered == 0:
        difference = "Every fight goes as under the starting rules."
    else:
        doubt = "" if change.is_clear() else ", which can't be told from zero"
        difference = f"{points(change)} points from the starting rules{doubt}."
    effort = f"{result.fights:,} fights{'' if is_last else ', and sharpening'}. Brackets are 95% intervals."
    finding = f"{result.rules.side_name('a')} wins {percent(result)}: {result.verdict}."
    length = f"A fight lasts {estimate(result, 'mean_rounds')} rounds."
    return say(finding, kind="finding") + say(difference) + say(effort, kind="made") + say(length)


def lengths(rules: Rules, fights: int, seed: int) -> Html:
    _, records = record(np.zeros(1, bool), Cell(rules), seed, range(fights))
    rounds = records[:, 1]
    short, long, most = np.quantile(rounds, [0.1, 0.9, 0.99], method="inverted_cdf")
    size = math.ceil(most / 60)  # rounds to a bar
    counts = np.bincount((rounds[rounds <= most] - 1) // size)
    bars = [tag("div", style=f"flex: 1; height: {n / counts.max():.0%}; background: #332288") for n in counts]
    spread = f"Four in five end between rounds {short} and {long}."
    row = "display: flex; align-items: end; gap: 1px; height: 6em"
    ends = tag("span", "round 1") + tag("span", len(counts) * size)
    axis = tag("div", ends, style="display: flex; justify-content: space-between")
    return tag("div", *bars, role="img", aria_label=spread, style=row) + axis + say(spread)
