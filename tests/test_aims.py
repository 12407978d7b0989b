"""Tuning toward any figure, promises over an axis, and odds side by side."""

import json
from fractions import Fraction

import pytest
from conftest import CASES, case

import trepsim

RISUS = case("risus", {"measures.left": "sum(a, pool)", "measures.unhurt": "sum(a, pool == start.pool) > 0"})
AXES = {"a_dice": "1..5", "b_dice": "1..5"}


@pytest.mark.slow
def test_how_many_goblins_give_a_tenth_chance_of_a_death(command):
    line = ["--set", "trolls=1", "--axis", "goblins=0..20", "--aim", "a_death=10%", "--json"]
    found = json.loads(command("tune", CASES / "srd-trolls.toml", *line)[1])
    deaths = {one["settings"]["goblins"]: one["a_death"] for one in found["best"]}
    assert [(one["settings"], one["reaches"]) for one in found["best"][:2]] == [
        ({"goblins": 15}, True),
        ({"goblins": 14}, False),
    ]
    assert [deaths[14], deaths[15], deaths[16]] == pytest.approx([0.056, 0.099, 0.167], abs=0.003)


@pytest.mark.parametrize("exact", [False, True])
def test_aims_and_wishes_pick_what_an_exact_sweep_would(exact):
    cells = trepsim.sweep(RISUS, AXES, exact=True)

    def agrees(row, **aims):
        return trepsim.tune(RISUS, AXES, exact=exact, **aims).best[0].settings == cells.loc[row, list(AXES)].to_dict()

    assert agrees(cells.left.idxmax(), most="left")
    assert agrees(
        cells.mean_rounds.idxmin(), least=["mean_rounds"], aim={"win_a": cells.win_a[cells.mean_rounds.idxmin()]}
    )
    assert agrees(cells.mean_rounds[abs(cells.win_a - 0.5) < 0.02].idxmax(), aim={"win_a": "50%"}, most=["mean_rounds"])
    assert agrees(17, aim={"unhurt": cells.unhurt[17], "left": cells.left[17]})


def test_a_wish_reads_as_a_sentence(command):
    said = command("tune", CASES / "risus.toml", "--axis", "a_dice=2..4", "--most", "win_a", "--exact")[1]
    assert said.startswith("a_dice=4 gives the most win_a of any setting.")


@pytest.mark.parametrize(
    ("aims", "said"),
    [
        ({"aim": {"lfet": 1}}, "Did you mean 'left'"),
        ({"aim": {"left": "10%"}}, "Leave out the %"),
        ({"aim": {"unhurt": 10}}, "a share such as"),
        ({"most": "left", "least": "left"}, "given twice"),
        ({"win_a": 0.5, "aim": {"win_a": 0.6}}, "given twice"),
    ],
)
def test_bad_aims_are_named(aims, said):
    with pytest.raises(trepsim.TrepsimError, match=said):
        trepsim.tune(RISUS, AXES, **aims)


@pytest.mark.parametrize("exact", [False, True])
def test_a_promise_must_hold_at_every_setting(exact):
    promise = {"over": {"fighters": {"hero": {"pool": "2..5"}}}, "that": ["a wins over 5%", "a wins over 60%"]}
    checked = trepsim.check(RISUS.tweak({"promises.any": promise}), exact=exact)
    held, broken = checked.promises
    assert (held.status, held.at, held.failing) == ("held", {"fighters.hero.pool": 2}, [])
    assert (broken.status, [at["fighters.hero.pool"] for at in broken.failing]) == ("broken", [2, 3])
    assert "isn't held at fighters.hero.pool=2 and fighters.hero.pool=3" in str(checked)
    with pytest.raises(trepsim.RuleError, match=r"promises\.any\.over.*a_dice"):
        trepsim.check(RISUS.tweak({"promises.any": promise | {"over": {"a_dcie": [1]}}}))


def test_odds_side_by_side_and_over_an_axis(command):
    both = trepsim.odds("2d6", "1d12")
    assert [roll.at_least[8] for roll in both.each] == [Fraction(15, 36), Fraction(5, 12)]
    assert len(both.table) == 11 + 12
    row = next(line for line in str(both).splitlines() if line.split()[0] == "7")
    assert [word for word in row.split() if "%" in word] == ["16.667%", "58.333%", "8.333%", "50.000%"]
    hits = json.loads(command("odds", "1d20 + aim >= AC", "--set", "aim=5", "--axis", "AC=10..25", "--json")[1])["each"]
    assert [(one["settings"]["AC"], one["mean"]) for one in hits] == [(ac, (26 - ac) / 20) for ac in range(10, 26)]
    for odds in (both, trepsim.odds("roll + 1 > AC", "roll", roll=["1d20", "3d6"], AC=range(10, 13))):
        assert "<img" in odds._repr_html_()
    with pytest.raises(trepsim.TrepsimError, match="no formula mentions ac"):
        trepsim.odds("1d20 >= AC", AC=3, ac="1..3")


def test_a_tie_for_the_most_is_said():
    rules = trepsim.load("examples/starter").tweak({"measures.never": "round < 0"})
    for figure, is_tied in [("never", True), ("win_a", False)]:
        found = trepsim.tune(rules, {"fighters.knight.HP": [3, 6]}, most=figure, exact=True)
        assert ("others tie with it" in str(found)) == is_tied
