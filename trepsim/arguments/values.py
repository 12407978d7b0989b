"""Numbers, settings and axes, as people type them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from trepsim import limits
from trepsim.errors import TrepsimError
from trepsim.rules.document import span, tidy
from trepsim.rules.files.toml import read_toml


def real(name: str, value: Any, low: float, high: float) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not low <= number <= high:
        raise TrepsimError(f"{name} must be a number from {low:,} to {high:,}, not {value!r:.60}")
    return number


def whole(name: str, value: Any, low: int, high: int) -> int:
    """A whole number, which may be written as 1e6, 1_000_000 or 1,000,000."""
    number = value.item() if hasattr(value, "item") else value
    if isinstance(number, str):
        number = typed(number.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", number) else number)
    if isinstance(number, bool) or not isinstance(number, int | float) or not low <= number <= high or number % 1:
        raise TrepsimError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.60}")
    return int(number)


def typed(text: str) -> Any:
    """A value as a rule file would have it. Whatever is not TOML, such as `1d6`, is text, in a list too."""
    try:
        return read_toml(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        text = text.strip()
    is_list = text.startswith("[") and text.endswith("]") and text.count("[") < 100 and len(_parts(text)) == 1
    return [typed(part) for part in _parts(text[1:-1])] if is_list else text


def _parts(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes, so not at the one in max(1, END)."""
    parts = [""]
    depth = 0
    for piece in re.findall(r'"[^"]*"|.', text, re.DOTALL):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip() or not value.strip():
        raise TrepsimError(f"expected KEY=VALUE, not {text!r:.60}")
    return key.strip(), value.strip()


def axes_of(given: Any) -> dict[str, list[Any]]:
    """Each key's values. None stands for no axes."""
    if not isinstance(given, Mapping | None):
        raise TrepsimError('give axes as {"key": values}, and a number of fights as fights=')
    return {key: axis(key, values) for key, values in (given or {}).items()}


def axis(key: str, values: Any) -> list[Any]:
    """The values of an axis, from a list, a range, or text such as `0..5`, `1,1d6,2d6` or `[0, 1, 2]`."""
    if isinstance(values, str):
        values = _axis_from_text(values.strip())
    if isinstance(values, range) and values[limits.CELLS :]:
        raise TrepsimError(f"{key}: a grid may have at most {limits.CELLS:,} cells")
    is_many = isinstance(values, Iterable) and not isinstance(values, Mapping)
    listed: list[Any] = tidy(list(values) if is_many else [values], (key,))
    for value in listed:
        ends = re.fullmatch(r"(-?\d+) *(?:[-–—]|to) *(-?\d+)", value) if isinstance(value, str) else None
        if ends:
            raise TrepsimError(f"{key}: for every number from {ends[1]} to {ends[2]}, write {ends[1]}..{ends[2]}")
    if not listed:
        raise TrepsimError(f"{key}: an axis needs at least one value")
    if len(set(map(repr, listed))) < len(listed):
        raise TrepsimError(f"{key}: an axis can't have the same value twice")
    return listed


def _axis_from_text(text: str) -> Any:
    numbers = span(text)
    if numbers:
        return numbers
    listed = typed(text)
    if isinstance(listed, list):
        return listed
    return [typed(part) for part in _parts(text)]
