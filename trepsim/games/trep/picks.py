"""Rolling on a table for many characters at once."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.rules.spreadsheets.spelling import plain


class Picks:
    """Which rows of a table each character has."""

    def __init__(self, table: pd.DataFrame, count: int, dice: np.random.Generator):
        self.table, self.dice, self.has = table, dice, np.zeros((count, len(table)), bool)
        self.allowed = np.ones_like(self.has)
        names = table["name"].map(plain).to_numpy()
        self.namesakes = names[:, None] == names
        self.points = np.zeros(count, np.int64)

    def rows(self, kind: str, sign: int = 0) -> Any:
        return np.flatnonzero((self.table.kind == kind) & (self.table.points * sign >= 0))

    def count(self, kind: str, sign: int) -> Any:
        return self.has[:, self.rows(kind, sign)].sum(1)

    def give(self, who: Any, row: Any) -> None:
        self.has[who, row] = True
        self.allowed[who] &= ~self.namesakes[row]
        self.points[who] += self.table.points.to_numpy()[row]

    def roll(self, wanted: Any, kind: str, sign: int = 0) -> bool:
        """Roll once on a table for some characters, never giving a duplicate. Did anyone get anything?"""
        rows, who = self.rows(kind, sign), np.flatnonzero(wanted)
        lots = (1 + self.dice.random((len(who), len(rows)))) * self.allowed[np.ix_(who, rows)]
        if (lucky := lots.any(1)).any():
            self.give(who[lucky], rows[lots[lucky].argmax(1)])
        return bool(lucky.any())

    def sums(self, columns: list[str]) -> Any:
        return (self.has.astype(np.float32) @ self.table[columns].to_numpy(np.float32)).astype(np.int64)

    def names(self, kind: str) -> list[tuple[str, ...]]:
        rows = self.rows(kind)
        names, held = self.table["name"].to_numpy()[rows], self.has[:, rows]
        keys = list(map(bytes, np.packbits(held, axis=1)))  # many have the same, so each list is made once
        holders = {key: who for who, key in enumerate(keys)}
        each = {key: tuple(names[held[who]]) for key, who in holders.items()}
        return [each[key] for key in keys]
