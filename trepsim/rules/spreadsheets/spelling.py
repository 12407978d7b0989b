"""Names and numbers as people type them into tables."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

TRUTHS = {"yes": 1, "true": 1, "no": 0, "false": 0}
DICE = re.compile(r"(?<![^\W\d])d ?[\d%]", re.IGNORECASE)


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """Without the differences of case, spacing and punctuation that people don't mean."""
    return re.sub(r"[\s_-]+", "", normalize("NFKC", text)).casefold()


def spelt(text: str, known: Iterable[str]) -> str:
    """The known name that some text means, or the text itself."""
    matches = {name for name in known if plain(name) == plain(text)}
    return matches.pop() if len(matches) == 1 else text


def cell_value(text: str) -> int | str:
    """A number or a formula. Of `45 (6d10 + 12)` that is the dice, and of `13 (natural armor)` the 13."""
    if found := re.fullmatch(r"([+-]?\d+) ?\((.+)\)", text):
        number, aside = found.groups()
        if DICE.search(aside):
            return aside if ")" not in aside else text
        is_remark = re.search(r"[^\W\d]{2}", aside) and not re.search(r"[()*]| [+-] ", aside)
        text = number if is_remark else text
    elif (found := re.fullmatch(r"([^()]+?) \(\d+(\.5)?\)", text)) and re.fullmatch(r"[\dd +-]*d[\d +-]*\d", found[1]):
        return found[1]  # with its average after it
    return int(text) if re.fullmatch(r"[+-]?\d{1,10}", text) else TRUTHS.get(text.lower(), text)
