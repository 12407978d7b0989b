"""The command line's output, and results on disk."""

import json
import re
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from conftest import CASES, ROOT

import trepsim
from trepsim.estimates import results_csv
from trepsim.questions import sweep

NAMES = "fights wins_a wins_b draws unresolved win_a win_a_low win_a_high edge edge_low edge_high out_of_balance"
NAMES = {*NAMES.split(), "verdict", "mean_rounds", "mean_pauses"}
AWKWARD = ["<script>", "=1+1", "$x$", "Épée 剣", "'-quoted"]


def test_fight(command):
    status, output, errors = command("fight", "trep", "--set", "exhaustion.pause=1d6", "--fights", "5,000", "--json")
    result = json.loads(output)
    assert (status, errors, result["fights"]) == (0, "", 5_000)
    assert set(result) >= NAMES
    assert result["wins_a"] == trepsim.simulate(trepsim.load("trep").tweak({"exhaustion.pause": "1d6"}), 5_000).wins_a
    assert (
        f"wins {result['win_a']:.1%}" in command("fight", "trep", "--set", "exhaustion.pause=1d6", "--fights", 5000)[1]
    )


def test_the_classic_line(command):
    settings = ["str_stamina=1", "dex_cap=0", "str_bonus=0", "str_crit=1", "dex_crit=0"]
    output = command("sweep", "trep", "--fights", 2000, "--classic", *(w for s in settings for w in ("--set", s)))[1]
    line = r"2000: \(rnd avg 16 exh: 2\) \(stend:1 dlim:0 st:0 s12:1 d12:0\) \(dex/str: (\d+)/(\d+) \((\d+)\)\)\n"
    dex, strength, tenths = map(int, re.fullmatch(line, output).groups())
    assert (dex + strength, tenths) == (2000, (dex - strength) // 2)


def test_odds(command):
    odds = json.loads(command("odds", "-1d2 + bonus", "--set", "bonus=3", "--json")[1])
    assert (odds["mean"], odds["distribution"]) == (1.5, {"1": 0.5, "2": 0.5})


def test_check_exits_with_1_unless_all_hold(command):
    assert command("check", "trep", CASES / "risus.toml")[0] == 0
    status, output, _ = command("check", "trep", "--set", "str_bonus=3")
    assert (status, "1 broken" in output) == (1, True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("replay trep --fight 3", "Fight 3 of seed 1"),
        ("compare trep --set str_bonus=2 --fights 2000", "With str_bonus 1 → 2"),
        ("compare trep quick-trep --precision 1", "exhaustion.pause 2d6 → 1d6"),
        ("tune trep --axis str_bonus=0..3 --win 62%", "str_bonus=2 reaches"),
        ("worth trep STR armour --fights 2000", "One point of armour counts most"),
        (f"fight {CASES}/risus.toml --exact", "exactly 89.5031%"),
    ],
)
def test_each_question_reads_as_a_sentence_or_as_json(command, line, said):
    assert said in command(*line.split())[1]
    assert json.loads(command(*line.split(), "--json")[1])


@pytest.mark.parametrize("question", ["fight", "survey", "rate --armies --groups 8", "worth", "tournament", "check"])
def test_inside_a_project_a_question_needs_no_rules(command, tmp_path, monkeypatch, question):
    name, *options = [*question.split(), "--fights", 50]
    monkeypatch.chdir(tmp_path)
    assert "name the rules, since this folder is no project" in command(name, *options)[2]
    command("init", "game")
    monkeypatch.chdir("game")
    answer = command(name, *options)
    assert answer[1]
    assert answer == command(name, "data/game.toml", *options)


def test_a_sweep_gives_the_same_cautions_in_python(command):
    lacking = {"fighters.wolf.like": "duellist", "fighters.wolf.left_out": "Trips"}
    settings = [word for key, value in lacking.items() for word in ("--set", f"{key}={value}")]
    errors = command("sweep", "examples/starter", *settings, "--axis", "matchup.b=duellist,wolf", "--fights", 10)[2]
    assert errors == "Left out of wolf, and so of this answer: Trips.\n"
    foes = {"matchup.b": ["duellist", "wolf"]}
    for axes in (foes, pd.DataFrame(foes)):
        with pytest.warns(UserWarning, match=errors.strip()):
            trepsim.sweep(trepsim.load("examples/starter").tweak(lacking), axes, 10)


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "trepsim", "--help"], capture_output=True, text=True
    )
    assert "sweep" in ran.stdout
    assert not re.search(r"\| +(numba|numpy|pandas|matplotlib|pydantic)\b", ran.stderr)


@pytest.mark.parametrize("name", ["cells.csv", "cells.parquet"])
def test_a_stored_sweep_reads_back_as_it_was(tmp_path, name):
    rules = trepsim.load("trep").tweak({"weapons": {weapon: {"damage": "1d6"} for weapon in AWKWARD}})
    axes = {"fighters.str.weapon": AWKWARD, "str_bonus": [-1, 1]}
    stored = trepsim.sweep(rules, axes, 100, out=tmp_path / name)
    pd.testing.assert_frame_equal(stored, trepsim.sweep(rules, axes, 100))
    assert [path.name for path in tmp_path.iterdir()] == [name]
    if name.endswith("csv"):
        assert not re.search(r"^[=+@]", (tmp_path / name).read_text("utf-8-sig"), re.MULTILINE)


@pytest.mark.parametrize("name", ["format-1.csv", "format-1.parquet"])
def test_results_stored_in_format_1_still_open(name):
    cells = trepsim.read_results(ROOT / "tests" / "stored" / name)
    assert set(cells) >= NAMES
    assert (cells.str_bonus.tolist(), cells.fights.tolist()) == ([0, 1], [1000, 1000])


def test_results_whose_numbers_a_spreadsheet_has_dressed_up_are_refused(tmp_path):
    pd.read_csv(ROOT / "tests" / "stored" / "format-1.csv").assign(fights="1,000").to_csv(tmp_path / "saved.csv")
    with pytest.raises(trepsim.TrepsimError, match="column fights is no longer plain numbers"):
        trepsim.read_results(tmp_path / "saved.csv")


@pytest.mark.parametrize("name", ["cells.csv", "cells.parquet"])
def test_an_exact_sweep_is_stored_with_no_count_of_fights(tmp_path, name):
    cells = trepsim.sweep(CASES / "risus.toml", {"a_dice": [4]}, exact=True, out=tmp_path / name)
    assert (cells.fights.isna().all(), round(cells.win_a[0], 6)) == (True, 0.895031)


def test_results_from_a_newer_version_are_refused(tmp_path):
    pd.read_csv(ROOT / "tests" / "stored" / "format-1.csv").assign(format=2).to_csv(tmp_path / "new.csv")
    with pytest.raises(trepsim.TrepsimError, match="Upgrade"):
        trepsim.read_results(tmp_path / "new.csv")


@pytest.mark.parametrize(("change", "again"), [({}, 16), ({"seed": 2}, 36), ({"rules": "quick-trep"}, 36)])
def test_an_interrupted_sweep_resumes_unless_it_is_stale(tmp_path, monkeypatch, change, again):
    job = {"rules": "trep", "axes": {"str_bonus": range(6), "str_crit": range(6)}, "fights": 500}
    measured, results_of = [], sweep.results_of

    def counting(cells, *rest):
        if sum(measured) == 20 and not resumed:
            raise KeyboardInterrupt
        measured.append(len(cells))
        return results_of(cells, *rest)

    monkeypatch.setattr(sweep, "BATCH_CELLS", 10)
    monkeypatch.setattr(sweep, "results_of", counting)
    resumed, out = False, tmp_path / "cells.parquet"
    with pytest.raises(KeyboardInterrupt):
        trepsim.sweep(**job, out=out)
    assert not out.exists()
    resumed = True
    finished = trepsim.sweep(**job | change, out=out)
    assert sum(measured) == 20 + again
    assert finished.equals(trepsim.sweep(**job | change))


def test_a_spreadsheet_would_run_nothing_in_an_exported_table():
    written = results_csv.to_csv(
        pd.DataFrame({"=name": ["=1+1", "@x", "-1d6", "-3", "fine"], "edge": [-1.5] * 5})
    ).decode()
    assert written.split() == ["'=name,edge", "'=1+1,-1.5", "'@x,-1.5", "'-1d6,-1.5", "-3,-1.5", "fine,-1.5"]


@pytest.mark.slow
def test_ctrl_c_stops_fights_that_would_run_for_days(tmp_path):
    endless = [
        CASES / "trep-stalemate.toml",
        "--set",
        "turn.max_rounds=100000",
        "--axis",
        "str_bonus=0,1",
        "--fights",
        "1e11",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "trepsim", "sweep", *endless, "--out", tmp_path / "a.csv"], stderr=subprocess.PIPE
    )
    while not list(tmp_path.iterdir()) and process.poll() is None:
        time.sleep(0.1)
    time.sleep(2)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1].strip(), process.returncode) == (b"trepsim: stopped.", 130)
    assert not list(tmp_path.iterdir())
