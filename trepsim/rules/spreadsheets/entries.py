"""What one row of a table puts in the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trepsim.rules.keys import Key
from trepsim.rules.spreadsheets.rows import Row


@dataclass(frozen=True, eq=False)
class Entry:
    row: Row
    kind: str  # fighters or weapons
    name: str
    parts: tuple[Key, ...] = ()  # the fighter, the weapon, or both; or neither, if the rules had one of this name
    values: Mapping[Key, Any] = field(default_factory=dict)
    columns: Mapping[Key, str] = field(default_factory=dict)  # that gave each value

    def place(self, key: Key) -> str:
        """The cell that gives a key, or would."""
        return self.row.place(self.columns.get(key, key[-1]))
