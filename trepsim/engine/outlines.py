"""A rule set as an outline with blanks, and the numbers that fill them.

Rule sets with the same outline differ only in their numbers, so one program can take those as its inputs.
"""

import re
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import groupby
from types import MappingProxyType
from typing import Any, NamedTuple

from trepsim.errors import RuleError
from trepsim.formulas.options import INPUT, OR
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Number, walk
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NOT_RULES, Fighter, Game, Section
from trepsim.rules.shorthand import head_count

Path = tuple[Any, ...]  # the parts of a key
WHOLE_NUMBER = re.compile(r"-?[0-9]+")
DIGITS = re.compile(r"[0-9]+")


class Sort(Enum):
    """What a blank holds."""

    NUMBER = auto()
    FACES = auto()
    HEADS = auto()


class Blanked(NamedTuple):
    """A formula with its numbers taken out."""

    pieces: tuple[str, ...]  # the text around them
    sorts: tuple[Sort, ...]


class Blank(NamedTuple):
    path: Path
    sort: Sort


ONE_NUMBER = Blanked(("", ""), (Sort.NUMBER,))
HEAD_COUNT = Blanked(("", ""), (Sort.HEADS,))


@dataclass(frozen=True)
class Outline:
    shape: tuple[tuple[Path, Hashable], ...]  # each rule: its key, and its value or else a `Blanked`
    numbers: tuple[int, ...]  # that fill the blanks, in order

    @cached_property
    def blanks(self) -> list[Blank]:
        return [Blank(path, sort) for path, value in self.shape if isinstance(value, Blanked) for sort in value.sorts]


def outline_of(game: Rules) -> Outline:
    shape: list[tuple[Path, Hashable]] = []
    numbers: list[int] = []
    for name, number in game.params.items():
        shape.append((("params", name), ONE_NUMBER))
        numbers.append(number)
    for path, heads in _head_counts(game):
        shape.append((path, HEAD_COUNT))
        numbers.append(heads)
    for path, value in _other_rules(game):
        # Whether a `hit` is a bare number decides whether its weapon rolls critical dice.
        if isinstance(value, _Text) and not (path[-1] == "hit" and WHOLE_NUMBER.fullmatch(value)):
            value, own = _take_out_numbers(value)
            numbers += own
        shape.append((path, value))
    return Outline(tuple(shape), tuple(numbers))


def _head_counts(game: Game) -> Iterator[tuple[Path, int]]:
    """For each run of one kind of fighter. Its path has which side or wave it is on, and the kind."""
    for place, side in enumerate(game.matchup.groups):
        for kind, groups in groupby(side, lambda group: group.kind):
            counts = [head_count(group.heads, game.params, game.define) if group.heads else 1 for group in groups]
            yield ("matchup", place, kind), sum(counts)


class _Text(str):
    """A formula's."""


def _other_rules(rules: Rules) -> list[tuple[Path, Hashable]]:
    """All but the params and the sides. A number that may be left out is listed, so that giving it is no new rule."""
    game = rules.in_play
    found: list[tuple[Path, Hashable]] = []

    def gather(part: Any, path: Path) -> None:
        if type(part) is Formula:
            found.append((path, _Text(part.text)))
        elif type(part) in (MappingProxyType, dict):
            for name, value in part.items():
                gather(value, (*path, name))
        elif isinstance(part, Section):
            fields = type(part).__pydantic_fields__
            found.append((path, frozenset(fields.keys() & part.model_fields_set)))  # a default may mean more
            for name in fields:
                gather(getattr(part, name), (*path, name))
            if isinstance(part, Fighter):
                gather(dict(sorted({**plain_fields, **part.numbers}.items())), path)
        else:
            found.append((path, part))

    plain_fields = {name: formula for name, formula in game.fields.items() if WHOLE_NUMBER.fullmatch(formula.text)}
    for name in Game.__pydantic_fields__:
        if name not in (*NOT_RULES, "params", "matchup"):
            gather(getattr(game, name), (name,))
    no_boosts = dict.fromkeys([*game.stats, *game.fields], _ZERO)
    for side, boosts in game.matchup.boost:
        gather({**no_boosts, **boosts}, ("matchup", "boost", side))
    return found


_ZERO = Formula("0")


@lru_cache(maxsize=4096)
def _take_out_numbers(text: str) -> tuple[Blanked, tuple[int, ...]]:
    if WHOLE_NUMBER.fullmatch(text):
        return ONE_NUMBER, (int(text),)
    found = sorted(_numbers_in(text).items()) if OR not in text else []
    pieces = []
    numbers = []
    end = 0
    for column, _ in found:
        digits = DIGITS.match(text, column)
        assert digits
        pieces.append(text[end:column])
        numbers.append(int(digits[0]))
        end = digits.end()
    return Blanked((*pieces, text[end:]), tuple(sort for _, sort in found)), tuple(numbers)


def _numbers_in(text: str) -> dict[int, Sort]:
    """By column, each number that could be a name instead. Dice with twists, such as 4d6kh3, stay as they are."""
    nodes = list(walk(Formula(text).tree))
    found = {node.column: Sort.NUMBER for node in nodes if isinstance(node, Number)}
    for node in nodes:
        if isinstance(node, Dice) and (node.twists or node.pool.fudge or node.pool.tens):
            for size in node.arguments[:2]:
                found.pop(size.column, None)
        elif isinstance(node, Dice):
            found[node.column + len("d")] = Sort.FACES
    return {column: sort for column, sort in found.items() if DIGITS.match(text, column)}  # some are only implied


def input_name(outline: Outline, blank: int) -> str:
    """The param that `with_inputs` puts in a blank."""
    table, name, *_ = outline.blanks[blank].path
    return name if table == "params" else f"{INPUT}{blank}"


def with_inputs(rules: Rules, outline: Outline, blanks: Collection[int]) -> Rules | None:
    """The same rules, with a param in each of some blanks. None if they would be refused, or would mean more."""
    changes: dict[str, Any] = {}
    for blank in blanks:
        changes[str(Key.of_param(input_name(outline, blank)))] = outline.numbers[blank]

    fillings = (
        f"({input_name(outline, blank)})" if blank in blanks else str(number)
        for blank, number in enumerate(outline.numbers)
    )
    sides: list[list[dict[str, str]]] = [[] for _ in rules.matchup.groups]
    expected = dict(_other_rules(rules))
    fields_move = any(outline.blanks[blank].path[0] == "fields" for blank in blanks)
    for path, value in outline.shape:
        if not isinstance(value, Blanked):
            continue
        text = value.pieces[0] + "".join(next(fillings) + piece for piece in value.pieces[1:])
        if value == HEAD_COUNT:
            _, place, kind = path
            sides[place].append({kind: text})
        elif path in expected:
            is_own_number = path[0] == "fighters" and value == ONE_NUMBER
            may_follow_another = is_own_number and (fields_move or rules.fighters[path[1]].like)
            if text != expected[path] or may_follow_another:
                changes[str(Key(path))] = expected[path] = text
    a, b, *then = sides
    changes |= {"matchup.a": a, "matchup.b": b, "matchup.then": then}

    try:
        general = rules.tweak(changes)
    except RuleError:
        return None
    return general if dict(_other_rules(general)) == expected else None
