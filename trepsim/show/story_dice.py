"""The dice that a replay shows in brackets, at the end of the line that they decided."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from trepsim.formulas.tree import Dice, Number

PURPOSES = {"hit": "to hit", "target": "for a target", "normal": "for damage"}  # by the end of a die's key


class _Note(NamedTuple):
    key: str  # of the formula that rolled it
    text: str


class Brackets:
    """The dice and named rolls that no line has shown yet. It is false when there are none."""

    def __init__(self) -> None:
        self._notes: list[_Note] = []

    def __bool__(self) -> bool:
        return bool(self._notes)

    def add_dice(self, told: Mapping[str, Any]) -> None:
        dice = told["pool"].written(told["count"], told["faces"], told["mark"])
        purpose = _purpose(told["key"], told["written_in"])
        self._notes.append(_Note(told["key"], f"{dice} = {told['total']} {purpose}"))

    def add_roll(self, told: Mapping[str, Any]) -> None:
        """A named roll, unless its die says it all."""
        formula = told["formula"]
        if isinstance(formula.tree, Dice | Number):
            return
        own_dice = [note.text for note in self._notes if note.key == formula.key]
        if len(own_dice) != 1 or f" = {told['value']} for {told['name']}" not in own_dice[0]:
            self._notes.append(_Note(formula.key, f"{told['name']} is {told['value']}"))

    def has_any(self, keys: Collection[str]) -> bool:
        return any(note.key in keys for note in self._notes)

    def drop(self, keys: Collection[str]) -> None:
        self._notes = [note for note in self._notes if note.key not in keys]

    def take(self) -> str:
        """Them all, to end a line with."""
        shown = "; ".join(note.text for note in self._notes)
        self._notes = []
        return f" [{shown}]" if shown else ""


def _purpose(key: str, written_in: str) -> str:
    """What a die is for. One of a roll or a stat goes by that name."""
    in_condition = re.match(r"conditions\.(\w+)\.adds\.", written_in)
    if in_condition:
        return f"for {in_condition[1]}"
    match key.split("."):
        case [*_, name, "when" | "want"] | [*_, name, "set", "taken", _]:
            return f"for {name}"
        case [*_, "damage" | "hurt", kind] if kind != "normal":
            return f"for {kind} damage"
    last = key.rpartition(".")[2]
    return PURPOSES.get(last, f"for {last}")
