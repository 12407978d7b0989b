"""Generated machine code against the interpreter, and all that has to work on it."""

import os
import signal
import threading

import numpy as np
import pytest
from conftest import case, examples
from hypothesis import given
from hypothesis import strategies as st
from strategies import games

import trepsim
from trepsim.compiler.build import compile_fights
from trepsim.compiler.ir.graph import TooLarge
from trepsim.compiler.program import LARGEST, Watch
from trepsim.engine.cells import Cell
from trepsim.engine.plan import plan
from trepsim.kernel import NO_RECORDS, Column, Fault, Fights, Outputs, Runner, background, runner


def generate(runners):
    for each in runners:
        Column(each.program)  # which loads the kernel for that width
        each.generate(0).result(), each.generate(1).result()
        assert each.script.generated.all()


def records_of(runners, fights, seed):
    """A row for each fight, the fights that outgrew their columns, and the totals."""
    program = runners[0].program
    records = np.zeros((fights, len(program.round.results)), np.int32)
    left, totals = np.arange(fights, dtype=np.int32), np.zeros(8 + 2 * program.measures)
    for each in runners:
        left = each.run({}, Fights(seed, 0, left, NO_RECORDS), Outputs(totals, records, np.zeros(1, np.bool_)))
    return records.tolist(), sorted(left), totals.tolist()


def assert_same_fights(rules, bits, seed=1):
    runners = [Runner(p) for p in compile_fights(rules, bits, {}, Watch()) if p.is_needed]
    interpreted = records_of(runners, 700, seed)
    assert not any(each.generating for each in runners)
    generate(runners)
    assert records_of(runners, 700, seed) == interpreted


@pytest.mark.parametrize("bits", LARGEST)
@examples(1 / 20)
@given(rules=games(most_a_side=2), seed=st.integers(0, 2**63 - 1))
def test_generated_games(bits, rules, seed):
    try:
        assert_same_fights(rules, bits, seed)
    except (TooLarge, Fault):  # the game needs wider columns
        assert bits < max(LARGEST)
        assert_same_fights(rules, max(LARGEST), seed)


@pytest.mark.parametrize("bits", LARGEST)
@pytest.mark.parametrize("name", ["trep-venom", "d20-skirmish", "odd-dice"])
def test_the_cases(name, bits):
    assert_same_fights(case(name, {"turn.max_rounds": 100}), bits)


def made_fast(rules):
    generate(each for runners in plan(Cell(rules)).runners.values() for each in runners)
    return rules


def test_a_short_run_generates_nothing_and_a_long_one_does():
    rules = case("d20-skirmish", {"turn.max_rounds": 77})
    trepsim.simulate(rules, 10_000)
    (only,) = plan(Cell(rules)).runners[8]
    assert not only.generating
    trepsim.simulate(rules, 6_000_000)
    assert only.generating


def test_threads_share_the_code():
    rules = case("d20-skirmish", {"turn.max_rounds": 78})
    interpreted = trepsim.simulate(rules, 50_001, workers=1)
    assert trepsim.simulate(made_fast(rules), 50_001, workers=3).to_dict() == interpreted.to_dict()


@pytest.mark.parametrize("rounds", [100, 200, 40_000])
def test_a_value_that_builds_up_moves_to_wider_columns(rounds):
    growth = {"fields.age": 0, "effects.grow": {"on": "round", "set": {"age": "age + 1"}}, "turn.max_rounds": 50_000}
    rules = case("trep-stalemate", growth | {"damage.down": f"age // 2 >= {rounds // 2}"})
    assert trepsim.simulate(made_fast(rules), 10).mean_rounds == rounds
    assert trepsim.simulate(made_fast(rules), 10).mean_rounds == rounds  # now with code for the wider columns too


def test_a_value_past_the_limit_names_its_key():
    rules = case("trep-sevens", {"fields.rage": 3, "effects.grow": {"on": "turn", "set": {"rage": "rage * rage"}}})
    for _ in LARGEST:
        with pytest.raises(trepsim.RuleError, match=r"effects.grow.set.rage: this went past the limit"):
            trepsim.simulate(made_fast(rules), 100)


@pytest.mark.slow
def test_ctrl_c_stops_the_threads():
    rules = made_fast(case("trep-stalemate", {"turn.max_rounds": 100_000, "fields.age": "1d6"}))
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        trepsim.simulate(rules, 1e9, workers=2)
    assert trepsim.simulate("trep", 100_000, workers=2).fights == 100_000  # which needs those same threads


def test_jobs_for_a_busy_generator_do_not_pile_up(monkeypatch):
    game = trepsim.load("examples/starter")
    trepsim.simulate(game, 100)  # which needs that thread to load the kernel
    background.in_background(lambda: None).result()  # so that earlier jobs are over
    monkeypatch.setattr(runner, "seconds_to_generate", lambda listing: 0)
    is_done = threading.Event()
    background.in_background(is_done.wait)
    try:
        for number in range(2 * runner.MOST_JOBS):
            trepsim.simulate(game.tweak({f"measures.piled_{number}": "a_won"}), 100, workers=1)
        assert 1 < background.jobs_in_hand() <= runner.MOST_JOBS
    finally:
        is_done.set()
