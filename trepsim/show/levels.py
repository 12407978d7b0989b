"""How a fight drifts from level to level, in a reader's words."""

import pandas as pd

from trepsim.questions.steps import is_switched_on
from trepsim.questions.worth import Worth
from trepsim.rules.rules import Rules
from trepsim.show.prices import price_table
from trepsim.show.results import verdicts
from trepsim.words.changes import moves
from trepsim.words.keys import label
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

MOST_NUMBERS = 8  # in the table of what drifts
VERBS = {"stalls": "stalls", "undecided": "is too close to call"}


def describe_levels(rules: Rules, cells: pd.DataFrame) -> list[str]:
    """Three sentences on a sweep with a `level` column: the verdicts, the wins at each end, and the lengths."""
    first = cells.iloc[0]
    last = cells.iloc[-1]
    wins = (
        f"{side_name(rules, 'a')} wins {percent(first)} at level {first.level},"
        f" and {percent(last)} at level {last.level}."
    )
    pace = (
        f"A fight takes {first.mean_rounds:.1f} rounds at level {first.level},"
        f" and {last.mean_rounds:.1f} at level {last.level}."
    )
    if rules.turn.rounds and not rules.difficulty:
        return [f"the fight stops after {rules.turn.rounds} rounds at every level, so it has no verdict.", wins, pace]
    told = []
    for word, own in cells.groupby(pd.Series(verdicts(rules, cells), cells.index), sort=False):
        where = "every level" if len(own) == len(cells) else _levels(own.level.tolist())
        told.append(f"{VERBS.get(str(word), f'is {word}')} at {where}")
    return [f"the fight {'; it '.join(told)}.", wins, pace]


def _levels(levels: list[int]) -> str:
    if len(levels) == 1:
        return f"level {levels[0]}"
    is_run = len(levels) > 2 and isinstance(levels[0], int) and levels == list(range(levels[0], levels[-1] + 1))
    return f"levels {levels[0]} to {levels[-1]}" if is_run else f"levels {listing(map(str, levels))}"


def drift_table(early: Worth, late: Worth, level: str = "level") -> pd.DataFrame:
    """The `price_table` at two levels, for the numbers whose prices differ most between them."""
    names = _paired(early, late, level).index[:MOST_NUMBERS]
    tables = [_prices(worth, level).loc[names].assign(level=_at(worth, level)) for worth in (early, late)]
    return pd.concat(tables, ignore_index=True)


def describe_drift(early: Worth, late: Worth, level: str = "level") -> list[str]:
    """The number whose price changes most with level, and the one point that would best undo the drift."""
    prices = _paired(early, late, level)
    top = prices.iloc[0]
    if top.change_low <= top.change_high_late and top.change_low_late <= top.change_high:
        return ["No number clearly counts for more at one end than at the other.", _cure(early, late, prices, level)]
    first, last = (worth.table.set_index("name").loc[prices.index[0]] for worth in (early, late))
    wins = f"the wins for {side_name(late.before.rules, 'a')}"
    name = top.label
    point = _point_of(late, top, "it")
    if is_switched_on(late.before.rules, prices.index[0]):
        name = label(late.before.rules, prices.index[0])
        point = "having it on and not off"
    cause = (
        f"The number whose effect changes most with level is “{name}”."
        f" At {_at(early, level)}, {point} {moves(first, wins)}."
        f" At {_at(late, level)}, the same {moves(last, 'them')}."
    )
    return [cause, _cure(early, late, prices, level)]


def _cure(early: Worth, late: Worth, prices: pd.DataFrame, level: str) -> str:
    """Empty if there is no drift to undo."""
    goal = 100 * early.before.win_a
    now = 100 * late.before.win_a
    if abs(now - goal) <= late.before.effort.tolerance / 2:
        return ""
    a = side_name(late.before.rules, "a")
    numbers = prices[prices.kind != "trait"]
    # A switch that is on is priced for the point that it has, so the only change left is to turn it off.
    signs = [-1 if is_switched_on(late.before.rules, name) else 1 for name in numbers.index]
    outcomes = now + numbers.change_late * signs
    best = numbers.iloc[int((outcomes - goal).abs().argmin())]
    name = str(best.name)
    after = outcomes[name]
    if abs(after - goal) >= abs(now - goal):
        return f"No single added point at {_at(late, level)} brings {a} back towards {goal:.0f}%."
    change = _point_of(late, best, best.label)
    if is_switched_on(late.before.rules, name):
        change = f"turning off {label(late.before.rules, name)}"
    return (
        f"At {_at(late, level)}, {change} would take the wins for {a} from {now:.0f}% to {after:.0f}%."
        f" No other change of one point comes nearer to the {goal:.0f}% of {_at(early, level)}."
    )


def _point_of(worth: Worth, price: pd.Series, name: str) -> str:
    if price.kind == "trait":
        return name
    if price.kind == "lever":  # its label says from what to what
        return f"changing {name}"
    return f"one more point of {name} for {side_name(worth.before.rules, worth.side)}"


def _at(worth: Worth, level: str) -> str:
    rules = worth.before.rules
    return f"{label(rules, level).lower()} {rules.written(level)}"


def _prices(worth: Worth, level: str) -> pd.DataFrame:
    """By name, without the price of a level itself."""
    return price_table(worth).set_index(worth.table.name).drop(level, errors="ignore")


def _paired(early: Worth, late: Worth, level: str) -> pd.DataFrame:
    """Each early price beside its late one, with the largest difference first."""
    both = _prices(early, level).join(_prices(late, level).add_suffix("_late"), how="inner")
    difference = (both.change - both.change_late).abs()
    return both.loc[difference.sort_values(ascending=False).index]
