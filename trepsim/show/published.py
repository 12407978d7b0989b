"""Our figures beside those that a game's author published."""

from typing import Any

from trepsim.rules.rules import Rules
from trepsim.rules.schema import Published
from trepsim.show.words import percent, sides
from trepsim.study.simulate import Result
from trepsim.study.statistics import share

ROUNDING = 0.005  # how far off a figure given as "about" may be


def _span(theirs: Published) -> tuple[float, float]:
    """What the published win share leaves open."""
    win_a, fights = theirs.win_a, theirs.fights
    low, high = share(win_a * fights, fights)[1:] if fights else (win_a - ROUNDING, win_a + ROUNDING)
    return float(low), float(high)


def quoted(theirs: Published) -> str:
    low, high = _span(theirs)
    return f"{theirs.win_a:.1%} ({low:.1%} to {high:.1%})" if theirs.fights else f"about {theirs.win_a:.1%}"


def agrees(theirs: Published, ours: Any) -> Any:
    """Whether the intervals overlap: for a result, or for each row of a DataFrame."""
    low, high = _span(theirs)
    return (low <= ours["win_a_high"]) & (ours["win_a_low"] <= high)


def beside(theirs: Published, ours: Result) -> str:
    """Both figures in a sentence."""
    author = f"the author has {sides(ours.rules)[0]} winning {quoted(theirs)}"
    verdict = "agree" if agrees(theirs, ours) else "do not match"
    return f"For {theirs.label}, {author} and we have {percent(ours)}: they {verdict}."


def name_of(rules: Rules) -> str:
    """The label of the `[published]` rule set that these rules are, if they are one."""
    origin = rules
    while (base := origin.base) and base.published == rules.published:
        origin = base
    same = (theirs for theirs in rules.published.values() if not origin.tweak(theirs.settings).differences(rules))
    return next((theirs.label for theirs in same), "")
