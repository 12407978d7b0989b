"""An adventure, room by room."""

import json

import pytest
from conftest import case

import trepsim

STARTER = trepsim.load("examples/starter")
DAY = STARTER.tweak(
    {
        "fields.potions": 2,
        "weapons.potion": {"at": "self", "cost": {"potions": 1}, "want": "HP < 9", "hit": 1, "set": {"HP": "HP + 6"}},
        "fighters.knight": {"HP": "30 + 1d6", "weapon": ["potion", "sword"]},
        "fighters.rat": {"weapon": "sword", "HP": 2, "potions": 0},
        "matchup": {"b": [{"rat": 2}], "then": [[{"duellist": 2}], ["rat"]]},
        "measures": {"drunk": "sum(a, start.potions - potions)", "slain": "sum(b, down)", "flawless": "a_won"},
    }
)


def cut_short(rules, encounters):
    return rules.tweak({"matchup.then": rules.written("matchup.then")[: encounters - 1]})


@pytest.mark.parametrize("rules", [DAY, DAY.tweak({"turn.max_rounds": 9, "measures": False}), case("d20-day")])
def test_each_share_cleared_is_the_win_share_of_the_day_cut_short_there(rules):
    result = trepsim.simulate(rules, 3_000)
    assert result.encounters[-1].cleared == result.win_a
    for encounter in result.encounters:
        short = trepsim.simulate(cut_short(rules, encounter.number), 3_000)
        assert encounter.cleared == short.win_a
        assert {name: found.value for name, found in encounter.measures.items()} == {
            name: short[name] for name in encounter.measures
        }
    assert sum(one.reached * one.rounds for one in result.encounters if one.reached) == pytest.approx(
        result.mean_rounds
    )


def test_the_party_walks_in_with_what_the_last_encounter_left():
    _, second, third = encounters = trepsim.simulate(DAY, 2_000).encounters
    fights = trepsim.fight_table(cut_short(DAY, 2), 2_000)
    left = fights[fights.winner == "a"]
    assert third.walks_in_with == pytest.approx(
        {"HP": left["knight.HP"].mean(), "potions": left["knight.potions"].mean(), "standing": 1}
    )
    assert encounters[0].walks_in_with["HP"] == pytest.approx(fights["knight.start.HP"].mean())
    assert list(second.measures) == ["drunk"]  # the others need the foes that have left, or the end of the day
    assert second.measures["drunk"].high - second.measures["drunk"].low < 0.1


def test_the_answer_names_the_room_that_does_the_harm(command, tmp_path):
    assert "The most harm is done by encounter 2 (2 × duellist), which stops" in str(trepsim.simulate(DAY, 500))
    tough = trepsim.simulate(DAY.tweak({"fighters.knight.HP": 300}), 500)
    assert "The most harm is done by encounter 2 (2 × duellist), which costs" in str(tough)
    (file := tmp_path / "day.toml").write_text(DAY.tweak({"fighters.rat.HP": 900}).to_toml())
    assert "Encounter 2 (2 × duellist): never reached." in command("fight", file, "--fights", 200)[1]
    first, second, _ = json.loads(command("fight", file, "--fights", 200, "--json")[1])["encounters"]
    assert (first["reached"], first["cleared"], second["reached"], second["rounds"]) == (1, 0, 0, None)


def test_an_exact_answer_agrees_with_sampling():
    rules = STARTER.tweak({"fighters.duellist.HP": 8, "matchup.then": [["duellist"], ["duellist"]]})
    pairs = zip(trepsim.simulate(rules, exact=True).encounters, trepsim.simulate(rules, 20_000).encounters, strict=True)
    for exact, sampled in pairs:
        assert exact.cleared == pytest.approx(sampled.cleared, abs=4 * 0.0036)
        assert exact.rounds == pytest.approx(sampled.rounds, abs=4 * 0.02)


def test_best_play_has_them_and_one_encounter_has_none():
    best = trepsim.simulate(DAY.tweak({"choices.a": {"weapons.potion.want": ["HP < 3", "HP < 9"]}}), 2_000, play="best")
    assert best.encounters[-1].cleared == best.win_a
    assert "encounters" not in trepsim.simulate(STARTER, 10).to_dict()
    assert trepsim.simulate(DAY.tweak({"measures.encounters": "encounter"}), 200).to_dict()["encounters"] > 1
