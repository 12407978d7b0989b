"""Trep's gear and character traits as the traits of a rule file, so that `rate` can price them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from trepsim.games.trep.gear import TABLES, describe_weapons, gear_as_traits
from trepsim.games.trep.traits import FIELDS, read_traits
from trepsim.rules.rules import Rules, Source, load
from trepsim.words.numbers import signed
from trepsim.words.sentences import listing

RECRUIT = "recruit"
SCORE = "2d6 + 1"
MODIFIER = 3  # the points of a stat that make one trait point


class Armoury(NamedTuple):
    rules: Rules  # with a `recruit`, and a trait for each item
    items: pd.DataFrame  # by trait: its `label`, its `kind`, what it `does`, and its listed `points`


def armoury(
    rules: Source = "trep/complete", gear: str | Path = TABLES / "gear.csv", traits: str | Path = TABLES / "traits.csv"
) -> Armoury:
    """Each item of gear, each trait that changes a fight, and a trait point in each stat.

    The recruit rolls each stat for itself, and has the DEX fighter's weapon unless an item replaces it. Everyone
    picks targets at random, so that nobody's worth depends on its place in the list.
    """
    rules = load(rules)
    weapons, gear_traits = gear_as_traits(gear, rules)
    rows: list[dict[str, Any]] = []
    for label, keys in gear_traits.items():
        rows.append({"label": label, "kind": "weapon" if "weapon" in keys else "armour", "keys": keys})
    for row in read_traits(traits).drop_duplicates("name").to_dict("records"):
        adds = {field: row[field] for field in FIELDS if row[field]}
        if adds:
            rows.append({"label": row["name"], "kind": "trait", "keys": {"adds": adds}, "points": row["points"]})
    for stat in rules.stats:
        rows.append({"label": f"{stat} +{MODIFIER}", "kind": "stat", "keys": {"adds": {stat: MODIFIER}}, "points": 1})
    items = pd.DataFrame(rows, index=["has_" + re.sub(r"\W+", "_", row["label"]) for row in rows])
    recruit = {"weapon": list(rules.fighters["dex"].weapon), **dict.fromkeys(rules.stats, SCORE)}
    changes = {"weapons": weapons, "traits": items["keys"].to_dict(), f"fighters.{RECRUIT}": recruit}
    attacks = describe_weapons(gear, rules)
    items["does"] = [_describe(keys, attacks, rules) for keys in items["keys"]]
    return Armoury(rules.tweak(changes | {"turn.target": "random"}), items.drop(columns="keys"))


def _describe(keys: dict[str, Any], attacks: dict[str, str], rules: Rules) -> str:
    parts = [attacks[keys["weapon"]]] if "weapon" in keys else []
    for field, more in keys.get("adds", {}).items():
        parts.append(f"{rules.label('fields', field)} {signed(more, 0)}")
    return listing(parts)
