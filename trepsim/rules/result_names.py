"""The names of a result's figures, among which a designer's measures have to fit."""

import re
from collections.abc import Mapping
from typing import Any

from trepsim.errors import RuleError, unknown
from trepsim.rules.difficulty import bands_in, check_difficulty
from trepsim.rules.schema import Game

ENDS = ("", "_low", "_high")  # an estimate, and its interval
ESTIMATES = ("win_a", "edge", "out_of_balance", "mean_rounds", "mean_pauses")
COUNTS = ("fights", "wins_a", "wins_b", "draws", "unresolved")
COLUMNS = {*COUNTS, *(name + end for name in ESTIMATES for end in ENDS), "verdict", "seed", "format"}
# What else stands beside the measures in answers, their JSON and their tables.
MEMBERS = {
    *("rules", "effort", "measures", "figures", "lines", "to_dict", "of", "exact", "tolerance", "version"),
    *("result", "differences", "altered", "label", "edits", "is_clear", "is_at_ceiling", "name", "kind", "step"),
    *("settings", "reaches", "each_encounter", "winner", "rounds", "pauses", "fight"),
    *("play", "play_a", "play_b", "choices", "policy", "build", "score"),
}


def columns_of(game: Game) -> set[str]:
    """The names that a sweep's results take, and so its axes can't."""
    return COLUMNS | {name + end for name in game.measures for end in ENDS}


def check_result_names(game: Game) -> None:
    check_difficulty(game)
    for name in game.measures:
        key = f"measures.{name}"
        if not re.fullmatch(r"[^\W\d_]\w*", name):
            raise RuleError("a measure's name starts with a letter, and has only letters, digits and _", key)
        if name in COLUMNS or name in MEMBERS:
            raise RuleError(f"'{name}' already has a meaning in results: choose another name", key)
        other = name.rpartition("_")[0]
        if name.endswith(ENDS[1:]) and other in game.measures:
            raise RuleError(f"'{name}' is an end of the interval on '{other}': choose another name", key)
    for name, promises in game.promises.items():
        known = [*game.measures, *_added_measures(promises.set)]
        known += [added for scenario in promises.scenario for added in _added_measures(game.scenarios[scenario])]
        for promise in promises.that:
            if promise.bands and not promises.set and not promises.scenario:  # which may have bands of their own
                _check_bands(game, promise.bands, f"promises.{name}.that")
            if promise.is_of_measure and promise.figure not in known:
                raise RuleError(unknown("measure", promise.figure, known), f"promises.{name}.that")


def _check_bands(game: Game, text: str, key: str) -> None:
    try:
        bands_in(game, text)
    except RuleError as error:
        raise RuleError(error.problem, key) from None


def _added_measures(changes: Mapping[str, Any]) -> list[str]:
    dotted = [key.removeprefix("measures.") for key in changes if key.startswith("measures.")]
    table = changes.get("measures")
    return [*dotted, *(table if isinstance(table, dict) else ())]
