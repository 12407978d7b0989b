"""Python's side of the workbench: its controls, its files and its searches."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import nbformat
import pytest
from conftest import CASES, ROOT

import trepsim
from trepsim.arguments.options import fresh
from trepsim.errors import TrepsimError
from trepsim.rules.schema import NOT_RULES, Section
from trepsim.shipped import built_ins
from trepsim.show.blocks import tag
from trepsim.workbench.form import Form
from trepsim.workbench.lab import answers, memory, widget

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


def meaning(rules):
    """All that a fight depends on, with each fighter's defaults written out."""
    whole = {name: spelt_out(getattr(rules, name)) for name in type(rules).model_fields if name not in NOT_RULES}
    for kind, fighter in rules.fighters.items():
        whole["fighters"][kind] |= spelt_out(
            {**rules.numbers_of(fighter), "target": fighter.target or rules.turn.target}
        )
    return whole


def spelt_out(part):
    if isinstance(part, Section | Mapping):
        return {name: spelt_out(value) for name, value in dict(part).items()}
    return getattr(part, "text", part)


@pytest.mark.parametrize("name", [name for name in built_ins() if not name.startswith("trep/")])
def test_every_control_sets_its_own_key(name):
    rules = trepsim.load(name)
    values = {key: one["value"] for key, one in controls(Form(rules).sections()).items() if one["value"] is not None}
    assert meaning(rules.tweak(values)) == meaning(rules)


def test_a_formula_about_the_target_has_a_box(explore):
    bench, key = explore("examples/d20"), 'weapons.mend.effects.heal.set."target.HP"'
    assert controls(bench.form["sections"])[key]["value"] == "min(target.start.HP, target.HP + 2d4 + 2)"
    bench.edits = {key: "target.start.HP"}
    assert bench.rules.written(key) == "target.start.HP"


def test_a_copied_weapon_can_be_changed_carried_saved_and_opened_again(explore):
    bench = explore()
    bench.serve("copy", table="weapons", name="sword", wanted="big <b>.</b>")
    edits = bench.edits | {"fighters.knight.weapon": ["big <b>.</b>"]}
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
    TWEAK.write_text(game)
    for name, message in [("mine", "there already"), ("game", "the game that you are changing.*Choose another name")]:
        with pytest.raises(TrepsimError, match=message):
            bench.save(name)
    assert GAME.read_text() == TWEAK.read_text() == game


def test_unsaved_edits_wait_while_another_game_is_open(explore):
    bench = explore()
    bench.edits = {"plate": 3}
    bench.serve("open", source="trep")
    assert (bench.rules, bench.edits) == (trepsim.load("trep"), {})
    bench.serve("open", source=str(GAME))
    assert bench.edits == {"plate": 3}


def test_a_slip_in_a_copy_can_be_mended_after_a_visit_to_another_game(explore):
    bench = explore()
    bench.edits = {"weapons.axe": {"damage": "1d8"}, "weapons.axe.damage": "1d10 +"}
    bench.serve("open", source="trep")
    bench.working.result()
    bench.serve("open", source=str(GAME))
    assert not bench.answer
    assert bench.mistake["key"] in controls(bench.form["sections"])


def test_a_tweak_whose_file_has_gone_leaves_its_games_changes_alone(explore):
    TWEAK.write_text('extends = "game.toml"\nparams.plate = 1\n')
    bench = explore()
    bench.edits = {"plate": 3}
    for source in (TWEAK, "trep"):
        bench.serve("open", source=str(source))
    TWEAK.unlink()
    for source, edits in [(TWEAK, {"plate": 1}), ("trep", {}), (GAME, {"plate": 3})]:
        bench.serve("open", source=str(source))
        assert bench.edits == edits


def test_changes_that_a_file_would_be_refused_for_are_a_mistake_before_they_are_saved(explore):
    bench = explore()
    bench.edits = {"poison.delay": 2, "poison.stacking": "plain"}  # which a sweep may set together
    assert bench.mistake["key"] == "poison.delay"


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


POISON = """
params.venom = 2
conditions.poisoned = { fades = "end", effects.sting = { on = "turn", hurt.normal = "venom" } }
weapons.rapier.set.target.poisoned = 2
"""


def test_lines_of_a_rule_file_add_a_rule_with_controls_of_its_own(explore):
    bench = explore()
    bench.edits = {"plate": 3}
    bench.serve("lines", text=POISON)
    by_hand = trepsim.loads(f'extends = "examples/starter"\nparams.plate = 3\n{POISON}')
    assert bench.lines["is_taken"]
    assert bench.rules.differences(by_hand) == {}
    titles = [one["title"] for one in bench.form["others"]]
    assert titles == ["Knight's armour", "venom", "Condition “poisoned”", "rapier's set target.poisoned"]

    venom = controls(bench.form["sections"])["venom"]
    assert (venom["value"], venom["range"]) == (None, [0, 5])
    bench.edits = bench.edits | {"venom": 4, "conditions.poisoned.effects.sting.hurt.normal": "venom + 1d2"}
    bench.serve("lines", text='conditions.poisoned.fades = "turn"')
    saved = trepsim.load(bench.save("mine"))
    assert (saved.params["venom"], saved.conditions["poisoned"].fades) == (4, "turn")
    assert saved.written("conditions.poisoned.effects.sting.hurt.normal") == "venom + 1d2"


@pytest.mark.parametrize(
    "line",
    [
        "weapons.sword.damage = 1d8",
        "weapons.sword.damage = “1d8”",
        "params.plat = 3",
        'attack.hit = "rol > 6"',
        "x = 1",
    ],
)
def test_lines_with_a_mistake_get_a_files_message_and_change_nothing(explore, line):
    bench = explore()
    bench.serve("lines", text=line)
    with pytest.raises(trepsim.RuleError) as in_a_file:
        trepsim.loads(f'{line}\nextends = "examples/starter"')
    assert bench.lines["text"].endswith(str(in_a_file.value).removeprefix("<text>: "))
    assert bench.edits == {}


def test_a_param_says_what_reads_it_and_is_idle_once_nothing_does(explore):
    bench = explore()
    lunge = controls(bench.form["sections"])["lunge"]
    assert lunge["readers"]["shown"][0]["formula"].startswith("1d6 + lunge")
    assert not lunge["is_idle"]
    for edits in [{"weapons.rapier.damage": "1d6"}, {"matchup.b": ["knight"]}]:
        bench.edits = edits
        assert controls(bench.form["sections"])["lunge"]["is_idle"]


def test_a_search_starts_with_the_rules_and_not_with_how_the_party_plays():
    found = controls(Form(trepsim.load("examples/srd-trolls")).sections())
    assert [key for key, control in found.items() if control.get("starts_free")] == ["trolls", "goblins"]


def test_a_restart_forgets_neither_the_open_game_nor_unsaved_changes(explore, monkeypatch):
    monkeypatch.setattr(memory, "get_ipython", object)
    TWEAK.write_text('extends = "game.toml"\nparams = { plate = 1, lunge = 2 }\n')
    bench = explore()
    bench.edits = {"plate": 3}
    bench.serve("open", source=str(TWEAK))
    bench.edits = {"plate": 1, "fighters.knight.HP": 20}

    again = explore()
    assert (again.form["saved_as"], again.edits) == ("mine", {"plate": 1, "fighters.knight.HP": 20})
    again.serve("open", source=str(GAME))
    assert again.edits == {"plate": 3}
    again.save("other")
    again.serve("open", source=str(GAME))
    assert again.edits == {}
    assert explore("trep").form["source"] == "trep"
    memory.FILE.write_text("{")
    assert explore().edits == {}


def search(bench, goal, *levers):
    described = [{"id": lever["key"], "path": bench.rules.path(lever["key"]), **lever} for lever in levers]
    bench.serve("search", goal=goal, levers=described)
    bench.searching.result()
    return bench.search


def test_making_it_fair_offers_the_smallest_change_that_is_fair(explore):
    rules = trepsim.load("trep").tweak(str_crit=12)
    levers = {"key": "str_crit", "value": 12, "range": [0, 12]}, {"key": "dex_crit", "value": 0, "range": [0, 5]}
    found = search(explore(rules), {"word": "fair"}, *levers)
    cells = trepsim.sweep(rules, {"str_crit": range(12)}, 300_000, seed=fresh(1))
    assert found["is_found"]
    assert found["offers"][0]["moves"] == {"str_crit": cells.query("verdict == 'fair'").str_crit.max()}


def test_a_search_can_aim_at_a_measure_by_moving_a_head_count(explore):
    rules = trepsim.load(GAME).tweak({"measures.foes": "sum(b, 1)"})
    count = {"key": "matchup.b", "place": 0, "value": 1, "range": [0, 4]}
    found = search(explore(rules), {"figure": "foes", "value": "3"}, count)
    (offer,) = found["offers"]
    assert offer["moves"] == {"matchup.b": 3}
    assert offer["outcome"].startswith("foes: 3")


def test_a_search_shows_its_progress_and_can_be_stopped(explore, monkeypatch):
    monkeypatch.setattr(widget, "BETWEEN_REPORTS", 0)
    bench = explore()
    states = []

    def stop_once_under_way(change):
        states.append(change.new)
        if change.new.get("share"):
            bench.serve("stop")

    bench.observe(stop_once_under_way, "search")
    found = search(bench, {"figure": "win_a", "value": "70%"}, {"key": "plate", "value": 2, "range": [0, 4]})
    assert found == {"text": "The search was stopped."}
    assert [state["text"] for state in states if state.get("share")] == ["Trying 4 settings…"]


@pytest.fixture
def campaign(explore):
    return explore(CASES / "campaign.toml")


def test_an_edit_goes_into_a_scenario_only_if_that_sets_its_key(campaign):
    campaign.scenario = "pair"
    found = {control["path"].short: key for key, control in controls(campaign.form["sections"]).items()}
    edits = {found["plate"]: 5, found["matchup.b"]: [{"duellist": 3}], found["lunge"]: 0, "plate": 0}
    assert list(edits) == ["scenarios.pair.plate", "scenarios.pair.matchup.b", "lunge", "plate"]
    campaign.edits = edits
    saved = trepsim.load(campaign.save("mine"))
    for name in ["pair", "boss", ""]:
        campaign.scenario = name
        campaign.working.result()
        result = trepsim.simulate(saved.scenario(name) if name else saved, answers.FIRST_FIGHTS)
        assert (campaign.answer["scenario"], campaign.answer["wins_a"]) == (name, result.wins_a)
        assert campaign.answer["difficulty"]["band"] == result.difficulty
        assert campaign.fight.differences(result.rules) == {}
    with pytest.raises(TrepsimError, match="Did you mean 'pair'"):
        campaign.scenario = "pairs"


def test_a_fighter_that_only_a_scenario_has_is_changed_there(campaign):
    campaign.scenario = "boss"
    campaign.edits = {"scenarios.boss.fighters.champion.aim": 3}
    assert controls(campaign.form["sections"])["scenarios.boss.fighters.champion.aim"]["value"] == 1
    assert campaign.fight.written("fighters.champion.aim") == 3


def test_a_mistake_in_one_scenario_is_not_hidden_by_choosing_another(campaign):
    campaign.scenario = "pair"
    campaign.edits = {"scenarios.pair.matchup.b": [], "lunge": 2}
    campaign.scenario = "boss"
    assert campaign.mistake["key"] == "scenarios.pair.matchup.b"


def test_a_scenario_can_be_added_and_taken_back(campaign):
    campaign.serve("lines", text='scenarios.twins.matchup.b = ["knight"]')
    campaign.scenario = "twins"
    campaign.edits = campaign.edits | {"lunge": 3}
    campaign.working.result()
    assert campaign.answer["altered"] == 0
    campaign.edits = {}
    assert (campaign.scenario, campaign.mistake) == ("", {})


def test_a_search_reaches_a_band(campaign):
    campaign.scenario = "pair"
    found = search(campaign, {"word": "easy"}, {"key": "plate", "value": 4, "range": [0, 8]})
    cells = trepsim.sweep(campaign.rules.scenario("pair"), {"plate": range(4, 9)}, 20_000)
    assert found["offers"][0]["moves"] == {"plate": cells.query("difficulty == 'easy'").plate.min()}
    assert found["offers"][0]["outcome"].endswith(": easy")


def test_a_replay_uses_the_controls_labels_and_gives_each_fighter_its_own_line(explore, monkeypatch):
    drawn = []
    monkeypatch.setattr("trepsim.show.timeline.finished", lambda drawing, *_: drawn.append(drawing) or tag("p"))
    bench = explore("trep")
    bench.edits = {"matchup.b": [{"dex": 10}], "fighters.str.skill": 1}
    bench.serve("replay", fight="0")
    assert "uses DEX weapon on STR fighter" in bench.story["html"]
    assert "Weapon skill 1" in bench.story["html"]
    lines = drawn[0].axes[0].lines
    assert [line.get_label() for line in lines[:2]] == ["STR fighter", "DEX fighter 1"]
    assert len({(line.get_color(), line.get_marker(), str(line._dash_pattern)) for line in lines}) == 11


def test_the_start_notebooks_cells_run(explore):
    names = {}
    for cell in nbformat.read(ROOT / "notebooks" / "start.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    names["bench"].close()
    assert len(names["fights"]) == 10_000


def test_questions_about_the_benchs_rules_are_answered_as_for_the_saved_tweak(campaign):
    """The scenario `pair` sets its own plate, which a tweak made in Python would overrule."""
    campaign.edits = {"plate": 0, "matchup.b": ["knight"]}
    saved = trepsim.load(campaign.save("mine"))
    assert campaign.rules.scenario("pair").differences(saved.scenario("pair")) == {}
    assert campaign.rules.tweak(plate=1).scenario("pair").params["plate"] == 1

    def wins(comparison):
        return {name: change.result.wins_a for name, change in comparison.scenarios.items()}

    from_the_file = wins(trepsim.compare(saved.base, saved, fights=answers.FIRST_FIGHTS))
    assert wins(campaign.comparison) == from_the_file
    campaign.scenario = "pair"
    campaign.working.result()
    assert campaign.answer["wins_a"] == from_the_file["pair"]
    assert wins(campaign.comparison) == {}
