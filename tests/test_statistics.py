"""Intervals and verdicts against exact answers, over many seeds."""

import numpy as np
import pytest
from conftest import ROOT, case
from scipy.stats import binomtest

import trepsim
from trepsim.estimates import statistics, stopping

SEEDS = range(1_000)
# Poison on both sides: quick to solve, with wins, losses and draws.
VIPERS = case("trep-vipers", {"poison.delay": 5})
# The same three endings in a round or two, for a test that needs 300 million fights.
SHOOT_OUT = trepsim.loads("""
    stats = ["HP"]
    turn.simultaneous = true
    damage.down = "HP == 0"
    weapons = { rifle = { hit = "1d8 > 2", damage = 1 }, pistol = { hit = "1d8 > 4", damage = 1 } }
    fighters = { sheriff = { weapon = "rifle", HP = 1 }, outlaw = { weapon = "pistol", HP = 1 } }
    matchup = { a = ["sheriff"], b = ["outlaw"] }
""")
RARE_STALLS = trepsim.load(ROOT / "tests" / "faults" / "rare-stalls.toml")


def covered(results, name, truth):
    return np.mean([result[f"{name}_low"] <= truth <= result[f"{name}_high"] for result in results])


def summary(wins_a, wins_b, draws=0, unresolved=0, tolerance=5):
    columns = statistics.summarise(np.array([[draws, wins_a, wins_b, unresolved, 0, 0, 0, 0]], float), tolerance)
    return {name: column[0] for name, column in columns.items()}


def test_the_blogs_line():
    line = summary(954, 1046)
    wilson = binomtest(954, 2000).proportion_ci(method="wilson")
    assert (line["edge"], line["out_of_balance"], line["verdict"]) == (-4.6, 4.6, "undecided")
    assert (line["win_a_low"], line["win_a_high"]) == pytest.approx(wilson)
    assert (line["edge_low"], line["edge_high"]) == pytest.approx([200 * end - 100 for end in wilson])


def test_verdicts():
    assert summary(5_000, 5_000)["verdict"] == "fair"
    assert summary(5_000, 5_000)["out_of_balance_low"] == 0
    assert summary(5_000, 5_000, tolerance=1)["verdict"] == "undecided"
    assert summary(4_000, 6_000)["verdict"] == "unfair"
    assert summary(4_950, 4_950, unresolved=100)["verdict"] == "fair"
    assert summary(4_950, 4_949, unresolved=101)["verdict"] == "stalls"
    assert summary(500, 500, draws=9_000)["edge_high"] < summary(5_000, 5_000)["edge_high"] / 2


def test_pococks_published_constants_for_two_looks():
    assert stopping.boundary(2, 2.0) == pytest.approx(2.178, abs=0.002)  # equally spaced looks


def test_fixed_runs_cover_the_exact_answer():
    exact = trepsim.simulate(VIPERS, exact=True)
    results = [trepsim.simulate(VIPERS, 2_000, seed=seed) for seed in SEEDS]
    for name in ("win_a", "edge"):
        assert 0.93 <= covered(results, name, exact[name]) <= 0.97
    assert covered(results, "mean_rounds", exact.mean_rounds) >= 0.93


@pytest.mark.parametrize("effort", [{"fights": 1_000}, {"precision": 2}])
def test_a_mean_is_covered_in_runs_that_meet_a_rare_stall(effort):
    exact = trepsim.simulate(RARE_STALLS, exact=True).mean_rounds
    results = [trepsim.simulate(RARE_STALLS, seed=seed, **effort) for seed in SEEDS[:300]]
    assert covered([result for result in results if result.unresolved], "mean_rounds", exact) >= 0.95


def test_a_paired_change_is_covered_in_runs_that_meet_a_rare_stall():
    after = RARE_STALLS.tweak({"turn.max_rounds": 100})
    exact = trepsim.compare(RARE_STALLS, after, exact=True).changes[0].mean_rounds
    changes = [trepsim.compare(RARE_STALLS, after, fights=1_000, seed=seed).changes[0] for seed in SEEDS[:300]]
    assert covered([change for change in changes if change.altered], "mean_rounds", exact) >= 0.95


@pytest.mark.parametrize("promise", ["fights last under 7 rounds", "unresolved fights are over 0.011%"])
def test_a_promise_that_turns_on_rare_fights_is_seldom_wrongly_held(promise):
    armour = "6 if 1d1000 <= 10 else 1" if "%" in promise else RARE_STALLS.written("fighters.knight.armour")
    rules = RARE_STALLS.tweak({"promises.duel.that": promise, "fighters.knight.armour": armour})
    assert not trepsim.check(rules, exact=True)
    assert np.mean([trepsim.check(rules, 3_000, seed=seed).held for seed in range(300)]) <= 0.05


@pytest.mark.parametrize("rules", [VIPERS, case("risus", {"a_dice": 2, "b_dice": 1})])
def test_precision_runs_cover_the_exact_answer(rules):
    exact = trepsim.simulate(rules, exact=True)
    results = [trepsim.simulate(rules, precision=1, seed=seed) for seed in SEEDS]
    assert covered(results, "win_a", exact.win_a) >= 0.93
    assert all(
        result.win_a - 0.01 <= result.win_a_low and result.win_a_high <= result.win_a + 0.01 for result in results
    )


@pytest.mark.parametrize("effort", [{"fights": 2_000}, {"precision": 1.5}])
def test_paired_changes_cover_the_exact_answer(effort):
    after = VIPERS.tweak({"weapons.light.hit": "roll >= 7"})
    exact = trepsim.compare(VIPERS, after, exact=True).changes[0]
    changes = [trepsim.compare(VIPERS, after, seed=seed, **effort).changes[0] for seed in SEEDS]
    assert covered(changes, "win_a", exact.win_a) >= 0.93
    assert covered(changes, "mean_rounds", exact.mean_rounds) >= 0.93


def test_an_edge_on_the_tolerance_is_seldom_called():
    tolerance = abs(trepsim.simulate(SHOOT_OUT, exact=True).edge)
    verdicts = [trepsim.simulate(SHOOT_OUT, adaptive=True, tolerance=tolerance, seed=seed).verdict for seed in SEEDS]
    assert 0.02 < np.mean(np.array(verdicts) != "undecided") <= 0.07


def test_the_adaptive_grid_spends_its_fights_on_open_cells():
    cells = trepsim.sweep("trep", adaptive=True)
    assert cells.fights.sum() <= 864 * 100_000 / 5
    assert (cells.verdict == "undecided").mean() <= 0.03


def test_pairing_needs_far_fewer_fights():
    comparison = trepsim.compare("trep", trepsim.load("trep").tweak(str_crit=4))
    change, runs = comparison.changes[0], (comparison.before, comparison.changes[0].result)
    apart = sum((run.win_a_high - run.win_a_low) ** 2 for run in runs)
    assert apart / (change.win_a_high - change.win_a_low) ** 2 >= 5
