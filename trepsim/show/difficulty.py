"""A game's difficulty bands on a page: what each means, and its colour."""

import matplotlib.pyplot as plt
from matplotlib.colors import LinearSegmentedColormap, to_hex

from trepsim.estimates.difficulty import NO_BAND
from trepsim.rules.rules import Rules
from trepsim.words.verdicts import band_meaning

EASIEST = "#EFDCE6"
HARDEST = "#882255"
NEUTRAL = "#BBBBBB"
VERDICTS = {"fair": "#44AA99", "unfair": "#332288", "undecided": "#999933"}


def describe_bands(rules: Rules) -> list[str]:
    """A sentence on each of the game's words for difficulty, hardest first."""
    return [band_meaning(rules, band) for band in rules.difficulty]


def _hardness(rules: Rules, band: str) -> float:
    """From 0 for the easiest band to 1 for the hardest."""
    easiest_first = list(rules.difficulty)[::-1]
    return easiest_first.index(band) / max(1, len(easiest_first) - 1)


def band_style(rules: Rules, band: str) -> str:
    """The CSS that shades a cell of a heatmap, on a light page or a dark one."""
    return f"background: color-mix(in srgb, {HARDEST} {6 + 54 * _hardness(rules, band):.0f}%, transparent)"


def verdict_colours(rules: Rules) -> dict[str, str]:
    """A palette for the words that this game's fights can get. The harder a band is, the darker."""
    shades = LinearSegmentedColormap.from_list("difficulty", [EASIEST, HARDEST])
    bands = {band: to_hex(shades(_hardness(rules, band))) for band in rules.difficulty}
    return (bands or VERDICTS) | {NO_BAND: NEUTRAL, "stalls": "#555555", "none": NEUTRAL}


def shade_bands(rules: Rules) -> None:
    """Shade each band on an axis of win percentages, if the bands go by side a's wins alone."""
    statements = [statement for band in rules.difficulty.values() for statement in band]
    if not statements or any(statement.figure != "wins_a" for statement in statements):
        return
    colours = verdict_colours(rules)
    for band, own in reversed(list(rules.difficulty.items())):  # an earlier band covers a later one
        low = max([0, *(statement.low for statement in own)])
        high = min([100, *(statement.high for statement in own)])
        pale = LinearSegmentedColormap.from_list("pale", ["white", colours[band]])(0.35)
        plt.axhspan(low, high, color=pale, zorder=0, label=band, gid="band")
