"""Files that would load and mean something else than they say, and messages that must name the cause."""

import json
import shutil

import pytest
from conftest import ROOT

import trepsim

FAULTS = ROOT / "tests" / "faults"


def starter(text):
    return trepsim.loads(f'extends = "examples/starter"\n{text}')


def test_a_define_with_dice_is_not_one_roll():
    with pytest.raises(trepsim.RuleError, match=r'write attack\.rolls\.throw = "1d20"'):
        trepsim.load(FAULTS / "define-dice.toml")
    mended = (FAULTS / "define-dice.toml").read_text().replace("define.", "attack.rolls.")
    assert trepsim.simulate(trepsim.loads(mended), exact=True).win_a == pytest.approx(0.652, abs=0.001)


@pytest.mark.parametrize(
    ("text", "home"),
    [
        ('attack.hit = "throw >= 11"\nweapons.sword.damage = "throw - 10"', "attack.rolls"),
        ('define.crit = "throw == 20"\nattack.hit = "crit or throw >= 11"', "attack.rolls"),
        ('attack.hit = "throw > 9"\neffects.crit = { on = "hit", when = "throw == 20", set.HP = 20 }', "attack.rolls"),
        ('weapons.sword.damage = "throw if throw > 2 else 3"', "attack.rolls"),
        ('effects.save = { on = "fall", when = "throw >= 10", set.HP = "throw - 9" }', "effects.save.rolls"),
    ],
)
def test_other_ways_to_read_one_define_twice(text, home):
    with pytest.raises(trepsim.RuleError, match=f"write {home}.throw"):
        starter(f'define.throw = "1d20"\n{text}')


@pytest.mark.parametrize(
    "text",
    [
        'attack.hit = "max(throw, throw) >= 11"',
        'attack.hit = "throw > 3 and target.throw < 15"',
        'attack.hit = "throw >= 9 if aim else throw >= 11"',
        'weapons.sword.damage = "throw + (throw if roll == 12 else 0)"',
        'attack = { rolls.second = "throw", hit = "throw > 5 and second > 5" }',
        'define.passes = "throw <= 12"\nweapons.sword.damage = "passes + passes"',
        'attack.hit = "throw > 9"\neffects.save = { on = "fall", when = "throw == 20", set.HP = 1 }',
    ],
)
def test_a_define_that_is_meant_to_be_rolled_again(text):
    assert "throw" in starter(f'define.throw = "1d20"\n{text}').define


def test_a_field_does_not_follow_a_condition():
    with pytest.raises(trepsim.RuleError, match=r'define\.AC = "7 \+ DEX"'):
        trepsim.load(FAULTS / "derived-field.toml")
    text = (FAULTS / "derived-field.toml").read_text()
    for mended in (
        text.replace(', AC = "7 + DEX" }', ' }\ndefine.AC = "7 + DEX"'),
        f"{text}conditions.slowed.adds.AC = -3",
    ):
        assert trepsim.simulate(trepsim.loads(mended), exact=True).win_a == pytest.approx(0.740, abs=0.001)


def test_a_field_does_not_follow_an_effect():
    rust = 'weapons.rapier.set.target.armour = "target.armour - 1"\n'
    with pytest.raises(trepsim.RuleError, match=r"this changes armour, but fighters\.knight\.aim"):
        starter(f'{rust}fighters.knight.aim = "2 - armour"')
    assert "was" in starter(f'{rust}fields.was = "armour"\nattack.hit = "roll >= 7 + was - armour"').fields


def test_an_order_with_no_spread_is_told_to_choose():
    rules = trepsim.load(FAULTS / "temp-hp-order.toml")
    assert 'To empty temp first, write damage.spread = "ordered"' in str(trepsim.simulate(rules, 10))
    for spread in ("ordered", "highest"):
        assert not rules.tweak({"damage.spread": spread}).cautions


def clashing(folder, old, new, more=""):
    shutil.copy(FAULTS / "name-clash.toml", folder)
    (folder / "name-clash.csv").write_text((FAULTS / "name-clash.csv").read_text().replace(old, new))
    game = folder / "name-clash.toml"
    game.write_text(more + game.read_text())
    return trepsim.load(game)


def test_somebody_elses_bestiary_leaves_our_fighters_alone():
    rules = trepsim.load(FAULTS / "name-clash.toml")
    assert rules.written("fighters.mage") == trepsim.load("examples/d20").written("fighters.mage")
    assert rules.written("fighters.Mage.HP") == 40
    no_crits = rules.tweak({"weapons.Marsh brute.damage": "(1 + 1)d8 + 4"})  # as the figure was found
    assert trepsim.simulate(no_crits, 20_000).win_a == pytest.approx(0.336, abs=4 * 0.0034)


def test_a_row_with_a_fighters_very_name(tmp_path):
    with pytest.raises(trepsim.RuleError, match=r"row 3: 'mage' is both this row and .*fighters\.mage in examples/d20"):
        clashing(tmp_path, "Mage", "mage")
    rules = clashing(tmp_path, "Mage", "wight")
    assert rules.written("fighters.wight.weapon") == "grave_touch"
    with pytest.raises(trepsim.RuleError, match="'wight' is both"):
        rules.tweak({"matchup.b": ["wight"]})


def test_keys_beside_a_bestiary_still_change_its_rows(tmp_path):
    rules = clashing(tmp_path, "", "", 'fighters."Marsh brute".HP = 70\n')
    assert rules.written("fighters.Marsh brute") == {"AC": 11, "HP": 70, "bonus": 6, "weapon": ["Marsh brute"]}


def test_somebody_elses_armoury_leaves_our_weapons_alone(tmp_path):
    (tmp_path / "arms.csv").write_text("Item,Hurts\nSword,3d12\n")
    file = json.dumps(str(tmp_path / "arms.csv"))
    table = f'[tables.weapons]\nfile = {file}\ncolumns = {{ name = "Item", damage = "Hurts" }}'
    assert starter(table).written("weapons.sword.damage") == "1d8"


@pytest.mark.parametrize(("name", "said"), [("foes.json", "JSON"), ("foes.txt", "JSON"), ("foes.ods", "OpenDocument")])
def test_a_table_of_a_kind_that_is_not_read(tmp_path, name, said):
    (tmp_path / name).write_text(json.dumps([{"name": "orc", "HP": 5}], indent=1))
    with pytest.raises(trepsim.RuleError, match=f"{said}.*isn't read. A table is a CSV or xlsx file"):
        starter(f"tables.fighters = {json.dumps(str(tmp_path / name))}")


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("4+", "write just 4"),
        ("1/2", "multiply all such by 2, and write 1. For a chance, write 1d2 <= 1"),
        ("½", "multiply all such by 2, and write 1"),
        ("0.25", "multiply all such by 4, and write 1"),
        ("1,5", "multiply all such by 2, and write 3$"),
        ("30 ft.", "write just the number, 30"),
        ("1,200", "no separator: 1200"),
    ],
)
def test_a_number_as_a_rule_book_prints_it(tmp_path, cell, said):
    (tmp_path / "foes.csv").write_text(f"name;HP;aim;damage\norc;5;{cell};1d6\n", "utf-8")
    with pytest.raises(trepsim.RuleError, match=f"row 2, column aim: .*{said}"):
        starter(f'tables.fighters = {json.dumps(str(tmp_path / "foes.csv"))}\nmatchup.b = ["orc"]')


@pytest.mark.parametrize(
    ("key", "value", "meant"),
    [
        ("matchup.b", "Snaper", "Snapper"),
        ("matchup.then", [[{"Snaper": 2}]], "Snapper"),
        ("fighters.pup.like", "Snaper", "Snapper"),
        ("measures.left", "sum(Snaper, HP)", "Snapper"),
        ("fighters.knight.weapon", "hag's clow", "hag's claw"),
        ("weapons.flurry.routine", ["sword", "hag's clow"], "hag's claw"),
    ],
)
def test_a_row_that_nothing_uses_yet_is_suggested(tmp_path, key, value, meant):
    (tmp_path / "foes.csv").write_text("name,HP,weapon\nSnapper,5,hag's claw\n")
    (tmp_path / "arms.csv").write_text("name,damage\nhag's claw,1d6\n")
    game = tmp_path / "game.toml"
    game.write_text('extends = "examples/starter"\ntables = { fighters = "foes.csv", weapons = "arms.csv" }')
    with pytest.raises(trepsim.RuleError, match=f"Did you mean '{meant}'"):
        trepsim.load(game).tweak({key: value})


def test_a_variant_away_from_its_base(tmp_path):
    (tmp_path / "my-tweak.toml").write_text('extends = "my-game.toml"')
    with pytest.raises(trepsim.RuleError, match=r"Move this file into .* data/\.$"):
        trepsim.load(tmp_path / "my-tweak.toml")
    (tmp_path / "my-games.toml").write_text("")
    with pytest.raises(trepsim.RuleError, match=r"did you mean 'my-games\.toml'"):
        trepsim.load(tmp_path / "my-tweak.toml")


def test_a_tables_damage_rolls_critical_dice():
    assert trepsim.simulate(FAULTS / "table-no-crit.toml", exact=True).dealt == pytest.approx(8.25)


def test_a_variant_that_counts_its_own_dice_means_what_it_did():
    d20 = trepsim.load("examples/d20")
    counting = d20.tweak({"weapons.halberd.damage": "(dice)d10 + 3", "weapons.spark.damage": "(dice)d8"})
    assert trepsim.compare(d20, counting, fights=1_000).changes[0].altered == 0


def test_a_heal_for_the_fallen_where_nobody_lingers():
    rules = trepsim.load("examples/starter").tweak({"weapons.sword.fallen": True})
    assert "weapons.sword.fallen changes nothing here" in str(trepsim.simulate(rules, 10))
    assert "Write damage.dead = 0" in rules.cautions[0]
    assert not rules.tweak({"damage.dead": 0}).cautions


TROLL = """
traits.regeneration.effects.knit = { on = "turn", set.HP = "min(start.HP, HP + 3)" }
fighters.troll = { like = "duellist", traits = ["regeneration"], HP = 8 }
matchup = { a = [{ knight = 2 }], b = ["troll", "duellist"] }
measures.rose = "sum(troll, total.falls) > 1"
"""


def test_regeneration_that_raises_nobody_says_what_to_write():
    rules = starter(TROLL)
    result = trepsim.simulate(rules, 1_000)
    assert result.rose == 0
    assert "traits.regeneration.effects.knit never raises anyone from 0 HP" in str(result)
    assert 'damage.dead = "not regeneration"' in str(result)
    rising, dying = (rules.tweak({"damage.dead": dead}) for dead in ("not regeneration", 1))
    assert trepsim.simulate(rising, 1_000).rose > 0
    assert trepsim.simulate(dying, 1_000).wins_a == result.wins_a
    assert not rising.cautions + dying.cautions + rules.tweak({"matchup.b": "duellist"}).cautions


@pytest.mark.parametrize(
    ("keys", "is_told"),
    [
        ('on = "end", when = "HP < start.HP", set.HP = "1d4 + HP"', True),
        ('on = "round", when = "HP == 0", set.HP = 5', True),
        ('on = "turn", when = "HP > 0", set.HP = "HP + 1"', False),
        ('on = "turn", when = "not down", set.HP = "HP + 1"', False),
        ('on = "turn", set.HP = "HP - 1"', False),
        ('on = "turn", set.aim = "aim + 1"', False),
        ('on = "hit", set.HP = "HP + 1"', False),
    ],
)
def test_only_an_effect_that_would_raise_the_fallen_gets_that_hint(keys, is_told):
    assert bool(starter(f"effects.mend = {{ {keys} }}").cautions) == is_told
