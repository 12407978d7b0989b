"""A rule file's keys and their values, as a reader sees them."""

import re
from collections.abc import Mapping
from typing import Any

from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.sentences import listing, possessive

SIDES = {"matchup.a": "First side", "matchup.b": "Second side"}
TESTS = {  # keys whose own words don't say what they are
    "attack.hit": "the test for a hit",
    "damage.down": "the test for being down",
    "damage.dead": "the test for being dead",
}


def label(rules: Rules, key: str) -> str:
    """What `[about]` calls a param, a field, a measure or a dotted key; or else the key, spelt as words."""
    if key in SIDES:  # whose labels in [about] name those who fight, and not the key
        return SIDES[key]
    path = Key.read(key)
    for place in (path.short, f"fields.{path.short}", f"measures.{path.short}"):
        about = rules.about.get(place)
        if about and about.label:
            return about.label
    match path:
        case ["fighters" | "weapons" | "traits" | "conditions" | "effects" | "scenarios" as table, name]:
            words = ["the", table.removesuffix("s"), name]
        case ["weapons", name, "routine"]:
            words = ["the parts of", rules.label("weapons", name)]
        case ["fighters" | "weapons" as table, name, *rest]:
            owner = rules.label(table, name)
            rest = ["damage"] if rest == ["damage", "normal"] else rest
            is_owned = "'s " in owner  # as is `bear's claw`, from a table of attacks
            words = ["the", *rest, "of", owner] if is_owned else [possessive(owner), *rest]
        case ["params" | "fields" | "define" | "measures", *rest] if rest:
            words = rest
        case _:
            words = [TESTS[key]] if key in TESTS else list(path)
    return " ".join(words).replace("_", " ")


def setting(rules: Rules, key: str, value: Any) -> Any:
    """A key's value as a page shows it: a side as its fighters, and a rule that is switched off as "none"."""
    if value is None or isinstance(value, bool):
        return "yes" if value else "none"
    if key in TESTS and str(value) in ("0", "1"):
        return "always" if int(value) else "never"
    is_list = isinstance(value, list | tuple)
    if key in SIDES:
        return _fighters(rules, value if is_list else [value])
    if key.endswith(".target") and not is_list:
        return _tactic(rules, str(value), whom="the one" if key.startswith("weapons.") else "the foe")
    return listing(map(str, value)) if is_list else value


def settings(changes: Mapping[str, Any]) -> str:
    """As `--set` takes them, such as `level=3 matchup.b=[ogre,ogre]`."""
    return " ".join(f"{key}={_as_typed(value)}" for key, value in changes.items())


def _as_typed(value: Any) -> str:
    return f"[{','.join(map(str, value))}]" if isinstance(value, list) else str(value)


def _tactic(rules: Rules, formula: str, whom: str) -> str:
    """Who is picked by a formula that scores targets, such as `-target.HP`."""
    if formula == "random":
        return "at random"
    if formula.isdigit():
        return "at random" if rules.turn.ties == "random" else "the first listed"
    one_number = re.fullmatch(r"(-?) *target\.(\w+)", formula)
    if not one_number:
        return f"{whom} with the highest {formula}"
    minus, name = one_number.groups()
    return f"{whom} with the {'lowest' if minus else 'highest'} {label(rules, name)}"


def _fighters(rules: Rules, entries: Any) -> str:
    """A side as it is written, where each entry is a name or a table of head counts."""
    named = rules.head_count([entry for entry in entries if isinstance(entry, str)])
    tables = [entry for entry in entries if isinstance(entry, dict)]
    counted = [f"{count} × {rules.label('fighters', kind)}" for table in tables for kind, count in table.items()]
    return listing(named + counted)
