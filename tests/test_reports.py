"""What the notebooks say."""

import ast
import json
import re
import shlex
from base64 import b64decode
from html import escape, unescape

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from conftest import ROOT, case
from notebook_runs import GENERAL, REPORTS, Run, assert_is_clean, usual

import trepsim
from trepsim import show
from trepsim.games import trep

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PUBLIC_MODULES = {"trepsim.show", "trepsim.games.trep", "trepsim.games.monitors"}
SMALL_TREP = trepsim.load("trep").tweak({"grid": False}).tweak({"grid.str_bonus": [0, 1]})
STARTER = trepsim.load("examples/starter")
MEASURED = STARTER.tweak({"measures": {"scars": "sum(a, start.HP - HP)", "close_call": "sum(a, HP) < 3"}})
pytestmark = pytest.mark.xdist_group("browser")  # whose tests share the usual runs


def number(text):
    return float(re.match(r"[-+\d.]+", text.replace("−", "-"))[0])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_uses_documented_names_alone(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md") if page.stem != "architecture")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    members = {*dir(trepsim.Rules), *trepsim.Rules.model_fields} - {*dir(pd.DataFrame), *dir(dict)}
    used = set()
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in cells))):
        match node:
            case ast.Import(names):
                assert not any(alias.name.startswith("trepsim.") for alias in names)
            case ast.ImportFrom(module, names) if module.startswith("trepsim"):
                assert {f"{module}.{alias.name}" for alias in names} <= PUBLIC_MODULES
            case ast.Attribute(ast.Name("trepsim" | "show" | "trep" | "monitors"), name):
                used.add(name)
            case ast.Attribute(_, name) if name in members or name.startswith("_"):
                used.add(name)
    assert used
    assert used - documented == set()


def test_every_shared_piece_is_documented():
    page = (ROOT / "docs" / "notebooks.md").read_text()
    assert [name for name in show.__all__ if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize("notebook", GENERAL)
@pytest.mark.parametrize("rules", ["monitors", "examples/d20"])
def test_the_general_notebooks_suit_any_game(notebook, rules):
    run = Run(notebook, rules=rules, fights=200)
    assert_is_clean(run)
    assert run.pictures
    assert "with seed 1" in run.text
    assert trepsim.load(rules).description in run.text
    assert "Fighters pick targets" in run.text


@pytest.mark.parametrize("notebook", GENERAL)
@pytest.mark.parametrize(("settings", "fights"), [({"fields.armour": 50, "turn.max_rounds": 5}, 300), ({}, 1)])
def test_pages_cope_with_stalemates_and_single_fights(notebook, settings, fights):
    assert_is_clean(Run(notebook, rules=SMALL_TREP, settings=settings, fights=fights))


@pytest.mark.parametrize(
    ("notebook", "before", "given", "after"),
    [
        ("grid", "would take further fights", {"axes": {"str_bonus": [4, 5]}}, r" 0 of 2 .* fighter\.$"),
        ("dossier", "too close to call", {"settings": {"str_bonus": 0}}, "favours DEX fighter"),
        ("tweak", "^Fights get shorter", {"settings": {"str_bonus": 0}}, "wins less often"),
        ("survey", "are unfair", {"settings": {"attack.hit": 0, "turn.max_rounds": 2}}, "5 stall"),
        ("worth", "One point of Hard to hit counts most", {"fights": 3}, "No single point"),
        (
            "encounters",
            "holds its own against DEX fighter",
            {"settings": {"str_bonus": 0}},
            "Just DEX fighter is too much",
        ),
    ],
)
def test_conclusions_follow_their_numbers(notebook, before, given, after):
    first = usual(notebook)
    second = Run(notebook, **{"fights": first.names["fights"]} | given)
    said = [bool(re.search(words, run.finding)) for run in (first, second) for words in (before, after)]
    assert said == [True, False, False, True], (first.finding, second.finding)
    captions = [[caption.text for caption in run.page.select("figcaption")] for run in (first, second)]
    assert not set(captions[0]) & set(captions[1])
    assert_is_clean(first)


def test_worth_opens_with_more_than_its_best_stat():
    assert re.search("Armour, at .* best stat is DEX, at ", usual("worth").page.select_one(".finding + p").text)


def test_the_conclusions_are_of_every_report():
    assert {path.stem for path in NOTEBOOKS} == {*REPORTS, "start"}


@pytest.fixture(scope="module")
def grid():
    return Run("grid", settings={"str_stamina": 0, "dex_cap": 1, "dex_crit": 0}, fights=30_000)


def test_the_grid_opens_with_its_count_and_its_doubts(grid):
    fair = [row for row in grid.rows("Ahead") if row["Verdict"] == "fair"]
    assert grid.finding.startswith(f"Under our assumed rules, {len(fair)} of 36 rule sets are fair")
    assert re.search(r"47\.7% .* we have 3\d\.\d% .* the wins do not match", grid.text)
    assert "a fit, not a confirmation" in grid.text
    assert "Every fair rule set has STR damage bonus at 1" in grid.text
    marked = grid.page.select_one(grid.page.select_one("[data-sign='★'] a")["href"])
    assert [cell.text for cell in marked.select("td")[:2]] == ["1", "3"]
    assert "★ the author's final rules" in grid.text


def test_the_finalists_fight_on_fresh_dice(grid):
    again = grid.names["fairest"]
    same_dice = [trepsim.simulate(grid.names["grid"].rules(row), 300_000, seed=1).wins_a for row in again.index[:3]]
    assert set(again.fights) == {300_000}
    assert again.wins_a[:3].tolist() != same_dice


def test_a_grid_of_a_game_with_bands_speaks_in_them():
    bands = {"hard": "a wins under 40%", "even": "a wins under 70%", "easy": True}
    run = Run("grid", rules=STARTER.tweak({"difficulty": bands}), fights=2_000)
    even = [row for row in run.rows("Ahead") if row["Verdict"] == "even"]
    assert run.finding.startswith(f"{len(even)} of 20 rule sets are even for knight")
    assert "fair" not in run.opening


def test_levels_name_a_cause_and_a_lever():
    growing = STARTER.tweak({"params.level": 1, "fighters.knight.HP": "13 + level"})
    run = Run("levels", rules=growing, fights=4_000)
    assert re.search(r"At level 10, changing .* would take the wins for knight from 8\d% to", run.opening)
    flat = Run("levels", rules=STARTER.tweak({"params.level": 1}), fights=4_000)
    assert "No number clearly counts for more" in flat.opening
    assert "What you could change" not in flat.opening


def test_levels_never_offer_a_point_of_a_switch_that_is_already_on():
    training = {"params.level": 1, "params.trains": 1, "grid.trains": [0, 1]}
    growing = STARTER.tweak(training | {"fighters.knight.HP": "14 + trains * (level - 1)"})
    run = Run("levels", rules=growing, fights=4_000)
    assert re.search(r"turning off [Tt]rains would take the wins for knight from 8\d% to 5\d%", run.opening)


def test_a_dossier_opens_with_the_room_that_does_the_harm():
    day = STARTER.tweak(
        {"fighters.rat": {"weapon": "rapier", "HP": 1}, "matchup": {"b": ["rat"], "then": [["duellist"]]}}
    )
    assert re.match("The most harm is done by encounter 2", Run("dossier", rules=day, fights=500).finding)


def test_treps_variants_keep_a_designers_changes():
    readings = trep.variants("readings", "quick-trep")
    assert [readings[name].written("exhaustion.pause") for name in ("skill-1", "pause-3")] == ["1d6", 3]
    assert {reading.params["str_crit"] for reading in readings.values()} == {2}
    with pytest.raises(trepsim.TrepsimError, match="Trep's stats"):
        trep.variants("poison", "monitors")


def test_a_grid_over_the_fighters_names_who_fought():
    rules = STARTER.tweak({"fighters.giant": {"weapon": "sword", "HP": 99}})
    run = Run("grid", rules=rules, axes={"matchup.a": [["knight"], [{"giant": 2}]]}, fights=500)
    assert "between knight or 2 × giant and duellist" in run.finding
    rows = run.rows("Ahead")
    assert [(row["First side"], number(row["Wins for knight or 2 × giant"]) > 99) for row in rows] == [
        ("knight", False),
        ("2 × giant", True),
    ]
    assert rows[1]["Ahead"] == "2 × giant"


def test_a_cells_command_gives_its_rules(command):
    settings = {"matchup.b": ["duellist", "knight"], "weapons.sword.damage": "1d8 + 1", "plate": 3}
    words = shlex.split(unescape(re.search("<code>(.*)</code>", show.cell_link(STARTER, settings).markup)[1]))
    assert words[:5] == ["trepsim", "report", "examples/starter", "--notebook", "dossier"]
    output = command("fight", words[2], *words[5:], "--fights", 500, "--json")[1]
    assert json.loads(output)["wins_a"] == trepsim.simulate(STARTER.tweak(settings), 500).wins_a


def test_the_dossier_of_a_party():
    run = Run("dossier", rules="examples/d20", fights=500)
    table = run.names["table"]
    (spell,) = [row for row in run.rows("Weapon") if row["Weapon"] == "firestorm"]
    (spent,) = [row for row in run.rows("Starts with") if (row["Fighter"], row["Number"]) == ("mage", "spells")]
    assert 0.8 < number(spell["Uses a fight, each"]) == number(spent["Spends or loses"]) <= 1
    party = {row["Fighter"]: row for row in run.rows("Chance to fall, each")}
    assert number(party["mage"]["Chance to fall, each"]) == pytest.approx(100 * (table["mage.HP"] == 0).mean())
    dealt = sum(number(row["Wounds dealt a fight"]) for row in party.values() if row["Side"] == "the party")
    assert dealt < table.filter(regex=r"(warden|scout|priest|mage)\.total\.damage").sum(axis=1).mean() - 1


def test_weak_fighters_still_enter_alive():
    rules = STARTER.tweak({"fighters.knight.HP": 200, "fighters.duellist.HP": 7})
    run = Run("dossier", rules=rules, fights=200)
    weakest = trepsim.fight_table(trepsim.scaled(rules, 50), 1).iloc[0]
    assert (weakest["knight.start.HP"], weakest["duellist.start.HP"]) == (100, 4)
    assert run.rows("Strength")[0]["Strength"] == "50%"
    assert "Everyone's starting HP" in run.pictures[-1]


@pytest.mark.parametrize("notebook", ["grid", "dossier", "tweak", "worth"])
def test_pages_show_a_games_own_measures_and_give_no_verdict_on_a_fixed_length(notebook):
    rules = MEASURED.tweak({"turn.rounds": 3})
    run = Run(notebook, rules=rules, settings={"plate": 4}, before=rules, fights=500)
    assert_is_clean(run)
    assert "close call" in run.text
    assert "scars" in run.finding or notebook == "grid"
    assert not re.search("is fair|is unfair|stalls|are fair", run.finding)
    assert "verdict is" not in run.text


def test_a_tweaks_opening_and_its_table_agree():
    run = Run("tweak", rules="quick-trep", settings={"str_bonus": 0}, fights=2_000)
    wins, *_ = run.rows("Result")
    assert wins["Change"] in run.finding
    assert "STR fighter wins 47.5% to 52.5%" in [row["Promise"] for row in run.rows("Promise")]


def test_how_a_scripted_fight_feels():
    script = {"exhaustion": False, "fighters": {"str": {"DEX": 8, "END": 6}}}
    script["weapons"] = {"heavy": {"hit": "round == 1", "damage": 15}, "light": {"hit": "round == 3", "damage": 30}}
    sample = trepsim.blow_by_blow(case("trep-sevens", script), 300)
    assert sample.fights.drop_duplicates().to_numpy().tolist() == [["b", True, 6, 1, 1, 4]]
    assert sample.attacks.groupby("weapon").damage.sum().to_dict() == {"heavy": 4_500, "light": 9_000}


@pytest.mark.parametrize("name", ["<script>", "=1+1", "$x$", "Épée 剣"])
def test_a_designers_text_stays_text(name):
    rules = STARTER.tweak({"name": name, "weapons": {name: {"damage": "1d6"}}, "about.plate.label": name})
    run = Run("worth", rules=rules, fights=200)
    assert not run.page.select("script")
    assert run.page.select_one(".game").text.startswith(name)
    assert all(f">{escape(name)}" in picture for picture in run.pictures)
    link = show.method(rules, pd.DataFrame({"name": [name]}), "", seed=1, tolerance=5).markup
    exported = b64decode(re.search(r'base64,([^"]+)" download="[^"]+csv"', link)[1]).decode("utf-8-sig")
    assert exported.splitlines()[1] == ("'" if name[0] == "=" else "") + name


def test_the_tweaks_promises_say_what_play_and_settings_they_are_for():
    promise = {"play": "best", "over": {"str_bonus": [0, 1]}, "that": "a wins over 45%"}
    rules = trepsim.load("trep").tweak({"promises.wide": promise})
    rows = Run("tweak", rules=rules, settings={"dex_crit": 1}, fights=300).rows("Promise")
    (row,) = [row for row in rows if row["Name"] == "wide"]
    assert "with best play, at each of 2 settings" in row["Promise"]
    assert row["After"].endswith("at str_bonus=0")


def test_a_grid_over_a_head_count_names_no_one_count():
    rules = trepsim.load("trep").tweak({"params.crowd": 3, "matchup.b": [{"dex": "crowd"}]})
    assert "and 3 × DEX fighter." not in Run("grid", rules=rules, axes={"crowd": [1, 2]}, fights=200).finding


def test_a_survey_agrees_with_the_dossier():
    (duel,) = [row for row in usual("survey").rows("Scenario") if row["Scenario"] == "The duel"]
    assert duel["First side wins"] in usual("dossier").finding


def test_a_tweak_opens_with_the_length_of_fights_only_if_that_changes_much():
    quick = Run("tweak", rules="quick-trep", fights=20_000)
    assert re.match(r"Fights get shorter: .* to 16\.\d.* Wins move by under 2\.5", quick.finding)
    both = Run("tweak", settings={"str_bonus": 5}, fights=2_000)
    assert re.match(r"The largest change .* Fights get shorter", both.finding)
    slight = Run("tweak", settings={"str_crit": 5}, fights=4_000)
    assert "Fights get shorter" in slight.opening.removeprefix(slight.finding)


def test_a_page_opens_with_the_cells_that_follow_its_finding_but_not_with_its_method(tmp_path):
    page = BeautifulSoup(usual("poison").publish(tmp_path / "poison.html").read_text("utf-8"), "html.parser")
    assert [part.b.text for part in page.select("h1 + .trepsim > .reason")] == ["Why.", "What you could change."]
    assert page.select("h1 + .trepsim > .doubt")
    assert not page.select("h1 + .trepsim .made")
