"""Which controls some rules get, as plain data for the front end. Both hosts begin from this form.

Each control has a `kind`, the `key` of its edit, and its `value` in these rules. Its `label` is for within its
section, and its `title` for anywhere else. Its `path` is in the rules that are fought, and its `place` is in the
game's file: those differ where a scenario sets it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from trepsim import limits
from trepsim.rules.document import leaves
from trepsim.rules.keys import Key, dotted
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NOT_RULES, About
from trepsim.words.keys import label, setting
from trepsim.words.sentences import listing
from trepsim.workbench.in_play import InPlay, formulas_under
from trepsim.workbench.scenarios import OWN_FIGHT, Places, fight_of

Control = dict[str, Any]
Section = dict[str, Any]
NAMED = ("fighters", "weapons", "traits")  # the tables whose entries a designer picks by name
NO_SECTION = (*NOT_RULES, "stats", "params", "fighters", "weapons")  # tables with no section of formulas
TITLES = {"define": "Definitions", "fields": "Everyone's numbers", "turn": "Turns", "attack": "Attacks"}
ALWAYS = [Key.read(key) for key in ("turn.initiative", "turn.target", "attack.hit")]  # even where a file is silent
SIDES = [Key.of("matchup", side) for side in "ab"]
MOST_READERS = 3  # of the formulas that are shown under a param


class Form:
    def __init__(
        self, game: Rules, scenario: str = OWN_FIGHT, key_of: Callable[[Key], str] = lambda place: place.short
    ):
        """`key_of` gives the key of the edit that changes some place in the game's file."""
        self.rules = rules = fight_of(game, scenario)
        self.places = Places(game, scenario)
        self.key_of = key_of
        self.in_play = InPlay(rules)
        tables = (rules.choices.a, rules.choices.b, rules.grid)
        self.axes = {rules.path(key): list(values) for table in tables for key, values in table.items()}

    def sections(self, also: Sequence[Key] = ()) -> list[Section]:
        """The fighters and weapons under the keys in `also` are shown too, though they may not be in play."""
        fighters = self._entries("fighters", self.in_play.fighters, also)
        carried = self.rules.with_parts(self.rules.carried_by(fighters))
        weapons = self._entries("weapons", [*self.in_play.weapons, *carried], also)
        tables = [table for table in Rules.model_fields if table not in NO_SECTION]
        picks = [self._pick(path, values) for path, values in self.axes.items() if not path.param]
        sections = [
            _section("Rules", map(self._param, self.rules.params)),
            _section("Who fights", map(self._side, SIDES)),
            _section("Choices", picks),
            *(self._entry("fighters", kind, self._fighter(kind)) for kind in fighters),
            *(self._entry("weapons", name, self._written_under(Key.of("weapons", name))) for name in weapons),
            *map(self._formulas, tables),
        ]
        return [section for section in sections if section["controls"] or "entry" in section]

    def control(self, kind: str, path: Key, value: Any, depth: int = 1) -> Control:
        """The section that it goes in stands for the first `depth` parts of its path."""
        about = self.rules.about.get(path.short) or About()
        within = " ".join(part for part in path[depth:] if part != "effects").replace("_", " ")
        place = self.places.of(path)
        title = label(self.rules, path.short)
        if place != path:
            title += f" in “{self.rules.label(*self.places.scenario)}”"
        return {
            "kind": kind,
            "key": self.key_of(place),
            "path": path,
            "place": place,
            "is_of_scenario": place != path,
            "value": value,
            "title": title,
            "label": (about.label or within) + (" (assumed)" if about.origin == "assumed" else ""),
            "description": about.description,
        }

    def _entries(self, table: str, in_play: Sequence[str], also: Sequence[Key]) -> list[str]:
        edited = [path[1] for path in also if len(path) > 1 and path[0] == table]
        return [name for name in dict.fromkeys([*in_play, *edited]) if name in getattr(self.rules, table)]

    def _entry(self, table: str, name: str, controls: Iterable[Control]) -> Section:
        section = _section(self.rules.label(table, name), controls, table.capitalize())
        return section | {"entry": {"table": table, "name": name}}

    def _formulas(self, table: str) -> Section:
        controls = self._written_under(Key.of(table))
        if table == "matchup":  # its sides are under "Who fights"
            controls = (control for control in controls if control["kind"] == "number")
        return _section(TITLES.get(table, table.capitalize()), controls, "Formulas")

    def _param(self, name: str) -> Control:
        control = self._number(Key.of_param(name), self.rules.params[name])
        readers = [
            {"title": label(self.rules, str(key).removesuffix(".normal")), "formula": formula.text}
            for key, formula in self.in_play.readers(name).items()
        ]
        return control | {
            "readers": {"shown": readers[:MOST_READERS], "more": len(readers) - MOST_READERS},
            "is_idle": self.in_play.is_idle(name),
            "starts_free": self._is_lever(name),
        }

    def _is_lever(self, param: str) -> bool:
        """Whether it is a way to balance the fight."""
        return not self.in_play.is_idle(param) and not self.in_play.is_habit(param)

    def _number(self, path: Key, value: int | str, depth: int = 1) -> Control:
        """A formula, or a plain number with the `range` of its slider: its axis, or else 0 to about twice as much."""
        control = self.control("number", path, value, depth)
        if not isinstance(value, int):
            return control
        usual = [0, max(5, 2 * value)] if value >= 0 else [2 * value - 3, 5]
        ends = [one for one in self.axes.get(path, ()) if type(one) is int] or usual
        low = max(min(value, *ends), -limits.VALUE)
        high = min(max(value, *ends), limits.VALUE)
        return control | {"range": [low, high]}

    def _pick(self, path: Key, values: list[Any]) -> Control:
        value = self._written_or_usual(path)
        if value not in values:
            values = [value, *values]
        options = [option(self.rules, path, one) for one in values]
        control = self.control("pick", path, value)
        return control | {"options": options, "label": label(self.rules, str(path))}

    def _written_or_usual(self, path: Key) -> Any:
        written = self.rules.written(str(path))
        if written is not None:
            return written
        match path:
            case ["fighters", kind, name] if kind in self.rules.fighters and name in self.rules.fields:
                formula = self.rules.fighters[kind].numbers.get(name) or self.rules.fields[name]
                return _plain(formula.text)
        usual = self.in_play.formulas.get(path)
        return _plain(usual.text) if usual else None

    def _side(self, path: Key) -> Control:
        """With no param to balance the fight by, a search starts from the number of foes."""
        is_foes = path == SIDES[1]
        control = self.control("side", path, self.rules.written(str(path)))
        waves = self.rules.matchup.then if is_foes else ()
        return control | {
            "label": self.rules.about.get(str(path), About()).label or label(self.rules, str(path)),
            "waves": [listing(self.rules.head_count(wave)) for wave in waves],
            "most": limits.SIDE,
            "starts_free": is_foes and not any(map(self._is_lever, self.rules.params)),
        }

    def _fighter(self, kind: str) -> Iterator[Control]:
        rules = self.rules
        fighter = rules.fighters[kind]
        weapons = self.control("list", Key.of("fighters", kind, "weapon"), list(fighter.weapon))
        yield weapons | {"label": "Weapons, as tried", "table": "weapons"}
        if rules.traits:
            traits = self.control("list", Key.of("fighters", kind, "traits"), list(fighter.traits))
            yield traits | {"label": "Traits", "table": "traits"}
        numbers = {**rules.fields, **fighter.numbers}
        for name in (*rules.stats, *rules.fields):
            control = self._number(Key.of("fighters", kind, name), _plain(numbers[name].text))
            about = rules.about.get(dotted("fields", name)) or About()
            described = control["description"] or about.description
            yield control | {"label": about.label or name.replace("_", " "), "description": described}
        target = self._number(Key.of("fighters", kind, "target"), (fighter.target or rules.turn.target).text)
        yield target | {"label": "Targets the foe with the highest"}

    def _written_under(self, holder: Key) -> Iterator[Control]:
        """A box for each formula that the file gives in a table. Its other keys, such as `on`, are there to read."""
        formulas = {".".join(key): formula for key, formula in formulas_under(self.rules, holder)}
        silent = {path: _plain(formulas[str(path)].text) for path in ALWAYS if path.is_under(holder)}
        table = self.rules.written(str(holder))
        written = dict(leaves(table, *holder)) if isinstance(table, dict) else {}
        for path, value in (silent | written).items():
            key = ".".join(path)  # which has no quotes, though set."target.HP" is written with them
            if path[0] == "weapons" and path[2:] == ("routine",):
                routine = self.control("list", path, value if isinstance(value, list) else [value])
                yield routine | {"label": "Attacks, in order", "table": "weapons", "is_sequence": True}
            elif key in formulas or f"{key}.normal" in formulas:
                yield self._number(path, value, len(holder))
            elif value != {}:
                text = "no" if value is False else str(setting(self.rules, str(path), value))
                yield as_text(self.control("text", path, value, len(holder)), text)


def controls_in(sections: Iterable[Section]) -> list[Control]:
    return [control for section in sections for control in section["controls"]]


def option(rules: Rules, path: Key, value: Any) -> dict[str, Any]:
    """One entry of a menu. A value of None leaves the key unset."""
    return {"value": value, "label": "as usual" if value is None else str(setting(rules, str(path), value))}


def as_text(control: Control, text: str, is_formula: bool = False) -> Control:
    """The same part of the rules, to be read and not changed."""
    kept = {name: control[name] for name in ("key", "path", "value", "title", "label", "description")}
    return kept | {"kind": "text", "text": text, "is_formula": is_formula}


def labels_of(rules: Rules, table: str, names: Iterable[str]) -> dict[str, str]:
    return {name: rules.label(table, name) for name in names}


def _section(title: str, controls: Iterable[Control], group: str = "") -> Section:
    """Those that are in no group come first, and start open."""
    return {"title": title, "group": group, "is_open": not group, "controls": list(controls)}


def _plain(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else text
