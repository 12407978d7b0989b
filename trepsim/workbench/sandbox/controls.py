"""Which of the workbench's controls a sandbox has. Each must do just what `--set` would, so no two may overlap."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import tomlkit

from trepsim import limits
from trepsim.formulas.tree import Dice, walk
from trepsim.rules.rules import Rules
from trepsim.workbench.edits import key_of
from trepsim.workbench.form import Control, Form, Section

FEW = 4  # a side that is smaller than this can grow to it. Otherwise a head count can double


def sections_of(rules: Rules) -> list[Section]:
    sections = Form(rules).sliders()
    paths = {id(control): rules.path(control["key"]) for control in controls_in(sections)}
    picks = [paths[id(control)] for control in controls_in(sections) if control["kind"] == "pick"]
    keys = {control["key"] for control in controls_in(sections)}
    for section in sections:
        kept = []
        for control in section["controls"]:
            path = paths[id(control)]
            is_inherited = not keys.isdisjoint(_sources(rules, path))
            if control["kind"] == "pick":
                kept.append(_pick(rules, control, path, is_inherited))
            elif not is_inherited and not any(path[: len(pick)] == pick for pick in picks):
                kept.append(_side(control) if control["kind"] == "side" else control)
            control["toml"] = tomlkit.key(path).as_string()
        section["controls"] = kept
    return sections


def controls_in(sections: list[Section]) -> list[Control]:
    return [control for section in sections for control in section["controls"]]


def _sources(rules: Rules, path: list[str]) -> Iterator[str]:
    """The keys that a fighter's key takes its value from, where it has none of its own."""
    if len(path) != 3 or path[0] != "fighters" or path[1] not in rules.fighters:
        return
    _, kind, name = path
    while rules.written(key_of(rules, ["fighters", kind, name])) is None:
        if not (model := rules.fighters[kind].like):
            yield "turn.target" if name == "target" else f"fields.{name}"
            return
        yield key_of(rules, ["fighters", kind := model, name])


def _pick(rules: Rules, control: Control, path: list[str], is_inherited: bool) -> Control:
    """A value of None leaves the key unset, which costs programs of its own. So avoid it where that is the same."""
    usual = rules.turn.target
    is_plain_tactic = path[::2] == ["fighters", "target"] and not any(isinstance(n, Dice) for n in walk(usual.tree))
    options = [option for option in control["options"] if option[0] is not None]
    if is_inherited:
        control |= {"value": None, "options": [[None, "as usual"], *options]}
    elif control["value"] is None and is_plain_tactic:
        is_listed = any(value == usual.text for value, _ in options)
        control |= {"value": usual.text, "options": options if is_listed else [[usual.text, usual.text], *options]}
    return control


def _side(control: Control) -> Control:
    """With each run of one kind as a head count, and how high each may go."""
    entries = control["value"] if isinstance(control["value"], list) else [control["value"]]
    pairs: list[tuple[str, Any]] = []
    for entry, run in groupby(entries):
        times = len(list(run))
        pairs += [(entry, times)] if isinstance(entry, str) else list(entry.items()) * times
    more = max(0, FEW - sum(count if isinstance(count, int) else FEW for _, count in pairs))
    highs = [min(limits.SIDE, max(1, 2 * n, n + more // len(pairs))) if isinstance(n, int) else None for _, n in pairs]
    kinds = [option for option in control["options"] if option[0] in dict(pairs)]
    control |= {"value": [{kind: count} for kind, count in pairs], "highs": highs, "options": kinds}
    return control
