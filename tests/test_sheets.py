"""Tables as people really save them."""

import datetime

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
        (text(separator=";").replace("12", "1.200"), "fighters.ogre.STR: .*numbers are whole"),
        (text(separator=";").replace("12", "1,200"), "fighters.ogre.STR: unexpected ','"),
        (text().replace("12", ""), "fighters.ogre: this fighter has no STR"),
        (text().replace("club", "clubs"), "Did you mean 'club'"),
        (text().replace("-1", "(1)"), "row 3, column hard_to_hit: a spreadsheet may mean"),
        (text().replace("2d6,", '2d6,"'), "row 2: a quotation mark is never closed"),
        (text(ROWS[1:]), "no header"),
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
        ({"Foes": [*ROWS[:2], [*ROWS[2][:5], "=1+1"]]}, "row 3, column 6: this formula has no saved result"),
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
