"""The site's folder, with a record of each page: what it was made from, and which files it is.

A file is trepsim's only while it holds what a record says. No other is ever replaced or removed.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from trepsim.errors import TrepsimError
from trepsim.files import locked, replacing, write
from trepsim.site.contents import digest, digest_of, own_code

FRONT = "index"


@dataclass
class Record:
    name: str
    recipe: str = ""  # the digest of its notebook's name and its parameters
    inputs: dict[str, str | None] = field(default_factory=dict)
    links: list[dict[str, Any]] = field(default_factory=list)  # the settings of each dossier that it links to
    is_requested: bool = False  # by `trepsim report`, so that a build keeps it for as long as it is true
    code: str = field(default_factory=own_code)
    files: dict[str, str] = field(default_factory=dict)  # each with its digest
    outgoing: list[tuple[str, str]] = field(default_factory=list)  # the old page's, until the new ones replace them


class Folder:
    def __init__(self, path: Path):
        self.path = path
        self.written: list[Path] = []
        self.removed: list[Path] = []
        self._kept_in = self.path / ".made"
        records = map(_read, self._kept_in.glob("*.json"))
        # Windows and macOS take Game.html and game.html for one file.
        self._records = {record.name.casefold(): record for record in records if record}

    @property
    def pages(self) -> list[Record]:
        return [record for name, record in sorted(self._records.items()) if name != FRONT]

    def page(self, name: str) -> Path:
        return self.path / f"{name}.html"

    def record(self, name: str) -> Record | None:
        return self._records.get(name.casefold())

    def is_current(self, record: Record) -> bool:
        """Whether a page is still as it was written, and so is everything that it was made from."""
        held = record.inputs | {str(self.path / name): content for name, content in record.files.items()}
        return record.code == own_code() and all(digest_of(Path(path)) == held[path] for path in held)

    def write(self, record: Record, files: Mapping[str, bytes]) -> None:
        """Put a page's files in place of its old ones, which stay until all the new ones are whole.

        The record names both meanwhile, so that however this is cut short, no file of ours is left without one.
        """
        old = self.record(record.name)
        old_files = self._intact(old) if old else []
        record.files = {name: digest(content) for name, content in files.items()}
        self._refuse_strangers(record, old_files)

        with ExitStack() as drafts:
            for name, content in files.items():
                draft = drafts.enter_context(replacing(self.path / name))
                draft.write_bytes(content)
            record.outgoing = [(path.name, str(digest_of(path))) for path in old_files]
            self._save(record)
            self._records[record.name.casefold()] = record

        new_files = [self._record_file(record), *(self.path / name for name in files)]
        leftovers = [self._record_file(old), *old_files] if old else []
        _delete(path for path in leftovers if not _is_among(path, new_files))
        record.outgoing = []
        self._save(record)
        self.written.append(self.page(record.name))

    def remove(self, record: Record) -> None:
        files = self._intact(record)
        _delete([*files, self._record_file(record)])
        self.removed += [path for path in files if path.suffix == ".html"]
        del self._records[record.name.casefold()]

    def tidy(self) -> None:
        """Remove the folder of records, if it is empty."""
        with suppress(OSError):
            self._kept_in.rmdir()

    def _refuse_strangers(self, record: Record, ours: list[Path]) -> None:
        for name, content in record.files.items():
            path = self.path / name
            if path.exists() and digest_of(path) != content and not _is_among(path, ours):
                raise TrepsimError(f"{path} is in the way: trepsim didn't write it, or it was edited. Move it")

    def _intact(self, record: Record) -> list[Path]:
        """The files of a page that still hold what trepsim wrote."""
        intact = []
        for name, content in [*record.files.items(), *record.outgoing]:
            path = self.path / Path(name).name
            if digest_of(path) == content and path not in intact:
                intact.append(path)
        return intact

    def _record_file(self, record: Record) -> Path:
        return self._kept_in / f"{record.name}.json"

    def _save(self, record: Record) -> None:
        write(self._record_file(record), json.dumps(asdict(record), indent=1))


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(map(path.samefile, others))


def _delete(files: Iterable[Path]) -> None:
    try:
        for path in files:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise TrepsimError(f"{error.filename}: can't be removed: {error.strerror}") from None


@contextmanager
def opened(to: str | Path) -> Iterator[Folder]:
    """A site's folder, which one command at a time may use."""
    if not str(to).strip():
        raise TrepsimError("the site's folder needs a name: give one to TO= or --to, or leave that out")
    path = Path(os.path.expanduser(to))
    whose = digest(os.fsencode(os.path.expanduser("~")) + os.fsencode(path.resolve()))

    def say_why() -> None:
        print(f"trepsim: waiting for another command that is writing in {path}.", file=sys.stderr)

    with locked(Path(tempfile.gettempdir(), f"trepsim-{whose}.lock"), say_why):
        yield Folder(path)


def _read(path: Path) -> Record | None:
    try:
        return Record(**json.loads(path.read_bytes()) | {"name": path.stem})
    except (OSError, ValueError, TypeError):
        return None
