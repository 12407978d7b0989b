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
    """As `mentions`, but without looking into defines. A total goes by its whole name, such as `total.hits`."""
    found: set[str] = set()
    summed_over = []  # the `a` of sum(a, HP), which is no name
    for node in walk(formula.tree):
        match node:
            case Call("sum", (whom, _)):
                summed_over.append(whom)
            case Call(function) if function in SIDES:
                found.add(function)
            case Name(owner, name) if node.prefix == "total":
                found.add(f"{owner}.{name}")
            case Name(owner, name) if owner != "taken" and node not in summed_over:
                found.add(name)
    return found


@lru_cache(maxsize=4096)
def read_several_ways(formula: Formula) -> set[str]:
    """The rolls whose dice a formula looks at one by one, as `highest(pool)` does."""
    readings = [node for node in walk(formula.tree) if isinstance(node, Call) and node.function in READINGS]
    rolls = [reading.arguments[0] for reading in readings]
    return {roll.name for roll in rolls if isinstance(roll, Name)}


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
