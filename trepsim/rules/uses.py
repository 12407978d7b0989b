"""The names that a rule file declares and uses, read from its text so that it need not be valid yet."""

import re
from collections.abc import Iterator
from typing import Any

from trepsim.rules.document import Document, table_at

PROSE = ("name", "description", "about", "published")
NAMING = ("damage", "hurt", "cost", "set")  # tables whose keys are names that were declared elsewhere
FOR_FORMULAS = ("params", "fields", "define", "rolls", "attack.rolls", "turn.budget", "traits", "conditions")


def entries(document: Document, table: str) -> Document:
    return table_at(document, *table.split("."))


def formula_names(document: Document) -> list[str]:
    return [name for table in FOR_FORMULAS for name in entries(document, table)]


def used_names(document: Document) -> set[str]:
    """It errs towards use: any word of any formula counts."""
    return {name for key, value in document.items() if key not in PROSE for name in names_in(value)}


def names_in(value: Any, keys_too: bool = False) -> Iterator[str]:
    """Whatever might be a name, in any part of a rule file."""
    if isinstance(value, str):
        yield value
        if _may_be_a_formula(value):
            yield from re.findall(r"\w+", value)
    elif isinstance(value, list):
        for item in value:
            yield from names_in(item, keys_too=True)  # as in { goblin = 4 }
    elif isinstance(value, dict):
        for key, item in value.items():
            if keys_too:
                yield re.sub(r"^(target|attacker)\.", "", key)
            yield from names_in(item, key in NAMING)


def _may_be_a_formula(text: str) -> bool:
    """`giant rat` can't be one, and so doesn't use a `rat`."""
    is_just_words = re.fullmatch(r"\w+( \w+)+", text)
    return not is_just_words or bool(re.search(r"\b(and|or|not|if)\b", text))
