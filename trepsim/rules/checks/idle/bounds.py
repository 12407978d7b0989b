"""The least and the most that a formula can come to, for any fighter and at any setting of the params."""

import math
from typing import NamedTuple

from trepsim.formulas.dependencies import direct_mentions, has_dice
from trepsim.formulas.dice import Pool
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import COMPARISONS, Call, Dice, Name, Node, Number
from trepsim.rules.names import rolls_by_name
from trepsim.rules.schema import Game


class Range(NamedTuple):
    low: float
    high: float


ANYTHING = Range(-math.inf, math.inf)
COUNT = Range(0, math.inf)
TRUTH = Range(0, 1)


def spanning(ranges: list[Range]) -> Range:
    return Range(min(one.low for one in ranges), max(one.high for one in ranges))


class Bounds:
    """Ranges here may be too wide, and are never too narrow."""

    def __init__(self, game: Game):
        self.game = game
        self._named: dict[str, Range] = {}
        self._meanings = rolls_by_name(game) | {name: [define] for name, define in game.define.items()}

    def of(self, node: Node) -> Range:
        match node:
            case Number(value):
                return Range(value, value)
            case Name():
                return self._of_name(node)
            case Dice((count, faces, _), _, pool):
                return _of_dice(self.of(count), self.of(faces), pool)
            case Call("compare" | "and" | "or" | "not"):
                return TRUTH
            case Call("if" | "lookup", (_, *values)):
                return spanning([self.of(value) for value in values])
            case Call(function, arguments):
                return _of_arithmetic(function, [self.of(argument) for argument in arguments])

    def _of_name(self, node: Name) -> Range:
        game, name = self.game, node.name
        if node.owner == "taken" or name in game.stats or name in game.conditions:
            return COUNT
        if name in game.traits:
            return TRUTH
        if name in ("round", "encounter"):
            return Range(1, math.inf)
        if name not in self._named and name in self._meanings:
            self._named[name] = ANYTHING  # while it is being worked out
            self._named[name] = spanning([self._of_meaning(formula) for formula in self._meanings[name]])
        return self._named.get(name, ANYTHING)

    def _of_meaning(self, formula: Formula) -> Range:
        """A name for a plain number is a setting, as a param is."""
        return self.of(formula.tree) if has_dice(formula, {}) or direct_mentions(formula) else ANYTHING


def _of_dice(count: Range, faces: Range, pool: Pool) -> Range:
    if pool.fudge:
        return ANYTHING
    if pool.explodes or pool.tens or pool.drops or math.inf in (count.high, faces.high):
        return COUNT
    most_dice = max(0, pool.summed(count.high, min, max))
    if pool.reading in ("count", "matches"):
        return Range(0, max(0, count.high))
    fewest_dice = max(0, pool.summed(count.low, min, max)) if faces.low >= 1 else 0
    return Range(fewest_dice, most_dice * max(0, faces.high))


def _of_arithmetic(function: str, ranges: list[Range]) -> Range:
    lows = [one.low for one in ranges]
    highs = [one.high for one in ranges]
    match function, ranges:
        case "+", _:
            return Range(sum(lows), sum(highs))
        case "-", [left, right]:
            return Range(left.low - right.high, left.high - right.low)
        case "*", [left, right]:
            products = [a * b if a and b else 0 for a in left for b in right]  # nothing times infinity is 0 here
            return Range(min(products), max(products))
        case "//", [left, right] if left.low >= 0 and right.low >= 1:
            return Range(0, left.high)
        case "min", _:
            return Range(min(lows), min(highs))
        case "max", _:
            return Range(max(lows), max(highs))
        case "clamp", [value, least, most]:
            return _of_arithmetic("max", [least, _of_arithmetic("min", [value, most])])
        case "abs", _:
            return COUNT
    return ANYTHING


def can_hold(left: Range, sign: str, right: Range) -> bool:
    """Whether a comparison is true for some values within two ranges."""
    match sign:
        case "<" | "<=":
            return bool(COMPARISONS[sign](left.low, right.high))
        case ">" | ">=":
            return bool(COMPARISONS[sign](left.high, right.low))
        case "==":
            return left.low <= right.high and left.high >= right.low
    return True
