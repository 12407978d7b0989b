"""The shipped games say what they claim to, and a designer's variants of them keep their meaning."""

import pytest
from conftest import case

import trepsim

CREDIT = (
    "This work includes material taken from the System Reference Document 5.1 (“SRD 5.1”) by Wizards of the Coast LLC "
    "and available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the "
    "Creative Commons Attribution 4.0 International License available at "
    "https://creativecommons.org/licenses/by/4.0/legalcode."
)


def is_the_same(one, other):
    return trepsim.compare(one, other, fights=1_000).changes[0].altered == 0


@pytest.mark.parametrize("name", ["srd-trolls", "srd-dragon"])
def test_the_srds_rules_carry_its_credit(name):
    assert CREDIT in trepsim.load(f"examples/{name}").description


@pytest.mark.parametrize(
    ("example", "settings", "checked"),
    [
        ("srd-trolls", {}, "srd-trolls"),
        ("srd-dragon", {}, "srd-dragon"),
        ("three-actions", {}, "three-actions"),
        ("percentile", {}, "fight-back"),
        ("ritual", {}, "ritual"),
        ("mass-battle", {"breaks_at": 0}, "volleys"),
    ],
)
def test_an_example_fights_as_its_checked_case_does(example, settings, checked):
    assert is_the_same(trepsim.load(f"examples/{example}").tweak(settings), case(checked))


def test_an_archer_with_room_is_never_caught_by_a_slow_brute():
    rules = trepsim.load("examples/kiting").tweak(room=1_000)
    assert trepsim.simulate(rules.tweak(brute_speed=2), 1_000).untouched == 1
    assert trepsim.simulate(rules, 1_000).untouched < 0.5


# A budget, a trait, a fading `prone` or `like` in the base would refuse these, or change what they mean.
@pytest.mark.parametrize(
    ("base", "changes", "same"),
    [
        ("monitors", {"fighters.monitor.evades": 1}, {"turn.actions": "Finesse > 0", "define.evading": 1}),
        ("monitors", {"fighters.guard.armour": 5, "matchup.b": "gunner"}, {"matchup.b": "gunner"}),
        ("trep/variants/prone", {"effects.get_up": {"on": "turn", "set": {"prone": "prone - 1"}}}, {}),
        ("trep/variants/fire", {"fighters.str.flammable": 0}, {"define.threshold": "END"}),
    ],
)
def test_a_variant_of_a_released_game_keeps_its_meaning(base, changes, same):
    rules = trepsim.load(base)
    assert is_the_same(rules.tweak(changes), rules.tweak(same))


@pytest.mark.parametrize(
    ("base", "changes", "message"),
    [
        ("prone", {"fighters.dex.prone": 2}, "set it in a start effect"),
        ("prone", {"fields.prone": 2}, "declared twice"),
        ("fire", {"fields.burns_at": 5}, "Did you mean 'burns_in'"),
        ("fire", {"fields.cools_at": 5}, "Did you mean 'cools_in'"),
        ("fire", {"fighters.str.burns_at": 5}, "burns_at"),
        ("fire", {"effects.blaze.when": "round == burns_at"}, "burns_at"),
        ("fire", {"effects.warm.set.target.cools_at": "round + 5"}, "cools_at"),
    ],
)
def test_a_variant_that_takes_a_condition_for_a_field_is_refused(base, changes, message):
    with pytest.raises(trepsim.RuleError, match=message):
        trepsim.load(f"trep/variants/{base}").tweak(changes)


@pytest.mark.parametrize(
    "changes", [{"evasion": 0}, {"evasion": 2, "fighters.brawler.evades": 1, "matchup.a": "brawler"}]
)
def test_monitors_fights_the_same_with_a_budget(changes):
    assert is_the_same(trepsim.load("monitors").tweak(changes), trepsim.load("monitors/budget").tweak(changes))


def test_a_variant_of_monitors_can_have_more_actions():
    rules = trepsim.load("monitors").tweak({"turn.actions": 3, "turn.rounds": 1, "fighters.monitor.Wits": 99})
    rules = rules.tweak({"measures.shots": "sum(a, total.attacks)"})
    assert trepsim.simulate(rules, 100).shots == 3


def story(changes):
    rules = trepsim.load("examples/starter").tweak({"turn.initiative": "aim", "turn.rounds": 2} | changes)
    return [line for line in trepsim.replay(rules).story if "enters" not in line and "initiative" not in line]


def test_a_replay_tells_a_lost_turn():
    stunning = {"on": "round", "when": "round == 1 and aim", "set": {"stunned": 1}}
    told = story({"conditions.stunned.fades": "end", "turn.actions": "not stunned", "effects.stun": stunning})
    assert told[:4] == [
        "Round 1",
        "  duellist's effect stun runs. duellist gains stunned.",
        "  duellist takes no action.",
        "  duellist's stunned fades.",
    ]
    assert sum("no action" in line for line in told) == 1


def test_a_replay_says_what_each_die_is_for_once():
    soak = {"on": "attacked", "set": {"taken.normal": "taken.normal - 1d4"}}
    told = "\n".join(story({"attack.rolls.roll": "2d6 if HP else 0", "attack.hit": "roll", "effects.soak": soak}))
    assert "for soak]" in told
    assert "for roll]" in told
    assert "roll is" not in told
