"""Our figures beside those that a game's author published."""

from typing import Any

import numpy as np

from trepsim.estimates.measures import BUILT_IN, Estimate
from trepsim.estimates.statistics import Z, share
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Published
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import sides

ROUNDING = 0.005  # how far off a figure given as "about" may be


def _span(theirs: Published) -> tuple[float, float]:
    """What the published win share leaves open."""
    if not theirs.fights:
        return theirs.win_a - ROUNDING, theirs.win_a + ROUNDING
    _, low, high = share(theirs.win_a * theirs.fights, theirs.fights)
    return float(low), float(high)


def quoted(theirs: Published) -> str:
    low, high = _span(theirs)
    return str(Estimate(theirs.win_a, low, high, is_share=True)) if theirs.fights else f"about {theirs.win_a:.1%}"


def agrees(theirs: Published, ours: Any, figure: str | None = None) -> Any:
    """Whether our interval overlaps each figure that they give, or just one: for a result, or each row of a table."""
    is_agreed = True
    for name in [figure] if figure else ["win_a", *_means(theirs)]:
        low, high = _span(theirs) if name == "win_a" else _span_of_mean(theirs, name, ours)
        is_agreed = is_agreed & (low <= ours[f"{name}_high"]) & (ours[f"{name}_low"] <= high)
    return is_agreed


def beside(theirs: Published, ours: Result) -> str:
    """Their figures and ours, and which of them agree."""
    means = _means(theirs)
    their_figures = [quoted(theirs), *(f"{mean:g} {BUILT_IN[name]}" for name, mean in means.items())]
    our_figures = [percent(ours), *(f"{ours.measures[name]} {BUILT_IN[name]}" for name in means)]
    nouns = {"win_a": "wins"} | {name: BUILT_IN[name] for name in means}
    agreeing = [noun for name, noun in nouns.items() if agrees(theirs, ours, name)]
    differing = [noun for noun in nouns.values() if noun not in agreeing]
    if not differing:
        verdict = "they agree"
    elif not agreeing:
        verdict = "they do not match"
    else:
        verdict = f"the {listing(agreeing)} agree, but the {listing(differing)} do not match"
    author = f"the author has {sides(ours.rules)[0]} winning {_with_means(their_figures)}"
    return f"For {theirs.label}, {author}{',' if means else ''} and we have {_with_means(our_figures)}: {verdict}."


def _with_means(figures: list[str]) -> str:
    wins, *means = figures
    return f"{wins} with {listing(means)}" if means else wins


def _means(theirs: Published) -> dict[str, float]:
    return {name: getattr(theirs, name) for name in BUILT_IN if getattr(theirs, name) is not None}


def _span_of_mean(theirs: Published, name: str, ours: Any) -> tuple[Any, Any]:
    """What a published mean leaves open: its rounding, and the luck of its fights, which vary as ours do."""
    mean = getattr(theirs, name)
    places = len(f"{mean:g}".partition(".")[2])
    doubt = 0.5 / 10**places
    if theirs.fights:
        our_fights = np.asarray(ours["fights"], float)  # not a number, for an exact result
        spread = (ours[f"{name}_high"] - ours[f"{name}_low"]) / 2 * np.sqrt(our_fights)
        doubt = doubt + np.nan_to_num(spread, nan=Z * mean) / np.sqrt(theirs.fights)
    return mean - doubt, mean + doubt


def name_of(rules: Rules) -> str:
    """The label of the `[published]` rule set that these rules are, if they are one."""
    origin = rules
    base = origin.base
    while base and base.published == rules.published:  # back to the file that wrote them
        origin = base
        base = origin.base
    same = (theirs for theirs in rules.published.values() if not origin.tweak(theirs.settings).differences(rules))
    return next((theirs.label for theirs in same), "")
