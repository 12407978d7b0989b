"""What the pages about good play and builds say, and that it changes with their numbers."""

import re

import pytest
from conftest import CASES
from notebook_runs import Run

import trepsim
from trepsim import show

MONITORS = trepsim.load("monitors")
STARTER = trepsim.load("examples/starter")
FREE_EVASION = {"turn.actions": 2}


@pytest.mark.parametrize(
    ("notebook", "rules", "settings", "said"),
    [
        ("tactics", "monitors", {}, r"wins 3\d\.\d%, against 7\d.* Why\. If the squad turns off “Evading”"),
        ("tactics", "monitors", FREE_EVASION, r"Why\. If the Monitor turns on “Evading”"),
        ("tactics", "examples/three-actions", {}, r"“Knight's strikes” from 3 to 2.* Never worth using.*“taunt”"),
        ("tactics", CASES / "death-saves.toml", {}, "^Neither side has anything to choose"),
        ("tournament", CASES / "odd-dice.toml", {}, r"^No build clearly beats all .* green [456]\d%.* red beats green"),
        (
            "tournament",
            "examples/starter",
            {"plate": 6},
            r"^One build beats .*: knight .* Why\. .* with armour 0 in place of",
        ),
        ("tournament", "monitors", {}, r": marksman takes .* marksman has .* Finesse 15 .* brawler or marksman"),
        ("tournament", "monitors", {"health_damage": 1}, r": brawler takes .* best to have brawler: "),
    ],
)
def test_a_pages_opening_follows_its_numbers(notebook, rules, settings, said):
    opening = Run(notebook, rules=rules, settings=settings, fights=20_000).opening
    assert re.search(said, opening), opening


def test_those_who_are_only_foes_are_no_builds():
    assert show.entrants(MONITORS) == ["monitor", "brawler", "marksman"]
    assert show.entrants(trepsim.load("examples/srd-bestiary")) == ["fighter", "rogue", "cleric", "wizard"]
    assert show.entrants(STARTER) == ["knight", "duellist"]


@pytest.mark.parametrize("choices", [{}, {"choices.b": {"fighters.knight.weapon": [["twig"], ["sword", "twig"]]}}])
def test_a_decision_made_alone_stays_on_its_own_side(choices):
    twigs = {"weapons.twig.damage": 1, "fighters.knight.weapon": ["twig", "sword"], "matchup.b": ["knight"]}
    best = trepsim.simulate(STARTER.tweak(twigs).tweak(choices), 2_000, play="best")
    alone = show.departures(best)
    text = "the second side changes the order of weapons from twig then sword to sword then twig"
    assert trepsim.simulate(alone[text], 2_000, play="best").win_a < 0.1
    assert len(alone) == (1 if choices else 2)


def test_a_scripted_result_gets_a_word_on_good_play():
    said = show.good_play(MONITORS, 100_000, seed=1).markup
    assert re.search(
        r"the Monitor wins 3[45]\.\d%.* To play well, the squad turns off “Evading”\. About “Evading”: A fighter", said
    )
    assert 'href="monitors-tactics.html"' in said
    assert show.good_play(STARTER, 100_000, seed=1).markup == ""


def test_a_fight_of_fixed_length_is_played_for_its_measure():
    rules = CASES.parent / "faults" / "seat-rounds.toml"
    assert re.search(
        r"have duellist: then “damage in 3” is 8\.\d", Run("tournament", rules=rules, fights=2_000).opening
    )
    assert re.search(r"“damage in 3” is [56]\.\d", Run("tactics", rules=rules, fights=2_000).finding)
