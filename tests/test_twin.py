"""The kernel against a plain-Python twin that is fed the same dice."""

import pytest
import twin
from conftest import CASES, case, examples
from hypothesis import given
from hypothesis import strategies as st
from strategies import games

import trepsim
from trepsim.rules.schema import formulas
from trepsim.search.grid import Grid


def assert_same_fights(rules, fights, seed=1):
    table = trepsim.fight_table(rules, fights, seed=seed)
    names = trepsim.lineup(rules).index
    for number, row in enumerate(table.to_dict("records")):
        row = {key: value for key, value in row.items() if value or ".total." not in key}
        assert row == twin.row(rules, seed, number, names), f"fight {number}"
    # A simulation watches less, so it runs other programs, often in narrower columns.
    result = trepsim.simulate(rules, fights, seed=seed)
    assert (result.wins_a, result.wins_b) == ((table.winner == "a").sum(), (table.winner == "b").sum())
    assert result.mean_rounds == pytest.approx(table.rounds.mean())
    assert result.mean_pauses == pytest.approx(table.pauses.mean())
    for name in rules.measures:
        if result.measures[name].has_value:  # a measure of nobody has none
            assert result[name] == pytest.approx(table[name].mean())
    return table


@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.glob("*.toml")))
def test_the_cases(name):
    assert_same_fights(case(name), 2 if "stalemate" in name else 40)


@examples(1 / 3)
@given(games(most_a_side=1), st.integers(0, 2**63 - 1))
def test_generated_duels(rules, seed):
    assert_same_fights(rules, 12, seed)


@examples(1 / 5)
@given(games(), st.integers(0, 99))
def test_generated_parties_and_their_replays(rules, seed):
    row = assert_same_fights(rules, 8, seed).iloc[5]
    replay = trepsim.replay(rules, 5, seed=seed)
    assert (replay.winner, replay.rounds, replay.pauses) == (row.winner, row.rounds, row.pauses)


def test_twenty_a_side():
    horde = {"a": ["fighter", "rogue", "cleric", "wizard"] * 5, "b": ["boss", "owlbear", "goblin", "goblin"] * 5}
    assert_same_fights(case("d20-skirmish", {"matchup": horde}), 2)


@examples(1 / 15)
@given(games(most_a_side=2))
@pytest.mark.filterwarnings("ignore::UserWarning")  # the cautions on a generated game
def test_a_swept_param_gives_the_fights_of_a_fixed_one(rules):
    for row in trepsim.sweep(rules, {"power": [0, 1, 3]}, 300).itertuples():
        alone = trepsim.simulate(rules.tweak(power=row.power), 300)
        assert (row.wins_a, row.wins_b, row.mean_rounds) == (alone.wins_a, alone.wins_b, alone.mean_rounds)


@examples(1 / 10)
@given(games(most_a_side=2), st.data())
def test_a_formula_swept_over_numbers_gives_the_fights_of_each(rules, data):
    key = data.draw(st.sampled_from([key for key, _ in formulas(rules) if not key.endswith(("omen", "hand"))]))
    for row in trepsim.sweep(rules, {key: [2, 1, 5]}, 100).to_dict("records"):
        alone = trepsim.simulate(rules.tweak({key: row[key]}), 100)
        assert (row["wins_a"], row["wins_b"], row["mean_rounds"]) == (alone.wins_a, alone.wins_b, alone.mean_rounds)


def test_a_sweep_over_a_fighters_numbers_is_one_set_of_rules():
    grid = Grid(case("d20-skirmish"), {"fighters.boss.HP": range(20, 40), "weapons.mace.damage": [3, 4]})
    assert len({cell.rules for cell in grid.cells(grid.places(range(grid.size)))}) == 1


def test_foes_who_fall_at_once_still_take_up_a_round():
    trap = {"on": "start", "when": "encounter == 1", "hurt": {"normal": 3}}
    table = assert_same_fights(case("risus", {"effects.trap": trap, "matchup.then": [["rival"]]}), 20)
    assert table.rounds.min() == 2


def test_a_fight_that_is_always_over_before_anyone_acts():
    rules = case("trep-sevens", {"damage.down": "END < 9", "weapons.light.at": "allies"})
    assert set(assert_same_fights(rules, 5).winner) == {"draw"}


def test_parties_that_always_fall_before_anyone_acts():
    sides, trap = {"a": ["str", "str"], "b": ["dex", "dex"]}, {"on": "turn", "hurt": {"normal": 1}}
    rules = case("trep-sevens", {"damage.down": "END < 9", "effects.trap": trap, "matchup": sides})
    assert set(assert_same_fights(rules, 5).winner) == {"draw"}


def test_a_free_action_that_only_a_later_encounter_has():
    riposte = {"traits.quick.effects.riposte": {"on": "wounded", "use": "cliche"}, "matchup.then": [["duellist"]]}
    rules = case("risus", riposte | {"fighters.duellist": {"like": "rival", "traits": ["quick"]}})
    assert assert_same_fights(rules, 30)["duellist.total.attacks"].any()
