"""The tweak on the workbench: the rules that it starts from, its edits, and the file that it is kept in."""

from __future__ import annotations

import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit

from trepsim.errors import TrepsimError
from trepsim.files import read_text, write
from trepsim.rules.document import Document, graft, tidy
from trepsim.rules.rules import NOT_RULES, Rules, Source, load
from trepsim.rules.toml import read_toml
from trepsim.shipped import built_ins
from trepsim.workbench.edits import Edits, as_changes, as_edits


def data_folder() -> Path:
    return Path("..", "data") if Path.cwd().name == "notebooks" else Path("data")


def sources() -> list[str]:
    """The project's rule files, and then the built-in games."""
    own = sorted(data_folder().glob("[!.]*.toml"))
    games = {name: path for name, path in built_ins().items() if "/" not in name.removeprefix("examples/")}
    shown = {path.resolve() for path in own}
    return [*map(str, own), *(name for name, path in games.items() if path.resolve() not in shown)]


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
        if isinstance(source, str) and source not in built_ins() and not Path(source).exists():
            by_name = [one for one in sources() if Path(one).stem == source.removesuffix(".toml")]
            source = by_name[0] if by_name else source
        rules = load(source)
        if not rules.files or "extends" not in (tweaks := read_toml(rules.as_variant(rules.name, Path()))):
            return cls(rules, is_on_disk=False)
        start, file = load(rules.source), rules.files[-1]
        draft = cls(start)
        if file.resolve().parent == data_folder().resolve() and (base := start.base):
            keys = read_toml(read_text(file))
            if "tables" not in keys:
                draft = cls(base)._with(keys)
                draft = replace(draft, file=data_folder() / file.name, saved=draft.edits)
        return draft._with({key: value for key, value in tweaks.items() if key != "name" or value != start.name})

    def _with(self, variant: Document) -> Draft:
        keys = {key: value for key, value in tidy(variant).items() if key not in ("format", "extends")}
        changes = {key: value for key, value in keys.items() if key not in NOT_RULES}
        notes = graft(self.notes, {key: keys[key] for key in keys if key not in changes}, is_later=True)
        return replace(self, edits=self.edits | dict(as_edits(self.start, changes)), notes=notes)

    @cached_property
    def rules(self) -> Rules:
        return self.start.tweak(self.notes | as_changes(self.start, self.edits))

    @property
    def source(self) -> str:
        return str(self.file or self.start.source)

    @property
    def files(self) -> list[Path]:
        return [*self.start.files, *filter(None, [self.file])] if self.is_on_disk else []

    def reread(self) -> Draft:
        """With the files as they now are, and the edits that had not been saved."""
        if not self.is_on_disk and not self.file:
            return self
        if not self.file or not self.file.exists():
            return replace(self, start=load(self.start.source), saved={})
        fresh = Draft.of(self.file)
        kept = {key: value for key, value in fresh.edits.items() if key in self.edits or key not in self.saved}
        unsaved = {key: value for key, value in self.edits.items() if self.saved.get(key) != value}
        return replace(fresh, edits=kept | unsaved)

    def save(self, name: str) -> Draft:
        """Write a variant in the data folder. The only file that it replaces is its own."""
        stem = name.removesuffix(".toml")
        is_own = self.file is not None and stem == self.file.stem
        stem = stem if is_own else re.sub(r"[^\w-]+", "-", stem).strip("-")
        path = data_folder() / f"{stem}.toml"
        if not stem:
            raise TrepsimError("Give the tweak a name.")
        if path != self.file and self.rules == self.start and self.is_on_disk:
            raise TrepsimError("Nothing has been changed yet.")
        if path != self.file and path.exists():
            raise TrepsimError(f"{path.name} is there already. Open it to carry on from it, or choose another name.")
        title = self.notes.get("name", name) if path == self.file else name
        text = self.rules.as_variant(title, path.parent)
        write(path, _with_comments_of(read_text(path), text) if path.exists() else text)
        return replace(self, notes=self.notes | {"name": title}, file=path, saved=self.edits)


def _with_comments_of(old: str, new: str) -> str:
    """Revise a file that was written by hand, key by key."""

    def revise(table: MutableMapping[str, Any], wanted: Document) -> None:
        for key in [key for key in table if key not in wanted]:
            del table[key]
        for key, value in wanted.items():
            if isinstance(value, dict) and isinstance(table.get(key), dict):
                revise(table[key], value)
            elif table.get(key) != value:
                table[key] = value

    if "#" not in old:
        return new
    revise(document := tomlkit.parse(old), read_toml(new))
    revised = document.as_string()
    if _spelt_out(read_toml(revised)) != _spelt_out(read_toml(new)):
        raise TrepsimError("This change can't be fitted among that file's comments. Save it under another name.")
    return revised


def _spelt_out(value: Any) -> Any:
    """For comparing: it tells damage that adds a type from damage that is whole."""
    return (type(value), {key: _spelt_out(item) for key, item in value.items()}) if isinstance(value, dict) else value
