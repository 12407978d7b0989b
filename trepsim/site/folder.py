"""The site's folder, with a record of each page: what it was made from, and which files it is.

A file is trepsim's only while it holds what a record says. No other is ever replaced or removed.
"""

import html
import json
import os
import re
import sys
import tempfile
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from trepsim.errors import TrepsimError
from trepsim.files import write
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
    files: dict[str, str] = field(default_factory=dict)


class Folder:
    def __init__(self, path: Path):
        self.path = path
        self.written: list[Path] = []
        self.removed: list[Path] = []
        self._kept_in = self.path / ".made"
        records = map(_read, self._kept_in.glob("*.json")) if self._kept_in.is_dir() else _unrecorded(self.path)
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
        held = record.inputs | {str(self.path / name): content for name, content in record.files.items()}
        return record.code == own_code() and all(digest_of(Path(path)) == held[path] for path in held)

    def write(self, record: Record, files: Mapping[str, bytes]) -> None:
        """The record goes first, so that however this is cut short, no file of ours is left without one."""
        record.files = {name: digest(content) for name, content in files.items()}
        old = self.record(record.name)
        ours = self._intact(old) if old else []
        for name, content in record.files.items():
            path = self.path / name
            if path.exists() and digest_of(path) != content and not any(map(path.samefile, ours)):
                raise TrepsimError(f"{path} is in the way: trepsim didn't write it, or it was edited. Move it")
        for unsaved in [] if self._kept_in.is_dir() else self._records.values():
            self._save(unsaved)
        if old:
            self._delete(old)
        self._save(record)
        self._records[record.name.casefold()] = record
        for name, data in files.items():
            write(self.path / name, data)
        self.written.append(self.page(record.name))

    def remove(self, record: Record) -> None:
        self.removed += [path for path in self._delete(record) if path.suffix == ".html"]
        del self._records[record.name.casefold()]

    def tidy(self) -> None:
        """Remove what 0.1.1 kept for make, and the folder of records once it is empty."""
        needs = self.path / ".needs"
        with suppress(OSError):
            for path in [*needs.glob("*.mk"), *needs.glob("effort-*"), *needs.glob("axes")]:
                path.unlink()
            needs.rmdir()
        with suppress(OSError):
            self._kept_in.rmdir()

    def _intact(self, record: Record) -> list[Path]:
        files = {self.path / Path(name).name: content for name, content in record.files.items()}
        return [path for path, content in files.items() if digest_of(path) == content]

    def _save(self, record: Record) -> None:
        write(self._kept_in / f"{record.name}.json", json.dumps(asdict(record), indent=1))

    def _delete(self, record: Record) -> list[Path]:
        files = self._intact(record)
        try:
            for path in [*files, self._kept_in / f"{record.name}.json"]:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise TrepsimError(f"{error.filename}: can't be removed: {error.strerror}") from None
        return files


@contextmanager
def opened(to: str | Path) -> Iterator[Folder]:
    """A site's folder, which one command at a time may use."""
    if not str(to).strip():
        raise TrepsimError("the site's folder needs a name: give one to TO= or --to, or leave that out")
    path = Path(os.path.expanduser(to))
    whose = digest(os.fsencode(os.path.expanduser("~")) + os.fsencode(path.resolve()))
    lock = FileLock(Path(tempfile.gettempdir(), f"trepsim-{whose}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"trepsim: waiting for another command that is writing in {path}.", file=sys.stderr)
        lock.acquire()
    try:
        yield Folder(path)
    finally:
        lock.release()


def _read(path: Path) -> Record | None:
    try:
        return Record(**json.loads(path.read_bytes()) | {"name": path.stem})
    except (OSError, ValueError, TypeError):
        return None


def _unrecorded(folder: Path) -> list[Record]:
    """The pages of 0.1.1, which kept no records. A page holds its own downloads, whose names tell it from a copy."""
    records = []
    for path in filter(Path.is_file, folder.glob("*.html")):
        content = path.read_bytes()
        text = content.decode(errors="replace")
        downloads = re.findall(r'<a class="file" download="([^"]+)" href="[^",]+,([^"]*)"', text)
        files = {html.unescape(name): digest(b64decode(data)) for name, data in downloads}
        has_own_name = f"{path.stem}.toml" in files or (folder / ".needs" / f"{path.stem}.mk").exists()
        if "<footer>Made with trepsim 0.1." in text and (has_own_name or path.stem == FRONT):
            records.append(Record(path.stem, code="", files=files | {path.name: digest(content)}))
    return records
