"""Difficulty in the designer's own words."""

import pytest

import trepsim
from trepsim import RuleError
from trepsim.questions.sweep import main_columns

TEXT = """
extends = "examples/starter"
promises = false
measures.bloodied = "sum(a, 2 * HP <= start.HP) > 0"
scenarios = { naked.plate = 0, armoured.plate = 5 }

[difficulty]
deadly = "a wins under 30%"
"very hard" = ["a wins 30% to 51%", "bloodied is over 10%"]
medium = "b wins over 5%"
easy = true
"""
GAME = trepsim.loads(TEXT)
STARTER = trepsim.load("examples/starter")


def promising(**promise):
    return trepsim.check(GAME.tweak({"promises.p": promise}), 20_000).promises[0]


def test_a_result_takes_the_first_band_that_holds():
    results = [trepsim.simulate(GAME.tweak(plate=plate), exact=True) for plate in (0, 1, 2, 5)]
    assert [result.difficulty for result in results] == ["deadly", "very hard", "medium", "easy"]
    assert results[0].lines()[0].endswith(": deadly.")
    assert "“deadly” means that the first side wins under 30%." in results[0].lines()
    assert results[0].verdict == "unfair"
    assert "fair" not in str(results[0])
    assert trepsim.simulate(GAME.tweak({"difficulty.easy": False, "plate": 5}), exact=True).difficulty == ""


def test_an_interval_that_reaches_another_band_says_so():
    result = trepsim.simulate(GAME, 2_000)
    assert result.win_a_low < 0.51 < result.win_a
    assert result.lines()[0].endswith(": medium, or perhaps very hard.")
    assert (result.to_dict()["difficulty"], result.to_dict()["difficulty_perhaps"]) == ("medium", "very hard")


def test_bands_that_meet_leave_no_gap_for_a_later_one():
    bands = {"hard": "a wins under 51%", "even": "a wins 51% to 90%", "easy": True}
    assert trepsim.simulate(GAME.tweak({"difficulty": bands}), 2_000).figures()["difficulty_perhaps"] == "hard"


def test_stalling_still_comes_first():
    assert trepsim.simulate(GAME.tweak({"turn.max_rounds": 2}), 500).lines()[0].endswith(": stalls.")


def test_a_game_without_bands_has_no_trace_of_them():
    result = trepsim.simulate(STARTER, 100)
    assert result.difficulty == ""
    assert "difficulty" not in {*result.to_dict(), *trepsim.sweep(STARTER, {"plate": [1]}, 10)}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_sweep_has_the_band_and_stores_it(tmp_path, suffix):
    table = trepsim.sweep(GAME, {"plate": [0, 2, 5]}, 2_000)
    assert list(table.difficulty) == ["deadly", "medium", "easy"]
    assert list(main_columns(table).difficulty) == ["deadly", "medium, or perhaps very hard", "easy"]
    stored = trepsim.sweep(GAME, {"plate": [0, 2, 5]}, 2_000, out=tmp_path / f"cells.{suffix}")
    assert stored.filter(like="difficulty").equals(table.filter(like="difficulty"))


def test_an_adaptive_run_stops_when_the_band_is_clear():
    table = trepsim.sweep(GAME, {"plate": [0, 2]}, 100_000, adaptive=True)
    assert table.fights[0] < 2_000 < 20_000 < table.fights[1]


def test_a_promise_names_a_band_or_a_span_in_each_of_its_scenarios():
    assert promising(that="it is deadly", scenario="naked").status == "held"
    assert promising(that="It is easy to very hard.", set={"plate": 1}).status == "held"
    assert promising(that="it is medium").status == "undecided"
    both = promising(that="it is medium to easy", scenario=["armoured", "naked"])
    assert (both.status, both.failing, both.found) == ("broken", [{"scenario": "naked"}], "deadly")
    assert promising(that="it is easy", scenario="naked", set={"plate": 5}).status == "held"
    assert promising(that="it is deadly", scenario="naked", over={"lunge": [1, 2]}).cells == 2
    with pytest.raises(RuleError, match="unknown difficulty 'meduim'"):
        promising(that="it is meduim to easy")


def test_tuning_aims_at_a_band():
    tuning = trepsim.tune(GAME, {"plate": range(6)}, aim={"difficulty": "very hard"}, exact=True)
    assert [one.settings["plate"] for one in tuning.best if one.reaches] == [1]
    assert (
        tuning.lines()[0] == "plate=1 reaches the target of a fight that is very hard. The smallest changes come first."
    )
    longest = trepsim.tune(GAME, {"plate": range(6)}, aim={"difficulty": "deadly to medium"}, most="win_a", exact=True)
    assert longest.best[0].result.difficulty == "medium"


@pytest.mark.parametrize(("now", "end"), [(4, min), (60, max)])
def test_tuning_for_a_band_prefers_the_smallest_change(now, end):
    rules = GAME.tweak({"fighters.knight.HP": now, "difficulty": False})
    rules = rules.tweak({"difficulty": {"close": "a wins 20% to 80%", "other": True}})
    tuning = trepsim.tune(rules, {"fighters.knight.HP": range(4, 61)}, aim={"difficulty": "close"}, exact=True)
    found = [one.settings["fighters.knight.HP"] for one in tuning.best]
    assert all(one.reaches for one in tuning.best)
    assert (tuning.best[0].result.win_a < 0.5) == (end is min)
    assert abs(found[0] - end(found)) <= 1


def test_a_variant_replaces_the_table_whole_and_a_tweak_of_one_band_keeps_the_rest(tmp_path):
    (tmp_path / "game.toml").write_text(TEXT)
    (variant := tmp_path / "variant.toml").write_text('extends = "game.toml"\ndifficulty.easy = "a wins over 1%"')
    assert list(trepsim.load(variant).difficulty) == ["easy"]
    assert list(GAME.tweak({"difficulty.deadly": "a wins under 9%"}).difficulty) == list(GAME.difficulty)
    assert not GAME.tweak({"measures.bloodied": False}).difficulty


@pytest.mark.parametrize(
    ("bands", "problem"),
    [
        ({"easy": True, "hard": "a wins under 50%"}, "only the last band may be true"),
        ({"hard": "a wins under 70%", "deadly": "a wins under 50%"}, "no fight can be deadly"),
        ({"hard": "bloodyed is over 5%"}, "Did you mean 'bloodied'"),
        ({"hard": "bloodied is over 50"}, "Write it with %"),
        ({"hard": "it is easy"}, "a band is about figures"),
        ({"hard": 3}, "difficulty.hard"),
    ],
)
def test_bands_that_make_no_sense_are_refused(bands, problem):
    with pytest.raises(RuleError, match=problem):
        GAME.tweak({"difficulty": bands})


def test_a_files_own_names_win_over_the_new_words():
    measured = trepsim.simulate(GAME.tweak({"measures.difficulty": "7", "plate": 0}), 500)
    assert measured.difficulty == measured.to_dict()["difficulty"] == 7
    assert measured.lines()[0].endswith(": deadly.")
    swept = GAME.tweak({"params.difficulty": 0, "fighters.knight.aim": "difficulty"})
    assert list(trepsim.sweep(swept, {"difficulty": [1, 2]}, 10).difficulty) == [1, 2]
    assert trepsim.check(GAME.tweak({"measures.it": "3", "promises.p.that": "it is 2 to 4"}), 100)


@pytest.mark.parametrize(
    ("promise", "is_held"),
    [("it is a stroll", True), ("it is an Ordeal", False), ("it is a stroll to an ordeal", True)],
)
def test_a_band_that_is_a_noun_may_have_its_article(promise, is_held):
    bands = {"ordeal": "a wins under 20%", "stroll": True}
    rules = trepsim.load("examples/starter").tweak({"difficulty": bands, "promises.p.that": promise})
    assert bool(trepsim.check(rules)) == is_held
