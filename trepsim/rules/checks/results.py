"""The tables that speak of a fight's results: measures, difficulty bands and promises."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from trepsim.errors import RuleError, unknown
from trepsim.rules.difficulty import bands_in
from trepsim.rules.document import table_at
from trepsim.rules.result_names import COLUMNS, ENDS, MEMBERS
from trepsim.rules.schema import Game, Promises


def check_results(game: Game) -> None:
    for name in game.measures:
        _check_measure(game, name)
    for name in game.difficulty:
        _check_band(game, name)
    _refuse_hidden_bands(game)
    for name, promises in game.promises.items():
        _check_promises(game, promises, f"promises.{name}")


def _check_measure(game: Game, name: str) -> None:
    key = f"measures.{name}"
    if not re.fullmatch(r"[^\W\d_]\w*", name):
        raise RuleError("a measure's name starts with a letter, and has only letters, digits and _", key)
    if name in COLUMNS or name in MEMBERS:
        raise RuleError(f"'{name}' already has a meaning in results: choose another name", key)
    other = name.rpartition("_")[0]
    if name.endswith(ENDS[1:]) and other in game.measures:
        raise RuleError(f"'{name}' is an end of the interval on '{other}': choose another name", key)


def _check_band(game: Game, name: str) -> None:
    key = f"difficulty.{name}"
    statements = game.difficulty[name]
    if not name.strip():
        raise RuleError("a band needs a name", key)
    if not statements and name != list(game.difficulty)[-1]:
        raise RuleError("only the last band may be true, since no fight would get past it. List the hardest first", key)
    for statement in statements:
        if statement.bands:
            raise RuleError(f"a band is about figures, such as 'a wins under 50%', and not '{statement.text}'", key)
        if statement.is_of_measure and statement.figure not in game.measures:
            raise RuleError(unknown("measure", statement.figure, game.measures), key)


def _refuse_hidden_bands(game: Game) -> None:
    """A fight takes the first band that holds, so a band that lies within an earlier one is never given."""
    for (first, theirs), (name, own) in combinations(game.difficulty.items(), 2):
        if all(any(statement.implies(other) for statement in own) for other in theirs):
            problem = f"no fight can be {name}, since it would be {first} first. List the hardest band first"
            raise RuleError(problem, f"difficulty.{name}")


def _check_promises(game: Game, promises: Promises, key: str) -> None:
    measures = [*game.measures, *_added_measures(promises.set)]
    for scenario in promises.scenario:
        if scenario not in game.scenarios:
            raise RuleError(unknown("scenario", scenario, game.scenarios), f"{key}.scenario")
        measures += _added_measures(game.scenarios[scenario])
    for promise in promises.that:
        if promise.bands and not promises.set and not promises.scenario:  # which may have bands of their own
            bands_in(game, promise.bands, f"{key}.that")
        if promise.is_of_measure and promise.figure not in measures:
            raise RuleError(unknown("measure", promise.figure, measures), f"{key}.that")


def _added_measures(changes: Mapping[str, Any]) -> list[str]:
    dotted = [key.removeprefix("measures.") for key in changes if key.startswith("measures.")]
    return [*dotted, *table_at(dict(changes), "measures")]
