"""Validated, immutable rules, and how they are loaded and tweaked."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial, reduce
from pathlib import Path
from typing import Any, get_args

from pydantic import PrivateAttr, ValidationError

from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.check import check
from trepsim.rules.document import Document, digest, find, flatten, graft, merge, nested, revise, split, tidy
from trepsim.rules.names import mentions
from trepsim.rules.reading import FORMAT, Layer, blame, parse, read
from trepsim.rules.schema import About, Game, Section, formulas
from trepsim.shipped import built_ins

TWEAK, TEXT = "tweak", "<text>"  # sources that are not files
NAMED = ("params", "fields", "define", "rolls")  # the tables of names that formulas mention
NOT_RULES = ("format", "name", "description", "grid", "about", "published", "promises")


class Rules(Game):
    """One rule set. `trepsim.load` makes it, and `tweak` makes a changed copy."""

    _document: Document = PrivateAttr()
    _layers: tuple[Layer, ...] = PrivateAttr()
    _digest: str = PrivateAttr()

    def tweak(self, changes: Mapping[str, Any] | None = None, /, **params: Any) -> Rules:
        """A copy with params or dotted keys changed: `tweak({"exhaustion.pause": "1d6"}, str_bonus=2)`."""
        if not isinstance(changes, Mapping | None) or not all(isinstance(key, str) for key in changes or ()):
            raise RuleError('give changes as {"dotted.key": value}, or params as keywords')
        with blame([(self.source, {})]):
            pairs = [(self.path(key), value) for key, value in [*(changes or {}).items(), *params.items()]]
            layer = reduce(graft, (tidy(nested(*pair)) for pair in pairs), Document())
        if not layer:
            return self
        new = list(_new_names(self._document, layer))
        with blame([(self.source, {})]):  # a misspelt fighter would otherwise be blamed for all that it lacks
            _refuse_slips(
                self, [path for path in new if path[0] == "fighters" and find(layer, [*path, "weapon"]) is None]
            )
        tweaked = _build([*self._layers, (TWEAK, layer)], self._document)
        with blame([(self.source, {})]):
            _refuse_slips(self, [path for path in new if path[-1] not in tweaked.used and path[0] != "fighters"])
        return tweaked

    def path(self, key: str) -> list[str]:
        """Where in the file a param or a dotted key points."""
        if key in self.params:
            return ["params", key]
        path = split(key)
        if len(path) == 1 and key not in Game.model_fields:
            tables = [table for table in ("fields", "define", "rolls") if key in getattr(self, table)]
            problem = f"'{key}' is not a param. Did you mean '{tables[0]}.{key}'?" if tables else ""
            raise RuleError(problem or unknown("param", key, self.params), file=self.source)
        return path

    @property
    def used(self) -> set[str]:
        """The names that some formula mentions, the weapons that are carried, and the damage types that are dealt."""
        dealt = (key.split(".")[-1] for key, _ in formulas(self) if ".damage." in key or ".hurt." in key)
        carried = (weapon for fighter in self.fighters.values() for weapon in fighter.weapon)
        return {*(name for _, formula in formulas(self) for name in mentions(formula, {})), *dealt, *carried}

    def written(self, key: str) -> Any:
        """The value of a param or a dotted key as the file has it, or None where the file is silent."""
        return deepcopy(find(self._document, self.path(key)))

    def describe(self, key: str) -> About:
        """What the file says about a key, with the key itself for any label that it leaves out."""
        about = self.about.get(key, About())
        return about.model_copy(update={"label": about.label or key, "short": about.short or key})

    def differences(self, other: Rules) -> dict[str, tuple[Any, Any]]:
        """Each rule that differs, by param or dotted key: this value and the other's, or None if it has none."""
        ours, theirs = (
            flatten({key: value for key, value in rules._document.items() if key not in NOT_RULES})
            for rules in (self, other)
        )
        changed = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
        return {key.removeprefix("params."): (ours.get(key), theirs.get(key)) for key in changed}

    def label(self, table: str, name: str) -> str:
        """What reports call a fighter or a field."""
        return self.about.get(f"{table}.{name}", About()).label or name

    def head_count(self, fighters: Sequence[str]) -> list[str]:
        """Such as ["wight", "4 × skeleton"]."""
        labels = Counter(self.label("fighters", kind) for kind in fighters)
        return [f"{count} × {label}" if count > 1 else label for label, count in labels.items()]

    def side_name(self, side: str) -> str:
        """A short name for side "a" or "b": its label, or else its one kind of fighter."""
        matchup = self.matchup
        name, *others = self.head_count(matchup.a if side == "a" else matchup.b)
        is_clear = not others and matchup.a != matchup.b and not (side == "b" and matchup.then)
        return self.about.get(f"matchup.{side}", About()).label or (name if is_clear else f"side {side}")

    @property
    def source(self) -> str:
        """The built-in's name or the file that these rules were loaded from."""
        return self._layers[self._own_layer][0]

    @property
    def _own_layer(self) -> int:
        return max(index for index, (source, _) in enumerate(self._layers) if source != TWEAK)

    @property
    def files(self) -> list[Path]:
        """Every file that went into these rules, from the furthest base."""
        known = built_ins()
        return [
            known.get(source, Path(source.split("#")[0])) for source, _ in self._layers if source not in (TWEAK, TEXT)
        ]

    @property
    def base(self) -> Rules | None:
        """What these rules were before their tweaks, or else the file that they extend."""
        own = self._own_layer
        if own + 1 < len(self._layers):
            return _build(self._layers[: own + 1])
        layers = list(self._layers[:own])
        while layers and re.search(r"\.(csv|tsv|txt|xls[xm])(#.*)?$", layers[-1][0], re.IGNORECASE):
            layers.pop()  # this file's own tables
        return _build(layers) if layers else None

    @property
    def fingerprint(self) -> str:
        """Eight characters that change whenever any key does."""
        return self._digest[:8]

    def to_toml(self) -> str:
        """These rules as one rule file that extends nothing."""
        import tomli_w

        return tomli_w.dumps(self._document)

    def as_variant(self, name: str, folder: Path) -> str:
        """The tweaks alone, as a short rule file to keep in a folder."""
        import tomli_w

        untweaked = self._layers[: self._own_layer + 1]
        changes = reduce(
            partial(graft, is_later=True), (keys for _, keys in self._layers[len(untweaked) :]), Document()
        )
        if self.source == TEXT or _build([*untweaked, (TWEAK, changes)]).differences(self):  # no one variant says it
            return tomli_w.dumps(self._document | {"name": name})
        base = self.source if self.source in built_ins() else Path(os.path.relpath(self.source, folder)).as_posix()
        return tomli_w.dumps({"format": FORMAT, "extends": base} | changes | {"name": name})

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the file that a faulty key came from, for faults found after loading."""
        with blame(self._layers):
            yield

    def __repr__(self) -> str:
        return f"<Rules {self.name!r} {self.fingerprint}>"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self._layers,)


Source = Rules | str | Path


def load(source: Source) -> Rules:
    """Read a built-in game by its name, such as "trep", or a rule file by its path."""
    if not isinstance(source, Rules | str | os.PathLike):
        raise RuleError(
            f"expected rules, a built-in's name or a path, not {source!r:.60}. Is a keyword missing, as in fights=?"
        )
    return source if isinstance(source, Rules) else _build(read(str(source), Path(), {}))


def loads(text: str) -> Rules:
    """Read rules from the text of a rule file."""
    return _build(parse(text, TEXT, Path(), {}))


def _new_names(old: Document, layer: Document) -> Iterator[tuple[str, ...]]:
    for table in (*((name,) for name in (*NAMED, "weapons", "fighters")), ("damage", "types")):
        if isinstance(entries := find(layer, table), dict):
            known = find(old, table) or {}
            yield from ((*table, name) for name, value in entries.items() if name not in known and value is not False)


def _refuse_slips(rules: Rules, paths: Iterable[tuple[str, ...]]) -> None:
    """A tweak may add a name. One that has no use and looks like an old one is a slip."""
    for *table, name in paths:
        known = (
            [n for kind in NAMED for n in getattr(rules, kind)] if table[0] in NAMED else rules.written(".".join(table))
        )
        if nearest(name, known or (), likeness=0.75):
            raise RuleError(unknown("name", name, known), ".".join([*table, name]))


def _build(layers: Sequence[Layer], all_but_last: Document | None = None) -> Rules:
    with blame(layers):
        document = all_but_last or merge({}, layers[0][1])
        for _, layer in layers[-1:] if all_but_last else layers[1:]:
            document = revise(document, layer)
        try:
            rules = Rules.model_validate(document)
        except ValidationError as error:
            raise _explain(error) from None
        rules._document, rules._layers = document, tuple(layers)
        rules._digest = digest(document)
        check(rules)
        for key in rules.about:
            if rules.written(key) is None:
                raise RuleError("this describes a key that the file doesn't have", f"about.{key}")
        return rules


def _explain(invalid: ValidationError) -> RuleError:
    """Pydantic's first complaint in our words. A misspelt key comes before the gap that it leaves."""
    fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    error = fault.get("ctx", {}).get("error")
    if not isinstance(error, RuleError):
        wording = {
            "missing": "this key is required",
            "tuple_type": "expected a list in square brackets",
            "int_type": f"expected a whole number, not {fault['input']!r:.60}",
            **dict.fromkeys(["dict_type", "model_type"], "expected a table"),
        }
        error = RuleError(wording.get(fault["type"], fault["msg"].replace("Tuple", "The list")))
        if fault["type"] == "extra_forbidden":
            error.problem = unknown("key", path[-1], _keys_at(path[:-1]))
        elif fault["type"] == "literal_error" and isinstance(fault["input"], str):
            error.problem = unknown("choice", fault["input"], re.findall(r"'(\w+)'", fault["msg"]))
    error.key = ".".join(path)
    return error


def _keys_at(path: Sequence[str]) -> list[str]:
    shape: Any = Game
    for part in path:
        is_section = isinstance(shape, type) and issubclass(shape, Section)
        shape = shape.model_fields[part].annotation if is_section else get_args(shape)[1]
    return [*shape.model_fields, *["extends"] * (not path)]
