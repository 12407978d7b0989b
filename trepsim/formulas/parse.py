"""Formulas: text in, a small tree out. Nothing here runs a designer's text as code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dice import DIE, FACES, TWISTS, read_notation
from trepsim.formulas.idioms import misread_number, refuse_idioms
from trepsim.formulas.options import OR
from trepsim.formulas.tree import READINGS, Call, Dice, Name, Node, Number, walk

GRAMMAR = rf"""
?formula: either | either _IF either _ELSE formula -> choice
?either: both | either OR both -> binary
?both: negation | both AND negation -> binary
?negation: comparison | NOT negation -> unary
?comparison: sum (COMPARE sum)*
?sum: product | sum SIGN product -> binary
?product: signed | product TIMES signed -> binary
?signed: atom | dice | SIGN signed -> unary
?atom: amount | NAME -> name | NAME "(" [argument ("," argument)* ","?] ")" -> call
?argument: formula | "[" formula ("," formula)* ","? "]" -> table
?amount: NUMBER -> number | "(" formula ")"
dice: [amount] DIE | [amount] OPEN_DIE formula ")" [TWIST]

DIE.2: /{DIE}(?!\w)/i
OPEN_DIE.2: /d\(/i
TWIST.2: /{TWISTS}(?!\w)/i
_IF.2: /if\b/
_ELSE.2: /else\b/
OR.2: /or\b/
AND.2: /and\b/
NOT.2: /not\b/
COMPARE: /[=!<>]=|[<>]/
SIGN: /[+-]/
TIMES: /\*|\/\/|%/
NUMBER: /[0-9]+/
NAME: /[^\W\d]\w*(\.[^\W\d]\w*)*/
%ignore /\s+/
"""
TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "×": "*", "≥": ">=", "≤": "<=", "≠": "!="})
TYPOGRAPHY |= {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}  # full-width forms, from East Asian keyboards
HINTS = {
    "/": "write // to divide and round down",
    "=": "write == to compare",
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write 'not', or put ! straight after a die to make it explode",
    ".": "numbers are whole: write 65 for 65%, and x * 3 // 2 for 1.5 times x",
}
ARGUMENTS = {"abs": 1, "clamp": 3, "lookup": 2, "allies": 1, "foes": 1, "sum": 2, "min": 2, "max": 2}
ARGUMENTS |= dict.fromkeys(READINGS, 1)


class Formula:
    """A formula's text, its tree, and its key in the rule file."""

    tree: Node
    places: dict[Node, str]  # a label for each die and name, which keeps its dice the same as the formula is edited

    def __init__(self, text: str, key: str = ""):
        self.text = " ".join(text.translate(TYPOGRAPHY).split())
        self.key = key
        first, *options = self.text.split(OR)
        self.param = first if options else ""
        if self.param:
            self._options = [Formula(option) for option in options]
            trees = [option.tree for option in self._options if option.text != "random"]
            self.tree = Call("option", (Name("", self.param, 0), *trees), 0)
            self.places = {}
        else:
            self._options = []
            self.tree, self.places = _parse(self.text)

    @property
    def options(self) -> list[Formula]:
        """What it may be: itself, unless a sweep has a param pick among several."""
        for option in self._options:
            option.key = self.key
        return self._options or [self]

    def __repr__(self) -> str:
        return repr(self.text)

    def error(self, problem: str, node: Node | None = None) -> RuleError:
        return RuleError(problem, self.key, self.text, node.column if node else 0)


@lru_cache(maxsize=4096)
def _parse(text: str) -> tuple[Node, dict[Node, str]]:
    if len(text) > limits.FORMULA_LENGTH:
        raise RuleError(f"a formula may be at most {limits.FORMULA_LENGTH:,} characters long")
    try:
        tree: Any = _parser().parse(text)
        refuse_idioms(text, tree)
        return tree, _places(tree)
    except RuleError as error:
        error.formula = text
        raise
    except UnexpectedInput as error:
        raise _explained(error, text) from None


def _explained(error: UnexpectedInput, text: str) -> RuleError:
    """The parser's complaint, in a designer's words."""
    if advice := misread_number(text):
        return RuleError(advice, formula=text)
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        problem = "the formula ends too soon" if text else "the formula is empty"
        if text.endswith("%"):
            problem += ". For a percentage, leave out the %"
        return RuleError(problem, formula=text, column=len(text))
    column = error.pos_in_stream or 0
    found = re.findall(r"\w+|.", text[column:])[0]
    problem = f"unexpected '{found}'"
    if found in HINTS:
        problem += f": {HINTS[found]}"
    elif found[0].isalnum():
        problem += ": is an operator missing before it?"
    return RuleError(problem, formula=text, column=column)


def _places(tree: Node) -> dict[Node, str]:
    """Number each die among the dice and each name among its own mentions, so other edits move neither."""
    seen: Counter[str] = Counter()
    places: dict[Node, str] = {}
    for node in sorted(walk(tree), key=lambda node: node.column):
        if isinstance(node, Dice | Name):
            kind = "d" if isinstance(node, Dice) else f"{node.owner}.{node.name}"
            seen[kind] += 1
            places[node] = f"{kind}#{seen[kind]}"
    return places


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="formula", parser="lalr", transformer=_Builder())


def _column(token: Token) -> int:
    return token.start_pos or 0


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    """Makes a node for each rule of the grammar, by its name."""

    def number(self, digits: Token) -> Node:
        if int(digits) > limits.VALUE:
            raise RuleError(f"a number may be at most {limits.VALUE:,}", column=_column(digits))
        return Number(int(digits), _column(digits))

    def name(self, token: Token) -> Node:
        owner, _, name = str(token).rpartition(".")
        return Name(owner, name, _column(token))

    def unary(self, sign: Token, operand: Node) -> Node:
        if sign == "not":
            return Call("not", (operand,), _column(sign))
        return self.binary(Number(0, _column(sign)), sign, operand)

    def binary(self, left: Node, sign: Token, right: Node) -> Node:
        return Call(str(sign), (left, right), _column(sign))

    def comparison(self, *chain: Any) -> Node:
        operands = chain[::2]
        signs = chain[1::2]
        return Call("compare", operands, _column(signs[0]), tuple(map(str, signs)))

    def choice(self, yes: Node, condition: Node, no: Node) -> Node:
        return Call("if", (condition, yes, no), condition.column)

    def table(self, *entries: Node) -> tuple[Node, ...]:
        return entries

    def call(self, token: Token, *given: Any) -> Node:
        function = str(token)
        column = _column(token)
        arguments = tuple(argument for argument in given if argument is not None)
        with _at(column):
            _check_arguments(function, arguments)
            if function == "lookup":
                index, entries = arguments
                return Call(function, (index, *entries), column)
            if function in READINGS:
                return _reading(function, arguments[0], column)
        return Call(function, arguments, column)

    def dice(self, count: Node | None, die: Token, faces: Node | None = None, twist: str | None = None) -> Node:
        column = _column(die)
        written = (die + (twist or "")).lower()
        size, twists = re.findall(r"d(\d+|.)(.*)", written)[0]
        count = count or Number(1, column)
        faces = faces or Number(int(FACES.get(size, size)), column)
        known_count = count.value if isinstance(count, Number) else None
        known_faces = faces.value if isinstance(faces, Number) else None
        with _at(column):
            if known_count is not None and not 1 <= known_count <= limits.DICE:
                raise RuleError(f"roll from 1 to {limits.DICE:,} dice at once")
            if known_faces is not None and not 1 <= known_faces <= limits.FACES:
                raise RuleError(f"a die has from 1 to {limits.FACES:,} faces")
            pool = read_notation(known_count, size, twists)
            for limit in pool.faults(1, known_faces or limits.FACES):
                if limit.value > limit.most:
                    raise RuleError(f"this rolls {limit.problem}")
        return Dice((count, faces, Number(0, column)), column, pool, twists)


def _check_arguments(function: str, arguments: tuple[Any, ...]) -> None:
    if function not in ARGUMENTS:
        raise RuleError(unknown("function", function, ARGUMENTS))
    needed = ARGUMENTS[function]
    if function in ("min", "max"):
        if len(arguments) < needed:
            raise RuleError(f"{function}() takes {needed} or more arguments")
    elif len(arguments) != needed:
        raise RuleError(f"{function}() takes {needed} argument{'s' if needed > 1 else ''}")
    lists = [place for place, argument in enumerate(arguments) if isinstance(argument, tuple)]
    if lists != ([1] if function == "lookup" else []):
        raise RuleError("a list belongs in lookup(), as in lookup(rank, [0, 2, 5])")


def _reading(function: Any, argument: Node, column: int) -> Node:
    """Such as `highest(3d6)`, or `count(pool >= 5)`."""
    if function == "count":
        match argument:
            case Call("compare", (Name("") as roll, mark), _, signs):
                return Call(function, (roll, mark), column, signs)
            case Call("compare", (Dice((count, faces, _), _, pool) as dice, mark), _, (sign,)) if pool.reading == "sum":
                return replace(dice, arguments=(count, faces, mark), pool=pool.read_as(function, sign))
        raise RuleError("count() takes dice and one comparison: count(5d10 >= 8)")
    match argument:
        case Name(""):
            return Call(function, (argument,), column)
        case Dice(pool=pool) if pool.reading == "sum":
            return replace(argument, pool=pool.read_as(function))
    raise RuleError(f"{function}() takes dice, or the name of a roll that is just dice: {function}(3d6)")


@contextmanager
def _at(column: int) -> Iterator[None]:
    """Point any error at a column."""
    try:
        yield
    except RuleError as error:
        error.column = column
        raise
