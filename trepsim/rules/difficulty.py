"""Difficulty bands: the designer's own words for how hard a fight is for side a, hardest first."""

import math

from trepsim.errors import RuleError, unknown
from trepsim.rules.schema import Game
from trepsim.rules.shares import shares_of


def check_difficulty(game: Game) -> None:
    names = list(game.difficulty)
    for name, statements in game.difficulty.items():
        key = f"difficulty.{name}"
        if not name.strip():
            raise RuleError("a band needs a name", key)
        if not statements and name != names[-1]:
            raise RuleError(
                "only the last band may be true, since no fight would get past it. List the hardest first", key
            )
        for statement in statements:
            if statement.bands:
                raise RuleError(f"a band is about figures, such as 'a wins under 50%', and not '{statement.text}'", key)
            if statement.is_of_measure and statement.figure not in game.measures:
                raise RuleError(unknown("measure", statement.figure, game.measures), key)
    _refuse_hidden_bands(game)
    for name, promises in game.promises.items():
        for scenario in promises.scenario:
            if scenario not in game.scenarios:
                raise RuleError(unknown("scenario", scenario, game.scenarios), f"promises.{name}.scenario")


def _refuse_hidden_bands(game: Game) -> None:
    """A fight takes the first band that holds, so a band that lies within an earlier one is never given."""
    earlier: list[str] = []
    for name, statements in game.difficulty.items():
        for first in earlier:
            if all(any(own.implies(theirs) for own in statements) for theirs in game.difficulty[first]):
                problem = f"no fight can be {name}, since it would be {first} first. List the hardest band first"
                raise RuleError(problem, f"difficulty.{name}")
        earlier.append(name)


def misread_units(game: Game) -> dict[str, str]:
    """The bands that take a share for a mean or a mean for a share, each with what to write."""
    problems = {}
    shares = shares_of(game) if game.difficulty else set()
    for name, statements in game.difficulty.items():
        for statement in (statement for statement in statements if statement.is_of_measure):
            measure = statement.figure
            is_past_one = any(1 < end < math.inf for end in (statement.low - 0.001, statement.high))
            if statement.unit and measure not in shares:
                problems[name] = f"{measure} is no test, so it is a mean. Leave out the %, or measure `… > 0`"
            elif not statement.unit and measure in shares and is_past_one:
                problems[name] = f"{measure} is only ever 0 or 1, so it is a share. Write it with %"
    return problems


def bands_in(game: Game, text: str) -> list[str]:
    """The bands that `hard` or `easy to hard` names, hardest first."""
    names = list(game.difficulty)
    if not names:
        raise RuleError(f"'{text}' would be a difficulty, but these rules have no [difficulty]")
    spans = {f"{one} to {other}": sorted([names.index(one), names.index(other)]) for one in names for other in names}
    spans |= {name: [place, place] for place, name in enumerate(names)}
    by_lower_case = {span.lower(): ends for span, ends in spans.items()}
    ends = spans.get(text) or by_lower_case.get(text.lower())
    if not ends:
        stranger = next((part for part in text.split(" to ") if part not in names), text)
        raise RuleError(unknown("difficulty", stranger, names))
    return names[ends[0] : ends[1] + 1]
