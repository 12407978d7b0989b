"""The exact odds of one formula."""

from __future__ import annotations

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from trepsim import limits
from trepsim.errors import unknown
from trepsim.formulas.dependencies import SIDES, in_order, mentions, read_several_ways
from trepsim.formulas.dice import FUDGE, NOT_JUST_DICE, Pool
from trepsim.formulas.handfuls import TooMuchWork, dice_total, hands, read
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
TERM_WORK = 8  # what it costs to visit one term, in pairs of outcomes
REWRITING_WORK = 3  # and to put a value in one argument

Ways = dict[Any, int]  # each outcome, and the number of equally likely ways in which it comes about
Known = dict[str, Any]  # what is left of each formula's tree, by name; or its dice, for a roll that is looked into
State = tuple[tuple[str, Any], ...]  # the items of that, to serve as an outcome
ASKED = ""  # there, the name of the formula whose odds are wanted


def distribution(formula: Formula, rolls: Mapping[str, Formula]) -> dict[int, Fraction]:
    """The chance of each value, from the lowest. Each of the `rolls` is made once."""
    rolls = in_order(rolls, {})
    used = mentions(formula, rolls)
    trees = {ASKED: formula.tree} | {name: roll.tree for name, roll in rolls.items() if name in used}
    times = Counter(node.name for tree in trees.values() for node in walk(tree) if isinstance(node, Name))
    looked_into = {name for roll in (formula, *rolls.values()) for name in read_several_ways(roll)}
    solver = _Solver(rolls, looked_into)
    states: Ways = {tuple(trees.items()): 1}
    for name in rolls:
        # Only a roll that is mentioned twice, or read die by die, must be tried value by value.
        if times[name] > 1 or (times[name] and name in looked_into):
            states = solver.mix(states, partial(solver.trying, name))
    ways = solver.mix(states, lambda state: solver.solve(formula, dict(state)[ASKED], dict(state)))
    total = sum(ways.values())
    return {value: Fraction(ways[value], total) for value in sorted(ways) if ways[value]}


class _Solver:
    def __init__(self, rolls: Mapping[str, Formula], looked_into: set[str]):
        self.rolls = rolls
        self.looked_into = looked_into
        self.work = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.ODDS_WORK:
            raise TooMuchWork("this has too many outcomes to work out exactly")

    def trying(self, name: str, state: State) -> Ways:
        """What is left to work out after each way that a roll can fall. Ways that leave the same count as one."""
        known = dict(state)
        roll = self.rolls[name]
        tree = known.pop(name)
        if name in self.looked_into:
            return {(*known.items(), (name, hand)): ways for hand, ways in self.hands(roll, tree, known).items()}
        states: Ways = defaultdict(int)
        for value, ways in self.solve(roll, tree, known).items():
            number = Number(value, 0)
            states[tuple((other, self.given(name, number, left)) for other, left in known.items())] += ways
        return states

    def given(self, name: str, value: Number, node: Any) -> Any:
        """A tree with a roll's value in place of its name, and with the arithmetic done that then can be."""
        if type(node) is Name:
            return value if node.name == name and not node.owner else node
        if type(node) not in (Call, Dice):
            return node
        self.work += REWRITING_WORK * len(node.arguments)
        arguments = tuple([self.given(name, value, argument) for argument in node.arguments])
        return _simplified(node, arguments) if type(node) is Call else replace(node, arguments=arguments)

    def hands(self, roll: Formula, dice: Dice, known: Known) -> Ways:
        """The ways that a roll's dice can lie."""
        if not isinstance(roll.tree, Dice) or dice.pool.reading != "sum":
            raise roll.error(NOT_JUST_DICE)

        def hands_of(terms: tuple[int, int]) -> Ways:
            count, faces = terms
            _refuse_past_limits(roll, dice, count, faces)
            return dict(hands(count, faces, dice.pool))

        return self.mix(self.together(self.solve(roll, part, known) for part in dice.arguments[:2]), hands_of)

    def mix(self, first: Ways, then: Callable[[Any], Ways]) -> Ways:
        """Roll one thing to find which other to roll."""
        if len(first) == 1:
            return then(*first)
        parts = []
        for outcome in first:
            parts.append(then(outcome))
            self.spend(3 * len(parts[-1]))
        totals = [sum(part.values()) for part in parts]
        common = math.lcm(*totals)
        mixed: Ways = defaultdict(int)
        for ways, part, total in zip(first.values(), parts, totals, strict=True):
            weight = ways * (common // total)
            for outcome, more_ways in part.items():
                mixed[outcome] += weight * more_ways
        return mixed

    def combine(self, function: Callable[[Any, Any], Any], first: Ways, second: Ways) -> Ways:
        """A function of two independent rolls."""
        self.spend(len(first) * len(second))
        combined: Ways = defaultdict(int)
        for a, ways in first.items():
            for b, more_ways in second.items():
                combined[function(a, b)] += ways * more_ways
        self.spend(3 * len(combined))
        return combined

    def together(self, parts: Iterable[Ways]) -> Ways:
        """Several independent rolls as one, whose outcomes are tuples."""
        outcomes: Ways = {(): 1}
        for part in parts:
            outcomes = self.combine(lambda earlier, value: (*earlier, value), outcomes, part)
        return outcomes

    def solve(self, formula: Formula, node: Node, known: Known) -> Ways:
        if isinstance(node, Number):
            return {node.value: 1}
        try:
            self.spend(TERM_WORK)
            ways = self.unchecked(formula, node, known)
        except ZeroDivisionError:
            raise formula.error(DIVIDES_BY_ZERO, node) from None
        except RecursionError:
            raise formula.error("these rolls depend on each other too deeply", node) from None
        except TooMuchWork as error:
            raise formula.error(str(error), node) from None
        if max(map(abs, ways)) > limits.VALUE:
            raise formula.error(f"this goes past the limit of ±{limits.VALUE:,}", node)
        return ways

    def unchecked(self, formula: Formula, node: Name | Dice | Call, known: Known) -> Ways:
        solve = partial(self.solve, formula, known=known)
        match node:
            case Name("", name) if name in known and name in self.looked_into:
                return {self.read(name, known[name], "sum"): 1}
            case Name("", name) if name in known:
                return self.solve(self.rolls[name], known[name], known)
            case Name(_, name):
                problem = unknown("name", node.written, self.rolls)
                raise formula.error(f"{problem} Give it a value, as in --set {name}=7", node)
            case Dice(arguments):
                return self.mix(self.together(map(solve, arguments)), lambda terms: self.dice(formula, node, *terms))
            case Call(function, (Name(_, name) as roll, *mark), _, signs) if function in READINGS:
                if name not in known:
                    return solve(roll)  # which refuses it
                marks = solve(mark[0]) if mark else {0: 1}
                return _mapped(marks, lambda value: self.read(name, known[name], function, value, *signs))
            case Call(function) if function in (*SIDES, "sum"):
                raise formula.error(f"{function}() needs a fight", node)
            case Call("if", (condition, yes, no)):
                return self.mix(_mapped(solve(condition), bool), lambda is_true: solve(yes if is_true else no))
            case Call("lookup", (index, *entries)):
                places = _mapped(solve(index), lambda place: max(0, min(place, len(entries) - 1)))
                return self.mix(places, lambda place: solve(entries[place]))
            case Call("compare", (left, right), _, (sign,)):
                return self.combine(lambda a, b: int(COMPARISONS[sign](a, b)), solve(left), solve(right))
            case Call("compare" | "not" | "abs" | "clamp", arguments):
                return _mapped(self.together(map(solve, arguments)), partial(_applied, node))
            case Call(function, arguments):
                ways = solve(arguments[0])
                for argument in arguments[1:]:
                    ways = self.combine(lambda a, b: int(FUNCTIONS[function](a, b)), ways, solve(argument))
                return ways

    def dice(self, formula: Formula, dice: Dice, count: int, faces: int, mark: int) -> Ways:
        _refuse_past_limits(formula, dice, count, faces)
        pool = dice.pool
        totals = dice_total(count, faces, mark + FUDGE * pool.fudge, pool)
        self.spend(len(totals) ** 2 // 4 if count > 1 else len(totals))
        too_high_by = FUDGE * pool.summed(max(count, 0), min, max) if pool.fudge else 0
        return {total - too_high_by: ways for total, ways in totals.items() if ways}

    def read(self, name: str, hand: Any, reading: Any, mark: int = 0, sign: str = "") -> int:
        """What a named roll's dice come to, read in one way."""
        dice: Any = self.rolls[name].tree
        pool: Pool = dice.pool
        faces = tuple(die - FUDGE * pool.fudge for die in hand)
        return read(faces, mark, pool.read_as(reading, sign))


def _mapped(ways: Ways, function: Callable[[Any], Any]) -> Ways:
    mapped: Ways = defaultdict(int)
    for outcome, count in ways.items():
        mapped[int(function(outcome))] += count
    return mapped


def _simplified(call: Call, arguments: tuple[Node, ...]) -> Node:
    """A call with new arguments, or its value. Any fault is left in, since its branch may never be taken."""
    function = call.function
    numbers = [part.value for part in arguments if type(part) is Number]
    if len(numbers) == len(arguments) and (function in FUNCTIONS or function == "compare"):
        with suppress(ZeroDivisionError):
            value = _applied(call, numbers)
            if abs(value) <= limits.VALUE:
                return Number(value, 0)
    elif function == "if" and type(arguments[0]) is Number:
        return arguments[1] if arguments[0].value else arguments[2]
    elif function in ("min", "max") and numbers:
        others = [part for part in arguments if type(part) is not Number]
        arguments = (Number(FUNCTIONS[function](numbers), 0), *others)
    return Call(function, arguments, call.column, call.signs)


def _applied(call: Call, values: Sequence[int]) -> int:
    """A function or an operator, given its arguments' values."""
    if call.function == "compare":
        links = zip(call.signs, values, values[1:], strict=False)
        return int(all(COMPARISONS[sign](left, right) for sign, left, right in links))
    return int(FUNCTIONS[call.function](*values))


def _refuse_past_limits(formula: Formula, dice: Dice, count: int, faces: int) -> None:
    if faces <= 0:
        return
    for value, most, problem in dice.pool.faults(count, faces):
        if value > most:
            raise formula.error(f"this can roll {problem}", dice)
