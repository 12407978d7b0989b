"""The tables that character creation rolls on."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim.errors import RuleError
from trepsim.rules.spreadsheets.rows import Row, read_sheet
from trepsim.rules.spreadsheets.spelling import plain, spelt

STATS = ["STR", "DEX", "END", "INT", "EDU", "SOC"]  # assumed: the blog doesn't list them
FIELDS = ["skill", "hard_to_hit", "armour"]  # what a trait may change in a fight
YES = ["yes", "y", "true", "x", "1"]
NO = ["no", "n", "false", "0", ""]


def _changes(row: Row, known: list[str]) -> dict[str, int]:
    """From a cell such as `STR+2, END-1`."""
    changes = dict.fromkeys(known, 0)
    for entry in row.entries("changes"):
        found = re.fullmatch(r"(.+?) *([+-]) *(\d{1,3})", entry)
        if not found:
            raise row.error("changes", f"can't read '{entry:.60}': write a change as in {known[0]}+1")
        name = row.choice("changes", known, found[1], kind="name")
        changes[name] += int(found[2] + found[3])
    return changes


def read_packages(path: str | Path) -> pd.DataFrame:
    """A package is positive or negative by the sum of its changes."""
    packages = []
    for row in read_sheet(path, ["kind", "changes"], ["kind", "changes"]):
        kind = row.choice("kind", ["package", "education"])
        changes = _changes(row, STATS if kind == "package" else ["EDU"])
        if not sum(changes.values()):
            raise row.error("changes", "these add up to 0, so the package is neither positive nor negative")
        about = {"name": row["name"], "kind": kind, "points": sum(changes.values())}
        packages.append(about | dict.fromkeys(STATS, 0) | changes)
    return pd.DataFrame(packages)


def read_traits(path: str | Path) -> pd.DataFrame:
    traits = []
    races: list[str] = []
    seen = set()
    for row in read_sheet(path, ["kind", "race", "points", "automatic", "changes"], ["kind", "points"], unique=False):
        trait = _trait(row, races)
        identity = plain(trait["name"]), trait["kind"], trait["race"]
        if identity in seen:
            raise row.error("name", f"'{row['name']}' is in this table twice")
        seen.add(identity)
        races.append(trait["race"])
        traits.append(trait)
    table = pd.DataFrame(traits)
    for name, own in table[table.kind == "race"].groupby("race"):
        if (own.automatic & (own.points > 0)).sum() > (own.points < 0).sum():
            raise RuleError(f"{name} has more automatic positive traits than negative traits", file=str(path))
    return table


def _trait(row: Row, races: list[str]) -> dict[str, Any]:
    """`races` are those met so far, whose spelling it keeps to."""
    kind = row.choice("kind", ["race", "training", "culture"])
    race = spelt(row["race"], races)
    is_automatic = row.choice("automatic", YES + NO) in YES
    points = row.whole("points")
    if not points:
        raise row.error("points", "a trait is worth some points, above or below 0")
    if bool(race) != (kind == "race"):
        raise row.error("race", "a racial trait names its race, and no other trait does")
    if is_automatic and not race:
        raise row.error("automatic", "only a racial trait can be automatic")
    about = {"name": row["name"], "kind": kind, "race": race, "points": points, "automatic": is_automatic}
    return about | _changes(row, FIELDS)
