"""Reading files of a bounded size, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
        raise _unwritable(path, error) from None


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """The sole right to write a file, for long work that ends in it. The claim dies with its process."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise TrepsimError(f"{path}: another run is writing this. Wait for it, or choose another name") from None
    except OSError as error:
        raise _unwritable(path, error) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows can't while it is held, and there releasing it removes it
            os.unlink(lock.lock_file)
        lock.release()


def _unwritable(path: Path, error: OSError) -> TrepsimError:
    return TrepsimError(f"{path}: can't be written: {error.strerror or error}")


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
