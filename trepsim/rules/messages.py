"""Pydantic's complaints about a rule file, in a designer's words."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import ValidationError

from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.misspellings import LIKENESS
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


def explain(invalid: ValidationError) -> RuleError:
    """The first of them. A misspelt key comes before the gap that it leaves."""
    fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    ours = fault.get("ctx", {}).get("error")
    error = ours if isinstance(ours, RuleError) else RuleError(_wording(fault, path))
    if path[:1] == ["fighters"] and isinstance(fault["input"], list) and path[-1] not in Fighter.model_fields:
        is_slip = len(path) == 3 and nearest(path[-1], Fighter.model_fields, LIKENESS)  # and so not a stat or a field
        error = RuleError(unknown("key", path[-1], Fighter.model_fields)) if is_slip else error
    error.key = error.key or ".".join(path)
    return error


def _wording(fault: Any, path: Sequence[str]) -> str:
    given, bounds = fault["input"], fault.get("ctx", {})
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
            return unknown("choice", _shown(given).strip('"'), choices)
        case "too_long":
            return f"this may list at most {bounds['max_length']:,}, and it lists {len(given):,}"
        case "too_short":
            return f"this must list at least {bounds['min_length']}"
        case "less_than_equal":
            return f"this may be at most {int(bounds['le']):,}, not {_shown(given)}"
        case "greater_than_equal":
            return f"this must be at least {int(bounds['ge']):,}, not {_shown(given)}"
    if expected := EXPECTED.get(fault["type"].partition("_")[0]):
        return f"expected {expected}, not {_shown(given)}"
    return f"this can't be {_shown(given)}"


def _shown(value: Any) -> str:
    """As a rule file has it."""
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    if type(value) in (int, float):
        return f"{value:,}"
    return f'"{value:.60}"' if isinstance(value, str) else str(value).lower()


def _keys_at(path: Sequence[str]) -> list[str]:
    if not path:
        return [*Game.model_fields, "extends", "tables"]
    shape: Any = Game
    for part in path:
        is_section = isinstance(shape, type) and issubclass(shape, Section)
        shape = shape.model_fields[part].annotation if is_section else get_args(shape)[1]
    return list(shape.model_fields)
