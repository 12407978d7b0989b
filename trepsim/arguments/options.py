"""How hard to look."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from trepsim import limits
from trepsim.arguments.values import real, whole
from trepsim.errors import TrepsimError, unknown

FIGHTS = 100_000
ADAPTIVE_FIGHTS = 300_000
SEED = 1
SEEDS = 2**63
TOLERANCE = 5.0
PLAYS = ("scripted", "best", "perfect")


class Options(TypedDict, total=False):
    """The keywords that the questions share. `Effort` explains them."""

    seed: int
    tolerance: float
    precision: float | None
    adaptive: bool
    exact: bool
    play: str
    workers: int | None
    cluster: str | None


@dataclass(frozen=True)
class Effort:
    fights: int  # for each rule set; the cap, with `precision` or `adaptive`
    seed: int = SEED
    tolerance: float = TOLERANCE  # the largest fair edge, in percentage points
    precision: float | None = None  # fight until win_a is known to ± so many percentage points
    adaptive: bool = False  # fight until the verdict is clear
    exact: bool = False  # solve, and roll no dice
    play: str = PLAYS[0]  # as the file says; the equilibrium of its choices; or each action chosen perfectly
    workers: int = 1  # by default, one for each core
    cluster: str | None = None  # a Dask scheduler's address

    @classmethod
    def of(cls, fights: float | None, options: Mapping[str, Any]) -> Effort:
        """Check what the caller asked for, and fill in the rest."""
        for name in options:
            if name not in Options.__annotations__:
                raise TrepsimError(unknown("option", name, ["fights", *Options.__annotations__]))
        given = {name: value for name, value in options.items() if value is not None}
        for switch in ("exact", "adaptive"):
            if given.get(switch, False) not in (True, False):
                raise TrepsimError(f"{switch} must be True or False")
            given[switch] = bool(given.get(switch))
        _refuse_clashes(fights, given)
        if "precision" in given:
            given["precision"] = real("precision", given["precision"], limits.PRECISION, 50)
        given["workers"] = whole("workers", given.get("workers", _cores()), 1, limits.WORKERS)
        given["seed"] = valid_seed(given.get("seed", SEED))
        given["tolerance"] = real("tolerance", given.get("tolerance", TOLERANCE), 0, 100)
        if fights is None:
            fights = ADAPTIVE_FIGHTS if given["adaptive"] else FIGHTS
        return cls(whole("fights", fights, 1, limits.FIGHTS), **given)


def _refuse_clashes(fights: float | None, given: Mapping[str, Any]) -> None:
    """Refuse options that can't go together."""
    play = given.get("play", PLAYS[0])
    if given["exact"] and (fights is not None or "precision" in given or given["adaptive"]):
        raise TrepsimError("an exact answer takes no fights, precision or adaptive")
    if play not in PLAYS:
        raise TrepsimError(unknown("kind of play", str(play), PLAYS))
    if play == "perfect" and not given["exact"]:
        raise TrepsimError("perfect play has to be solved: add --exact, or ask for --play best")
    if "precision" in given and fights is not None:
        raise TrepsimError("give fights or precision, not both")


def _cores() -> int:
    """How many threads to use by default: one for each core that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, limits.WORKERS)


def manner(effort: Effort) -> str:
    """Words to end a clause with, unless play is scripted."""
    return "" if effort.play == "scripted" else f" with {effort.play} play"


def fresh(seed: int) -> int:
    """Another seed, for checking a result that was picked because it looked good on this one."""
    return (seed + 1_000_003) % SEEDS


def searching(effort: Effort) -> Effort:
    """With dice for picking something, which neither this effort's figures nor a fresh check of them will use."""
    return replace(effort, seed=fresh(fresh(effort.seed)))


def valid_seed(seed: Any) -> int:
    return whole("seed", seed, 0, SEEDS - 1)
