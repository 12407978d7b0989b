"""The keys of a rule file and the shape of their values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
)

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.formulas import parse
from trepsim.rules.document import span
from trepsim.rules.promise import Promise


def _formula(value: object) -> parse.Formula:
    if isinstance(value, bool):
        raise RuleError("expected a whole number: write 1 for yes and 0 for no")
    if not isinstance(value, int | str):
        raise RuleError(f'expected a whole number or a formula in quotes, such as "1d6 + 1", not {value!r}')
    return parse.Formula(str(value))


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _unless_false(value: object) -> object:
    return None if value is False else value


def _spanned(values: object) -> object:
    return span(values) or values if isinstance(values, str) else values


def _typed(damage: object) -> object:
    return damage if isinstance(damage, dict) else {"normal": damage}


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise RuleError(f"'{twice[0]}' is listed twice")
    return names


def default(value: object) -> Any:
    """A default as a rule file would write it, validated like one."""
    return Field(default=value, validate_default=True)


T = TypeVar("T")
Names = str | list[str]
Table = Annotated[Mapping[str, T], AfterValidator(MappingProxyType), default({})]
Formula = Annotated[parse.Formula, PlainValidator(_formula, json_schema_input_type=int | str)]
Whole = Annotated[StrictInt, Field(ge=-limits.VALUE, le=limits.VALUE)]
Stats = Annotated[tuple[str, ...], Field(min_length=1, max_length=limits.STATS), AfterValidator(_distinct)]
Side = Annotated[
    tuple[str, ...], Field(min_length=1, max_length=limits.SIDE), BeforeValidator(_listed, json_schema_input_type=Names)
]
Spread = Literal["highest", "ordered"]
Stacking = Literal["plain", "diminishing", "full", "single", "refresh"]
NAMED = ("params", "fields", "define", "rolls")  # the tables of names that formulas mention


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Turn(Section):
    initiative: Formula = default(0)
    reorder: StrictBool = False
    actions: Formula = default(1)
    target: Formula = default(0)
    max_rounds: Annotated[StrictInt, Field(ge=1, le=limits.ROUNDS)] = 1000


class Attack(Section):
    rolls: Table[Formula]
    hit: Formula = default(1)


class DamageType(Section):
    stats: Stats | None = None
    taken: Formula = default("amount")


class Damage(Section):
    down: Formula
    order: Stats | None = None
    spread: Spread = "highest"
    types: Table[DamageType] = default({"normal": {}})
    spill: StrictBool = True


class Exhaustion(Section):
    limit: Annotated[
        Formula | None, BeforeValidator(_unless_false, json_schema_input_type=int | str | Literal[False])
    ] = None
    cost: Formula = default(1)
    pause: Formula = default(1)


class Poison(Section):
    stacking: Stacking = "plain"
    delay: Formula | None = None
    timer: Literal["fixed", "reset"] = "fixed"


class Effect(Section):
    on: Literal["start", "round", "turn", "use", "hit", "miss"]
    when: Formula = default(1)
    set: Table[Formula]
    hurt: Table[Formula]


class Weapon(Section):
    damage: Annotated[Table[Formula], BeforeValidator(_typed, json_schema_input_type=int | str | dict[str, int | str])]
    hit: Formula | None = None
    target: Formula | None = None
    rolls: Table[Formula]
    at: Literal["foes", "allies", "self"] = "foes"
    when: Formula = default(1)
    targets: Formula = default(1)
    effects: Table[Effect]


class Fighter(Section):
    """Every key but these three is a stat or a field."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Formula] = Field(init=False)

    weapon: Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=Names)]
    order: Stats | None = None
    spread: Spread | None = None

    @property
    def numbers(self) -> Mapping[str, parse.Formula]:
        return MappingProxyType(self.__pydantic_extra__)


class Boost(Section):
    a: Table[Formula]
    b: Table[Formula]


class Matchup(Section):
    a: Side
    b: Side
    then: Annotated[tuple[Side, ...], Field(max_length=limits.ENCOUNTERS - 1)] = ()
    boost: Boost = default({})


class About(Section):
    """What reports and sliders say of a key. A rule becomes `changed` when a tweak or a variant alters it."""

    label: str = ""
    short: str = ""
    description: str = ""
    origin: Literal["stated", "borrowed", "assumed", "changed"] | None = None


class Published(Section):
    """A result that the game's author reported, for reports to set beside their own."""

    label: str
    settings: Table[Whole]
    win_a: Annotated[float, Field(ge=0, le=1)]
    fights: Annotated[StrictInt, Field(ge=1)] | None = None
    mean_rounds: float | None = None
    mean_pauses: float | None = None
    note: str = ""


class Promises(Section):
    that: Annotated[
        tuple[Annotated[Promise, PlainValidator(Promise.read)], ...],
        Field(min_length=1),
        BeforeValidator(_listed, json_schema_input_type=Names),
    ]
    set: Table[Any]


class Game(Section):
    format: Literal[1] = 1
    name: str = "Untitled rules"
    description: str = ""
    stats: Stats
    params: Table[Whole]
    fields: Table[Formula]
    define: Table[Formula]
    rolls: Table[Formula]
    turn: Turn = default({})
    attack: Attack = default({})
    damage: Damage
    exhaustion: Exhaustion = default({})
    poison: Poison = default({})
    weapons: Table[Weapon]
    fighters: Table[Fighter]
    effects: Table[Effect]
    matchup: Matchup
    grid: Table[Annotated[tuple[Any, ...], Field(min_length=1), BeforeValidator(_spanned)]]
    about: Table[About]
    published: Table[Published]
    promises: Table[Promises]

    def model_post_init(self, context: object) -> None:
        for key, written in formulas(self):
            written.key = key

    def rolls_of(self, weapon: Weapon) -> dict[str, parse.Formula]:
        return {**self.attack.rolls, **weapon.rolls}

    def numbers_of(self, fighter: Fighter) -> dict[str, parse.Formula]:
        return {**self.fields, **fighter.numbers}


def formulas(part: object, *path: str) -> Iterator[tuple[str, parse.Formula]]:
    """Every formula in this part of a game, with its dotted key."""
    if isinstance(part, parse.Formula):
        yield ".".join(path), part
    elif isinstance(part, Section | Mapping):
        for key, value in dict(part).items():
            yield from formulas(value, *path, key)


def is_random(tactic: parse.Formula) -> bool:
    return tactic.text == "random"
