"""Reading a rule file, with the files that it extends and the tables that it names."""

from functools import reduce
from pathlib import Path

from trepsim import limits
from trepsim.errors import RuleError, nearest, unknown
from trepsim.files import read_text
from trepsim.rules.document import Document, merge, tidy
from trepsim.rules.files.toml import read_toml
from trepsim.rules.layers import Layer, blame
from trepsim.rules.spreadsheets.tables import read_tables
from trepsim.shipped import built_ins

FORMAT = 1
Variants = dict[Path, str]  # the files that extend the one being read, each with its label, the first loaded first


def read(name: str, folder: Path = Path(), variants: Variants | None = None) -> list[Layer]:
    """The layers of a file, from its furthest base to itself."""
    variants = variants or {}
    built_in = built_ins().get(name)
    path = built_in or folder / name
    label = name if built_in else str(path)
    labels = list(variants.values())

    def refusal(problem: str) -> RuleError:
        return RuleError(problem, "extends", file=labels[-1]) if variants else RuleError(problem)

    try:
        text = read_text(path)
    except RuleError as error:
        if not isinstance(error.__context__, FileNotFoundError):
            raise
        raise refusal(_not_found(name, path, variants)) from None
    if path.resolve() in variants:
        raise refusal(f"these files extend each other: {' → '.join([*labels, label])}")
    if len(variants) >= limits.EXTENDS:
        raise refusal(f"a file may extend at most {limits.EXTENDS} files in a row")
    return parse(text, label, path, variants | {path.resolve(): label})


def _not_found(name: str, path: Path, variants: Variants) -> str:
    others = [other for other in path.parent.glob("*.toml") if other.resolve() not in variants]
    nearby = [str(Path(name).with_name(other.name)) for other in others]
    if not variants or path.suffix != ".toml":
        return unknown("rule file or built-in", name, [*built_ins(), *nearby])
    problem = (
        f"this file is a variant of '{name}', and there is no {path}. "
        "Move this file into the folder that holds its base, which in a project is data/."
    )
    meant = nearest(name, nearby, 0.8) or nearest(name.removesuffix(".toml"), built_ins(), 0.9)
    return f"{problem} Or did you mean '{meant}'?" if meant else problem


def parse(text: str, label: str, file: Path | None = None, variants: Variants | None = None) -> list[Layer]:
    """The layers of a file's text. `label` is what messages call it."""
    folder = file.parent if file else Path()
    with blame([Layer(label)]):
        document = read_keys(text, file)
        version = document.get("format", FORMAT)
        if isinstance(version, int) and version > FORMAT:
            raise RuleError(f"this file is in format {version}. Upgrade trepsim to read it", "format")
        base = document.pop("extends", None)
        tables = document.pop("tables", {})
        if not isinstance(base, str | None):
            raise RuleError("expected a built-in's name or a path, in quotes", "extends")
        layers = [] if base is None else read(base, folder, variants)
        if tables != {}:
            extended = reduce(merge, (layer.keys for layer in layers), Document())
            layers += read_tables(tables, folder, extended, document)
        return [*layers, Layer(label, document, str(file or ""))]


def read_keys(text: str, file: Path | None = None) -> Document:
    """What some lines of a rule file say, before any of it is checked."""
    try:
        document = read_toml(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("{") or (file and file.suffix.lower() == ".json"):
            raise RuleError("this is JSON, which isn't read. A rule file is TOML") from None
        raise RuleError(f"this is not valid TOML: {error}{_hint(text, str(error))}") from None
    keys: Document = tidy(document)
    return keys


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
