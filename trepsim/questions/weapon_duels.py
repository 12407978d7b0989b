"""Every weapon against every other, in the hands of two identical fighters."""

from typing import Any, Unpack

import pandas as pd

from trepsim.arguments.options import Effort, Options
from trepsim.questions.sweep import results_for
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.grid import Grid

MOST_WEAPONS = 16
HELD = {"fighters.one twin.weapon": "weapon", "fighters.other twin.weapon": "against"}


def weapon_duels(rules: Source, fights: float | None = None, **options: Unpack[Options]) -> pd.DataFrame:
    """A sweep with a row for each `weapon`, by its label, and each that it fights `against`.

    Both fighters are side a's first, with no traits. A weapon that can't finish a duel against itself is left out.
    """
    rules = load(rules)
    weapons = [name for name, weapon in rules.weapons.items() if weapon.at == "foes" and weapon.damage]
    weapons = weapons[:MOST_WEAPONS]
    if len(weapons) < 2:
        return pd.DataFrame(columns=[*HELD.values(), "win_a"])

    grid = Grid(_twins(rules), dict.fromkeys(HELD, weapons))
    duels = results_for(grid, Effort.of(fights, options)).rename(columns=HELD)
    able = duels.weapon[(duels.weapon == duels.against) & (duels.verdict != "stalls")]
    duels = duels[duels.weapon.isin(able) & duels.against.isin(able)].copy()
    for column in HELD.values():
        duels[column] = [rules.label("weapons", name) for name in duels[column]]
    return duels


def _twins(rules: Rules) -> Rules:
    twin = {"like": rules.matchup.a[0], "traits": []}  # a trait may bring a weapon
    changes: dict[str, Any] = {
        "fighters": {"one twin": twin, "other twin": twin},
        "matchup": {"a": ["one twin"], "b": ["other twin"], "then": []},
    }
    if rules.written("matchup.boost"):
        changes["matchup.boost"] = False
    return rules.tweak(changes)
