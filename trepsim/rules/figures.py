"""The names of a result's figures, among which a designer's measures have to fit."""

import re

from trepsim.errors import RuleError, unknown
from trepsim.rules.schema import Game, Promises

ENDS = ("", "_low", "_high")  # an estimate, and its interval
ESTIMATES = ("win_a", "edge", "out_of_balance", "mean_rounds", "mean_pauses")
COUNTS = ("fights", "wins_a", "wins_b", "draws", "unresolved")
COLUMNS = {*COUNTS, *(name + end for name in ESTIMATES for end in ENDS), "verdict", "seed", "format"}
# What else stands beside the measures in answers, their JSON and their tables.
MEMBERS = {
    *("rules", "effort", "measures", "figures", "lines", "to_dict", "of", "exact", "tolerance", "version"),
    *("result", "differences", "altered", "label", "edits", "is_clear", "is_at_ceiling", "name", "kind", "step"),
    *("settings", "reaches", "winner", "rounds", "pauses", "fight"),
    *("play", "play_a", "play_b", "choices", "policy", "build", "score"),
}


def columns_of(game: Game) -> set[str]:
    """The names that a sweep's results take, and so its axes can't."""
    return COLUMNS | {name + end for name in game.measures for end in ENDS}


def check_figures(game: Game) -> None:
    for name in game.measures:
        key = f"measures.{name}"
        if not re.fullmatch(r"[^\W\d_]\w*", name):
            raise RuleError("a measure's name starts with a letter, and has only letters, digits and _", key)
        if name in COLUMNS or name in MEMBERS:
            raise RuleError(f"'{name}' already has a meaning in results: choose another name", key)
        if name.endswith(ENDS[1:]) and (other := name.rpartition("_")[0]) in game.measures:
            raise RuleError(f"'{name}' is an end of the interval on '{other}': choose another name", key)
    for name, promises in game.promises.items():
        known = [*game.measures, *_added_measures(promises)]
        for promise in promises.that:
            if promise.is_of_measure and promise.figure not in known:
                raise RuleError(unknown("measure", promise.figure, known), f"promises.{name}.that")


def _added_measures(promises: Promises) -> list[str]:
    dotted = [key.removeprefix("measures.") for key in promises.set if key.startswith("measures.")]
    return [*dotted, *(table if isinstance(table := promises.set.get("measures"), dict) else ())]
