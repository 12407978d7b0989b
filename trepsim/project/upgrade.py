"""Bringing a project's standard files up to this trepsim's, and losing nothing that its designer wrote."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trepsim import __version__
from trepsim.errors import TrepsimError
from trepsim.files import read_text, write
from trepsim.project import starter
from trepsim.site import notebooks
from trepsim.words.answer import Answer

OURS = ("reports.mk", "MANUAL.md", "rules.schema.json")  # which must match this trepsim
KEPT = "before-upgrade"


@dataclass(frozen=True, repr=False)
class Upgrade(Answer):
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the designer should look at

    def lines(self) -> list[str]:
        done = f"The project now has trepsim {__version__}'s files" if self.written else "The project is up to date"
        return [f"{done}.", *(f"Wrote {name}" for name in self.written), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        return {"written": self.written, "notes": self.notes}


def upgrade(folder: str | Path = ".") -> Upgrade:
    """Replace a project's unedited files. An edited one stays; or if it can no longer work, is moved aside."""
    project = _Project(Path(folder))
    for name, standard in starter.standard_files().items():
        project.renew(name, standard)
    project.note_broken_notebooks()
    project.point_at_this_trepsim()
    project.put(starter.STAMP, starter.stamp())
    return project.done


class _Project:
    def __init__(self, folder: Path):
        self.folder = folder
        self.editions = _editions(folder)
        self.game = _rules_named(*sorted(folder.glob("notebooks/*.ipynb"))) or b"examples/starter"
        self.done = Upgrade()

    def put(self, name: str, content: bytes) -> None:
        path = self.folder / name
        if not path.is_file() or path.read_bytes() != content:
            write(path, content)
            self.done.written.append(name)

    def renew(self, name: str, standard: bytes) -> None:
        path = self.folder / name
        if not path.exists():
            was_deleted = name in self.editions
            if name in OURS or not was_deleted:
                self.put(name, starter.naming(self.game, name, standard))
            return

        own = path.read_bytes()
        new = starter.naming(_rules_named(path) or self.game, name, standard)
        own_edition = starter.edition(name, own)
        old_edition = self.editions.get(name)
        new_edition = starter.edition(name, standard)
        if own_edition == new_edition:
            return
        if own_edition == old_edition:
            self.put(name, new)
        elif name in OURS or _missing_module(path):
            kept = self._free_name(f"{KEPT}/{name}")
            self.put(kept, own)
            self.put(name, new)
            self.done.notes.append(
                f"Your {name} can't work with this trepsim. Yours is now {kept}: copy any changes into the new one."
            )
        elif new_edition != old_edition:
            beside = self._free_name(f"{name}.new")
            self.put(beside, new)
            self.done.notes.append(
                f"You may have edited {name}, so it stays. The new one is {beside}: take what you want."
            )

    def note_broken_notebooks(self) -> None:
        for path in sorted(self.folder.glob("notebooks/*.ipynb")):
            module = _missing_module(path)
            if module:
                self.done.notes.append(
                    f"Your own notebooks/{path.name} can't run until you change it: it imports {module},"
                    " which is gone. The new notebooks show what to use."
                )

    def point_at_this_trepsim(self) -> None:
        origin = starter.own_origin()
        for name, content in origin.wheels.items():
            self.put(name, content)
        self._put_first("requirements.txt", origin.requirement, in_place_of=r"[^#\n]*trepsim")
        self._put_first("local.mk", starter.own_python(), in_place_of=r"PYTHON *:?=")
        if origin.warning and "requirements.txt" in self.done.written:
            self.done.notes.append(origin.warning)

    def _put_first(self, name: str, line: str, in_place_of: str) -> None:
        """Put a line at the top of a file that lacks it. The line that it replaces stays, as a comment."""
        path = self.folder / name
        if not path.exists():
            return
        lines = read_text(path).splitlines()
        if line not in lines:
            rest = [f"# {text}" if re.match(in_place_of, text) else text for text in lines]
            self.put(name, "\n".join([line, *rest, ""]).encode())

    def _free_name(self, name: str) -> str:
        """This name, or with -2, -3 and so on if it is taken."""
        first = Path(name)
        number = 1
        while (self.folder / name).exists():
            number += 1
            name = first.with_stem(f"{first.stem}-{number}").as_posix()
        return name


def _editions(folder: Path) -> dict[str, str]:
    """What each standard file held when trepsim wrote it. With no record of that, any of them may have been edited."""
    stamp = folder / starter.STAMP
    if not stamp.exists():
        if (folder / "reports.mk").exists():
            return {}
        raise TrepsimError(f"{folder.resolve()} is not a project from `trepsim init`")
    try:
        return dict(json.loads(read_text(stamp))["files"])
    except (ValueError, LookupError, TypeError):
        raise TrepsimError(f"{stamp} is damaged. Delete it, and upgrade again") from None


def _rules_named(*notebooks: Path) -> bytes | None:
    """The rules that the first of these is about."""
    for path in notebooks:
        line = starter.RULES_LINE.search(path.read_bytes())
        if line:
            return line[0]
    return None


def _missing_module(path: Path) -> str | None:
    return notebooks.missing_module(notebooks.read(path)) if path.suffix == ".ipynb" else None
