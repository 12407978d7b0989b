"""Budgets, traits, conditions, reactions, dying and measures: known answers, and the mistakes that are refused."""

import math
import re
from functools import cache

import pytest
from conftest import case

import trepsim

FIGHTS = 200_000
ERRORS = 3.5  # standard errors, for some fifty comparisons
TROLLS = {"a_death": "0.2748", "falls": "2.298", "slots_spent": "3.102", "fireballs": "0.823", "rogue_wounds": "53.02"}
DRAGON = {"a_death": "0.3094", "falls": "2.809", "rogue_wounds": "46.64"}
# From two independent interpreters: win_a, two standard errors of it, and other figures as far as they are known.
KNOWN = [
    ("srd-trolls", {}, 0.7446, 0.0004, {"rounds": "5.556", **TROLLS}),
    (
        "srd-trolls",
        {"fighters.troll.target": "-target.HP"},
        0.3177,
        0.0007,
        {"rounds": "6.544", "a_death": "0.7036", "falls": "6.100"},
    ),
    ("srd-dragon", {}, 0.7446, 0.0005, {"rounds": "5.034", **DRAGON}),
    ("srd-dragon", {"legendary_actions": 3, "zombies": 0}, 0.5886, 0.0005, {"rounds": "4.410", "a_death": "0.4440"}),
    ("three-actions", {}, 0.5144, 0.0007, {"rounds": "2.077"}),
    ("three-actions", {"strikes": 2, "taunts": 1}, 0.5791, 0.0007, {"rounds": "2.357"}),
    ("fight-back", {}, 0.5118, 0.0007, {"rounds": "3.499", "counters": "1.989"}),
    ("volleys", {}, 0.7593, 0.0011, {"rounds": "6.555", "draws": "0.0062", "survivors": "8.56"}),
    ("volleys", {"red": 12, "blue": 10}, 0.2922, 0.0007, {"rounds": "5.653", "draws": "0.0158", "survivors": "4.060"}),
    ("pig", {}, 0.5344, 0.0007, {"rounds": "10.20"}),
]


@pytest.mark.parametrize(("name", "settings", "win_a", "two_errors", "figures"), KNOWN)
def test_sampled_fights(name, settings, win_a, two_errors, figures):
    table = trepsim.fight_table(case(name, settings), FIGHTS // (4 if name == "volleys" else 1))
    table = table.assign(win_a=table.winner == "a", draws=table.winner == "draw")
    both = math.hypot(1, two_errors / 2 / table.win_a.sem())  # their error is in proportion to ours
    for figure, written in {"win_a": f"{win_a:.4f}", **figures}.items():
        rounding = 0.5 * 10 ** -len(written.partition(".")[2])
        assert abs(table[figure].mean() - float(written)) < ERRORS * both * table[figure].sem() + rounding, figure


def test_death_saves_exactly():
    result = trepsim.simulate(case("death-saves"), exact=True)
    assert (result["dies"], result["wakes"]) == (pytest.approx(0.404875, abs=1e-9), pytest.approx(0.181375, abs=1e-9))
    assert result.mean_rounds == pytest.approx(6)


def test_each_target_of_one_action_sets_off_its_own_dice():
    rules = case("one-die-twice")
    sampled = trepsim.simulate(rules, FIGHTS).wins_b / FIGHTS
    assert trepsim.simulate(rules, exact=True).wins_b == pytest.approx(0.25)
    assert abs(sampled - 0.25) < ERRORS * math.sqrt(0.25 * 0.75 / FIGHTS)


def starting(rules, boost):
    before, after = (trepsim.fight_table(r, 200) for r in (rules, rules.tweak({"matchup.boost.a": boost})))
    columns = {stat: f"{rules.matchup.a[0]}.start.{stat}" for stat in rules.stats}
    return {stat: set(after[column] - before[column]) for stat, column in columns.items()}


def test_a_boost_passes_to_a_stat_that_is_worked_out_from_it():
    rules = case("stat-feeds-stat")
    assert starting(rules, {"CON": 1}) == {"HP": {2}, "CON": {1}}
    eight = trepsim.simulate(rules.tweak({"fighters.knight.CON": 8}), exact=True).win_a
    (price,) = trepsim.worth(rules, ["CON"], exact=True).prices
    assert price.win_a == pytest.approx(eight - trepsim.simulate(rules, exact=True).win_a)
    assert price.win_a == pytest.approx(0.095, abs=0.001)


@pytest.mark.parametrize(
    "sheet", [{}, {"DEX": "2d6", "END": "14 - DEX"}, {"END": "worst if DEX == middle else middle"}]
)
def test_a_boost_never_comes_out_of_a_stat_that_shares_its_points(sheet):
    rules = trepsim.load("trep").tweak({"fighters.str": sheet} if sheet else None)
    assert starting(rules, {"DEX": 1}) == {"STR": {0}, "DEX": {1}, "END": {0}}


NEW_WORDS = ["dead", "down", "hit", "like", "traits", "pauses", "a_won", "sum", "total", "highest", "matches", "a"]


@pytest.mark.parametrize("word", NEW_WORDS)
@pytest.mark.parametrize("old", ["HP", "armour", "margin", "lunge"])  # a stat, a field, a roll and a param
def test_a_name_that_a_file_declares_wins_over_a_new_word(word, old):
    effect = {"on": "hit", "when": "margin > lunge", "set": {"armour": "1 - armour", "target.HP": "target.HP - 1"}}
    changes = {"effects.x": effect, "attack.rolls.margin": "roll - 8", "about": False, "grid": False}
    rules = trepsim.load("examples/starter").tweak(changes)
    renamed = trepsim.loads(re.sub(rf"\b{old}\b", word, rules.to_toml()))
    ours, theirs = (trepsim.fight_table(each, 50).to_numpy().tolist() for each in (rules, renamed))
    assert ours == theirs


def test_a_damage_type_called_all_is_that_type_alone():
    blade = {"damage": {"normal": 2, "all": 1}, "hit": 1, "set": {"aim": "taken.all"}}
    rules = trepsim.load("examples/starter").tweak({"damage.types.all": {}, "weapons.sword": blade})
    assert set(trepsim.fight_table(rules, 20)["knight.aim"]) == {1}


HEAL = {"at": "allies", "hit": 1, "set": {"target.HP": 5}, "cost": {"bonus": 1}}


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"weapons.mace.cost.slots": 1}, r"weapons.mace: this costs nothing from turn.budget.*cost.main = 0"),
        ({"traits.uncanny_dodge.effects.dodge.set.reaction": 1}, "sets reaction, which would undo paying it"),
        ({"weapons.mace.set.AC": 1}, "'AC' can't be set or paid, since the condition shielded adds to it"),
        ({"weapons.mace.cost": {"main": 1, "aim": 1}}, "'aim' can't be set or paid"),
        ({"weapons.mace.cost.main": "1d2"}, "a cost has no dice"),
        ({"damage.dead": "1d6 > 3"}, "rolled again at every check"),
        ({"damage.down": "HP + aim < 0"}, "conditions.blessed.adds.aim: as used in damage.down: dice here"),
        ({"conditions.burnt.adds.DEX": "-DEX"}, "Write start.DEX"),
        ({"conditions.burnt.adds.DEX": "target.HP"}, "there is no target"),
        ({"conditions.burnt.adds.HP": 1}, "a condition adds to fields"),
        ({"conditions.burnt.adds.main": -1}, "Let turn.budget.main read a field"),
        ({"fighters.rogue.main": 2}, "Let turn.budget.main read a field"),
        ({"fighters.rogue.blessed": 1}, "a condition starts at 0"),
        ({"fighters.rogue.traits": ["heroe"]}, "Did you mean 'hero'"),
        ({"weapons.mace.set.hero": 1}, "a trait, which never changes"),
        ({"fighters.rogue.like": "wizzard"}, "Did you mean 'wizard'"),
        ({"fighters.rogue.like": "wizard", "fighters.wizard.like": "rogue"}, "like each other: rogue → wizard → rogue"),
        ({"goblins": -1}, "matchup.b: a head count is 0 or more"),
        ({"goblins": 49}, "matchup.b: .*at most 50"),
        ({"goblins": 0, "trolls": 0}, "matchup.b: .*has nobody"),
        ({"matchup.b": [{"goblin": "1d6"}]}, "a head count has no dice"),
        ({"matchup.b": [{"goblin": "HP"}]}, "a formula of params"),
        ({"matchup.b": ["troll", {"gobbin": 0}]}, "Did you mean 'goblin'"),
        ({"weapons.mace.effects.x.on": "attacked"}, "a weapon's own effect runs on one of use, attack, hit, miss"),
        (
            {"effects.x": {"on": "attacked", "set": {"target.HP": 0}}},
            "no target in a 'attacked' effect. Write attacker.HP",
        ),
        ({"effects.x": {"on": "wounded", "when": "target.HP"}}, "there is no target"),
        ({"effects.x": {"on": "wounded", "when": "roll > 3"}}, "'roll' is rolled for an attack, and is not in sight"),
        ({"effects.x": {"on": "attacked", "when": "blast"}}, "'blast' is rolled for an attack, and is not in sight"),
        (
            {"effects.x": {"on": "hit", "set": {"hit": 0}}},
            "only attack, attacked and ally_attacked effects can set hit",
        ),
        (
            {"effects.x": {"on": "wounded", "set": {"taken.fire": 0}}},
            "only attacked and ally_attacked effects can set taken.fire",
        ),
        ({"effects.x": {"on": "hit", "damage": 1}}, "only attack effects can add damage"),
        ({"effects.x": {"on": "fall", "use": "maec"}}, "Did you mean 'mace'"),
        ({"measures.x": "1d6"}, "a measure has no dice"),
        ({"measures.x": "HP"}, r"Write sum\(a, HP\)"),
        ({"measures.x": "sum(wizzard, HP)"}, "Did you mean 'wizard'"),
        ({"measures.x": "sum(a, total.uses.firebal)"}, "Did you mean 'fireball'"),
        ({"weapons.mace.when": "sum(a, HP)"}, r"sum\(\) belongs in \[measures\]"),
        ({"weapons.mace.damage": "2d6r<=2"}, "2d6ro<=2 to reroll once, or 2d6rr<=2"),
        ({"weapons.mace.damage": "2d6rr<=6"}, "rerolled whatever it shows"),
        ({"weapons.mace.damage": "1d(attacks)rr1"}, "rerolled whatever it shows"),
        ({"weapons.mace.damage": "highest(score)"}, "attack.rolls.score: .*must be just dice"),
        ({"weapons.mace.damage": "matches(HP)"}, "takes dice or a roll"),
        ({"weapons.cure": HEAL | {"when": "target.down"}}, "can never reach anyone.*Add fallen = true"),
        ({"weapons.cure": HEAL | {"want": "slots and target.HP == 0"}}, "can never reach anyone"),
        ({"weapons.cure": HEAL | {"when": "target.HP < 1"}}, "can never reach anyone"),
    ],
)
def test_a_mistake_gets_one_clear_message(changes, said):
    with pytest.raises(trepsim.RuleError, match=said):
        trepsim.simulate(case("srd-trolls", changes), 10)


def test_a_heal_for_the_fallen_needs_somebody_to_lie_fallen():
    revive = {"at": "allies", "fallen": True, "when": "not target.HP", "set": {"target.HP": 5}}
    with pytest.raises(trepsim.RuleError, match=r"can never reach anyone.*Add damage.dead"):
        trepsim.load("examples/starter").tweak({"weapons.revive": revive})


def test_head_counts_and_likenesses_are_short_for_writing_it_out():
    short = case(
        "srd-trolls",
        {
            "define.band": "2 * trolls - 1",
            "matchup.b": [{"troll": 1, "imp": "band"}],
            "fighters.imp": {"like": "goblin", "AC": 9},
        },
    )
    imp = short.written("fighters.goblin") | {"AC": 9}
    long = case("srd-trolls", {"fighters.imp": imp, "matchup.b": ["troll", "imp", "imp", "imp"]})
    assert trepsim.fight_table(short, 50).equals(trepsim.fight_table(long, 50))


def test_a_sweep_over_a_head_count_changes_who_fights():
    rules = case("fight-back")
    for row in trepsim.sweep(rules, {"cultists": [1, 2, 4]}, 500).itertuples():
        assert row.wins_a == trepsim.simulate(rules.tweak(cultists=row.cultists), 500).wins_a


@cache
def stories(name):
    return "\n".join(line for fight in range(12) for line in trepsim.replay(case(name), fight).story)


def test_a_blow_that_is_turned_aside_leaves_no_damage_dice_for_a_later_line():
    after_wards = re.findall(r"a miss after all.*\n(.*)", stories("srd-trolls"))
    assert after_wards
    assert [line for line in after_wards if "for damage" in line] == []


@pytest.mark.parametrize(
    "said",
    [
        r"wizard reacts with ward, paying 1 reaction and 1 slots: it is a miss after all\. wizard gains shielded\.",
        r"wizard's shielded fades\.",
        r"rogue reacts with dodge, paying 1 reaction: \d+ normal damage is taken",
        r"rogue's effect stab runs, paying 1 sneaks: it adds \d+ normal damage",
        r"cleric uses healing_word on \w+, paying 1 bonus and 1 slots\.\n.*HP 0 → \d\.\n  \w+ stands up",
        r"dragon uses tail on \w+ as a free action: a (hit|miss)",
        r"  \w+ falls\.",
        r"  \w+ dies\.",
    ],
)
def test_a_replay_speaks_the_games_words(said):
    assert re.search(said, stories("srd-dragon"))


def test_only_a_blow_is_called_a_hit():
    assert not re.search("(healing_word|bless|second_wind|action_surge).*a hit", stories("srd-dragon"))
    assert "uses second_wind, paying" in stories("srd-dragon")
