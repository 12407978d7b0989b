"""What `worth` found, in a reader's words."""

import pandas as pd

from trepsim.questions.weapon_duels import MOST_WEAPONS
from trepsim.questions.worth import Price, Worth
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

KINDS = {"param": "lever", "field": "other number"}


def priced_in(worth: Worth) -> str:
    """Such as `wins for the party (percentage points)`."""
    return f"{_figure(worth)} (percentage points)" if worth.is_share else _figure(worth)


def price_table(worth: Worth) -> pd.DataFrame:
    """A row for each price: its `label`, its `kind`, and the `change` that it makes, in the units of `priced_in`."""
    prices = worth.table
    scale = 100 if worth.is_share else 1
    table = pd.DataFrame({"label": [_label(worth, price) for price in worth.prices]})
    table["kind"] = prices.kind.replace(KINDS)
    for end in ("", "_low", "_high"):
        table[f"change{end}"] = scale * prices[worth.measure + end]
    return table


def describe_prices(worth: Worth) -> list[str]:
    """What counts most, what comes next, and which lever is the finest."""
    before = f"With no change, {side_name(worth.before.rules, 'a')} wins {percent(worth.before)}."
    clear = [price for price in worth.prices if price.is_clear]
    sentences = [worth.headline(_figure(worth), lambda price: _label(worth, price))]
    if not clear:
        return [*sentences, before]

    def with_amount(price: Price) -> str:
        return f"{_label(worth, price)}, at {worth.amount(price)}"

    top, *others = clear
    rivals = [_label(worth, price) for price in others if _is_as_large(price, top, worth.measure)]
    if rivals:
        sentences.append(f"These fights can't tell it from {listing(rivals, 'or')}.")
    if others:
        sentences.append(f"Behind it: {'; '.join(map(with_amount, others[:2]))}.")
    stats = [price for price in clear if price.kind == "stat"]
    if stats and stats[0] not in clear[:3]:
        sentences.append(f"The best stat is {with_amount(stats[0])}.")
    if len(clear) > 3:
        sentences.append(f"For fine tuning, the gentlest change is {with_amount(clear[-1])}.")
    return [*sentences, before]


def _figure(worth: Worth) -> str:
    rules = worth.before.rules
    return f"wins for {side_name(rules, 'a')}" if worth.measure == "win_a" else f"“{label(rules, worth.measure)}”"


def _label(worth: Worth, price: Price) -> str:
    name = label(worth.before.rules, price.name)
    return name if price.step == "+1" else f"{name} ({price.step.replace(' ', '')})"


def _is_as_large(price: Price, top: Price, measure: str) -> bool:
    """Whether a price might really be as large as the top one."""
    doubt = top[f"{measure}_high"] - top[f"{measure}_low"]
    return price.is_at_ceiling or abs(price[measure]) > abs(top[measure]) - doubt


def describe_duels(rules: Rules, duels: pd.DataFrame) -> list[str]:
    """Which weapons `weapon_duels` had to leave out."""
    if duels.weapon.nunique() < 2:
        return ["There are not two weapons to compare."]
    labels = [rules.label("weapons", name) for name in rules.weapons]
    left_out = [name for name in labels if name not in set(duels.weapon)]
    if not left_out:
        return []
    why = f"as unable to finish a duel alone, or past the first {MOST_WEAPONS}"
    return [f"These are left out, {why}: {listing(left_out, most=MOST_WEAPONS)}."]
