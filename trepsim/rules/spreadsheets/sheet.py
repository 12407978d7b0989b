"""The rows of one table, as the keys that a rule file would have had."""

from collections.abc import Collection, Mapping
from typing import Any

from trepsim.rules.document import Document, SomeTypes, find, flatten, table_at
from trepsim.rules.keys import Key
from trepsim.rules.spreadsheets.columns import Columns, names_of
from trepsim.rules.spreadsheets.entries import Entry
from trepsim.rules.spreadsheets.rows import Row
from trepsim.rules.spreadsheets.spelling import Spellings


class Sheet:
    """Gathers the keys of a table's rows, with names spelt as the rules spell them."""

    def __init__(self, columns: Columns, rules: Document, untouched: Mapping[str, Collection[str]]):
        self.columns = columns
        self.rules = rules
        self.untouched = untouched  # the fighters and the weapons that no row may change
        self.keys: Document = {}
        self.entries: list[Entry] = []

    def add_weapons(self, rows: list[Row]) -> None:
        carried = [find(fighter, ["weapon"]) for fighter in table_at(self.rules, "fighters").values()]
        spellings = self.spellings("weapons", carried)
        for row in rows:
            self.add_weapon(row, spellings.of(row["name"]))

    def add_fighters(self, rows: list[Row]) -> None:
        in_matchup = list(flatten(self.rules.get("matchup", {})).values())
        spellings = self.spellings("fighters", in_matchup)
        names = [spellings.of(row["name"]) for row in rows]
        self.columns.spellings["like"] = Spellings([*names, *table_at(self.rules, "fighters")])
        for row, name in zip(rows, names, strict=True):
            self.add_fighter(row, name)

    def spellings(self, kind: str, mentions: list[Any]) -> Spellings:
        """Of the names that a row may mean."""
        names = names_of([self.rules.get(kind), mentions])
        return Spellings(name for name in names if name not in self.untouched[kind])

    def add_weapon(self, row: Row, name: str) -> None:
        if self.is_namesake(row, "weapons", name):
            return
        weapon = Key.of("weapons", name)
        values, columns = self.cells(row, weapon, weapon)
        if not any(key[2] == "damage" for key in values) and find(self.rules, weapon) is None:
            row.note("damage", f"'{row['name']}' does no damage. If that is meant, write 0")
        self.add(Entry(row, "weapons", name, (weapon,), values, columns))

    def add_fighter(self, row: Row, name: str) -> None:
        if self.is_namesake(row, "fighters", name):
            return
        fighter = Key.of("fighters", name)
        weapon = Key.of("weapons", self.own_weapon(name))
        values, columns = self.cells(row, fighter, weapon)
        parts = [fighter]
        if any(key.is_under(weapon) for key in values):
            carried = Key.of(*fighter, "weapon")
            values[carried] = [*values.get(carried, []), weapon[1]]
            parts.append(weapon)
        self.add(Entry(row, "fighters", name, tuple(parts), values, columns))

    def is_namesake(self, row: Row, kind: str, name: str) -> bool:
        """Such a row changes nothing. It is kept only to be refused, should that name come into a fight."""
        if name in self.untouched[kind]:
            self.entries.append(Entry(row, kind, name))
        return name in self.untouched[kind]

    def own_weapon(self, fighter: str) -> str:
        """It has the fighter's name, unless another weapon has."""
        if fighter not in table_at(self.rules, "weapons"):
            return fighter
        is_carried = fighter in names_of(find(self.rules, ["fighters", fighter, "weapon"]))
        return fighter if is_carried else f"{fighter}'s own"

    def cells(self, row: Row, owner: Key, weapon: Key) -> tuple[dict[Key, Any], dict[Key, str]]:
        """Each key's value, and its column. Damage is the weapon's, and all else the owner's."""
        values: dict[Key, Any] = {}
        columns: dict[Key, str] = {}
        for column in row.cells:
            if column not in self.columns.keys:  # a name
                continue
            own_key = self.columns.keys[column]
            key = Key((weapon if own_key[:-1] == ("damage",) else owner) + own_key)
            if key in values:
                row.note(column, f"an earlier column gives {own_key} already")
            values[key] = self.columns.value(row, column)
            columns[key] = column
        return values, columns

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for table, name in entry.parts:
            self.keys.setdefault(table, {})[name] = {}
        for key, value in entry.values.items():
            self.put(key, value)

    def put(self, key: Key, value: Any) -> None:
        table = self.keys
        for depth, part in enumerate(key[:-1]):
            if part not in table:
                table[part] = SomeTypes() if part == "damage" and depth == 2 else {}
            table = table[part]
        table[key[-1]] = value
