"""Builds against each other, and in one seat of a party."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import CASES, case

import trepsim
from trepsim.engine.workers import Workers
from trepsim.search.tournaments.standings import cycles_in

DICE = case("odd-dice")
MIX = {"red": 3 / 13, "green": 7 / 13, "blue": 3 / 13, "grey": 0}
STARTER = trepsim.load("examples/starter")


def test_the_odd_dice(command):
    found = json.loads(command("tournament", CASES / "odd-dice.toml", "--exact", "--json")[1])
    matrix = np.array(found["matrix"])
    assert found["names"] == list(MIX)
    assert [matrix[0, 1], matrix[1, 2], matrix[2, 0]] == pytest.approx([7 / 12, 7 / 12, 25 / 36])
    assert matrix + matrix.T == pytest.approx(1)
    assert found["mix"] == pytest.approx(MIX, abs=1e-6)
    assert (found["cycles"], found["useless"], found["is_unique"]) == ([["red", "green", "blue"]], ["grey"], True)
    assert (found["ranking"], found["dominant"]) == (["blue", "green", "red", "grey"], None)
    assert "red beats green beats blue beats red" in command("tournament", CASES / "odd-dice.toml")[1]


def test_over_many_seeds_the_intervals_hold_the_true_scores_and_mix():
    runs = [trepsim.tournament(DICE, fights=2_000, seed=10 * seed) for seed in range(60)]
    allowed = 0.05 * len(runs) + 3 * (0.05 * 0.95 * len(runs)) ** 0.5
    assert sum(not run.matrix_low[2, 0] <= 25 / 36 <= run.matrix_high[2, 0] for run in runs) <= allowed
    assert sum(not all(run.mix_low[n] <= MIX[n] <= run.mix_high[n] for n in MIX) for run in runs) <= allowed
    assert max(run.mix_high["green"] - run.mix_low["green"] for run in runs) < 0.6


def test_both_seats_count_and_a_draw_is_a_half():
    tilted = DICE.tweak({"fields.lead": 0, "turn.initiative": "lead", "matchup.boost.a.lead": 1})
    assert trepsim.simulate(tilted, 100).win_a == 1
    assert trepsim.tournament(tilted, fights=100).matrix == pytest.approx(0.5)
    stalled = trepsim.tournament(DICE.tweak({"weapons.tap.damage": 0, "turn.max_rounds": 2}), fights=100)
    assert (stalled.matrix == 0.5).all()
    assert "Fights stall" in str(stalled)


def test_twins_make_the_mix_not_unique():
    twins = DICE.tweak({"fighters.lime": {"like": "green"}})
    exact, sampled = trepsim.tournament(twins, exact=True), trepsim.tournament(twins)
    assert (exact.is_unique, sampled.is_unique) == (False, None)
    assert (exact.mix_low["lime"], exact.mix_high["lime"]) == pytest.approx((0, 7 / 13), abs=1e-5)
    assert exact.mix["lime"] + exact.mix["green"] == pytest.approx(7 / 13, abs=1e-5)
    assert min(exact.mix["lime"], exact.mix["green"]) > 0.05
    assert "not unique" in str(exact)
    assert "not pinned down" in str(sampled)


def test_a_long_cycle_is_found_among_ties():
    scores = np.full((5, 5), 0.5)
    for winner, loser in [(0, 3), (3, 1), (1, 2), (2, 0), (0, 4)]:
        scores[winner, loser], scores[loser, winner] = 0.6, 0.4
    assert cycles_in(scores) == [[0, 3, 1, 2]]


def test_over_an_axis(command):
    found = trepsim.tournament(STARTER, over={"plate": [0, 6]}, exact=True)
    wins = trepsim.sweep(STARTER, {"plate": [0, 6]}, exact=True).win_a
    assert [one.matrix[0, 1] for one in found.each] == pytest.approx(wins.tolist())
    assert [one.dominant for one in found.each] == ["duellist", "knight"]
    assert found.table.plate.tolist() == [0, 0, 6, 6]
    assert "each rank first somewhere" in command("tournament", "examples/starter", "--axis", "plate=0,6")[1]


def test_a_large_table_of_builds_is_searched_without_running_every_pair(monkeypatch):
    builds = pd.DataFrame([(kind, lost) for lost in range(250) for kind in range(4)], columns=["kind", "handicap"])
    rules = DICE.tweak({"fields.handicap": 0, "turn.initiative": "throw - 9 * (1d20 <= handicap)"})
    pairs, tally = set(), Workers.tally

    def counting(self, cells, *rest):
        pairs.update(tuple(cell.params.values()) for cell in cells)
        return tally(self, cells, *rest)

    monkeypatch.setattr(Workers, "tally", counting)
    found = trepsim.tournament(rules, builds)
    assert len(pairs) < len(builds) ** 2 / 20
    picked = {name: share for name, share in found.mix.items() if share > 0.02}
    assert picked == pytest.approx({"0/0": 3 / 13, "1/0": 7 / 13, "2/0": 3 / 13}, abs=0.04)
    assert len(found.field) == len(builds)
    assert found.field.score[builds.handicap >= 20].max() < 0.1


def test_each_build_takes_a_seat_against_the_same_foes(command):
    party = STARTER.tweak({"matchup": {"a": [{"knight": 2}], "b": ["duellist"] * 2}, "plate": 4})
    found = trepsim.tournament(party, ["knight", "duellist"], fights=5_000, seat="knight")
    mixed = trepsim.simulate(party.tweak({"matchup.a": ["duellist", "knight"]}), 5_000)
    assert (found.ranking, found.results["duellist"].wins_a) == (["knight", "duellist"], mixed.wins_a)
    tough = trepsim.tournament(
        party.tweak({"plate": 0, "matchup.b": ["duellist"] * 3}),
        pd.DataFrame({"HP": range(1, 61)}),
        fights=20_000,
        seat="knight",
    )
    assert int(tough.ranking[0]) >= 58
    said = command("tournament", CASES / "srd-trolls.toml", "rogue", "cleric", "--seat", "rogue", "--fights", 2000)[1]
    assert said.startswith("In the seat of rogue, rogue does best")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"builds": ["red", "gren"]}, "Did you mean 'green'"),
        ({"builds": ["red"]}, "from 2 to"),
        ({"builds": ["red", "red"]}, "entered twice"),
        ({"builds": pd.DataFrame({"kind": [1, None]})}, "no gaps"),
        ({"builds": pd.DataFrame({"knid": [1, 2]})}, "knid"),
        ({"seat": "green"}, "one of side a's"),
        ({"over": {"matchup.b": ["red", "blue"]}}, "can't be an axis"),
    ],
)
def test_bad_input_is_named(given, said):
    with pytest.raises(trepsim.TrepsimError, match=said):
        trepsim.tournament(DICE, **given)


def test_with_best_play_each_duellist_picks_its_own_weapon():
    clumsy = {"weapons.twig.damage": 1, "fighters.knight.weapon": ["twig", "sword"]}
    rules = STARTER.tweak(clumsy | {"choices.a": {"fighters.knight.aim": [-9, 0]}})  # no foe may choose this for it
    found = trepsim.tournament(rules, exact=True, play="best")
    assert found.matrix == pytest.approx(trepsim.tournament(STARTER, exact=True).matrix)


def test_fights_that_are_cut_short_on_purpose_do_not_stall():
    for key, stalls in [("turn.rounds", False), ("turn.max_rounds", True)]:
        assert bool(trepsim.tournament(trepsim.load("trep").tweak({key: 2}), fights=200).stalling) == stalls
