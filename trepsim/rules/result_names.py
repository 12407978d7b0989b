"""The names of a result's figures, among which a designer's measures have to fit."""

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
