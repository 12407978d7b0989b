"""Every scenario side by side."""

import json

import pytest

import trepsim

TEXT = """
extends = "examples/starter"
about."scenarios.pair".label = "Two duellists"
difficulty = { hard = "a wins under 45%", easy = true }

[scenarios]
duel = {}
pair = { matchup.b = [{ duellist = 2 }], measures.slain = "sum(b, down)" }
armoured.plate = 4
"""
GAME = trepsim.loads(TEXT)


def test_each_scenario_has_the_result_that_it_has_alone():
    found = trepsim.survey(GAME.tweak(lunge=0), fights=1_000, seed=3)
    assert list(found.scenarios) == list(found.table.scenario) == ["duel", "pair", "armoured"]
    for name, result in found.scenarios.items():
        assert result == trepsim.simulate(GAME.scenario(name).tweak(lunge=0), 1_000, seed=3)
    assert found.lines()[0] == "Of 3 scenarios, 1 is hard and 2 are easy."
    assert found.lines()[1].startswith("The hardest is Two duellists, where knight wins")


def test_over_an_axis_which_is_laid_on_top():
    found = trepsim.survey(GAME, {"plate": [0, 3]}, 500, scenarios=["armoured", "pair"])
    assert found.settings == ({"plate": 0}, {"plate": 3})
    for row in found.table.to_dict("records"):
        alone = trepsim.simulate(GAME.scenario(row["scenario"]).tweak(plate=row["plate"]), 500)
        assert (row["wins_a"], row["difficulty"]) == (alone.wins_a, alone.difficulty)
    assert found.lines()[0].startswith("The scenario that depends most on plate is armoured")


def test_a_game_with_no_scenarios_has_its_one_fight():
    found = trepsim.survey("examples/starter", exact=True)
    assert found.scenarios["matchup"].win_a == pytest.approx(0.5115, abs=1e-4)
    assert found.lines()[0] == "knight wins 51.2% (fair)."


def test_the_command(command, tmp_path):
    (file := tmp_path / "game.toml").write_text(TEXT)
    found = json.loads(command("survey", file, "--fights", 200, "--set", "plate=0", "--json")[1])["scenarios"]
    assert found["duel"]["win_a"] == found["armoured"]["win_a"] != found["pair"]["win_a"]
    over = json.loads(command("survey", file, "--scenario", "duel", "--axis", "lunge=0,1", "--exact", "--json")[1])
    assert [list(one["scenarios"]) for one in over["each"]] == [["duel"], ["duel"]]
    assert "Did you mean 'pair'" in command("survey", file, "pare")[2]
    assert "covers the scenarios already" in command("survey", file, "--axis", "scenario=duel")[2]


HIGH_PASS = """
extends = "examples/srd-bestiary"
scenarios.summit.heal_below = 10

[scenarios.one_day.matchup]
b = [{ Orc = 6 }]
then = [[{ Ogre = 3 }], [{ Veteran = 2 }, { Scout = 2 }], ["Hill Giant"]]
"""


def test_an_adventure_has_the_figures_that_two_other_implementations_give():
    fights = 20_000
    found = trepsim.survey(trepsim.loads(HIGH_PASS), fights=fights).scenarios

    def share(right):  # four standard errors, and the rounding of the right value
        return pytest.approx(right, abs=4 * (right * (1 - right) / fights) ** 0.5 + 0.0005)

    def mean(result, name, right):
        return result[name] == pytest.approx(right, abs=result[f"{name}_high"] - result[f"{name}_low"] + 0.005)

    right = {"ambush": (1, 1.486), "toll": (0.9997, 3.331), "eyrie": (0.9944, 3.445)}
    right |= {"summit": (0.7366, 4.954), "one_day": (0.7493, 12.18)}
    for name, (wins, rounds) in right.items():
        assert found[name].win_a == share(wins)
        assert mean(found[name], "mean_rounds", rounds)
    assert [found[name].difficulty for name in ("ambush", "toll", "summit")] == ["easy", "medium", "deadly"]
    assert {found["eyrie"].difficulty, found["eyrie"].difficulty_perhaps} == {"medium", "hard"}
    assert mean(found["toll"], "falls", 0.242)
    assert found["summit"].a_death == share(0.296)
    day = found["one_day"].encounters
    assert [encounter.cleared for encounter in day] == [share(1), share(1), share(0.935), share(0.749)]
    assert mean(day[2], "falls", 1.54)


def test_a_survey_says_when_the_files_own_fight_is_not_in_it():
    game = trepsim.load("examples/srd-bestiary")
    assert "`main = {}`" in str(trepsim.survey(game, fights=50))
    assert "`main = {}`" not in str(trepsim.survey(game.tweak({"scenarios.main": {}}), fights=50))
