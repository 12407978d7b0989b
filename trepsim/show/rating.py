"""A rating's page: its finding, its price list, and its groups."""

import math
from typing import Any

import pandas as pd

from trepsim.estimates.measures import Estimate
from trepsim.estimates.results_csv import to_csv
from trepsim.questions.rate.findings import Mispriced
from trepsim.questions.rate.rating import Rating
from trepsim.questions.rate.sentences import Sentences, amount, bounded, group_text
from trepsim.rules.rules import Rules
from trepsim.search.sides import kinds_on
from trepsim.show.blocks import Html, download, say, tag
from trepsim.show.tables import table
from trepsim.words.keys import label
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

PRICE_FIELDS = ("xp", "points", "cost", "price")
BESTIARY = 3  # kinds that aren't on side a. With fewer, both sides are bought from the list
NAMED = 3  # in a sentence


def what_to_rate(rules: Rules, listed: str = "") -> dict[str, Any]:
    """Keywords for `rate` that suit a game: for its bestiary, or else for its traits, or else for armies."""
    listed = listed or next((name for name in rules.fields if name.lower() in PRICE_FIELDS), "")
    asked: dict[str, Any] = {"listed": listed} if listed else {}
    if len(rules.fighters.keys() - kinds_on(rules, "a")) >= BESTIARY:
        return asked
    return asked | ({"traits": rules.matchup.a[0]} if rules.traits else {"armies": True})


def describe_rating(rating: Rating) -> list[str]:
    """How well the totals predict a fight, and then what the scale is."""
    words = _words(rating)
    if not rating.miss:
        return [*words.accuracy(), *words.meaning()]
    figure = "the chance of winning" if rating.measure == "win_a" else label(rating.rules, rating.measure)
    finding = f"Adding up our costs gives {figure} to within {_miss(rating, rating.miss)}, on average."
    if rating.listed_miss:
        finding += f" Adding up the listed {rating.listed} gives it to within {_miss(rating, rating.listed_miss)}."
    scale = f"Our costs are on another scale than the listed {rating.listed}." if rating.listed else ""
    return [finding, scale, *words.meaning(), *words.pairs()[:1]]


def _miss(rating: Rating, miss: Estimate) -> str:
    if not rating.curve.scale.is_share:
        return f"{miss.value:.2g}"
    return f"{miss.value:.0f} percentage points" if miss.value >= 2 else f"{miss.value:.2g} percentage points"


def describe_listed(rating: Rating) -> list[str]:
    """What is wrong with the designer's own prices, and which to change first. Empty if there are none."""
    if not rating.listed:
        return []
    if not rating.mispriced:
        return [f"Nobody's listed {rating.listed} is clearly wrong."]
    lines = []
    for verb, is_cheap in (("Raise", True), ("Lower", False)):
        wrong = [one for one in rating.mispriced if (one.listed < one.should_be_low) == is_cheap][:NAMED]
        changes = [f"of {one.name} from {amount(one.listed)} to {_price(one)}" for one in wrong]
        if changes:
            lines.append(f"{verb} the listed {rating.listed} {listing(changes)}.")
    return [*lines, "Those are the furthest out."]


def describe_growth(rating: Rating) -> list[str]:
    """Why the listed prices miss: they climb faster or slower than the costs, or else single ones are wrong."""
    from scipy.stats import linregress

    wrong = counted(len(rating.mispriced), "listed price")
    singly = [f"Our costs show {wrong} to be clearly too high or too low."] if rating.mispriced else []
    rows = [one for one in rating.entries if one.kind == "fighter" and one.cost and one.listed]
    if len({one.cost for one in rows}) < BESTIARY + 1 or len({one.listed for one in rows}) < 2:
        return singly
    line = linregress([math.log(one.cost or 1) for one in rows], [math.log(one.listed or 1) for one in rows])
    if abs(line.slope - 1) < max(2 * line.stderr, 0.1):
        return [*singly, "There is no clear lean towards overrating strong fighters, or weak ones."]
    groups = ["a few strong fighters", "a crowd of weak fighters"]
    overrated, underrated = groups if line.slope > 1 else reversed(groups)
    return [
        f"Where our cost for a fighter doubles, its listed {rating.listed} is {2**line.slope:.1f} times as high.",
        f"So adding up those prices overrates {overrated}, and underrates {underrated}.",
    ]


def describe_abuse(rating: Rating) -> list[str]:
    """The strongest group that the listed prices allow, beside a typical one; or how to list some."""
    if rating.listed:
        return _words(rating).abuse()
    return [
        "No prices were found. This page looks for a fighter's number called XP, points, cost or price.",
        "If yours has another name, such as Gold, give -p listed=Gold to trepsim report.",
        'Or list the page in site.toml as { notebook = "rate", listed = "Gold" }.',
    ]


def rating_doubts(rating: Rating) -> list[str]:
    """What the costs hold for, and those that need a word."""
    holds = f"The costs are for groups of one to three kinds and up to {rating.most} fighters, playing as scripted."
    return [holds, *_words(rating).doubts()]


def price_list(rating: Rating) -> Html:
    """A table of the costs, with a link to download them."""
    entries = rating.entries
    columns: dict[str, Any] = {"Name": [one.name for one in entries]}
    if rating.bearer:
        columns["Kind"] = [one.kind for one in entries]
    columns["Our cost"] = [bounded(one.cost, one.cost_low, one.cost_high) for one in entries]
    if rating.listed:
        columns[f"Listed {rating.listed}"] = [one.listed for one in entries]
        if not rating.curve.scale.is_armies:
            columns[f"Listed {rating.listed} should be"] = [
                None if one.should_be is None else round(one.should_be) for one in entries
            ]
    rows = rating.table.replace([math.inf, -math.inf], math.nan).round(2)
    return table(columns) + tag("p", download("The price list (CSV)", "costs.csv", to_csv(rows)))


def budget_table(rating: Rating) -> Html:
    """The total at which a typical group enters each band, the easiest first."""
    bands = list(rating.bands)[::-1]
    if not bands:
        return Html()
    columns = {"Band": bands, "From a total cost of": [bounded(*rating.bands[band]) for band in bands]}
    return say("A typical group enters each band at these totals.") + table(columns)


def pair_table(rating: Rating) -> Html:
    """Each pair of traits, with what it adds beyond the sum of their prices."""
    if not rating.pairs:
        return Html()
    rows = pd.DataFrame(
        {
            "Pair": listing(pair.traits),
            "Together": round(pair.together, 1),
            "Sum of their prices": round(pair.apart, 1),
            "Extra": pair.extra,
            "Extra_low": pair.extra_low,
            "Extra_high": pair.extra_high,
            "Clear": "yes" if pair.is_clear else "no",
        }
        for pair in rating.pairs
    )
    return say("Two traits may add more or less together than their prices add up to.") + table(rows)


def surprise_table(rating: Rating) -> Html:
    """The groups that no sum predicts, beside what their totals say."""
    scale = 100 if rating.curve.scale.is_share else 1
    rows = pd.DataFrame(
        {
            **({"First side": group_text(one.a), "Its total cost": round(one.total_a)} if one.a else {}),
            "Group": group_text(one.b),
            "Total cost": round(one.total),
            "Predicted": round(scale * one.predicted, 1),
            "Simulated": scale * one.simulated,
            "Simulated_low": scale * one.simulated_low,
            "Simulated_high": scale * one.simulated_high,
        }
        for one in rating.surprises
    )
    return table(rows) if rating.surprises else say("Here there are none.")


def predicted_figure(rating: Rating) -> tuple[str, int]:
    """What to call the figure that the totals predict, and what to multiply it by for a plot."""
    if rating.measure == "win_a":
        return "wins of the first side (%)", 100
    name = label(rating.rules, rating.measure)
    return (f"{name} (%)", 100) if rating.curve.scale.is_share else (name, 1)


def _price(one: Mispriced) -> str:
    """What it should be, as a whole number where that is near enough."""
    if one.should_be is None:
        return bounded(None, one.should_be_low, one.should_be_high)
    return amount(round(one.should_be) if abs(one.should_be) >= 10 else one.should_be)


def _words(rating: Rating) -> Sentences:
    return Sentences(rating, "the first side" if rating.curve.scale.is_armies else side_name(rating.rules, "a"))
