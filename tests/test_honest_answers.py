"""Answers that once misled: each says what a designer would take it to say."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from conftest import ROOT, case

import trepsim
import trepsim.show
from trepsim import show
from trepsim.cli.command import COMMANDS
from trepsim.engine.cells import Cell
from trepsim.estimates import statistics
from trepsim.estimates.measures import Measures
from trepsim.estimates.mixes import Mix
from trepsim.shipped import built_ins

STARTER = trepsim.load("examples/starter")
EXAMPLES = [name for name in built_ins() if name.startswith("examples/")]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, command, capsys):
    with pytest.raises(SystemExit) as leaving:
        command(name, "--help")
    assert leaving.value.code == 0
    assert f"usage: trepsim {name}" in capsys.readouterr().out


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_mean_has_an_interval_near_the_normal_one_that_covers_it(name):
    """A table of 5,000 fights stands in for the game, and 1,000 runs of 1,000 fights are drawn from it."""
    rules = trepsim.load(name)
    table = trepsim.fight_table(rules, 5_000, workers=1)
    measures = Measures([Mix([Cell(rules)])] * 1_000)
    draws = np.random.default_rng(1).multinomial(1_000, [1 / len(table)] * len(table), size=1_000).astype(float)
    values = table[["rounds", "pauses", *rules.measures]].to_numpy(float)
    outcomes = np.eye(4)[table.winner.cat.codes]
    sums_and_squares = np.stack([values, values**2], axis=2).reshape(len(table), -1)
    columns = measures.summarise(draws @ np.hstack([outcomes, sums_and_squares]), tolerance=5)
    for measure, fights, is_share in zip(measures.names, values.T, measures.is_share[0], strict=True):
        if is_share or not fights.std():
            continue
        low, high = columns[f"{measure}_low"], columns[f"{measure}_high"]
        assert np.mean((low <= fights.mean()) & (fights.mean() <= high)) >= 0.93, measure
        assert np.median(high - low) < 1.3 * 2 * statistics.Z * fights.std() / 1_000**0.5, measure


def test_a_real_change_in_a_mean_is_not_hidden():
    before = STARTER.tweak({"measures.dealt": "sum(a, total.damage)"})
    after = before.tweak({"fighters.knight.HP": 2 * before.written("fighters.knight.HP")})
    change = trepsim.compare(before, after, fights=2_000).changes[0]
    moved = trepsim.fight_table(after, 2_000).dealt - trepsim.fight_table(before, 2_000).dealt
    assert change.dealt_high - change.dealt_low < 1.3 * 2 * statistics.Z * moved.sem()


def test_an_answer_says_when_stalls_widen_its_intervals():
    rare_stalls = trepsim.load(ROOT / "tests" / "faults" / "rare-stalls.toml")
    assert "lower turn.max_rounds" in str(trepsim.simulate(rare_stalls, 10_000))
    assert "lower turn.max_rounds" not in str(trepsim.simulate(STARTER, 10_000))


def test_prices_at_the_ceiling_are_least_values_and_are_not_ranked():
    worth = trepsim.worth(case("muster"), ["shield", "tough", "greataxe", "plate"], fights=2_000)
    found = [(price.name, price.is_at_ceiling) for price in worth.prices]
    assert found == [("tough", True), ("greataxe", True), ("plate", True), ("shield", False)]
    assert "can't be ranked" in worth.lines()[0]
    assert [" at least +" in line for line in worth.lines()[1:5]] == [True, True, True, False]


def test_a_fight_that_is_always_won_is_said_to_hide_prices():
    assert "is already 100%" in str(trepsim.worth(STARTER.tweak({"fighters.knight.HP": 500}), "HP", fights=500))


@pytest.mark.parametrize(("aim", "reached"), [("2%", False), ("98%", False), ("0%", True)])
def test_a_small_aim_has_a_small_reach(aim, reached):
    rules = STARTER.tweak({"measures.rare": "round > 900" if aim != "98%" else "round > 0"})
    assert trepsim.tune(rules, {"fighters.knight.HP": [1]}, aim={"rare": aim}, exact=True).reached == reached


@pytest.mark.parametrize(
    ("formula", "is_share"),
    [
        ("sum(knight, down)", False),
        ("min(1, round)", False),
        ("0", False),
        ("sum(knight, down) > 0", True),
        ("a_won", True),
        ("a_won * (round < 3)", True),
        ("1 if round > 3 else 0", True),
        ("is_long", True),
    ],
)
def test_a_measure_is_a_share_if_its_formula_is_a_test(formula, is_share):
    rules = STARTER.tweak({"define.is_long": "round > 3", "measures.it": formula})
    assert trepsim.simulate(rules, 100).measures["it"].is_share == is_share


def test_a_count_that_is_0_or_1_can_still_be_promised_in_percent():
    rules = STARTER.tweak({"measures.fell": "sum(knight, down)", "promises.p.that": "fell is 30% to 70%"})
    assert trepsim.check(rules)


@pytest.mark.parametrize("effort", [{"fights": 20_000}, {"exact": True}])
def test_every_published_figure_is_compared(effort):
    ours = trepsim.simulate(STARTER, **effort)

    def beside(**figures):
        theirs = {"label": "the book", "settings": {}, "win_a": 0.51, "fights": 500, **figures}
        return show.beside(STARTER.tweak({"published.book": theirs}).published["book"], ours)

    assert beside(mean_rounds=round(ours.mean_rounds)).endswith("they agree.")
    assert beside(mean_rounds=30).endswith("the wins agree, but the rounds do not match.")
    assert beside(mean_pauses=3).endswith("the wins agree, but the pauses do not match.")


def test_a_fight_that_is_always_drawn_says_so():
    changes = {"turn.simultaneous": True, "attack.hit": 1, "damage.types.normal.taken": 1_000}
    result = trepsim.simulate(STARTER.tweak(changes), 100)
    assert result.lines()[0].startswith("Every fight is a draw")
    cells = trepsim.sweep(result.rules, {"turn.max_rounds": [5, 6]}, 100)
    assert trepsim.show.verdicts(result.rules, cells) == ["always a draw"] * 2
    assert "fair" not in str(result)


def test_the_fair_band_is_in_win_shares():
    assert "47.5% to 52.5%" in str(trepsim.simulate(STARTER, 100))
    with_draws = trepsim.simulate(case("trep-vipers", {"poison.delay": 5}), exact=True)
    middle = (1 - with_draws.draws) / 2
    assert f"{middle - 0.025:.1%} to {middle + 0.025:.1%}" in str(with_draws)


def test_the_odds_of_three_named_d20s():
    lucky = "min(again if x == 1 else x, again if y == 1 and x != 1 else y)"
    assert trepsim.odds(lucky, x="1d20", y="1d20", again="1d20").mean == Fraction("7.7925")


def test_the_odds_of_four_and_five_named_d20s():
    d20s = dict.fromkeys(["x", "y", "z", "w", "again"], "1d20")
    lucky = "max(again if x == 1 else x, again if y == 1 and x != 1 else y, again if z == 1 and x > 1 < y else z)"
    total = 0
    for *dice, again in product(range(1, 21), repeat=4):
        if 1 in dice:
            dice[dice.index(1)] = again
        total += max(dice)
    assert trepsim.odds(lucky, **d20s).mean == Fraction(total, 20**4)
    blows = " + ".join(f"(2d6 if {die} == 20 else 1d6 if {die} > 10 else 0)" for die in d20s)
    assert trepsim.odds(blows, **d20s).mean == 5 * Fraction(7, 2) * Fraction(2 + 9, 20)


@pytest.mark.parametrize(("rules", "pauses"), [("examples/starter", []), ("trep", ["mean_pauses"])])
def test_a_sweep_in_a_pipe_has_its_main_columns(rules, pauses, command):
    heading = command("sweep", rules, "--axis", "turn.max_rounds=900", "--fights", 100)[1].splitlines()[0]
    wins = ["win_a", "win_a_low", "win_a_high", "verdict"]
    assert heading.split(",") == ["turn.max_rounds", "fights", *wins, "mean_rounds", *pauses]
