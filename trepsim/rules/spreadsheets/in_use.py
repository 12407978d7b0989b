"""A table's row joins the rules only when something names it.

So a fight from a great bestiary costs no more than its own fighters do, and a faulty row is no error until it is used.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.rules.document import Document, find, table_at
from trepsim.rules.keys import Key
from trepsim.rules.schema import Game
from trepsim.rules.spreadsheets.entries import Entry
from trepsim.rules.spreadsheets.faults import in_its_table
from trepsim.rules.uses import names_in, used_names

LATER = ("grid", "choices", "promises", "scenarios")  # these use a row only when their settings are tried
AT_ONCE = 32  # unused rows to check together
UNKNOWN_NAME = re.compile(r"unknown (?P<kind>(?P<side>side or )?(?P<entry>fighter|weapon)) '(?P<name>.*?)'\.( |$)")
T = TypeVar("T")


class TableRows:
    """The rows of all of a game's tables. Its tweaks share them."""

    def __init__(self, rows: Iterable[Entry]):
        self.rows: list[Entry] = []
        self.namesakes: list[Entry] = []  # left out, since the rules had something of that name
        self.by_name: dict[str, list[Entry]] = defaultdict(list)
        self.names: dict[str, set[str]] = defaultdict(set)  # of the fighters, and of the weapons
        for row in rows:
            (self.rows if row.parts else self.namesakes).append(row)
            for table, name in row.parts:
                self.by_name[name].append(row)
                self.names[table].add(name)
        if len(self.names["fighters"]) > limits.ENTRIES or len(self.names["weapons"]) > 10 * limits.ENTRIES:
            raise RuleError(f"tables may have {limits.ENTRIES:,} fighters and {10 * limits.ENTRIES:,} weapons")

    def validated(self, document: Document, validate: Callable[[Document], T]) -> T:
        """The rules with just the rows that they use."""
        used = self.used(document)
        try:
            return self.validated_with(used, document, validate)
        except RuleError as error:
            _suggest_any_row(error, document)
            raise in_its_table(error, document, self._still_in(document, self.rows), used) from None

    def validated_with(self, rows: Collection[Entry], document: Document, validate: Callable[[Document], T]) -> T:
        for entry in rows:
            if entry.row.faults:
                raise RuleError(entry.row.faults[0], file=entry.row.file)
        return validate(self._keeping(rows, document))

    def used(self, document: Document) -> set[Entry]:
        if not self.rows:
            return set()
        own = self._keeping([], document)
        return self.reached_from(used_names({key: own[key] for key in own if key not in LATER}), document)

    def reached_from(self, names: Iterable[str], document: Document) -> set[Entry]:
        """The rows of some names, and those that they name in turn."""
        found: set[Entry] = set()
        waiting = list(names)
        while waiting:
            for row in self._still_in(document, self.by_name.get(waiting.pop(), ())):
                if row not in found:
                    found.add(row)
                    waiting += [name for part in row.parts for name in names_in(find(document, part))]
        return found

    def _still_in(self, document: Document, rows: Iterable[Entry]) -> list[Entry]:
        """Those that no later key has removed."""
        return [row for row in rows if isinstance(find(document, [row.kind, row.name]), dict)]

    def _keeping(self, rows: Collection[Entry], document: Document) -> Document:
        """The document without any other row."""
        kept = dict(document)
        for table, names in self.names.items():
            if names and isinstance(document.get(table), dict):
                wanted = {name for row in rows for own_table, name in row.parts if own_table == table}
                kept[table] = {
                    name: keys
                    for name, keys in table_at(document, table).items()
                    if name not in names or name in wanted
                }
        return kept

    def refuse_namesakes(self, game: Game, source_of: Callable[[Key], str]) -> None:
        """A row that was left out for having an old name is an error once that name is in a fight: which is meant?"""
        if not self.namesakes:
            return
        kinds = game.matchup.kinds
        weapons = game.carried_by(kinds)
        for entry in self.namesakes:
            if entry.name in (kinds if entry.kind == "fighters" else weapons):
                key = Key.of(entry.kind, entry.name)
                problem = f"'{entry.name}' is both this row and {key} in {source_of(key)}, and it is in the fight"
                raise RuleError(f"{problem}. Rename one of them", entry.row.place(), file=entry.row.file)


def _suggest_any_row(error: RuleError, document: Document) -> None:
    """The check that met an unknown name saw only the rows in use. Any other may be what was meant."""
    found = UNKNOWN_NAME.search(error.problem)
    if found:
        sides = ["a", "b"] if found["side"] else []
        known = [*sides, *table_at(document, found["entry"] + "s")]
        error.problem = error.problem[: found.start()] + unknown(found["kind"], found["name"], known)


class OnDemand(Mapping[str, T]):
    """A game's fighters or weapons. Those in play are at hand, and any other is checked when it is first asked for.

    `checked` gives a table with some more names in it, or raises an error if any of their rows is faulty.
    """

    def __init__(
        self, written: Document, in_play: Mapping[str, T], checked: Callable[[Sequence[str]], Mapping[str, T]]
    ):
        self._written = written
        self._sound = dict(in_play)
        self._faulty: set[str] = set()
        self._checked = checked

    def __getitem__(self, name: str) -> T:
        if name in self._written and name not in self._sound and name not in self._faulty:
            self._check([name])
        return self._sound[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _names(self) -> list[str]:
        waiting = [name for name in self._written if name not in self._sound]
        for first in range(0, len(waiting), AT_ONCE):
            self._check(waiting[first : first + AT_ONCE])
        return [name for name in self._written if name in self._sound]

    def _check(self, names: Sequence[str]) -> None:
        try:
            self._sound = {**self._checked(names), **self._sound}
        except RuleError:
            if len(names) == 1:
                self._faulty.add(names[0])
                return
            for name in names:
                self._check([name])
