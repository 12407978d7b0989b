"""Pydantic's complaints about a rule file, in a designer's words."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import ValidationError

from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.checks.misspellings import LIKENESS
from trepsim.rules.schema import Fighter, Game, Section

# By the first word of the complaint's type, as in `int_type` and `float_parsing`.
EXPECTED = {
    **dict.fromkeys(("tuple", "list"), "a list in square brackets"),
    **dict.fromkeys(("dict", "model", "mapping"), "a table"),
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text in quotes",
}
# For the tables that are easily taken for a number or a list.
EXAMPLES = {
    "budget": "budget = { main = 1 }",
    "cost": "cost.main = 1",
    "hurt": 'hurt.normal = "1d6"',
    "conditions": "conditions.shaken = {}",
    "traits": "traits.brave = {}",
}


def explain(invalid: ValidationError) -> RuleError:
    """The first of them. A misspelt key comes before the gap that it leaves."""
    fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    ours = fault.get("ctx", {}).get("error")
    error = ours if isinstance(ours, RuleError) else RuleError(_wording(fault, path))
    if path[:1] == ["fighters"] and len(path) == 3 and isinstance(fault["input"], list | dict):
        error = _not_a_number(path[-1]) or error
    error.key = error.key or ".".join(path)
    return error


def _not_a_number(key: str) -> RuleError | None:
    """A fighter's unknown key is taken for a stat or a field, but those never hold a list or a table."""
    if key == "effects":
        return RuleError("a fighter has no effects of its own. Put them in a trait, and give it that")
    if key not in Fighter.model_fields and nearest(key, Fighter.model_fields, LIKENESS):
        return RuleError(unknown("key", key, Fighter.model_fields))
    return None


def _wording(fault: Any, path: Sequence[str]) -> str:
    given = fault["input"]
    bounds = fault.get("ctx", {})
    match fault["type"]:
        case "missing" if path[0] == "fighters":
            return "this key is required, unless `like` names a fighter to copy"
        case "missing":
            return "this key is required"
        case "extra_forbidden" if path in (["extends"], ["tables"]):
            return "only a rule file can have this key, and a tweak can't"
        case "extra_forbidden":
            return unknown("key", path[-1], _keys_at(path[:-1]))
        case "literal_error":
            choices = re.findall(r"(?:'|^)(\w+)(?:'|$)", bounds["expected"])
            if isinstance(given, list):
                return f"expected just one of {', '.join(choices)}, not a list"
            return unknown("choice", _shown(given).strip('"'), choices)
        case "too_long":
            return f"this may list at most {bounds['max_length']:,}, and it lists {len(given):,}"
        case "too_short":
            return f"this must list at least {bounds['min_length']}"
        case "less_than_equal":
            return f"this may be at most {int(bounds['le']):,}, not {_shown(given)}"
        case "greater_than_equal":
            return f"this must be at least {int(bounds['ge']):,}, not {_shown(given)}"
    expected = EXPECTED.get(fault["type"].partition("_")[0])
    if not expected:
        return f"this can't be {_shown(given)}"
    problem = f"expected {expected}, not {_shown(given)}"
    examples = [EXAMPLES[part] for part in path[-2:] if part in EXAMPLES]
    return f"{problem}. For example, {examples[0]}" if examples and expected == "a table" else problem


def _shown(value: Any) -> str:
    """As a rule file has it."""
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    if type(value) in (int, float):
        return f"{value:,}"
    return f'"{value:.60}"' if isinstance(value, str) else str(value).lower()


def _keys_at(path: Sequence[str]) -> list[str]:
    """Those that a table may have."""
    if not path:
        return [*Game.model_fields, "extends", "tables"]
    shape: Any = Game
    for part in path:
        is_section = isinstance(shape, type) and issubclass(shape, Section)
        shape = shape.model_fields[part].annotation if is_section else get_args(shape)[1]
    return list(shape.model_fields)
