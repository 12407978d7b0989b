"""The names that a formula depends on."""

from collections.abc import Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from trepsim.errors import RuleError
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import READINGS, Call, Name, walk

SIDES = ("allies", "foes")


def mentions(formula: Formula, defines: Mapping[str, Formula]) -> set[str]:
    """The names, and `allies` or `foes`, that a formula uses, itself or through defines."""
    found: set[str] = set()
    waiting = [formula]
    while waiting:
        new = direct_mentions(waiting.pop()) - found
        found |= new
        waiting += [defines[name] for name in new if name in defines]
    return found


@lru_cache(maxsize=4096)
def direct_mentions(formula: Formula) -> set[str]:
    nodes = list(walk(formula.tree))
    summed_over = [node.arguments[0] for node in nodes if isinstance(node, Call) and node.function == "sum"]
    names = {
        f"{node.owner}.{node.name}" if node.owner.partition(".")[0] == "total" else node.name
        for node in nodes
        if isinstance(node, Name) and node.owner != "taken" and node not in summed_over
    }
    return names | {node.function for node in nodes if isinstance(node, Call) and node.function in SIDES}


@lru_cache(maxsize=4096)
def read_several_ways(formula: Formula) -> set[str]:
    """The rolls whose dice it looks at one by one."""
    read = (node.arguments[0] for node in walk(formula.tree) if isinstance(node, Call) and node.function in READINGS)
    return {roll.name for roll in read if isinstance(roll, Name)}


def in_order(named: Mapping[str, Formula], defines: Mapping[str, Formula]) -> dict[str, Formula]:
    """The same formulas, each after those that it needs."""
    needs = {name: sorted(named.keys() & mentions(formula, defines)) for name, formula in named.items()}
    if not any(needs.values()):
        return dict(named)
    try:
        return {name: named[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        loop = error.args[1][::-1]
        raise RuleError(f"these depend on each other: {' → '.join(loop)}", named[loop[0]].key) from None
