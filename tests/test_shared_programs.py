"""Cells of a sweep that share a compiled program fight as each does alone."""

import pytest
from conftest import case

import trepsim
from trepsim.search.grid import Grid

GOBLINS = {"params.goblins": 4, "matchup.b": ["boss", {"goblin": "goblins"}, "owlbear"]}
AXES = [
    ("d20-skirmish", GOBLINS, {"goblins": [0, 1, 5, 10]}),
    ("d20-day", {"params.goblins": 1, "matchup.then": [[{"goblin": "goblins"}], ["boss"]]}, {"goblins": [1, 2, 6]}),
    ("volleys", {}, {"red": [1, 4, 9], "blue": [2, 7]}),
    ("d20-skirmish", {}, {"weapons.mace.damage": ["1d6 + 2", "2d4", 5, "1d4 + 1d12 if round > 1 else 0"]}),
    ("d20-skirmish", {}, {"turn.target": ["random", "-target.HP", "target.AC"], "fighters.boss.HP": ["4d8", 30]}),
    ("d20-skirmish", {}, {"fighters.fighter.weapon": ["mace", ["sword", "mace"], ["mace", "sword"]]}),
    ("trep-sevens", {}, {"fighters.str.weapon": ["light", "heavy"], "exhaustion.pause": ["1d6", "2d6"]}),
]


def programs(rules, axes):
    grid = Grid(rules, axes)
    return len({(cell.rules, cell.spans) for cell in grid.cells(grid.places(range(grid.size)))})


@pytest.mark.parametrize(("name", "changes", "axes"), AXES)
def test_an_axis_gives_the_fights_of_each_value(name, changes, axes):
    rules = case(name, changes)
    assert programs(rules, axes) == 1
    grid = Grid(rules, axes)
    for place, row in zip(grid.places(range(grid.size)), trepsim.sweep(rules, axes, 2_000).itertuples(), strict=True):
        alone = trepsim.simulate(rules.tweak(grid.settings(place)), 2_000)
        assert (row.wins_a, row.wins_b, row.mean_rounds) == (alone.wins_a, alone.wins_b, alone.mean_rounds)


def test_small_fights_do_not_pay_for_the_largest():
    assert programs(case("d20-skirmish", GOBLINS), {"goblins": range(1, 21)}) == 2


@pytest.mark.parametrize(("counts", "cause"), [([3, 0], "matchup.a"), ([3, 51], "50")])
def test_an_empty_or_oversized_side_is_refused(counts, cause):
    with pytest.raises(trepsim.RuleError, match=cause):
        trepsim.sweep(case("volleys"), {"red": counts}, 10)
