"""A small project for a designer's own game."""

import json
import re
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from trepsim.errors import TrepsimError, unknown
from trepsim.files import write
from trepsim.rules.json_schema import json_schema
from trepsim.rules.reading import FORMAT
from trepsim.rules.rules import load
from trepsim.shipped import NOTEBOOKS, REFERENCE, WORKFLOW, built_ins

TEMPLATE = Path(__file__).parent / "project"
GENERAL = ("start", "grid", "dossier", "tweak", "worth", "encounters")
IGNORED = ".venv/\n.ipynb_checkpoints/\n/local.mk\n/reports/\n"


def start_project(folder: Path, base: str | None = None) -> str:
    """Write the project, or nothing if any of its files is there already. Gives what to tell the designer."""
    base = base or "examples/starter"
    if base not in built_ins():
        raise TrepsimError(unknown("built-in", base, built_ins()))
    game = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "game"
    rules, text = f"data/{game}.toml", built_ins()[base].read_text("utf-8")
    text = load(base).to_toml() if load(base).base else text
    files = {path.name: path.read_bytes() for path in TEMPLATE.iterdir() if path.is_file()}
    files |= {
        rules: f"#:schema ../rules.schema.json\nformat = {FORMAT}\n{text}".encode(),
        "rules.schema.json": json_schema().encode(),
        "MANUAL.md": REFERENCE.read_bytes(),
        ".github/workflows/pages.yml": WORKFLOW.read_bytes(),
        ".gitignore": IGNORED.encode(),
        "local.mk": f"PYTHON := {sys.executable}\n".encode(),
    }
    for name in GENERAL:
        notebook = (NOTEBOOKS / f"{name}.ipynb").read_text("utf-8")
        files[f"notebooks/{name}.ipynb"] = notebook.replace(r"rules = \"trep\"", rf"rules = \"{rules}\"").encode()
    note = _require_trepsim(files)
    if taken := [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]:
        raise TrepsimError(f"{folder / taken[0]} is there already, so nothing was written. Choose another folder")
    for name, content in files.items():
        write(folder / name, content)
    return f"Started {folder}. Its rules are in {folder / rules}; run `make` in it for the reports.{note}"


def _require_trepsim(files: dict[str, bytes]) -> str:
    """Other computers get trepsim from where this one did. It is not on PyPI, so its bare name won't do."""
    origin: dict[str, Any] = json.loads(distribution("trepsim").read_text("direct_url.json") or "{}")
    url, versioned = urlparse(origin.get("url", "file:")), origin.get("vcs_info")
    wheel = Path(url2pathname(url.path))
    if url.scheme == "file" and wheel.suffix == ".whl" and wheel.is_file():
        files[f"vendor/{wheel.name}"] = wheel.read_bytes()
        files["requirements.txt"] = f"./vendor/{wheel.name}\n".encode()
        return ""
    address = f"{versioned['vcs']}+{origin['url']}@{versioned['commit_id']}" if versioned else origin.get("url")
    files["requirements.txt"] = (f"trepsim @ {address}\n" if address else "# trepsim @ git+https://…\n").encode()
    unreachable = "\nBefore you publish, put an address for trepsim that GitHub can reach in requirements.txt."
    return unreachable if url.scheme == "file" else ""
