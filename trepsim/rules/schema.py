"""The keys of a rule file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PrivateAttr,
    StrictBool,
    StrictInt,
    ValidationInfo,
    field_validator,
)

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.formulas import parse
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.options import kits_in
from trepsim.rules.moments import MOMENTS
from trepsim.rules.promise import Promise
from trepsim.rules.shapes import (
    Axes,
    Fading,
    Formula,
    Listed,
    Names,
    Rounds,
    SideList,
    Spread,
    Stacking,
    Stats,
    Table,
    Typed,
    Whole,
    default,
    distinct,
    flattened,
    listed,
    unless_false,
)
from trepsim.rules.shorthand import Group, each_listed, groups_of, with_likenesses

NAMED = ("params", "fields", "define", "rolls", "shared")  # the tables of names that formulas mention
NOT_RULES = (  # of a fight
    *("format", "name", "description", "about", "published"),
    *("grid", "choices", "promises", "scenarios", "difficulty"),
)
OWN = "own "  # before a fighter's key, where the game has a stat or a field of that name, such as `like`
Together = Literal["kind", "side"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Turn(Section):
    initiative: Formula = default(0)
    reorder: StrictBool = False
    together: Annotated[
        Together | None, BeforeValidator(unless_false, json_schema_input_type=Literal[Together, False])
    ] = None
    simultaneous: StrictBool = False
    budget: Table[Formula]
    actions: Formula = default(1)
    target: Formula = default(0)
    ties: Literal["first", "random"] = "first"
    rounds: Annotated[Rounds | None, BeforeValidator(unless_false, json_schema_input_type=int | Literal[False])] = None
    max_rounds: Rounds = 1000

    @property
    def last_round(self) -> int:
        return self.rounds or self.max_rounds

    @property
    def is_open_ended(self) -> bool:
        """Whether only the budget limits a turn's actions."""
        return bool(self.budget) and "actions" not in self.model_fields_set


class Attack(Section):
    rolls: Table[Formula]
    hit: Formula = default(1)
    damage_dice: Formula = default(1)
    cost: Table[Formula]


class DamageType(Section):
    stats: Stats | None = None
    taken: Formula = default("amount")


class Damage(Section):
    down: Formula
    dead: Formula = default(1)
    order: Stats | None = None
    spread: Spread = "highest"
    types: Table[DamageType] = default({"normal": {}})
    spill: StrictBool = True

    @property
    def leaves_fallen(self) -> bool:
        """Whether the file says who dies. If it doesn't, whoever goes down is dead at once."""
        return "dead" in self.model_fields_set


class Exhaustion(Section):
    limit: Annotated[
        Formula | None, BeforeValidator(unless_false, json_schema_input_type=int | str | Literal[False])
    ] = None
    cost: Formula = default(1)
    pause: Formula = default(1)


class Poison(Section):
    stacking: Stacking = "plain"
    delay: Formula | None = None
    timer: Literal["fixed", "reset"] = "fixed"


class Effect(Section):
    on: Literal[tuple(MOMENTS)]  # type: ignore[valid-type]
    rolls: Table[Formula]
    when: Formula = default(1)
    want: Formula = default(1)
    cost: Table[Formula]
    set: Table[Formula]
    hurt: Table[Formula]
    damage: Typed
    use: str | None = None


class Weapon(Section):
    damage: Typed
    hit: Formula | None = None
    target: Formula | None = None
    once: Table[Formula]
    rolls: Table[Formula]
    at: Literal["foes", "allies", "self"] = "foes"
    fallen: StrictBool = False
    when: Formula = default(1)
    want: Formula = default(1)
    cost: Table[Formula]
    targets: Formula = default(1)
    set: Table[Formula]
    effects: Table[Effect]
    routine: Listed = ()

    @cached_property
    def all_effects(self) -> dict[str, Effect]:
        """Its `set` is a hit effect with no name."""
        if not self.set:
            return dict(self.effects)
        return {"": Effect.model_validate({"on": "hit", "set": self.set}), **self.effects}


class Trait(Section):
    adds: Table[Formula]
    weapon: Listed = ()
    effects: Table[Effect]


class Condition(Section):
    adds: Table[Formula]
    fades: Annotated[Fading | None, BeforeValidator(unless_false, json_schema_input_type=Literal[Fading, False])] = None
    acts: StrictBool = True
    effects: Table[Effect]


class Fighter(Section):
    """Every key but these is a stat or a field."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Formula] = Field(init=False)

    like: str | None = None
    weapon: Listed
    traits: Annotated[Listed, AfterValidator(distinct)] = ()
    target: Formula | None = None
    order: Stats | None = None
    spread: Spread | None = None
    left_out: str = ""

    @property
    def numbers(self) -> Mapping[str, parse.Formula]:
        return {name.removeprefix(OWN): formula for name, formula in self.__pydantic_extra__.items()}


class Boost(Section):
    a: Table[Formula]
    b: Table[Formula]


class Matchup(Section):
    a: SideList
    b: SideList
    then: Annotated[tuple[SideList, ...], Field(max_length=limits.ENCOUNTERS - 1)] = ()
    boost: Boost = default({})
    _groups: tuple[tuple[Group, ...], ...] = PrivateAttr(())
    _counting: frozenset[str] = PrivateAttr(frozenset())

    @property
    def waves(self) -> tuple[tuple[str, ...], ...]:
        """Side b in each encounter."""
        return self.b, *self.then

    @property
    def kinds(self) -> list[str]:
        """Each kind of fighter who fights, in listed order."""
        return list(dict.fromkeys(kind for side in (self.a, *self.waves) for kind in side))

    @property
    def named(self) -> list[str]:
        """As `kinds`, and also those whose head count is 0 at this setting."""
        return list(dict.fromkeys(kind for side in self.groups for kind, _ in side))

    @property
    def groups(self) -> tuple[tuple[Group, ...], ...]:
        """Side a and then each wave, with their head counts as they are written."""
        return self._groups

    @property
    def counting(self) -> frozenset[str]:
        """The params and defines that head counts mention."""
        return self._counting

    def written_out(self, params: Mapping[str, int], defines: Mapping[str, parse.Formula]) -> Matchup:
        """With a name for each fighter, in place of the head counts."""
        groups = tuple(map(groups_of, (self.a, *self.waves)))
        a, b, *then = each_listed(groups, params, defines)
        counts = [group.heads for side in groups for group in side if group.heads]
        matchup = self.model_copy(update={"a": a, "b": b, "then": tuple(then)})
        matchup._groups = groups
        matchup._counting = frozenset(name for count in counts for name in mentions(count, defines))
        return matchup


class Choices(Section):
    a: Axes
    b: Axes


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


def _statements(band: object) -> object:
    """A band that is `true` has nothing that must hold."""
    if band is False or band == []:
        raise RuleError("a band is a statement, a list of them, or true. To do without it, leave it out")
    return [] if band is True else listed(band)


Statements = tuple[Annotated[Promise, PlainValidator(Promise.read)], ...]
Band = Annotated[Statements, BeforeValidator(_statements, json_schema_input_type=Names | bool)]


class Promises(Section):
    that: Annotated[Statements, Field(min_length=1), BeforeValidator(listed, json_schema_input_type=Names)]
    scenario: Annotated[Listed, AfterValidator(distinct)] = ()
    set: Table[Any]
    over: Annotated[Axes, BeforeValidator(flattened)]
    play: Literal["scripted", "best", "perfect"] | None = None


class Game(Section):
    format: Literal[1] = 1
    name: str = "Untitled rules"
    description: str = ""
    stats: Stats
    params: Table[Whole]
    fields: Table[Formula]
    define: Table[Formula]
    rolls: Table[Formula]
    shared: Table[Formula]
    turn: Turn = default({})
    attack: Attack = default({})
    damage: Damage
    exhaustion: Exhaustion = default({})
    poison: Poison = default({})
    weapons: Table[Weapon]
    traits: Table[Trait]
    conditions: Table[Condition]
    fighters: Table[Fighter]
    effects: Table[Effect]
    matchup: Matchup
    measures: Table[Formula]
    scenarios: Table[Table[Any]]
    difficulty: Table[Band]
    grid: Axes
    choices: Choices = default({})
    about: Table[About]
    published: Table[Published]
    promises: Table[Promises]

    @field_validator("fighters", mode="before")
    @classmethod
    def _complete_fighters(cls, fighters: Any, info: ValidationInfo) -> Any:
        if not isinstance(fighters, dict):
            return fighters
        declared = {*info.data.get("stats", ()), *info.data.get("fields", ())} & {"like", "traits", "left_out"}
        return with_likenesses({name: _with_own_keys(keys, declared) for name, keys in fighters.items()})

    @field_validator("matchup")
    @classmethod
    def _count_heads(cls, matchup: Matchup, info: ValidationInfo) -> Matchup:
        are_valid = {"params", "define"} <= info.data.keys()
        return matchup.written_out(info.data["params"], info.data["define"]) if are_valid else matchup

    def model_post_init(self, context: object) -> None:
        for key, written in self.every_formula:
            written.key = key

    @cached_property
    def every_formula(self) -> list[tuple[str, parse.Formula]]:
        return formulas(self)

    def rolls_of(self, weapon: Weapon) -> dict[str, parse.Formula]:
        return {**self.attack.rolls, **weapon.rolls}

    def numbers_of(self, fighter: Fighter) -> dict[str, parse.Formula]:
        """Its stats and fields, with what its traits add."""
        numbers = {**self.fields, **fighter.numbers}
        for trait in fighter.traits:
            for name, more in self.traits[trait].adds.items():
                numbers[name] = parse.Formula(f"({numbers[name].text}) + ({more.text})", numbers[name].key)
        return numbers

    def kit(self, fighter: Fighter) -> tuple[str, ...]:
        """Its weapons, in the order in which it tries them."""
        return tuple(dict.fromkeys(weapon for kit in self.kits(fighter)[1] for weapon in kit))

    def kits(self, fighter: Fighter) -> tuple[str, list[tuple[str, ...]]]:
        """Its one kit; or, in a sweep over its weapons, the param that picks a kit and the kits."""
        granted = [weapon for trait in fighter.traits for weapon in self.traits[trait].weapon]
        param, kits = kits_in(fighter.weapon)
        # A trait's weapon comes first, unless the fighter lists it and so says where it goes.
        firsts = [[weapon for weapon in granted if weapon not in kit] for kit in kits]
        return param, [tuple(dict.fromkeys([*first, *kit])) for first, kit in zip(firsts, kits, strict=True)]

    def carried_by(self, kinds: Iterable[str]) -> list[str]:
        """The weapons in the kits of some kinds of fighter."""
        return list(dict.fromkeys(weapon for kind in kinds for weapon in self.kit(self.fighters[kind])))

    def with_parts(self, weapons: Iterable[str]) -> list[str]:
        """Some weapons, and the parts of those that are routines."""
        return list(dict.fromkeys(each for name in weapons for each in (name, *self.weapons[name].routine)))

    def with_models(self, kinds: Iterable[str]) -> list[str]:
        """Some kinds of fighter, those that they are `like`, and so on."""
        found = list(kinds)
        for kind in found:
            model = self.fighters[kind].like
            if model and model not in found:
                found.append(model)
        return found

    def cost_of(self, weapon: Weapon) -> Mapping[str, parse.Formula]:
        return weapon.cost or self.attack.cost


def _with_own_keys(fighter: Any, declared: set[str]) -> Any:
    """Mark the keys that the game has declared as numbers of its own, so that they aren't taken for ours."""
    if not declared or not isinstance(fighter, dict):
        return fighter
    return {OWN + key if key in declared else key: value for key, value in fighter.items()}


def effects(game: Game) -> Iterator[tuple[str, Effect]]:
    """Every effect in a game, with its dotted key."""
    for name, weapon in game.weapons.items():
        for own, effect in weapon.all_effects.items():
            yield f"weapons.{name}.effects.{own}" if own else f"weapons.{name}", effect
    for table in ("traits", "conditions"):
        for name, holder in getattr(game, table).items():
            for own, effect in holder.effects.items():
                yield f"{table}.{name}.effects.{own}", effect
    for name, effect in game.effects.items():
        yield f"effects.{name}", effect


def formulas(part: object) -> list[tuple[str, parse.Formula]]:
    """Every formula in this part of a game, with its dotted key."""
    found: list[tuple[str, parse.Formula]] = []

    def gather(part: Any, key: str) -> None:
        if type(part) is parse.Formula:
            found.append((key, part))
        elif part and type(part) not in (str, int, bool, tuple):
            for name, value in _entries(part):
                gather(value, f"{key}.{name}" if key else name)

    gather(part, "")
    return found


def _entries(part: object) -> Iterable[tuple[str, Any]]:
    """The keys of a section or a table, with their values."""
    if isinstance(part, Mapping):
        return part.items()
    if not isinstance(part, Section):
        return ()
    entries = [(name, getattr(part, name)) for name in type(part).__pydantic_fields__]
    return [*entries, *part.numbers.items()] if isinstance(part, Fighter) else entries


def is_random(tactic: parse.Formula) -> bool:
    return tactic.text == "random"
