"""The rule files of the project that the lab is in."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from trepsim.errors import TrepsimError
from trepsim.rules.document import Document
from trepsim.rules.files.toml import read_toml
from trepsim.rules.rules import Source
from trepsim.shipped import built_ins


def data_folder() -> Path:
    return Path("..", "data") if Path.cwd().name == "notebooks" else Path("data")


def sources() -> list[str]:
    """The project's rule files, and then the built-in games."""
    own = sorted(data_folder().glob("[!.]*.toml"))
    shown = {path.resolve() for path in own}
    games = {name: path for name, path in built_ins().items() if "/" not in name.removeprefix("examples/")}
    return [*map(str, own), *(name for name, path in games.items() if path.resolve() not in shown)]


def found_by_name(source: Source) -> Source:
    """A file in the data folder can go by its bare name."""
    if not isinstance(source, str) or source in built_ins() or Path(source).exists():
        return source
    return next((one for one in sources() if Path(one).stem == source.removesuffix(".toml")), source)


def with_comments_of(old: str, new: str) -> str:
    """The new text of a rule file, made by revising the old one key by key if that has comments."""
    if "#" not in old:
        return new
    document = tomlkit.parse(old)
    _revise(document, read_toml(new))
    revised = document.as_string()
    if _with_types(read_toml(revised)) != _with_types(read_toml(new)):
        raise TrepsimError("This change can't be fitted among that file's comments. Save it under another name.")
    return revised


def _revise(table: MutableMapping[str, Any], wanted: Document) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _revise(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _with_types(value: Any) -> Any:
    """For comparing: it tells damage that adds a type from damage that is whole."""
    if not isinstance(value, dict):
        return value
    return type(value), {key: _with_types(item) for key, item in value.items()}
