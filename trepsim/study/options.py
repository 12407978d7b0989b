"""How hard to look, and values as people type them."""

from __future__ import annotations

import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from trepsim import limits
from trepsim.errors import TrepsimError, unknown
from trepsim.rules.document import span, tidy

FIGHTS = 100_000
ADAPTIVE_FIGHTS = 300_000
SEED = 1
TOLERANCE = 5.0


class Options(TypedDict, total=False):
    """The keywords that the questions share. `Effort` explains them."""

    seed: int
    tolerance: float
    precision: float | None
    adaptive: bool
    exact: bool
    workers: int | None
    cluster: str | None


@dataclass(frozen=True)
class Effort:
    fights: int  # for each rule set; the cap, with `precision` or `adaptive`
    seed: int = SEED
    tolerance: float = TOLERANCE  # the largest fair edge, in points of edge
    precision: float | None = None  # fight until win_a is known to ± so many percentage points
    adaptive: bool = False  # fight until the verdict is clear
    exact: bool = False  # solve, and roll no dice
    workers: int = 1  # by default, one for each core
    cluster: str | None = None  # a Dask scheduler's address

    @classmethod
    def of(cls, fights: float | None, options: Mapping[str, Any]) -> Effort:
        """Check what the caller asked for, and fill in the rest."""
        for name in options.keys() - Options.__annotations__.keys():
            raise TrepsimError(unknown("option", name, ["fights", *Options.__annotations__]))
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"exact", "adaptive"}:
            if given[name] not in (True, False):
                raise TrepsimError(f"{name} must be True or False")
            given |= {name: True} if given.pop(name) else {}
        if "exact" in given and (fights is not None or given.keys() & {"precision", "adaptive"}):
            raise TrepsimError("an exact answer takes no fights, precision or adaptive")
        if "precision" in given:
            if fights is not None:
                raise TrepsimError("give fights or precision, not both")
            given["precision"] = real("precision", given["precision"], limits.PRECISION, 50)
        usual = ADAPTIVE_FIGHTS if "adaptive" in given else FIGHTS
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        given["workers"] = whole("workers", given.get("workers", min(cores or 1, limits.WORKERS)), 1, limits.WORKERS)
        given["seed"] = whole("seed", given.get("seed", SEED), 0, 2**63 - 1)
        given["tolerance"] = real("tolerance", given.get("tolerance", TOLERANCE), 0, 100)
        return cls(whole("fights", usual if fights is None else fights, 1, limits.FIGHTS), **given)


def fresh(seed: int) -> int:
    """Another seed, for checking a result that was picked because it looked good on this one."""
    return (seed + 1_000_003) % 2**63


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
    """A value as a rule file would have it. Whatever is not TOML, such as `1d6`, is text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip() or not value.strip():
        raise TrepsimError(f"expected KEY=VALUE, not {text!r:.60}")
    return key.strip(), value.strip()


def axis(key: str, values: Any) -> list[Any]:
    """The values of an axis, from a list, a range, or text such as `0..5`, `1,1d6,2d6` or `[0, 1, 2]`."""
    if isinstance(values, str):
        values = _axis_from_text(values.strip())
    if isinstance(values, range) and values[limits.CELLS :]:
        raise TrepsimError(f"{key}: a grid may have at most {limits.CELLS:,} cells")
    is_many = isinstance(values, Iterable) and not isinstance(values, Mapping)
    listed: list[Any] = tidy(list(values) if is_many else [values], (key,))
    if not listed:
        raise TrepsimError(f"{key}: an axis needs at least one value")
    if len(set(map(repr, listed))) < len(listed):
        raise TrepsimError(f"{key}: an axis can't have the same value twice")
    return listed


def _axis_from_text(text: str) -> Any:
    if numbers := span(text):
        return numbers
    if isinstance(listed := typed(text), list):
        return listed
    parts, depth = [""], 0
    for character in text.removeprefix("[").removesuffix("]") if text.startswith("[") else text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:  # not the comma in max(1, END)
            parts.append("")
        else:
            parts[-1] += character
    return [typed(part) for part in parts]
