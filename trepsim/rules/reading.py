"""Reading a rule file, with the files that it extends and the tables that it names."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.files import read_text
from trepsim.rules.document import Document, find, merge, tidy
from trepsim.rules.tables import read_tables
from trepsim.shipped import built_ins

FORMAT = 1
Layer = tuple[str, Document]  # where some keys came from, and those keys


def read(name: str, folder: Path, chain: dict[Path, str]) -> list[Layer]:
    """The layers of a file, from its furthest base to itself. `chain` is the files that led here."""
    known = built_ins()
    path, label = (known[name], name) if name in known else (folder / name, str(folder / name))
    key, asker = ("extends", [*chain.values()][-1]) if chain else ("", "")
    try:
        text = read_text(path)
    except RuleError as error:
        if not isinstance(error.__context__, FileNotFoundError):
            raise
        nearby = [str(Path(name).with_name(other.name)) for other in path.parent.glob("*.toml")]
        raise RuleError(unknown("rule file or built-in", name, [*known, *nearby]), key, file=asker) from None
    if path.resolve() in chain:
        raise RuleError(f"these files extend each other: {' → '.join([*chain.values(), label])}", key, file=asker)
    if len(chain) >= limits.EXTENDS:
        raise RuleError(f"a file may extend at most {limits.EXTENDS} files in a row", key, file=asker)
    return parse(text, label, path.parent, chain | {path.resolve(): label})


def parse(text: str, label: str, folder: Path, chain: dict[Path, str]) -> list[Layer]:
    with blame([(label, {})]):
        try:
            written = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise RuleError(f"this is not valid TOML: {error}{_hint(text, str(error))}") from None
        document = tidy(written)
        version = document.get("format", FORMAT)
        if isinstance(version, int) and version > FORMAT:
            raise RuleError(f"this file is in format {version}. Upgrade trepsim to read it", "format")
        base, tables = document.pop("extends", None), document.pop("tables", {})
        if not isinstance(base, str | None):
            raise RuleError("expected a built-in's name or a path, in quotes", "extends")
        layers = [] if base is None else read(base, folder, chain)
        if tables != {}:
            layers += read_tables(tables, folder, reduce(merge, [*(keys for _, keys in layers), document], {}))
        return [*layers, (label, document)]


def _hint(text: str, complaint: str) -> str:
    """The line that TOML complains of, and the usual cause."""
    number = complaint.partition("(at line ")[2].partition(",")[0]
    if not number.isdigit():
        return ""
    line = text.split("\n")[int(number) - 1].strip()
    is_unquoted = "=" in line and '"' not in line and not complaint.startswith("Cannot")
    cause = (
        ". Use straight quotes"
        if set(line) & set("“”‘’")
        else (". Formulas and text go in quotes" if is_unquoted else "")
    )
    return f"{cause}\n    {line[:100]}"


@contextmanager
def blame(layers: Sequence[Layer]) -> Iterator[None]:
    """Give an error the file that last wrote its key, or the most of its key."""
    try:
        yield
    except RuleError as error:
        path = error.key.split(".")
        writers = [
            source
            for depth in range(1, len(path) + 1)
            for source, keys in layers
            if find(keys, path[:depth]) is not None
        ]
        error.file = error.file or (writers or [layers[-1][0]])[-1]
        raise
