"""A key of a rule file, such as `fighters.knight.HP`."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterable

from trepsim.errors import RuleError


class Key(tuple[str, ...]):
    """A key's parts. As text they are joined by dots, and a part with a dot of its own is quoted, as in TOML."""

    __slots__ = ()

    @classmethod
    def of(cls, *parts: str) -> Key:
        return cls(parts)

    @classmethod
    def of_param(cls, name: str) -> Key:
        return cls.of("params", name)

    @classmethod
    def read(cls, text: str) -> Key:
        """From its text. `Rules.path` also takes a param's bare name."""
        if '"' not in text:
            return cls(part.strip() for part in text.split("."))
        parts = []
        try:
            table = tomllib.loads(f"{text} = 0")
            while isinstance(table, dict):
                ((part, table),) = table.items()
                parts.append(part)
        except (ValueError, RecursionError):
            raise RuleError("this is not a dotted key", text) from None
        return cls(parts)

    def __str__(self) -> str:
        if any(map(_needs_quotes, self)):
            return self.toml
        return ".".join(self)

    @property
    def toml(self) -> str:
        """As a rule file must have it, where a part with a space is quoted too."""
        return ".".join(part if _is_bare(part) else json.dumps(part, ensure_ascii=False) for part in self)

    @property
    def param(self) -> str | None:
        """The param that this is the key of, if it is one's."""
        return self[1] if len(self) == 2 and self[0] == "params" else None

    @property
    def short(self) -> str:
        """As a designer gives it to `--set`: a param goes by its bare name."""
        return self.param or str(self)

    def is_under(self, other: Iterable[str]) -> bool:
        """Whether this is the other key, or a key in its table."""
        parts = tuple(other)
        return self[: len(parts)] == parts


def dotted(*parts: str) -> str:
    """The text of a key, as `Rules.tweak` takes it."""
    return str(Key(parts))


def column_name(axis: str, taken: Iterable[str]) -> str:
    """What a table calls an axis. A param whose name one of the results has taken goes by its whole key."""
    return str(Key.of_param(axis)) if axis in taken else axis


def _needs_quotes(part: str) -> bool:
    return "." in part or '"' in part or part != part.strip()


def _is_bare(part: str) -> bool:
    return part.isascii() and part.replace("_", "a").replace("-", "a").isalnum()
