"""An adventure room by room, for a page."""

import math
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from trepsim.questions.encounters import Encounter, harm_done
from trepsim.questions.simulate import Result
from trepsim.show.blocks import Html
from trepsim.show.charts import SIDES, figure
from trepsim.words.keys import label
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

MOST_LINES = 6  # supplies in one plot


def describe_encounters(result: Result) -> list[str]:
    """The encounter that does the most harm, and what side a walks into it with. With one encounter, nothing."""
    encounters = result.each_encounter
    if not encounters:
        return []
    sentences = [harm_done(result.rules, encounters)]
    deadliest = max(encounters, key=lambda encounter: encounter.lost)
    left = _shares_left(encounters[0], deadliest)
    spent = [f"{share:.0%} of its {label(result.rules, name)}" for name, share in left.items() if share < 0.995]
    if deadliest.lost and spent:
        party = side_name(result.rules, "a")
        sentences.append(f"On average, {party} walks into encounter {deadliest.number} with {listing(spent)}.")
    return sentences


def _shares_left(first: Encounter, later: Encounter) -> dict[str, float]:
    """What side a walks in with, as shares of what it began with."""
    began = {name: amount for name, amount in first.walks_in_with.items() if amount > 0 and name != "standing"}
    return {name: later.walks_in_with[name] / amount for name, amount in began.items()}


def encounters_table(result: Result) -> pd.DataFrame:
    """A row for each encounter. Its shares are of all fights."""
    rules = result.rules

    def row(encounter: Encounter) -> dict[str, Any]:
        cells = {
            "Encounter": encounter.number,
            "Foes": listing(encounter.foes),
            "Reached": percent(encounter, "reached"),
            "Cleared": percent(encounter, "cleared"),
            "Rounds": _tenths(encounter.rounds),
        }
        for name, amount in encounter.walks_in_with.items():
            cells[f"On entering: {label(rules, name)}"] = _tenths(amount)
        return cells | {f"So far: {label(rules, name)}": str(found) for name, found in encounter.measures.items()}

    return pd.DataFrame(map(row, result.each_encounter))


def _tenths(number: float) -> str:
    return "" if math.isnan(number) else f"{number:.1f}"


def encounters_plot(result: Result) -> Html:
    """How many fights each encounter ends, and then what side a has left as it enters each."""
    encounters = result.each_encounter
    if not encounters:
        return Html()
    names = [encounter.heading for encounter in encounters]
    cleared = [100 * encounter.cleared for encounter in encounters]
    lost = [100 * encounter.lost for encounter in encounters]
    plt.barh(names, cleared, color=SIDES["a"], label="clears it")
    plt.barh(names, lost, left=cleared, color=SIDES["b"], label="gets no further")
    plt.gca().invert_yaxis()
    plt.xlim(0, 100)
    plt.legend()
    return figure(harm_done(result.rules, encounters), x="Share of all fights (%)") + _supplies_plot(result)


def _supplies_plot(result: Result) -> Html:
    rules = result.rules
    reached = [encounter for encounter in result.each_encounter if encounter.reached]
    left = pd.DataFrame([_shares_left(reached[0], encounter) for encounter in reached])
    if left.empty or len(reached) < 2:
        return Html()
    left = 100 * left[left.iloc[-1].sort_values().index[:MOST_LINES]]
    for name in left:
        plt.plot([encounter.number for encounter in reached], left[name], marker="o", label=label(rules, str(name)))
    plt.ylim(bottom=0)
    plt.legend()
    lowest = f"{left.iloc[-1].min():.0f}% of its {label(rules, str(left.columns[0]))}"
    caption = f"{side_name(rules, 'a')} walks into encounter {reached[-1].number} with {lowest}, on average."
    return figure(caption, x="Encounter", y="Left on entering (% of the start)")
