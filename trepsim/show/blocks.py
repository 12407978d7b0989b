"""The parts of a page. A designer's text becomes HTML here and nowhere else, so it is always escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from trepsim.words.sentences import sentence

STYLE = (files("trepsim.show") / "blocks.css").read_text("utf-8")


@dataclass(frozen=True)
class Html:
    """Markup that is safe to show. `+` puts one part after another."""

    markup: str = ""

    def __add__(self, other: Html) -> Html:
        return Html(self.markup + other.markup)

    def __repr__(self) -> str:
        return "<part of a page>"

    def _repr_html_(self) -> str:
        # The last two classes keep MathJax from reading a name such as $x$ as mathematics.
        return f'<style>{STYLE}</style><div class="trepsim mathjax_ignore tex2jax_ignore">{self.markup}</div>'


def _safe(part: Any) -> str:
    return part.markup if isinstance(part, Html) else escape(str(part))


def tag(name: str, *parts: Any, **attributes: Any) -> Html:
    """An element. In attribute names `_` stands for `-`, and `class_` for `class`. None is left out."""
    written = "".join(_attribute(key, value) for key, value in attributes.items() if value is not None)
    if name == "img":
        return Html(f"<img{written}>")
    return Html(f"<{name}{written}>{''.join(map(_safe, parts))}</{name}>")


def _attribute(keyword: str, value: Any) -> str:
    name = keyword.rstrip("_").replace("_", "-")
    return f' {name}="{escape(str(value))}"'


def prose(sentences: Iterable[str]) -> str:
    return " ".join(map(sentence, filter(None, sentences)))


def say(*sentences: str, kind: str = "said") -> Html:
    """A paragraph, without the sentences that are empty."""
    text = prose(sentences)
    return tag("p", text, class_=kind) if text else Html()


def heading(text: str) -> Html:
    """For a section that only some games have."""
    return tag("h2", text)


def data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def download(label: str, name: str, content: bytes) -> Html:
    """A link that holds its file, so that it works when the page is copied alone."""
    return tag("a", label, href=data_address(content, "application/octet-stream"), download=name, class_="file")
