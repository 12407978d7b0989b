"""Bringing a project's standard files up to this trepsim's, and losing nothing that its designer wrote."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from trepsim import __version__
from trepsim.errors import TrepsimError
from trepsim.files import read_text, write
from trepsim.site import notebooks, starter
from trepsim.study.answer import Answer

UNSTAMPED = Path(__file__).with_name("project-0.1.1.json")  # the stamp that 0.1.1 would have written
OURS = ("reports.mk", "MANUAL.md", "rules.schema.json")  # which must match this trepsim
KEPT = "before-upgrade"


@dataclass(frozen=True, repr=False)
class Upgrade(Answer):
    written: list[str]
    notes: list[str]  # what the designer should look at

    def lines(self) -> list[str]:
        done = f"The project now has trepsim {__version__}'s files" if self.written else "The project is up to date"
        return [f"{done}.", *(f"Wrote {name}" for name in self.written), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        return {"written": self.written, "notes": self.notes}


def upgrade(folder: str | Path = ".") -> Upgrade:
    """Replace a project's unedited files. An edited one stays; or if it can no longer work, is moved aside."""
    project, done = Path(folder), Upgrade([], [])
    was = _editions(project)
    lines = (starter.RULES_LINE.search(path.read_bytes()) for path in sorted(project.glob("notebooks/*.ipynb")))
    game = next((line[0] for line in lines if line), b"examples/starter")

    def put(name: str, content: bytes) -> None:
        if not (project / name).is_file() or (project / name).read_bytes() != content:
            write(project / name, content)
            done.written.append(name)

    for name, standard in starter.standard_files().items():
        path, latest = project / name, starter.edition(name, standard)
        if not path.exists():
            if name in OURS or name not in was:  # otherwise, the designer deleted it
                put(name, starter.about(game, name, standard))
            continue
        own = path.read_bytes()
        new = starter.about(line[0] if (line := starter.RULES_LINE.search(own)) else game, name, standard)
        if starter.edition(name, own) == latest:
            continue
        if starter.edition(name, own) == was.get(name):
            put(name, new)
        elif name in OURS or _missing_module(path):
            put(kept := _free(project, f"{KEPT}/{name}"), own)
            put(name, new)
            problem = f"You had edited {name}, which can't work with this trepsim"
            done.notes.append(f"{problem}. Yours is now {kept}: copy your changes into the new one.")
        elif latest != was.get(name):
            put(beside := _free(project, f"{name}.new"), new)
            done.notes.append(f"You had edited {name}, so it stays. The new one is {beside}: take what you want.")

    for path in sorted(project.glob("notebooks/*.ipynb")):
        if module := _missing_module(path):
            problem = f"Your own notebooks/{path.name} can't run until you change it"
            done.notes.append(f"{problem}: it imports {module}, which is gone. The new notebooks show what to use.")
    requirement, wheels, warning = starter.own_origin()
    for name, content in [*wheels.items(), *_pointers(project, requirement), (starter.STAMP, starter.stamp())]:
        put(name, content)
    if warning and "requirements.txt" in done.written:
        done.notes.append(warning)
    return done


def _editions(project: Path) -> dict[str, str]:
    stamp = project / starter.STAMP
    if not stamp.exists() and not (project / "reports.mk").exists():
        raise TrepsimError(f"{project.resolve()} is not a project from `trepsim init`")
    try:
        return dict(json.loads(read_text(stamp if stamp.exists() else UNSTAMPED))["files"])
    except (ValueError, LookupError, TypeError):
        raise TrepsimError(f"{stamp} is damaged. Delete it, and upgrade again") from None


def _missing_module(path: Path) -> str | None:
    return notebooks.missing_module(notebooks.read(path)) if path.suffix == ".ipynb" else None


def _free(project: Path, name: str) -> str:
    path = Path(name)
    names = (path.with_stem(f"{path.stem}-{number}").as_posix() if number > 1 else name for number in count(1))
    return next(name for name in names if not (project / name).exists())


def _pointers(project: Path, requirement: str) -> Iterator[tuple[str, bytes]]:
    """The files that say where trepsim is, naming this one. The line that they had stays, as a comment."""
    for name, old, line in [
        ("requirements.txt", r"^(?=[^#\n]*trepsim)", requirement),
        ("local.mk", r"^(?=PYTHON *:?=)", starter.own_python()),
    ]:
        if (project / name).exists() and line not in (lines := read_text(project / name).splitlines()):
            yield name, "".join(f"{text}\n" for text in [line, *(re.sub(old, "# ", text) for text in lines)]).encode()
