"""The columns that each kind of table may have, and the value in a cell of one."""

from typing import Any

from trepsim.rules.document import Document, table_at
from trepsim.rules.keys import Key
from trepsim.rules.spreadsheets.rows import Row
from trepsim.rules.spreadsheets.spelling import Spellings, cell_value, plain

FIGHTER_KEYS = ("weapon", "like", "traits", "target", "order", "spread", "left_out")
WEAPON_KEYS = ("hit", "when", "want", "target", "targets", "at", "fallen")
LISTS = {"weapon": "weapons", "order": "stats", "traits": "traits"}  # each with where its names are declared
WORDS = {"at": ("foes", "allies", "self"), "spread": ("highest", "ordered")}


def names_of(value: Any) -> list[str]:
    """The keys of a table, or all the text in some lists. The rules are not yet validated, so take anything."""
    if isinstance(value, list):
        return [name for item in value for name in names_of(item)]
    if isinstance(value, dict):
        return list(value)
    return [value] if isinstance(value, str) else []


class Columns:
    """Those of a table of fighters, or of one of weapons or attacks."""

    def __init__(self, kind: str, rules: Document):
        numbers = [*names_of(rules.get("stats")), *table_at(rules, "fields")]
        self.numbers = numbers if kind == "fighters" else []
        self.keys = _fighter_keys(rules, numbers) if kind == "fighters" else _weapon_keys(rules, numbers)
        self.spellings = {column: Spellings(names_of(rules.get(table))) for column, table in LISTS.items()}
        self.spellings |= {column: Spellings(words) for column, words in WORDS.items()}

    def value(self, row: Row, column: str) -> Any:
        """As a rule file would have it."""
        text = row[column]
        is_ours = column not in self.numbers and len(self.keys[column]) == 1
        if is_ours and column in LISTS:
            return [self.spellings[column].of(entry) for entry in row.entries(column)]
        if is_ours and column in self.spellings:
            return self.spellings[column].of(text)
        if is_ours and column == "left_out":
            return text
        if plain(text) == "random":
            return "random"
        value = cell_value(text)
        return bool(value) if is_ours and column == "fallen" and value in (0, 1) else value


def _damage_keys(rules: Document) -> dict[str, Key]:
    types = table_at(rules, "damage", "types") or ["normal"]
    return {"damage": Key.of("damage", "normal")} | {f"damage.{kind}": Key.of("damage", kind) for kind in types}


def _fighter_keys(rules: Document, numbers: list[str]) -> dict[str, Key]:
    """Each column with the key that it sets."""
    return _damage_keys(rules) | {name: Key.of(name) for name in (*FIGHTER_KEYS, *numbers)}


def _weapon_keys(rules: Document, numbers: list[str]) -> dict[str, Key]:
    keys = _damage_keys(rules) | {f"rolls.{name}": Key.of("rolls", name) for name in table_at(rules, "attack", "rolls")}
    keys |= {key[-1]: key for key in keys.values()}  # `fire` is short for `damage.fire`
    keys |= {f"cost.{name}": Key.of("cost", name) for name in (*numbers, *table_at(rules, "turn", "budget"))}
    return {name: Key.of(name) for name in WEAPON_KEYS} | keys
