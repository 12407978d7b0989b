"""The dice, the columns' widths, and results that don't depend on how the work is shared out."""

import os
import shutil
import subprocess
import sys
from itertools import combinations

import numba
import numpy as np
import pytest
from conftest import ROOT, case
from scipy import stats

import trepsim
from trepsim.engine.events import events_of
from trepsim.kernel import arena
from trepsim.kernel.rows import LANES

COUNTS = ["wins_a", "wins_b", "draws", "unresolved", "mean_rounds", "mean_pauses"]


def test_counts_are_the_same_on_any_workers_and_in_any_order():
    axes = {"str_bonus": [0, 1, 2], "exhaustion.pause": ["1d6", "2d6"], "dex_cap": [0, 1]}
    backwards = {key: values[::-1] for key, values in reversed(axes.items())}
    one, two, other = (
        trepsim.sweep("trep", grid, 50_001, workers=workers).set_index(list(axes)).sort_index()[COUNTS]
        for grid, workers in ((axes, 1), (axes, 2), (backwards, 3))
    )
    assert one.equals(two)
    assert one.equals(other)
    assert one.loc[(1, "2d6", 1)].wins_a == trepsim.simulate("trep", 50_001).wins_a


@pytest.mark.parametrize(
    "tweak",
    [
        {"rolls.unused": "3d6"},
        {"attack.rolls.spare": "1d20"},
        {"poison.delay": 3},
        {"weapons.heavy.damage": "0 + str_mod + str_bonus + 1d6 + (str_crit if roll == 12 else 0)"},
        {"fields.armour": "0 * 50000 + 0 * 1d100"},  # wider columns
        {"effects.never": {"on": "turn", "when": "round > 5000", "set": {"END": "1d6"}}},
    ],
)
def test_a_tweak_that_never_applies_gives_the_very_same_fights(tweak):
    change = trepsim.compare("trep", trepsim.load("trep").tweak(tweak), fights=30_000).changes[0]
    assert (change.altered, change.win_a, change.mean_rounds, change.mean_pauses) == (0, 0, 0, 0)


def test_any_fight_of_a_billion_can_be_replayed():
    import twin

    rules, number = trepsim.load("trep"), 999_999_999_999
    replay = trepsim.replay(rules, number)
    assert [replay.winner, replay.rounds, replay.pauses] == list(twin.row(rules, 1, number, "ab").values())[:3]


def rolled(seed, fights=40_960):
    """A column for each die of a fight: by key, round, fighter, target and action."""
    swing = {"small": "1d6", "pair": "2d6", "large": "1d(6)", "twin": "1d6"}
    rules = case("risus", {"attack": {"rolls": {"margin": 0, **swing}}, "turn": {"max_rounds": 2, "actions": 2}})
    rules = rules.tweak({"matchup.b": ["rival", "rival"], "weapons.cliche.targets": 2, "turn.initiative": "-pool"})
    columns = {}
    for first in range(0, fights, LANES):
        for moment in events_of(rules, range(first, first + LANES), seed, ["roll"]):
            if moment.kind == "roll" and moment["name"] in swing:
                for fighter in np.unique(moment["fighter"]):
                    own = moment["fighter"] == fighter
                    key = moment["name"], moment.round, fighter, moment["target"][own][0], moment["action"][0]
                    columns.setdefault(key, np.zeros(fights, int))[first + moment.lanes[own]] = moment["value"][own]
    return columns


def test_dice_are_uniform_and_independent():
    dice, others = rolled(seed=1), rolled(seed=2)
    assert len(dice) == 64
    fits = []
    for (name, *_), values in dice.items():
        odds = trepsim.odds("2d6" if name == "pair" else "1d6").distribution
        fits.append(
            stats.chisquare(np.unique(values, return_counts=True)[1], [float(p) * len(values) for p in odds.values()])
        )
    pairs = [*combinations(dice.values(), 2)]
    pairs += [(values[1:], values[:-1]) for values in dice.values()]  # neighbouring fights
    pairs += [(values, others[key]) for key, values in dice.items()]  # neighbouring seeds
    fits += [stats.chi2_contingency(stats.contingency.crosstab(*pair).count) for pair in pairs]
    chances = [fit.pvalue for fit in fits]
    assert min(chances) > 0.001 / len(chances)
    assert stats.kstest(chances, "uniform").pvalue > 0.001


def test_seeds_give_independent_fights():
    rules = trepsim.load("trep")
    wins = np.array([trepsim.simulate(rules, 2_000, seed=seed).wins_a for seed in range(500)])
    spread = ((wins - wins.mean()) ** 2).sum() / (wins.mean() * (1 - wins.mean() / 2_000))
    assert 0.001 < stats.chi2.cdf(spread, len(wins) - 1) < 0.999


def test_large_values_do_not_wrap():
    giants = {"attack.hit": 1, "fighters.hero.pool": 50_000, "fighters.rival.pool": 50_000, "attack.rolls.margin": 0}
    table = trepsim.fight_table(case("risus", giants | {"weapons.cliche.damage": "1d100 * 100"}), 5_000)
    assert (table["rival.pool"] == (50_000 - table["hero.total.damage"]).clip(lower=0)).all()
    each = table["hero.total.damage"].sum() / table["hero.total.hits"].sum()
    assert abs(each - 5_050) < 4 * 2_887 / np.sqrt(table["hero.total.hits"].sum())


@pytest.mark.parametrize("rounds", [60, 70, 200, 20_000])
def test_a_value_that_builds_up_moves_to_wider_columns(rounds):
    growth = {"fields.age": 0, "effects.grow": {"on": "round", "set": {"age": "age + 1"}}, "turn.max_rounds": 30_000}
    rules = case("trep-stalemate", growth | {"damage.down": f"age // 2 >= {rounds // 2}"})
    assert trepsim.simulate(rules, 10).mean_rounds == rounds


def test_a_value_past_the_limit_stops_the_run_and_names_its_key():
    rules = case("trep-sevens", {"fields.rage": 2, "effects.grow": {"on": "turn", "set": {"rage": "rage * rage"}}})
    with pytest.raises(trepsim.RuleError, match=r"effects.grow.set.rage: this went past the limit"):
        trepsim.simulate(rules, 100)
    guarded = rules.tweak({"effects.grow.set.rage": "rage * rage if rage < 1000 else rage"})
    assert trepsim.simulate(guarded, 100).fights == 100


def test_a_tweak_never_recompiles():
    for tweak in ({}, {"fields.armour": "0 * 500"}, {"fields.armour": "0 * 50000"}):
        trepsim.simulate(trepsim.load("trep").tweak(tweak), 10)
    trepsim.simulate(case("d20-day"), 10)
    assert len(arena.run.signatures) == 3  # one for each width


@pytest.mark.slow
def test_a_forked_process_can_fight_too():
    script = """
import multiprocessing, trepsim
def wins(rules): return trepsim.simulate(rules, 1000).wins_a
here = wins("trep")
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(wins, [trepsim.load("trep"), "trep/variants/fire"]).get(200)[0] == here
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_other_numba_code_still_has_its_own_min():
    assert numba.njit(lambda a, b: min(a, b, 2) + max((a, b)) + (a >> 1))(8, 4) == 14


@pytest.mark.slow
def test_an_edit_to_a_jitted_rule_gives_new_results(tmp_path):
    before = trepsim.simulate("trep", 1_000)  # so that the copy starts with a full cache
    for folder in ("trepsim", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    combat = tmp_path / "trepsim" / "kernel" / "combat.py"
    combat.write_text(combat.read_text().replace("max(taken, 0))", "max(taken, 9))"))
    script = """
import trepsim, unittest.mock
with unittest.mock.patch("trepsim.kernel.jit.program", LARGEST=[]):  # or it compiles every other width, for later
    print(trepsim.simulate("trep", 1000).mean_rounds)
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True, env=os.environ
    )
    assert float(ran.stdout) < 0.6 * before.mean_rounds
    assert ran.stderr.count("compiling the kernel") == 1
