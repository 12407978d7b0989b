"""What is in a formula, and in the defines that it leads to."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from trepsim.errors import RuleError
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import READINGS, Call, Dice, Name, Node, walk

SIDES = ("allies", "foes")
Defines = Mapping[str, Formula]


def mentions(formula: Formula, defines: Defines) -> set[str]:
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
    groups = []  # the `a` of sum(a, HP), which is no name
    for node in walk(formula.tree):
        match node:
            case Call("sum", (whom, _)):
                groups.append(whom)
            case Call(function) if function in SIDES:
                found.add(function)
            case Name() if node.prefix == "total":
                found.add(node.written)
            case Name(owner, name) if owner != "taken" and node not in groups:
                found.add(name)
    return found


def with_defines(formula: Formula, defines: Defines) -> list[Formula]:
    """A formula, and then the defines that it leads to."""
    return [formula, *(defines[name] for name in sorted(mentions(formula, defines)) if name in defines)]


def nodes_of(formula: Formula, defines: Defines) -> Iterator[Node]:
    return (node for part in with_defines(formula, defines) for node in walk(part.tree))


def has_dice(formula: Formula, defines: Defines) -> bool:
    return any(isinstance(node, Dice) for node in nodes_of(formula, defines))


def summed_over(measure: Formula, defines: Defines) -> set[str]:
    """The sides and the kinds of fighter that a measure adds up."""
    sums = [node for node in nodes_of(measure, defines) if isinstance(node, Call) and node.function == "sum"]
    return {whom.name for whom, _ in (call.arguments for call in sums) if isinstance(whom, Name)}


def joined_by(operators: Collection[str], node: Node, defines: Defines) -> Iterator[Node]:
    """The parts of a chain such as `a and b and c`, with its defines written out."""
    match node:
        case Call(function, parts) if function in operators:
            for part in parts:
                yield from joined_by(operators, part, defines)
        case Name("", name) if name in defines:
            yield from joined_by(operators, defines[name].tree, defines)
        case _:
            yield node


@lru_cache(maxsize=4096)
def read_several_ways(formula: Formula) -> set[str]:
    """The rolls whose dice a formula looks at one by one, as `highest(pool)` does."""
    readings = [node for node in walk(formula.tree) if isinstance(node, Call) and node.function in READINGS]
    rolls = [reading.arguments[0] for reading in readings]
    return {roll.name for roll in rolls if isinstance(roll, Name)}


def in_order(named: Mapping[str, Formula], defines: Defines) -> dict[str, Formula]:
    """The same formulas, each after those that it needs."""
    needs = {name: sorted(named.keys() & mentions(formula, defines)) for name, formula in named.items()}
    if not any(needs.values()):
        return dict(named)
    try:
        return {name: named[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        loop = error.args[1][::-1]
        raise RuleError(f"these depend on each other: {' → '.join(loop)}", named[loop[0]].key) from None
