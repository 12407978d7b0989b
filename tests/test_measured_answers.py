"""A designer's measure works wherever win_a does."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import trepsim

# Each round the knight hits half the time, for 1 damage. So in 3 rounds the post takes 1.5, and all 3 in 1 fight of 8.
DRILL_TEXT = """
stats = ["HP"]
params = { need = 4, power = 1 }
turn.rounds = 3
damage.down = "HP == 0"
weapons.sword = { hit = "1d6 >= need", damage = "power" }
weapons.nothing = { hit = 0, damage = 0 }
fighters = { knight = { weapon = "sword", HP = 5 }, post = { weapon = "nothing", HP = 50 } }
matchup = { a = ["knight"], b = ["post"] }
measures = { dealt = "sum(b, start.HP - HP)", flawless = "sum(a, total.hits) == 3" }
"""
DRILL, TRUTH = trepsim.loads(DRILL_TEXT), {"dealt": 1.5, "flawless": 1 / 8}
ENDS = ("", "_low", "_high")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "drill.toml").write_text(DRILL_TEXT)
    return tmp_path / "drill.toml"


@pytest.mark.parametrize("name", TRUTH)
def test_a_measure_is_an_attribute_an_item_a_key_and_a_column(name, file, command):
    result, printed = trepsim.simulate(DRILL, 20_000), json.loads(command("fight", file, "--fights", 2e4, "--json")[1])
    row = trepsim.sweep(DRILL, {"need": [4]}, 20_000).iloc[0]
    for figure in (name + end for end in ENDS):
        assert getattr(result, figure) == result[figure] == printed[figure] == row[figure]
    fights = trepsim.fight_table(DRILL, 20_000)[name]
    assert result[name] == fights.mean() == pytest.approx(TRUTH[name], abs=4 * fights.sem())
    assert 0.99 < (result[f"{name}_high"] - result[f"{name}_low"]) / (2 * 1.96 * fights.sem()) < 1.3
    assert trepsim.simulate(DRILL, exact=True)[name] == pytest.approx(TRUTH[name])
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_fight_that_is_meant_to_stop_has_no_verdict_and_leads_with_its_measures():
    result = trepsim.simulate(DRILL, exact=True)
    assert (result.verdict, result.unresolved) == ("none", pytest.approx(1))
    assert result.lines()[:2] == ["dealt: 1.5 on average.", "flawless: 12.5% of fights."]
    assert result.lines()[2:-1] == ["Every fight is still going after the 3 rounds allowed."]
    assert trepsim.simulate(DRILL, 5_000, adaptive=True).fights == 5_000


def test_a_sweep_on_a_terminal_shows_the_measures(file, command, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    heading, row = map(str.split, command("sweep", file, "--axis", "need=1", "--fights", 10)[1].splitlines())
    assert (heading[:4], row[:4]) == (["need", "fights", "dealt", "flawless"], ["1", "10", "3.0", "1.0"])


@pytest.mark.parametrize("name", ["cells.csv", "cells.parquet"])
def test_measures_are_stored_apart_from_a_param_of_the_same_name(tmp_path, name):
    rules, axes = DRILL.tweak({"measures.need": "2 * need"}), {"need": [2, 3]}
    stored = trepsim.sweep(rules, axes, 100, out=tmp_path / name)
    pd.testing.assert_frame_equal(stored, trepsim.sweep(rules, axes, 100))
    assert (stored["params.need"].tolist(), stored["need"].tolist()) == ([2, 3], [4, 6])


def test_a_param_that_counts_heads_is_swept():
    rules = DRILL.tweak({"params.knights": 1, "matchup.a": [{"knight": "knights"}]})
    assert trepsim.sweep(rules, {"knights": [1, 2]}, exact=True).dealt.tolist() == pytest.approx([1.5, 3])


def test_cells_with_different_measures_are_refused():
    with pytest.raises(trepsim.TrepsimError, match="same measures"):
        trepsim.sweep(DRILL, {"measures.dealt": ["round", False]}, 10)


@pytest.mark.parametrize("effort", [{"exact": True}, {"fights": 20_000}])
def test_a_comparison_pairs_the_measures_that_both_have(effort):
    before = DRILL.tweak({"measures.old": "round"})
    after = DRILL.tweak({"measures": False}).tweak({"measures": {"new": "1", **DRILL.written("measures")}}, need=3)
    comparison = trepsim.compare(before, after, **effort)
    (change,), row = comparison.changes, comparison.table.iloc[0]
    for name, truth in {"dealt": 0.5, "flawless": 8 / 27 - 1 / 8}.items():
        assert row[f"{name}_low"] - 1e-9 <= truth <= change[f"{name}_high"] + 1e-9 < 1.1 * truth
        assert change[name] == pytest.approx(row[f"after.{name}"] - comparison.before[name])
    assert not {"old", "new"} & set(change.measures)
    assert "the change in dealt is +0." in comparison.lines()[0]
    assert "measured only before" in str(comparison)


def test_worth_ranks_by_the_measure_asked_for(file, command):
    by_default, asked = (trepsim.worth(DRILL, exact=True, measure=name).table for name in (None, "flawless"))
    assert (by_default.name[0], by_default.dealt[0]) == ("power", pytest.approx(1.5))
    assert (asked.name[0], asked.flawless[0]) == ("need", pytest.approx(1 / 27 - 1 / 8))
    assert "flawless by −8.7963 percentage points" in command("worth", file, "--measure", "flawless", "--exact")[1]
    assert "Did you mean 'dealt'" in command("worth", file, "--measure", "delt")[2]


@pytest.mark.parametrize("effort", [{"exact": True}, {"fights": 20_000}])
def test_promises_about_measures(effort):
    that = [
        "flawless is under 15%",
        "flawless is 1% to 10%",
        "dealt are 1 to 3",
        "dealt is over 1.6",
        "dealt is over -1",
    ]
    checked = trepsim.check(DRILL.tweak({"promises.drill.that": that}), **effort)
    assert checked.table.status.tolist() == ["held", "broken", "held", "broken", "held"]


@pytest.mark.parametrize(("that", "said"), [("dealt is under 10%", "a mean"), ("flawless is under 10", "a share")])
def test_a_promise_in_the_wrong_unit_is_refused(that, said):
    with pytest.raises(trepsim.RuleError, match=said):
        trepsim.check(DRILL.tweak({"promises.drill.that": that}))


def test_a_promise_about_an_unknown_measure_is_refused_on_loading():
    with pytest.raises(trepsim.RuleError, match=r"promises\.drill\.that: unknown measure 'delt'\. Did you mean"):
        DRILL.tweak({"promises.drill.that": "delt is under 2"})
    assert trepsim.check(DRILL.tweak({"promises.own": {"set": {"measures": {"x": "round"}}, "that": "x is over 2"}}))


def test_no_measure_can_take_a_name_that_an_answer_uses():
    plain = DRILL.tweak({"measures": False})
    comparison, tuning = trepsim.compare(plain, plain, fights=10), trepsim.tune(plain, {"need": [1]}, best=1)
    answers = comparison.before, comparison.changes[0], trepsim.worth(plain, fights=10).prices[0]
    names = {name for answer in answers for name in dir(answer)} | set(comparison.before.to_dict())
    names |= {*tuning.table, *trepsim.fight_table(plain, 1).columns[:3], "dealt_low"} - {"need"}
    names -= {
        "unused",
        "before",
        "difficulty",
        "difficulty_perhaps",
        "encounters",
    }  # newer words, which give way to measures of those names
    for name in names:
        with pytest.raises(trepsim.RuleError, match=f"measures.{name}"):
            DRILL.tweak({"measures": {name: "round"}})


@pytest.mark.parametrize("formula", ["sum(a, total.attacks)", "5000 * (round > 500)"])
def test_a_measure_that_rare_stalls_make_large_is_covered_once_one_is_met(formula):
    rules = trepsim.load(ROOT / "tests" / "faults" / "rare-stalls.toml").tweak({"measures.it": formula})
    truth = 5000 * 0.03**2 if "5000" in formula else trepsim.simulate(rules, 3e6, seed=1_000).it
    results = [trepsim.simulate(rules, 1_000, seed=seed) for seed in range(300)]
    assert np.mean([result.it_low <= truth <= result.it_high for result in results if result.unresolved]) >= 0.95
