"""The exact odds of one formula."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import icepool
from icepool import Die

from trepsim import limits
from trepsim.errors import TrepsimError, unknown
from trepsim.formulas.dependencies import SIDES, in_order, mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import ARITHMETIC, COMPARISONS, DIVIDES_BY_ZERO, Call, Dice, Name, Node, Number, Pool, walk

TAIL = 1e-9  # an exploding die is cut off once it is less likely than this to go further
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    "not": operator.not_,
    "and": lambda a, b: bool(a and b),
    "or": lambda a, b: bool(a or b),
    "min": min,
    "max": max,
    "abs": abs,
    "clamp": lambda value, low, high: max(low, min(value, high)),
}


class TooMuchWork(TrepsimError):
    pass


@lru_cache(maxsize=4096)
def dice_total(count: int, faces: int, mark: int, pool: Pool) -> Die[int]:
    """The total of one dice term, or its successes. A Fudge die is still 1 to 3 here."""
    if count < 1 or faces < 1:
        return Die([0])
    depth = math.ceil(math.log(1 / TAIL, faces)) - 1 if pool.explodes else 0
    size, kept = faces * (depth + 1), min(count, abs(pool.keep))
    summing = (count if pool.success else count * size) ** 2 // 2 if count > 1 else 0
    if size * 10 + (count**2 * kept * size**2 // 4 if 0 < kept < count else summing) > limits.ODDS_WORK:
        raise TooMuchWork(f"{count}d{faces} has too many outcomes to work out exactly")
    die = icepool.d(faces).explode(depth=depth) if depth else icepool.d(faces)
    if pool.success:
        die = die.map(lambda face: int(COMPARISONS[pool.success](face, mark)), star=False)
    if 0 < kept < count:
        return die.highest(count, kept) if pool.keep > 0 else die.lowest(count, kept)
    total, doubled = Die([0]), die
    for bit in reversed(f"{count:b}"):  # by doubling: icepool adds dice one by one, recursively
        total = total + doubled if bit == "1" else total
        count >>= 1
        doubled = doubled + doubled if count else doubled
    return total


def distribution(formula: Formula, rolls: Mapping[str, Formula]) -> dict[int, Fraction]:
    """The chance of each value. Each of the `rolls` is made once."""
    named = in_order(rolls, {})
    used = mentions(formula, named)
    trees = [formula.tree, *(roll.tree for name, roll in named.items() if name in used)]
    times = Counter(node.name for tree in trees for node in walk(tree) if isinstance(node, Name))
    # Only a roll that is mentioned twice must be tried value by value. Any other is worked out where it stands.
    die = _Solver(named).given(formula, [item for item in named.items() if times[item[0]] > 1], {})
    return {value: Fraction(weight, die.denominator()) for value, weight in die.items() if weight}


class _Solver:
    def __init__(self, rolls: Mapping[str, Formula]):
        self.rolls, self.work = rolls, 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.ODDS_WORK:
            raise TooMuchWork("this has too many outcomes to work out exactly")

    def given(self, formula: Formula, rolls: list[tuple[str, Formula]], known: dict[str, int]) -> Die[int]:
        if not rolls:
            return self.solve(formula, formula.tree, known)
        (name, roll), *later = rolls
        outcomes = self.solve(roll, roll.tree, known)
        return self.mix(outcomes, lambda value: self.given(formula, later, known | {name: value}))

    def mix(self, die: Die[Any], then: Callable[[Any], Die[int]]) -> Die[int]:
        """Roll one die to find which other to roll."""
        parts = []
        for outcome in die:
            parts.append(then(outcome))
            self.spend(5 * len(parts[-1]))
        return Die(parts, times=die.quantities())

    def combine(self, function: Callable[..., Any], first: Die[Any], second: Die[Any]) -> Die[Any]:
        self.spend(len(first) * len(second))
        weights: Counter[Any] = Counter()
        for a, ways in first.items():
            for b, more_ways in second.items():
                weights[function(a, b)] += ways * more_ways
        self.spend(10 * len(weights))
        return Die(weights)

    def solve(self, formula: Formula, node: Node, known: dict[str, int]) -> Die[int]:
        self.spend(100)
        try:
            die = self.unchecked(formula, node, known)
        except ZeroDivisionError:
            raise formula.error(DIVIDES_BY_ZERO, node) from None
        except RecursionError:
            raise formula.error("these rolls depend on each other too deeply", node) from None
        except TooMuchWork as error:
            raise formula.error(str(error), node) from None
        if max(-die.min_outcome(), die.max_outcome()) > limits.VALUE:
            raise formula.error(f"this goes past the limit of ±{limits.VALUE:,}", node)
        return die

    def unchecked(self, formula: Formula, node: Node, known: dict[str, int]) -> Die[int]:
        def solve(part: Node) -> Die[int]:
            return self.solve(formula, part, known)

        def together(parts: tuple[Node, ...]) -> Die[Any]:
            outcomes = Die({(): 1})
            for part in parts:
                outcomes = self.combine(lambda earlier, value: (*earlier, value), outcomes, solve(part))
            return outcomes

        match node:
            case Number(value):
                return Die([value])
            case Name("", name) if name in known:
                return Die([known[name]])
            case Name("", name) if name in self.rolls:
                return self.solve(self.rolls[name], self.rolls[name].tree, known)
            case Name(owner, name):
                problem = unknown("name", f"{owner}.{name}".lstrip("."), self.rolls)
                raise formula.error(f"{problem} Give it a value, as in --set {name}=7", node)
            case Dice(arguments, _, pool):
                return self.mix(together(arguments), lambda terms: self.dice(formula, node, pool, *terms))
            case Call(function) if function in (*SIDES, "sum"):
                raise formula.error(f"{function}() needs a fight", node)
            case Call("if", (condition, yes, no)):
                return self.mix(solve(condition).map(bool, star=False), lambda truth: solve(yes if truth else no))
            case Call("lookup", (index, *entries)):
                return self.mix(solve(index).clip(0, len(entries) - 1), lambda at: solve(entries[at]))
            case Call("compare", (left, right), _, (sign,)):
                return self.combine(lambda a, b: int(COMPARISONS[sign](a, b)), solve(left), solve(right))
            case Call("compare", arguments, _, signs):
                links = [COMPARISONS[sign] for sign in signs]
                return together(arguments).map(lambda v: int(all(map(operator.call, links, v, v[1:]))), star=False)
            case Call("not" | "abs" | "clamp" as function, arguments):
                return together(arguments).map(lambda values: int(FUNCTIONS[function](*values)), star=False)
            case Call(function, arguments):
                apply = FUNCTIONS[function]
                return reduce(lambda a, b: self.combine(lambda x, y: int(apply(x, y)), a, b), map(solve, arguments))

    def dice(self, formula: Formula, node: Node, pool: Pool, count: int, faces: int, mark: int) -> Die[int]:
        if count > limits.DICE:
            raise formula.error(f"this can roll more than {limits.DICE:,} dice at once", node)
        if pool.explodes and faces == 1 and count > 0:
            raise formula.error("this can roll a one-sided die that explodes, which never stops", node)
        total = dice_total(count, faces, mark + 2 * pool.fudge, pool)
        self.spend(len(total) ** 2 // 4 if count > 1 else 0)
        kept = min(max(count, 0), abs(pool.keep) or count)
        return total - 2 * kept if pool.fudge and not pool.success and count > 0 else total
