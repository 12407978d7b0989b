"""Putting words together."""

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
