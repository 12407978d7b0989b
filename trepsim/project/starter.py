"""A small project for a designer's own game."""

import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from trepsim import __version__
from trepsim.errors import TrepsimError, unknown
from trepsim.files import write
from trepsim.rules.files.json_schema import json_schema
from trepsim.rules.files.reading import FORMAT
from trepsim.rules.rules import load
from trepsim.shipped import NOTEBOOKS, WORKFLOW, built_ins, manual
from trepsim.site.contents import cells, digest
from trepsim.site.orders import OF_A_GAME, OF_EVERY_FILE

TEMPLATE = Path(__file__).parent / "template"
CHECK_WORKFLOW = Path(__file__).parent / "check.yml"
IGNORED = ".venv/\n.ipynb_checkpoints/\n/local.mk\n/reports/\n"
STAMP = ".trepsim.json"  # the standard files as they were written, so that an upgrade can tell which were edited
RULES_LINE = re.compile(rb'(?<="rules = \\").+?(?=\\")')  # the name in a notebook's `rules = "…"`
UNREACHABLE = "Before you publish, put an address for trepsim that GitHub can reach in requirements.txt."


@dataclass(frozen=True)
class Origin:
    """Where a project gets trepsim."""

    requirement: str  # a line for requirements.txt
    wheels: dict[str, bytes] = field(default_factory=dict)  # any file that it names
    warning: str = ""


def start_project(folder: Path, base: str | None = None) -> str:
    """Write the project, or nothing if any of its files is there already. Gives what to tell the designer."""
    base = base or "examples/starter"
    if base not in built_ins():
        raise TrepsimError(unknown("built-in", base, built_ins()))
    game = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "game"
    rule_file = f"data/{game}.toml"
    origin = own_origin()
    files = {name: naming(rule_file.encode(), name, content) for name, content in standard_files().items()}
    files |= origin.wheels
    files |= {
        rule_file: f"#:schema ../rules.schema.json\nformat = {FORMAT}\n{_whole_text(base)}".encode(),
        "requirements.txt": f"{origin.requirement}\n".encode(),
        "local.mk": f"{own_python()}\n".encode(),
        STAMP: stamp(),
    }
    for name in files:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise TrepsimError(f"{folder / name} is there already, so nothing was written. Choose another folder")
    for name, content in files.items():
        write(folder / name, content)
    started = f"Started {folder}. Its rules are in {folder / rule_file}"
    return f"{started}; for the reports, run `make` or `trepsim build` in it.\n{origin.warning}".strip()


def _whole_text(built_in: str) -> str:
    """A built-in as a file that stands alone: with its comments, unless it has to be merged with another."""
    rules = load(built_in)
    if len(rules.files) > 1:
        return rules.to_toml()
    return built_ins()[built_in].read_text("utf-8")


@cache
def standard_files() -> dict[str, bytes]:
    """Those that are the same in every project, but for the rules that a notebook names."""
    files = {path.name: path.read_bytes() for path in sorted(TEMPLATE.iterdir()) if path.is_file()}
    for name in ("start", *OF_EVERY_FILE, *OF_A_GAME):
        files[f"notebooks/{name}.ipynb"] = (NOTEBOOKS / f"{name}.ipynb").read_bytes()
    return files | {
        "rules.schema.json": json_schema().encode(),
        "MANUAL.md": manual().encode(),
        ".github/workflows/pages.yml": WORKFLOW.read_bytes(),
        ".github/workflows/check.yml": CHECK_WORKFLOW.read_bytes(),
        ".gitignore": IGNORED.encode(),
    }


def naming(rules: bytes, name: str, content: bytes) -> bytes:
    """A standard file, naming these rules if it is a notebook."""
    return RULES_LINE.sub(lambda _: rules, content, count=1) if name.endswith(".ipynb") else content


def edition(name: str, content: bytes) -> str:
    """A digest that ignores line endings, a notebook's outputs, and which rules it names."""
    with suppress(ValueError, LookupError, TypeError):  # a broken notebook is an edited one
        content = cells(naming(b"trep", name, content)) if name.endswith(".ipynb") else content
    return digest(content.replace(b"\r\n", b"\n"))


def stamp() -> bytes:
    files = {name: edition(name, content) for name, content in standard_files().items()}
    return json.dumps({"trepsim": __version__, "files": files}, indent=1).encode() + b"\n"


def own_python() -> str:
    """The line of local.mk that names this Python."""
    return "PYTHON := " + Path(sys.executable).as_posix().replace("#", r"\#")


def own_origin() -> Origin:
    """Other computers get trepsim from where this one did. It is not on PyPI, so its bare name won't do."""
    installed: dict[str, Any] = json.loads(distribution("trepsim").read_text("direct_url.json") or "{}")
    if "url" not in installed:
        return Origin("# trepsim @ git+https://…", warning=UNREACHABLE)
    address = installed["url"]
    url = urlparse(address)
    wheel = Path(url2pathname(url.path))
    if url.scheme == "file" and wheel.suffix == ".whl" and wheel.is_file():
        return Origin(f"./vendor/{wheel.name}", {f"vendor/{wheel.name}": wheel.read_bytes()})
    if "vcs_info" in installed:
        address = f"{installed['vcs_info']['vcs']}+{address}@{installed['vcs_info']['commit_id']}"
    return Origin(f"trepsim @ {address}", warning=UNREACHABLE if url.scheme == "file" else "")
