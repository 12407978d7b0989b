"""Fighters from tables of gear and creatures, written in the blog's notation."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from trepsim.errors import RuleError, unknown
from trepsim.formulas.parse import Formula
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.schema import Fighter
from trepsim.rules.spreadsheets.rows import Row, read_sheet
from trepsim.rules.spreadsheets.spelling import plain
from trepsim.shipped import DATA

TABLES = DATA / "trep" / "tables"
UNTRAINED = -3
STYLES = {"STR": "str", "DEX": "dex"}  # a weapon's stat, and the stock fighter who uses such a weapon


def bestiary(
    creatures: str | Path = TABLES / "creatures.csv",
    gear: str | Path = TABLES / "gear.csv",
    rules: Source = "trep/complete",
) -> Rules:
    """The rules with a weapon for each row of gear that has a `stat`, and a fighter for each creature."""
    rules = load(rules)
    items = _items(gear)
    rows = read_sheet(creatures, [*rules.stats, "gear", "skills", "armour", "resistance"], [*rules.stats, "gear"])
    fighters = {row["name"]: _fighter(row, items, rules) for row in rows}
    return rules.tweak({"weapons": _weapons(items, rules), "fighters": fighters})


def gear_as_traits(gear: str | Path, rules: Rules) -> tuple[dict[str, Any], dict[str, Any]]:
    """The weapons; and a trait for each item, but for one that only resists what these rules can't."""
    items = _items(gear)
    weapons = _weapons(items, rules)
    traits = {}
    for name, row in items.items():
        adds = {field: more for field, more in _soaks([row], rules).items() if more and field in rules.fields}
        keys = ({"weapon": name} if name in weapons else {}) | ({"adds": adds} if adds else {})
        if keys:
            traits[name] = keys
    return weapons, traits


def describe_weapons(gear: str | Path, rules: Rules) -> dict[str, str]:
    """Each weapon in a few words, such as "DEX weapon, plus 3 poison damage"."""
    items = _items(gear)
    described = {}
    for name in _weapons(items, rules):
        row = items[name]
        extras = [f"plus {amount} {kind} damage" for kind, amount in _typed_damage(row, "damage", rules).items()]
        described[name] = ", ".join([f"{row.choice('stat', STYLES)} weapon", *extras])
    return described


def _items(gear: str | Path) -> dict[str, Row]:
    columns = ["stat", "skill", "damage", "armour", "resistance"]
    return {row["name"]: row for row in read_sheet(gear, columns, needed=["stat"])}


def _weapons(items: dict[str, Row], rules: Rules) -> dict[str, Any]:
    return {name: _weapon(row, rules) for name, row in items.items() if row["stat"] or row["damage"]}


def _typed_damage(row: Row, column: str, rules: Rules) -> dict[str, str]:
    """`dmg:fire(1d6)`, `dmg:fire(3)` or `dmg:fire-3`. The column says whether it is dealt or soaked."""
    special = [kind for kind in rules.damage.types if kind != "normal"]
    amounts = {}
    for entry in row.entries(column):
        found = re.fullmatch(r"dmg *: *(\w+) *(?:\((.+)\)|- *(\d+))", entry, re.IGNORECASE)
        if not found:
            raise row.error(column, f"can't read '{entry:.60}': write dmg:fire(1d6), dmg:fire(3) or dmg:poison-3")
        kind = found[1].lower()
        if kind not in special:
            raise row.error(column, unknown("damage type", kind, special))
        if kind in amounts:
            raise row.error(column, f"{kind} is listed twice")
        amounts[kind] = _formula(row, column, found[2] or found[3])
    return amounts


def _formula(row: Row, column: str, text: str) -> str:
    try:
        return Formula(text).text
    except RuleError as error:
        raise row.error(column, str(error)) from None


def _stock_fighter(weapon: Row, rules: Rules) -> Fighter:
    """The one who uses a weapon of this stat."""
    return rules.fighters[STYLES[weapon.choice("stat", STYLES)]]


def _weapon(row: Row, rules: Rules) -> dict[str, Any]:
    stock = rules.weapons[_stock_fighter(row, rules).weapon[0]]
    return {"damage": {"normal": stock.damage["normal"].text, **_typed_damage(row, "damage", rules)}}


def _skills(row: Row) -> dict[str, int]:
    skills = {}
    for entry in row.entries("skills"):
        found = re.fullmatch(r"(.+?) *\+ *(\d{1,3})", entry)
        if not found:
            raise row.error("skills", f"can't read '{entry:.60}': a skill is written with a plus, as in Blades+1")
        skills[plain(found[1])] = int(found[2])
    return skills


def _soaks(sources: list[Row], rules: Rules) -> Counter[str]:
    """The armour and the resistances of a creature and its gear, added up by field."""
    soaks: Counter[str] = Counter()
    for source in sources:
        soaks["armour"] += source.whole("armour")
        for kind, amount in _typed_damage(source, "resistance", rules).items():
            if not amount.isdigit():
                raise source.error("resistance", f"a resistance is a whole number, as in dmg:{kind}-3")
            soaks[f"{kind}_resistance"] += int(amount)
    return soaks


def _fighter(row: Row, items: dict[str, Row], rules: Rules) -> dict[str, Any]:
    carried = [items[row.choice("gear", items, entry)] for entry in row.entries("gear")]
    weapons = [item for item in carried if item["stat"]]
    if len(weapons) != 1:
        raise row.error("gear", f"a creature fights with one weapon, and this has {len(weapons)}")
    (weapon,) = weapons
    soaks = _soaks([row, *carried], rules)
    skills = _skills(row)
    return {
        "weapon": weapon["name"],
        "order": _stock_fighter(weapon, rules).order or rules.stats,
        **{stat: _formula(row, stat, row[stat]) for stat in rules.stats},
        "skill": skills.get(plain(weapon["skill"]), UNTRAINED) if weapon["skill"] else 0,
        "hard_to_hit": skills.get("hardtohit", skills.get("hth", 0)),
        **soaks,
    }
