"""Bad input gets status 2 and one message that names the cause. Awkward input gets the right result."""

import json
import re
import tomllib

import pytest
import tomli_w
from conftest import CASES
from hypothesis import example, given, settings
from hypothesis import strategies as st

import trepsim
from trepsim import limits
from trepsim.rules.document import flatten, nested
from trepsim.search.grid import Grid
from trepsim.shipped import built_ins

TREP = trepsim.load("trep")


def refusal(command, *words):
    status, output, errors = command(*words)
    assert (status, output, errors.count("trepsim: ")) == (2, "", 1)
    return errors


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('weapons.heavy.damage = "1d1!"', "weapons.heavy.damage.*never stops"),
        ('weapons.heavy.damage = "1d(dex_cap)!"', "weapons.heavy.damage.*never stops"),
        ('weapons.heavy.damage = "1d6+1 dex"', r"unexpected 'dex'.*\n    1d6\+1 dex\n {10}\^"),
        ('define.str_mod = "STR / 2"', "define.str_mod: .*write //"),
        ('define.str_mod = "STR * 1.5"', "numbers are whole"),
        ('define.str_mod = "STR // END"', r"divide by zero: write max\(1"),
        ('define.str_mod = "STR // 3 -"', "ends too soon"),
        ('define.str_mod = "str // 3"', "Did you mean 'STR'"),
        ('define.str_mod = "mxa(STR, 3)"', "Did you mean 'max'"),
        ('define.str_mod = "clamp(STR, 3)"', "takes 3 arguments"),
        ('define.str_mod = "0d6"', "from 1 to 1,000 dice"),
        ('define.str_mod = "1d0"', "faces"),
        ('define.str_mod = "2d6kh3"', "keep from 1 to 2"),
        ('define.str_mod = "99999 * 99999"', "past the limit"),
        ('define.str_mod = "count(2d6)"', "one comparison"),
        ("define.str_mod = 1.5", "whole number"),
        ("attack.hit = false", "attack.hit: expected a whole number"),
        ("params.str_bonus = 1.5", "params.str_bonus: expected a whole number"),
        ("[exhuastion]\npause = 1", "Did you mean 'exhaustion'"),
        ("weapons.heavy.damgae = 1", "Did you mean 'damage'"),
        ("fighters.str.armor = 1", "Did you mean 'armour'"),
        ("weapons.heavy.damage = { posion = 1 }", "Did you mean 'poison'"),
        ('poison.stacking = "diminish"', "Did you mean 'diminishing'"),
        ('matchup.b = ["dexx"]', "Did you mean 'dex'"),
        ("effects.burn = false", "nothing to remove"),
        ('define = { aim = "exposed", exposed = "target.aim" }', "aim → exposed → aim|exposed → aim → exposed"),
        ('rolls.first = "best"', "depend on each other: .*first"),
        ('extends = "game.toml"', "extend each other: .*game.toml → .*game.toml"),
        ('extends = "terp"', "Did you mean 'trep'"),
        ('turn.initiative = "target.armour"', "turn.initiative: there is no target"),
        ('define.quick = "target.DEX"\nturn.initiative = "quick"', "used in turn.initiative: there is no target"),
        ('exhaustion.cost = "roll"', "not in sight"),
        ("attack.hit = '__import__(\"os\")'", "unexpected"),
        ('damage.down = "1d6 > END"', "rolled again at every check"),
        ('define.save = "1d6"\ndamage.down = "save > END"', "used in damage.down"),
        ('damage.types.normal.taken = "amount - armour"', "Write target.armour"),
        ("damage.types.normal = false", "`normal` damage"),
        ('turn.actions = "allies(1d6)"', "no dice inside"),
        ('turn.actions = "allies(foes(1))"', "nested"),
        ("fields.d12 = 1", "reads as a die"),
        ("fields.str_bonus = 1", "declared twice"),
        ("fields.round = 1", "already has a meaning"),
        ("poison.delay = 0", "delay of 1 or more"),
        ('fighters.third = { weapon = "heavy", STR = 1 }', "has no DEX, END"),
        ('effects.x = { on = "turn", set.target.END = 1 }', "no target"),
        ('promises.duel.that = "a usually wins"', "can't read"),
        ('turn.target = "-END"', "write target.END"),
        ('effects.x = { on = "turn", set.skill = "+1" }', r"Write skill \+ 1"),
        ('matchup.b = ["5 x dex"]', "write { dex = 5 }"),
        ('promises.duel.that = "draws are under 0%"', "no result can keep"),
        ("params.str_bonus = 0x" + "f" * 5000, "too large"),
        ("format = 2", "Upgrade"),
        ("exhaustion.pause = 1d6", "not valid TOML.*in quotes"),
        ("name = “curly”", "straight quotes"),
        ("params.str_bonus =\N{NO-BREAK SPACE}2", "no-break space"),
    ],
)
def test_a_faulty_rule_file(command, tmp_path, text, said):
    (path := tmp_path / "game.toml").write_text(text if "extends" in text else f'extends = "trep"\n{text}')
    message = refusal(command, "fight", path)
    assert re.search(said, message)
    assert "game.toml" in message or "trep: weapons.heavy.damage" in message


@pytest.mark.parametrize(
    "call",
    [
        lambda: trepsim.sweep(TREP, 100),
        lambda: trepsim.compare(TREP, TREP, 1000),
        lambda: trepsim.simulate(TREP, exact="no"),
        lambda: trepsim.simulate(TREP, figths=5),
        lambda: TREP.tweak("str_bonus=3"),
        lambda: TREP.tweak({1: 2}),
        lambda: TREP.tweak({"weapons.heavy.hit": None}),
        lambda: TREP.tweak({"define": {f"x{n}": "END" for n in range(60_000)}}),
    ],
)
def test_a_faulty_call(call):
    with pytest.raises(trepsim.TrepsimError):
        call()


def test_names_with_dots_or_numbers_stay_apart():
    rules = trepsim.loads('extends = "trep"\nweapons."Mk.II".damage = 1\ngrid.weapons."Mk.II".damage = "1..5:2"')
    assert rules.grid['weapons."Mk.II".damage'] == (1, 3, 5)
    rules = TREP.tweak({"fighters.dex 1": TREP.written("fighters.dex"), "matchup.b": ["dex", "dex 1", "dex"]})
    assert trepsim.fight_table(rules, 1).filter(like="total.hits").shape == (1, 4)


def test_an_error_names_the_file_that_wrote_the_key(command, tmp_path):
    (tmp_path / "base.toml").write_text('extends = "trep"\ndefine.aim = "oops"')
    (tmp_path / "game.toml").write_text('extends = "base.toml"\ndefine.exposed = 0')
    assert "base.toml: define.aim" in refusal(command, "fight", tmp_path / "game.toml")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fight trep --set str_bonsu=2", "Did you mean 'str_bonus'"),
        ("fight trep --set fields.armor=2", "Did you mean 'armour'"),
        ("fight trep --set tables.fighters=foes.csv", "only a rule file can"),
        ("fight trep --set armour=2", "Did you mean 'fields.armour'"),
        ("fight trep --set str_bonus=1d6", "whole number"),
        ("fight trep --set str_bonus", "KEY=VALUE"),
        ("fight trep --set str_bonus=1 --set str_bonus=2", "twice"),
        ("fight trep --set str_bonus=1 --set params.str_bonus=2", "twice"),
        ("fight trep --set turn=false --set turn.actions=2", "twice"),
        ("fight trep --set damage.types.nromal.taken=0", "Did you mean 'normal'"),
        ("fight trep --set params.armor=5", "Did you mean 'armour'"),
        ("fight trep --set fighters.Str.skill=5", "Did you mean 'str'"),
        ('fight trep --set #"=1', "not a dotted key"),
        ("sweep trep --axis fields.luck=1,2", "no formula mentions"),
        ("sweep trep --axis params={str_bonus=1} --axis str_bonus=0,1", "move the same key"),
        ("sweep trep --axis params.str_bonus.x=1,2", "whole number"),
        ("fight trep --fights 0", "fights must be"),
        ("fight trep --fights 2.5", "fights must be"),
        ("fight trep --figths 5", "Did you mean '--fights'"),
        ("fight trep --fights 5 --precision 1", "not both"),
        ("fight trep --precision nan", "precision must be"),
        ("fight trep --exact --fights 5", "exact answer takes no"),
        ("fight trep --seed -1", "seed must be"),
        ("fight trep --workers 0", "workers must be"),
        ("fight trep --tolerance -1", "tolerance must be"),
        ("fight nowhere.toml", "unknown rule file"),
        ("fight .", "can't be read"),
        ("figth trep", "Did you mean 'fight'"),
        ("sweep trep --axis str_bonsu=0..2", "Did you mean 'str_bonus'"),
        ("sweep trep --axis str_bonus=1,x", "whole number"),
        ("sweep trep --axis str_bonus=1,1", "twice"),
        ("sweep trep --axis str_bonus=1 --set str_bonus=2", "both set and swept"),
        ("sweep trep --axis exhaustion.pause=1d6,1d1!", "never stops"),
        ("sweep trep --axis turn.actions=1,101", "at most 100 actions\n    101"),
        ("fight examples/starter --set matchup.boost.a.HP=1000000000", "matchup.boost.a.HP: .*past the limit"),
        ("sweep trep --out cells.txt", ".csv or .parquet"),
        (f"sweep {CASES}/risus.toml", "nothing to sweep"),
        ("odds 1d6+STR", "--set STR=7"),
        ("odds 6//(1d2-1)", "divide by zero"),
        ("replay trep --fight -1", "fight must be"),
        ("compare trep", "nothing to compare"),
        ("tune trep --win 50", "--win 70%"),
        ("worth trep ENDD", "Did you mean 'END'"),
        (f"check {CASES}/risus.toml", "no \\[promises\\]"),
        ("report trep -p figths=500", "Did you mean 'fights'"),
        ("report trep -p fights=many", "fights must be"),
        ("report trep --notebook gird", "Did you mean 'grid'"),
    ],
)
def test_a_faulty_command_line(command, line, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert re.search(said, refusal(command, *line.split()))
    assert not list(tmp_path.iterdir())


def test_a_failed_sweep_leaves_earlier_results_untouched(command, tmp_path):
    out = tmp_path / "cells.csv"
    assert command("sweep", "trep", "--axis", "str_bonus=0..2", "--fights", 100, "--out", out)[0] == 0
    before = out.read_bytes()
    refusal(
        command, "sweep", "trep", "--axis", "str_bonus=1,0", "--set", "exhaustion.pause=1d(str_bonus)!", "--out", out
    )
    assert out.read_bytes() == before
    assert list(tmp_path.iterdir()) == [out]


def test_a_file_from_notepad(tmp_path):
    (path := tmp_path / "game.toml").write_bytes(
        built_ins()["trep"].read_text().replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert trepsim.load(path) == TREP
    path.write_bytes(built_ins()["trep"].read_text().encode("utf-16"))
    with pytest.raises(trepsim.RuleError, match="UTF-8"):
        trepsim.load(path)


@pytest.mark.parametrize("values", ["[0,1,2]", "0..2", "0, 1, 2", "2..0", "0..2:1"])
def test_ways_to_write_an_axis(command, values):
    cells = json.loads(command("sweep", "trep", "--axis", f"str_bonus={values}", "--fights", "1e3", "--json")[1])
    assert sorted((cell["str_bonus"], cell["fights"]) for cell in cells) == [(0, 1000), (1, 1000), (2, 1000)]


def test_a_divisor_may_be_swept_around_zero():
    rules = TREP.tweak({"define.str_mod": "STR // str_bonus"})
    assert len(trepsim.sweep(rules, {"str_bonus": [-3, 3]}, 100)) == 2


def test_both_spellings_of_a_target_key_merge():
    trip = {"on": "hit", "set": {"target": {"skill": -1}}}
    rules = TREP.tweak({"effects.trip": trip}).tweak({"effects.trip.set": {"target.skill": -2}})
    assert {key: formula.text for key, formula in rules.effects["trip"].set.items()} == {"target.skill": "-2"}


def at_the_limit(extra):
    """For each limit, a job of that size plus `extra`, and what its refusal says."""
    n = {name: value + extra for name, value in vars(limits).items() if name.isupper()}
    brief = TREP.tweak({"turn.max_rounds": 1})

    def fight(changes):
        return lambda: trepsim.simulate(brief.tweak(changes), 1)

    many = [f"s{i}" for i in range(n["STATS"] - 3)]
    with_stats = {"stats": [*TREP.stats, *many], "fighters": {f: dict.fromkeys(many, 1) for f in ("str", "dex")}}
    return {
        "at most 1,000,000,000": fight({"rolls.big": n["VALUE"]}),
        "characters long": fight({"rolls.big": "0" * n["FORMULA_LENGTH"]}),
        "operations deep": fight({"rolls.big": "+".join("1" * n["FORMULA_DEPTH"])}),
        "dice at once": fight({"rolls.big": f"{n['DICE']}d6"}),
        "rolled more than 1,000 dice": fight({"rolls.big": f"({n['DICE'] - 1} + 1d1)d6"}),
        "faces": fight({"rolls.big": f"1d{n['FACES']}"}),
        "keep from": fight({"rolls.big": f"200d6kh{n['KEPT_DICE']}"}),
        "at most 50": fight(with_stats),
        f"matchup.b: .*{limits.SIDE}": fight({"matchup.b": ["dex"] * n["SIDE"]}),
        "at most 19": fight({"matchup.then": [["dex"]] * (n["ENCOUNTERS"] - 1)}),
        "100 actions": fight({"turn.actions": n["ACTIONS"]}),
        "at most 100,000": fight({"turn.max_rounds": n["ROUNDS"]}),
        "1,000,000 cells": lambda: Grid(TREP, {"str_bonus": range(1000), "str_crit": range(1000 + extra)}),
        "workers must be": lambda: trepsim.simulate(TREP, 1, workers=n["WORKERS"]),
    }


@pytest.mark.parametrize("said", at_the_limit(0))
def test_each_limit_at_its_edge_and_just_past_it(said):
    at_the_limit(0)[said]()
    with pytest.raises(trepsim.TrepsimError, match=said):
        at_the_limit(1)[said]()


def test_a_file_past_the_size_limit(tmp_path):
    (path := tmp_path / "big.toml").write_text('extends = "trep"\n'.ljust(limits.FILE_BYTES, "#"), newline="")
    assert trepsim.load(path).stats == TREP.stats
    path.write_text('extends = "trep"\n'.ljust(limits.FILE_BYTES + 1, "#"))
    with pytest.raises(trepsim.RuleError, match="at most 1,000,000 bytes"):
        trepsim.load(path)


def test_a_round_past_the_limit_of_steps(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 300)
    with pytest.raises(trepsim.RuleError, match="over 300 steps"):
        trepsim.simulate(TREP.tweak({"matchup.b": ["dex"] * 19}), 1)


def test_defines_that_double_and_double():
    defines = {f"x{n}": f"x{n + 1} + x{n + 1}" for n in range(40)} | {"x40": "1d6"}
    with pytest.raises(trepsim.RuleError, match="too large with its defines"):
        TREP.tweak({"define": defines})


WORDS = [*"()[],+-*%<>!.dDF ", "//", "==", "1d6", "kh1", "kl2", "0", "7", "99999", "STR", "target.", "roll", "round"]
WORDS += [" if ", " else ", " and ", " not ", "min(", "count(", "lookup(", "allies(", "start.", "−", "٣", "²"]


def result_or_our_error(job):
    try:
        return job()
    except trepsim.TrepsimError as error:
        return str(error)


@settings(max_examples=4 * settings.default.max_examples)
@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=14).map("".join))
@example("(" * 900 + "1" + ")" * 900)
@example("-" * 1900 + "1")
@example("d" + "9" * 1900)
@example("1d6kh" + "9" * 1900)
@example("1000d1000000!")
@example("1d(2)! if 1d2 else lookup(1d3, [1, 2])")
@example("d\N{LATIN SMALL LETTER LONG S}")
@example("1d6\N{KELVIN SIGN}h1")
def test_any_text_as_a_formula(text):
    assert result_or_our_error(lambda: trepsim.odds(text))
    assert result_or_our_error(
        lambda: trepsim.simulate(TREP.tweak({"weapons.heavy.damage": text, "turn.max_rounds": 3}), 3)
    )


VALUES = st.recursive(
    st.integers(-3, 30)
    | st.booleans()
    | st.floats()
    | st.dates()
    | st.sampled_from([*WORDS, "", "hit", "heavy", "dex"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["on", "set", "a", "target", "END", "", "é.x"]), inner)
    ),
    max_leaves=5,
)
KEYS = [key for name in ("trep", "examples/d20") for key in flatten(tomllib.loads(trepsim.load(name).to_toml()))]
KEYS = sorted(
    {".".join(key.split(".")[:depth]) for key in KEYS for depth in (1, 2, 3, 4)}
    | {"tables", "tables.fighters", "extends"}
)


@settings(max_examples=6 * settings.default.max_examples)
@given(st.sampled_from(["trep", "examples/d20", None]), st.sampled_from(KEYS), VALUES)
def test_any_value_at_any_key_of_a_rule_file(base, key, value):
    text = tomli_w.dumps({**({"extends": base} if base else {}), **nested(key.split("."), value)})
    assert result_or_our_error(lambda: trepsim.simulate(trepsim.loads(text), 2))
    assert result_or_our_error(lambda: TREP.tweak({key: value}).to_toml())


@given(st.text(), st.integers(0, 7_000), st.integers(0, 40))
def test_any_text_in_a_rule_file(text, at, removed):
    whole = built_ins()["trep"].read_text()
    assert result_or_our_error(lambda: trepsim.loads(text))
    assert result_or_our_error(lambda: trepsim.loads(whole[:at] + text + whole[at + removed :]))
