"""Projects that an earlier trepsim made, or that a later one will upgrade."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import ROOT
from notebook_runs import Run

import trepsim
from trepsim.project import starter


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Go into a project that some version made."""

    def enter(version):
        with ZipFile(ROOT / "tests" / "stored" / f"project-{version}.zip") as project:
            project.extractall(tmp_path / "my-game")
        monkeypatch.chdir(tmp_path / "my-game")

    return enter


def files(folder="."):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def edit(name, old, new):
    content = Path(name).read_bytes()
    assert old in content
    Path(name).write_bytes(content.replace(old, new))


@pytest.mark.parametrize("name", ["grid", "dossier", "tweak", "worth", "encounters", "tournament", "tactics", "levels"])
def test_the_last_releases_notebooks_still_run(stored, name):
    stored("0.2.0")
    settings = {"plate": 3} if name == "tweak" else {}
    assert Run(name, Path.cwd(), fights=200, settings=settings).finding


def test_a_build_names_the_step(stored, command):
    stored("0.1.1")
    before = files()
    for words in (["build"], ["report", "data/my-game.toml"]):  # the old Makefile runs the second
        status, _, errors = command(*words)
        assert (status, "run `trepsim upgrade`" in errors) == (2, True)
    assert files() == before


def test_an_unedited_project_becomes_a_new_one(stored, command, tmp_path):
    stored("0.2.0")
    edit("notebooks/grid.ipynb", b'"execution_count": null', b'"execution_count": 3')  # run by hand
    edit("Makefile", b"\n", b"\r\n")  # checked out on Windows
    before = files()
    assert not [note for note in trepsim.upgrade().notes if "edited" in note]
    command("init", tmp_path / "new" / "my-game")
    after, new = files(), files(tmp_path / "new" / "my-game")
    different = {name for name in new if starter.edition(name, after[name]) != starter.edition(name, new[name])}
    assert different <= {"data/my-game.toml", "requirements.txt", "local.mk"}
    assert after["data/my-game.toml"] == before["data/my-game.toml"]
    assert after["requirements.txt"] == new["requirements.txt"] + b"# " + before["requirements.txt"]
    assert after["local.mk"] == new["local.mk"] + b"# " + before["local.mk"]
    assert command("upgrade")[1] == "The project is up to date.\n"


def test_a_project_with_no_record_of_its_files_loses_none(stored):
    stored("0.1.1")
    shutil.copy("notebooks/worth.ipynb", "notebooks/mine.ipynb")
    edit("requirements.txt", b"\n", b"\nplotly\n")
    before = files()
    notes = "\n".join(trepsim.upgrade().notes)
    after = files()
    for name in ("notebooks/grid.ipynb", "reports.mk"):
        assert after[f"before-upgrade/{name}"] == before[name] != after[name]
        assert f"Yours is now before-upgrade/{name}" in notes
    assert all(after[name] == before[name] for name in ("Makefile", "notebooks/mine.ipynb", "data/my-game.toml"))
    assert "The new one is Makefile.new" in notes
    assert "notebooks/mine.ipynb can't run" in notes
    assert b"\nplotly\n" in after["requirements.txt"]
    assert trepsim.upgrade().written == []
    assert Run("dossier", Path.cwd(), fights=50).finding


def test_a_later_upgrade(command, tmp_path, monkeypatch):
    command("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    edit("notebooks/grid.ipynb", b"seed = 1", b"seed = 99")
    shutil.rmtree(".github")
    edit("README.md", b"Balance reports", b"My game")
    later = {name: text.replace(b"seed = 1", b"seed = 2") for name, text in starter.standard_files().items()}
    monkeypatch.setattr(
        starter, "standard_files", lambda: later | {"notebooks/new.ipynb": later["notebooks/grid.ipynb"]}
    )
    written = json.loads(command("upgrade", "--json")[1])["written"]
    assert {"notebooks/worth.ipynb", "notebooks/new.ipynb", "notebooks/grid.ipynb.new"} <= set(written)
    assert not {"notebooks/grid.ipynb", "README.md", "README.md.new"} & set(written)
    assert not Path(".github").exists()
    assert b"data/" in files()["notebooks/new.ipynb"]


def test_upgrade_outside_a_project(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (command("upgrade")[0], files()) == (2, {})
