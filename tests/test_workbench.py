"""Python's side of the workbench: its controls, its files and making a fight fair."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import ROOT

import trepsim
from trepsim.arguments.options import fresh
from trepsim.errors import TrepsimError
from trepsim.shipped import built_ins
from trepsim.workbench import answers
from trepsim.workbench.fairness import make_fair
from trepsim.workbench.form import Form

GAME, TWEAK = Path("../data/game.toml"), Path("../data/mine.toml")


@pytest.fixture
def explore(tmp_path, monkeypatch):
    """In the notebooks folder of a project whose game is the starter."""
    for folder in ("data", "notebooks"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setattr(answers, "MOST_FIGHTS", answers.FIRST_FIGHTS)
    shutil.copy(ROOT / "data" / "examples" / "starter.toml", GAME)
    opened = []
    yield lambda rules="data/game.toml": opened.append(trepsim.explore(rules)) or opened[-1]
    for bench in opened:
        bench.close()


def controls(sections):
    return {control["key"]: control for section in sections for control in section["controls"]}


def rewrite(path, old, new):
    text, before = path.read_text(), path.stat().st_mtime_ns
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before + 10**9, before + 10**9))


@pytest.mark.parametrize("name", [name for name in built_ins() if not name.startswith("trep/")])
def test_every_control_sets_its_own_key(name):
    rules = trepsim.load(name)
    values = {
        key: one["value"] for key, one in controls(Form(rules).everything([])).items() if one["value"] is not None
    }
    assert trepsim.simulate(rules.tweak(values), 50).figures() == trepsim.simulate(rules, 50).figures()


def test_a_formula_about_the_target_has_a_box(explore):
    bench, key = explore("examples/d20"), 'weapons.mend.effects.heal.set."target.HP"'
    assert controls(bench.form["sections"])[key]["value"] == "min(target.start.HP, target.HP + 2d4 + 2)"
    bench.edits = {key: "target.start.HP"}
    assert bench.rules.written(key) == "target.start.HP"


def test_a_copied_weapon_can_be_changed_carried_saved_and_opened_again(explore):
    bench = explore()
    copy = next(part["copy"] for part in bench.form["sections"] if part["group"] == "Weapons")
    edits = {'weapons."big <b>.</b>"': copy["entry"], "fighters.knight.weapon": ["big <b>.</b>"]}
    bench.edits = edits
    assert 'weapons."big <b>.</b>".damage' in controls(bench.form["sections"])
    bench.edits = edits | {'weapons."big <b>.</b>".damage': "3d6"}
    assert bench.save("mine") == TWEAK
    assert explore("mine").rules.differences(bench.rules) == {}
    assert explore("mine").edits.keys() == edits.keys()
    assert bench.comparison.changes[0].win_a > 0


@pytest.mark.parametrize("way", ["given", "set"])
def test_rules_that_were_changed_in_python_are_listed_and_saved(explore, way):
    tweaked = trepsim.load(GAME).tweak({"weapons.sword.damage": "2d6"}, plate=3)
    bench = explore(tweaked) if way == "given" else explore()
    if way == "set":
        bench.rules = tweaked
    assert bench.edits == {"weapons.sword.damage": "2d6", "plate": 3}
    assert trepsim.load(bench.save("mine")).differences(tweaked) == {}


def test_an_edit_on_disk_is_picked_up_and_a_broken_file_loses_nothing(explore):
    bench = explore()
    bench.edits = {"plate": 3}
    rewrite(GAME, "[matchup]", "[matchup")
    with pytest.raises(TrepsimError, match="Mend the mistake"):
        bench.save("mine")
    assert "not valid TOML" in bench.mistake["text"]
    assert not bench.mistake["key"]  # so no good change is offered for undoing
    rewrite(GAME, "[matchup", "[measures]\nlong = 'round > 5'\n[matchup]")
    saved = trepsim.load(bench.save("mine"))
    assert (saved.params["plate"], list(saved.measures)) == (3, ["long"])
    assert bench.answer["wins_a"] == trepsim.simulate(saved, answers.FIRST_FIGHTS).wins_a
    assert "long" in bench.answer["figures"]


def test_saving_again_keeps_what_was_written_by_hand(explore):
    TWEAK.write_text(
        '# Why\nextends = "game.toml"\nname = "Mine"\nparams.plate = 3  # heavy\npromises.p.that = "a wins over 5%"\n'
    )
    bench = explore("mine")
    bench.edits = bench.edits | {"fighters.knight.HP": 30}
    rewrite(TWEAK, "plate = 3", "plate = 1")
    saved = trepsim.load(bench.save("mine"))
    assert (saved.name, saved.params["plate"], saved.written("fighters.knight.HP")) == ("Mine", 1, 30)
    assert "p" in saved.promises
    assert "# Why" in TWEAK.read_text()
    assert "# heavy" in TWEAK.read_text()


def test_setting_the_rules_to_the_game_leaves_a_saved_tweak_alone(explore):
    TWEAK.write_text('extends = "game.toml"\nparams.plate = 1\n')
    bench = explore("mine")
    bench.rules = GAME
    with pytest.raises(TrepsimError):
        bench.save("mine")
    assert trepsim.load(TWEAK).params["plate"] == 1


def test_no_other_file_is_replaced(explore):
    bench, game = explore(), GAME.read_text()
    with pytest.raises(TrepsimError, match="Nothing has been changed"):
        bench.save("mine")
    bench.edits = {"plate": 3}
    with pytest.raises(TrepsimError, match="there already"):
        bench.save("game")
    assert GAME.read_text() == game


def test_unsaved_edits_wait_while_another_game_is_open(explore):
    bench = explore()
    bench.edits = {"plate": 3}
    bench._serve("open", source="trep")
    assert (bench.rules, bench.edits) == (trepsim.load("trep"), {})
    bench._serve("open", source=str(GAME))
    assert bench.edits == {"plate": 3}


def test_a_slip_in_a_copy_can_be_mended_after_a_visit_to_another_game(explore):
    bench = explore()
    bench.edits = {"weapons.axe": {"damage": "1d8"}, "weapons.axe.damage": "1d10 +"}
    bench._serve("open", source="trep")
    bench.working.result()
    bench._serve("open", source=str(GAME))
    assert not bench.answer
    assert bench.mistake["key"] in controls(bench.form["sections"])


def test_a_tweak_whose_file_has_gone_leaves_its_games_changes_alone(explore):
    TWEAK.write_text('extends = "game.toml"\nparams.plate = 1\n')
    bench = explore()
    bench.edits = {"plate": 3}
    for source in (TWEAK, "trep"):
        bench._serve("open", source=str(source))
    TWEAK.unlink()
    for source, edits in [(TWEAK, {"plate": 1}), ("trep", {}), (GAME, {"plate": 3})]:
        bench._serve("open", source=str(source))
        assert bench.edits == edits


def test_a_mistake_that_only_fights_can_find_is_shown(explore):
    bench = explore()
    bench.edits = {"weapons.sword.damage": "6 // (1d6 - 1)", "plate": 3}
    bench.working.result()
    assert bench.mistake["key"] == "weapons.sword.damage"
    assert bench.answer.get("edits") is None


def test_the_answer_ends_with_what_never_came_into_play(explore):
    bench = explore()
    bench.working.result()
    assert bench.answer["remarks"] == []
    bench.edits = {"fighters.knight.weapon": ["sword", "rapier"], "matchup.b": ["knight"]}
    bench.working.result()
    assert bench.answer["remarks"] == ["Never came into play in the 2,000 fights looked at: the weapon rapier."]


def test_making_it_fair_offers_the_smallest_change_that_is_fair():
    rules = trepsim.load("trep").tweak(str_crit=12)
    found = make_fair(rules, {"str_crit": [12, 0, 12], "dex_crit": [0, 0, 5]}, 1, lambda: True)
    cells = trepsim.sweep(rules, {"str_crit": range(12)}, 300_000, seed=fresh(1))
    assert found["is_found"]
    assert found["offers"][0]["settings"] == {"str_crit": cells.query("verdict == 'fair'").str_crit.max()}
