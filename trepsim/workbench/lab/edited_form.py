"""The form of a draft. A control that has been edited keeps the value and the range that it began with."""

from contextlib import suppress
from functools import partial
from typing import Any

from trepsim.errors import TrepsimError
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.workbench.form import NAMED, Control, Form, controls_in, labels_of
from trepsim.workbench.lab.draft import Draft
from trepsim.workbench.lab.edits import key_of, path_of
from trepsim.workbench.wording import matchup_in_words

NOUNS = {"fighters": "Fighter", "weapons": "Weapon", "traits": "Trait", "conditions": "Condition", "effects": "Effect"}


def edited_form(draft: Draft, keys: list[str]) -> dict[str, Any]:
    """`keys` are those that the list of changes will show, so each needs a title even if it has no control."""
    start = draft.start
    naming = partial(key_of, start)
    edited = [path_of(start, key) for key in draft.edits]
    sections = Form(draft.rules, naming).sections(edited)
    first_sections = Form(_with_only_additions(draft), naming).sections(edited)
    at_first = {(control["kind"], control["key"]): control for control in controls_in(first_sections)}
    for control in controls_in(sections):
        if control["key"] in draft.edits and control["kind"] != "text":
            is_new_param = control["path"].param not in (None, *start.params)
            first = None if is_new_param else at_first.get((control["kind"], control["key"]))
            control |= _as_at_first(first)
    return {
        "sections": sections,
        "others": [_described(draft, key) for key in keys],
        "scenarios": [],
        "matchup": matchup_in_words(draft.rules),
    }


def every_label(rules: Rules) -> dict[str, dict[str, str]]:
    """Of all that can be added to a side or to a fighter."""
    return {table: labels_of(rules, table, getattr(rules, table)) for table in NAMED}


def _with_only_additions(draft: Draft) -> Rules:
    """The rules that it starts from, with its new fighters, weapons and params, if those can stand alone."""
    start = draft.start
    additions = {
        key: value
        for key, value in draft.edits.items()
        if isinstance(value, dict) or path_of(start, key).param not in (None, *start.params)
    }
    with suppress(TrepsimError):
        return Draft(start, additions).rules
    return start


def _as_at_first(first: Control | None) -> Control:
    if first is None:
        return {"value": None}
    return {"range": None} | {name: first[name] for name in ("value", "range", "options") if name in first}


def _described(draft: Draft, key: str) -> Control:
    path = path_of(draft.start, key)
    kind = "side" if path in (Key.of("matchup", "a"), Key.of("matchup", "b")) else "other"
    return {"kind": kind, "key": key, "title": _title(draft.rules, path), "value": draft.start.written(str(path))}


def _title(rules: Rules, path: Key) -> str:
    """Such as `Fighter “ogre”` for a whole entry, or `ogre's HP` for part of one."""
    match path:
        case [table, name] if table in NOUNS:
            return f"{NOUNS[table]} “{rules.label(table, name)}”"
    return label(rules, path.short)
