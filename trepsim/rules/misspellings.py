"""A variant, a table or a tweak may add names. But a new one that has no use, and looks like an old one, is a slip."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from trepsim.errors import RuleError, nearest
from trepsim.rules.document import Document, table_at
from trepsim.rules.schema import Game
from trepsim.rules.uses import formula_names, used_names

LIKENESS = 0.75


@dataclass(frozen=True)
class Kind:
    """An entry that is whole may well be new, so it must be within a keystroke of an old name to be refused."""

    whole_with: tuple[str, ...] = ()  # any one of these keys
    needs_use: bool = True  # an effect runs, though nothing names it
    for_formulas: bool = False  # so it could be a slip for a name in another table


# Each table of a designer's own names, by its last key: `rolls` is also `attack.rolls` and a weapon's.
KINDS = {
    **dict.fromkeys(("params", "fields", "define", "rolls", "once", "budget"), Kind(for_formulas=True)),
    "types": Kind(),
    "conditions": Kind(),
    "traits": Kind(("adds", "weapon", "effects")),
    "weapons": Kind(("damage", "effects", "set")),
    "fighters": Kind(("weapon", "like")),
    "effects": Kind(("on",), needs_use=False),
    "promises": Kind(("that",), needs_use=False),
    "published": Kind(("win_a",), needs_use=False),
    "measures": Kind(needs_use=False),
}
SETTINGS = ("about", "grid", "choices", "set")  # these hold keys to change, and declare nothing


def refuse_misspellings(old: Document, changes: Document, final: Document, is_table: bool = False) -> None:
    """`final` is the rules with these changes and any later ones, which may be what uses a name."""
    used: set[str] = set()
    for path, kind, changed in _tables(changes):
        before, after = table_at(old, *path), table_at(final, *path)
        added = [name for name in changed if name not in before and name in after]
        known = [name for name in before if name in after] + formula_names(old) * kind.for_formulas
        if not added or not known:
            continue
        used = used or used_names(final)
        typos = _Typos([name for name in known if name not in changed], is_table)
        for name in added:
            if name in known or (kind.needs_use and name in used):
                continue
            entry = after[name]
            is_whole = any(key in entry for key in kind.whole_with) if isinstance(entry, dict) else not kind.needs_use
            if meant := nearest(name, typos.of(name) if is_whole or is_table else known, LIKENESS):
                problem = f"'{name}' is new{', and nothing uses it' * kind.needs_use}. Did you mean '{meant}'?"
                advice = f" If not, {'use it or ' * kind.needs_use}give it a name less like that"
                raise RuleError(problem + advice, ".".join((*path, name)))


def _tables(part: Document, *path: str) -> Iterator[tuple[tuple[str, ...], Kind, Document]]:
    for key, table in part.items():
        if not isinstance(table, dict) or key in SETTINGS:
            continue
        if key not in KINDS:
            yield from _tables(table, *path, key)
            continue
        yield (*path, key), KINDS[key], table
        for name, entry in table.items():
            if isinstance(entry, dict):
                yield from _tables(entry, *path, key, name)


class _Typos:
    """Finds the names with the same letters as another, but for one added, dropped or changed."""

    def __init__(self, names: Collection[str], is_table: bool):
        self.is_table, self.by_letters = is_table, defaultdict(list)
        for name in names:
            for letters in _nearly(name):
                self.by_letters[letters].append(name)

    def of(self, name: str) -> list[str]:
        near = sorted({other for letters in _nearly(name) for other in self.by_letters.get(letters, ())})
        return [other for other in near if _tags(other) == _tags(name) and not self.is_another_word(name, other)]

    def is_another_word(self, name: str, other: str) -> bool:
        """A table is a long list of real words, and short ones often differ by a letter, as ghost and ghast do."""
        return self.is_table and len(name) == len(other) < 6 and sorted(name.lower()) != sorted(other.lower())


def _nearly(name: str) -> set[str]:
    letters = "".join(sorted(name[:100].lower()))
    return {letters[:place] + letters[place + 1 :] for place in range(len(letters) + 1)}


def _tags(name: str) -> list[str]:
    """What sets apart the names in a series: `goblin2`, `plan_b`."""
    return re.findall(r"\d+|(?<=[\W_])[a-z]$", name.lower())


def refuse_idle_poison(game: Game) -> None:
    """Only the damage type spelt `poison` stacks."""
    types = game.damage.types
    if game.poison.stacking == "plain":
        return
    if "poison" in types:
        meant = next((kind for kind in types if kind.lower() == "poison" != kind), None)
    else:
        meant = nearest("poison", types, LIKENESS)
    if meant:
        raise RuleError(f"[poison] stacks only the type 'poison'. Spell '{meant}' that way", f"damage.types.{meant}")
    if "poison" not in types:
        problem = "there is nothing to stack, since no damage type is called 'poison'. Declare it, or drop [poison]"
        raise RuleError(problem, "poison.stacking")
