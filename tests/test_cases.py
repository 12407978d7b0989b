"""Known answers: whole fights, from two independent implementations, and dice."""

import math
from fractions import Fraction

import pytest
from conftest import case

import trepsim

FIGHTS = 400_000
SAMPLE_LINE = {"str_stamina": 1, "dex_cap": 0, "str_bonus": 0, "str_crit": 1}
# The file, its settings, win_a and two standard errors of it, mean rounds, mean pauses and draws.
SAMPLED = [
    ("trep-duel", {}, 0.5174, 0.0002, "20.05", "3.83", None),
    ("trep-duel", {"str_stamina": 1}, 0.5248, 0.0002, "14.12", "1.97", None),
    ("trep-duel", SAMPLE_LINE, 0.3514, 0.0002, "16.09", "2.23", None),
    ("trep-sevens", {}, 0.6567808149, 0, "21.0250748", "4.0592273", None),
    ("trep-sevens", {"exhaustion.cost": 0}, 0.7126361113, 0, None, "0", None),
    ("trep-venom", {}, 0.1219, 0.0017, "27.2", "5.40", None),
    ("trep-troll", {}, 0.2664, 0.0028, "25.4", "5.90", None),
    ("monitors-firefight", {}, 0.9168, 0.0014, "4.53", "0", None),
    ("risus", {}, 0.895031, 0, None, None, None),
    ("risus", {"a_dice": 2, "b_dice": 1}, 191 / 201, 0, None, None, None),
    ("trep-fire", {}, 0.3932, 0.0015, "17.4", None, None),
    ("trep-vipers", {}, 0.7697, 0.0013, "9.45", "0", None),
    ("trep-vipers", {"poison.delay": 5}, 0.6219, 0.0015, "11.35", None, 0.111),
    ("trep-vipers", {"poison.timer": "reset"}, 0.1595, 0.0012, "12.50", None, 0.035),
    ("trep-vipers", {"poison.stacking": "plain"}, 0.5005, 0.0016, "8.64", None, None),
    ("trep-vipers", {"poison.stacking": "full"}, 0.7094, 0.0014, "5.65", None, None),
    ("trep-vipers", {"poison.stacking": "single"}, 0.3158, 0.0015, "13.42", None, None),
    ("trep-vipers", {"poison.stacking": "refresh"}, 0.5143, 0.0016, "8.62", None, None),
    ("d20-skirmish", {}, 0.6409, 0.0015, "4.29", "0", None),
    ("d20-day", {}, 0.4249, 0.0016, "8.19", "0", None),
]
ERRORS = 3.3  # standard errors: with some sixty comparisons, a sound engine fails one seed in twenty


def error(result, name):
    return (result[f"{name}_high"] - result[f"{name}_low"]) / 2 / 1.96


@pytest.mark.parametrize(("name", "settings", "win_a", "two_errors", "rounds", "pauses", "draws"), SAMPLED)
def test_sampled_fights(name, settings, win_a, two_errors, rounds, pauses, draws):
    result = trepsim.simulate(case(name, settings), FIGHTS)
    both = math.hypot(1, two_errors / 2 / error(result, "win_a"))  # their error is in proportion to ours
    assert abs(result.win_a - win_a) < ERRORS * both * error(result, "win_a")
    for figure, written in (("mean_rounds", rounds), ("mean_pauses", pauses)):
        if written:
            rounding = 0.5 * 10 ** -len(written.partition(".")[2]) * (written != "0")
            assert abs(result[figure] - float(written)) <= ERRORS * both * error(result, figure) + rounding
    if draws:
        assert abs(result.draws / FIGHTS - draws) < ERRORS * both * math.sqrt(draws / FIGHTS) + 0.0005


def test_the_ritual():
    result = trepsim.simulate(case("ritual"), FIGHTS // 2)
    known = {"win_a": 0.6305, "mean_rounds": 4.646, "fear_left": 1.499, "filled": 0.1126, "wails": 1.927}
    for name, right in known.items():
        assert abs(result[name] - right) < ERRORS * error(result, name) + 0.0005, name


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("guardian", {"win_a": 0.5, "mage_hurt": 2}),
        ("daze", {"mean_rounds": 3, "dealt": 11, "ogre_blows": 2}),
        ("pack", {"win_a": 1, "split": 0, "bites": 2}),
    ],
)
def test_small_fights_exact_and_sampled(name, known):
    exact = trepsim.simulate(case(name), exact=True)
    sample = trepsim.simulate(case(name), 20_000)
    for figure, right in known.items():
        assert exact[figure] == pytest.approx(right)
        assert abs(sample[figure] - right) <= ERRORS * error(sample, figure)


def test_a_stalemate_stalls():
    result = trepsim.simulate(case("trep-stalemate"), 2_000)
    assert (result.unresolved, result.win_a, result.mean_rounds, result.verdict) == (2_000, 0, 1_000, "stalls")


def test_the_built_in_trep_is_the_duel():
    ours, theirs = trepsim.sweep("trep", fights=200), trepsim.sweep(case("trep-duel"), fights=200)
    assert len(ours) == 864
    assert ours.equals(theirs)


def sampled(formula, fights=200_000, **rolls):
    """A formula's values as the kernel rolls them, shifted through a stat so that they can be below 0."""
    rules = case("risus", {"rolls": rolls, "fighters.hero.pool": f"1000 + ({formula})", "turn.max_rounds": 1})
    return trepsim.fight_table(rules.tweak({"attack.rolls.margin": 0}), fights)["hero.start.pool"] - 1000


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("2d6 >= 8", Fraction(15, 36)),
        ("4d6kh3", Fraction(15869, 1296)),
        ("9d4 > 6d6", pytest.approx(0.5731441, abs=5e-8)),
        ("d4+d6+d8", 10.5),
        ("(1d6+1)*2", 9),
        ("1d6+10", 13.5),
        ("1d6 + -2", 1.5),
        ("1D6 − 2", 1.5),
        ("2d20kl1", Fraction(287, 40)),
        ("d%", 50.5),
        ("4dF", 0),
        ("1d6!", pytest.approx(4.2, abs=1e-7)),
        ("count(5d10 >= 8)", 1.5),
        ("count(4dF == 0)", Fraction(4, 3)),
        ("(1d4 - 2)d6", Fraction(21, 8)),
        ("2d(1d3 - 1)", Fraction(5, 3)),
        ("(1d3)d6kh2", (Fraction(7, 2) + 7 + Fraction(203, 24)) / 3),
        ("(1d6 - 4) // 2", -0.5),
        ("lookup(1d4 - 2, [5, 7])", 6),
        ("2d6ro<=2", Fraction(25, 3)),
        ("2d6rr<=2", 9),
        ("1d20ro1", Fraction(439, 40)),
        ("4d6dl1", Fraction(15869, 1296)),
        ("4d6dh1", Fraction(11347, 1296)),
        ("(3 + 1d1)d6dl1", Fraction(15869, 1296)),
        ("2d20kh", Fraction(553, 40)),
        ("count(12d10x >= 8)", pytest.approx(4, abs=1e-7)),
        ("1d6!!", pytest.approx(4.2, abs=1e-7)),
        ("1d6xkh1", pytest.approx(3.5, abs=1e-7)),
        ("d66", 38.5),
        ("1d(66)", 33.5),
        ("matches(5d6) >= 2", Fraction(49, 54)),
        ("highest(3d6) == 6", Fraction(91, 216)),
        ("lowest(2dF)", Fraction(-4, 9)),
        ("1 < 1d6 <= 3", Fraction(1, 3)),
    ],
)
def test_dice_exact_and_sampled(formula, mean):
    odds, values = trepsim.odds(formula), sampled(formula)
    assert odds.mean == mean
    assert set(values) <= set(odds.distribution)
    assert abs(values.mean() - float(odds.mean)) < 4 * values.sem()


@pytest.mark.parametrize(("formula", "low", "high"), [("1d6+10", 11, 16), ("1d6 + -2", -1, 4), ("1D6 − 2", -1, 4)])
def test_dice_ranges(formula, low, high):
    assert list(trepsim.odds(formula).distribution) == list(range(low, high + 1))


def test_treps_hit_chances():
    hit = trepsim.load("trep").attack.hit.text.replace("target.", "")
    zeros = dict.fromkeys(["aim", "exposed", "hard_to_hit"], 0)
    chances = [36 * trepsim.odds(hit, roll="2d6", skill=skill, **zeros).mean for skill in range(-6, 8)]
    assert chances == [1, 1, 1, 3, 6, 10, 15, 21, 26, 30, 33, 35, 35, 35]


def test_damage_never_heals():
    one_blow = {"weapons.heavy": {"hit": 1, "damage": "1D6 − 2"}, "turn.max_rounds": 1}
    table = trepsim.fight_table(case("trep-sevens", one_blow), 100_000)
    lost = 21 - table[["dex.STR", "dex.DEX", "dex.END"]].sum(axis=1)
    assert set(lost) == {0, 1, 2, 3, 4}
    assert abs(lost.mean() - 5 / 3) < 4 * lost.sem()
