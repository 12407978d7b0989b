"""Upgrading a project that 0.1.1 made and built, or that a later trepsim will."""

import json
import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import ROOT

import trepsim
from trepsim.site import starter


@pytest.fixture
def old_project(tmp_path, monkeypatch):
    with ZipFile(ROOT / "tests" / "stored" / "project-0.1.1.zip") as stored:
        stored.extractall(tmp_path / "my-game")
    monkeypatch.chdir(tmp_path / "my-game")


def files(folder="."):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def edit(name, old, new):
    content = Path(name).read_bytes()
    assert old in content
    Path(name).write_bytes(content.replace(old, new))


def test_a_build_names_the_step(old_project, command):
    before = files()
    for words in (["build"], ["report", "data/my-game.toml"]):  # the old Makefile runs the second
        status, _, errors = command(*words)
        assert (status, "run `trepsim upgrade`" in errors) == (2, True)
    assert files() == before


def test_an_unedited_project_becomes_a_new_one(old_project, command, tmp_path):
    edit("notebooks/grid.ipynb", b'"execution_count": null', b'"execution_count": 3')  # run by hand
    edit("Makefile", b"\n", b"\r\n")  # checked out on Windows
    before = files()
    assert not [note for note in trepsim.upgrade().notes if "edited" in note]
    command("init", tmp_path / "new" / "my-game")
    after, new = files(), files(tmp_path / "new" / "my-game")
    assert {name for name in new if after[name] != new[name]} <= {"data/my-game.toml", "requirements.txt", "local.mk"}
    assert after["data/my-game.toml"] == before["data/my-game.toml"]
    assert after["requirements.txt"] == new["requirements.txt"] + b"# " + before["requirements.txt"]
    assert after["local.mk"] == new["local.mk"] + b"# " + before["local.mk"]
    assert command("upgrade")[1] == "The project is up to date.\n"


def test_every_edit_is_kept_and_named(old_project):
    shutil.copy("notebooks/worth.ipynb", "notebooks/mine.ipynb")
    edit("notebooks/grid.ipynb", b"seed = 1", b"seed = 99")
    edit("reports.mk", b"100000", b"5000")
    edit("Makefile", b"include reports.mk", b"FIGHTS = 5000\ninclude reports.mk")
    edit("requirements.txt", b"\n", b"\nplotly\n")
    shutil.rmtree(".github")
    before, notes = files(), "\n".join(trepsim.upgrade().notes)
    after = files()
    for name in ("notebooks/grid.ipynb", "reports.mk"):
        assert after[f"before-upgrade/{name}"] == before[name] != after[name]
        assert f"Yours is now before-upgrade/{name}" in notes
    assert all(after[name] == before[name] for name in ("Makefile", "notebooks/mine.ipynb"))
    assert "The new one is Makefile.new" in notes
    assert "notebooks/mine.ipynb can't run" in notes
    assert b"\nplotly\n" in after["requirements.txt"]
    assert not Path(".github").exists()
    assert trepsim.upgrade().written == []


def test_a_later_upgrade(command, tmp_path, monkeypatch):
    command("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    edit("notebooks/grid.ipynb", b"seed = 1", b"seed = 99")
    edit("README.md", b"Balance reports", b"My game")
    later = {name: text.replace(b"seed = 1", b"seed = 2") for name, text in starter.standard_files().items()}
    monkeypatch.setattr(
        starter, "standard_files", lambda: later | {"notebooks/new.ipynb": later["notebooks/grid.ipynb"]}
    )
    written = json.loads(command("upgrade", "--json")[1])["written"]
    assert {"notebooks/worth.ipynb", "notebooks/new.ipynb", "notebooks/grid.ipynb.new"} <= set(written)
    assert not {"notebooks/grid.ipynb", "README.md", "README.md.new"} & set(written)
    assert b"data/" in files()["notebooks/new.ipynb"]


def test_upgrade_outside_a_project(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (command("upgrade")[0], files()) == (2, {})


def test_clean_knows_the_old_pages_from_the_designers_files(old_project):
    shutil.copy("reports/my-game-dossier.html", "reports/before.html")
    edit("reports/my-game-dossier.csv", b"win_a", b"my heading")
    trepsim.clean()
    assert sorted(os.listdir("reports")) == ["before.html", "my-game-dossier.csv"]


@pytest.mark.slow
def test_an_upgraded_project_builds_over_its_old_site(old_project):
    trepsim.upgrade()
    Path("site.toml").write_text("my-game = []")
    changes = trepsim.build(fights=300)
    assert [path.name for path in changes.written] == ["my-game-dossier.html", "index.html"]
    assert [path.name for path in changes.removed] == ["my-game-dossier-plate-0.html"]
    assert not list(Path("reports").glob("*plate-0*"))
