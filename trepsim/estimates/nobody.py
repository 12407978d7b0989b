"""Measures of nobody, such as `sum(knight, down)` where no knight fights. They have no value."""

from functools import lru_cache

from trepsim.engine.cells import Cell
from trepsim.formulas.dependencies import summed_over
from trepsim.rules.rules import Rules
from trepsim.rules.shorthand import each_listed


def measures_of_nobody(cell: Cell) -> dict[str, set[str]]:
    """Each such measure, with the kinds of fighter that it is about."""
    rules = cell.rules
    about = measures_of_kinds(rules)
    if not about:
        return {}
    sides = [rules.matchup.a, *rules.matchup.waves]
    if not rules.matchup.counting.isdisjoint(cell.params):
        sides = each_listed(rules.matchup.groups, {**rules.params, **cell.params}, rules.define)
    fighting = {kind for side in sides for kind in side}
    return {name: kinds for name, kinds in about.items() if kinds.isdisjoint(fighting)}


@lru_cache(maxsize=256)
def measures_of_kinds(rules: Rules) -> dict[str, set[str]]:
    """Those that add up some kinds of fighter, and no whole side."""
    about = {name: summed_over(measure, rules.define) for name, measure in rules.measures.items()}
    return {name: kinds for name, kinds in about.items() if kinds and all(kind in rules.fighters for kind in kinds)}
