"""A tweak that reuses what is known to be sound must come out as a fresh load of the same keys does."""

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import trepsim
from trepsim.rules.document import nested, revise, tidy
from trepsim.rules.files.toml import read_toml

DRAGON = trepsim.load("examples/srd-dragon").tweak({"choices": False})
DRAGON_AS_WRITTEN = read_toml(DRAGON.to_toml())
VALUES = {
    "params.zombies": [0, 3, -1, 70, "two"],
    "params.trolls": [1],
    "fields.DEX": [3, "dex_save", True],
    "fighters.troll.DEX": [5, "1d4", "dex_save", "round", "nobody", 1.5],
    "fighters.troll.weapon": [["bite", "tail"], "second_wind", "club"],
    "fighters.rogue.like": ["wizard", "rogue"],
    "fighters.wizard.like": ["rogue"],
    "fighters.zombie.target": ["-HP", "-target.HP"],
    "fighters.zombie.main": [2],
    "fighters.cleric.traits": [["legendary"], ["brave"]],
    "fighters.imp": [{"like": "goblin", "HP": 3}, {"HP": 3}],
    "fighters.zombie": [False],
    "weapons.mace.damage": ["2d6", "blast", "highest(score)"],
    "weapons.breath.damage.fire": ["blast", "amount"],
    "weapons.slam.damage.cold": [1],
    "matchup.b": [[{"goblin": "zombies + 1"}], ["imp"], [{"troll": 0}]],
    "matchup.boost.a.AC": [1, "HP"],
}
CHANGES = st.lists(st.sampled_from([(key, value) for key, values in VALUES.items() for value in values]), max_size=4)


def outcome(rules):
    return rules.fingerprint, repr(dict(rules)), [(key, formula.key) for key, formula in rules.every_formula]


@given(CHANGES)
def test_a_tweak_agrees_with_a_fresh_load(changes):
    rules = DRAGON
    document = DRAGON_AS_WRITTEN
    for key, value in changes:
        try:
            revised = revise(document, tidy(nested(key.split("."), value)))
            fresh = trepsim.loads(tomli_w.dumps(revised))
        except trepsim.RuleError:
            with pytest.raises(trepsim.RuleError):
                rules.tweak({key: value})
            continue
        rules = rules.tweak({key: value})
        document = revised
        assert outcome(rules) == outcome(fresh)


def test_a_tweak_of_numbers_reuses_all_that_it_leaves_alone():
    rules = DRAGON.tweak({"fighters.zombie.HP": 30}, zombies=5)
    assert rules.matchup.b.count("zombie") == 5
    assert rules.weapons["breath"] is DRAGON.weapons["breath"]
    assert rules.fighters["rogue"] is DRAGON.fighters["rogue"]
    assert rules.fighters["zombie"] is not DRAGON.fighters["zombie"]
