"""Fifth-edition monsters as tables. These stat blocks are our own, in the shape of the 5e-bits database."""

import csv
import json

import pytest

import trepsim

AIM = "Melee Weapon Attack: +7 to hit, reach 5 ft., one target. Hit: "
SAVE = "saving throw, taking 21 (6d6) {} damage on a failed save, or half as much damage on a successful one."
STEPS = [{"action_name": "Bite", "count": 1}, {"action_name": "Claws", "count": 2}]
DRAKE = {
    "name": "Cinder Drake",
    "armor_class": [{"type": "natural", "value": 16}],
    "hit_points": 90,
    "dexterity": 9,
    "constitution": 18,
    "proficiencies": [{"value": 3, "proficiency": {"name": "Saving Throw: DEX"}}],
    "damage_immunities": ["fire"],
    "damage_resistances": ["bludgeoning, piercing, and slashing from nonmagical weapons"],
    "challenge_rating": 5,
    "special_abilities": [{"name": "Keen Smell"}, {"name": "Pack Tactics"}],
    "actions": [
        {"name": "Multiattack", "desc": "It bites once and makes two claw attacks.", "actions": STEPS},
        {"name": "Bite", "desc": f"{AIM}9 (1d10 + 4) piercing damage plus 3 (1d6) fire damage."},
        {"name": "Claw", "desc": f"{AIM}7 (1d6 + 4) slashing damage."},
        {"name": "Tail", "desc": f"{AIM}8 (1d8 + 4) bludgeoning damage."},
        {
            "name": "Embers",
            "desc": f"It coughs embers. Each creature in that area must make a DC 14 Dexterity {SAVE.format('fire')}",
            "usage": {"type": "recharge on roll", "min_value": 5},
        },
    ],
}
ADDER = {
    "name": "=Adder, Crowned",
    "armor_class": 12,
    "hit_points": 9,
    "special_abilities": [{"name": "Spellcasting"}],
    "reactions": [{"name": "Recoil"}],
    "actions": [
        {
            "name": "Bite",
            "desc": f"{AIM}1 piercing damage, and the target must make a DC 11 Constitution {SAVE.format('poison')}",
        },
        {"name": "Coil", "desc": f"{AIM}9 (1d4) bludgeoning damage, and the target is grappled."},
        {"name": "Hiss", "desc": "Its foes are frightened."},
    ],
}
MOSS = {"name": "Moss", "armor_class": 5, "hit_points": 3}


def converted(folder, monsters=(DRAKE, ADDER, MOSS)):
    (folder / "monsters.json").write_text(json.dumps(monsters))
    return trepsim.convert(folder / "monsters.json", folder / "out")


@pytest.fixture(scope="module")
def conversion(tmp_path_factory):
    return converted(tmp_path_factory.mktemp("convert"))


@pytest.fixture(scope="module")
def rules(conversion):
    return trepsim.load(conversion.rules)


def test_a_monsters_numbers_and_routine(rules):
    drake = rules.written("fighters.Cinder Drake")
    assert (drake["AC"], drake["HP"], drake["DEX"], drake["dex_save"], drake["con_save"]) == (16, 90, -1, 3, 4)
    assert set(drake["traits"]) == {"immune_to_fire", "resists_mundane", "pack_tactics", "recharges"}
    assert drake["weapon"] == ["Cinder Drake's Embers", "Cinder Drake's routine"]
    assert [part.split()[-1] for part in rules.weapons["Cinder Drake's routine"].routine] == ["Bite", "Claw", "Claw"]
    assert rules.written("weapons.Cinder Drake's Bite.damage") == {"piercing": "1d10 + 4", "fire": "1d6"}
    assert rules.fighters["Moss"].weapon == ()


def test_nothing_is_dropped_silently(conversion, rules):
    lost = ["Spellcasting", "Hiss", "the further effect of Coil (grappled)", "Recoil (a reaction)"]
    assert conversion.left_out == {"Cinder Drake": [], "=Adder, Crowned": lost, "Moss": []}
    assert conversion.slips == {"=Adder, Crowned": ["Coil gives 9 for 1d4, and the dice are used"]}
    assert "Converted 3 monsters, of which 2 came across whole." in str(conversion)
    assert "; ".join(lost) in str(trepsim.simulate(rules.tweak({"matchup.b": ["=Adder, Crowned"]}), 100))
    drake, adder, _ = csv.DictReader((conversion.rules.parent / "monsters.csv").open(encoding="utf-8-sig"))
    assert drake["no part in these fights"] == "Keen Smell"
    assert adder["Monster"] == "'=Adder, Crowned"  # which a spreadsheet won't run


def dealt(rules, attacker, victim, **changes):
    """The mean damage of one round, in which only the attacker acts, and its standard error."""
    fight = {"matchup.a": [attacker], "matchup.b": ["post"], "turn.rounds": 1, "difficulty": False}
    post = {"like": victim, "weapon": [], "HP": 500, "AC": 0}
    result = trepsim.simulate(
        rules.tweak(fight | {"fighters.post": post, "measures.dealt": "sum(a, total.damage)"} | changes), 20_000
    )
    return result.dealt, (result.dealt_high - result.dealt) / 2


@pytest.mark.parametrize(
    ("attacker", "victim", "changes", "mean"),
    [
        ("Cinder Drake", "Moss", {}, 0.65 * 21 + 0.35 * 10.25),  # a save on 14 or more, and half is rounded down
        ("Cinder Drake", "Cinder Drake", {}, 0),
        ("=Adder, Crowned", "Moss", {}, 0.95 * (1 + 0.5 * 21 + 0.5 * 10.25)),  # and no critical poison
        ("wizard", "Cinder Drake", {}, 0),
        ("cleric", "Cinder Drake", {"fighters.cleric.slots": 0}, 0.9 * 2.5 + 0.05 * 4.25),
        ("cleric", "Cinder Drake", {"fighters.cleric.slots": 0, "enchanted": 1}, 0.9 * 5.5 + 0.05 * 9),
    ],
)
def test_saves_and_resistances_do_what_they_say(rules, attacker, victim, changes, mean):
    found, error = dealt(rules, attacker, victim, **changes)
    assert found == pytest.approx(mean, abs=4 * error)


def test_a_breath_comes_back_a_third_of_the_time(rules):
    changes = {"turn.rounds": 2, "fighters.Cinder Drake.HP": 999, "matchup.b": ["Cinder Drake"]}
    changes |= {"matchup.a": ["fighter"], "fighters.fighter.HP": 999}
    blows = trepsim.simulate(rules.tweak(changes | {"measures.blows": "sum(b, total.attacks)"}), 20_000)
    assert blows.blows == pytest.approx(1 + 1 / 3 + 3 * 2 / 3, abs=2 * (blows.blows_high - blows.blows))


def test_a_replay_tells_only_the_damage_that_a_weapon_deals(rules):
    told = str(trepsim.replay(rules.tweak({"matchup.b": "Moss", "fighters.Moss.HP": 99})))
    assert "piercing damage to Moss" in told
    assert " 0 gets through" not in told


def test_the_command_overwrites_nothing(command, tmp_path):
    (file := tmp_path / "one.json").write_text(json.dumps(MOSS))
    assert json.loads(command("convert", file, "--to", tmp_path, "--json")[1])["whole"] == ["Moss"]
    (tmp_path / "attacks.csv").write_text("edited")
    status, _, errors = command("convert", file, "--to", tmp_path)
    assert status == 2
    assert "is there already" in errors
    assert (tmp_path / "attacks.csv").read_text() == "edited"


@pytest.mark.parametrize(
    ("monsters", "said"),
    [
        ([], "expected 1 to 2,000 monsters"),
        ([MOSS, "imp"], "monster 2: expected a monster in curly brackets"),
        ([MOSS | {"hit_points": "lots"}], r"monster 1 \(Moss\): hit_points"),
        ({"results": [MOSS]}, "name: field required.*5e-bits"),
        ([MOSS, MOSS | {"name": "moss"}], "two monsters are called 'moss'"),
    ],
)
def test_a_file_of_another_shape(tmp_path, monsters, said):
    with pytest.raises(trepsim.RuleError, match=said):
        converted(tmp_path, monsters)
    assert not (tmp_path / "out").exists()
