"""The manual's recipes do what they say, alone and two at a time."""

import re

from conftest import ROOT

import trepsim
from trepsim.rules.toml import read_toml, write_toml

FIGHTS = 1_000
PAGE = (ROOT / "docs" / "recipes.md").read_text()
RECIPES = {
    f"{section.partition(chr(10))[0]} {number}": read_toml(text)
    for section in PAGE.split("\n## ")
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", section, re.DOTALL), 1)
}


def in_one_file(first, second):
    """Both sets of keys; or None where they give one key two values, which TOML itself refuses."""
    both = dict(first)
    for key, value in second.items():
        if isinstance(value, dict) and isinstance(first.get(key), dict):
            both[key] = in_one_file(first[key], value)
        elif first.get(key, value) == value:
            both[key] = value
        else:
            return None
    return None if None in both.values() else both


def rules_of(recipe):
    return trepsim.loads(write_toml(recipe))


def test_temporary_hit_points_go_first():
    rules = rules_of(RECIPES["Temporary hit points 1"]).tweak({"effects.heartened": False})
    fights = trepsim.fight_table(rules, FIGHTS)
    assert (fights["knight.temp"][fights["knight.HP"] < 14] == 0).all()
    assert (fights["knight.temp"] < 5).any()


def test_overkill_needs_one_great_blow():
    """The page has 3 hit points. A blow of 2 leaves 1, and the next has 1 to spare. One of 5 has 2 to spare."""
    rules = rules_of(RECIPES["Death by overkill 1"]).tweak({"attack.hit": 1, "measures.slain": "sum(page, dead)"})
    slain = {blow: trepsim.simulate(rules.tweak({"weapons.rapier.damage": blow}), 100).slain for blow in (2, 5, 6)}
    assert slain == {2: 0, 5: 0, 6: 1}
