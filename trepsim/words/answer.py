"""Answers that read as sentences, on the command line and in a notebook."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from trepsim.words.tables import Row, frame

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


class Tabular(Answer):
    """An answer whose figures make a table."""

    def rows(self) -> Iterable[Row]:
        raise NotImplementedError

    @property
    def table(self) -> pd.DataFrame:
        return frame(self.rows())
