"""Reading files of a bounded size, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise RuleError(f"can't be read: {getattr(error, 'strerror', error)}", file=str(path)) from None
    if len(content) > limits.FILE_BYTES:
        raise RuleError(f"a file may be at most {limits.FILE_BYTES:,} bytes", file=str(path))
    return content


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RuleError("this is not UTF-8 text. Save it again as UTF-8, or CSV UTF-8", file=str(path)) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It takes the file's place only if the block ends well."""
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TrepsimError(f"{path}: can't be written: {error.strerror or error}") from None


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
