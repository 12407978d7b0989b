"""How much a party can take: more and more foes, and one fight after another.

`crowds` has a result's figures for each number of `foes`, fewest first, and says whom it is `against`.
"""

from itertools import groupby

import pandas as pd

from trepsim.estimates.difficulty import NO_BAND, difficulty_of
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name


def describe_crowds(rules: Rules, crowds: pd.DataFrame) -> list[str]:
    """Where the fight changes difficulty, if the game has bands; and how many foes are too many."""
    return [*_bands_entered(rules, crowds), _breaking_point(rules, crowds)]


def _bands_entered(rules: Rules, crowds: pd.DataFrame) -> list[str]:
    if not rules.difficulty:
        return []
    rows = crowds.to_dict("records")
    runs = groupby(rows, key=lambda row: difficulty_of(rules, row).band or NO_BAND)
    first, *later = [f"{band} against {next(run)['against']}" for band, run in runs]
    if not later:
        return [f"The fight is already {first}, and stays so up to {rows[-1]['against']}."]
    return [f"The fight is {first}. It becomes {'; then '.join(later)}."]


def _breaking_point(rules: Rules, crowds: pd.DataFrame) -> str:
    """Too many is when the party clearly loses more than half of its fights."""
    party = side_name(rules, "a")
    beaten = crowds[crowds.win_a_high >= 0.5]
    too_many = crowds[crowds.win_a_high < 0.5]
    if beaten.empty:
        return f"Just {crowds.against.iloc[0]} is too much: {party} wins {percent(crowds.iloc[0])}."
    most = beaten.iloc[-1]
    if too_many.empty:
        return f"Even against {most.against}, {party} wins {percent(most)}."
    fares = "holds its own" if most.win_a >= 0.45 else "may or may not hold its own"
    next_up = f"against {too_many.against.iloc[0]} it wins {percent(too_many.iloc[0])}"
    return f"{party} {fares} against {most.against}, winning {percent(most)}; {next_up}."


def describe_stamina(day: Result) -> list[str]:
    """For the same fight over and over: how far side a gets, and how far it would if it began each one afresh."""
    first, *later = day.each_encounter
    # The first run of fights that it more often loses, or else the longest.
    last = next((encounter for encounter in later if encounter.cleared < 0.5), later[-1])
    party = side_name(day.rules, "a")
    single = f"Against {listing(first.foes)}, {party} wins {first.cleared:.1%} of single fights"
    return [
        f"{single}, and gets through {last.number} in a row {last.cleared:.1%} of the time.",
        f"If it began each fight afresh, that would be {first.cleared**last.number:.1%}.",
    ]
