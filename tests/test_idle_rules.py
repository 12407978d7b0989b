"""A rule that provably does nothing is refused, and one that is merely switched off is not."""

import json
import math
import os
from pathlib import Path
from random import Random

import pytest
from conftest import CASES, ROOT

import trepsim
from trepsim import RuleError
from trepsim.rules.checks.idle.refuse import idle_rules
from trepsim.shipped import built_ins

FAULTS = ROOT / "tests" / "faults"
STARTER = 'extends = "examples/starter"\n'
BUDGET = "turn.budget.main = 1\nattack.cost.main = 1\n"
RIPOSTE = 'effects.riposte = { on = "attacked", when = "not hit", use = "sword" }\n'


def variant(lines):
    return trepsim.loads(STARTER + lines)


def mended(name, old, new):
    text = (FAULTS / f"{name}.toml").read_text()
    assert old in text
    return trepsim.loads(text.replace(old, new))


@pytest.mark.parametrize(
    ("name", "key", "advice"),
    [
        ("cleave", "traits.cleave.effects.again.when", "Write target.HP == 0"),
        ("negative-hp", "damage.dead", "a stat stops at 0"),
        ("too-dear", "weapons.maul.cost.ap", "never holds more than 2"),
        ("stun-turn", "conditions.stunned.fades", 'fades = "end"'),
        ("slow-budget", "weapons.sword.set.target.main", 'main = "1 - slowed"'),
        ("like-measure", "promises.safe.that", "write sum(veteran, …)"),
        ("vacuous-over", "promises.any_aim.over.fields.aim", "Vary fighters.knight.aim"),
    ],
)
def test_each_known_fault_is_refused_with_what_to_write(name, key, advice):
    with pytest.raises(RuleError) as refusal:
        trepsim.load(FAULTS / f"{name}.toml")
    assert refusal.value.key == key
    assert advice in refusal.value.problem
    assert refusal.value.file.endswith(f"{name}.toml")


def test_the_advice_makes_the_rules_work():
    cleave = trepsim.simulate(mended("cleave", "target.down", "target.HP == 0"), 20_000)
    assert cleave.win_a == pytest.approx(0.405, abs=4 * 0.0035)
    stun = mended("stun-turn", '"turn"', '"end"')
    slow = variant(
        BUDGET.replace("1", '"1 - slowed"', 1) + 'conditions.slowed.fades = "end"\nweapons.sword.set.target.slowed = 1'
    )
    assert trepsim.simulate(slow, 5_000).win_a == trepsim.simulate(stun, 5_000).win_a > 0.7
    saving = mended("too-dear", "ap = 2\nattack.cost.ap = 2", 'ap = "ap + 2"\nattack.cost.ap = 2')
    assert "maul" not in trepsim.simulate(saving, 1_000).unused.weapons


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("poison.delay = 3", "no stack lands again"),
        ('damage.types.poison = {}\npoison = { stacking = "plain", delay = 3 }', "no stack lands again"),
        ('poison.timer = "reset"', "no stack lands again"),
        ("exhaustion.pause = 2", "no exhaustion.limit"),
        ('damage.dead = "HP <= -start.HP"', "stops at 0"),
        ('damage.dead = "HP < -start.HP // 2 or round > 9"', "stops at 0"),
        ('params.gone = 10\ndamage.dead = "HP <= -gone"', "stops at 0"),
        ('define.gone = "0 > HP"\ndamage.down = "gone"', "stops at 0"),
        ('measures.overkill = "sum(a, HP < 0)"', "stops at 0"),
        ('effects.crit = { on = "attack", when = "hit and roll == 20", damage = 4 }', "roll is never above 12"),
        ('effects.fumble = { on = "miss", when = "roll == 1", hurt.normal = 4 }', "roll is never below 2"),
        ('effects.early = { on = "round", when = "round == 0", set.HP = 20 }', "round is never below 1"),
        ('effects.feast = { on = "hit", set.HP = "HP + 3 * target.dead" }', "Write target.HP == 0"),
        ('effects.last = { on = "wounded", when = "down", hurt.attacker.normal = 5 }', "Write HP == 0"),
        ('effects.save = { on = "fall", when = "down and 1d6 == 6", set.HP = 1 }', "about to go down"),
        ('effects.save = { on = "turn", when = "down and 1d6 == 6", set.HP = 1 }', "Add damage.dead"),
        (BUDGET + 'effects.parry = { on = "attacked", cost.main = 2, set.hit = 0 }', "nobody can pay"),
        (BUDGET + 'effects.haste = { on = "round", set.main = "main + 1" }', "filled again"),
        ('conditions.dazed = { fades = "turn", adds.aim = -2 }\nweapons.sword.set.target.dazed = 1', "turn begins"),
        ('conditions.dazed = { fades = "turn", acts = false }\nweapons.sword.set.target.dazed = 1', "turn begins"),
        ('conditions.braced = { fades = "end", adds.armour = 2 }\nweapons.sword.set.braced = 1', "turn ends"),
        ('params.luck = 0\npromises.p = { over.luck = "0..3", that = "a wins over 9%" }', "no formula mentions"),
        (
            'weapons.club.damage = 1\npromises.p = { over.weapons.club.damage = [1, 2], that = "a wins over 9%" }',
            "has the weapon club",
        ),
    ],
)
def test_their_relatives_are_refused(lines, problem):
    with pytest.raises(RuleError, match=problem):
        variant(lines)


@pytest.mark.parametrize(
    "lines",
    [
        'effects.crit = { on = "attack", when = 0, damage = 4 }',
        'params.crit = 13\neffects.crit = { on = "attack", when = "roll >= crit", damage = 4 }',
        'define.crit = 13\neffects.crit = { on = "attack", when = "roll >= crit", damage = 4 }',
        'weapons.sword.rolls.roll = "1d20"\neffects.crit = { on = "attack", when = "roll == 20", damage = 4 }',
        'damage.down = "HP < 0 or HP == 0"',
        'effects.venom = { on = "hit", when = "not target.down", hurt.target.normal = 1 }',
        'damage.dead = 0\nweapons.sword = { fallen = true, effects.gloat = { on = "hit", when = "target.down" } }',
        "params.ap = 1\nturn.budget.main = 'ap'\nattack.cost.main = 1\nweapons.sword.cost.main = 3",
        BUDGET + 'weapons.sword.cost.main = 2\ngrid."turn.budget.main" = [1, 2]',
        BUDGET + 'weapons.sword.cost.main = 2\neffects.haste = { on = "turn", set.main = "main + 1" }',
        BUDGET + 'weapons.sword.set.target.main = 0\neffects.parry = { on = "attacked", cost.main = 1, set.hit = 0 }',
        BUDGET + 'effects.jolt = { on = "attacked", set.attacker.main = 0 }',
        BUDGET + RIPOSTE + "weapons.sword.set.target.main = 0",
        'conditions.dazed = { fades = "turn", acts = false }\nweapons.sword.set.target.dazed = 2',
        'conditions.dazed = { fades = "turn", adds.armour = -2 }\nweapons.sword.set.target.dazed = 1',
        'conditions.dazed = { fades = "turn", adds.aim = -2 }\nweapons.sword.set.target.dazed = 1\n' + RIPOSTE,
        'poison.delay = 3\ndamage.types.poison = {}\ngrid."poison.stacking" = ["plain", "full"]',
        'promises.p = { over.fields.aim = "0..3", that = "a wins over 9%" }',
    ],
)
def test_a_rule_that_may_matter_is_accepted(lines):
    variant(lines)


def test_a_later_variant_or_tweak_may_switch_a_rule_off():
    maul = mended("too-dear", "turn.budget.ap = 2", "turn.budget.ap = 3")
    assert trepsim.simulate(maul.tweak({"turn.budget.ap": 2}), 500).unused.weapons == ("maul",)
    assert len(trepsim.sweep(maul, {"weapons.maul.cost.ap": [4, 3]}, 100)) == 2
    plain = trepsim.load("trep/poison/plain")
    assert trepsim.loads(plain.to_toml()) == plain
    assert len(trepsim.sweep(plain, {"poison.stacking": ["plain", "full"], "poison.delay": [1, 2]}, 100)) == 4


def test_a_tweak_that_writes_an_idle_rule_is_refused():
    with pytest.raises(RuleError, match="no stack"):
        trepsim.load("trep/poison/plain").tweak({"poison.delay": 2})
    with pytest.raises(RuleError, match="stops at 0"):
        trepsim.load("examples/srd-trolls").tweak({"damage.dead": "HP <= -10"})


KNIGHTLESS = """
params.knights = 1
fighters.veteran = { like = "knight", aim = 2 }
matchup.a = [{ knight = "knights" }, "veteran"]
measures = { knight_falls = "sum(knight, down) > 0", falls = "sum(knight, down) + sum(veteran, down)" }
promises.safe = { set.knights = 0, that = "knight_falls is under 1%" }
"""


def test_a_measure_of_nobody_has_no_value_and_keeps_no_promise(command, tmp_path):
    rules = variant(KNIGHTLESS)
    result = trepsim.simulate(rules.tweak(knights=0), 500)
    assert math.isnan(result.knight_falls)
    assert result.falls > 0
    assert "knight_falls: no value, since no knight fights." in result.lines()
    assert list(trepsim.sweep(rules, {"knights": [0, 1]}, 500).knight_falls.isna()) == [True, False]
    assert (
        str(trepsim.compare(rules, rules.tweak(knights=0), fights=500).changes[0].measures["knight_falls"])
        == "no value"
    )
    assert trepsim.tune(rules, {"knights": [0, 1]}, least=["knight_falls"]).best[0].settings == {"knights": 1}
    assert trepsim.check(rules).promises[-1].status == "broken"
    (file := tmp_path / "game.toml").write_text(STARTER + KNIGHTLESS)
    assert json.loads(command("fight", file, "--set", "knights=0", "--fights", 9, "--json")[1])["knight_falls"] is None
    assert json.loads(command("check", file, "--json")[1])[0]["promises"][-1]["value"] is None


def test_an_axis_that_turns_out_to_change_no_fight_is_not_held_at_all_its_settings():
    rules = variant('promises.p = { over.fields.aim = "0..2", over.lunge = [1, 2], that = "a wins over 9%" }')
    assert "at all 6 settings" in str(trepsim.check(rules))
    assert "But fields.aim changed no fight" in str(trepsim.check(rules.tweak({"fighters.knight.aim": 0})))


MOMENTS = {"start": "", "round": "", "turn": "", "end": "", "after_foe": "", "fall": "", "use": ""}
MOMENTS |= {"attack": "target.", "hit": "target.", "miss": "target.", "attacked": "attacker.", "wounded": "attacker."}
READERS = [
    'turn.actions = "1 + mark"',
    'attack.hit = "roll + 3 * mark >= 7"',
    'attack.hit = "roll + 3 * target.mark >= 7"',
    'attack.hit = "roll + foes(mark) >= 7"',
    'damage.types.normal.taken = "amount + 3 * target.mark"',
    'damage.types.normal.taken = "amount + 3 * attacker.mark"',
    'define.edge = "3 * mark"\nweapons.rapier.damage = "1d6 + target.edge"',
    *(f'effects.reader = {{ on = "{on}", when = "mark", set.HP = "HP + 1" }}' for on in MOMENTS),
]
EXTRAS = [
    "",
    "",
    RIPOSTE,
    'effects.opening = { on = "turn", when = "1d2 == 1", use = "sword" }',
    'effects.thorns = { on = "attacked", hurt.attacker.normal = 1 }',
    'weapons.prod = { at = "allies", want = "1d3 == 1", damage = 1 }\nfighters.knight.weapon = ["prod", "sword"]',
]


def test_what_is_refused_as_mistimed_changes_no_fight(monkeypatch):
    """A number is set at one moment and read at another, in games drawn at random."""
    monkeypatch.setattr("trepsim.rules.rules.refuse_idle_rules", lambda *_, **__: None)
    random = Random(1)
    refused = 0
    for _ in range(int(os.environ.get("EXAMPLES", 200))):
        on = random.choice(list(MOMENTS))
        key = random.choice(["", MOMENTS[on]]) + "mark"
        kind = random.choice(
            ['conditions.mark.fades = "turn"', 'conditions.mark.fades = "end"', "turn.budget.mark = 0"]
        )
        giver = f'effects.giver = {{ on = "{on}", when = "1d2 == 1", set.{key} = 1 }}'
        sides = random.choice(["", "matchup = { a = [{ knight = 2 }], b = [{ duellist = 2 }] }"])
        reader = random.choice(READERS)
        lines = [kind, giver, sides, reader, random.choice(EXTRAS), "turn.actions = 1" * ("turn.actions" not in reader)]
        rules = variant("\n".join(lines))
        if any(idle_rules(rules)):
            refused += 1
            never = rules.tweak({"effects.giver.when": 0})
            assert trepsim.compare(rules, never, fights=200).changes[0].altered == 0, lines
    assert refused >= 10


# These wait for a player's choice, which the script doesn't make.
UNSCRIPTED = {"three-actions": ("taunt", "raise"), "rests": ("breather",)}


@pytest.mark.parametrize(
    "source", [*built_ins(), *(str(path.relative_to(ROOT)) for path in sorted(CASES.glob("*.toml")))]
)
def test_every_shipped_rule_comes_into_play(source):
    unused = trepsim.simulate(built_ins().get(source, ROOT / source), 1_000).unused
    unscripted = UNSCRIPTED.get(Path(source).stem, ())
    assert unused.weapons == unscripted
    assert unscripted or not unused
