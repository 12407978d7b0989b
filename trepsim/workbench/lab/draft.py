"""The tweak on the workbench: the rules that it starts from, its edits, and the file that it is kept in."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from trepsim.errors import RuleError, TrepsimError
from trepsim.files import read_text, write
from trepsim.rules.document import Document, graft, table_at, tidy
from trepsim.rules.files.reading import read_keys
from trepsim.rules.files.toml import read_toml, write_toml
from trepsim.rules.keys import Key, dotted
from trepsim.rules.rules import Rules, Source, load, loads
from trepsim.rules.schema import NOT_RULES
from trepsim.workbench.lab.edits import Edits, as_changes, as_edits, key_of, path_of
from trepsim.workbench.lab.project import data_folder, found_by_name, with_comments_of
from trepsim.workbench.scenarios import OWN_FIGHT, fight_of

HEADING = ("format", "extends", "name")  # the lines that a variant begins with
NOTES = [table for table in NOT_RULES if table != "scenarios"]  # which no control changes


class Unsaved(NamedTuple):
    """How a draft's edits differ from those in its file."""

    changed: Edits
    dropped: list[str]


@dataclass(frozen=True)
class Draft:
    start: Rules
    edits: Edits = field(default_factory=dict)
    notes: Document = field(default_factory=dict)  # what the tweak says that is no rule, such as its name and promises
    file: Path | None = None
    saved: Edits = field(default_factory=dict)  # the edits that the file has
    is_on_disk: bool = True  # whether `start` is just what its files say

    @classmethod
    def of(cls, source: Source) -> Draft:
        """A tweak that is in the data folder, or was made in Python, opens as edits to the rules that it extends."""
        rules = load(found_by_name(source))
        tweaks = read_toml(rules.as_variant(rules.name, Path())) if rules.files else {}
        if "extends" not in tweaks:
            return cls(rules, is_on_disk=False)
        untweaked = load(rules.source)
        if tweaks["name"] == untweaked.name:
            del tweaks["name"]
        return cls._of_file(untweaked)._with_variant(tweaks)

    @classmethod
    def _of_file(cls, rules: Rules) -> Draft:
        file = rules.files[-1]
        keys = read_toml(read_text(file))
        is_in_project = file.resolve().parent == data_folder().resolve()
        base = rules.base if is_in_project and "tables" not in keys else None
        if not base:
            return cls(rules)
        draft = cls(base)._with_variant(keys)
        return replace(draft, file=data_folder() / file.name, saved=draft.edits)

    def _with_variant(self, variant: Document) -> Draft:
        keys = {key: value for key, value in tidy(variant).items() if key not in ("format", "extends")}
        changes = {key: value for key, value in keys.items() if key not in NOTES}
        notes = {key: value for key, value in keys.items() if key in NOTES}
        edits = self.edits | as_edits(self.start, changes)
        return replace(self, edits=edits, notes=graft(self.notes, notes, is_later=True))

    @cached_property
    def rules(self) -> Rules:
        changes = as_changes(self.start, self.edits)
        rules = self.start.as_if_saved(graft(self.notes, changes, is_later=True))
        for scenario in table_at(changes, "scenarios").keys() & rules.scenarios.keys():
            rules.scenario(scenario)  # so that a mistake in one is not missed, and saved, while another is shown
        return rules

    def original(self, scenario: str) -> Rules | None:
        """What a fight is compared with. A scenario that is new is as it was added, and may need other additions."""
        if scenario == OWN_FIGHT or scenario in self.start.scenarios:
            return fight_of(self.start, scenario)
        additions = self.additions(("params", "fighters", "weapons", "scenarios"))
        with suppress(TrepsimError):
            rules = Draft(self.start, additions).rules
            return fight_of(rules, scenario) if scenario in rules.scenarios else None
        return None

    def additions(self, tables: Collection[str]) -> Edits:
        """The edits that add a name to one of some tables, such as a new fighter."""
        paths = {key: path_of(self.start, key) for key in self.edits}
        entries = {key: path for key, path in paths.items() if len(path) == 2 and path[0] in tables}
        return {key: self.edits[key] for key, path in entries.items() if self.start.written(str(path)) is None}

    @property
    def source(self) -> str:
        return str(self.file or self.start.source)

    @property
    def files(self) -> list[Path]:
        if not self.is_on_disk:
            return []
        return [*self.start.files, self.file] if self.file else self.start.files

    @property
    def unsaved(self) -> Unsaved:
        changed = {key: value for key, value in self.edits.items() if self.saved.get(key) != value}
        return Unsaved(changed, dropped=[key for key in self.saved if key not in self.edits])

    def with_unsaved(self, unsaved: Unsaved) -> Draft:
        kept = {key: value for key, value in self.edits.items() if key not in unsaved.dropped}
        return replace(self, edits=kept | unsaved.changed)

    def reread(self) -> Draft:
        """With the files as they now are, and the edits that had not been saved."""
        if self.file and self.file.exists():
            return Draft.of(self.file).with_unsaved(self.unsaved)
        if self.file or self.is_on_disk:
            return replace(self, start=load(self.start.source), saved={})
        return self

    def with_lines(self, text: str) -> Draft:
        """With some lines of a rule file laid over its edits. A whole variant will do, and its heading is left out."""
        keys = {key: value for key, value in read_keys(text).items() if key not in HEADING}
        if not keys:
            raise TrepsimError('There is no rule in the box. A line looks like: weapons.axe.damage = "1d8"')
        if "tables" in keys:
            raise RuleError("a table can't be added here. Name it in the game's own file", "tables")
        if not keys.keys() <= Rules.model_fields.keys():  # a tweak would take those for params
            loads(write_toml(keys | read_toml(self.start.to_toml())))  # so have them refused as a file's are
        changes = graft(as_changes(self.start, self.edits), keys, is_later=True)
        return replace(self, edits=as_edits(self.start, changes))

    def with_copy(self, table: str, name: str, wanted: str = "") -> tuple[Draft, str]:
        """With a copy of a fighter or a weapon as it now stands. It also gives the copy's key."""
        series = wanted or re.sub(r"_\d+$", "", name)
        taken = self.rules.written(table)
        if name not in taken:
            raise TrepsimError(f"{name} is only in this scenario, so it can't be copied for the whole game.")
        numbered = (f"{series}_{number}" for number in count(2))
        title = wanted if wanted and wanted not in taken else next(one for one in numbered if one not in taken)
        key = key_of(self.start, Key.of(table, title))
        return replace(self, edits=self.edits | {key: _standing_alone(self.rules, table, name)}), key

    def blamed_for(self, error: Exception) -> str | None:
        """The edit that an error names, or else the latest."""
        named = f"{error.key}." if isinstance(error, RuleError) else ""
        suspects = [key for key in self.edits if named.startswith(".".join(path_of(self.start, key)) + ".")]
        return max(suspects, key=len, default=next(reversed(self.edits), None))

    def without_mistakes(self) -> Draft:
        """Its controls can be shown, such as those of a copied weapon, in which to mend the rest."""
        try:
            self.rules  # noqa: B018
        except TrepsimError as error:
            blamed = self.blamed_for(error)
            if blamed is None:
                return Draft(self.start)
            others = {key: value for key, value in self.edits.items() if key != blamed}
            return replace(self, edits=others).without_mistakes()
        return self

    def save(self, name: str) -> Draft:
        """Write a variant in the data folder. The only file that it replaces is its own."""
        path = self._path_for(name)
        if path != self.file:
            self._refuse_as_new(path)
        title = self.notes.get("name", name) if path == self.file else name
        text = self.rules.as_variant(title, path.parent)
        write(path, with_comments_of(read_text(path), text) if path.exists() else text)
        return replace(self, notes=self.notes | {"name": title}, file=path, saved=self.edits)

    def _path_for(self, name: str) -> Path:
        stem = name.removesuffix(".toml")
        if self.file and stem == self.file.stem:
            return self.file
        stem = re.sub(r"[^\w-]+", "-", stem).strip("-")
        if not stem:
            raise TrepsimError("Give the tweak a name.")
        return data_folder() / f"{stem}.toml"

    def _refuse_as_new(self, path: Path) -> None:
        if self.rules == self.start and self.is_on_disk:
            raise TrepsimError("Nothing has been changed yet.")
        if path.exists() and any(path.resolve() == file.resolve() for file in self.start.files):
            raise TrepsimError(
                f"{path.name} is the game that you are changing, and Save never replaces it. "
                "Choose another name, and your changes are kept as a variant of it."
            )
        if path.exists():
            raise TrepsimError(f"{path.name} is there already. Open it to carry on from it, or choose another name.")


def _standing_alone(rules: Rules, table: str, name: str) -> Document:
    """A fighter's or a weapon's keys, with those that a fighter has from one that it is `like`."""
    entry: Document = rules.written(dotted(table, name))
    model = rules.fighters[name].like if table == "fighters" else None
    if model is None:
        return entry
    del entry["like"]
    return _standing_alone(rules, table, model) | entry
