"""Sweeps on disk: where they may be written, and that they come back as they were."""

import os
import re

import pandas as pd
import pytest
from conftest import CASES

import trepsim
from trepsim.questions import sweep

RISUS, AXES = CASES / "risus.toml", {"a_dice": [3, 4, 5]}


def test_a_second_sweep_to_the_same_file_is_refused_and_the_first_keeps_every_row(tmp_path, monkeypatch):
    out, results_of, refusals = tmp_path / "cells.csv", sweep.results_of, []

    def interrupted(cells, effort, workers):
        if effort.fights == 200 and cells[0].cells[0].params == {"a_dice": 4}:
            with pytest.raises(trepsim.TrepsimError, match="another run is writing this") as refusal:
                trepsim.sweep(RISUS, AXES, 10, out=out)
            refusals.append(refusal)
        return results_of(cells, effort, workers)

    monkeypatch.setattr(sweep, "BATCH_CELLS", 1)
    monkeypatch.setattr(sweep, "results_of", interrupted)
    cells = trepsim.sweep(RISUS, AXES, 200, out=out)
    assert (cells.a_dice.tolist(), len(refusals)) == ([3, 4, 5], 1)
    assert len(trepsim.sweep(RISUS, AXES, 10, out=out)) == 3


def test_a_sweep_whose_batches_were_deleted_meanwhile_writes_nothing(tmp_path, monkeypatch):
    results_of = sweep.results_of

    def deleting(*arguments):
        for batch in tmp_path.rglob("0*.parquet"):
            batch.unlink()
        return results_of(*arguments)

    monkeypatch.setattr(sweep, "BATCH_CELLS", 1)
    monkeypatch.setattr(sweep, "results_of", deleting)
    with pytest.raises(trepsim.TrepsimError, match="can't be written"):
        trepsim.sweep(RISUS, AXES, 10, out=tmp_path / "cells.csv")
    assert not (tmp_path / "cells.csv").exists()


@pytest.mark.parametrize("out", ["foes.csv", "other/../foes.csv", "link.csv"])
def test_a_sweep_never_replaces_the_games_own_files(tmp_path, command, out):
    files = {"foes.csv": "name,weapon,HP\nogre,sword,20\n", "game.toml": 'extends = "examples/starter"\n'}
    files["game.toml"] += 'tables.fighters = "foes.csv"\n'
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").hardlink_to(tmp_path / "game.toml")
    (tmp_path / "other").mkdir()
    status, _, errors = command("sweep", tmp_path / "game.toml", "--fights", 10, "--out", tmp_path / out)
    assert (status, "these rules are read from this file" in errors) == (2, True)
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.mark.parametrize("out", ["~/c.csv", "~/c.parquet", "run12:30.parquet", "run12:30.csv", "[a]*/c.parquet"])
def test_any_name_that_a_file_can_have(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    try:
        stored = trepsim.sweep(RISUS, AXES, 10, out=out)
    except trepsim.TrepsimError:
        if os.name == "nt" and out[0] != "~":
            pytest.skip("Windows has no such names")
        raise
    assert stored.equals(trepsim.sweep(RISUS, AXES, 10))
    assert trepsim.read_results(out).equals(stored)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / out.removeprefix("~/")]


@pytest.mark.parametrize("names", [["1", "007"], ["true", "FALSE"], ["1", "1d6"], ["'1", "1"], ["NA", "1.5"], ["1e3"]])
def test_a_text_axis_comes_back_from_a_csv_as_text(tmp_path, names):
    rules = trepsim.load("trep").tweak({"weapons": {name: {"damage": "1d6"} for name in names}})
    axes = {"fighters.str.weapon": names, "turn.reorder": [True, False], "str_bonus": [-1]}
    stored = trepsim.sweep(rules, axes, 10, out=tmp_path / "cells.csv")
    pd.testing.assert_frame_equal(stored, trepsim.sweep(rules, axes, 10), check_exact=True)


@pytest.fixture
def saved(tmp_path):
    """Read a stored sweep again after an edit to its text."""
    cells = trepsim.sweep(RISUS, AXES, 2_000, out=(path := tmp_path / "cells.csv"))

    def read(edit):
        path.write_text(edit(path.read_text()))
        return trepsim.read_results(path), cells

    return read


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace("\n", ",\n,,,\n\n"),
        lambda text: f"My sweep\n\n{text}",
        lambda text: re.sub(r"(?m)^(\d),2000", r"\1.0,2000.0", text),
        lambda text: text.replace("unfair", " Unfair "),
    ],
)
def test_a_csv_that_was_saved_again_reads_the_same(saved, edit):
    pd.testing.assert_frame_equal(*saved(edit), check_exact=True)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda text: text.replace(",", ";").replace(";2000", ";2.000"), "column fights .* row 2 has '2.000'"),
        (lambda text: text.replace("unfair", "bad"), "column verdict .* has 'bad'"),
        (lambda text: text.rstrip().rsplit(",", 8)[0], "row 4 has ''"),
        (lambda text: text.replace("verdict", "result"), "no column verdict"),
    ],
)
def test_a_damaged_csv_is_refused_with_the_place(saved, edit, said):
    with pytest.raises(trepsim.TrepsimError, match=said):
        saved(edit)
