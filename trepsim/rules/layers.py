"""Rules are laid one over another: a file's bases, its tables, the file itself, and then each tweak."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from trepsim.errors import RuleError
from trepsim.rules.document import Document
from trepsim.rules.spreadsheets.entries import Entry


@dataclass(frozen=True)
class Layer:
    """Some keys, and where they came from."""

    source: str
    keys: Document = field(default_factory=dict)
    file: str = ""  # not a Path, which another kind of computer could not unpickle
    kind: Literal["rules", "table", "tweak", "draft"] = "rules"  # a draft is a tweak that counts as a file's lines
    rows: tuple[Entry, ...] = ()  # of a table
    may_have_slips: bool = True  # whether a new name in it could be a slip for an old one
    scenario: str = ""  # that this tweak sets up, if any

    @classmethod
    def tweak(cls, keys: Document) -> "Layer":
        return cls("tweak", keys, kind="tweak")


@contextmanager
def blame(layers: Sequence[Layer]) -> Iterator[None]:
    """Give an error the file that last wrote its key, or the most of its key."""
    try:
        yield
    except RuleError as error:
        key = error.key
        writer = max(reversed(layers), key=lambda layer: _length_written(key, layer.keys))
        error.file = error.file or writer.source
        raise


def _length_written(key: str, table: Document) -> int:
    """How much of an error's key is in a table. Such a key has no quotes, though a name may have a dot."""
    lengths = [0]
    for name, value in table.items():
        if f"{key}.".startswith(f"{name}."):
            rest = _length_written(key[len(name) + 1 :], value) if isinstance(value, dict) else 0
            lengths.append(len(name) + 1 + rest)
    return max(lengths)
