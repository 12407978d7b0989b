"""Monsters as two tables, and the rule file that reads them."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from string import Template
from typing import Any

import pandas as pd

from trepsim.estimates.results_csv import to_csv
from trepsim.games.srd.attacks import ABILITIES, AREA_TARGETS, PHYSICAL, TYPES, Attack
from trepsim.games.srd.monsters import Monster
from trepsim.rules.keys import Key

# Our name for each column, and its heading. The rules don't read those whose names begin with #.
MONSTER_COLUMNS = {
    "name": "Monster",
    "#challenge": "Challenge",
    "XP": "XP",
    "AC": "Armor Class",
    "HP": "Hit Points",
    "DEX": "Initiative",
    **{f"{ability[:3]}_save": f"{ability[:3].title()} Save" for ability in ABILITIES},
    "charges": "Charges",
    "recharge": "Recharge",
    "traits": "Traits",
    "left_out": "left out",
    "#no_part": "no part in these fights",
    "#slips": "notes",
}
ATTACK_COLUMNS = {
    "fighter": "Monster",
    "name": "Attack",
    "times": "Times",
    "to_hit": "To Hit",
    **{f"damage.{kind}": kind.title() for kind in TYPES},
    "save_DC": "DC",
    "save_bonus": "Save",
    "save_damage": "Save Damage",
    "targets": "Targets",
    "hit": "Always Hits",
    "aimed": "Aimed",
    "cost.main": "Actions Spent",
    "cost.charges": "Charges Spent",
}
Cells = dict[str, Any]


def monsters_table(monsters: Iterable[Monster]) -> bytes:
    return _csv(MONSTER_COLUMNS, map(_monster_row, monsters))


def attacks_table(monsters: Iterable[Monster]) -> bytes:
    return _csv(ATTACK_COLUMNS, (row for monster in monsters for row in _attack_rows(monster)))


def _csv(columns: Mapping[str, str], rows: Iterable[Cells]) -> bytes:
    table = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
    return to_csv(table.fillna("").rename(columns=columns))


def _monster_row(monster: Monster) -> Cells:
    block = monster.block
    row: Cells = {
        "name": monster.name,
        "#challenge": f"{block.challenge_rating:g}",
        "XP": block.xp,
        "AC": monster.armour_class,
        "HP": block.hit_points,
        "DEX": monster.modifier("dexterity"),
        **{f"{ability[:3]}_save": monster.save(ability) for ability in ABILITIES},
        "traits": ", ".join(dict.fromkeys(monster.traits)),
        "left_out": "; ".join(monster.left_out),
        "#no_part": "; ".join(monster.no_part),
        "#slips": "; ".join(monster.slips),
    }
    if monster.usage:
        row["charges"] = monster.usage.times
        row["recharge"] = monster.usage.min_value or None
    return row


def _attack_rows(monster: Monster) -> Iterator[Cells]:
    """Those that it makes come first, in their order. The others are there to be switched on, with 0 times."""
    for name in dict.fromkeys([*monster.times, *monster.attacks]):
        row = {"fighter": monster.name, "times": monster.times[name], **_attack_cells(monster.attacks[name])}
        if name == monster.charged:
            row |= {"cost.main": 1, "cost.charges": 1}
        yield row
    if not monster.attacks:
        yield {"fighter": monster.name, "name": "No attack", "times": 0, "damage.bludgeoning": 0}


def _attack_cells(attack: Attack) -> Cells:
    cells: Cells = {"name": attack.name, "to_hit": attack.to_hit}
    cells |= {f"damage.{kind}": " + ".join(terms) for kind, terms in attack.damage.items()}
    if attack.save:
        cells["save_DC"] = attack.save.difficulty
        cells["save_bonus"] = attack.save.ability.title()
        cells["save_damage"] = attack.save.dice
    if attack.to_hit is None:
        cells |= {"targets": "area_targets", "hit": "yes", "aimed": "no"}
    return cells


def rule_file(first_foe: str) -> str:
    template = Template((files(__package__) / "bestiary.toml").read_text("utf-8"))
    return template.substitute(
        first_foe=Key.of(first_foe).toml,
        area_targets=AREA_TARGETS,
        damage_types="\n".join(map(_damage_type, TYPES)),
        defences="\n".join(_defences(kind) for kind in TYPES),
        dodged="\n".join(f'{kind} = "taken.{kind} // 2"' for kind in TYPES),
        monster_columns=_column_map(MONSTER_COLUMNS),
        attack_columns=_column_map(ATTACK_COLUMNS),
    )


def _damage_type(kind: str) -> str:
    immune = f"target.immune_to_{kind}"
    resists = f"target.resists_{kind}"
    if kind in PHYSICAL:
        immune += " or shrugged_off"
        resists += " or blunted"
    return f'{kind}.taken = "0 if {immune} else amount // (2 if {resists} else 1) * (1 + target.vulnerable_to_{kind})"'


def _defences(kind: str) -> str:
    return "\n".join(f"{defence}_{kind} = {{}}" for defence in ("immune_to", "resists", "vulnerable_to"))


def _column_map(columns: Mapping[str, str]) -> str:
    return "\n".join(f'{name} = "{heading}"' for name, heading in columns.items() if not name.startswith("#"))
