"""The shapes that a value in a rule file may have, and the shorter ways to write each."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, StrictInt

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.formulas import parse
from trepsim.rules.document import flatten, span
from trepsim.rules.shorthand import HeadCount


def _formula(value: object) -> parse.Formula:
    if isinstance(value, parse.Formula):
        return value
    if isinstance(value, bool):
        raise RuleError("expected a whole number: write 1 for yes and 0 for no")
    if not isinstance(value, int | str):
        raise RuleError(f'expected a whole number or a formula in quotes, such as "1d6 + 1", not {value!r}')
    return parse.Formula(str(value))


def listed(value: object) -> object:
    """One name is short for a list of one."""
    return [value] if isinstance(value, str) else value


def unless_false(value: object) -> object:
    return None if value is False else value


def _spanned(values: object) -> object:
    if not isinstance(values, str):
        return values
    numbers = span(values)
    if not numbers:
        raise RuleError(f'expected a list in square brackets, or a span such as "1..10", not {values!r:.60}')
    return numbers


def flattened(axes: object) -> object:
    return flatten(axes) if isinstance(axes, dict) else axes


def _typed(damage: object) -> object:
    """A bare formula is `normal` damage."""
    return damage if isinstance(damage, dict) else {"normal": damage}


def distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise RuleError(f"'{twice[0]}' is listed twice")
    return names


def default(value: object) -> Any:
    """A default as a rule file would write it, validated like one."""
    return Field(default=value, validate_default=True)


def _entry(entry: object) -> str | HeadCount:
    if isinstance(entry, dict):
        return {kind: _formula(count) for kind, count in entry.items()}
    if not isinstance(entry, str):
        raise RuleError(f"expected a fighter's name, or a head count such as {{ goblin = 4 }}, not {entry!r:.60}")
    return entry


def _entries(side: object) -> object:
    return [side] if isinstance(side, str | dict) else side


T = TypeVar("T")
Names = str | list[str]
Counts = dict[str, int | str]
Table = Annotated[Mapping[str, T], AfterValidator(MappingProxyType), default({})]
Formula = Annotated[parse.Formula, PlainValidator(_formula, json_schema_input_type=int | str)]
Typed = Annotated[Table[Formula], BeforeValidator(_typed, json_schema_input_type=int | str | dict[str, int | str])]
Listed = Annotated[tuple[str, ...], BeforeValidator(listed, json_schema_input_type=Names)]
Whole = Annotated[StrictInt, Field(ge=-limits.VALUE, le=limits.VALUE)]
Rounds = Annotated[StrictInt, Field(ge=1, le=limits.ROUNDS)]
Stats = Annotated[tuple[str, ...], Field(min_length=1, max_length=limits.STATS), AfterValidator(distinct)]
SideList = Annotated[  # `Game` writes its head counts out, so that each entry is a name
    tuple[Annotated[str, PlainValidator(_entry)], ...],
    BeforeValidator(_entries, json_schema_input_type=str | Counts | list[str | Counts]),
]
Axes = Table[Annotated[tuple[Any, ...], Field(min_length=1), BeforeValidator(_spanned)]]
Spread = Literal["highest", "ordered"]
Fading = Literal["turn", "end", "round", "giver_turn", "giver_end"]
Stacking = Literal["plain", "diminishing", "full", "single", "refresh"]
