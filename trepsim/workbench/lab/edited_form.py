"""The form of a draft. A control that has been edited keeps the value and the range that it began with."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from trepsim.errors import TrepsimError
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.workbench.form import NAMED, SIDES, Control, Form, controls_in, labels_of
from trepsim.workbench.lab.draft import Draft
from trepsim.workbench.lab.edits import key_of, path_of
from trepsim.workbench.scenarios import OWN_FIGHT, scenario_menu
from trepsim.workbench.wording import matchup_in_words

NOUNS = {
    "fighters": "Fighter",
    "weapons": "Weapon",
    "traits": "Trait",
    "conditions": "Condition",
    "effects": "Effect",
    "scenarios": "Scenario",
}
OF_FORMULAS = ("params", "fields", "shared", "define")  # tables in which a new name is a single control
Labels = dict[str, dict[str, str]]


def edited_form(draft: Draft, scenario: str, keys: list[str]) -> dict[str, Any]:
    """`keys` are those that the list of changes will show, so each needs a title even if it has no control."""
    start = draft.start
    edited = [path_of(start, key) for key in draft.edits]
    form = _form(draft, draft.rules, scenario)
    sections = form.sections(edited)
    first_sections = _form(draft, _with_only_additions(draft), scenario).sections(edited)
    at_first = {(control["kind"], control["key"]): control for control in controls_in(first_sections)}
    new_numbers = draft.additions(OF_FORMULAS)
    for control in controls_in(sections):
        key = control["key"]
        if key in draft.edits and control["kind"] != "text":
            control |= _as_at_first(None if key in new_numbers else at_first.get((control["kind"], key)))
    return {
        "sections": sections,
        "others": [_described(draft, key) for key in keys],
        "scenarios": scenario_menu(draft.rules),
        "matchup": matchup_in_words(form.rules),
    }


def every_label(draft: Draft) -> Labels:
    """Of all that can be added to a side or to a fighter."""
    usual = _labels_at_start(draft.start)
    in_play = draft.rules.in_play  # which has all that the edits add
    return {table: usual[table] | labels_of(in_play, table, getattr(in_play, table)) for table in NAMED}


@lru_cache(maxsize=4)
def _labels_at_start(start: Rules) -> Labels:
    """As they are written, so that a bestiary's rows need not be checked."""
    return {table: labels_of(start, table, start.written(table) or ()) for table in NAMED}


def _form(draft: Draft, game: Rules, scenario: str) -> Form:
    """Of the game's own fight, if it lacks that scenario or has a mistake in it."""
    naming = partial(key_of, draft.start)
    if scenario in game.scenarios:
        with suppress(TrepsimError):
            return Form(game, scenario, naming)
    return Form(game, OWN_FIGHT, naming)


def _with_only_additions(draft: Draft) -> Rules:
    """The rules that it starts from, with its new fighters, weapons and the like, if those can stand alone."""
    with suppress(TrepsimError):
        return Draft(draft.start, draft.additions([*OF_FORMULAS, *NOUNS])).rules
    return draft.start


def _as_at_first(first: Control | None) -> Control:
    if first is None:
        return {"value": None}
    return {"range": None} | {name: first[name] for name in ("value", "range", "options") if name in first}


def _described(draft: Draft, key: str) -> Control:
    path = path_of(draft.start, key)
    kind = "side" if path[-2:] in SIDES else "other"
    return {"kind": kind, "key": key, "title": _title(draft.rules, path), "value": draft.start.written(str(path))}


def _title(rules: Rules, path: Key) -> str:
    """Such as `Fighter “ogre”` for a whole entry, or `ogre's HP` for part of one."""
    match path:
        case [table, name] if table in NOUNS:
            return f"{NOUNS[table]} “{rules.label(table, name)}”"
        case ["scenarios", name, *inner]:
            return f"{label(rules, '.'.join(inner))} in “{rules.label('scenarios', name)}”"
    return label(rules, path.short)
