"""What an edit did across a game: its scenarios, its promises, and its earlier versions in git."""

import json
import subprocess
from pathlib import Path

import pytest
from notebook_runs import Run

import trepsim

BASE = """
stats = ["HP"]
params.aim = 0
attack.hit = "1d20 >= 10"
damage.down = "HP == 0"
tables.fighters = "foes.csv"
weapons.sword = { hit = "1d20 + aim >= 10", damage = "1d6" }
weapons.claw.damage = "1d6"
fighters.hero = { weapon = "sword", HP = 12 }
matchup = { a = ["hero"], b = ["rat"] }
difficulty = { hard = "a wins under 60%", easy = true }
"""
GAME = """
extends = "base/rules.toml"
scenarios.den.matchup.b = ["wolf"]
scenarios.cave.matchup.b = ["bear"]
promises.den = { scenario = "den", that = ["it is easy", "a wins under 70%"] }
promises.cave = { scenario = "cave", that = "a wins over 90%" }
promises.rats.that = "a wins over 90%"
"""
FOES = "name,weapon,HP\nrat,claw,2\nwolf,claw,7\nbear,claw,20\n"
FIGHTS = ["--fights", 2_000, "--workers", 1]


def git(*words):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *who, *words], check=True, capture_output=True, text=True).stdout


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


@pytest.fixture
def game(tmp_path, monkeypatch):
    """A game with a base and a table, committed once."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    Path("data/base").mkdir(parents=True)
    Path("data/base/rules.toml").write_text(BASE)
    Path("data/base/foes.csv").write_text(FOES)
    Path("data/game.toml").write_text(GAME)
    git("init")
    git("add", ".")
    git("commit", "-m", "Begin")
    return "data/game.toml"


def test_an_edit_to_a_table_shows_in_its_scenario_with_its_band_and_promises(game, command):
    edit("data/base/foes.csv", "wolf,claw,7", "wolf,claw,15")
    status_before = git("status", "--porcelain")
    found = json.loads(command("compare", game, "--since", "HEAD", "--json", *FIGHTS)[1])
    assert git("status", "--porcelain") == status_before
    assert found["edits"] == {"fighters.wolf.HP": [7, 15]}
    assert list(found["scenarios"]) == ["den", "cave"]
    den, cave = found["scenarios"].values()
    assert (den["difficulty"], cave["difficulty"]) == (["easy", "hard"], ["hard", "hard"])
    assert (cave["altered"], cave["win_a"]) == (0, 0)
    assert den["result"]["win_a"] == trepsim.simulate(trepsim.load(game).scenario("den"), 2_000).win_a
    assert {promise["promise"]: promise["fate"] for promise in found["promises"]} == {
        "den: it is easy": "broke",
        "den: a wins under 70%": "mended",
        "cave: a wins over 90%": "already broken",
        "rats: a wins over 90%": "still held",
    }


def test_the_answer_leads_with_the_fight_that_changed(game):
    edit("data/base/foes.csv", "wolf,claw,7", "wolf,claw,15")
    first, band, broke, *_ = trepsim.compare(game, since="HEAD", fights=2_000).lines()
    assert first.startswith("With fighters.wolf.HP 7 → 15 since HEAD, only den changes: side a (hero) wins less often")
    assert band == "den was easy; now it is hard."
    assert broke == "This breaks 1 promise: “den: it is easy”."


def test_edits_to_scenarios_bands_and_promises_are_told(game):
    edit(game, '["bear"]', '["wolf"]\nscenarios.nest.matchup.b = [{ rat = 3 }]\ndifficulty.any = true')
    edit(game, 'rats.that = "a wins over 90%"', 'rats.that = "a wins under 5%"')
    edit(game, '"it is easy", ', "")
    comparison = trepsim.compare(game, since="HEAD", fights=2_000)
    assert comparison.edits["scenarios.cave.matchup.b"] == (["bear"], ["wolf"])
    assert comparison.edits["scenarios.nest"] == ("absent", "present")
    assert comparison.edits["difficulty.any"] == (None, True)
    assert list(comparison.scenarios) == ["cave", "den"]
    assert "It adds 1 promise that the rules don't keep: “rats: a wins under 5%”." in comparison.lines()
    assert "It drops 2 promises" in str(comparison)


def test_a_scenario_and_axes_apply_to_both_sides(game, command):
    line = ["compare", game, "--set", "fighters.hero.HP=14", "--json", "--exact"]
    found = json.loads(command(*line, "--scenario", "cave", "--axis", "aim=0,4")[1])
    cave = trepsim.load(game).scenario("cave")
    wins = [trepsim.simulate(cave.tweak({"fighters.hero.HP": HP}, aim=4), exact=True).win_a for HP in (12, 14)]
    assert set(found["scenarios"]) == {"aim=0", "aim=4"}
    assert found["scenarios"]["aim=4"]["win_a"] == pytest.approx(wins[1] - wins[0])
    assert "den at aim=4" in json.loads(command(*line, "--axis", "aim=4")[1])["scenarios"]


def test_a_scenario_that_is_the_main_fight_is_listed_once():
    rules = trepsim.load("examples/starter").tweak({"scenarios.usual.plate": 2, "scenarios.bare.plate": 0})
    comparison = trepsim.compare(rules, rules.tweak({"fighters.knight.HP": 20}), fights=100)
    assert set(comparison.scenario_table.fight) == {"usual", "bare"}


def test_a_scenario_too_large_to_solve_is_named_and_spares_the_rest(game, monkeypatch):
    rules = trepsim.load(game).tweak({"scenarios.horde.fighters.rat.HP": "1d1000000"})
    comparison = trepsim.compare(rules, rules.tweak(aim=1), exact=True)
    assert set(comparison.scenarios) == {"den", "cave"}
    assert "Left out, as it can't be solved exactly: horde." in str(comparison)


def test_setting_side_b_is_about_that_one_fight(game):
    rules = trepsim.load(game)
    assert not trepsim.compare(rules, rules.tweak({"matchup.b": ["bear"]}), fights=100).scenarios


@pytest.mark.parametrize(("limit", "status"), [(5, 1), (60, 0)])
def test_fail_over(game, command, limit, status):
    code, said, _ = command("compare", game, "--set", "fighters.wolf.HP=15", "--fail-over", limit, *FIGHTS)
    assert code == status
    assert ("more than 5 percentage points in: den." in said) == bool(status)


def test_a_time_and_an_old_name(game, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-03-01T12:00")
    git("commit", "--amend", "--no-edit")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    edit("data/base/rules.toml", "aim = 0", "aim = 1")
    git("mv", "data", "rules")
    git("commit", "-am", "Rename")
    for when in ("2020-03-02", "2 weeks ago"):
        comparison = trepsim.compare(game, "rules/game.toml", since=when, fights=10)
        assert (comparison.edits, comparison.since.date) == ({"aim": (0, 1)}, "2020-03-01")


@pytest.mark.parametrize(
    ("since", "said"),
    [
        ("HEAD~5", "no revision 'HEAD~5' .* commits so far is 1"),
        ("mian", "no revision 'mian'"),
        ("--all", "no revision '--all'"),
        ("1999-01-01", "no commit here from before 1999-01-01"),
    ],
)
def test_a_missing_revision_is_named(game, since, said):
    with pytest.raises(trepsim.TrepsimError, match=said):
        trepsim.compare(game, since=since)


def test_a_missing_file_or_git_or_repository_is_named(game, monkeypatch):
    def refusal(rules=game):
        with pytest.raises(trepsim.TrepsimError) as caught:
            trepsim.compare(rules, since="HEAD")
        return str(caught.value)

    git("rm", "--cached", "data/base/foes.csv")
    git("commit", "-m", "Forget the table")
    assert refusal().startswith("data/base/foes.csv, as of HEAD (commit")
    assert "isn't in that commit" in refusal()
    Path(".git").rename("elsewhere")
    assert "run `git init`" in refusal()
    git("init")
    assert "no commits yet" in refusal()
    assert "came from no file" in refusal(trepsim.loads('extends = "trep"'))
    monkeypatch.setenv("PATH", "")
    assert "this computer has no git" in refusal()


def test_a_base_that_is_built_in_needs_no_history(game):
    Path("data/mine.toml").write_text('extends = "examples/starter"\nparams.plate = 1\n')
    git("add", ".")
    git("commit", "-m", "Mine")
    edit("data/mine.toml", "plate = 1", "plate = 3")
    assert trepsim.compare("data/mine.toml", since="HEAD", fights=10).edits == {"plate": (1, 3)}


def test_a_change_in_one_scenario_of_thirty_is_first_on_the_page(game):
    Path("data/base/foes.csv").write_text(FOES + "".join(f"foe{n},claw,{n + 3}\n" for n in range(30)))
    scenarios = "".join(f'scenarios.room{n}.matchup.b = ["foe{n}"]\n' for n in range(30))
    Path(game).write_text('extends = "base/rules.toml"\n' + scenarios)
    git("commit", "-am", "Thirty rooms")
    edit("data/base/foes.csv", "foe17,claw,20", "foe17,claw,16")
    run = Run("tweak", rules=str(Path(game).resolve()), since="HEAD", fights=500)
    assert run.page.select_one(".finding").text.startswith("Only “room17” changes: hero wins more often")
    first, *others = run.rows("Fight")
    assert "room17" in first["Fight"]
    assert [row["Change, in percentage points"] for row in others] == ["exactly 0"] * 30  # with the main fight
