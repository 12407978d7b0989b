"""Short digests of what files hold, to tell whether they have changed."""

import json
import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from trepsim.shipped import PACKAGE


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def cells(notebook: bytes) -> bytes:
    """What a notebook's author wrote, without what running it by hand adds."""
    written = []
    for cell in json.loads(notebook)["cells"]:
        source = "".join(cell["source"])
        if source:
            written.append([cell["cell_type"], source, cell["metadata"].get("tags", []), cell.get("attachments", {})])
    return json.dumps(written).encode()


def digest_of(path: Path) -> str | None:
    """Of a file's bytes, a notebook's cells or the names in a folder. None if it can't be read."""
    try:
        if path.is_dir():
            return digest(json.dumps(sorted(name for name in os.listdir(path) if not is_hidden(name))).encode())
        return digest(cells(path.read_bytes()) if path.suffix == ".ipynb" else path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError):
        return None


def is_hidden(name: str) -> bool:
    """Whether it is the kind of file that editors and other programs leave about."""
    return name.startswith((".", "~$", "__pycache__"))


def from_project(path: Path) -> str:
    """A path that still holds when the project is moved or copied."""
    path = Path(os.path.abspath(path))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


@cache
def own_code() -> str:
    """A digest of trepsim itself."""
    files = [path for path in sorted(PACKAGE.rglob("*")) if not any(map(is_hidden, path.relative_to(PACKAGE).parts))]
    return digest(b"".join(path.read_bytes() for path in files if path.is_file()))
