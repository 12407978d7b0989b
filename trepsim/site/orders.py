"""Which pages some rules get, and what each is made with."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from trepsim.arguments.options import Effort
from trepsim.arguments.values import axis
from trepsim.errors import TrepsimError, unknown
from trepsim.files import read_text
from trepsim.rules.files.history import rules_at
from trepsim.rules.rules import Rules, load
from trepsim.shipped import built_ins
from trepsim.show.names import page_name
from trepsim.site import notebooks
from trepsim.site.contents import digest, from_project, is_hidden

RULE_FILES = Path("data")
SITE = Path("site.toml")
EFFORT = ("fights", "seed", "tolerance")
SANDBOX = "sandbox"  # the one kind of page that is no notebook

# The pages of each rule file, and of each that extends no other, with what the rules must have to get them.
Suits = Callable[[Rules], object]
OF_EVERY_FILE: dict[str, Suits] = {
    "dossier": lambda rules: True,
    "tweak": lambda rules: rules.base,
}
OF_A_GAME: dict[str, Suits] = {
    "grid": lambda rules: rules.grid,
    "survey": lambda rules: rules.scenarios,
    "worth": lambda rules: True,
    "encounters": lambda rules: True,
    "tournament": lambda rules: len(rules.fighters) > 1,
    "tactics": lambda rules: True,
    "levels": lambda rules: True,
}
# Set as `rules` is, so that what was last tried by hand is never published. Other parameters keep their defaults.
ALSO_SET: dict[str, dict[str, Any]] = {"grid": {"axes": {}}, "tweak": {"before": "", "since": ""}}


@dataclass(frozen=True)
class Order:
    """One page to make."""

    rules: Rules
    notebook: Path  # or SANDBOX
    given: Mapping[str, Any]  # the effort, and any other parameters
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.notebook.stem

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if self.rules.written(key) != value}

    @property
    def name(self) -> str:
        since = {"since": re.sub(r"\W+", "_", str(self.given["since"]))} if self.given.get("since") else {}
        return page_name(self.rules.source, self.kind, self.changes | since)

    @property
    def parameters(self) -> dict[str, Any]:
        # A setting holds one of a grid's axes still, even at the value that the file already has.
        settings = dict(self.settings) if self.kind == "grid" else self.changes
        return {"rules": self.rules.source, "settings": settings, **ALSO_SET.get(self.kind, {}), **self.given}

    @property
    def recipe(self) -> str:
        return digest(repr([from_project(self.notebook), self.parameters]).encode())

    def dossier(self, settings: Mapping[str, Any]) -> "Order":
        effort = {name: self.given[name] for name in EFFORT}
        return replace(self, notebook=notebooks.find("dossier"), given=effort, settings=settings)


@dataclass(frozen=True)
class Failure:
    """A page that could not be made."""

    order: Order
    cause: str


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """papermill would pass on whatever it was given, so refuse bad values, and fill in and tidy the effort."""
    effort = Effort.of(given.get("fights"), {name: given.get(name) for name in EFFORT[1:]})
    if given.keys() & {"rules", "settings"}:
        raise TrepsimError("give the rules as the first argument, and settings with --set")
    if not isinstance(given.get("axes", {}), dict):
        raise TrepsimError('axes must be a table, such as { str_bonus = "[0, 1, 2]" }')
    return {**given, **{name: getattr(effort, name) for name in EFFORT}}


def rule_files() -> list[Path]:
    files = [path for path in sorted(RULE_FILES.glob("*.toml")) if not is_hidden(path.name)]
    if not files:
        advice = "Go to your project, or start one with `trepsim init`"
        raise TrepsimError(f"there are no rule files in data/ here. {advice}")
    return files


def main_game() -> str:
    """The project's one rule file that extends no other, or the one of those that is named after the project."""
    files = rule_files()
    games = [file for file in files if not load(file).base] or files
    games = [file for file in games if file.stem == Path.cwd().name] or games
    if len(games) > 1:
        raise TrepsimError(f"name the rules (RULES= with make), since there are several: {', '.join(map(str, games))}")
    return str(games[0])


def of_project(effort: Mapping[str, Any], axes: Mapping[str, Any]) -> list[Order]:
    """The pages of the project in the working folder."""
    files = rule_files()
    listed = _listed_pages(files)
    orders = []
    for source in dict.fromkeys([*files, *listed]):
        rules = load(source)
        usual = [] if rules.base else [*_suited(OF_A_GAME, rules), SANDBOX]
        always = _suited(OF_EVERY_FILE, rules) if source in files else []
        own = listed.get(source, {})
        for kind in dict.fromkeys([*listed.get(source, usual), *always]):
            notebook = Path(kind) if kind == SANDBOX else notebooks.find(kind)
            orders.append(Order(rules, notebook, {**effort, **own.get(kind, {}), **_slice(kind, axes)}))
    return orders


def of_rules(
    file: Rules, settings: Mapping[str, Any], notebook: str | None, given: Mapping[str, Any], every_cell: bool
) -> list[Order]:
    """A notebook's page; or a dossier of each cell; or else the grid, dossier and tweak, as suit the rules."""
    from trepsim.search.grid import Grid, chosen_axes

    rules = file.tweak(settings)
    axes = given.get("axes", {})
    if axes or every_cell:  # a bad axis is refused now, and not after a kernel has started
        swept = Grid(rules, chosen_axes(rules, axes, settings)).axes
    if given.get("since"):  # and so is a revision that git doesn't know
        rules_at(given.get("before") or file, given["since"])
    if every_cell:
        cells = (dict(zip(swept, values, strict=True)) for values in product(*swept.values()))
        dossier = notebooks.find("dossier")
        rest = {name: given[name] for name in given if name != "axes"}
        return [Order(file, dossier, rest, {**settings, **cell}) for cell in cells]
    if notebook:
        kinds = [notebook]
    elif given.get("since"):
        kinds = ["tweak"]
    elif axes or rules.grid:
        kinds = ["grid", *_suited(OF_EVERY_FILE, rules)]
    else:
        kinds = _suited(OF_EVERY_FILE, rules)
    return [Order(file, notebooks.find(kind), given, settings) for kind in kinds]


def _suited(pages: Mapping[str, Suits], rules: Rules) -> list[str]:
    return [kind for kind, suits in pages.items() if suits(rules)]


def _slice(kind: str, axes: Mapping[str, Any]) -> dict[str, Any]:
    """The parameter that holds the grid's page to some axes."""
    if not axes or kind != "grid":
        return {}
    return {"axes": {key: axis(key, values) for key, values in axes.items()}}


def _listed_pages(files: list[Path]) -> dict[Path | str, dict[str, dict[str, Any]]]:
    """The notebooks that site.toml gives to some rule files or built-ins, in place of a game's usual ones."""
    try:
        listed = tomllib.loads(read_text(SITE)) if SITE.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise TrepsimError(f"{SITE}: this is not valid TOML: {error}") from None
    known: dict[str, Path | str] = {name: name for name in built_ins()}
    known |= {file.stem: file for file in files}
    for name in listed:
        if name not in known:
            raise TrepsimError(f"{SITE}: {unknown('rule file', name, [file.stem for file in files])}")
    return {known[name]: _with_parameters(name, entries) for name, entries in listed.items()}


def _with_parameters(name: str, entries: Any) -> dict[str, dict[str, Any]]:
    """Each notebook of a list in site.toml. An entry is its name, or a table with its `notebook` and parameters."""
    example = f'{name} = ["grid", {{ notebook = "rate", listed = "Gold" }}]'
    malformed = TrepsimError(f"{SITE}: {name}: expected a list of notebooks, as in {example}")
    if not isinstance(entries, list):
        raise malformed
    pages: dict[str, dict[str, Any]] = {}
    for entry in entries:
        given = dict(entry) if isinstance(entry, dict) else {"notebook": entry}
        kind = given.pop("notebook", None)
        if not isinstance(kind, str):
            raise malformed
        if pages.setdefault(kind, given) != given:
            raise TrepsimError(f"{SITE}: {name}: {kind} is listed twice. For a second page, copy its notebook")
        for parameter in given:
            _refuse_unless_own(kind, parameter)
    return pages


def _refuse_unless_own(kind: str, parameter: str) -> None:
    """site.toml may set a notebook's own parameters, but not those that every build sets."""
    always_set = {"rules", "settings", *EFFORT, *ALSO_SET.get(kind, ())}
    if parameter in always_set:
        raise TrepsimError(f"{SITE}: {kind}: the build sets `{parameter}` itself, so leave it out")
    taken = [] if kind == SANDBOX else notebooks.parameters(notebooks.find(kind), ())
    if parameter not in taken:
        raise TrepsimError(f"{SITE}: {kind}: {unknown('parameter', parameter, sorted({*taken} - always_set))}")
