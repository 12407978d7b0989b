"""The exact odds of one formula."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, cast

from icepool import Die

from trepsim import limits
from trepsim.errors import unknown
from trepsim.formulas.dependencies import SIDES, in_order, mentions, read_several_ways
from trepsim.formulas.dice import FUDGE, NOT_JUST_DICE, Pool
from trepsim.formulas.handfuls import Hand, TooMuchWork, dice_total, hands, read
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import (
    ARITHMETIC,
    COMPARISONS,
    DIVIDES_BY_ZERO,
    READINGS,
    Call,
    Dice,
    Name,
    Node,
    Number,
    walk,
)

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


@dataclass(frozen=True, order=True)
class Lying:
    """A roll's dice. To icepool a bare tuple would be several outcomes."""

    hand: Hand


Known = dict[str, int | Lying]


def distribution(formula: Formula, rolls: Mapping[str, Formula]) -> dict[int, Fraction]:
    """The chance of each value. Each of the `rolls` is made once."""
    named = in_order(rolls, {})
    used = mentions(formula, named)
    trees = [formula.tree, *(roll.tree for name, roll in named.items() if name in used)]
    times = Counter(node.name for tree in trees for node in walk(tree) if isinstance(node, Name))
    # Only a roll that is mentioned twice, or read die by die, must be tried value by value.
    looked_into = {name for roll in (formula, *named.values()) for name in read_several_ways(roll)}
    fixed = [(name, roll) for name, roll in named.items() if times[name] > (name not in looked_into)]
    die = _Solver(named, looked_into).given(formula, fixed, {})
    return {value: Fraction(weight, die.denominator()) for value, weight in die.items() if weight}


@lru_cache(maxsize=4096)
def _always(value: int) -> Die[int]:
    return Die([value])


def _applied(function: str, signs: Sequence[str], values: Sequence[int]) -> int:
    """A function or an operator of some values. A chain of comparisons has `signs`."""
    if function == "compare":
        links = zip(signs, values, values[1:], strict=False)
        return int(all(COMPARISONS[sign](left, right) for sign, left, right in links))
    if function in ("not", "abs", "clamp"):
        return int(FUNCTIONS[function](*values))
    return int(reduce(FUNCTIONS[function], values))


class _Solver:
    def __init__(self, rolls: Mapping[str, Formula], looked_into: set[str]):
        self.rolls, self.looked_into, self.work = rolls, looked_into, 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.ODDS_WORK:
            raise TooMuchWork("this has too many outcomes to work out exactly")

    def given(self, formula: Formula, rolls: list[tuple[str, Formula]], known: Known) -> Die[int]:
        if not rolls:
            return self.solve(formula, formula.tree, known)
        (name, roll), *later = rolls
        outcomes = self.lying(roll, known) if name in self.looked_into else self.solve(roll, roll.tree, known)
        return self.mix(outcomes, lambda value: self.given(formula, later, known | {name: value}))

    def lying(self, roll: Formula, known: Known) -> Die[Any]:
        """The ways that a roll's dice can lie."""
        if not isinstance(dice := roll.tree, Dice) or dice.pool.reading != "sum":
            raise roll.error(NOT_JUST_DICE)

        def hands_of(terms: tuple[int, int]) -> Die[Any]:
            self.check(roll, dice, dice.pool, *terms)
            return Die({Lying(hand): ways for hand, ways in hands(*terms, dice.pool)})

        count, faces = (self.solve(roll, part, known) for part in dice.arguments[:2])
        return self.mix(self.combine(lambda *terms: terms, count, faces), hands_of)

    def mix(self, die: Die[Any], then: Callable[[Any], Die[int]]) -> Die[int]:
        """Roll one die to find which other to roll."""
        weights: Counter[Die[int]] = Counter()
        for outcome, ways in die.items():
            part = then(outcome)
            self.spend(5 * len(part))
            weights[part] += ways
        return Die(list(weights), times=list(weights.values()))

    def combine(self, function: Callable[..., Any], first: Die[Any], second: Die[Any]) -> Die[Any]:
        self.spend(len(first) * len(second))
        weights: Counter[Any] = Counter()
        for a, ways in first.items():
            for b, more_ways in second.items():
                weights[function(a, b)] += ways * more_ways
        self.spend(10 * len(weights))
        return Die(weights)

    def solve(self, formula: Formula, node: Node, known: Known) -> Die[int]:
        try:
            value = self.settled(node, known)
            self.spend(100 if value is None else 0)
            die = self.unchecked(formula, node, known) if value is None else _always(value)
        except ZeroDivisionError:
            raise formula.error(DIVIDES_BY_ZERO, node) from None
        except RecursionError:
            raise formula.error("these rolls depend on each other too deeply", node) from None
        except TooMuchWork as error:
            raise formula.error(str(error), node) from None
        if max(-die.min_outcome(), die.max_outcome()) > limits.VALUE:
            raise formula.error(f"this goes past the limit of ±{limits.VALUE:,}", node)
        return die

    def settled(self, node: Node, known: Known) -> int | None:
        """The value of plain arithmetic on rolls that have been made, which is far quicker without dice. Else None."""
        self.work += 1
        match node:
            case Number(value):
                return value
            case Name("", name) if name in known and name not in self.looked_into:
                return cast(int, known[name])
            case Call("if", (condition, yes, no)):
                truth = self.settled(condition, known)
                return None if truth is None else self.settled(yes if truth else no, known)
            case Call(function, arguments, _, signs) if function in FUNCTIONS or function == "compare":
                values = []
                for argument in arguments:
                    part = self.settled(argument, known)
                    if part is None:
                        return None
                    values.append(part)
                value = _applied(function, signs, values)
                return value if abs(value) <= limits.VALUE else None  # so that the slow way names the fault
        return None

    def unchecked(self, formula: Formula, node: Node, known: Known) -> Die[int]:
        def solve(part: Node) -> Die[int]:
            return self.solve(formula, part, known)

        def together(parts: tuple[Node, ...]) -> Die[Any]:
            outcomes = Die({(): 1})
            for part in parts:
                outcomes = self.combine(lambda earlier, value: (*earlier, value), outcomes, solve(part))
            return outcomes

        match node:
            case Number(value):
                return _always(value)
            case Name("", name) if name in known:
                return _always(self.read(name, known[name], 0, "sum"))
            case Call(function, (Name(_, name), *mark), _, signs) if function in READINGS:
                marks, lying = solve(mark[0]) if mark else Die([0]), known.get(name) or solve(node.arguments[0])
                return marks.map(lambda value: self.read(name, lying, value, function, *signs), star=False)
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
            case Call("compare" | "not" | "abs" | "clamp" as function, arguments, _, signs):
                return together(arguments).map(lambda values: _applied(function, signs, values), star=False)
            case Call(function, arguments):
                apply = FUNCTIONS[function]
                return reduce(lambda a, b: self.combine(lambda x, y: int(apply(x, y)), a, b), map(solve, arguments))

    def check(self, formula: Formula, node: Node, pool: Pool, count: int, faces: int) -> None:
        for value, most, problem in pool.faults(count, faces) if faces > 0 else ():
            if value > most:
                raise formula.error(f"this can roll {problem}", node)

    def dice(self, formula: Formula, node: Node, pool: Pool, count: int, faces: int, mark: int) -> Die[int]:
        self.check(formula, node, pool, count, faces)
        total = dice_total(count, faces, mark + FUDGE * pool.fudge, pool)
        self.spend(len(total) ** 2 // 4 if count > 1 else 0)
        return total - FUDGE * pool.summed(max(count, 0), min, max) if pool.fudge else total

    def read(self, name: str, lying: Any, mark: int, reading: Any, *sign: str) -> int:
        dice: Any = self.rolls[name].tree
        hand = tuple(die - FUDGE * dice.pool.fudge for die in lying.hand)
        return read(hand, mark, dice.pool.read_as(reading, *sign))
