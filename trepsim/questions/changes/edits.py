"""What was edited between two versions of a game: its rules, its scenarios and its difficulty bands."""

from typing import Any

from trepsim.rules.document import leaves
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules

WHOLE_ENTRIES = ("fighters", "weapons", "traits", "conditions", "effects", "scenarios")  # added or removed as one edit
LONGEST_LABEL = 70  # characters
Edits = dict[str, tuple[Any, Any]]  # key: (before, after), with None where the file is silent


def edits_between(before: Rules, after: Rules) -> Edits:
    differences = before.differences(after) | _differences_in("scenarios", before, after)
    differences |= _differences_in("difficulty", before, after)
    edits: Edits = {}
    for key, values in differences.items():
        path = Key.read(key)
        entry = str(Key.of(*path[:2]))
        if path[0] in WHOLE_ENTRIES and path[2:] and before.written(entry) is None:
            edits[entry] = ("absent", "present")
        elif path[0] in WHOLE_ENTRIES and path[2:] and after.written(entry) is None:
            edits[entry] = ("present", "absent")
        else:
            edits[key] = values
    return edits


def _differences_in(table: str, before: Rules, after: Rules) -> Edits:
    old = dict(leaves(before.written(table) or {}, table))
    new = dict(leaves(after.written(table) or {}, table))
    return {str(key): (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def edit_texts(edits: Edits) -> list[str]:
    """Such as `fighters.ogre.HP 59 → 70`."""
    return [f"{key} {value_text(before)} → {value_text(after)}" for key, (before, after) in edits.items()]


def in_brief(edits: Edits) -> str:
    """All of them in a phrase, or nothing if that would be too long."""
    text = ", ".join(edit_texts(edits)) or "no change of rules"
    return text if len(text) < LONGEST_LABEL else ""


def value_text(value: Any) -> str:
    """Much as a rule file has it, but without quotes."""
    if value is None:
        return "(none)"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {value_text(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
