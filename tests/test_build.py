"""A site holds just what today's files give, and trepsim removes only what it wrote."""

import errno
import html
import json
import os
import pkgutil
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import nbformat
import pandas as pd
import psutil
import pytest
from conftest import ROOT
from nbformat.v4 import new_code_cell, new_notebook, new_output

import trepsim
from trepsim import TrepsimError
from trepsim.site import orders
from trepsim.site.folder import Record, opened

slow = pytest.mark.slow
needs_make = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")
PARAMETERS = 'rules = "trep"  # try str_bonus=2\nsettings = {}\nfights = 7\nseed = 7\ntolerance = 7'
TELL = "import trepsim\nprint('«', trepsim.load(rules).name, settings, fights, seed, tolerance, '»')"


def notebook(name, *cells, parameters=PARAMETERS, tags=("parameters",)):
    first = new_code_cell(parameters, metadata={"tags": list(tags)})
    nbformat.write(new_notebook(cells=[first, *map(new_code_cell, cells or [TELL])]), f"notebooks/{name}.ipynb")


def said(page):
    """What a test's notebook printed between « and »."""
    return html.unescape(re.findall("« ([^<]*) »", Path(f"reports/{page}.html").read_text("utf-8"))[-1])


def stems(paths):
    return sorted(Path(path).stem for path in paths)


def site():
    return stems(Path("reports").glob("*.html"))


def due(**options):
    return stems(trepsim.build(check=True, **options).written)


def variant(name, text="fighters.knight.HP = 20"):
    Path(f"data/{name}.toml").write_text(f'extends = "game.toml"\nname = "{name}"\n{text}\n', "utf-8")


def append(path, text):
    Path(path).write_text(Path(path).read_text("utf-8") + text, "utf-8")


def make(*words, check=True):
    options = {"env": os.environ | {"MAKEFLAGS": ""}, "capture_output": True, "text": True}
    done = subprocess.run(["make", "--no-print-directory", *words], **options)
    assert not (check and done.returncode), done.stderr
    return done


@pytest.fixture
def real_project(command, tmp_path, monkeypatch):
    assert command("init", tmp_path / "game")[0] == 0
    monkeypatch.chdir(tmp_path / "game")


@pytest.fixture
def project(real_project):
    """One whose notebooks are quick, and whose game has a dossier alone."""
    Path("site.toml").write_text("game = []")
    notebook("dossier")
    notebook("tweak")


def test_init_overwrites_nothing(command, tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    status, _, errors = command("init", tmp_path)
    assert (status, "Makefile is there already" in errors, os.listdir(tmp_path)) == (2, True, ["Makefile"])


@pytest.mark.parametrize("base", ["trep", "trep/variants/fire", "examples/pool"])
def test_init_from_a_built_in(command, tmp_path, base):
    assert command("init", tmp_path / "My game", "--from", base)[0] == 0
    assert not trepsim.load(tmp_path / "My game" / "data" / "My-game.toml").differences(trepsim.load(base))
    for path in (tmp_path / "My game" / "notebooks").iterdir():
        assert r"rules = \"data/My-game.toml\"" in path.read_text("utf-8")


def test_pages_go_by_what_rule_files_say(real_project):
    variant("tough")
    append("data/game.toml", '\n[about."fighters.knight"]\ndescription = """\nextends = reach"""\n')
    Path("data/._game.toml").write_bytes(b"\0\5 left by macOS")
    assert {"game-grid", "game-sandbox", "game-worth", "game-dossier", "tough-dossier", "tough-tweak"} <= set(due())
    assert not {"game-tweak", "tough-grid"} & set(due())
    assert not Path("reports").exists()


def test_this_site_has_its_games_own_studies(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    pages = set(due(to=tmp_path))
    assert {"trep-grid", "trep-poison", "monitors-questions", "monitors-dossier", "quick-trep-tweak"} <= pages
    assert "monitors-worth" not in pages


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('gaem = ["grid"]', "Did you mean 'game'"),
        ('game = ["gird"]', "Did you mean 'grid'"),
        ('game = "grid"', "expected a list"),
        ("game = [", "not valid TOML"),
        ('game = [{ listed = "Gold" }]', "expected a list"),
        ('game = [{ notebook = "rate", lisetd = "Gold" }]', "Did you mean 'listed'"),
        ('game = [{ notebook = "sandbox", listed = "Gold" }]', "listed"),
        ('game = [{ notebook = "rate", seed = 2 }]', "sets `seed` itself"),
        ('game = ["rate", { notebook = "rate", listed = "Gold" }]', "listed twice"),
    ],
)
def test_a_faulty_list_of_pages(project, text, message):
    Path("site.toml").write_text(text)
    with pytest.raises(TrepsimError, match=message):
        trepsim.build()


@slow
def test_the_list_of_pages_sets_a_notebooks_own_parameter(project):
    notebook("mine", "print('«', level, '»')", parameters=PARAMETERS + "\nlevel = 3")
    for level in (4, 5):
        Path("site.toml").write_text(f'game = [{{ notebook = "mine", level = {level} }}]')
        trepsim.build(fights=300)
        assert said("game-mine") == str(level)


def test_the_main_game_is_never_a_tweak_or_a_guess(project):
    variant("a-tweak")
    shutil.copy("data/game.toml", "data/another.toml")
    assert Path(orders.main_game()) == Path("data/game.toml")
    os.rename("data/game.toml", "data/third.toml")
    os.remove("data/a-tweak.toml")
    with pytest.raises(TrepsimError, match="there are several"):
        orders.main_game()


@pytest.mark.parametrize(
    ("parameters", "tags", "message"),
    [
        (PARAMETERS, (), "must have the tag `parameters`"),
        ('game = "trep"', ["parameters"], "must set `rules`"),
        ('%precision 2\nrules = "trep"\ngame = trepsim.load(rules)', ["parameters"], "Move line 3"),
        ("rules = = 1", ["parameters"], "line 1 of the parameters cell"),
    ],
)
def test_a_notebook_that_cannot_be_told_its_game(project, parameters, tags, message):
    notebook("dossier", parameters=parameters, tags=tags)
    with pytest.raises(TrepsimError, match=message):
        trepsim.build()
    assert site() == []


@pytest.mark.parametrize("words", [["build", "--to", "data"], ["build", "--to="], ["clean", "--to="], ["lab"]])
def test_folders_that_cannot_be_meant(project, command, words):
    shutil.rmtree("notebooks")
    before = sorted(Path().rglob("*"))
    assert command(*words)[0] == 2
    assert sorted(Path().rglob("*")) == before


def test_lab_compiles_before_it_opens(project, monkeypatch):
    steps = []
    monkeypatch.setattr(trepsim, "simulate", lambda *_: steps.append("compiled"))
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda options: steps.append(options[0]))
    trepsim.lab()
    assert steps == ["compiled", "--LabApp.default_url=/lab/tree/notebooks/start.ipynb"]


@slow
def test_a_build_sets_every_parameter_but_the_designers_own(project):
    Path("site.toml").write_text('game = ["grid", "mine"]')
    variant("tough")
    tried = PARAMETERS.replace("{}", '{"plate": 0}') + '\naxes = {"lunge": [1]}\nbefore = "trep"\nlevel = 3'
    for name in ("grid", "mine", "tweak"):
        notebook(name, "print('«', settings, axes, repr(before), level, '»')", parameters=tried)
    trepsim.build(fights=300)
    assert said("game-dossier") == f"{trepsim.load('data/game.toml').name} {{}} 300 1 5.0"
    assert said("game-grid") == "{} {} 'trep' 3"
    assert said("game-mine") == "{} {'lunge': [1]} 'trep' 3"
    assert said("tough-tweak") == "{} {'lunge': [1]} '' 3"
    assert due(fights=300, axes={"plate": "0..1"}) == ["game-grid", "index"]
    assert len(due(fights=300, seed=2)) == len(due(fights=300, tolerance=4)) == len(due()) == 6


@slow
def test_a_page_depends_on_what_it_read(project, tmp_path, monkeypatch):
    Path("site.toml").write_text('game = ["mine", "twin"]')
    variant("tough")
    Path("data/ideas").mkdir()
    Path("data/loot.csv").write_text("gold\n1\n")
    Path("helpers.py").write_text("import pandas\nLOOT = pandas.read_csv('data/loot.csv')\n")
    for name in ("mine", "twin"):  # the second finds a kernel that has imported the helpers already
        notebook(name, "import glob, helpers\nglob.glob('data/ideas/*')")
    trepsim.build(jobs=1)
    shutil.copytree(".", tmp_path / "copy", copy_function=shutil.copy)  # with new times, too
    monkeypatch.chdir(tmp_path / "copy")
    assert not trepsim.build()

    def stale_with(path, text="\n"):
        before = Path(path).read_bytes() if Path(path).exists() else None
        Path(path).write_bytes((before or b"") + text.encode())
        pages = due()
        Path(path).unlink() if before is None else Path(path).write_bytes(before)
        return [page for page in pages if page != "index"]

    assert stale_with("data/tough.toml") == ["tough-dossier", "tough-tweak"]
    assert len(stale_with("data/game.toml")) == 5
    for path in ("data/loot.csv", "helpers.py", "data/ideas/new.toml"):
        assert stale_with(path) == ["game-mine", "game-twin"]
    assert stale_with("notes.txt") == stale_with("data/notes.txt") == []

    ran = nbformat.read("notebooks/tweak.ipynb", 4)
    ran.cells[1].outputs = [new_output("stream", text="run by hand")]
    nbformat.write(ran, "notebooks/tweak.ipynb")
    assert due() == []
    notebook("tweak", "1")
    os.remove("reports/game-mine.html")
    assert due() == ["game-mine", "index", "tough-tweak"]
    monkeypatch.setattr("trepsim.site.folder.own_code", lambda: "another trepsim")
    assert len(due()) == 6


@slow
def test_a_page_depends_on_files_that_python_never_opens(project):
    Path("site.toml").write_text('game = ["table", "folder", "program"]')
    Path("data/runs").mkdir()
    for path in ("data/kept.parquet", "data/runs/1.parquet"):
        pd.DataFrame({"wins": [1]}).to_parquet(path)
    Path("data/lore.txt").write_text("old")
    notebook("table", "import pandas\npandas.read_parquet('data/' + 'kept.parquet')")
    notebook("folder", "import pandas\npandas.read_parquet('data/runs')")
    notebook("program", "import subprocess\nsubprocess.run(['git', 'hash-object', 'data/lore.txt'])")
    trepsim.build(jobs=1)
    assert due() == []
    pd.DataFrame({"wins": [2]}).to_parquet("data/kept.parquet")
    assert due() == ["game-table", "index"]
    pd.DataFrame({"wins": [2]}).to_parquet("data/runs/1.parquet")
    Path("data/lore.txt").write_text("new")
    assert due() == ["game-folder", "game-program", "game-table", "index"]


@pytest.mark.parametrize("step", ["pathlib.Path.write_bytes", "os.replace"])
def test_a_page_stays_until_its_new_one_is_whole(tmp_path, step):
    with opened(tmp_path) as folder:
        folder.write(Record("page"), {"page.html": b"old", "page.csv": b"old", "page.toml": b"old"})
    real = pkgutil.resolve_name(step)

    def failing(path, other):
        if "page.csv" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, other)

    new = {"page.html": b"new", "page.csv": b"new"}
    with mock.patch(step, failing), opened(tmp_path) as folder, pytest.raises(TrepsimError, match="No space"):
        folder.write(Record("page"), new)
    assert {path.read_bytes() for path in tmp_path.glob("page.*")} == {b"old"}
    assert len(os.listdir(tmp_path)) == 4
    with opened(tmp_path) as folder:
        folder.write(Record("page"), new)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("page.*")} == new


def test_a_build_leaves_no_lock_behind(project, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    with opened("reports"):
        assert os.listdir(tmp_path / "temporary")
    trepsim.build(check=True)
    assert os.listdir(tmp_path / "temporary") == []


@slow
def test_one_page_leaves_nothing_for_the_next(project):
    Path("site.toml").write_text('game = ["first", "second"]')
    state = "print('«', 'x' in dir(), mpl.rcParams['font.size'], pd.options.display.precision, os.getenv('X'),"
    state += " os.path.basename(os.getcwd()), callable(trepsim.sweep), '»')"
    meddle = "x = mpl.rcParams['font.size'] = pd.options.display.precision = trepsim.sweep = 33\n"
    for name in ("first", "second"):
        imports = "import os, matplotlib as mpl, pandas as pd, trepsim"
        notebook(name, imports, state, meddle + "os.environ['X'] = '33'\nos.chdir('data')")
    trepsim.build(jobs=1)
    assert said("game-first") == said("game-second")
    assert re.fullmatch(r"False [\d.]+ \d None game True", said("game-second"))


@slow
def test_a_rule_file_saved_while_its_page_builds(project):
    save = "with open(rules, 'a') as file:\n    file.write('# saved')"
    notebook(
        "dossier",
        TELL,
        f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', f'rules = {{rules!r}}\\n' + {save!r}])",
    )
    trepsim.build()
    assert "# saved" in Path("data/game.toml").read_text("utf-8")
    assert due() == ["game-dossier", "index"]


@slow
def test_pages_go_with_their_rule_files_and_no_other_file_does(project, command):
    variant("tough")
    Path("reports").mkdir()
    Path("reports/my-sweep.csv").write_text("mine")
    Path("reports/index.html").write_text("mine")
    with pytest.raises(TrepsimError, match=r"index\.html is in the way"):
        trepsim.build()
    os.rename("reports/index.html", "reports/notes.html")
    assert command("report", "--notebook", "dossier", "--set", "plate=0")[0] == 0
    shutil.copy("reports/game-dossier.html", "reports/before.html")
    assert not trepsim.build()
    assert "game-dossier-plate-0" in site()

    os.rename("data/tough.toml", "data/hardy.toml")
    append("data/game.toml", "# edited")
    changes = json.loads(command("build", "--json")[1])
    assert stems(changes["removed"]) == ["game-dossier-plate-0", "tough-dossier", "tough-tweak"]
    assert site() == ["before", "game-dossier", "hardy-dossier", "hardy-tweak", "index", "notes"]
    links = set(re.findall(r'href="([^"]+)\.html"', Path("reports/index.html").read_text("utf-8")))
    assert links - {"index"} == {"game-dossier", "hardy-dossier", "hardy-tweak"}

    append("reports/hardy-tweak.html", "my remarks")
    assert not trepsim.clean("data")
    trepsim.clean()
    assert sorted(os.listdir("reports")) == ["before.html", "hardy-tweak.html", "my-sweep.csv", "notes.html"]


@slow
def test_a_page_that_fails_costs_no_other(project, command):
    Path("site.toml").write_text('game = ["crash", "slip"]')
    notebook("crash", "import os\nos._exit(1)")
    notebook("slip", "1 / 0")
    status, _, errors = command("build", "--jobs", "1")
    assert (status, site(), due()) == (2, ["game-dossier", "index"], ["game-crash", "game-slip", "index"])
    crash, slip, rest = errors.splitlines()
    assert re.search("game-crash.html: .* its Jupyter kernel died", crash)
    assert re.search("game-slip.html: .* cell 2 failed: Zero", slip)
    assert rest == "The other pages are up to date."


@slow
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_leaves_whole_pages_and_no_kernels(project):
    Path("site.toml").write_text('game = ["endless"]')
    notebook("endless", "import time\ntime.sleep(600)")
    build = psutil.Popen([sys.executable, "-m", "trepsim", "build", "--jobs", "2"], stderr=subprocess.PIPE, text=True)
    while build.poll() is None and not site():
        time.sleep(0.1)
    kernels = build.children()
    build.send_signal(signal.SIGINT)
    assert (build.communicate(timeout=60)[1].strip(), build.returncode) == ("trepsim: stopped.", 130)
    assert len(kernels) == 2
    assert not any(kernel.is_running() for kernel in kernels)
    assert due() == ["game-endless", "index"]


@slow
@needs_make
def test_make_with_any_file_name(project):
    names = ["D&D", "knight's", "a (1)", "$HOME; {x} 50%", "Épée"]
    Path("data/foes: 1.csv").write_text("name,weapon,HP\nogre,sword,30\n")
    for name in names:
        variant(name, 'tables.fighters = "foes: 1.csv"\npromises.duel.that = "a wins 0% to 100%"')
    assert make("--question", "FIGHTS=300", check=False).returncode == 1
    make("FIGHTS=300", "all", "check")
    assert [said(f"{name}-tweak") for name in names] == [f"{name} {{}} 300 1 5.0" for name in names]
    assert make("FIGHTS=300").stdout == make("--question", "FIGHTS=300").stdout == "Nothing to do in reports.\n"

    make("dossier", "CELL=plate=0 weapons.sword.damage=max(1,d6)", "SEED=2")
    [page] = Path("reports").glob("game-dossier-*.html")
    assert said(page.stem).endswith("{'plate': 0, 'weapons.sword.damage': 'max(1,d6)'} 100000 2 5.0")

    before = sorted(Path("data").iterdir())
    make("clean", "TO=data")
    assert "needs a name" in make("clean", "TO=", check=False).stderr
    make("clean")
    assert (sorted(Path("data").iterdir()), os.listdir("reports")) == (before, [])


@needs_make
def test_too_old_a_python_leaves_no_bad_venv(project, tmp_path, monkeypatch):
    """With stand-ins for Apple's Python 3.9, and for a newer one that only notes what it is asked."""
    os.remove("local.mk")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def python(path, version):
        pretend = f"import sys; sys.version_info = {version}; exec(sys.argv[2])"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\n[ "$1" = -c ] && exec "{sys.executable}" -c "{pretend}" "$@"\necho "$@" >> asked')
        path.chmod(0o755)

    python(tmp_path / "python3", (3, 9))
    assert "needs Python 3.11 or later" in make(check=False).stderr
    assert not Path("asked").exists()
    python(Path(".venv/bin/python"), (3, 9))
    python(tmp_path / "python3", (3, 12))
    make(check=False)
    assert Path("asked").read_text().startswith("-m venv --clear .venv")


@slow
def test_a_real_site_follows_its_grid(real_project):
    trepsim.build(fights=300)
    assert {"game-grid", "game-sandbox", "game-worth", "game-encounters", "game-dossier", "index"} <= set(site())
    linked = [page for page in site() if page.startswith("game-dossier-")]
    assert linked
    assert not trepsim.build(fights=300)
    assert not trepsim.build(fights=301, check=True).removed  # the dossiers may well be wanted again
    trepsim.build(fights=300, axes={"plate": [0]})
    assert len(pd.read_csv("reports/game-grid.csv")) == 1
    assert set(linked) - set(site())


@slow
def test_notebook_parameters_as_people_type_them(command, tmp_path):
    given = ["-p", 'axes={ str_bonus = "[0,1,2]" }', "-p", "fights=1e3", "--to", tmp_path]
    assert command("report", "trep", "--notebook", "grid", *given)[0] == 0
    cells = pd.read_csv(tmp_path / "trep-grid.csv")
    assert (cells.str_bonus.tolist(), set(cells.fights)) == ([0, 1, 2], {1_000})
    before = (tmp_path / "trep-grid.html").read_bytes()
    status, _, errors = command(
        "report", "trep", "--notebook", "grid", "--set", "exhaustion.pause=1d(dex_cap)!", *given
    )
    assert (status, "never stops" in errors, (tmp_path / "trep-grid.html").read_bytes()) == (2, True, before)
    assert "Did you mean 'fights'" in command("report", "trep", "-p", "fihgts=3", "--to", tmp_path)[2]


@slow
def test_a_dossier_of_every_cell(project, command):
    assert command("report", "trep", "--every-cell", "--axis", "str_bonus=0..2")[0] == 0
    assert site() == ["index", "trep-dossier", "trep-dossier-str_bonus-0", "trep-dossier-str_bonus-2"]
