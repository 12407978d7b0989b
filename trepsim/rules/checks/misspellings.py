"""A variant, a table or a tweak may add names. But a new one that has no use, and looks like an old one, is a slip."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

from trepsim.errors import RuleError, nearest
from trepsim.rules.document import Document, table_at
from trepsim.rules.uses import formula_names, used_names

LIKENESS = 0.75


@dataclass(frozen=True)
class Kind:
    """An entry that is whole may well be new, so it must be within a keystroke of an old name to be refused."""

    whole_with: tuple[str, ...] = ()  # any one of these keys
    needs_use: bool = True  # an effect runs, though nothing names it
    for_formulas: bool = False  # so it could be a slip for a name in another table

    def is_whole(self, entry: object) -> bool:
        if isinstance(entry, dict):
            return any(key in entry for key in self.whole_with)
        return not self.needs_use


# Each table of a designer's own names, by its last key: `rolls` is also `attack.rolls` and a weapon's.
KINDS = {
    **dict.fromkeys(("params", "fields", "define", "rolls", "shared", "once", "budget"), Kind(for_formulas=True)),
    "types": Kind(),
    "conditions": Kind(),
    "traits": Kind(("adds", "weapon", "effects")),
    "weapons": Kind(("damage", "effects", "set", "routine")),
    "fighters": Kind(("weapon", "like")),
    "effects": Kind(("on",), needs_use=False),
    "promises": Kind(("that",), needs_use=False),
    "scenarios": Kind(("matchup",), needs_use=False),
    "published": Kind(("win_a",), needs_use=False),
    "measures": Kind(needs_use=False),
}
SETTINGS = ("about", "grid", "choices", "set", "difficulty")  # these hold keys to change, and declare nothing


def refuse_misspellings(old: Document, changes: Document, final: Document, is_table: bool = False) -> None:
    """`final` is the rules with these changes and any later ones, which may be what uses a name."""
    used = cache(lambda: used_names(final))
    for path, kind, changed in _tables(changes):
        before = table_at(old, *path)
        after = table_at(final, *path)
        added = [name for name in changed if name not in before and name in after]
        if not added:
            continue
        known = [name for name in before if name in after]
        if kind.for_formulas:
            known += formula_names(old)
        if not known:
            continue
        typos = _Typos([name for name in known if name not in changed], is_table)
        for name in added:
            candidates = typos.of(name) if is_table or kind.is_whole(after[name]) else known
            if not candidates or name in known or (kind.needs_use and name in used()):
                continue
            if meant := nearest(name, candidates, LIKENESS):
                raise RuleError(_problem(name, meant, kind), ".".join((*path, name)))


def slip_finder(names: Collection[str]) -> Callable[[str], str | None]:
    """A function that gives the name, of those in a table, which some text is a keystroke from."""
    typos = cache(lambda: _Typos(names, is_table=True))
    return lambda text: nearest(text, typos().of(text), LIKENESS)


def _problem(name: str, meant: str, kind: Kind) -> str:
    if kind.needs_use:
        advice = "If not, use it or give it a name less like that"
        return f"'{name}' is new, and nothing uses it. Did you mean '{meant}'? {advice}"
    return f"'{name}' is new. Did you mean '{meant}'? If not, give it a name less like that"


def _tables(part: Document, *path: str) -> Iterator[tuple[tuple[str, ...], Kind, Document]]:
    """Each table of a designer's own names, with its key and its kind."""
    for key, table in part.items():
        if not isinstance(table, dict) or key in SETTINGS:
            continue
        if key not in KINDS:
            yield from _tables(table, *path, key)
            continue
        yield (*path, key), KINDS[key], table
        for name, entry in table.items():
            if isinstance(entry, dict) and key != "scenarios":  # which hold keys to change
                yield from _tables(entry, *path, key, name)


class _Typos:
    """Finds the names with the same letters as another, but for one added, dropped or changed."""

    def __init__(self, names: Collection[str], is_table: bool):
        self.is_table = is_table
        self.by_letters = defaultdict(list)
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
    """A name's letters in alphabetical order: all of them, and with each one left out."""
    letters = "".join(sorted(name[:100].lower()))
    return {letters[:place] + letters[place + 1 :] for place in range(len(letters) + 1)}


def _tags(name: str) -> list[str]:
    """What sets apart the names in a series: `goblin2`, `plan_b`."""
    return re.findall(r"\d+|(?<=[\W_])[a-z]$", name.lower())
