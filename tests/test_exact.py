import pytest
from conftest import case
from hypothesis import assume, given, settings
from scipy.stats import binomtest
from strategies import SMALL_DICE, formulas, games

import trepsim


def solve(rules):
    return trepsim.simulate(rules, exact=True)


def test_all_sevens():
    result = solve(case("trep-sevens"))
    assert result.win_a == pytest.approx(0.6567808149, abs=1e-9)
    assert (round(result.mean_rounds, 7), round(result.mean_pauses, 7)) == (21.0250748, 4.0592273)
    assert result.wins_a + result.wins_b == pytest.approx(1, abs=1e-9)


def test_all_sevens_without_exhaustion():
    result = solve(case("trep-sevens", {"exhaustion.cost": 0}))
    assert (result.win_a, result.mean_pauses) == (pytest.approx(0.7126361113, abs=1e-9), 0)


def test_the_risus_table():
    table = trepsim.sweep(case("risus"), {"a_dice": range(2, 7), "b_dice": range(1, 6)}, exact=True)
    wins = table.set_index(["a_dice", "b_dice"]).win_a
    assert (round(wins[4, 3], 6), wins[2, 1]) == (0.895031, pytest.approx(191 / 201, abs=1e-9))
    assert [round(100 * wins[pair], 1) for pair in [(3, 2), (5, 4), (6, 5), (6, 4)]] == [91.8, 87.8, 86.3, 98.9]


def test_max_rounds_is_honoured():
    coin = case("risus", {"attack.rolls.margin": "1d2 - 1", "a_dice": 1, "b_dice": 1, "turn.max_rounds": 3})
    result = solve(coin)
    assert (result.unresolved, result.mean_rounds) == (pytest.approx(1 / 64), pytest.approx(1 + 1 / 4 + 1 / 16))
    assert result.verdict == "stalls"


@pytest.mark.parametrize("late", ["round > 3", "4 <= round", "round // 4 > 0"])
def test_rounds_are_told_apart_for_as_long_as_the_rules_can(late):
    result = solve(case("risus", {"attack.rolls.margin": f"({late}) * (1d2 - 1)", "a_dice": 1, "b_dice": 1}))
    assert result.mean_rounds == pytest.approx(3 + 4 / 3)


def test_an_exploding_die_is_within_its_bound():
    rules = case(
        "risus", {"attack.rolls.margin": "1d6! > 12", "a_dice": 1, "b_dice": 1, "turn.initiative": "start.pool"}
    )
    rules = rules.tweak(
        {"fighters.hero.pool": 1, "fields.quick": 0, "fighters.hero.quick": 1, "turn.initiative": "quick"}
    )
    assert solve(rules).win_a == pytest.approx(1 / (2 - 1 / 36), abs=1e-8)


@pytest.mark.parametrize("name", ["trep-duel", "d20-skirmish"])
def test_too_many_states_points_to_precision(name):
    with pytest.raises(trepsim.TrepsimError, match=r"too many states.*--precision"):
        solve(case(name))


@given(formulas(["roll"], [*SMALL_DICE, "3d4kh2", "1d3!", "count(3d4 > 2)"]))
def test_odds_agree_with_the_kernels_dice(formula):
    try:
        odds = trepsim.odds(formula, roll="1d3").distribution
    except trepsim.TrepsimError as error:
        assume("too many outcomes" not in str(error))
        raise
    rolled = {"rolls.roll": "1d3", "fighters.hero.pool": f"100000 + ({formula})", "attack.rolls.margin": 0}
    values = trepsim.fight_table(case("risus", rolled | {"turn.max_rounds": 1}), 2_000)["hero.start.pool"] - 100_000
    for value in {*odds, *values}:
        assert binomtest(int((values == value).sum()), 2_000, float(odds.get(value, 0))).pvalue > 1e-7


@settings(max_examples=max(1, settings.default.max_examples // 2))
@given(games(most_a_side=2, small=True))
def test_sampling_agrees_on_generated_games(rules):
    try:
        exact = solve(rules)
    except trepsim.TrepsimError as error:
        assume("too many states" not in str(error))
        raise
    sample = trepsim.simulate(rules, fights := 20_000)
    for name in ("wins_a", "wins_b", "draws", "unresolved"):
        assert binomtest(sample[name], fights, min(1, max(0, exact[name]))).pvalue > 1e-6
    for name in ("mean_rounds", "mean_pauses"):
        error = (sample[f"{name}_high"] - sample[name]) / 1.96
        assert abs(sample[name] - exact[name]) <= 5 * error + 100 / fights  # a rare ending may not be in the sample
