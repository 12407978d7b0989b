"""The blog's poison examples, with scripted dice."""

import pytest
from conftest import case

from trepsim.engine.events import events_of


def wounds(doses, **poison):
    """What the victim takes in each round, when the DEX fighter's blade deals these doses a round apart."""
    script = iter(doses)
    rules = case("trep-sevens", {"exhaustion": False, "poison": poison, "turn.max_rounds": 25, "fighters.str.END": 60})
    blade = {"hit": f"round <= {len(doses)}", "damage": {"poison": "1d20"}}
    rules = rules.tweak({"weapons": {"heavy": {"hit": 0}, "light": blade}})

    def dice(ask):
        return next(script) if "damage" in ask["identity"] else ask["least"]

    moments = events_of(rules, range(1), 0, ["damage", "relapse"], dice)
    return {moment.round: int(moment["wounds"][0]) for moment in moments if moment.kind != "end"}


def test_poison_5_three_times():
    assert wounds([5, 5, 5]) == {1: 5, 2: 4, 3: 3, 16: 12}


def test_poison_3_then_poison_8():
    assert wounds([3, 8]) == {1: 3, 2: 7, 16: 10}


def test_a_dose_of_zero_does_not_count():
    assert wounds([3, 1, 3]) == {1: 3, 2: 0, 3: 2, 16: 5}


@pytest.mark.parametrize(("potency", "most"), [(1, 1), (2, 3), (3, 6), (4, 10), (5, 15)])
def test_the_most_that_a_poison_stacks_to(potency, most):
    assert wounds([potency] * 8)[16] == most


def test_a_dose_of_zero_does_not_restart_the_timer():
    assert wounds([3, 2, 1], timer="reset") == {1: 3, 2: 1, 3: 0, 17: 4}


def test_the_stack_is_empty_after_it_lands():
    assert wounds([4, 4, 1, 4], delay=3) == {1: 4, 2: 3, 3: 0, 4: 4, 7: 4}  # round 4 shows the fresh dose
