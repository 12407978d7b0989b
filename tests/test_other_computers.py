"""The command line where the output or the install is not as it is here."""

import gzip
import io
import os
import re
import subprocess
import sys
from base64 import b64decode

import pytest
from conftest import ROOT

from trepsim import cli
from trepsim.kernel import wasm


def on_windows(monkeypatch, *words):
    """The bytes that Windows would put in a file for `trepsim … > file`."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(os, "linesep", "\r\n")
    monkeypatch.setattr(sys, "stdout", output)
    monkeypatch.setattr(sys, "argv", ["trepsim", *words, "--fights", "100"])
    monkeypatch.setattr("gc.freeze", lambda: None)
    with pytest.raises(SystemExit):
        cli.main()
    return output.buffer.getvalue()


def test_rows_end_once_on_windows(monkeypatch):
    written = on_windows(monkeypatch, "sweep", "trep", "--axis", "str_bonus=0,1")
    assert (written.count(b"\r\n"), written.count(b"\r")) == (3, 3)


def test_redirected_output_is_utf_8_on_windows(monkeypatch):
    assert "1 → 2".encode() in on_windows(monkeypatch, "compare", "trep", "--set", "str_bonus=2")


def test_the_readme_warns_of_what_goes_wrong_on_other_computers():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    for warning in (r"Intel Mac[^.]* Python", r"ARM[^.]* x64 Python", r"`--out.{,60} PowerShell"):
        assert re.search(warning, readme)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--help"], ["odds", "1d1000"]])
def test_a_full_disk_gets_a_message(words):
    with open("/dev/full", "w") as full:
        ran = subprocess.run([sys.executable, "-m", "trepsim", *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "trepsim: the output can't be written: No space left on device\n")


@pytest.mark.slow
def test_fights_run_with_nowhere_to_keep_the_compiled_kernel():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}  # which takes no function from a file
    words = [sys.executable, "-m", "trepsim", "fight", "examples/starter", "--fights", "100"]
    ran = subprocess.run(words, env=os.environ | nowhere, capture_output=True, text=True)
    assert (ran.returncode, " of 100 fights" in ran.stdout) == (0, True)
    assert "set NUMBA_CACHE_DIR" in ran.stderr


@pytest.fixture
def as_on_windows(monkeypatch):
    """In every process that is started from here on."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "windows"))
    asking = "import llvmlite.binding.targets as targets; print(targets.os.name)"
    assert subprocess.check_output([sys.executable, "-c", asking], text=True) == "nt\n"


@pytest.mark.slow
def test_the_sandbox_compiles_to_the_same_bytes_on_windows(request):
    here = gzip.decompress(b64decode(wasm.modules()[8]))
    request.getfixturevalue("as_on_windows")
    assert wasm._compile_in_child(8) == here


@pytest.mark.slow
def test_a_whole_build_on_windows(as_on_windows, tmp_path):
    def trepsim(*words, folder):
        ran = subprocess.run([sys.executable, "-m", "trepsim", *words], cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr

    game = tmp_path / "My game"
    trepsim("init", game.name, folder=tmp_path)
    (game / "site.toml").write_text('My-game = ["sandbox"]')
    trepsim("build", "--fights", "200", folder=game)
    assert {"index", "My-game-dossier", "My-game-sandbox"} <= {page.stem for page in (game / "reports").glob("*.html")}
