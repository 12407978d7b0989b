"""Names as people type them into tables."""

import re
from collections.abc import Iterable


def plain(text: str) -> str:
    """Without the differences of case, spacing and punctuation that people don't mean."""
    return re.sub(r"[\s_-]+", "", text).casefold()


def spelt(text: str, known: Iterable[str]) -> str:
    """The known name that some text means, or the text itself."""
    matches = {name for name in known if plain(name) == plain(text)}
    return matches.pop() if len(matches) == 1 else text
