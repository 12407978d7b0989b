"""Rolling on a table for many characters at once."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.rules.spreadsheets.spelling import plain


class Picks:
    """Which rows of a table each character has."""

    def __init__(self, table: pd.DataFrame, count: int, dice: np.random.Generator):
        self.table = table
        self.dice = dice
        self.has = np.zeros((count, len(table)), bool)  # by character, and then by row
        self.allowed = np.ones_like(self.has)
        names = table["name"].map(plain).to_numpy()
        self.namesakes = names[:, None] == names
        self.points = np.zeros(count, np.int64)

    def rows(self, kind: str, sign: int = 0) -> Any:
        """The rows of one kind: those whose points have a sign, or with 0 all of them."""
        return np.flatnonzero((self.table.kind == kind) & (self.table.points * sign >= 0))

    def count(self, kind: str, sign: int) -> Any:
        """How many such rows each character has."""
        return self.has[:, self.rows(kind, sign)].sum(1)

    def give(self, who: Any, row: Any) -> None:
        self.has[who, row] = True
        self.allowed[who] &= ~self.namesakes[row]
        self.points[who] += self.table.points.to_numpy()[row]

    def roll(self, wanted: Any, kind: str, sign: int = 0) -> bool:
        """Roll once on a table for some characters, never giving a duplicate. Did anyone get anything?"""
        rows = self.rows(kind, sign)
        who = np.flatnonzero(wanted)
        lots = (1 + self.dice.random((len(who), len(rows)))) * self.allowed[np.ix_(who, rows)]
        has_a_row_left = lots.any(1)
        if not has_a_row_left.any():
            return False
        self.give(who[has_a_row_left], rows[lots[has_a_row_left].argmax(1)])
        return True

    def sums(self, columns: list[str]) -> Any:
        """Some columns, added up over each character's rows."""
        return (self.has.astype(np.float32) @ self.table[columns].to_numpy(np.float32)).astype(np.int64)

    def names(self, kind: str) -> list[tuple[str, ...]]:
        """The names of each character's rows of one kind."""
        rows = self.rows(kind)
        names = self.table["name"].to_numpy()[rows]
        held = self.has[:, rows]
        patterns = list(map(bytes, np.packbits(held, axis=1)))  # many have the same, so each list is made once
        holders = {pattern: who for who, pattern in enumerate(patterns)}
        lists = {pattern: tuple(names[held[who]]) for pattern, who in holders.items()}
        return [lists[pattern] for pattern in patterns]
