"""Compare, tune, worth, check and replay."""

import re
import tracemalloc

import pytest
from conftest import case

import trepsim
from trepsim import limits
from trepsim.engine.workers import Workers

TREP = trepsim.load("trep")


def test_compare_lists_what_differs_and_says_what_it_did():
    comparison = trepsim.compare(TREP, TREP.tweak(str_bonus=2), TREP.tweak({"exhaustion.pause": "1d6"}), fights=20_000)
    bonus, pause = comparison.changes
    assert (bonus.differences, pause.differences) == ({"str_bonus": (1, 2)}, {"exhaustion.pause": ("2d6", "1d6")})
    assert bonus.win_a == pytest.approx(bonus.result.win_a - comparison.before.win_a)
    assert bonus.result.wins_a == trepsim.simulate(TREP.tweak(str_bonus=2), 20_000).wins_a
    assert "wins more often" in str(comparison)
    assert pause.mean_rounds_high < 0


def test_compare_admits_a_change_that_may_be_zero():
    assert "can't be told from zero" in str(trepsim.compare(TREP, TREP.tweak(str_crit=4), fights=200))


def test_tune_is_as_good_as_the_full_sweep_on_a_tenth_of_its_fights():
    tuning, cells = trepsim.tune(TREP), trepsim.sweep(TREP)
    ours, best = tuning.best[0].result, cells.loc[cells.out_of_balance.idxmin()]
    assert tuning.reached
    assert tuning.fights <= cells.fights.sum() / 10
    assert ours.out_of_balance_low <= best.out_of_balance_high


def test_tune_shows_figures_from_dice_that_its_search_never_used(monkeypatch):
    seeds, tally = [], Workers.tally
    monkeypatch.setattr(Workers, "tally", lambda *given: seeds.append(given[2]) or tally(*given))
    result = trepsim.tune(case("risus"), {"a_dice": [3, 4]}, best=1, seed=5).best[0].result
    *searching, final = seeds
    assert set(searching) == {5} != {final}
    assert result.wins_a == trepsim.simulate(result.rules, result.fights, seed=final).wins_a


def test_tune_searches_a_space_too_large_to_sweep():
    axes = {"str_bonus": "-9..20", "str_crit": "0..20", "dex_crit": "0..20", "a": "0..9", "b": "0..9", "c": "0..9"}
    rules = TREP.tweak(
        {"params": dict.fromkeys("abc", 0), "fighters.dex.skill": "a // 3", "fields.armour": "(b + c) // 6"}
    )
    tuning = trepsim.tune(rules, axes, win_a=0.7, rounds=12)
    assert tuning.cells > 10_000_000
    assert tuning.reached
    again = trepsim.simulate(rules.tweak(tuning.best[0].settings), seed=7)
    assert (again.win_a, again.mean_rounds) == (pytest.approx(0.7, abs=0.03), pytest.approx(12, abs=1.3))


def test_tune_says_when_nothing_reaches_the_target():
    tuning = trepsim.tune(TREP, {"str_crit": "0..5"}, win_a=0.9)
    assert not tuning.reached
    assert str(tuning).startswith("No setting clearly reaches")
    assert tuning.best[0].settings == {"str_crit": 5}


def test_worth_is_the_exact_change_for_one_more_point():
    prices = {price.name: price.win_a for price in trepsim.worth(case("risus"), exact=True).prices}
    wins = trepsim.sweep(case("risus"), {"a_dice": [4, 5], "b_dice": [3, 4]}, exact=True).win_a
    assert prices == pytest.approx(
        {"pool": wins[2] - wins[0], "a_dice": wins[2] - wins[0], "b_dice": wins[1] - wins[0]}
    )


def test_a_boost_to_one_stat_does_not_come_out_of_another():
    plain, boosted = (trepsim.fight_table(TREP.tweak({"matchup.boost.a.DEX": n}), 100) for n in (0, 1))
    assert (boosted["str.start.DEX"] == plain["str.start.DEX"] + 1).all()
    assert boosted["str.start.END"].equals(plain["str.start.END"])


def test_a_switch_that_is_on_is_priced_for_its_last_point():
    (price,) = trepsim.worth(TREP, ["dex_cap"]).prices
    assert price.win_a == pytest.approx(trepsim.simulate(TREP).win_a - trepsim.simulate(TREP.tweak(dex_cap=0)).win_a)


def test_a_param_at_the_top_of_its_grid_is_priced_for_one_more_point():
    rules = trepsim.load("examples/starter").tweak(plate=4)
    priced = trepsim.worth(rules, ["plate"], exact=True)
    assert (priced.prices[0].step, priced.prices[0].win_a) == ("4 → 5", pytest.approx(0.0705, abs=5e-5))
    assert "4 → 5" in str(priced)


def test_each_figure_names_who_really_fought(command):
    output = command("compare", "examples/starter", "--set", "matchup.a=duellist", "--set", "plate=0", "--exact")[1]
    assert re.search(r"from 51\.\d% for knight to [\d.]+% for duellist", output)
    assert "(knight) wins" not in output
    lines = command("sweep", "trep", "--axis", "matchup.a=str,dex", "--classic", "--fights", 10)[1]
    assert re.findall(r"\((\w+/\w+):", lines) == ["dex/str", "dex/dex"]
    assert "target of side a winning" in str(trepsim.tune(case("risus"), {"matchup.a": list(case("risus").fighters)}))


def test_promises_are_held_broken_or_undecided():
    promises = {
        "even": {"that": ["a wins 45% to 55%", "b wins over 60%", "fights have under 3 pauses", "draws are under 1%"]},
        "outnumbered": {"set": {"matchup": {"b": ["dex", "dex"]}}, "that": "a wins under 5%"},
        "too close": {"that": "A wins at least 51.7%"},
    }
    checked = trepsim.check(TREP.tweak({"promises": False}).tweak({"promises": promises}), 20_000)
    assert [p.status for p in checked.promises] == ["held", "broken", "broken", "held", "held", "undecided"]
    assert not checked


def test_a_crowd_is_refused_an_exact_answer_before_it_fills_memory():
    crowd = TREP.tweak({"matchup": {"a": ["str"] * 20, "b": ["dex"] * 20}})
    trepsim.simulate(case("risus"), exact=True)  # so that compiling isn't traced
    tracemalloc.start()
    try:
        with pytest.raises(trepsim.TrepsimError, match="too many states"):
            trepsim.simulate(crowd, exact=True)
        assert tracemalloc.get_traced_memory()[1] < 2**30
    finally:
        tracemalloc.stop()


def test_an_exact_check():
    rules = case("risus", {"promises.odds.that": ["a wins 89.5% to 89.51%", "a wins over 89.51%"]})
    assert [promise.status for promise in trepsim.check(rules, exact=True).promises] == ["held", "broken"]


@pytest.mark.parametrize("name", ["trep-venom", "trep-fire", "trep-troll", "d20-day", "monitors-firefight"])
def test_a_replay_is_the_fight_in_the_table(name):
    rules = case(name)
    for number, row in trepsim.fight_table(rules, 600, seed=9).iloc[[0, 7, 599]].iterrows():
        replay = trepsim.replay(rules, number, seed=9)
        assert (replay.winner, replay.rounds, replay.pauses) == (row.winner, row.rounds, row.pauses)
        last = replay.stats.groupby(["fighter", "stat"])["value"].last()
        assert all(row[f"{fighter}.{stat}"] == value for (fighter, stat), value in last.items())
        assert len(re.findall(r" uses .*: a hit| uses cure on ", str(replay))) == row.filter(like="total.hits").sum()


def test_a_replay_can_be_checked_against_the_rule_book():
    story = str(trepsim.replay(case("trep-sevens", {"turn.max_rounds": 1}), 4))
    swings = re.findall(r"a (hit|miss) \[2d6 = (\d+) for roll\]", story)
    assert len(swings) == 2
    assert (swings[0][0] == "hit") == (int(swings[0][1]) >= 8)
    assert "<img" in trepsim.replay(TREP)._repr_html_()


def test_rules_are_immutable_values():
    tweaked = TREP.tweak(str_bonus=2)
    assert (TREP.params["str_bonus"], tweaked.params["str_bonus"]) == (1, 2)
    assert tweaked == trepsim.loads(tweaked.to_toml()) != TREP
    with pytest.raises(TypeError):
        TREP.params["str_bonus"] = 3


def test_a_changed_rule_is_no_longer_its_authors():
    rules = TREP.tweak({"attack.hit": "roll >= 7", "poison": False})
    assert (TREP.about["attack.hit"].origin, rules.about["attack.hit"].origin) == ("stated", "changed")
    assert "poison.delay" not in rules.about


def test_a_game_with_all_the_names_that_it_may_have_can_still_be_swept():
    rules = case("risus")
    room = limits.NAMES - len([*rules.stats, *rules.params, *rules.define, *rules.attack.rolls])
    full = rules.tweak({"params": {f"spare{number}": 0 for number in range(room)}})
    axes = {"fighters.hero.pool": [2, 5]}
    assert trepsim.sweep(full, axes, 500).equals(trepsim.sweep(rules, axes, 500))
    with pytest.raises(trepsim.RuleError, match="names for formulas"):
        full.tweak({"params.one_more": 0})
