"""Validated, immutable rules, and how they are loaded and tweaked."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr, ValidationError

from trepsim.errors import RuleError, unknown
from trepsim.rules.cautions import cautions
from trepsim.rules.checks.idle.refuse import refuse_idle_rules
from trepsim.rules.checks.messages import explain
from trepsim.rules.checks.misspellings import refuse_misspellings
from trepsim.rules.checks.reuse import leaves_shared_rules_alone, new_parts, with_sound_parts
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.checks.whole_game import check_game
from trepsim.rules.differing import rules_that_differ
from trepsim.rules.document import SIDES, Document, digest, find, flatten, graft, nested, revise, table_at, tidy
from trepsim.rules.files.reading import FORMAT, parse, read
from trepsim.rules.files.toml import write_toml
from trepsim.rules.keys import Key
from trepsim.rules.layers import Layer, blame
from trepsim.rules.scenarios import SCENARIO, as_one_fight, blamed_on_scenario, under
from trepsim.rules.schema import NAMED, About, Game
from trepsim.rules.spreadsheets.in_use import OnDemand, TableRows
from trepsim.shipped import built_ins


class Rules(Game):
    """One rule set. `trepsim.load` makes it, and `tweak` makes a changed copy."""

    _merged: Document = PrivateAttr()  # all the layers
    _document: Document = PrivateAttr()  # the same, without the rows of tables that nothing uses
    _layers: tuple[Layer, ...] = PrivateAttr()
    _rows: TableRows = PrivateAttr()
    _in_play: Rules | None = PrivateAttr(None)

    def tweak(self, changes: Mapping[str, Any] | None = None, /, **params: Any) -> Rules:
        """A copy with params or dotted keys changed: `tweak({"exhaustion.pause": "1d6"}, str_bonus=2)`."""
        if not isinstance(changes, Mapping | None) or not all(isinstance(key, str) for key in changes or ()):
            raise RuleError('give changes as {"dotted.key": value}, or params as keywords')
        pairs = [*(changes or {}).items(), *params.items()]
        rules = self
        if SCENARIO not in self.params:
            for name in (value for key, value in pairs if key == SCENARIO):
                rules = rules.scenario(name)
            pairs = [(key, value) for key, value in pairs if key != SCENARIO]
        keys = rules._keys(pairs)
        return rules._under(Layer.tweak(keys)) if keys else rules

    def scenario(self, name: str) -> Rules:
        """These rules for one of their `[scenarios]`, in place of any other. Tweaks stay on top of it."""
        if self.scenario_name:
            place = next(place for place, layer in enumerate(self._layers) if layer.scenario)
            return reduce(Rules._under, self._layers[place + 1 :], _build(self._layers[:place]).scenario(name))
        if not self.scenarios:
            raise RuleError(f"there is no scenario '{name}', since these rules have no [scenarios]", file=self.source)
        if str(name) not in self.scenarios:
            raise RuleError(unknown("scenario", str(name), self.scenarios), file=self.source)
        name = str(name)  # one that is called `1` comes from the command line as a number
        tweaked = [key for tweak in self.tweaks for key in flatten(tweak)]
        with self.blamed(), blamed_on_scenario(name, tweaked):
            keys = reduce(under, self.tweaks, self._keys_of_fight(self.scenarios[name]))
            return self._under(Layer(f"{self.source}, scenario {name}", keys, kind="tweak", scenario=name))

    @property
    def scenario_name(self) -> str:
        """The scenario that these rules are for; or empty, for the file's own matchup."""
        return next((layer.scenario for layer in self._layers if layer.scenario), "")

    def as_if_saved(self, changes: Mapping[str, Any] | None = None) -> Rules:
        """A copy whose tweaks, and any further changes, count as a variant's lines do: a scenario is laid over them."""
        rules = self.in_play.model_copy()
        drafts = [replace(layer, kind="draft", scenario="") for layer in self._unsaved]
        rules._layers = (*self._loaded, *drafts)
        rules = _with_every_row(rules)
        return rules._under(Layer("tweak", rules._keys(changes.items()), kind="draft")) if changes else rules

    def for_fight(self, changes: Mapping[str, Any]) -> Rules:
        """A tweak that is read as a scenario is: if it gives side b, that is the only encounter."""
        keys = self._keys_of_fight(changes)
        return self._under(Layer.tweak(keys)) if keys else self

    def _keys_of_fight(self, changes: Mapping[str, Any]) -> Document:
        keys = self._keys(changes.items())
        return as_one_fight(keys) if self.matchup.then else keys

    def _keys(self, changes: Iterable[tuple[str, Any]]) -> Document:
        """Params and dotted keys, as the tables of a rule file."""
        keys: Document = {}
        bands = {}
        with blame([Layer(self.source)]):
            for key, value in changes:
                match self.path(key):
                    case ["difficulty", band]:  # the table is replaced whole, so keep the other bands
                        bands[band] = value
                    case path:
                        keys = graft(keys, tidy(nested(path, value)))
            if bands:
                whole = table_at(self._document, "difficulty") | tidy(bands)
                keys = graft(keys, {"difficulty": {band: value for band, value in whole.items() if value is not False}})
        return keys

    def _under(self, layer: Layer) -> Rules:
        return _build([*self._layers, layer], earlier=self, is_new=True)

    def path(self, key: str) -> Key:
        """Where in the file a param or a dotted key points."""
        if key in self.params:
            return Key.of_param(key)
        path = Key.read(key)
        if path[2:] and path[:2] in SIDES:
            whole = f"matchup.{path[1]} = [{{ {path[2]} = 3 }}]"
            raise RuleError(f"a side is set whole, as in {whole}. To vary one head count, make it a param", key)
        if len(path) > 1 or key in Game.model_fields or key == SCENARIO:
            return path
        for table in NAMED:
            if key in getattr(self, table):
                raise RuleError(f"'{key}' is not a param. Did you mean '{table}.{key}'?", file=self.source)
        raise RuleError(unknown("param", key, self.params), file=self.source)

    def written(self, key: str) -> Any:
        """The value of a param or a dotted key as the file has it, or None where the file is silent."""
        if self.path(key) == Key.of(SCENARIO):
            return self.scenario_name or None
        return deepcopy(find(self._merged, self.path(key)))

    def describe(self, key: str) -> About:
        """What the file says about a key, with the key itself for any label that it leaves out."""
        about = self.about.get(key, About())
        return about.model_copy(update={"label": about.label or key, "short": about.short or key})

    def differences(self, other: Rules) -> dict[str, tuple[Any, Any]]:
        """Each rule that differs, by param or dotted key: this value and the other's, or None if it has none."""
        return rules_that_differ(self._merged, other._merged)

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
        return self._loaded[-1].source

    @property
    def _loaded(self) -> list[Layer]:
        return [layer for layer in self._layers if layer.kind in ("rules", "table")]

    @property
    def _unsaved(self) -> Sequence[Layer]:
        return self._layers[len(self._loaded) :]

    @property
    def tweaks(self) -> list[Document]:
        """What each tweak since loading changed, the earliest first."""
        return [layer.keys for layer in self._layers if layer.kind == "tweak"]

    @property
    def files(self) -> list[Path]:
        """Every file that went into these rules, from the furthest base."""
        return [Path(layer.file) for layer in self._layers if layer.file]

    @property
    def base(self) -> Rules | None:
        """What these rules were before their tweaks, or else the file that they extend."""
        if self._unsaved:
            return _build(self._loaded)
        layers = list(self._layers[:-1])
        while layers and layers[-1].kind == "table":  # the file's own
            layers.pop()
        return _build(layers) if layers else None

    @property
    def in_play(self) -> Rules:
        """The same rules, whose `fighters` and `weapons` leave out the rows of tables that nothing uses.

        Here those are checked as they are asked for, which for a whole bestiary takes a while.
        """
        return self._in_play or self

    @property
    def document_in_play(self) -> Document:
        """`in_play` as plain data, from which `Game.model_validate` makes it again. It must not be changed."""
        return self.in_play._document

    @property
    def cautions(self) -> list[str]:
        """Sentences that every answer about this fight ends with."""
        return cautions(self.in_play)

    @property
    def faulty_rows(self) -> list[str]:
        """The fighters that are missing from `fighters`, because their rows in a table have faults."""
        sound = set(self.fighters)
        return [name for name in table_at(self._merged, "fighters") if name not in sound]

    @property
    def fingerprint(self) -> str:
        """Eight characters that change whenever any key does."""
        return self._digest[:8]

    @cached_property
    def _digest(self) -> str:
        return digest(self._merged)

    @cached_property
    def _hash(self) -> int:
        """Of all but the fighters and weapons that are out of the fight, so that a bestiary's size doesn't count."""
        rules = self.in_play
        kinds = rules.matchup.kinds
        fighters = {kind: self._document["fighters"][kind] for kind in kinds}
        weapons = {name: self._document["weapons"][name] for name in rules.carried_by(kinds)}
        return hash(digest(self._document | {"fighters": fighters, "weapons": weapons}))

    def to_toml(self) -> str:
        """These rules as one rule file that extends nothing."""
        return write_toml(self._without_faulty_rows())

    def _without_faulty_rows(self) -> Document:
        document = dict(self._merged)
        whole = _with_every_row(self.in_play)
        faulty = []
        for table in self._rows.names.keys() & document.keys():
            sound = set(getattr(whole, table))
            faulty += [Key.of(table, name) for name in document[table] if name not in sound]
            document[table] = {name: keys for name, keys in document[table].items() if name in sound}
        if faulty and "about" in document:
            document["about"] = {
                key: text for key, text in document["about"].items() if Key.read(key)[:2] not in faulty
            }
        return document

    def as_variant(self, name: str, folder: Path) -> str:
        """The tweaks alone, as a short rule file to keep in a folder."""
        changes = reduce(partial(graft, is_later=True), (layer.keys for layer in self._unsaved), Document())
        if not self._loaded[-1].file or _build([*self._loaded, Layer.tweak(changes)]).differences(self):
            return write_toml(self._without_faulty_rows() | {"name": name})  # no one variant can say it
        base = self.source if self.source in built_ins() else Path(os.path.relpath(self.source, folder)).as_posix()
        return write_toml({"format": FORMAT, "extends": base} | changes | {"name": name})

    def blamed(self) -> AbstractContextManager[None]:
        """Name the file that a faulty key came from, for faults found after loading."""
        return blame(self._layers)

    def __repr__(self) -> str:
        return f"<Rules {self.name!r} {self.fingerprint}>"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and (self._merged is other._merged or self._digest == other._digest)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self._layers,)


Source = Rules | str | Path


def load(source: Source) -> Rules:
    """Read a built-in game by its name, such as "trep", or a rule file by its path."""
    if not isinstance(source, Rules | str | os.PathLike):
        expected = f"expected rules, a built-in's name or a path, not {source!r:.60}"
        raise RuleError(f"{expected}. Is a keyword missing, as in fights=?")
    if isinstance(source, Rules):
        return source
    return _build(read(str(source), _starting_folder(source)), is_new=True)


def _starting_folder(path: str | Path) -> Path:
    """Paths start from the project's folder, though a notebook opened by hand runs in its notebooks/."""
    is_in_notebooks = Path().resolve().name == "notebooks"
    is_from_project = is_in_notebooks and not os.path.exists(path) and Path(path).parts[:1] != ("..",)
    return Path("..") if is_from_project else Path()


def loads(text: str) -> Rules:
    """Read rules from the text of a rule file."""
    return _build(parse(text, "<text>"), is_new=True)


def _build(layers: Sequence[Layer], earlier: Rules | None = None, is_new: bool = False) -> Rules:
    """Merge and check some layers. `earlier` is the rules of all but the last, if they have been built.

    Rules that aren't new were accepted once, so they are spared the search for slips.
    """
    with blame(layers):
        added = layers[-1:] if earlier else layers
        start = earlier._merged if earlier else {}
        *befores, document = accumulate((layer.keys for layer in added), revise, initial=start)
        for before, layer in zip(befores, added, strict=True):
            if is_new and before and layer.may_have_slips:
                refuse_misspellings(before, layer.keys, document, layer.kind == "table")
        sound = None
        if earlier and leaves_shared_rules_alone(layers[-1].keys, earlier.in_play):
            sound = earlier.in_play
        rows = earlier._rows if earlier else TableRows(row for layer in layers for row in layer.rows)
        rules = rows.validated(document, partial(_validate, sound=sound))
        rules._merged = document
        rules._layers = tuple(layers)
        rules._rows = rows
        rows.refuse_namesakes(rules, partial(_first_source, layers))
        _check_about(rules)
        if is_new:
            refuse_idle_rules(rules, layers, new_layers=len(added))
        if is_new and "choices" in layers[-1].keys:
            _check_choices(rules)
        return _with_every_row(rules)


def _first_source(layers: Sequence[Layer], key: Key) -> str:
    return next(layer.source for layer in layers if find(layer.keys, key) is not None)


def _with_every_row(in_play: Rules) -> Rules:
    """Rules whose `fighters` and `weapons` also have the sound rows of tables that nothing uses yet."""
    rows = in_play._rows
    document = in_play._merged
    if not rows.rows:
        return in_play

    def checked(table: str, names: Sequence[str]) -> Any:
        wanted = rows.used(document) | rows.reached_from(names, document)
        return getattr(rows.validated_with(wanted, document, partial(_validate, sound=in_play)), table)

    tables = {
        table: OnDemand(table_at(document, table), getattr(in_play, table), partial(checked, table))
        for table in ("fighters", "weapons")
    }
    rules = in_play.model_copy(update=tables)
    rules.__dict__.pop("every_formula", None)  # which was cached without those rows
    rules._in_play = in_play
    return rules


def _validate(document: Document, sound: Rules | None) -> Rules:
    """`sound` has the same shared rules, and whatever else the two have in common needs no second look."""
    try:
        rules = Rules.model_validate(with_sound_parts(document, sound._document, sound) if sound else document)
    except ValidationError as error:
        raise explain(error) from None
    rules._document = document
    check_game(rules, new_parts(rules, sound) if sound else Unchecked.all_of(rules))
    return rules


def _check_about(rules: Rules) -> None:
    for key in rules.about:
        if find(rules._merged, rules.path(key)) is None:
            raise RuleError("this describes a key that the file doesn't have", f"about.{key}")


def _check_choices(rules: Rules) -> None:
    """A key that the rules don't have yet may be misspelt, which setting it shows."""
    for side, choices in rules.choices:
        try:
            new = {key: values[0] for key, values in choices.items() if rules.written(key) is None}
            if new:
                rules.tweak(new | {"choices": False})
        except RuleError as error:
            key = f"choices.{side}.{error.key}" if error.key else f"choices.{side}"
            raise RuleError(error.problem, key) from None
