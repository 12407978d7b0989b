"""Checks, the ladder's names, and the builds and traits that go into them."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from trepsim.errors import TrepsimError
from trepsim.rules.rules import Source, load
from trepsim.rules.spreadsheets.rows import read_sheet
from trepsim.rules.spreadsheets.spelling import one_of
from trepsim.shipped import DATA
from trepsim.show.odds import odds
from trepsim.words.sentences import listing

NAMES = "Herculean Formidable Challenging Tricky Average Straightforward Simple Easy Elementary"
RANKS = dict(zip(NAMES.split(), range(-4, 5), strict=True))  # each with its net bonuses
BASE = 5  # in each stat
POINTS = 20  # to share among them
CAP = 15  # inferred
TRAITS_EACH = {"Homeworld": 2, "Background": 2, "Personal": 2}  # Lineage comes with the species


def chance(stat: int, rank: int | str = 0, rules: Source = "monitors") -> float:
    """The exact chance of passing a check, at a rank given by its name or by net bonuses."""
    if isinstance(rank, str):
        rank = RANKS[one_of("rank", rank, RANKS)]
    define = load(rules).define
    return float(odds(define["passes"].text, score=stat, rank=rank, ladder=define["ladder"].text).mean)


def ladder(stats: Iterable[int] = range(1, CAP + 1), rules: Source = "monitors") -> pd.DataFrame:
    """The chance for each stat, down the rows, at each rank, across the columns."""
    rules = load(rules)
    stats = list(stats)
    chances = {rank: [chance(stat, rank, rules) for stat in stats] for rank in RANKS}
    return pd.DataFrame(chances, pd.Index(stats, name="stat"))


def builds(rules: Source = "monitors") -> pd.DataFrame:
    """Every way to spend a new Monitor's points."""
    stats = list(load(rules).stats)
    total = BASE * len(stats) + POINTS
    every_build = product(range(BASE, CAP + 1), repeat=len(stats))
    return pd.DataFrame([build for build in every_build if sum(build) == total], columns=stats)


def armed(builds: pd.DataFrame, weapons: Iterable[str]) -> pd.DataFrame:
    """Each build with each `weapon`, and a `name` such as `Health 15 and Finesse 15, with a blaster`."""
    sheets = builds.to_dict("records")
    raised = [listing(f"{stat} {score}" for stat, score in sheet.items() if score > BASE) for sheet in sheets]
    table = builds.assign(name=raised).merge(pd.DataFrame({"weapon": list(weapons)}), how="cross")
    return table.assign(name=table["name"] + ", with a " + table["weapon"])


def traits() -> pd.DataFrame:
    """The post's sample traits. `effect` is bonus, penalty, or either as the situation has it."""
    rows = read_sheet(DATA / "monitors" / "traits.csv", ["category", "effect", "description"])
    return pd.DataFrame([row.cells for row in rows]).set_index("name")


def net_bonuses(helping: Iterable[str] = (), hindering: Iterable[str] = ()) -> int:
    """What one Monitor's traits come to, for `chance` or a fighter's `bonuses`. The caller says which apply."""
    table = traits()
    net = 0
    held: list[str] = []
    for sign, effect, names in ((1, "bonus", helping), (-1, "penalty", hindering)):
        for written in [names] if isinstance(names, str) else names:
            name = one_of("trait", written, list(table.index))
            if name in held:
                raise TrepsimError(f"{name} can't give a second {effect}")
            if table.effect[name] not in (effect, "either"):
                raise TrepsimError(f"{name} can't give a {effect}")
            net += sign
            held.append(name)
    for category, most in TRAITS_EACH.items():
        if (table.category[held] == category).sum() > most:
            raise TrepsimError(f"a Monitor has only {most} {category} traits")
    return net
