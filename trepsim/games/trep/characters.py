"""Trep's character creation, for many characters at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trepsim import limits
from trepsim.arguments.options import SEED, valid_seed
from trepsim.arguments.values import whole
from trepsim.errors import TrepsimError, unknown
from trepsim.games.trep.gear import TABLES
from trepsim.games.trep.picks import Picks
from trepsim.games.trep.traits import FIELDS, STATS, read_packages, read_traits

AGEING = 32  # when it starts, for a character with no trait points
EARLY = 18
EARLIEST = 16
ROLLS = 3  # assumed: the most that a player asks for on each table


@dataclass(frozen=True)
class Habits:
    """How a player takes the optional steps. Every policy is our assumption."""

    keenness: float  # the chance of taking each optional swap, package or change
    hybrids: float  # the chance of being of two races
    wants: Callable[[Any, np.random.Generator], Any]  # from the total: +1 a positive trait, -1 a negative, or 0


POLICIES = {
    "balanced": Habits(0.5, 0.2, lambda total, dice: -np.sign(total)),
    "random": Habits(0.5, 0.2, lambda total, dice: dice.integers(-1, 2, len(total))),
    "bare": Habits(0, 0, lambda total, dice: np.zeros_like(total)),
}


def make_characters(
    count: float = 100_000,
    *,
    policy: str = "balanced",
    seed: int = SEED,
    traits: str | Path = TABLES / "traits.csv",
    packages: str | Path = TABLES / "packages.csv",
) -> pd.DataFrame:
    """A row for each character. `stat_points` is step 3's total, and `trait_points` the total at the end."""
    if policy not in POLICIES:
        raise TrepsimError(unknown("policy", str(policy), POLICIES))
    count = whole("count", count, 1, limits.CHARACTERS)
    player = POLICIES[policy]
    dice = np.random.default_rng(valid_seed(seed))
    changes = Picks(read_packages(packages), count, dice)
    held = Picks(read_traits(traits), count, dice)

    # 1. Roll in order. A keen player swaps the best score into the better of STR and DEX.
    stats = dice.integers(1, 7, (2, count, len(STATS))).sum(0)
    keen = np.flatnonzero(dice.random(count) < player.keenness)
    best = stats[keen].argmax(1)
    fighting = stats[keen, :2].argmax(1)
    stats[keen, best], stats[keen, fighting] = stats[keen, fighting], stats[keen, best]
    # 2. At most one package of each sign, and one change to education.
    for kind, sign in [("package", 1), ("package", -1), ("education", 0)]:
        changes.roll(dice.random(count) < player.keenness, kind, sign)
    stats = np.maximum(1, stats + changes.sums(STATS))
    # 3. The modifiers are the trait points.
    stat_points = (stats // 3 - 2).sum(1)
    held.points += stat_points
    # 4. A race, or two. No more positive traits than negative ones.
    races = _choose_races(held, player)
    while held.roll(held.count("race", 1) > held.count("race", -1), "race", -1):
        pass
    _roll_traits(held, player, "race", lambda positives, negatives: positives < negatives)
    # 5 and 6. At most two positive traits of each; and the second cultural one needs a negative.
    _roll_traits(held, player, "training", lambda positives, negatives: positives < 2)
    _roll_traits(held, player, "culture", lambda positives, negatives: positives < 1 + (negatives > 0))
    # 7. Those who would age too early roll negative cultural traits, for as long as there are any.
    while held.roll(AGEING - held.points < EARLY, "culture", -1):
        pass

    lists = {"packages": changes.names("package"), "education": changes.names("education")}
    lists |= {f"{kind}_traits": held.names(kind) for kind in ("race", "training", "culture")}
    ageing = np.maximum(EARLIEST, AGEING - held.points)
    totals = {"stat_points": stat_points, "trait_points": held.points, "ageing": ageing}
    numbers = dict(zip([*STATS, *FIELDS], np.column_stack([stats, held.sums(FIELDS)]).T, strict=True))
    return pd.DataFrame(numbers | {"race": races} | totals | lists)


def _choose_races(held: Picks, player: Habits) -> Any:
    """Each character's race, or "first/second". Closes other races' tables, and gives the automatic traits."""
    table = held.table
    count = len(held.has)
    races = np.array(list(table.race[table.kind == "race"].unique()) or [""], object)
    first = held.dice.integers(len(races), size=count)
    step = held.dice.integers(1, max(2, len(races)), count)
    is_hybrid = held.dice.random(count) < player.hybrids
    second = (first + step * is_hybrid) % len(races)
    for row in held.rows("race"):
        race = list(races).index(table.race[row])
        held.allowed[:, row] &= (first == race) | (second == race)
        if table.automatic[row]:
            held.give((first == race) & (second == race), row)
    return np.where(first == second, races[first], races[first] + "/" + races[second])


def _roll_traits(held: Picks, player: Habits, kind: str, has_room: Callable[[Any, Any], Any]) -> None:
    """A player who wants a positive trait takes a negative one first, if that makes room for it."""
    for _ in range(ROLLS):
        wanted = player.wants(held.points, held.dice)
        positives = held.count(kind, 1)
        negatives = held.count(kind, -1)
        must_pay = ~has_room(positives, negatives) & has_room(positives, negatives + 1)
        held.roll((wanted < 0) | ((wanted > 0) & must_pay), kind, -1)
        held.roll((wanted > 0) & has_room(positives, held.count(kind, -1)), kind, 1)
