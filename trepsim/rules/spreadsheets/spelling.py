"""Names and numbers as people type them into tables."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from unicodedata import normalize

from trepsim.errors import RuleError, unknown

TRUTHS = {"yes": 1, "true": 1, "no": 0, "false": 0}
DICE = re.compile(r"(?<![^\W\d])d ?[\d%]", re.IGNORECASE)
NUMBER_AND_ASIDE = re.compile(r"([+-]?\d+) ?\((.+)\)")
DICE_AND_AVERAGE = re.compile(r"([\d +-]*(?:d[\d +-]*)+\d) \(\d+(?:\.5)?\)")


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """Without the differences of case, spacing and punctuation that people don't mean."""
    return re.sub(r"[\s_-]+", "", normalize("NFKC", text)).casefold()


class Spellings:
    """Some known names, to look up as people type them."""

    def __init__(self, known: Iterable[str]):
        self._names: dict[str, set[str]] = defaultdict(set)
        for name in known:
            self._names[plain(name)].add(name)

    def of(self, text: str) -> str:
        """The one name that some text means, or else the text itself."""
        names = self._names.get(plain(text), ())
        return min(names) if len(names) == 1 else text


def spelt(text: str, known: Iterable[str]) -> str:
    return Spellings(known).of(text)


def one_of(kind: str, text: str, known: Collection[str]) -> str:
    """The name that some text means, which must be a known one."""
    name = spelt(text, known)
    if name not in known:
        raise RuleError(unknown(kind, name, known))
    return name


@lru_cache(maxsize=8192)
def cell_value(text: str) -> int | str:
    """A number or a formula. Of `45 (6d10 + 12)` that is the dice, and of `13 (natural armor)` the 13."""
    if found := NUMBER_AND_ASIDE.fullmatch(text):
        number, aside = found.groups()
        if DICE.search(aside):
            return text if ")" in aside else aside
        has_a_word = re.search(r"[^\W\d]{2}", aside)
        is_a_formula = re.search(r"[()*]| [+-] ", aside)
        if has_a_word and not is_a_formula:
            return cell_value(number)
    elif found := DICE_AND_AVERAGE.fullmatch(text):
        return found[1]
    if re.fullmatch(r"[+-]?\d{1,10}", text):
        return int(text)
    return TRUTHS.get(text.lower(), text)
