"""One rule set's result, in a reader's words."""

import math
from typing import Any

import pandas as pd

from trepsim.estimates.difficulty import verdict_of
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.show.charts import SIDES, shade_fair
from trepsim.show.difficulty import shade_bands
from trepsim.show.encounters import describe_encounters
from trepsim.show.published import name_of
from trepsim.words.keys import label
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing
from trepsim.words.sides import sides
from trepsim.words.verdicts import band_meaning, fair_band


def verdicts(rules: Rules, cells: pd.DataFrame) -> list[str]:
    """The word for each row of a sweep: its difficulty where the game has bands, and otherwise its verdict."""
    return [verdict_of(rules, row) for row in cells.to_dict("records")]


def shade_verdicts(rules: Rules, tolerance: float) -> None:
    """On a plot of win percentages, shade whatever this game's fights are judged by."""
    if rules.difficulty:
        shade_bands(rules)
    elif not rules.turn.rounds:
        shade_fair(tolerance)


def describe_result(result: Result) -> list[str]:
    """How the fight goes and what that word means; then the other endings, and the game's own measures."""
    rules = result.rules
    measured = [f"“{label(rules, name)}” comes to {result.measures[name]}" for name in rules.measures]
    name = f"These are {name_of(rules)}." if name_of(rules) else ""
    if result.verdict == "none":
        rounds = counted(rules.turn.rounds or 0, "round")
        finding = f"After at most {rounds}, {listing(measured[:2] or [_wins(result)])}."
        return [finding, name, _endings(result, "a", "b", "draw", "unresolved")]
    rooms = describe_encounters(result)
    return [
        " ".join([*rooms[:1], _finding(result)]),
        *rooms[1:],
        _meaning(result),
        name,
        _endings(result, "b", "draw", "unresolved"),
        f"Among the game's own measures, {listing(measured)}." if measured else "",
    ]


def _wins(result: Result) -> str:
    return f"{sides(result.rules)[0]} wins {percent(result)}, in {result.mean_rounds:.1f} rounds on average"


def _share(result: Result, count: float) -> float:
    return count / (result.fights or 1)


def _finding(result: Result) -> str:
    a, b = sides(result.rules)
    wins = _wins(result)
    if math.isclose(_share(result, result.draws), 1):
        return "Every fight is a draw: both sides fall together, and nobody wins."
    if result.verdict == "stalls":
        return f"The fight stalls, with {_share(result, result.unresolved):.1%} unresolved: {wins}."
    if result.rules.difficulty or result.verdict == "fair":
        return f"The fight is {verdict_of(result.rules, result)}: {wins}."
    if result.verdict == "undecided":
        return f"It is too close to call this fight fair or unfair: {wins}."
    if result.edge > 0:
        return f"The fight favours {a}: it{wins.removeprefix(a)}."
    return f"The fight favours {b}: {wins}."


def _meaning(result: Result) -> str:
    if result.verdict == "stalls":
        return ""
    if result.rules.difficulty:
        return band_meaning(result.rules, result.difficulty) if result.difficulty in result.rules.difficulty else ""
    return fair_band(result.effort.tolerance, _share(result, result.wins_a + result.wins_b))


def _endings(result: Result, *winners: str) -> str:
    a, b = sides(result.rules)
    counts = {"a": result.wins_a, "b": result.wins_b, "draw": result.draws, "unresolved": result.unresolved}
    words = {"a": f"{a} wins", "b": f"{b} wins", "draw": "both sides fall in", "unresolved": "nobody wins"}
    told = [f"{words[winner]} {_share(result, counts[winner]):.1%}" for winner in winners if counts[winner]]
    return f"Of all fights, {listing(told)}." if told else ""


def by_winner(rules: Rules, fights: pd.DataFrame) -> dict[str, Any]:
    """Keywords that make seaborn colour a fight table's rows by who won."""
    a, b = sides(rules)
    endings = {"a": f"{a} wins", "b": f"{b} wins", "draw": "both sides fall", "unresolved": "still going"}
    colours = {ending: SIDES[winner] for winner, ending in endings.items() if (fights.winner == winner).any()}
    return {"hue": fights.winner.map(endings).astype(str), "hue_order": list(colours), "palette": colours}


def describe_lengths(fights: pd.DataFrame) -> list[str]:
    """How long a fight table's fights take."""
    still_going = (fights.winner == "unresolved").mean()
    if still_going > 0.1:
        return [f"{still_going:.0%} of fights are still going after round {fights.rounds.max()}."]
    short, middle, long = fights.rounds.quantile([0.1, 0.5, 0.9], interpolation="higher")
    return [
        f"Half of all fights are over by round {middle}, and four in five end between rounds {short} and {long}.",
        f"The longest took {fights.rounds.max()}.",
    ]
