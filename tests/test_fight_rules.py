"""What happens in a fight, on small games whose answers can be worked out by hand."""

import tomllib

from conftest import ROOT

import trepsim


def fault(name, changes=None):
    return trepsim.load(ROOT / "tests" / "faults" / f"{name}.toml").tweak(changes)


def game(text):
    """Fighters who hit for 1 and last the fight, with these rules laid on top. The hero goes first."""
    plain = trepsim.loads("""
        stats = ["HP"]
        fields.speed = 0
        turn = { rounds = 3, initiative = "speed" }
        damage.down = "HP == 0"
        weapons.fist.damage = 1
        fighters.hero = { weapon = "fist", HP = 50, speed = 2 }
        fighters.ogre = { weapon = "fist", HP = 50, speed = 1 }
        matchup = { a = ["hero"], b = ["ogre"] }
    """)
    return plain.tweak(tomllib.loads(text))


def one_fight(text):
    return trepsim.fight_table(game(text), 1).iloc[0]


def assert_near(result, name, right, rounding=0.0005):
    """Within four standard errors of a figure that was rounded."""
    error = (result[f"{name}_high"] - result[f"{name}_low"]) / 2 / 1.96
    assert abs(result[name] - right) < 4 * error + rounding


# Stuns


def test_a_stun_leaves_the_budget_alone():
    rules = fault("stun-beside-budget")
    assert_near(trepsim.simulate(rules, 100_000, workers=1), "win_a", 0.342, 0.002)


def test_a_stunned_fighter_has_its_turn_but_no_action_and_no_riposte():
    fight = one_fight("""
        fields.turns = 0
        conditions.stunned = { acts = false, fades = "end" }
        effects.count = { on = "turn", set.turns = "turns + 1" }
        effects.stun = { on = "attack", when = "speed == 2 and round == 1", set.target.stunned = 2 }
        effects.riposte = { on = "attacked", when = "speed == 1", use = "fist" }
    """)
    assert fight["ogre.turns"] == 3
    assert fight["ogre.total.attacks"] == 2  # a riposte and an action, both in round 3


def test_a_stun_cuts_a_turn_short_and_drops_a_waiting_riposte():
    fight = one_fight("""
        turn = { rounds = 1, actions = 3 }
        conditions.stunned.acts = false
        effects.riposte = { on = "attacked", use = "fist" }
        effects.clash = { on = "hit", set = { stunned = 1, target.stunned = 1 } }
    """)
    assert fight["hero.total.attacks"] == 1
    assert fight["ogre.total.attacks"] == 0
