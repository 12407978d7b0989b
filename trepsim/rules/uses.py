"""The names that a rule file declares and uses, read from its text so that it need not be valid yet."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from trepsim.rules.document import Document, table_at
from trepsim.rules.schema import NAMED

PROSE = ("name", "description", "about", "published")
NAMING = ("damage", "hurt", "cost", "set")  # tables whose keys are names that were declared elsewhere
FOR_FORMULAS = (*NAMED, "attack.rolls", "turn.budget", "traits", "conditions")


def formula_names(document: Document) -> list[str]:
    return [name for table in FOR_FORMULAS for name in table_at(document, *table.split("."))]


def used_names(document: Document) -> set[str]:
    """It errs towards use: any word of any formula counts."""
    return {name for key, value in document.items() if key not in PROSE for name in names_in(value)}


def names_in(value: Any, keys_too: bool = False) -> Iterator[str]:
    """Whatever might be a name, in any part of a rule file."""
    if isinstance(value, str):
        yield from _names_in_text(value)
    elif isinstance(value, list):
        for item in value:
            yield from names_in(item, keys_too=True)  # as in { goblin = 4 }
    elif isinstance(value, dict):
        for key, item in value.items():
            if keys_too:
                yield key.removeprefix("target.").removeprefix("attacker.")
            if key != "left_out":
                yield from names_in(item, key in NAMING)


@lru_cache(maxsize=8192)
def _names_in_text(text: str) -> tuple[str, ...]:
    """`giant rat` and `rat's bite` can't be formulas, and so don't use a `rat`."""
    is_just_words = re.fullmatch(r"\w+(,? \w+)+", text) and not re.search(r"\b(and|or|not|if)\b", text)
    if is_just_words or "'" in text:
        return (text,)
    return text, *re.findall(r"\w+", text)
