"""A formula as a small tree."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.formulas.dice import Pool

DIVIDES_BY_ZERO = "this could divide by zero: write max(1, …) for the divisor"
READINGS = ("count", "highest", "lowest", "matches")  # as calls, they are of a named roll
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass(frozen=True)
class Number:
    value: int
    column: int


@dataclass(frozen=True)
class Name:
    """Such as `target.start.HP`, whose `owner` is `target.start`."""

    owner: str
    name: str
    column: int

    @property
    def prefix(self) -> str:
        """The first word of its owner."""
        return self.owner.partition(".")[0]

    @property
    def written(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


@dataclass(frozen=True)
class Call:
    """A function or an operator. `compare` and `count` have a sign, such as `>=`, between each two arguments."""

    function: str
    arguments: tuple[Node, ...]
    column: int
    signs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dice:
    """Its arguments are the count, the faces, and what count() compares each die with."""

    arguments: tuple[Node, Node, Node]
    column: int
    pool: Pool
    twists: str = field(default="", compare=False)  # as written after the faces, such as `!kh1`


Node = Number | Name | Call | Dice


def walk(node: Node, depth: int = 1) -> Iterator[Node]:
    """A node and all those under it, each before its arguments."""
    if depth > limits.FORMULA_DEPTH:
        raise RuleError(f"a formula may be at most {limits.FORMULA_DEPTH} operations deep")
    yield node
    if isinstance(node, Call | Dice):
        for argument in node.arguments:
            yield from walk(argument, depth + 1)


def comparisons(nodes: Iterable[Node]) -> Iterator[tuple[Name, str, Node]]:
    """Each name that some nodes compare with a mark, turned so that the name is first: `1 < x` is x, >, 1."""
    for node in nodes:
        if not isinstance(node, Call) or node.function != "compare":
            continue
        for left, sign, right in zip(node.arguments, node.signs, node.arguments[1:], strict=False):
            if isinstance(left, Name):
                yield left, sign, right
            if isinstance(right, Name):
                yield right, MIRRORED[sign], left
