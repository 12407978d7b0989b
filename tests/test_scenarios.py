"""A game's named fights."""

import pickle

import pytest

import trepsim
from trepsim import RuleError

TEXT = """
extends = "examples/starter"
params.gang = 2
matchup.then = [["duellist"]]
effects.bleed = { on = "hit", hurt.target.normal = 1 }
about."scenarios.gang".label = "A gang"

[scenarios]
day = {}
duel = { plate = 3, matchup.b = "duellist" }
gang.matchup.b = { duellist = "gang" }
gauntlet.matchup = { b = ["knight"], then = [["duellist"], ["duellist"]] }
clean = { effects.bleed = false, damage.down = "HP <= 1", weapons.sword.damage.normal = "2d4" }
"""
GAME = trepsim.loads(TEXT)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "game.toml").write_text(TEXT)
    return path


def variant(file, text):
    (path := file.with_name("variant.toml")).write_text(f'extends = "game.toml"\n{text}')
    return trepsim.load(path)


def test_a_scenario_is_its_changes():
    assert GAME.scenario("day").differences(GAME) == {}
    assert GAME.scenario("gang").matchup.b == ("duellist", "duellist")
    clean = GAME.scenario("clean")
    assert not clean.effects
    assert (clean.damage.down.text, clean.weapons["sword"].damage["normal"].text) == ("HP <= 1", "2d4")
    assert pickle.loads(pickle.dumps(clean)).scenario_name == "clean"
    assert trepsim.loads(GAME.to_toml()).scenario("clean").differences(clean) == {}


def test_one_that_gives_side_b_has_later_encounters_only_if_it_gives_those():
    assert [len(GAME.scenario(name).matchup.then) for name in ("day", "duel", "gauntlet", "clean")] == [1, 0, 2, 1]


def test_tweaks_are_on_top_in_whichever_order_they_are_made():
    duel = GAME.scenario("duel")
    assert duel.params["plate"] == 3
    assert GAME.tweak(plate=0).scenario("duel") == duel.tweak(plate=0) == GAME.tweak(plate=0, scenario="duel")
    assert duel.tweak(lunge=2).scenario("gang") == GAME.scenario("gang").tweak(lunge=2)


def test_a_variant_inherits_adds_and_removes_them(file):
    changed = variant(file, 'scenarios.gang = false\nscenarios.duel.lunge = 3\nscenarios.mirror.matchup.b = "knight"')
    assert list(changed.scenarios) == ["day", "duel", "gauntlet", "clean", "mirror"]
    assert changed.scenario("duel").params == {"plate": 3, "lunge": 3, "gang": 2}
    assert not variant(file, "scenarios = false").scenarios
    alone = variant(file, 'fighters.duellist = false\nmatchup = { b = "knight", then = [] }')
    assert list(alone.scenarios) == ["day", "clean"]
    with pytest.raises(RuleError, match="Did you mean 'gauntlet'"):
        variant(file, "scenarios.guantlet.plate = 1")


def test_a_fault_names_its_scenario_and_its_file(file):
    with pytest.raises(RuleError, match=r"variant.toml: scenarios.ogres.matchup.b: unknown fighter 'ogre'"):
        variant(file, 'scenarios.ogres.matchup.b = "ogre"').scenario("ogres")
    with pytest.raises(RuleError, match=r"scenarios.typo: unknown param 'plat'"):
        variant(file, "scenarios.typo.plat = 1").scenario("typo")
    with pytest.raises(RuleError, match=r"unknown scenario 'dual'. Did you mean 'duel'"):
        GAME.scenario("dual")
    with pytest.raises(RuleError, match=r"promises.p.scenario: unknown scenario"):
        variant(file, 'promises.p = { scenario = "dual", that = "a wins over 1%" }')


def test_scenario_is_an_axis_with_other_axes_on_top():
    axes = {"scenario": ["duel", "gang", "gauntlet"], "plate": [1, 4], "gang": [1, 3], "fighters.knight.HP": [20, 30]}
    for row in trepsim.sweep(GAME, axes, 300).to_dict("records"):
        alone = GAME.scenario(row["scenario"]).tweak({key: row[key] for key in list(axes)[1:]})
        assert row["wins_a"] == trepsim.simulate(alone, 300).wins_a


def test_a_param_called_scenario_means_what_it_did():
    rules = GAME.tweak({"params.scenario": 0, "fighters.knight.aim": "scenario"})
    assert rules.tweak(scenario=2).params["scenario"] == 2
    assert trepsim.sweep(rules.scenario("duel"), {"scenario": [0, 5]}, 500).win_a.is_monotonic_increasing


def test_a_promise_that_gives_side_b_is_about_that_fight_alone():
    def found(**promise):
        rules = GAME.tweak({"promises": False}).tweak({"promises.p": {"that": "a wins over 0%", **promise}})
        return trepsim.check(rules, exact=True).promises[0].value / 100

    alone = pytest.approx(trepsim.simulate(GAME.tweak({"matchup.then": []}), exact=True).win_a)
    assert found(set={"matchup.b": ["duellist"]}) == alone
    assert found(over={"matchup.b": [["duellist"]]}) == alone
    assert found(scenario="gauntlet", set={"matchup.b": ["duellist"]}) == alone
    assert found(set={"matchup": {"b": ["duellist"], "then": [["duellist"]]}}) == pytest.approx(found())
    assert found() != alone


@pytest.mark.parametrize(
    "question",
    [
        "fight --fights 300",
        "sweep --axis lunge=0,1 --fights 300",
        "replay",
        "tune --axis lunge=0,1 --exact",
        "tactics --fights 300 --no-worth",
        "worth lunge --fights 300",
        "tournament knight duellist --seat knight --fights 300",
        "check --fights 300",
    ],
)
def test_every_question_takes_a_scenario(command, file, question):
    name, *options = question.split()
    by_hand = ["--set", "plate=3", "--set", "matchup.b=duellist", "--set", "matchup.then=[]"]
    answer = command(name, file, *options, "--scenario", "duel")
    assert answer == command(name, file, *options, *by_hand) != command(name, file, *options)
    assert not answer[2]
