"""Difficulty bands: the designer's own words for how hard a fight is for side a, hardest first."""

import re

from trepsim.errors import RuleError, unknown
from trepsim.rules.schema import Game


def bands_in(game: Game, text: str, key: str = "") -> list[str]:
    """The bands that `hard` or `easy to hard` names, hardest first."""
    names = list(game.difficulty)
    if not names:
        raise RuleError(f"'{text}' would be a difficulty, but these rules have no [difficulty]", key)
    spans = {f"{one} to {other}": sorted([names.index(one), names.index(other)]) for one in names for other in names}
    spans |= {name: [place, place] for place, name in enumerate(names)}
    by_words = {_bare(span): ends for span, ends in spans.items()}
    ends = spans.get(text) or by_words.get(_bare(text))
    if not ends:
        stranger = next((part for part in text.split(" to ") if _bare(part) not in by_words), text)
        raise RuleError(unknown("difficulty", stranger, names), key)
    return names[ends[0] : ends[1] + 1]


def _bare(span: str) -> str:
    """Without capitals or articles, so that `it is a Stroll` can name the band `stroll`."""
    return re.sub(r"(^|(?<= to ))an? ", "", span.lower())
