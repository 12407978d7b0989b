"""Rule files and tweaks mean what their writer meant, or are refused."""

import pickle
import re
from functools import reduce
from pathlib import Path

import pytest

import trepsim
from trepsim import limits
from trepsim.arguments.values import axis, typed
from trepsim.search.variants import Variants

TREP = trepsim.load("trep")
STARTER = trepsim.load("examples/starter")


@pytest.mark.parametrize("kind", [str, Path])
def test_a_notebook_finds_its_projects_files(tmp_path, monkeypatch, kind):
    for folder in ("data", "notebooks", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/my-tweak.toml").write_text('extends = "examples/starter"\nparams.plate = 3')
    monkeypatch.chdir(tmp_path / "notebooks")
    assert trepsim.load(kind("data/my-tweak.toml")) == STARTER.tweak(plate=3)
    assert trepsim.load(kind("../data/my-tweak.toml")) == STARTER.tweak(plate=3)
    with pytest.raises(trepsim.RuleError, match=r"Did you mean 'data.my-tweak\.toml'"):
        trepsim.load(kind("data/my-twaek.toml"))
    monkeypatch.chdir(tmp_path / "elsewhere")
    with pytest.raises(trepsim.RuleError, match="unknown rule file"):
        trepsim.load(kind("data/my-tweak.toml"))


def variant(text, base="examples/starter"):
    return trepsim.loads(f'extends = "{base}"\n{text}')


def damage(rules, weapon="heavy"):
    return {kind: formula.text for kind, formula in rules.weapons[weapon].damage.items()}


BURNING = damage(TREP) | {"fire": "1"}


@pytest.mark.parametrize(
    "text",
    [
        "weapons.heavy.damage.fire = 1",
        "[weapons]\nheavy.damage.fire = 1",
        "[weapons.heavy]\n'damage' . \"fire\" = 1",
        "weapons = { heavy = { damage.fire = 1 } }",
        'description = "More damage."\ndamage.spill = true\nweapons.heavy.damage.fire = 1  # damage.cold',
    ],
)
def test_a_dotted_key_adds_a_damage_type(text):
    rules = variant(text, "trep")
    assert damage(rules) == BURNING
    assert trepsim.loads(rules.to_toml()) == rules


@pytest.mark.parametrize(
    "text",
    [
        "weapons.heavy.damage = { fire = 1 }  # not damage.fire",
        "weapons.light.damage.cold = 1\n[weapons.heavy.damage]\nfire = 1",
        "weapons.heavy.damage.fire = 1\nweapons.heavy.damage.normal = false",
    ],
)
def test_a_whole_table_replaces_a_bare_formula(text):
    assert damage(variant(text, "trep")) == {"fire": "1"}


@pytest.mark.parametrize(
    ("tweaks", "expected"),
    [
        ([{"weapons.heavy.damage.fire": 1}], BURNING),
        ([{"weapons.heavy": typed("{ damage.fire = 1 }")}], BURNING),
        ([{"weapons.heavy.damage.fire": 1, "weapons.heavy.hit": 1}], BURNING),
        ([{"weapons.heavy.damage": {"fire": 1}}], {"fire": "1"}),
        ([{"weapons.heavy.damage": 2}, {"weapons.heavy.damage.fire": 1}], {"normal": "2", "fire": "1"}),
        ([{"weapons.heavy.damage": {"cold": 2}}, {"weapons.heavy.damage.fire": 1}], {"cold": "2", "fire": "1"}),
        ([{"weapons.heavy.damage.a b": 1, "damage.types.a b": {}}], damage(TREP) | {"a b": "1"}),
    ],
)
def test_a_tweak_of_damage_means_the_same_once_saved(tmp_path, tweaks, expected):
    rules = reduce(trepsim.Rules.tweak, tweaks, TREP)
    saved = rules.as_variant("Saved", tmp_path)
    assert "str_mod" not in saved  # so it follows its base
    for copy in (rules, trepsim.loads(saved), trepsim.loads(rules.to_toml()), pickle.loads(pickle.dumps(rules))):
        assert damage(copy) == expected


def test_an_axis_or_a_promise_adds_a_damage_type():
    assert TREP.differences(TREP.tweak({"weapons.heavy.damage.fire": 1})) == {"weapons.heavy.damage.fire": (None, 1)}
    swept = Variants(TREP, {"weapons.heavy.damage.fire": [0, 1]}).at({})
    assert damage(swept)["normal"] == BURNING["normal"]
    rules = variant('[promises.hot]\nset.weapons.heavy.damage.fire = 1\nthat = "a wins over 50%"', "trep")
    for copy in (rules, trepsim.loads(rules.to_toml())):
        assert damage(copy.tweak(copy.promises["hot"].set)) == BURNING


BLEEDING = STARTER.tweak({"effects.bleed": {"on": "round", "hurt": {"normal": 1}}})


@pytest.mark.parametrize(
    ("key", "value", "meant"),
    [
        ("params.plat", "4", "plate"),
        ("fields.armor", "1", "armour"),
        ("define.lunges", "1", "lunge"),
        ("weapons.swrod.damage", '"1d10"', "sword"),
        ("weapons.sward.damage", '"1d10"', "sword"),
        ("attack.rolls.Roll", '"3d6"', "roll"),
        ("weapons.sword.rolls.rol", '"3d6"', "roll"),
        ("damage.types.nromal.taken", "0", "normal"),
        ("fighters.knigth.HP", "20", "knight"),
        ("fighters.duelist", '{ weapon = "sword", HP = 20 }', "duellist"),
        ("effects.bleeds.when", "0", "bleed"),
        ("effects.blead", '{ on = "round", hurt.normal = 2 }', "bleed"),
        ("promises.dual.that", '"a wins over 1%"', "duel"),
    ],
)
def test_a_misspelt_new_name(tmp_path, key, value, meant):
    with pytest.raises(trepsim.RuleError, match=f"Did you mean '{meant}'"):
        BLEEDING.tweak({key: typed(value)})
    (tmp_path / "base.toml").write_text(BLEEDING.to_toml())
    (tmp_path / "slip.toml").write_text(f'extends = "base.toml"\n{key} = {value}')
    (tmp_path / "game.toml").write_text('extends = "slip.toml"')
    with pytest.raises(trepsim.RuleError, match=f"slip.toml: .*Did you mean '{meant}'"):
        trepsim.load(tmp_path / "game.toml")


@pytest.mark.parametrize(
    "text",
    [
        'params.plates = 4\nfighters.knight.armour = "plates"',
        'weapons.swords.damage = 1\ngrid."fighters.knight.weapon" = ["sword", "swords"]',
        "weapons.sword2.damage = 1\nweapons.longsword.damage = 1",
        'fighters.knight_b = { weapon = "sword", HP = 1 }\nfighters.wight = { weapon = "sword", HP = 1 }',
        'promises.duel = false\npromises.duels.that = "a wins over 1%"',
        'weapons.sword.rolls.roll = "3d6"',
    ],
)
def test_a_new_name_that_is_meant(text):
    assert variant(text) != STARTER


def test_a_later_file_may_be_what_uses_a_name(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "examples/starter"\nparams.plates = 4')
    (tmp_path / "game.toml").write_text('extends = "base.toml"\nfighters.knight.armour = "plates"')
    assert trepsim.load(tmp_path / "game.toml").base.params["plates"] == 4


@pytest.mark.parametrize(
    ("base", "text", "said"),
    [
        ("examples/starter", "damage.types.Poison = {}", "Spell 'Poison' that way"),
        ("examples/starter", "damage.types.venom = {}", "nothing to stack"),
        ("trep", "damage.types.Poison = {}\nweapons.light.damage.Poison = 1", "Spell 'Poison' that way"),
    ],
)
def test_a_stacking_rule_with_nothing_to_stack(base, text, said):
    with pytest.raises(trepsim.RuleError, match=said):
        variant(f'{text}\npoison = {{ stacking = "full", delay = 2 }}', base)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("1-8", "such as 1d8"),
        ("2 – 12", "such as 2d6"),
        ("2-7 + aim", "such as 1d6+1"),
        ("aim + 1-8", "such as 1d8"),
        ("d% <= 50% + 10", "leave out the %"),
        ("d% <= aim%-10", "leave out the %"),
        ("50% aim", "leave out the %"),
        ("count(12d10! >= 8)", "count(12d10x >= 8)"),
        ("count((aim)d10! >= aim)", "count(12d10x >= 8)"),
        ("12d10!>=8", "count(12d10x >= 8)"),
        ("12d10! >= 8", "count(12d10x >= 8)"),
        ("5d6!>4", "count(5d6x > 4)"),
        ("12d10>=8", "count(12d10 >= 8)"),
        ("2d6kh1!", "write 2d6!kh1"),
    ],
)
def test_an_idiom_that_would_be_misread(formula, said):
    with pytest.raises(trepsim.RuleError, match=re.escape(said)):
        STARTER.tweak({"weapons.sword.damage": formula})


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("8-1", 7),
        ("1d6+1-2", 2.5),
        ("1-2d6", -6),
        ("1-2*3", -5),
        ("2d6\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH DIGIT ONE}", 6),
        ("d% + 10", 60.5),
        ("7%4 + 7 % -4", 2),
        ("1d6!>=4", 0.5),
        ("2d6>=3", 35 / 36),
        ("(12d10!)>=8", 1),
        ("count(6d6! >= 7)", 1),
        ("count(12d10!! >= 8)", 3.6),
    ],
)
def test_a_formula_that_only_looks_like_an_idiom(formula, mean):
    assert trepsim.odds(formula).mean == pytest.approx(mean)


def test_the_odds_of_many_named_rolls():
    assert trepsim.odds("a + b + c + e", **dict.fromkeys("abce", "1d10")).mean == 22
    assert trepsim.odds("a - b", a="c + 1", b="c", c="1d6").distribution == {1: 1}
    assert trepsim.odds("a - a", a="c", c="1d6").distribution == {0: 1}


@pytest.mark.parametrize("text", ["10-20", "10 – 20", "5,10-20"])
def test_a_range_as_an_axis(text):
    with pytest.raises(trepsim.TrepsimError, match=r"write 10\.\.20"):
        axis("fighters.knight.HP", text)


@pytest.mark.parametrize("text", ['["troll"],["troll","troll"]', "[troll], [troll, troll]", "[[troll],[troll,troll]]"])
def test_lists_as_an_axis(text):
    assert axis("matchup.b", text) == [["troll"], ["troll", "troll"]]


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("stats", [], "this must list at least 1"),
        ("matchup.b", ["knight"] * (limits.SIDE + 1), f"at most {limits.SIDE}"),
        ("turn.max_rounds", 0, "this must be at least 1, not 0"),
        ("turn.reorder", "yes", 'expected true or false, not "yes"'),
        ("name", 5, "expected text in quotes, not 5"),
        ("damage.spread", 1, "unknown choice '1'. The choices are: highest, ordered"),
        ("format", 0, "The choices are: 1"),
        ("turn", [1], "expected a table, not a list"),
        ("published.x", {"label": "", "win_a": 50}, "this may be at most 1, not 50"),
    ],
)
def test_a_value_of_the_wrong_shape_in_our_words(key, value, said):
    with pytest.raises(trepsim.RuleError, match=said):
        STARTER.tweak({key: value})


def test_pickled_rules_hold_no_path_of_this_kind_of_computer():
    assert b"pathlib" not in pickle.dumps(TREP)
    assert pickle.loads(pickle.dumps(TREP)).files == TREP.files


def test_a_side_is_replaced_whole():
    pair = variant("matchup.b = { knight = 2 }")
    assert pair.tweak({"matchup.b": {"duellist": 2}}).matchup.b == ("duellist", "duellist")
    with pytest.raises(trepsim.RuleError, match="a side is set whole"):
        pair.tweak({"matchup.b.duellist": 2})


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("traits.heor.adds.AC = 1", "hero"),
        ('traits.sneak_attack.effects.stba.damage = "1d6"', "stab"),
        ("conditions.shieled.adds.AC = 3", "shielded"),
        ('measures.fals = "sum(b, total.falls)"', "falls"),
        ("turn.budget.reactions = 2", "reaction"),
        ('weapons.fireball.once.blats = "10d6"', "blast"),
        ("weapons.fireball.cost.high_slot = 2", "high_slots"),
        ('traits.hero.effects.death_save.rolls.sav = "2d20kh"', "save"),
        ('fighters.troll.trait = ["hero"]', "traits"),
        ('fighters.trol.like = "goblin"', "troll"),
        ("matchup.b = [{ gobiln = 2 }]", "goblin"),
    ],
)
def test_a_slip_in_a_partys_rules(text, meant):
    with pytest.raises(trepsim.RuleError, match=f"Did you mean '{meant}'"):
        variant(text, "examples/srd-trolls")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('conditions = ["shaken"]', "For example, conditions.shaken = {}"),
        ("traits.big = 1", "For example, traits.brave = {}"),
        ("weapons.sword.cost = 1", "For example, cost.main = 1"),
        ('effects.e.on = ["start", "end"]', "just one of start, round"),
        ('effects.e = { on = "attacked", when = "target.HP" }', "Write attacker.HP, or HP for the one attacked"),
        ('effects.e = { on = "attacked", when = "taken > 0" }', "as in taken.normal"),
        ('effects.e = { on = "attacked", set.taken.all = 0 }', "as in set.taken.normal"),
        ('effects.e = { on = "attack", set.roll = "2d6" }', "'roll' is in attack.rolls, so it can't be set"),
        ('fighters.knight.effects.e.on = "turn"', "Put them in a trait"),
        ('measures.left = "knight.HP"', "write sum(knight, HP)"),
    ],
)
def test_a_natural_guess_is_told_what_to_write(text, said):
    with pytest.raises(trepsim.RuleError, match=re.escape(said)):
        variant(text)


def test_a_variant_can_undo_fading_and_a_set_length():
    rules = variant('conditions.dazed.fades = "end"\nturn.rounds = 3')
    rules = rules.tweak({"conditions.dazed.fades": False, "turn.rounds": False})
    assert (rules.conditions["dazed"].fades, rules.turn.last_round) == (None, 1000)
