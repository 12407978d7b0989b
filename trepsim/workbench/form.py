"""Which controls some rules get, as plain data for the front end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from trepsim import limits
from trepsim.errors import TrepsimError
from trepsim.rules.document import Document, find
from trepsim.rules.rules import NOT_RULES, Rules
from trepsim.rules.schema import About, effects
from trepsim.rules.shorthand import with_likenesses
from trepsim.rules.toml import read_toml
from trepsim.show import words
from trepsim.workbench.draft import Draft
from trepsim.workbench.edits import key_of

Control = dict[str, Any]
Section = dict[str, Any]
ALWAYS = ("turn.initiative", "turn.target", "attack.hit")  # formulas that get a box where the file is silent too
ELSEWHERE = (*NOT_RULES, "stats", "params", "fighters", "weapons")  # tables with no section of formulas
TITLES = {"define": "Definitions", "fields": "Everyone's numbers", "turn": "Turns", "attack": "Attacks"}


class Form:
    """Each control has the `key` that it sets, and its `value` in these rules."""

    def __init__(self, rules: Rules):
        self.rules, self.document = rules, read_toml(rules.to_toml())
        self.formulas = dict(rules.every_formula)
        self.axes = {
            key_of(rules, rules.path(key)): list(values)
            for table in (rules.choices.a, rules.choices.b, rules.grid)
            for key, values in table.items()
        }
        self.fighting = list(dict.fromkeys(kind for side in rules.matchup.groups for kind, _ in side))

    def sliders(self) -> list[Section]:
        """What can be set without typing a formula."""
        fighters = [self._about("fighters", kind, filter(_has_range, self._numbers(kind))) for kind in self.fighting]
        return [section for section in (*self._openers(), *fighters) if section["controls"]]

    def everything(self, also: Sequence[Sequence[str]]) -> list[Section]:
        """`also` has the paths of changed keys, whose fighters and weapons are shown though they are not in use."""

        def changed(table: str) -> list[str]:
            return [path[1] for path in also if path[0] == table and find(self.document, path[:2]) and path[1:]]

        rules = self.rules
        kinds = dict.fromkeys([*self.fighting, *changed("fighters")])
        used = [weapon for kind in kinds for weapon in rules.kit(rules.fighters[kind])]
        used += [effect.use for _, effect in effects(rules) if effect.use]
        tables = [table for table in self.document | {"turn": 0, "attack": 0} if table not in ELSEWHERE]
        sections = [
            *self._openers(),
            *(self._copyable("fighters", kind, self._fighter(kind)) for kind in kinds),
            *(
                self._copyable("weapons", name, self._boxes("weapons", name))
                for name in dict.fromkeys(used + changed("weapons"))
            ),
            *(_section(TITLES.get(table, table.capitalize()), self._boxes(table), "Formulas") for table in tables),
        ]
        return [section for section in sections if section["controls"] or "copy" in section]

    def _openers(self) -> list[Section]:
        params = [
            self._number(["params", name], value) | {"is_param": True} for name, value in self.rules.params.items()
        ]
        picks = [self._pick(key, values) for key, values in self.axes.items() if key not in self.rules.params]
        sides = [self._side("a"), self._side("b")]
        opening = {"Rules": params, "Who fights": sides, "Choices": picks}
        return [_section(title, controls) | {"is_open": True} for title, controls in opening.items()]

    def _about(self, table: str, name: str, controls: Iterable[Control]) -> Section:
        return _section(self.rules.label(table, name), controls, table.capitalize())

    def _copyable(self, table: str, name: str, controls: Iterable[Control]) -> Section:
        entries = self.document[table]
        entry = (
            with_likenesses(entries)[name] if table == "fighters" and self.rules.fighters[name].like else entries[name]
        )
        copy = {"table": table, "name": name, "entry": entry, "taken": list(entries)}
        return self._about(table, name, controls) | {"copy": copy}

    def _control(self, kind: str, path: Sequence[str], value: Any, depth: int = 1) -> Control:
        """`title` says in full what `label` says within its section, which covers so many parts of the path."""
        key = key_of(self.rules, path)
        about = self.rules.about.get(key) or About()
        label = about.label or " ".join(part for part in path[depth:] if part != "effects").replace("_", " ")
        described = {"label": label + " (assumed)" * (about.origin == "assumed"), "description": about.description}
        return {"kind": kind, "key": key, "value": value, "title": words.label(self.rules, key), **described}

    def _number(self, path: Sequence[str], value: int | str, depth: int = 1) -> Control:
        """A box, and for a plain number a slider: over its axis, or else from 0 to about twice as much."""
        control = self._control("number", path, value, depth)
        if isinstance(value, int):
            ends = [one for one in self.axes.get(control["key"], ()) if type(one) is int]
            ends = ends or ([0, max(5, 2 * value)] if value >= 0 else [2 * value - 3, 5])
            control["range"] = [max(min(value, *ends), -limits.VALUE), min(max(value, *ends), limits.VALUE)]
        return control

    def _pick(self, key: str, values: list[Any]) -> Control:
        path = self.rules.path(key)
        value = find(self.document, path)
        is_number = len(path) == 3 and path[0] == "fighters" and path[2] in self.rules.fields
        formula = self.formulas.get(".".join(path)) or (self.rules.fields[path[2]] if is_number else None)
        if value is None and formula:
            value = _plain(formula.text)
        options = [[one, str(words.setting(self.rules, key, one))] for one in values]
        if value not in values:
            options.insert(0, [value, "as usual" if value is None else str(words.setting(self.rules, key, value))])
        return self._control("pick", path, value) | {"options": options, "label": words.label(self.rules, key)}

    def _side(self, side: str) -> Control:
        control = self._control("side", ["matchup", side], self.document["matchup"][side])
        label = self.rules.about.get(control["key"], About()).label or control["title"]
        kinds = [[kind, self.rules.label("fighters", kind)] for kind in self.rules.fighters]
        waves = [words.listing(self.rules.head_count(wave)) for wave in self.rules.matchup.then if side == "b"]
        return control | {"label": label, "options": kinds, "waves": waves, "most": limits.SIDE}

    def _numbers(self, kind: str) -> Iterator[Control]:
        numbers = {**self.rules.fields, **self.rules.fighters[kind].numbers}
        for name in (*self.rules.stats, *self.rules.fields):
            control = self._number(["fighters", kind, name], _plain(numbers[name].text), depth=2)
            yield control | {"label": self.rules.label("fields", name).replace("_", " ")}

    def _fighter(self, kind: str) -> Iterator[Control]:
        fighter, rules = self.rules.fighters[kind], self.rules
        for name, table, label in (("weapon", "weapons", "Weapons, as tried"), ("traits", "traits", "Traits")):
            if options := [[one, rules.label(table, one)] for one in getattr(rules, table)]:
                control = self._control("list", ["fighters", kind, name], list(getattr(fighter, name)))
                yield control | {"label": label, "options": options}
        yield from self._numbers(kind)
        target = self._number(["fighters", kind, "target"], (fighter.target or rules.turn.target).text)
        yield target | {"label": "Targets the foe with the highest"}

    def _boxes(self, *top: str) -> Iterator[Control]:
        written = dict(_leaves(find(self.document, top) or {}, *top))
        silent = {
            tuple(key.split(".")): _plain(self.formulas[key].text) for key in ALWAYS if key.startswith(f"{top[0]}.")
        }
        for path, value in (silent | written).items():
            if {".".join(path), ".".join([*path, "normal"])} & self.formulas.keys():  # bare damage is `normal`
                yield self._number(path, value, depth=len(top))


def edited_form(draft: Draft) -> list[Section]:
    """Every control of a draft. One that has been edited keeps the value and range that it had, to go back to."""
    paths, plain = list(map(draft.start.path, draft.edits)), draft.start
    with suppress(TrepsimError):  # with its new fighters and weapons, if they can stand alone
        plain = Draft(plain, {key: value for key, value in draft.edits.items() if isinstance(value, dict)}).rules
    sections, unedited = (Form(rules).everything(paths) for rules in (draft.rules, plain))
    before = {(control["kind"], control["key"]): control for section in unedited for control in section["controls"]}
    for control in (control for section in sections for control in section["controls"]):
        if control["key"] in draft.edits:
            old = before.get((control["kind"], control["key"]), control | {"value": None})
            control |= {"value": old["value"], "range": old.get("range")}
            control |= {"options": old["options"]} if control["kind"] == "pick" else {}
    return sections


def _section(title: str, controls: Iterable[Control], group: str = "") -> Section:
    return {"title": title, "group": group, "controls": list(controls)}


def _has_range(control: Control) -> bool:
    return "range" in control


def _plain(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else text


def _leaves(table: Document, *path: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        yield from _leaves(value, *path, key) if isinstance(value, dict) else [((*path, key), value)]
