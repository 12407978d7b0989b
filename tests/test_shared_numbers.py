"""Rule sets that differ only in their numbers share a program, and fight just as they would by themselves."""

import numpy as np
import psutil
import pytest
from conftest import case, examples
from hypothesis import given
from hypothesis import strategies as st
from strategies import games

import trepsim
from trepsim.engine import plan, sharing
from trepsim.engine.cells import Cell
from trepsim.engine.jobs import record
from trepsim.engine.outlines import input_name, outline_of, with_inputs
from trepsim.engine.workers import start_workers
from trepsim.shipped import built_ins


@pytest.fixture(autouse=True)
def nothing_remembered():
    sharing._family.cache_clear()


@pytest.fixture
def compiled(monkeypatch):
    """The rules of each program that is compiled from here on."""
    every = []
    real = plan.compile_fights
    monkeypatch.setattr(plan, "compile_fights", lambda rules, *others: every.append(rules) or real(rules, *others))
    return every


def records(cell, fights=300):
    try:
        return record(np.zeros(1, bool), cell, 1, range(fights))[1].tolist()
    except trepsim.RuleError as error:
        return str(error)


def opened(rules, is_open):
    """A cell of the same rules, whose program has room for other numbers in some blanks."""
    outline = outline_of(rules)
    blanks = [place for place in range(len(outline.blanks)) if is_open(place)]
    general = with_inputs(rules, outline, blanks)
    params = {input_name(outline, place): outline.numbers[place] for place in blanks}
    spans = tuple(
        (name, sharing._room_around(number, number, outline.blanks[place].sort))
        for place, (name, number) in zip(blanks, params.items(), strict=True)
    )
    return general and Cell(general, params, spans, stands_for=Cell(rules))


@examples(1 / 10)
@given(rules=games(most_a_side=2), random=st.randoms())
def test_any_numbers_of_generated_games_can_be_inputs(rules, random):
    cell = opened(rules, lambda _: random.random() < 0.5)
    assert records(cell or Cell(rules)) == records(Cell(rules))


@pytest.mark.parametrize("name", [name for name in built_ins() if name.count("/") < 2])
def test_every_shipped_game_can_share(name):
    rules = trepsim.load(name)
    blanks = outline_of(rules).blanks
    cell = opened(rules, lambda place: sharing._is_often_tweaked(blanks[place], outline_of(rules).numbers[place]))
    assert records(cell) == records(Cell(rules))


def test_tweaks_one_after_another_soon_need_no_compiling(compiled):
    dragon = trepsim.load("examples/srd-dragon")
    tweaks = [
        {"fighters.dragon.HP": 150},
        {"fighters.dragon.HP": 140},
        {"fighters.zombie.AC": 11, "zombies": 3},
        {"fighters.dragon.aim": 9},  # which it has from the troll that it is like
        {"fighters.wizard.AC": 15},  # which it has from [fields]
        {"weapons.tail.damage": dragon.written("weapons.tail.damage").replace("d8 + 4", "d12 + 2")},
    ]
    results = [trepsim.simulate(dragon.tweak(tweak), 300) for tweak in tweaks]
    assert len(set(compiled)) == 2
    for result in results:
        _, rounds, *_ = np.mean(records(Cell(result.rules)), axis=0)
        assert result.mean_rounds == pytest.approx(rounds)


def test_rule_sets_asked_for_together_share_at_once(compiled):
    rules = case("d20-skirmish", {"turn.max_rounds": 81})
    sides = [[{"boss": bosses}, {"goblin": goblins}] for bosses, goblins in [(1, 4), (0, 5), (2, 0), (2, 3)]]
    cells = [Cell(rules.tweak({"matchup.b": side, "matchup.boost.a.AC": len(str(side)) % 2})) for side in sides]
    cells.append(Cell(rules.tweak({"matchup.b": sides[0], "matchup.boost.b.HP": 2})))
    fights = [range(100 * place, 100 * place + 300) for place in range(len(cells))]
    with start_workers(1, None, 0, "") as workers:
        totals = workers.tally(cells, 1, fights)
    assert len(set(compiled)) == 1
    alone = [record(np.zeros(1, bool), cell, 1, own)[0] for cell, own in zip(cells, fights, strict=True)]
    assert totals.tolist() == np.array(alone).tolist()


def test_a_long_run_or_a_much_smaller_fight_has_its_own_program():
    many, more, few = (Cell(case("srd-trolls", {"goblins": goblins})) for goblins in (30, 31, 0))
    assert sharing.sharing_programs([many, more], [10**7] * 2) == [many, more]
    shared = sharing.sharing_programs([many, more, few], [100] * 3)
    assert [cell.stands_for for cell in shared] == [many, more, None]


def test_an_error_quotes_the_designers_own_formula():
    def divided_by(number):
        return trepsim.load("examples/starter").tweak({"weapons.sword.damage": f"12 // (1d2 - {number})"})

    with pytest.raises(trepsim.RuleError, match=r"divide by zero.*\n +12 // \(1d2 - 1\)"):
        trepsim.compare(divided_by(0), divided_by(1), fights=100)


def test_helpers_compile_the_same_programs_and_end_with_the_work(compiled, monkeypatch):
    monkeypatch.setattr("trepsim.engine.workers.MANY_FIGHTERS", 10)
    skirmish = case("d20-skirmish")
    cells = [Cell(skirmish.tweak({"turn.max_rounds": rounds})) for rounds in (82, 83, 84)]
    children = psutil.Process().children()
    with start_workers(2, None, 0, "") as workers:
        totals = workers.tally(cells, 1, range(300))
        assert not compiled
        with pytest.raises(trepsim.RuleError, match=r"weapons.sword.damage.*divide by zero"):
            workers.tally([Cell(skirmish.tweak({"weapons.sword.damage": "4 // (1d2 - 1)"}))], 1, range(300))
    assert psutil.Process().children() == children
    plan._plan.cache_clear()
    assert totals.tolist() == [record(np.zeros(1, bool), cell, 1, range(300))[0].tolist() for cell in cells]


def test_few_fights_skip_the_narrowest_columns_until_more_follow():
    cell = Cell(case("trep-duel", {"turn.max_rounds": 85}))
    assert [plan.plan(cell, fights=fights).programs[0].bits for fights in (6_000, 6_000)] == [16, 8]
