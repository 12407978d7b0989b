"""Inside a Jupyter kernel: which files a notebook reads, and what they held at that moment."""

import os
import re
import sys
from collections.abc import Callable
from functools import wraps
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from pyarrow import csv, dataset, feather, parquet

from trepsim.shipped import DATA, PACKAGE, ROOT
from trepsim.site.contents import digest_of, from_project, is_hidden

SOURCES = (".toml", ".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".py")  # which count outside the project too
HEARD = ("open", "os.listdir", "os.scandir", "sqlite3.connect")  # of Python's audit events
# These open files in C++, which Python never hears of. pandas.read_parquet calls the first.
ARROW_READERS = [(parquet, "read_table"), (feather, "read_table"), (csv, "read_csv"), (dataset, "dataset")]
QUOTED = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])""")


class FilesRead:
    def __init__(self) -> None:
        self.project = Path.cwd()
        searched = (Path(folder).absolute() for folder in sys.path)
        self.libraries = [
            PACKAGE,
            *(path for path in searched if path != ROOT and not self.project.is_relative_to(path)),
        ]
        self.read: dict[Path, str | None] = {}
        self.written: set[Path] = set()
        sys.addaudithook(self._hear)
        for module, name in ARROW_READERS:
            setattr(module, name, self._noting(getattr(module, name)))

    def forget(self) -> None:
        self.read.clear()
        self.written.clear()

    def inputs(self) -> dict[str, str | None]:
        # Every load lists all the built-ins, so a folder of those counts only if one in it was read.
        used = {path.parent for path in self.read if path.is_file()} - {DATA}
        ignored = {path for path in self.read if path.is_dir() and path.is_relative_to(DATA)} - used
        return {from_project(path): held for path, held in self.read.items() if path not in ignored | self.written}

    def is_designers(self, path: Path) -> bool:
        """As against a library's file, or the system's."""
        if any(map(path.is_relative_to, self.libraries)):
            return False
        if path.is_relative_to(self.project):  # Python itself lists the project's folder, for each import
            return path != self.project and not any(map(is_hidden, path.relative_to(self.project).parts))
        return path.is_relative_to(DATA) or path.suffix.lower() in SOURCES

    def note_named_files(self, code: str) -> None:
        """Any file that a cell names may be read by another program, or by a library's C code, unheard."""
        for name in QUOTED.findall(code):
            if os.path.isfile(name) and not name.endswith(".toml"):  # a default for `rules` is named, but not read
                self._note(Path(name))

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event not in HEARD or not isinstance(details[0], str | os.PathLike):
            return
        path = Path(os.path.abspath(details[0]))
        if path.parent.name == "__pycache__" and path.match(f"*.{sys.implementation.cache_tag}.pyc"):
            path = Path(source_from_cache(path))
        if event == "open" and details[2] & os.O_WRONLY:
            self.written.add(path)
        else:
            self._note(path)

    def _noting(self, reader: Callable[..., Any]) -> Callable[..., Any]:
        """One of pyarrow's readers, which first notes its file, or all the files of its folder."""

        @wraps(reader)
        def read(source: Any, *others: Any, **options: Any) -> Any:
            for name in source if isinstance(source, list) else [source]:
                if isinstance(name, str | os.PathLike):
                    for path in [Path(name), *Path(name).rglob("*")]:
                        self._note(path)
            return reader(source, *others, **options)

        return read

    def _note(self, path: Path) -> None:
        path = Path(os.path.abspath(path))
        if path not in self.read and self.is_designers(path):
            self.read[path] = None  # first, since taking the digest opens the file too
            self.read[path] = digest_of(path)
