"""Pydantic's complaints about a rule file, in a designer's words."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import ValidationError

from trepsim.errors import RuleError, unknown
from trepsim.rules.schema import Game, Section


def explain(invalid: ValidationError) -> RuleError:
    """The first of them. A misspelt key comes before the gap that it leaves."""
    fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    ours = fault.get("ctx", {}).get("error")
    error = ours if isinstance(ours, RuleError) else RuleError(_wording(fault, path))
    error.key = ".".join(path)
    return error


def _wording(fault: Any, path: Sequence[str]) -> str:
    match fault["type"]:
        case "missing":
            return "this key is required"
        case "extra_forbidden":
            return unknown("key", path[-1], _keys_at(path[:-1]))
        case "tuple_type":
            return "expected a list in square brackets"
        case "int_type":
            return f"expected a whole number, not {fault['input']!r:.60}"
        case "dict_type" | "model_type":
            return "expected a table"
        case "literal_error" if isinstance(fault["input"], str):
            return unknown("choice", fault["input"], re.findall(r"'(\w+)'", fault["msg"]))
    return str(fault["msg"]).replace("Tuple", "The list")


def _keys_at(path: Sequence[str]) -> list[str]:
    if not path:
        return [*Game.model_fields, "extends"]
    shape: Any = Game
    for part in path:
        is_section = isinstance(shape, type) and issubclass(shape, Section)
        shape = shape.model_fields[part].annotation if is_section else get_args(shape)[1]
    return list(shape.model_fields)
