"""A choice reaches only its own side, passes to a build in its seat, and leaves alone what was set."""

import json
import re

import pandas as pd
import pytest
from conftest import CASES, ROOT, case

import trepsim
from trepsim.engine.workers import Workers

FAULTS = ROOT / "tests" / "faults"
STARTER = trepsim.load("examples/starter")
# The knight and its foe are alike, and short fights solve quickly.
MIRROR = STARTER.tweak({"fighters.knight.HP": 6, "fighters.duellist": {"weapon": "sword", "HP": 6, "armour": 2}})


def fault(name, changes=None):
    return trepsim.load(FAULTS / f"{name}.toml").tweak(changes)


def solved(rules, **options):
    return trepsim.simulate(rules, exact=True, **options).win_a


def test_a_sides_way_of_picking_targets_leaves_its_foes_alone():
    rules = fault("choice-moves-foe")
    found = trepsim.tactics(rules, 20_000, worth=False).best_a
    assert found.choices.a[0].settings == {"turn.target": "-target.HP"}
    assert found.wins_a == trepsim.simulate(rules.tweak({"fighters.knight.target": "-target.HP"}), 20_000).wins_a
    assert found.win_a == pytest.approx(0.715, abs=4 * (0.21 / 20_000) ** 0.5)


def test_a_knight_with_nothing_to_decide_gains_nothing():
    found = trepsim.tactics(fault("shared-choice"), exact=True, worth=False)
    assert found.best_a.win_a == pytest.approx(found.scripted.win_a)
    assert found.best_a.win_a == pytest.approx(solved(fault("shared-choice")))


@pytest.mark.parametrize("side", "ab")
@pytest.mark.parametrize(
    ("changes", "key", "values"),
    [
        ({"params.edge_on": 0, "attack.hit": "roll + aim + edge_on >= 7"}, "edge_on", [0, 2]),
        ({"params.keen": 0, "define.help": "keen", "attack.hit": "roll + aim + help >= 7"}, "keen", [0, 2]),
        ({"params.keen": 0, "fields.bonus": "keen", "attack.hit": "roll + aim + bonus >= 7"}, "keen", [0, 2]),
        ({"define.help": 0, "attack.hit": "roll + aim + help >= 7"}, "define.help", [0, 2]),
        ({"fields.bonus": 0, "attack.hit": "roll + aim + bonus >= 7"}, "fields.bonus", [0, 2]),
        ({}, "attack.hit", ["roll + aim >= 7", "roll + aim >= 5"]),
        ({}, "attack.rolls.roll", ["2d6", "2d6 + 2"]),
    ],
)
def test_a_key_that_both_sides_use_changes_only_for_the_chooser(side, changes, key, values):
    own = "knight" if side == "a" else "duellist"
    helped = MIRROR.tweak({"fields.bonus": 0, f"fighters.{own}.bonus": 2, "attack.hit": "roll + aim + bonus >= 7"})
    rules = MIRROR.tweak(changes).tweak({"choices": {side: {key: values}}})
    best = trepsim.simulate(rules, exact=True, play="best")
    assert best.win_a == pytest.approx(solved(helped))
    assert getattr(best.choices, side)[0].settings == {key: values[1]}


def test_both_sides_can_choose_one_param_each_for_itself():
    rules = MIRROR.tweak({"params.keen": 0, "weapons.sword.damage": "1d8 + keen"})
    best = trepsim.simulate(rules.tweak({"choices.a.keen": [0, 3], "choices.b.keen": [0, 1]}), play="best")
    assert [side[0].settings for side in (best.choices.a, best.choices.b)] == [{"keen": 3}, {"keen": 1}]
    apart = {"fields.own": 1, "fighters.knight.own": 3, "weapons.sword.damage": "1d8 + own"}
    assert best.wins_a == trepsim.simulate(MIRROR.tweak(apart)).wins_a


def test_a_choice_that_only_the_foe_goes_by_is_not_made():
    rules = STARTER.tweak({"choices.a.lunge": [-9, 1]})
    best = trepsim.simulate(rules, 1_000, play="best")
    assert best.wins_a == trepsim.simulate(STARTER, 1_000).wins_a
    assert "Nobody on side a goes by lunge" in str(best)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"choices.a.turn.ties": ["first", "random"]}, "both sides go by this"),
        ({"choices.a.matchup.b": ["knight", "duellist"]}, "this is side b"),
        ({"damage.types.normal.taken": "amount - lunge", "choices.a.lunge": [0, 1]}, "Make it a field"),
        ({"matchup": {"a": [{"knight": "lunge"}], "b": [{"duellist": "lunge"}]}, "choices.a.lunge": [1, 2]}, "side b"),
    ],
)
def test_a_choice_that_cannot_be_kept_to_one_side_is_refused(changes, said):
    with pytest.raises(trepsim.RuleError, match=rf"choices\.a\..*{said}"):
        trepsim.tactics(STARTER.tweak(changes), 100)


def test_a_measure_still_counts_a_fighter_that_is_on_both_sides():
    changes = {"matchup.b": "knight", "measures.blows": "sum(knight, max(0, total.attacks)) + 1"}
    rules = STARTER.tweak(changes | {"choices.a.fighters.knight.aim": [0]})
    assert trepsim.simulate(rules, 500, play="best").blows == trepsim.simulate(rules, 500).blows


def test_a_weapon_from_a_trait_can_be_put_last():
    rules = fault("trait-weapon-best")
    best = trepsim.simulate(rules, exact=True, play="best")
    assert best.win_a == pytest.approx(solved(STARTER))
    assert solved(rules.tweak(best.choices.a[0].settings)) == pytest.approx(best.win_a)


def test_a_key_that_was_set_is_held_still_however_it_was_set(command):
    pig = case("pig", {"goal": 16}).tweak({"choices": {"a": {"first_holds": [4, 16]}, "b": {"second_holds": [4, 16]}}})
    truth = solved(pig.tweak({"choices.a.first_holds": [2]}), play="best")
    assert truth < solved(pig, play="best") - 0.02
    held = trepsim.simulate(pig.tweak(first_holds=2), exact=True, play="best")
    assert held.win_a == pytest.approx(truth)
    assert "first_holds was set, so nobody chooses it" in str(held)
    assert trepsim.sweep(pig, {"first_holds": [2, 16]}, exact=True, play="best").win_a[0] == pytest.approx(truth)
    promise = {"play": "best", "set": {"first_holds": 2}, "that": f"a wins under {100 * truth + 1:.0f}%"}
    assert trepsim.check(pig.tweak({"promises.timid": promise}), exact=True)
    line = ["fight", CASES / "three-actions.toml", "--play", "best", "--set", "strikes=1", "--fights", 500, "--json"]
    assert list(json.loads(command(*line)[1])["choices"]["a"][0]["settings"]) == ["taunts"]


def test_a_build_makes_the_choices_of_its_seat():
    changes = {"fighters.fencer": {"like": "duellist", "weapon": ["club", "rapier"]}}
    builds = ["knight", "paladin", "fencer"]
    found = trepsim.tournament(fault("seat-choices", changes), builds, seat="knight", play="best", exact=True)
    assert found.results["knight"].win_a == pytest.approx(solved(STARTER))
    assert found.results["paladin"].win_a == pytest.approx(solved(STARTER.tweak({"fighters.knight.HP": 16})))
    assert found.results["fencer"].win_a == pytest.approx(0.5)  # with its own rapier, and not the knight's sword
    table = pd.DataFrame({"HP": [14, 16]})
    tough = trepsim.tournament(fault("seat-choices"), table, seat="knight", play="best", exact=True)
    assert tough.results["16"].win_a == pytest.approx(found.results["paladin"].win_a)


def test_a_build_counts_in_the_measures_of_its_seat_and_no_others():
    measures = {"seat_hp": "sum(knight, start.HP)", "other_hp": "sum(duellist, start.HP)"}
    for party, others in [(["knight"], 0), ([{"knight": 2}], 14)]:
        rules = STARTER.tweak({"measures": measures, "matchup.a": party})
        found = trepsim.tournament(rules, ["knight", "duellist"], fights=10, seat="knight").results
        assert [found[name].seat_hp - others for name in found] == [14, 17]
        assert [found[name].other_hp for name in found] == [17, 17]


def test_a_sum_in_a_define_counts_the_build_in_the_seat():
    measures = {"define.health": "sum(knight, HP)", "measures.named": "health", "measures.plain": "sum(knight, HP)"}
    rules = trepsim.load("examples/starter").tweak(measures)
    for result in trepsim.tournament(rules, ["knight", "duellist"], seat="knight", fights=200).results.values():
        assert result.named == result.plain > 0


def test_with_a_set_number_of_rounds_builds_are_ranked_by_the_first_measure():
    rules = fault("seat-rounds")
    found = trepsim.tournament(rules, fights=5_000, seat="knight")
    assert found.ranking == ["duellist", "knight"]
    assert "damage_in_3 is" in found.headline()
    many = trepsim.tournament(rules, pd.DataFrame({"aim": range(-40, 3)}), fights=2_000, seat="knight")
    assert many.ranking[0] == "2"


def test_with_a_set_number_of_rounds_the_sides_play_for_the_first_measure():
    rules = fault("seat-rounds", {"weapons.club.damage": "1d4", "fighters.knight.weapon": ["club", "sword"]})
    found = trepsim.tactics(rules, 8_000)
    assert found.equilibrium.choices.a[0].settings == {"fighters.knight.weapon": ["sword", "club"]}
    assert re.match(r"When both sides play well, damage_in_3 is 6\.\d", str(found))
    worth = found.worth.set_index("name")
    assert list(worth.verdict[["sword", "club"]]) == ["essential", "idle"]
    assert worth.worth_low["sword"] < 3 * 21 / 36 * (3.5 - 1.5) < worth.worth_high["sword"]
    with pytest.raises(trepsim.TrepsimError, match="nobody wins within 3 rounds"):
        trepsim.simulate(rules.tweak({"fighters.post.HP": 30}), exact=True, play="perfect")


def test_a_seat_on_the_wrong_side_is_named_as_that():
    with pytest.raises(trepsim.TrepsimError, match="troll fights for side b, and a seat is one of side a's: "):
        trepsim.tournament(case("srd-trolls"), seat="troll")


def test_a_few_rows_of_a_large_bestiary_meet_in_rules_that_have_just_those(monkeypatch):
    weapons = {f"claw{n}": {"damage": f"1d6 + {n % 4}"} for n in range(100)}
    beasts = {f"beast{n}": {"weapon": f"claw{n}", "HP": 10 + n % 7} for n in range(100)}
    rules = STARTER.tweak({"weapons": weapons, "fighters": beasts})
    sizes = set()
    tally = Workers.tally

    def measuring(self, cells, *rest):
        sizes.update(len(cell.rules.fighters) + len(cell.rules.weapons) for cell in cells)
        return tally(self, cells, *rest)

    monkeypatch.setattr(Workers, "tally", measuring)
    found = trepsim.tournament(rules, ["beast1", "beast2"], fights=20_000)
    assert max(sizes) <= 8
    assert found.rules is rules
    truth = solved(rules.tweak({"matchup": {"a": "beast1", "b": "beast2"}}))
    assert found.matrix[0, 1] == pytest.approx(truth, abs=4 * (0.25 / 20_000) ** 0.5)
