"""Answers that read as sentences, on the command line and in a notebook."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any

from trepsim.rules.rules import Rules

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1  # of stored results


class Answer:
    def lines(self) -> list[str]:
        """The answer, and then its details."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        first, *rest = map(escape, self.lines())
        details = "\n".join(rest)
        # The classes keep MathJax from reading a name such as $x$ as mathematics.
        opening = '<div class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">'
        return f"{opening}<p><strong>{first}</strong></p><p>{details}</p></div>"


def frame(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd  # which a command that only prints never waits for

    return pd.DataFrame(list(rows))


def decimals(reach: float) -> int:
    """Enough places to show an interval that reaches so far."""
    return max(1, min(6, -math.floor(math.log10(reach / 1.5)))) if reach > 0 else 1


def estimate(row: Any, name: str, scale: float = 1, unit: str = "", sign: str = "") -> str:
    """Such as `51.7% (51.4% to 52.0%)`, from a mapping or a row with NAME, NAME_low and NAME_high."""
    value, low, high = (scale * row[name + end] for end in ("", "_low", "_high"))
    if math.isnan(value):
        return "no value"
    if math.isclose(low, high, abs_tol=1e-12):
        return f"{value:{sign}.{6 if value else 0}g}{unit}".replace("-", "−")
    places = decimals((high - low) / 2)
    middle, first, last = (f"{number:{sign}z.{places}f}{unit}" for number in (value, low, high))
    return f"{middle} ({first} to {last})".replace("-", "−")


def percent(row: Any, name: str = "win_a") -> str:
    return estimate(row, name, 100, "%")


def points(change: Any) -> str:
    """A change in the win share, such as `+2.1 (+1.8 to +2.4)`."""
    return estimate(change, "win_a", 100, sign="+")


def fair_band(tolerance: float, decided: float = 1) -> str:
    """The win shares that count as fair, where some side wins the share `decided` of all fights."""
    low = max(0, (decided - tolerance / 100) / 2)
    high = min(decided, (decided + tolerance / 100) / 2)
    opening = "A" if decided > 0.999 else f"Since {1 - decided:.1%} of these fights have no winner, a"
    return f"{opening} fair fight is one that each side wins {low:.1%} to {high:.1%} of the time."


def signed(number: float, places: int = 1) -> str:
    return f"{number:+z.{places}f}".replace("-", "−")


def side(rules: Rules, letter: str) -> str:
    name = rules.side_name(letter)
    return name if name == f"side {letter}" else f"side {letter} ({name})"


def sentence(text: str) -> str:
    """With a capital, where it starts with our own word and not a designer's name."""
    return text[0].upper() + text[1:] if text.startswith(("side ", "the ")) else text


def listing(items: Iterable[str], word: str = "and") -> str:
    *others, last = list(items) or ["nothing"]
    return f"{', '.join(others)} {word} {last}" if others else last


def settings(changes: Mapping[str, Any]) -> str:
    """As `--set` takes them."""
    plain = {key: f"[{','.join(map(str, v))}]" if isinstance(v, list) else v for key, v in changes.items()}
    return " ".join(f"{key}={value}" for key, value in plain.items())


def counted(number: float, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"
