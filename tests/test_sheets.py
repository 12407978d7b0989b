"""Tables as people really save them."""

import datetime
import pickle
import zipfile
from pathlib import Path

import openpyxl
import pytest

import trepsim
from trepsim.games import trep
from trepsim.games.trep.gear import TABLES

RULES = 'extends = "trep"\ntables = {{ fighters = "{}", weapons = "arms.csv" }}\nmatchup.b = ["ogre", "imp"]'
ARMS = 'name,damage,fire,hit\nclub,"max(1d6, 3)",,\nspark,,1d4,roll >= 6\n'
ROWS = [
    ["name", "weapon", "STR", "DEX", "END", "hard_to_hit"],
    ["ogre", "club", 12, 4, "2d6", None],
    ["imp", "spark", 2, 9, 3, -1],
]


def text(rows=ROWS, separator=",", cell="{}"):
    return "".join(separator.join(cell.format("" if v is None else v) for v in row) + "\n" for row in rows)


def load(folder, name):
    (folder / "arms.csv").write_text(ARMS)
    (folder / "game.toml").write_text(RULES.format(name))
    return trepsim.load(folder / "game.toml")


def from_csv(folder, content):
    (folder / "foes.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return load(folder, "foes.csv")


def from_xlsx(folder, sheets, name="foes.xlsx"):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "foes.xlsx")
    return load(folder, name)


@pytest.fixture
def clean(tmp_path):
    return from_csv(tmp_path, text())


def test_a_table_is_the_keys_that_a_rule_file_would_have(clean):
    assert clean.written("fighters.imp") == {"weapon": ["spark"], "STR": 2, "DEX": 9, "END": 3, "hard_to_hit": -1}
    assert clean.written("weapons.spark") == {"damage": {"fire": "1d4"}, "hit": "roll >= 6"}
    assert clean.base == trepsim.load("trep")
    assert trepsim.simulate(clean, 100).fights == 100


@pytest.mark.parametrize(
    "content",
    [
        text(separator=";"),
        text(separator="\t"),
        text(cell=" {} "),
        text(separator=", ", cell='"{}"'),
        text().upper().replace("2D6", "2d6").replace("HARD_TO_HIT", "Hard to hit"),
        text().replace("\n", "\r\n").encode("utf-8-sig"),
        text().replace("\n", "\r"),
        text().replace("\n", "\n,,,,,\n\n"),
        "sep=;\nMy foes, version 2;;\n\n" + text(separator=";"),
        text([[None, *row, None] for row in ROWS]),
        text([[*row, note] for row, note in zip(ROWS, ["# Cost", "big", ""], strict=True)]),
        text().replace("12", "12.0").replace("-1", "−1"),
        text().replace("12", "1.20E+01"),
        text().replace("club", "\N{FULLWIDTH LATIN SMALL LETTER C}lub"),
        text([*ROWS[:2], ROWS[0], ROWS[2]]),
    ],
)
def test_a_saved_csv_gives_the_clean_files_rules(tmp_path, clean, content):
    assert not from_csv(tmp_path, content).differences(clean)


def test_a_workbook_gives_the_clean_files_rules(tmp_path, clean):
    untidy = [["Bestiary"], [], *([None, *row] for row in ROWS)]
    assert not from_xlsx(tmp_path, {"Read me": [["hello"]], "Foes": untidy}).differences(clean)
    assert not from_xlsx(tmp_path, {"Old": ROWS[:2], "Foes": ROWS}, "foes.xlsx#foes").differences(clean)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (text().replace("END", "EDN"), "row 1: unknown column 'EDN'. Did you mean 'END'"),
        (text().replace("DEX", "str"), "two columns are called 'STR'"),
        (text().replace("imp", "Ogre"), "row 3, column name: 'Ogre' is listed twice"),
        (text().replace("2d6,", "max(1d6, 3),0"), "row 2: '0' is under no heading"),
        (text(separator=";").replace("12", "1.200"), "row 2, column STR: .*numbers are whole"),
        (text(separator=";").replace("12", "1,200"), "row 2, column STR: '1,200': countries differ"),
        (text().replace("12", ""), "row 2, column STR: this fighter has no STR"),
        (text().replace("club", "clubs"), "Did you mean 'club'"),
        (text().replace("-1", "(1)"), "row 3, column hard_to_hit: a spreadsheet may mean"),
        (text().replace("2d6,", '2d6,"'), "row 2: a quotation mark is never closed"),
        (text(ROWS[1:]), "no header"),
        (text().replace("12", "1-8"), "row 2, column STR: .*such as 1d8"),
        (text().replace("12", "2027-01-08"), "row 2, column STR: .*into a date"),
        (text().replace("12", "13 (15)"), "row 2, column STR: .*unexpected"),
        (text().replace("12", "round"), "row 2, column STR: 'round' is not known until the fight begins"),
        (text().replace("9,3,-1", "9,3"), "row 3: this row has 5 cells, and the header has 6"),
        (text().replace("12", "1,2"), "row 2: this row has 7 cells, and the header has 6"),
        (text().replace("imp", ""), "row 3, column name: this row has no name"),
        (text().replace("imp", "lutin é").encode("cp1252"), "UTF-8"),
    ],
)
def test_an_unclear_csv_gets_a_message(tmp_path, content, said):
    with pytest.raises(trepsim.RuleError, match=f"foes.csv: .*{said}"):
        from_csv(tmp_path, content)


@pytest.mark.parametrize(
    ("sheets", "said"),
    [
        ({"Old": ROWS, "New": ROWS}, "several sheets.*foes.xlsx#Old"),
        ({"Foes": [*ROWS[:2], [*ROWS[2][:5], "=1+1"]]}, "row 3, column hard_to_hit: this formula has no saved result"),
        ({"Foes": [*ROWS[:2], [*ROWS[2][:5], datetime.date(2020, 1, 6)]]}, "into a date"),
    ],
)
def test_an_unclear_workbook_gets_a_message(tmp_path, sheets, said):
    with pytest.raises(trepsim.RuleError, match=said):
        from_xlsx(tmp_path, sheets)


def test_a_file_that_is_no_workbook(tmp_path):
    (tmp_path / "foes.xlsx").write_text(text())
    with pytest.raises(trepsim.RuleError, match="can't be read as a workbook"):
        load(tmp_path, "foes.xlsx")


@pytest.mark.parametrize(
    ("table", "old", "new", "said"),
    [
        ("gear", "dmg:poison-3", "poison 3", "row 11, column damage: can't read"),
        ("gear", "dmg:fire(3)", "dmg:fier(3)", "Did you mean 'fire'"),
        ("gear", "dmg:fire-3", "dmg:fire(1d6)", "a resistance is a whole number"),
        ("creatures", "Axes+1", "Axes-1", "written with a plus"),
        ("creatures", "axe, mail", "axe, bow", "this has 2"),
    ],
)
def test_faults_in_treps_tables(tmp_path, table, old, new, said):
    (path := tmp_path / "table.csv").write_text((TABLES / f"{table}.csv").read_text().replace(old, new))
    with pytest.raises(trepsim.RuleError, match=said):
        trep.bestiary(**{table: path})


def starter_with(folder, kind, content, more=""):
    (folder / "table.csv").write_text(content)
    (folder / "game.toml").write_text(f'extends = "examples/starter"\ntables.{kind} = "table.csv"\n{more}')
    return trepsim.load(folder / "game.toml")


def test_a_column_adds_a_damage_type(tmp_path):
    rules = starter_with(tmp_path, "weapons", "name,damage,fire\nsword,,1d4", "damage.types.fire = {}")
    assert rules.written("weapons.sword.damage") == {"normal": "1d8", "fire": "1d4"}


@pytest.mark.parametrize(
    ("kind", "content", "meant"),
    [
        ("fighters", "name,weapon,HP\nknigth,sword,30", "knight"),
        ("fighters", "name,HP\nKnigth,30", "knight"),
        ("weapons", "name,damage\nswrod,1d12", "sword"),
    ],
)
def test_a_misspelt_row(tmp_path, kind, content, meant):
    with pytest.raises(trepsim.RuleError, match=f"table.csv: .*Did you mean '{meant}'"):
        starter_with(tmp_path, kind, content)


def test_rows_that_are_only_like_old_names(tmp_path):
    assert len(starter_with(tmp_path, "weapons", "name,damage\nsward,1\nshortsword,1\nrapier +1,1").weapons) == 5


def test_a_workbook_with_an_empty_result_and_a_dated_note(tmp_path, clean):
    rows = [[*ROWS[0], "notes"], [*ROWS[1][:5], '=IF(C2>20,1,"")', datetime.date(2020, 1, 6)], ROWS[2]]
    with pytest.raises(trepsim.RuleError, match="no saved result"):
        from_xlsx(tmp_path, {"Foes": rows})
    with zipfile.ZipFile(tmp_path / "foes.xlsx") as unsaved, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for part in unsaved.namelist():  # as a spreadsheet saves a result of ""
            saved.writestr(part, unsaved.read(part).replace(b'<c r="F2">', b'<c r="F2" t="str">'))
    assert not load(tmp_path, "saved.xlsx").differences(clean)


BESTIARY = (Path(__file__).parent / "tables" / "bestiary.csv").read_text("utf-8")
MAPPED = """extends = "examples/starter"
fields.AC = 10
matchup.b = ["bog lurker", "Ash imp"]

[tables.fighters]
file = "bestiary.csv"
columns = { name = "Monster", AC = "Armor Class", HP = "Hit Points", aim = "Attack Bonus", damage = "Damage" }
"""


def bestiary(folder, table=BESTIARY, rules=MAPPED):
    (folder / "bestiary.csv").write_text(table, "utf-8")
    (folder / "game.toml").write_text(rules)
    return trepsim.load(folder / "game.toml")


def test_a_bestiary_as_people_keep_one(tmp_path):
    rules = bestiary(tmp_path)
    assert rules.written("fighters.bog lurker") == {"AC": 13, "HP": "6d10 + 12", "aim": 5, "weapon": ["bog lurker"]}
    assert rules.written("weapons.bog lurker.damage") == {"normal": "2d6 + 3"}
    assert rules.written("weapons.Ash imp.damage") == {"normal": "1d6+2"}
    assert rules.written("fighters.Gate warden.AC") == 17  # though its `(plate)` is a param
    assert "Fog" not in rules.fighters
    assert list(trepsim.loads(rules.to_toml()).fighters) == list(rules.fighters)
    assert trepsim.simulate(rules, 100).win_a < 0.05


def test_a_faulty_row_is_an_error_once_it_is_used(tmp_path):
    rules, said = bestiary(tmp_path), "(?s)row 5, column Damage: unknown name 'Special'.*column Hit Points: .* no HP"
    for use in (
        lambda: bestiary(tmp_path, rules=MAPPED.replace("Ash imp", "Fog")),
        lambda: pickle.loads(pickle.dumps(rules)).tweak(plate=1).tweak({"matchup.then": [["Fog"]]}),
        lambda: trepsim.sweep(rules, {"matchup.b": ["Gate warden", "Fog"]}, 10),
    ):
        with pytest.raises(trepsim.RuleError, match=said):
            use()
    mended = rules.tweak({"fighters.Fog.HP": 1, "weapons.Fog.damage": 0, "matchup.b": ["Fog"]})
    assert mended.written("fighters.Fog") == {"weapon": ["Fog"], "HP": 1}


def test_all_of_a_tables_faults_come_at_once(tmp_path):
    table = BESTIARY.replace("13 (natural armor)", "high").replace("+5", "1-4").replace("fiend,", "")
    with pytest.raises(trepsim.RuleError) as caught:
        bestiary(tmp_path, table.replace("17 (plate)", "17 (plate, shield)"))
    places = [line.strip().partition(":")[0] for line in str(caught.value).splitlines()[1:]]
    assert places == [
        *("row 2, column Armor Class", "row 2, column Attack Bonus", "row 3", "row 4"),
        *("row 5, column Damage", "row 5, column Hit Points"),
    ]


def test_unused_rows_of_every_sort(tmp_path):
    more = "Undead\n,,,112,,,,\nGate warden,,1,1,,,1,\nsword,,1,1,,,1d4,\n"
    more += "".join(f"Clock {n},,1,round,,,1,\n" for n in range(3))
    rules = bestiary(tmp_path, BESTIARY + more)
    assert list(rules.fighters) == ["knight", "duellist", "bog lurker", "Ash imp", "sword"]
    assert rules.written("weapons.sword.damage") == "1d8"
    with pytest.raises(trepsim.RuleError, match="listed twice, here and in row 4"):
        rules.tweak({"matchup.b": "Gate warden"})


def test_a_faulty_weapon_waits_until_its_bearer_fights(tmp_path):
    (tmp_path / "arms.csv").write_text("name,damage\nnet,special")
    rules = starter_with(tmp_path, "fighters", "name,weapon,HP\nfisher,net,5", 'tables.weapons = "arms.csv"')
    with pytest.raises(trepsim.RuleError, match=r"arms\.csv: row 2, column damage: unknown name 'special'"):
        rules.tweak({"matchup.b": "fisher"})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"Hit Points"', '"Hit Pionts"', "row 1: unknown heading 'Hit Pionts'. Did you mean 'Hit Points'"),
        ("aim =", "aims =", "columns.aims: unknown column 'aims'. Did you mean 'aim'"),
        ('HP = "Hit Points"', '"Hit Points" = "HP"', 'write HP = "Hit Points"'),
        ("columns", "colums", "Did you mean 'columns'"),
        ('name = "Monster", ', "", "no row has a column called `name`"),
        ('"Damage"', "7", "expected our names with their headings"),
    ],
)
def test_a_faulty_map_of_headings(tmp_path, old, new, said):
    with pytest.raises(trepsim.RuleError, match=said):
        bestiary(tmp_path, rules=MAPPED.replace(old, new))


WARBAND = """name,like,weapon,traits,target,HP
Orc,,Pike,Sneak Attack,-target.HP,15
chief,orc,,"hero, uncanny dodge",Random,30
big troll,Troll,,,,100
wisp,,pike,,,lots
old wisp,wisp,,,,
stray,nobody,,,,
hexer,orc,hex,,,
"""
WARBAND_ARMS = "name,damage,want,fallen,cost.main,cost.slots\npike,1d10,target.HP < 9,yes,1,2\nhex,1,,maybe,1,\n"


def warband(folder, side):
    (folder / "foes.csv").write_text(WARBAND)
    (folder / "arms.csv").write_text(WARBAND_ARMS)
    tables = 'tables = { fighters = "foes.csv", weapons = "arms.csv" }'
    (folder / "game.toml").write_text(f'extends = "examples/srd-trolls"\n{tables}\nmatchup.b = {side}')
    return trepsim.load(folder / "game.toml")


def test_likenesses_traits_and_costs(tmp_path):
    rules = warband(tmp_path, '["chief", { Orc = "goblins", "big troll" = 1 }]')
    assert rules.matchup.b == ("chief", *["Orc"] * 4, "big troll")
    orc, chief, troll = (rules.fighters[name] for name in ("Orc", "chief", "big troll"))
    assert (orc.traits, orc.target.text) == (("sneak_attack",), "-target.HP")
    assert (chief.weapon, chief.traits, chief.target.text) == (("pike",), ("hero", "uncanny_dodge"), "random")
    assert (troll.traits, troll.numbers["HP"].text) == (("regeneration",), "100")
    pike = {"damage": {"normal": "1d10"}, "want": "target.HP < 9", "fallen": True, "cost": {"main": 1, "slots": 2}}
    assert rules.written("weapons.pike") == pike
    assert not rules.fighters.keys() & {"wisp", "old wisp", "stray", "hexer"}


@pytest.mark.parametrize(
    ("side", "said"),
    [
        ("{ wisp = 2 }", "row 5, column HP: unknown name 'lots'"),
        ('["Orc", { wisp = 0 }]', "row 5, column HP: unknown name 'lots'"),
        ('"old wisp"', "row 5, column HP: unknown name 'lots'"),
        ('"stray"', "row 7, column like: unknown fighter 'nobody'"),
        ('"hexer"', "row 3, column fallen: expected yes or no"),
    ],
)
def test_a_head_count_or_a_likeness_uses_a_row(tmp_path, side, said):
    with pytest.raises(trepsim.RuleError, match=f"(?m){said}.*[^)]$"):
        warband(tmp_path, side)
