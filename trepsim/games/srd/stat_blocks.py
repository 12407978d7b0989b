"""A file of monsters in the shape of the 5e-bits database. Only the parts that the converter reads are checked."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from trepsim import limits
from trepsim.errors import RuleError
from trepsim.files import read_text
from trepsim.rules.spreadsheets.spelling import plain

MOST_BYTES = 20 * limits.FILE_BYTES
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Text = Annotated[str, StringConstraints(max_length=10_000)]


class Named(BaseModel):
    name: Name


class Armour(BaseModel):
    type: str = "natural"
    value: int


class Proficiency(BaseModel):
    proficiency: Named  # such as "Saving Throw: DEX"
    value: int


class Usage(BaseModel):
    times: int = 1
    min_value: int = 0  # on a d6, for one that recharges


class Step(BaseModel):
    """One action of a multiattack, or several `items` that go together."""

    action_name: str = ""
    count: int | str = 1
    items: list[Step] = []


class Steps(BaseModel):
    options: list[Step]


class Alternatives(BaseModel):
    among: Steps = Field(alias="from")


class Action(BaseModel):
    name: Name
    desc: Text = ""
    usage: Usage | None = None
    attack_bonus: int | None = None
    actions: list[Step] = []  # of a multiattack
    action_options: Alternatives | None = None  # likewise
    options: Any = None  # such as two breaths, each on a line of `desc`

    @property
    def routines(self) -> list[list[Step]]:
        """Each way to make a multiattack."""
        if self.action_options:
            return [option.items or [option] for option in self.action_options.among.options]
        return [self.actions] if self.actions else []


class StatBlock(BaseModel):
    name: Name
    armor_class: Annotated[list[Armour], Field(min_length=1)] | int
    hit_points: int
    strength: int = 10
    dexterity: int = 10
    constitution: int = 10
    intelligence: int = 10
    wisdom: int = 10
    charisma: int = 10
    proficiencies: list[Proficiency] = []
    damage_vulnerabilities: list[Text] = []
    damage_resistances: list[Text] = []
    damage_immunities: list[Text] = []
    condition_immunities: list[Named] = []
    challenge_rating: float = 0
    xp: int = 0
    special_abilities: list[Named] = []
    actions: list[Action] = []
    reactions: list[Named] = []
    legendary_actions: list[Named] = []


def read_stat_blocks(path: Path) -> list[StatBlock]:
    try:
        written = json.loads(read_text(path, MOST_BYTES))
    except RuleError:
        raise
    except (ValueError, RecursionError) as error:
        raise RuleError(f"this is not JSON: {error}", file=str(path)) from None
    monsters = written if isinstance(written, list) else [written]
    if not 1 <= len(monsters) <= limits.ENTRIES:
        raise RuleError(f"expected 1 to {limits.ENTRIES:,} monsters, and found {len(monsters):,}", file=str(path))
    blocks: dict[str, StatBlock] = {}
    for number, monster in enumerate(monsters, 1):
        block = _stat_block(monster, number, path)
        if blocks.setdefault(plain(block.name), block) is not block:
            raise RuleError(f"two monsters are called '{block.name}'. Rename one", f"monster {number}", file=str(path))
    return list(blocks.values())


def _stat_block(monster: Any, number: int, path: Path) -> StatBlock:
    where = f"monster {number}"
    if not isinstance(monster, dict):
        raise RuleError("expected a monster in curly brackets, as the 5e-bits database has them", where, file=str(path))
    try:
        return StatBlock.model_validate(monster)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
        if "name" in monster:
            where += f" ({monster['name']!s:.60})"
        problem = f"{key}: {fault['msg'].lower()}. The file must be in the shape of the 5e-bits database"
        raise RuleError(problem, where, file=str(path)) from None
