"""A program with slots must give each lineup the fights that its own program does."""

import numpy as np
import pytest
from conftest import examples
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import KINDS, games

import trepsim
from trepsim.engine import slots
from trepsim.engine.cells import Cell
from trepsim.engine.jobs import record

SIDES = st.lists(st.sampled_from(KINDS), min_size=1, max_size=3)
LINEUPS = st.sampled_from(["a", "b", "ab"]).flatmap(
    lambda sides: st.lists(st.fixed_dictionaries(dict.fromkeys(sides, SIDES)), min_size=2, max_size=2)
)


def fights_of(cell):
    return record(np.zeros(1, bool), cell, 7, range(60))[1].tolist()


def own_fights(rules, lineup):
    return fights_of(Cell(rules.tweak({f"matchup.{side}": kinds for side, kinds in lineup.items()})))


@examples(0.3)
@given(games(), LINEUPS)
def test_slots_change_no_fight_of_generated_games(rules, lineups):
    try:
        rules = rules.tweak({"matchup.then": []})
        expected = [own_fights(rules, lineup) for lineup in lineups]
        assume(slots.suits_slots(rules, 60))
        found = list(map(fights_of, slots.cells_with_slots(rules, KINDS, lineups)))
    except trepsim.RuleError:
        assume(False)
    assert found == expected


@pytest.mark.parametrize("most_kinds", [3, 50])
def test_a_long_list_is_cut_into_programs_that_serve_every_lineup(monkeypatch, most_kinds):
    monkeypatch.setattr(slots, "MOST_KINDS", most_kinds)
    rules = trepsim.load("examples/srd-dragon")
    kinds = ["dragon", "zombie", "troll", "goblin", "wizard"]
    sides = [["zombie", "dragon"], ["goblin"] * 5, ["wizard", "troll", "troll"], ["dragon", "goblin", "zombie"]]
    lineups = [{"b": side} for side in sides]
    cells = slots.cells_with_slots(rules, kinds, lineups)
    assert len({cell.rules for cell in cells}) == (1 if most_kinds == 50 else 2)
    assert list(map(fights_of, cells)) == [own_fights(rules, lineup) for lineup in lineups]
