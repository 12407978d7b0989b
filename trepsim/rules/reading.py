"""Reading a rule file, with the files that it extends and the tables that it names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Literal

from trepsim import limits
from trepsim.errors import RuleError, nearest, unknown
from trepsim.files import read_text
from trepsim.rules.document import Document, find, merge, tidy
from trepsim.rules.spreadsheets.entries import Entry
from trepsim.rules.spreadsheets.files import split_sheet
from trepsim.rules.spreadsheets.tables import read_tables
from trepsim.rules.toml import read_toml
from trepsim.shipped import built_ins

FORMAT = 1
Chain = tuple[tuple[Path, str], ...]  # the files that led here, each with its label


@dataclass(frozen=True)
class Layer:
    """Some keys, and where they came from."""

    source: str
    keys: Document = field(default_factory=dict)
    file: str = ""  # not a Path, which another kind of computer could not unpickle
    kind: Literal["rules", "table", "tweak"] = "rules"
    rows: tuple[Entry, ...] = ()  # of a table
    is_foreign: bool = False  # somebody else's table, in which no name is a slip for one of ours

    @classmethod
    def tweak(cls, keys: Document) -> "Layer":
        return cls("tweak", keys, kind="tweak")


def read(name: str, folder: Path = Path(), chain: Chain = ()) -> list[Layer]:
    """The layers of a file, from its furthest base to itself."""
    known, labels = built_ins(), [label for _, label in chain]
    path, label = (known[name], name) if name in known else (folder / name, str(folder / name))

    def refusal(problem: str) -> RuleError:
        return RuleError(problem, "extends", file=labels[-1]) if chain else RuleError(problem)

    try:
        text = read_text(path)
    except RuleError as error:
        if not isinstance(error.__context__, FileNotFoundError):
            raise
        raise refusal(_not_found(name, path, chain)) from None
    if path.resolve() in dict(chain):
        raise refusal(f"these files extend each other: {' → '.join([*labels, label])}")
    if len(chain) >= limits.EXTENDS:
        raise refusal(f"a file may extend at most {limits.EXTENDS} files in a row")
    return parse(text, label, path, (*chain, (path.resolve(), label)))


def _not_found(name: str, path: Path, chain: Chain) -> str:
    others = [other for other in path.parent.glob("*.toml") if other.resolve() not in dict(chain)]
    nearby = [str(Path(name).with_name(other.name)) for other in others]
    if not chain or path.suffix != ".toml":
        return unknown("rule file or built-in", name, [*built_ins(), *nearby])
    slip = nearest(name, nearby, 0.8) or nearest(name.removesuffix(".toml"), built_ins(), 0.9)
    return (
        f"this file is a variant of '{name}', and there is no {path}. "
        "Move this file into the folder that holds its base, which in a project is data/."
        + (f" Or did you mean '{slip}'?" if slip else "")
    )


def parse(text: str, label: str, file: Path | None = None, chain: Chain = ()) -> list[Layer]:
    folder = file.parent if file else Path()
    with blame([Layer(label)]):
        try:
            written = read_toml(text)
        except (ValueError, RecursionError) as error:
            if text.lstrip().startswith("{") or (file and file.suffix.lower() == ".json"):
                raise RuleError("this is JSON, which isn't read. A rule file is TOML") from None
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
            extended = reduce(merge, (layer.keys for layer in layers), Document())
            for path, keys, rows, is_foreign in read_tables(tables, folder, extended, document):
                layers.append(Layer(str(path), keys, str(split_sheet(path)[0]), "table", rows, is_foreign))
        return [*layers, Layer(label, document, str(file or ""))]


def _hint(text: str, complaint: str) -> str:
    """The line that TOML complains of, and the usual cause."""
    number = complaint.partition("(at line ")[2].partition(",")[0]
    if not number.isdigit():
        return ""
    line = text.split("\n")[int(number) - 1].strip(" \t\r")
    cause = ""
    if set(line) & set("“”‘’"):
        cause = ". Use straight quotes"
    elif "\N{NO-BREAK SPACE}" in line:
        cause = ". This line has a no-break space, as text copied from a page may. Type its spaces again"
    elif "=" in line and '"' not in line and not complaint.startswith("Cannot"):  # as in "Cannot overwrite a value"
        cause = ". Formulas and text go in quotes"
    return f"{cause}\n    {line[:100]}"


@contextmanager
def blame(layers: Sequence[Layer]) -> Iterator[None]:
    """Give an error the file that last wrote its key, or the most of its key."""
    try:
        yield
    except RuleError as error:
        path = error.key.split(".")
        prefixes = [path[:depth] for depth in range(1, len(path) + 1)]
        writers = [layer for prefix in prefixes for layer in layers if find(layer.keys, prefix) is not None]
        error.file = error.file or (writers or layers)[-1].source
        raise
