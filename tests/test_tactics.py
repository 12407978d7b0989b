"""Best replies, equilibria, the worth of each option, and the other questions under best play."""

import json

import numpy as np
import pytest
from conftest import CASES, case
from notebook_runs import Run

import trepsim

# Each side picks its die, so no one choice is safe. The value is a half.
PICK_A_DIE = case("odd-dice", {"choices": {"a": {"fighters.red.kind": "0..3"}, "b": {"fighters.green.kind": "0..3"}}})
SHORT_PIG = case("pig", {"goal": 16, "first_holds": 3, "second_holds": 3}).tweak(
    {"choices": {"a": {"first_holds": "2..16:2"}, "b": {"second_holds": "2..16:2"}}}
)


def near(found, truth, fights=None, name="win_a"):
    return abs(found[name] - truth) <= 4 * (truth * (1 - truth) / (fights or found.fights)) ** 0.5 + 5e-4


def only(choices):
    ((settings, share),) = choices
    assert share == 1
    return settings


def test_the_trolls_answers():
    found = trepsim.tactics(case("srd-trolls"), 20_000, worth=False)
    for name, truth in {"scripted": 0.745, "best_a": 0.939, "best_b": 0.318, "equilibrium": 0.524}.items():
        assert near(getattr(found, name), truth), name
    assert only(found.best_a.choices.a) == {"heal_below": 20, "blast_from": 1}
    assert only(found.best_b.choices.b) == {"fighters.troll.target": "-target.HP"}


def test_the_knight_strikes_twice_and_each_option_is_priced(command):
    found = json.loads(command("tactics", CASES / "three-actions.toml", "--fights", 40_000, "--json")[1])
    assert near(found["best_a"], 0.656, 40_000)
    assert found["best_a"]["choices"]["a"] == [{"settings": {"strikes": 2, "taunts": 0}, "share": 1}]
    verdicts = {(option["side"], option["name"]): option["verdict"] for option in found["options"]}
    assert verdicts == {
        ("a", "sword"): "essential",
        ("a", "raise"): "useful",
        ("a", "raised.block"): "useful",
        ("a", "taunt"): "idle",
        ("b", "hook"): "essential",
    }


def test_an_option_is_forbidden_to_one_side_and_both_choose_again():
    weapons = {"weapons": {"club": {"damage": "1d4"}}, "fighters.knight.weapon": ["sword", "club"]}
    rules = trepsim.load("examples/starter").tweak(weapons | {"matchup.b": "knight", "fighters.knight.HP": 8})
    worth = trepsim.tactics(rules, exact=True).worth.set_index(["side", "name"])
    clubbed = rules.tweak({"fighters.clubman": {"like": "knight", "weapon": "club"}, "matchup.a": "clubman"})
    loss = 0.5 - trepsim.simulate(clubbed, exact=True).win_a
    assert loss > 0.1
    assert [worth.worth[side, "sword"] for side in "ab"] == pytest.approx([loss, loss], abs=1e-6)
    assert [worth.verdict[side, "club"] for side in "ab"] == ["idle", "idle"]


def test_a_file_with_no_choices_gets_weapon_orders_and_targets():
    changes = {"weapons.twig.damage": 1, "fighters.knight.weapon": ["twig", "sword"], "turn.target": "random"}
    rules = trepsim.load("examples/starter").tweak(changes | {"matchup": {"a": ["knight"] * 2, "b": ["duellist"] * 2}})
    found = trepsim.tactics(rules, 20_000, worth=False)
    chosen = only(found.best_a.choices.a)
    assert chosen["fighters.knight.weapon"] == ["sword", "twig"]
    assert chosen["fighters.knight.target"] in ("-target.HP", "0")
    assert found.best_a.wins_a == trepsim.simulate(rules.tweak(chosen), 20_000).wins_a
    assert "has no [choices]" in str(found)
    assert "anything to choose" in str(trepsim.tactics("trep", 1_000))


def test_a_choice_for_one_fighter_leaves_its_likeness_alone():
    changes = {"weapons.twig.damage": 1, "fighters.knight.weapon": ["twig", "sword"], "fighters.knight.HP": 6}
    rules = trepsim.load("examples/starter").tweak(changes | {"fighters.copy.like": "knight", "matchup.b": "copy"})
    found = trepsim.tactics(rules, exact=True, worth=False)
    assert found.best_a.win_a > 0.9
    assert found.equilibrium.win_a == pytest.approx(0.5)


TWIGS = trepsim.load("examples/starter").tweak(
    {"weapons.twig.damage": 1, "fighters.knight": {"weapon": "twig", "HP": 6}, "fighters.copy.like": "knight"}
)


@pytest.mark.parametrize(("ours", "theirs"), [("knight", "knight"), ("knight", "copy"), ("copy", "knight")])
@pytest.mark.parametrize("side", "ab")
def test_a_listed_choice_never_reaches_the_other_side(side, ours, theirs):
    other = "b" if side == "a" else "a"
    rules = TWIGS.tweak({f"matchup.{side}": [{ours: 1}], f"matchup.{other}": [{theirs: 1}]})
    armed = rules.tweak({"fighters.armed": {"like": "knight", "weapon": "sword"}, f"matchup.{side}": "armed"})
    choosing = rules.tweak({f"choices.{side}.fighters.knight.weapon": ["twig", "sword"]})
    truth = trepsim.simulate(armed, exact=True).edge
    assert abs(truth) > 90
    assert trepsim.simulate(choosing, exact=True, play="best").edge == pytest.approx(truth)


def test_a_script_that_beats_all_the_choices_is_pointed_out():
    rules = TWIGS.tweak({"fighters.knight.weapon": "sword", "fighters.copy.weapon": "twig", "matchup.b": "copy"})
    for weapons, sides in [(["twig", []], ["a"]), (["twig", "sword"], [])]:
        found = trepsim.tactics(rules.tweak({"choices.a.fighters.knight.weapon": weapons}), 2_000, worth=False)
        assert found.better_as_scripted == sides
        assert ("better as scripted" in str(found)) == bool(sides)


def test_a_mixed_equilibrium_is_found_and_played():
    exact = trepsim.tactics(PICK_A_DIE, exact=True).equilibrium
    shares = {settings["fighters.red.kind"]: share for settings, share in exact.choices.a}
    assert shares == pytest.approx({0: 3 / 13, 1: 7 / 13, 2: 3 / 13})
    assert exact.win_a == pytest.approx(0.5)
    sampled = trepsim.simulate(PICK_A_DIE, play="best")
    assert (sampled.fights, len(sampled.choices.b)) == (100_000, 3)
    assert near(sampled, 0.5)
    assert "draws lots" in str(sampled)


@pytest.mark.parametrize(("rules", "name"), [(SHORT_PIG, "best_a"), (SHORT_PIG, "equilibrium"), (PICK_A_DIE, "best_b")])
def test_over_many_seeds_the_interval_holds_the_true_best(rules, name):
    truth, seeds = getattr(trepsim.tactics(rules, exact=True, worth=False), name).win_a, range(60)
    found = [getattr(trepsim.tactics(rules, 4_000, worth=False, seed=seed), name) for seed in seeds]
    misses = sum(not one.win_a_low <= truth <= one.win_a_high for one in found)
    assert misses <= 0.05 * len(seeds) + 3 * (0.05 * 0.95 * len(seeds)) ** 0.5


def test_the_exact_search_equals_trying_every_pair():
    pairs = trepsim.sweep(SHORT_PIG, {**SHORT_PIG.choices.a, **SHORT_PIG.choices.b}, exact=True)
    wins, found = pairs.win_a.to_numpy().reshape(8, 8), trepsim.tactics(SHORT_PIG, exact=True, worth=False)
    assert wins.min(axis=1).max() - 1e-7 <= found.equilibrium.win_a <= wins.max(axis=0).min() + 1e-7
    assert found.best_a.win_a == pytest.approx(trepsim.sweep(SHORT_PIG, SHORT_PIG.choices.a, exact=True).win_a.max())


def test_ten_thousand_choices_a_side_take_few_of_the_pairs():
    aims = {"red.kind": "200 - abs(x - 70) - abs(y - 20)", "green.kind": "190 - abs(u - 33) - abs(v - 90)"}
    changes = {"params": dict.fromkeys("xyuv", 0), "define.throw": "kind + 1d100"}
    choices = {"a": dict.fromkeys("xy", "0..99"), "b": dict.fromkeys("uv", "0..99")}
    rules = case("odd-dice", changes | {f"fighters.{key}": aim for key, aim in aims.items()} | {"choices": choices})
    found = trepsim.tactics(rules, worth=False)
    assert (found.counts, found.is_covered) == ((10_000, 10_000), False)
    assert found.pairs < 20_000
    assert near(found.equilibrium, trepsim.simulate(rules.tweak(x=70, y=20, u=33, v=90), exact=True).win_a)
    assert "may have been missed" in str(found)


def test_each_question_can_be_about_best_play(tmp_path):
    def truth(goal):
        return trepsim.tactics(SHORT_PIG.tweak(goal=goal), exact=True, worth=False).equilibrium.win_a

    cells = trepsim.sweep(SHORT_PIG, {"goal": [4, 16]}, play="best", exact=True, out=tmp_path / "cells.csv")
    assert cells.win_a.tolist() == pytest.approx([truth(4), truth(16)])
    assert cells.play_a[1].startswith("first_holds=")
    change = trepsim.compare(SHORT_PIG.tweak(goal=4), SHORT_PIG, play="best").changes[0]
    assert abs(change.win_a - (truth(16) - truth(4))) < 2 * (change.win_a_high - change.win_a) + 0.002
    tuned = trepsim.tune(SHORT_PIG, {"goal": [4, 10, 16]}, truth(10), play="best", best=1).best[0]
    assert (tuned.settings, near(tuned.result, truth(10))) == ({"goal": 10}, True)
    promised = PICK_A_DIE.tweak({"promises.even.that": "a wins 48% to 52%"})
    assert [bool(trepsim.check(promised, play=play)) for play in ("scripted", "best")] == [False, True]
    assert "with best play" in str(trepsim.check(promised.tweak({"promises.even.play": "best"})))


def test_mixed_play_is_the_same_on_any_number_of_workers():
    other = PICK_A_DIE.tweak({"choices.b": {"fighters.green.kind": [1, 2]}})
    one, three = (trepsim.compare(PICK_A_DIE, other, play="best", workers=n).to_dict() for n in (1, 3))
    assert one == three
    assert np.isclose(one["before"]["win_a"], trepsim.simulate(PICK_A_DIE, play="best").win_a)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fight pig --play good", "unknown kind of play 'good'"),
        ("fight pig --play perfect", "add --exact"),
        ("tactics monitors --set choices.a.fighters.guard.Wits=1..3", "guard fights only for side b"),
        ("tactics pig --set choices.a.frist_holds=1..3", "Did you mean 'first_holds'"),
    ],
)
def test_bad_input_is_named(command, line, said):
    status, _, errors = command(*line.replace("pig", str(CASES / "pig.toml")).split())
    assert (status, said in errors) == (2, True), errors


def test_each_question_can_be_about_perfect_play(command):
    line = ["fight", CASES / "pig.toml", "--set", "goal=10", "--exact", "--play", "perfect"]
    found = json.loads(command(*line, "--json")[1])
    assert (found["win_a"], found["play"]) == (pytest.approx(0.7094243, abs=1e-7), "perfect")
    assert found["policy"]["decisions"]
    assert "both sides playing perfectly" in command(*line)[1]
    short, perfect = case("pig", {"goal": 10}), {"exact": True, "play": "perfect"}
    assert trepsim.sweep(short, {"goal": [6, 10]}, **perfect).win_a[1] == pytest.approx(found["win_a"])
    assert trepsim.compare(short.tweak(goal=6), short, **perfect).changes[0].result.win_a == pytest.approx(
        found["win_a"]
    )
    assert trepsim.tune(short, {"goal": [6, 10]}, 0.71, **perfect).best[0].result.win_a == pytest.approx(found["win_a"])
    assert trepsim.check(short.tweak({"promises.first": {"that": "a wins 70.94% to 70.95%", "play": "perfect"}}))


def test_the_levels_page_names_the_levels_that_are_unfair():
    settings = {"params.level": 1, "fighters.knight.HP": "7 * level"}
    assert (
        "unfair at levels 1, 3, 4" in Run("levels", rules="examples/starter", settings=settings, fights=30_000).opening
    )


def test_a_best_reply_is_to_the_script_whether_or_not_that_is_a_choice():
    for rules in (SHORT_PIG, SHORT_PIG.tweak(first_holds=4, second_holds=14)):
        found = trepsim.tactics(rules, exact=True, worth=False)
        assert found.scripted.win_a == pytest.approx(trepsim.simulate(rules, exact=True).win_a)
        assert found.best_b.win_a == pytest.approx(trepsim.sweep(rules, rules.choices.b, exact=True).win_a.min())


@pytest.mark.parametrize("foe", ["knight", "duellist"])
def test_guessed_choices_follow_a_swept_head_count(foe):
    game = trepsim.load("examples/starter").tweak({"params.heads": 1, "matchup.b": [{foe: "heads"}]})
    cells = trepsim.sweep(game, {"heads": [1, 2]}, 500, play="best")
    alone = [trepsim.simulate(game.tweak(heads=heads), 500, play="best") for heads in (1, 2)]
    assert list(cells.wins_a) == [result.wins_a for result in alone]
    assert list(cells.play_a) == [result.choices.text("a") for result in alone]
