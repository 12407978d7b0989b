"""The manual's recipes do what they say, alone and two at a time."""

import re
from functools import cache
from itertools import combinations

import pytest
from conftest import ROOT

import trepsim
from trepsim.rules.files.toml import read_toml, write_toml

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


def fought(recipe):
    """A post hits nobody and never falls, which would leave most rules nothing to do. So the duellist stays."""
    if "post" in recipe.get("fighters", {}):
        recipe = recipe | {"matchup": recipe["matchup"] | {"b": ["duellist"]}}
    return trepsim.simulate(rules_of(recipe), FIGHTS, workers=1)


@cache
def alone(name):
    return fought(RECIPES[name])


def outcome(result):
    return result.wins_a, result.wins_b, result.mean_rounds


@pytest.mark.parametrize("name", RECIPES)
def test_every_rule_of_a_recipe_comes_into_play(name):
    assert not alone(name).unused


PAIRS = [pair for pair in combinations(RECIPES, 2) if in_one_file(*map(RECIPES.get, pair))]
REFUSED = {
    ("Potions and bonus actions 1", "Potions and bonus actions 2"): "Add cost.main = 1",
    ("Potions and bonus actions 1", "Parries and ripostes 2"): "Add cost.main = 1",
    ("Temporary hit points 1", "Damage per round 1"): "post: this fighter has no temp",
    ("Death by overkill 1", "Damage per round 1"): "post: this fighter has no reserve",
}


@pytest.mark.parametrize("pair", PAIRS, ids=" + ".join)
def test_two_recipes_both_work_or_are_refused(pair):
    both = in_one_file(*map(RECIPES.get, pair))
    if pair in REFUSED:
        with pytest.raises(trepsim.RuleError, match=REFUSED[pair]):
            rules_of(both)
        return
    result = fought(both)
    assert not result.unused
    for name in pair:  # each changes the other's fights
        assert outcome(result) != outcome(alone(name))
