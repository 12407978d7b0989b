"""Reading files of a bounded size, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError

if TYPE_CHECKING:
    from filelock import BaseFileLock


Reader = Callable[[Path], bytes | None]  # gives a file's content, or None to leave it to the disk
_reader: ContextVar[Reader] = ContextVar("reader", default=lambda path: None)


@contextmanager
def reading_with(reader: Reader) -> Iterator[None]:
    """Within the block, rule files and tables come from somewhere other than the disk, such as git."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    content = _reader.get()(path)
    try:
        if content is None:
            with path.open("rb") as file:
                content = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise RuleError(f"can't be read: {getattr(error, 'strerror', error)}", file=str(path)) from None
    if len(content) > most:
        raise RuleError(f"a file may be at most {most:,} bytes", file=str(path))
    return content


def read_text(path: Path, most_bytes: int = limits.FILE_BYTES) -> str:
    try:
        return read_bytes(path, most_bytes).decode("utf-8-sig")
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
def locked(lock_file: Path, when_busy: Callable[[], None]) -> Iterator[None]:
    """Hold a lock that dies with its process, and leaves no file behind.

    If another process has it, this calls `when_busy`, and then waits.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        when_busy()
        lock.acquire()
    except OSError as error:
        raise _unwritable(lock_file.parent, error) from None
    try:
        yield
    finally:
        _unlock(lock)


def _unlock(lock: "BaseFileLock") -> None:
    """Only a lock's holder may remove its file. But Windows removes no open file, so there it goes afterwards."""
    try:
        os.unlink(lock.lock_file)
    except OSError:
        lock.release()
        with suppress(OSError):  # the next holder has it open, and will remove it
            os.unlink(lock.lock_file)
    else:
        lock.release()


def claimed(path: Path) -> AbstractContextManager[None]:
    """The sole right to write a file, for long work that ends in it."""

    def refuse() -> None:
        raise TrepsimError(f"{path}: another run is writing this. Wait for it, or choose another name") from None

    return locked(path.with_name(f".{path.name}.lock"), refuse)


def _unwritable(path: Path, error: OSError) -> TrepsimError:
    return TrepsimError(f"{path}: can't be written: {error.strerror or error}")


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
