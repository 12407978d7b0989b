"""Putting words together."""

import re
from collections.abc import Iterable


def sentence(text: str) -> str:
    """With a capital, where it starts with our own word and not a designer's name."""
    if text.startswith(("side ", "the ", "only ", "every ", "all ")):
        return text[0].upper() + text[1:]
    return text


def listing(items: Iterable[str], word: str = "and", most: int | None = None) -> str:
    """Such as `a, b and c`. Past `most` items, it is such as `a, b and 4 more`."""
    shown = list(items) or ["nothing"]
    if most is not None and len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    *others, last = shown
    return f"{', '.join(others)} {word} {last}" if others else last


def quoted(name: str) -> str:
    """A name for a list, in quotes if it could be read as two: `“Wolf, Dire”`, but `grunt (shield, plate)`."""
    outside_brackets = re.sub(r"\(.*\)", "", name)
    return f"“{name}”" if "," in outside_brackets or " and " in outside_brackets else name


def roll_call(names: Iterable[str], most: int | None = None) -> str:
    """A listing of a designer's own names."""
    return listing(map(quoted, names), most=most)


def is_plural(name: str) -> bool:
    """A guess from its spelling, for such as `the heroes`, `knights of the road` or `Ann and Bo`."""
    subject = re.split(r" (?:of|with|from|in|on|at) | \(", name.lower())[0]
    looks_plural = re.search(r" and |[^sui']s$|men$|folk$|people$|children$", subject)
    return bool(looks_plural) and not name.endswith(" side")


def possessive(name: str) -> str:
    """Such as `the knight's` or `the heroes'`."""
    return f"{name}'" if name.endswith("s") and is_plural(name) else f"{name}'s"
