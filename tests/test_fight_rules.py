"""What happens in a fight, on small games whose answers can be worked out by hand."""

import tomllib

import pytest
from conftest import ROOT, examples
from hypothesis import assume, given, note
from strategies import even_handed_documents, rules_of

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


# Tests that are made once


@pytest.mark.parametrize("key", ["when", "want"])
def test_a_recharge_is_rolled_once_however_many_foes_there_are(key):
    rules = fault("recharge", {"weapons.breath.when": 1} | {f"weapons.breath.{key}": "1d6 >= 5"})
    assert_near(trepsim.simulate(rules, 20_000, workers=1), "breathed", 1 / 3)


def test_a_recharge_is_rolled_once_in_an_exact_fight_with_a_budget():
    rules = game("""
        turn = { rounds = 1, budget.main = 2 }
        attack.cost.main = 1
        weapons.breath = { when = "1d6 >= 5", damage = 1 }
        fighters.hero.weapon = "breath"
        measures.breaths = "sum(a, total.uses.breath)"
    """)
    assert trepsim.simulate(rules, exact=True).breaths == pytest.approx(1 / 3 + 1 / 9)


def test_a_test_that_reads_the_target_is_made_for_each_candidate():
    rules = fault("recharge", {"weapons.breath.when": "1d6 >= 4 + target.aim"})
    assert_near(trepsim.simulate(rules, 20_000, workers=1), "breathed", 1 - (2 / 3) ** 4)


# Effects on a friend


def test_a_traits_hit_effect_spares_whoever_drinks_a_potion():
    assert_near(trepsim.simulate(fault("hit-on-heal"), 50_000, workers=1), "win_a", 0.874)


@pytest.mark.parametrize(("on", "hit"), [("hit", 1), ("miss", 0)])
def test_only_a_weapons_own_effects_run_on_a_friend(on, hit):
    fight = one_fight(f"""
        fields = {{ own = 0, general = 0 }}
        weapons.salve = {{ at = "allies", hit = {hit}, effects.note = {{ on = "{on}", set.own = "own + 1" }} }}
        effects.mark = {{ on = "{on}", set.general = "general + 1" }}
        fighters.hero.weapon = "salve"
    """)
    assert (fight["hero.own"], fight["hero.general"]) == (3, 0)


# Simultaneous rounds


def test_simultaneous_ripostes_favour_neither_side():
    assert trepsim.simulate(fault("simultaneous-riposte"), exact=True).edge == pytest.approx(0, abs=1e-9)


# Who did the damage


@pytest.mark.parametrize(("trait", "gain"), [("flaming", 6.125), ("serrated", 5.6)])
def test_effects_and_conditions_count_as_their_givers_damage(trait, gain):
    before = trepsim.simulate(fault("dpr-hurt", {"fighters.post.HP": 100}), exact=True)
    after = trepsim.simulate(
        fault("dpr-hurt", {"fighters.post.HP": 100, "fighters.knight.traits": [trait]}), exact=True
    )
    assert after.damage == pytest.approx(after.lost)
    assert after.wounds == pytest.approx(after.lost)
    assert after.damage - before.damage == pytest.approx(gain, abs=0.1)


def test_a_wound_that_closes_by_itself_still_counts_for_its_giver():
    fight = one_fight("""
        effects.cut = { on = "hit", when = "speed == 2 and round == 1", set.target.bleeding = 3, hurt.normal = 5 }
        conditions.bleeding.effects.bleed = { on = "turn", hurt.normal = "bleeding", set.bleeding = "bleeding - 1" }
    """)
    assert fight["hero.total.damage"] == 3 + (3 + 2 + 1)  # and not the 5 that it did to itself
    assert fight["ogre.total.damage"] == 3


def test_poison_that_lands_again_counts_for_the_poisoner():
    fight = one_fight("""
        damage.types = { normal = {}, poison = {} }
        poison = { stacking = "full", delay = 2 }
        weapons.fang.damage.poison = 2
        fighters.hero.weapon = "fang"
    """)
    assert fight["hero.total.wounds"] == fight["hero.total.damage"] == 50 - fight["ogre.HP"] == 10


# Sides


@examples(1 / 5)
@given(even_handed_documents())
def test_swapping_the_sides_swaps_the_result(document):
    matchup = document["matchup"]
    boost = matchup.get("boost", {"a": {}, "b": {}})
    swapped = {"a": matchup["b"], "b": matchup["a"], "boost": {"a": boost["b"], "b": boost["a"]}}
    rules = rules_of(document)
    note(rules.to_toml())
    try:
        result = trepsim.simulate(rules, exact=True)
        mirrored = trepsim.simulate(rules_of(document | {"matchup": swapped}), exact=True)
    except trepsim.TrepsimError as error:
        assume("too many states" not in str(error))
        raise
    assert result.wins_a == pytest.approx(mirrored.wins_b, abs=1e-7)
    assert result.wins_b == pytest.approx(mirrored.wins_a, abs=1e-7)
    assert result.mean_rounds == pytest.approx(mirrored.mean_rounds, abs=1e-6)
