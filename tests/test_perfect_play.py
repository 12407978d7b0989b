import json
import re

import pytest
import tomli_w
from brute_force import TooBig, best_score
from conftest import CASES, case
from hypothesis import assume, event, given, note, settings
from hypothesis import strategies as st
from strategies import documents

import trepsim

DUEL = """
stats = ["HP"]
fields = { quick = 0, ready = 0 }
turn.initiative = "quick"
attack.hit = 1
damage.down = "HP == 0"
matchup = { a = ["hero"], b = ["foe"] }
fighters.hero = { weapon = "sword", HP = 1, quick = 1 }
fighters.foe = { weapon = "claw", HP = 1 }
weapons.sword = { hit = "1d2 == 1", damage = 1 }
weapons.claw = { hit = "1d2 == 1", damage = 1 }
"""


def duel(changes):
    return trepsim.loads(DUEL).tweak(changes)


def perfect(rules):
    return trepsim.simulate(rules, exact=True, play="perfect")


def score(result):
    return result.wins_a + (result.draws + result.unresolved) / 2


@pytest.mark.parametrize(("goal", "wins"), [(10, 0.7094243), (30, 0.5679147)])
def test_short_games_of_pig(goal, wins):
    assert perfect(case("pig", {"goal": goal})).win_a == pytest.approx(wins, abs=5e-8)


def test_pig_is_as_neller_and_presser_found():
    result = perfect(case("pig"))
    assert result.win_a == pytest.approx(0.5305927, abs=5e-8)
    opening = result.policy.table.query("side == 'a' and `first.lead` == 100 and `second.lead` == 100")
    assert opening.query("choice == 'hold'")["first.pot"].min() == 21
    assert opening.query("choice == 'roll'")["first.pot"].max() == 20
    assert "It picks hold when first.pot is 21 or more" in str(result.policy)


def test_the_only_side_with_choices_beats_all_its_scripts():
    rules = case("three-actions")
    scripts = trepsim.sweep(rules, {"strikes": [1, 2, 3], "taunts": [0, 1]}, exact=True)
    result = perfect(rules)
    assert set(result.policy.table.side) == {"a"}
    assert result.win_a > scripts.win_a.max() > 0.655


def test_a_decision_has_its_frequency_and_the_cost_of_the_next_best():
    # With the sword, w = 1/2 + w/4. A stick now and the sword later gives 1/4 + 3/4 * w/2.
    result = perfect(
        duel({"weapons.stick": {"hit": "1d4 == 1", "damage": 1}, "fighters.hero.weapon": ["stick", "sword"]})
    )
    (decision,) = result.policy.table.to_dict("records")
    assert (decision["fighter"], decision["choice"], decision["alternative"]) == ("hero", "sword", "stick")
    assert [result.win_a, decision["times"], decision["cost"]] == pytest.approx([2 / 3, 4 / 3, 2 / 3 - 1 / 2])
    assert result.mean_rounds == pytest.approx(4 / 3)
    assert "it never needs stick." in str(result.policy)
    assert result.policy.to_dict()["commonest"][0]["options"] == ["stick", "sword"]


def test_when_binds_and_want_does_not():
    axe = {"fighters.hero.weapon": ["sword", "axe"], "weapons.axe.damage": 1}
    assert perfect(duel(axe | {"weapons.axe.want": "ready"})).win_a == 1
    assert perfect(duel(axe | {"weapons.axe.when": "ready"})).win_a == pytest.approx(2 / 3)


def test_a_fighter_may_do_nothing_only_if_its_weapons_have_a_want():
    backfires = {"weapons.sword.effects.slip": {"on": "use", "hurt": {"normal": 1}}, "weapons.sword.hit": 0}
    harmless_foe = backfires | {"weapons.claw.hit": 0}
    assert perfect(duel(harmless_foe)).wins_b == 1
    assert perfect(duel(harmless_foe | {"weapons.sword.want": 1})).unresolved == 1


def test_an_effect_with_a_want_may_be_left():
    slip = {"on": "miss", "hurt": {"normal": 1}}
    assert perfect(duel({"weapons.sword.effects.slip": slip})).win_a == pytest.approx(1 / 2)
    result = perfect(duel({"weapons.sword.effects.slip": slip | {"want": 1}}))
    assert result.win_a == pytest.approx(2 / 3)
    assert "hero may use slip 0.667 times a fight, and takes none." in str(result.policy)


def test_targets_are_named_before_the_dice_are_rolled():
    # The blast kills just one of the two kinds, and whoever is left of the first kind kills the hero.
    blast = {"once": {"kind": "1d2"}, "hit": "kind == target.ready or foes(1) == 1", "damage": 1}
    foes = {"fighters.imp": {"weapon": "claw", "HP": 1, "ready": 1}, "fighters.foe.ready": 2}
    rules = duel({"weapons.sword": blast, "matchup.b": ["foe", "imp"], "weapons.claw.hit": "allies(1) == 2", **foes})
    assert perfect(rules).win_a == pytest.approx(1 / 2)


def test_the_policy_names_the_target():
    foes = {"fighters.brute": {"weapon": "maul", "HP": 1}, "weapons.maul.damage": 1, "matchup.b": ["foe", "brute"]}
    result = perfect(duel(foes | {"weapons.sword.hit": 1}))
    assert result.win_a == pytest.approx(1 / 2)
    assert str(result.policy).startswith("hero picks a target of sword 1 time a fight: brute 100%.")


def test_a_sure_winner_does_not_dawdle():
    wait = {"weapons.wait": {"at": "self"}, "fighters.hero.weapon": ["wait", "sword"], "weapons.claw.hit": 0}
    result = perfect(duel(wait))
    assert (result.win_a, result.mean_rounds) == (pytest.approx(1), pytest.approx(2))


def test_both_stall_if_whoever_attacks_is_worse_off():
    risky = {"hit": "1d4 == 1", "damage": 1, "want": 1, "effects": {"slip": {"on": "miss", "hurt": {"normal": 1}}}}
    result = perfect(duel({"weapons.sword": risky, "weapons.claw": risky}))
    assert (result.unresolved, result.mean_rounds, result.verdict) == (1, 1000, "stalls")


def test_the_last_round_is_played_as_the_last():
    # A miss wakes a foe who then always kills, so the one safe swing is the last, with no round left to answer in.
    wakes = {"hit": "1d3 == 1", "damage": 1, "want": 1, "effects": {"wake": {"on": "miss", "set": {"target.ready": 1}}}}
    rules = duel({"weapons.sword": wakes, "weapons.claw.hit": "ready", "fighters.foe.quick": 2, "turn.max_rounds": 40})
    result = perfect(rules)
    assert (result.win_a, result.unresolved, result.mean_rounds) == pytest.approx((1 / 3, 2 / 3, 40))
    assert result.policy.table.set_index("choice").from_round.to_dict() == {"(nothing)": 1, "sword": 40}


@pytest.mark.parametrize(("hit_points", "wins"), [(100, 1), (101, 0)])
@pytest.mark.parametrize("hit", ["1", "1d2 > 0"])
def test_a_turn_still_has_at_most_100_actions(hit_points, wins, hit):
    free = {"turn.budget.go": 1, "weapons.sword.cost.go": 0, "weapons.claw.cost.go": 1, "weapons.sword.want": 1}
    rules = duel(free | {"weapons.sword.hit": hit, "weapons.claw.hit": 1, "fighters.foe.HP": hit_points})
    assert perfect(rules).win_a == wins


def test_a_turn_that_could_go_on_for_ever_has_100_actions():
    free = {"turn.budget.go": 1, "weapons.sword.cost.go": 0, "weapons.claw.cost.go": 1, "weapons.sword.want": 1}
    rules = duel(free | {"weapons.sword.hit": "d% == 1", "weapons.claw.hit": 1})
    assert perfect(rules).win_a == pytest.approx(1 - 0.99**100)


def test_measures_are_those_of_perfect_play():
    stick = {"weapons.stick": {"hit": "1d4 == 1", "damage": 1}, "fighters.hero.weapon": ["stick", "sword"]}
    measures = {"swings": "sum(a, total.uses.sword)", "pokes": "sum(a, total.uses.stick)", "long": "round > 2"}
    result = perfect(duel(stick | {"measures": measures}))
    assert [result.win_a, result.swings, result.pokes, result.long] == pytest.approx([2 / 3, 4 / 3, 0, 1 / 16])


def test_too_many_states_points_to_best_play():
    with pytest.raises(trepsim.TrepsimError, match=r"too many states.*--play best"):
        perfect(case("d20-skirmish"))


def test_the_command_prints_the_policy(command):
    words = "fight", CASES / "pig.toml", "--set", "goal=10", "--exact", "--play", "perfect"
    status, printed, _ = command(*words)
    assert status == 0
    assert "70.9424%" in printed
    assert "first picks a weapon" in printed
    assert json.loads(command(*words, "--json")[1])["policy"]["commonest"][0]["choice"] == "roll"


def test_a_sweep_moves_params_under_perfect_play():
    table = trepsim.sweep(case("pig"), {"goal": [10, 30]}, exact=True, play="perfect")
    assert list(table.win_a) == pytest.approx([0.7094243, 0.5679147], abs=5e-8)


@pytest.mark.parametrize("when", ["1", "round == 1", "round > 3", "round % 2"])
def test_long_fights_equal_brute_force(when):
    """Their middle rounds are all played alike, unless the rules can tell them apart."""
    axe = {"when": when, "hit": "1d3 > 1", "damage": 2, "effects": {"slip": {"on": "miss", "hurt": {"normal": 1}}}}
    changes = {"weapons.axe": axe, "weapons.sword.hit": "1d4 > 1", "weapons.claw.hit": "1d4 > 1", "turn.max_rounds": 30}
    changes |= {"fighters.hero.weapon": ["sword", "axe"], "fighters.foe.weapon": ["claw", "axe"]}
    rules = duel(changes | {"fighters.hero.HP": 3, "fighters.foe.HP": 3})
    best = pytest.approx(best_score(rules, most_tries=20_000)[0], abs=1e-8)
    assert score(perfect(rules)) == best
    assert score(perfect(rules.tweak({"measures.hits": "sum(a, total.hits)"}))) == best


@st.composite
def tiny_games(draw):
    """Generated games with few enough dice to try every fall of them, and with choices that tend to matter."""
    text = tomli_w.dumps(draw(documents(most_a_side=2, small=True)))
    text = re.sub(r'(hand|omen) = "(2d2|\(power\)d3)"', r'\1 = "2d1"', text)
    text = re.sub(r"\b(1d2|1d3|d4|2d2|1dF)\b", lambda _: draw(st.sampled_from(["2", "1", "2", "1", "2", "1d2"])), text)
    try:
        rules = trepsim.loads(text)
        changes = {"turn.max_rounds": draw(st.sampled_from([2, 3])), "turn.actions": 1, "measures.won": "a_won"}
        changes |= {"damage.down": "HP == 0", "damage.types.normal.stats": ["HP"], "fighters.one.HP": 2}
        for name, hit, damage in [("axe", "1d3 == 1", 2), ("bow", "1d4 > 1", 1)]:
            keys = {"at": "foes", "when": 1, "hit": hit, "damage.normal": damage}
            changes |= {f"weapons.{name}.{key}": value for key, value in keys.items()}
        changes["fighters.one.weapon"] = draw(st.sampled_from([["bow", "axe"], ["dart", "axe", "bow"]]))
        changes["fighters.two.weapon"] = draw(st.sampled_from([["bow"], ["axe", "bow"], ["axe", "dart"]]))
        sides = draw(st.permutations([["one"], draw(st.sampled_from([["two"], ["two", "three"]]))]))
        changes |= dict(zip(("matchup.a", "matchup.b"), sides, strict=True)) | {"turn.initiative": "pace"}
        changes |= {"fields.pace": 0, "fighters.one.pace": 2, "fighters.three.pace": 1}
        changes |= {f"effects.{name}.want": 1 for name in rules.effects}
        if rules.turn.budget and draw(st.booleans()):
            del changes["turn.actions"]
        return rules.tweak(changes)
    except trepsim.RuleError:  # such as a target that no longer differs between candidates
        assume(False)


@settings(max_examples=max(1, settings.default.max_examples // 5))
@given(tiny_games())
def test_perfect_play_equals_brute_force(rules):
    note(rules.to_toml())
    try:
        best, choosers = best_score(rules)
    except TooBig:
        assume(False)
    result, scripted = perfect(rules), trepsim.simulate(rules, exact=True)
    event(f"choosers: {len(choosers)}, choices matter: {abs(score(scripted) - best) > 1e-6}")
    assert score(result) == pytest.approx(best, abs=1e-8)
    assert result.won == pytest.approx(result.wins_a, abs=1e-8)
    assert set(result.policy.table.side) <= choosers
    assert result.policy.lines()
    if "b" not in choosers:
        assert score(result) >= score(scripted) - 1e-8
    if "a" not in choosers:
        assert score(result) <= score(scripted) + 1e-8
    unmeasured = perfect(rules.tweak({f"measures.{name}": False for name in rules.measures}))
    for name in ("wins_a", "wins_b", "draws", "unresolved", "mean_rounds", "mean_pauses"):
        assert unmeasured[name] == pytest.approx(result[name], abs=1e-7)
