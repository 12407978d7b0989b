"""What happens in a fight, on small games whose answers can be worked out by hand."""

import tomllib

import pytest
from conftest import ROOT, examples
from hypothesis import assume, given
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


def test_a_stun_that_counts_actions_hides_the_bonus_action_and_the_answer_says_so():
    rules = fault("stun-beside-budget", {"conditions.stunned.acts": True, "turn.actions": "not stunned"})
    result = trepsim.simulate(rules, 1_000)
    assert result.daggers == 0
    assert result.lines()[-1].endswith("the weapon dagger.")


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


def test_a_sweep_reads_each_test_as_it_is_read_alone():
    rules = fault("recharge")
    tests = ["1d6 >= 5", "target.HP > 0"]
    swept = trepsim.sweep(rules, {"weapons.breath.when": tests}, 500)
    assert list(swept.breathed) == [
        trepsim.simulate(rules.tweak({"weapons.breath.when": t}), 500).breathed for t in tests
    ]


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


# Routines

BEAST = """
    weapons = { bite.damage = 3, claw.damage = 1, maul.routine = ["bite", "claw", "claw"] }
    fighters.hero.weapon = ["maul", "fist"]
"""


def beast(text=""):
    return game(BEAST).tweak(tomllib.loads(text))


def beasts_fight(text):
    return trepsim.fight_table(beast(text), 1).iloc[0]


def test_a_routine_is_one_action_with_one_cost():
    fight = beasts_fight("""
        turn = { rounds = 1, budget.main = 2 }
        attack.cost.main = 1
        fields.actions_seen = 0
        effects.note = { on = "hit", set.actions_seen = "10 * actions_seen + action" }
    """)
    assert [fight[f"hero.total.uses.{name}"] for name in ("maul", "bite", "claw", "fist")] == [2, 2, 4, 0]
    assert fight["hero.actions_seen"] == 111222
    assert fight["ogre.HP"] == 40


def test_each_part_picks_its_target_afresh():
    fight = beasts_fight("turn.rounds = 1\nfighters.ogre.HP = 3\nmatchup.b = [{ ogre = 2 }]")
    assert (fight["ogre 1.HP"], fight["ogre 2.HP"]) == (0, 1)


def test_a_riposte_comes_between_parts_and_can_stop_the_routine():
    result = trepsim.simulate(
        beast("""
            fighters.hero.HP = 2
            effects.riposte = { on = "attacked", when = "speed == 1", use = "fist" }
            measures = { claws = "sum(a, total.uses.claw)", tired = "sum(a, fatigue)" }
        """),
        10,
    )
    assert (result.claws, result.tired) == (1, 1)


def test_an_answer_says_that_nobody_pays_a_parts_cost():
    rules = beast("weapons.bite.cost.HP = 5")
    assert trepsim.fight_table(rules, 1)["hero.HP"][0] == 47
    assert "Nobody pays for bite" in str(trepsim.simulate(rules, 10))
    assert not rules.tweak({"fighters.ogre.weapon": "bite"}).cautions


def test_a_routine_whose_parts_have_no_candidate_is_passed_over():
    fight = beasts_fight('weapons = { bite.when = "round == 2", claw.when = "target.HP < 47" }')
    assert [fight[f"hero.total.uses.{name}"] for name in ("fist", "maul", "bite", "claw")] == [1, 2, 1, 4]


@pytest.mark.parametrize("how", [{"exact": True}, {"fights": 20_000}])
def test_each_part_rolls_its_own_test_once(how):
    rules = beast("""
        turn.rounds = 1
        weapons = { claw.when = "1d2 == 1", maul.routine = ["claw", "claw"] }
        measures.just_one = "sum(a, total.uses.claw) == 1"
    """)
    assert_near(trepsim.simulate(rules, **how), "just_one", 1 / 2)


def test_perfect_play_can_leave_out_a_part_that_has_a_want():
    rules = beast("""
        turn.rounds = false
        fighters = { hero.HP = 2, ogre.HP = 2 }
        weapons.bite = { want = 1, damage = 0, set.HP = 0 }
    """)
    assert trepsim.simulate(rules, exact=True).win_a == 0
    assert trepsim.simulate(rules, exact=True, play="perfect").win_a == 1


def test_a_replay_and_unused_tell_of_a_routine():
    rules = beast('weapons.claw.when = "round > 9"')
    assert "hero uses maul.\n  hero uses bite on ogre" in str(trepsim.replay(rules))
    assert set(trepsim.simulate(rules, 10).unused.weapons) == {"claw"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weapons.maul.damage = 1", "Give `damage` to a part"),
        ("weapons.maul.routine = []", "lists 1 to 100 weapons"),
        ('weapons.maul.routine = ["clw"]', "Did you mean 'claw'"),
        ('weapons.frenzy.routine = ["maul", "maul"]', "List its parts here"),
        ('weapons.maul.when = "target.HP > 3"', "Put this test on a part"),
        ('effects.riposte = { on = "attacked", use = "maul" }', "a free action is one weapon"),
    ],
)
def test_a_routine_that_makes_no_sense_is_refused(text, message):
    with pytest.raises(trepsim.RuleError, match=message):
        beast(text)


# Conditions that are timed by their giver


def hexed_turns(fades, text=""):
    """The rounds in which the ogre begins its turn hexed, as digits. The hero hexes it once, in round 1."""
    rules = game(f"""
        turn.rounds = 5
        fields = {{ seen = 0, strength = 1 }}
        conditions.hexed.fades = "{fades}"
        conditions.hexed.effects.note = {{ on = "turn", set.seen = "10 * seen + round" }}
        weapons.hex = {{ when = "round == 1", set.target.hexed = "strength" }}
        fighters.hero.weapon = ["hex", "fist"]
        measures.rounds_hexed = "sum(ogre, seen)"
    """).tweak(tomllib.loads(text))
    sampled = trepsim.simulate(rules, 10).rounds_hexed
    assert trepsim.simulate(rules, exact=True).rounds_hexed == pytest.approx(sampled)
    return sampled


def test_a_condition_lasts_until_its_givers_next_turn_begins_or_ends():
    assert hexed_turns("giver_turn") == 1
    assert hexed_turns("giver_turn", "fields.strength = 2") == 12
    assert hexed_turns("giver_turn", "fighters.hero.speed = 0") == 2
    assert hexed_turns("giver_end", "fighters.hero.speed = 0") == 2
    assert hexed_turns("giver_end", 'weapons.hex.when = "round <= 3"') == 123


def test_a_condition_given_outside_its_givers_turn_fades_as_the_next_one_ends():
    riposte = """
        weapons.hex.when = 0
        effects.curse = { on = "attacked", when = "speed == 2 and round == 1", set.attacker.hexed = 2 }
    """
    assert hexed_turns("giver_end", riposte) == 2


def test_a_condition_whose_giver_is_dead_fades_each_round():
    doomed = """
        fields.strength = 3
        fighters.hero.HP = 1
        fighters.post = { weapon = [], HP = 50 }
        matchup.a = ["hero", "post"]
    """
    assert hexed_turns("giver_turn", doomed) == hexed_turns("giver_end", doomed) == 123


def test_a_condition_whose_giver_has_left_fades_each_round_of_the_next_encounter():
    rules = game("""
        turn.rounds = 4
        conditions.hexed.fades = "giver_end"
        fighters.witch = { weapon = "hex", HP = 1, speed = 3 }
        weapons.hex.set.target.hexed = 9
        matchup = { b = ["witch"], then = [["ogre"]] }
        measures.left = "sum(a, hexed)"
    """)
    assert trepsim.simulate(rules, 10).left == trepsim.fight_table(rules, 1).left[0] == 6


# Group initiative


def turn_orders(text):
    """Each order in which the fighters go in a round, by their `tag`s, with its share of 4,000 fights."""
    rules = game("""
        turn = { rounds = 1, initiative = 0 }
        fields.tag = 0
        shared.order = 0
        effects.note = { on = "turn", set.order = "10 * order + tag" }
        fighters = { hero.tag = 1, ogre.tag = 2, wolf = { like = "ogre", tag = 3 } }
        matchup.b = ["ogre", "wolf", "ogre"]
    """).tweak(tomllib.loads(text))
    return trepsim.fight_table(rules, 4_000)["shared.order"].value_counts(normalize=True).to_dict()


def test_groups_that_tie_come_in_any_order_and_stay_together():
    orders = [1223, 1322, 2213, 2231, 3122, 3221]
    assert turn_orders('turn.together = "kind"') == pytest.approx(dict.fromkeys(orders, 1 / 6), abs=0.024)
    assert turn_orders('turn.together = "side"') == pytest.approx({1232: 1 / 2, 2321: 1 / 2}, abs=0.032)


def test_a_group_goes_by_its_first_member_who_is_not_dead():
    orders = turn_orders("""
        turn = { rounds = 2, together = "side", reorder = true, initiative = "speed" }
        fighters = { ogre.HP = 1, wolf = { HP = 9, speed = 3 } }
    """)
    assert orders == {132_321: 1}


# Guarding an ally

GUARDS = """
    turn.rounds = 1
    traits.guard = {}
    fighters.guard = { weapon = [], HP = 50, traits = ["guard"] }
    weapons.fist.damage = 8
    matchup.b = ["ogre", { guard = 2 }]
"""


def guarded(text):
    return game(GUARDS).tweak(tomllib.loads(text))


def test_allies_react_after_the_target_and_in_listed_order():
    rules = guarded("""
        effects.duck = { on = "attacked", when = "speed == 1", set.taken.normal = "taken.normal - 2" }
        traits.guard.effects.cover.on = "ally_attacked"
        traits.guard.effects.cover.set = { HP = "HP - taken.all // 2", taken.normal = "taken.all - taken.all // 2" }
    """)
    fight = trepsim.fight_table(rules, 1).iloc[0]
    assert [50 - fight[f"{name}.HP"] for name in ("guard 1", "guard 2", "ogre")] == [3, 1, 2]


def test_a_guard_reads_and_sets_both_the_ally_and_the_attacker():
    rules = guarded("""
        fields.seen = 0
        matchup.b = ["ogre", "guard"]
        [traits.guard.effects.watch]
        on = "ally_attacked"
        set = { seen = "10 * attacker.speed + target.speed", target.seen = 5, attacker.seen = 7 }
    """)
    fight = trepsim.fight_table(rules, 1).iloc[0]
    assert (fight["guard.seen"], fight["ogre.seen"], fight["hero.seen"]) == (21, 5, 7)
    assert "guard reacts with watch. guard: seen 0 → 21. ogre: seen 0 → 5. hero: seen 0 → 7." in str(
        trepsim.replay(rules)
    )


def test_nobody_guards_against_a_friend_nor_guards_itself():
    rules = guarded("""
        fields.seen = 0
        effects.watch = { on = "ally_attacked", set.seen = 1 }
        weapons.salve = { at = "allies" }
        fighters.guard.weapon = "salve"
        matchup = { a = ["hero"], b = ["guard", "guard"] }
        fighters.hero.weapon = []
        measures.seen_any = "sum(b, seen)"
    """)
    assert trepsim.simulate(rules, 10).seen_any == 0
    assert trepsim.simulate(rules.tweak({"fighters.hero.weapon": "fist"}), 10).seen_any == 1


def test_an_ally_is_not_down_before_the_blow_lands():
    with pytest.raises(trepsim.RuleError, match="goes down only at the check"):
        guarded('effects.avenge = { on = "ally_attacked", when = "target.down", use = "fist" }')


# Critical dice

CRITICAL = """
    turn.rounds = 1
    define.spice = "1d4"
    attack = { rolls = { roll = 20, bonus = "1d4" }, hit = "roll >= 10", damage_dice = "2 if roll == 20 else 1" }
    measures.dealt = "sum(a, total.damage)"
"""


def mean_damage(changes):
    return trepsim.simulate(game(CRITICAL).tweak(changes), exact=True).dealt


@pytest.mark.parametrize(
    ("damage", "mean"),
    [
        ("2d8 + 4", 22),
        ("d4 + 1d6", 12),
        ("2d6ro<=2", 50 / 3),
        ("(speed)d4", 5),
        ("bonus + spice", 5),
        ("2d4kh1 + 2d4dl1", 6.25),
        ("count(2d4 > 2) + highest(1d4)", 3.5),
    ],
)
def test_damage_dice_multiplies_only_plain_terms(damage, mean):
    assert mean_damage({"weapons.fist.damage": damage}) == pytest.approx(mean)


def test_damage_dice_multiplies_an_effects_damage_but_not_its_hurt_nor_a_blast():
    stab = {"on": "attack", "damage": "1d6", "hurt.target.normal": "1d4"}
    changes = {"weapons.fist.damage": "1d2"} | {f"effects.stab.{key}": value for key, value in stab.items()}
    assert mean_damage(changes) == pytest.approx(3 + 7 + 2.5)
    assert mean_damage(changes | {"weapons.fist.hit": 1}) == pytest.approx(1.5 + 3.5 + 2.5)
    assert mean_damage(changes | {"attack.damage_dice": -1}) == pytest.approx(2.5)


def test_an_answer_says_when_there_are_no_dice_to_multiply():
    rules = game(CRITICAL).tweak({"weapons.fist.damage": "bonus + 2d4kh1"})
    assert "attack.damage_dice changes nothing here" in str(trepsim.simulate(rules, 10))
    assert not rules.tweak({"weapons.fist.damage": "bonus + 2d4"}).cautions


def test_a_sweep_over_hit_leaves_a_blasts_dice_alone():
    rules = game(CRITICAL).tweak({"weapons.fist": {"damage": "1d6", "hit": 1}})
    assert list(trepsim.sweep(rules, {"weapons.fist.hit": [1, 2]}, exact=True).dealt) == pytest.approx([3.5, 3.5])
    assert list(trepsim.sweep(rules, {"weapons.fist.hit": [1, "roll"]}, exact=True).dealt) == pytest.approx([3.5, 7])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("attack.damage_dice = 2", "only the weapons that roll to hit"),
        ('attack = { hit = "1d6 > 1", damage_dice = "1d2" }', "Roll them under attack.rolls"),
    ],
)
def test_damage_dice_that_could_not_work_is_refused(text, message):
    with pytest.raises(trepsim.RuleError, match=message):
        game(text)


# Shared numbers


def test_both_sides_fill_and_spend_a_shared_pool():
    fight = one_fight("""
        shared = { fear = "start_fear + 1", start_fear = 0 }
        effects.omen = { on = "hit", when = "speed == 2", set.fear = "fear + 1" }
        weapons.wail = { cost.fear = 2, damage = 10 }
        fighters.ogre.weapon = ["wail", "fist"]
        damage.types.normal.taken = "amount + fear"
        measures.left = "fear"
    """)
    assert fight["ogre.total.uses.wail"] == 2
    assert fight["left"] == fight["shared.fear"] == 0
    assert fight["hero.total.damage"] == 2 + 1 + 2


def test_a_shared_clock_lasts_through_encounters_and_has_no_floor():
    rules = game("""
        shared.rations = 1
        effects.eat = { on = "start", when = "speed == 2", set.rations = "rations - 1" }
        fighters.ogre.HP = 1
        matchup.then = [["ogre"], ["ogre"]]
        measures.left = "rations"
    """)
    assert trepsim.simulate(rules, 10).left == trepsim.simulate(rules, exact=True).left == -2


def test_a_fall_that_moves_a_shared_number_can_bring_others_down():
    fight = one_fight("""
        shared.rout = 0
        damage.down = "HP == 0 or (rout and speed == 1)"
        effects.panic = { on = "fall", set.rout = 1 }
        fighters.runt = { like = "ogre", HP = 1 }
        matchup.b = ["runt", "ogre"]
    """)
    assert (fight.winner, fight["ogre.total.attacks"]) == ("a", 0)


def test_a_replay_tells_what_becomes_of_a_shared_number():
    story = str(trepsim.replay(game('shared.fear = 1\nweapons.fist = { cost.fear = 1, set.fear = "fear + 2" }')))
    assert "fear is 1" in story
    assert "paying 1 fear" in story
    assert "Shared: fear 0 → 2." in story


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('fighters.hero.HP = "9 + fear"', "which only the fight reads"),
        ('rolls.luck = "fear"', "which only the fight reads"),
        ('shared.hope = "HP"', "belongs to a fighter"),
        ('shared = { fear = "hope", hope = "fear" }', "depend on each other"),
        ("fighters.hero.fear = 3", "set it in a start effect"),
        ("conditions.cowed.adds.fear = 1", "use an effect"),
        ('weapons.fist.damage = "target.fear"', "Write plain fear"),
        ("weapons.fist.set.target.fear = 1", "Write plain fear"),
        ("fields.fear = 0", "declared twice"),
    ],
)
def test_a_shared_number_is_no_fighters(text, message):
    with pytest.raises(trepsim.RuleError, match=message):
        game("shared.fear = 1").tweak(tomllib.loads(text))


# Sides


def test_a_sum_over_a_side_can_read_the_target():
    fight = one_fight("""
        fields.x = 0
        turn.target = "foes(abs(x - target.x) <= 1)"
        fighters = { near = { like = "ogre", x = 5 }, far = { like = "ogre", x = 6 } }
        matchup.b = ["ogre", "near", "far"]
    """)
    assert (fight["ogre.HP"], fight["near.HP"]) == (50, 47)


@examples(1 / 5)
@given(even_handed_documents())
def test_swapping_the_sides_swaps_the_result(document):
    matchup = document["matchup"]
    boost = matchup.get("boost", {"a": {}, "b": {}})
    swapped = {"a": matchup["b"], "b": matchup["a"], "boost": {"a": boost["b"], "b": boost["a"]}}
    rules = rules_of(document)
    try:
        result = trepsim.simulate(rules, exact=True)
        mirrored = trepsim.simulate(rules_of(document | {"matchup": swapped}), exact=True)
    except trepsim.TrepsimError as error:
        assume("too many states" not in str(error))
        raise
    assert result.wins_a == pytest.approx(mirrored.wins_b, abs=1e-7)
    assert result.wins_b == pytest.approx(mirrored.wins_a, abs=1e-7)
    assert result.mean_rounds == pytest.approx(mirrored.mean_rounds, abs=1e-6)


# A file's own names

NEW_WORDS = ["shared", "routine", "acts", "together", "damage_dice", "ally_attacked", "giver_turn", "giver_end"]
DECLARING = {
    "param": 'params.NAME = 3\nweapons.sword.damage = "1d8 + NAME"',
    "field": 'fields.NAME = 1\nfighters.knight.NAME = 2\nweapons.sword.damage = "1d8 + NAME"',
    "condition": 'conditions.NAME = { fades = "end", adds.aim = -2 }\nweapons.sword.set.target.NAME = 1',
    "weapon": 'weapons.NAME.damage = "1d12"\nfighters.knight.weapon = "NAME"',
    "type": "damage.types.NAME = {}\nweapons.sword.damage.NAME = 1",
    "fighter": 'fighters.NAME = { like = "knight", HP = 9 }\nmatchup.a = ["NAME"]\nmeasures.left = "sum(NAME, HP)"',
}


@pytest.mark.parametrize("declaring", DECLARING)
def test_a_name_that_a_file_declares_wins_over_a_new_word(declaring):
    def fights(name):
        rules = trepsim.loads('extends = "examples/starter"\n' + DECLARING[declaring].replace("NAME", name))
        rules = rules.tweak({name: 4}) if declaring == "param" else rules
        result = trepsim.simulate(rules, 200)
        return result.wins_a, result.mean_rounds

    assert {fights(word) for word in NEW_WORDS} == {fights("ours")}
