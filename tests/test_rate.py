"""Costs for a bestiary, for armies and for traits."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from conftest import CASES, case

import trepsim

SMALL = case("small-bestiary")
PLAIN = SMALL.tweak({"difficulty": False})
QUICK = {"groups": 60, "fights": 200, "workers": 1}


@cache
def small():
    return trepsim.rate(SMALL, listed="XP", workers=1)


def fought(group, rules=SMALL, fights=4_000):
    """By another way than the rating's own, and on other dice."""
    return trepsim.simulate(rules.tweak({"matchup.b": [dict(group)]}), fights, seed=77)


def with_monsters(**monsters):
    return PLAIN.tweak({"fighters": monsters})


def test_the_total_predicts_groups_that_are_fought_one_by_one():
    rating = small()
    assert list(rating.costs) == ["ogre", "orc", "wasp", "rat"]
    groups = [{"ogre": ogres, "orc": orcs, "rat": rats} for ogres in (0, 1) for orcs in (1, 2, 3) for rats in (1, 3, 5)]
    wins = np.array([fought(group).win_a for group in groups])
    misses = 100 * abs(wins - [rating.predict(group) for group in groups])[(wins > 0.05) & (wins < 0.95)]
    assert len(misses) >= 8
    assert misses.mean() < rating.error_high + 3 * misses.std() / len(misses) ** 0.5
    assert rating.error < rating.listed_error / 4
    assert rating.total(["orc", "orc", "rat"]) == pytest.approx(2 * rating.costs["orc"] + rating.costs["rat"])


def test_the_error_is_that_of_the_fresh_groups_whose_end_was_in_doubt():
    groups = small().groups
    assert groups.simulated.between(0.05, 0.95).all()
    assert small().error == pytest.approx(100 * (groups.simulated - groups.predicted).abs().mean())


def test_listed_prices_that_are_the_costs_do_as_well_and_none_is_mispriced():
    prices = {f"fighters.{name}.XP": round(10 * cost) for name, cost in small().costs.items()}
    rating = trepsim.rate(PLAIN.tweak(prices), listed="XP", seed=2, **QUICK)
    assert rating.mispriced == ()
    assert rating.listed_error < rating.error_high


def test_the_bargain_is_named_and_abused():
    rating = small()
    assert (rating.mispriced[0].name, rating.mispriced[0].listed) == ("wasp", 2)
    assert rating.mispriced[0].should_be > 4
    abuse = rating.abuse
    assert (abuse.budget, abuse.strongest.b) == (24, {"wasp": 12})
    assert abuse.typical.listed <= 24
    assert abuse.strongest.simulated_high < abuse.typical.simulated_low


def test_a_group_is_in_the_band_that_its_total_says():
    rating = small()
    assert list(rating.budgets) == ["deadly", "hard"]
    assert rating.budgets_low["deadly"] < 100 < rating.budgets_high["deadly"]  # by the scale's own meaning
    groups = [{"orc": 2, "rat": 2}, {"orc": 3, "rat": 2}, {"orc": 4, "rat": 3}]
    assert [rating.band(group) for group in groups] == ["easy", "hard", "deadly"]
    assert [fought(group).difficulty for group in groups] == ["easy", "hard", "deadly"]


def test_a_band_that_no_group_enters_gets_a_bound():
    rules = PLAIN.tweak({"difficulty": {"endless": "fights last over 500 rounds", "fine": True}})
    rating = trepsim.rate(rules, ["orc", "ogre"], **QUICK)
    assert (rating.budgets, rating.budgets_high) == ({"endless": None}, {"endless": math.inf})
    assert rating.band({"ogre": 9}) == "fine"
    assert "endless: at least" in str(rating)


def test_a_horde_that_one_blast_clears_is_a_group_that_no_sum_predicts():
    blast = {"when": "foes(1) >= 6", "targets": 50, "hit": 1, "damage": 3, "cost": {"spells": 1}}
    rules = PLAIN.tweak({"fields.spells": 1, "weapons.blast": blast, "fighters.hero.weapon": ["blast", "blow"]})
    rating = trepsim.rate(rules, ["rat", "orc"], **QUICK)
    assert rating.error_low > small().error_high
    worst = rating.surprises[0]
    assert worst.miss > 0.2
    assert fought(worst.b, rules).win_a == pytest.approx(worst.simulated, abs=0.06)


def test_over_many_seeds_the_intervals_cover_the_costs_from_a_long_run():
    kinds = ["orc", "wasp"]
    truth = trepsim.rate(PLAIN, kinds, groups=500, fights=100, seed=1_000, workers=1).costs
    runs = [trepsim.rate(PLAIN, kinds, groups=20, fights=100, seed=seed, workers=1) for seed in range(20)]
    for kind in kinds:
        misses = sum(not run.costs_low[kind] <= truth[kind] <= run.costs_high[kind] for run in runs)
        assert misses <= 0.05 * len(runs) + 3 * (0.05 * 0.95 * len(runs)) ** 0.5
        assert np.median([run.costs_high[kind] / run.costs_low[kind] for run in runs]) < 1.15


def test_identical_monsters_cost_the_same_and_a_better_one_no_less():
    rules = PLAIN.tweak(
        {
            "weapons.cleaver.damage": "1d4 + power",
            "fighters.uruk": {"weapon": "cleaver", "HP": 8, "XP": 99},  # the orc, under other names
            "fighters.unlike": {"weapon": "blow", "HP": "4 + 4"},  # the same, but only a fight can tell
            "fighters.better": {"weapon": "blow", "HP": 9},
        }
    )
    rating = trepsim.rate(rules, ["orc", "uruk", "unlike", "better"], **QUICK)
    assert rating.costs["uruk"] == rating.costs["orc"]
    assert rating.costs_low["unlike"] < rating.costs_high["orc"]
    assert rating.costs_low["orc"] < rating.costs_high["unlike"]
    assert rating.costs["better"] > rating.costs["orc"]


def test_a_healer_a_harmless_monster_and_an_unbeatable_one_get_honest_answers():
    mend = {"at": "allies", "when": "target.HP < target.start.HP", "hit": 1, "set": {"target.HP": "target.start.HP"}}
    monsters = {
        "healer": {"weapon": "mend", "HP": 8},
        "mouse": {"weapon": [], "HP": 0},
        "god": {"weapon": "blow", "HP": 1_000, "power": 30},
        "wall": {"weapon": [], "HP": 5, "armour": 99},
    }
    rules = PLAIN.tweak({"weapons.mend": mend, "fighters": monsters})
    rating = trepsim.rate(rules, ["orc", "ogre", *monsters], **QUICK)
    assert rating.costs_low["healer"] > 0
    assert (rating.costs["mouse"], rating.costs_low["mouse"]) == (None, 0)
    assert rating.costs_high["mouse"] < rating.costs["orc"] / 5
    for name in ("god", "wall"):
        assert (rating.costs[name], rating.costs_high[name]) == (None, math.inf)
        assert 100 < rating.costs_low[name] < 200
    assert rating.to_dict()["harmless"] == ["healer", "mouse"]
    assert rating.costs["orc"] == pytest.approx(small().costs["orc"], rel=0.1)
    said = str(rating)
    assert "at least" in said
    assert "at most" in said
    assert "as healers or as targets: healer and mouse" in said


@pytest.mark.parametrize("measure", ["lost", "left", "a_fall"])
def test_costs_can_predict_a_measure_that_rises_or_falls(measure):
    rating = trepsim.rate(PLAIN, ["orc", "wasp", "rat"], measure=measure, **QUICK)
    group = {"orc": 2, "wasp": 1, "rat": 1 + (measure == "a_fall")}
    error = rating.error / (100 if measure == "a_fall" else 1)
    assert rating.predict(group) == pytest.approx(fought(group)[measure], abs=3 * error)
    assert error < fought(group)[measure] / 8
    if measure != "a_fall":  # the file's own three orcs are the 100
        assert rating.total({"orc": 3}) == pytest.approx(100, rel=0.04)


def test_over_levels_a_monster_that_armour_stops_loses_its_rank(command):
    line = ["rate", CASES / "small-bestiary.toml", "orc", "wasp", "--axis", "level=1,4", "--set", "difficulty=false"]
    found = json.loads(command(*line, "--groups", 40, "--fights", 200, "--json")[1])
    assert [list(one["costs"]) for one in found["each"]] == [["orc", "wasp"], ["wasp", "orc"]]
    assert {mover["name"]: mover["best_at"] for mover in found["movers"]} == {"orc": {"level": 1}, "wasp": {"level": 4}}


def test_over_levels_each_doubt_is_said_with_the_settings_that_it_is_for():
    rules = with_monsters(god={"like": "ogre", "HP": "10000 if level == 1 else 30"})
    ratings = trepsim.rate(rules, ["orc", "wasp", "god"], {"level": [1, 4]}, **QUICK)
    assert "At level=1: Too strong to measure, since side a hardly ever beats even one: god." in ratings.lines()
    assert "in percentage points" in ratings.lines()[-1]

    first, second = ratings.each
    odd = replace(first.checked[0], b={"orc": 7})
    surprising = replace(ratings, each=[replace(first, surprises=[]), replace(second, surprises=[odd])])
    assert "which fought again on fresh dice:\n  At level=4: 7 × orc: side a wins" in str(surprising)


def test_armies_of_the_same_total_are_a_match():
    rules = with_monsters(god={"weapon": "blow", "HP": 10_000, "armour": 99})
    rating = trepsim.rate(rules, ["orc", "ogre", "god"], armies=True, listed="XP", groups=30, fights=200, workers=1)
    assert (rating.costs["orc"], rating.costs["god"]) == (8, None)
    army = rules.tweak({"matchup": {"a": [{"ogre": 4}], "b": [{"orc": 7}]}})
    assert rating.predict({"orc": 7}, against={"ogre": 4}) == pytest.approx(
        trepsim.simulate(army, 4_000).win_a, abs=0.1
    )


def test_the_greataxe_is_too_cheap_and_shield_with_plate_is_worth_more_than_their_sum():
    traits = ["shield", "plate", "greataxe"]
    rating = trepsim.rate(case("muster"), traits, traits="grunt", listed="points", groups=56, fights=256)
    for trait, cost in {"shield": 11.6, "plate": 14.3, "greataxe": 15.9}.items():
        assert 10 + rating.traits[trait] == pytest.approx(cost, rel=0.08)
    assert [(one.name, one.kind, one.listed) for one in rating.mispriced] == [("greataxe", "trait", 2)]
    pair = rating.pairs[0]
    assert (pair.traits, pair.is_clear) == (("shield", "plate"), True)
    assert 10 + pair.together == pytest.approx(20.2, rel=0.08)
    assert pair.extra_low > 2
    assert any("greataxe" in name for name in rating.abuse.strongest.b)


def test_a_trait_that_is_held_is_priced_against_losing_it_and_one_that_does_nothing_is_free():
    traits = {"keen.adds.aim": 1, "vain.adds.XP": 5, "odd.adds": {"aim": "power", "power": "aim"}}
    rules = PLAIN.tweak({f"traits.{key}": value for key, value in traits.items()} | {"fighters.orc.traits": ["keen"]})
    rating = trepsim.rate(rules, traits="orc", pairs=False, groups=20, fights=200, workers=1)
    assert rating.traits["keen"] == pytest.approx(10 - rating.costs["orc (no keen)"])
    assert rating.traits_low["keen"] > 0
    assert (rating.traits["vain"], list(rating.unpriced)) == (0, ["odd"])


def test_the_same_seed_gives_the_same_rating_on_any_number_of_workers():
    one, three = (trepsim.rate(PLAIN, ["orc", "rat"], groups=20, fights=100, workers=n).to_dict() for n in (1, 3))
    assert one == three


@pytest.mark.parametrize(
    ("given", "changes", "said"),
    [
        ({"fighters": ["ork"]}, {}, "Did you mean 'orc'"),
        ({"listed": "xp"}, {}, "Did you mean 'XP'"),
        ({"listed": "XP"}, {"fighters.orc.XP": "1d6"}, "has no dice"),
        ({"listed": "armour"}, {}, "is 0 for every one"),
        ({"budget": 10}, {}, "with --listed"),
        ({"listed": "XP", "budget": 1}, {}, "buys none"),
        ({"measure": "lots"}, {}, "Did you mean 'lost'"),
        ({"measure": "lost", "armies": True}, {}, "take no measure"),
        ({"measure": "heroes"}, {"measures.heroes": "sum(a, 1)"}, "doesn't change with the number of foes"),
        ({"measure": "orcs"}, {"measures.orcs": "sum(orc, HP)"}, "Sum over a or b"),
        ({"traits": "orc"}, {}, r"no \[traits\]"),
        ({"fighters": ["keen"]}, {"traits.keen.adds.aim": 1}, "--traits FIGHTER"),
        ({"fighters": ["orc"], "armies": True}, {}, "two fighters that differ"),
        ({"groups": 3}, {}, "at least 8 groups"),
        ({"fights": 3}, {}, "fights must be"),
        ({"fighters": ["orc"]}, {"fighters.hero.armour": 99, "fighters.hero.power": 99}, "not even 50"),
        ({"fighters": ["orc"]}, {"fighters.orc.armour": 99}, "too much for side a"),
    ],
)
def test_bad_input_is_named(given, changes, said):
    with pytest.raises(trepsim.TrepsimError, match=said):
        trepsim.rate(PLAIN.tweak(changes), **given)
