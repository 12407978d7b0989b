"""The parts of a page. A designer's text becomes HTML here and nowhere else, so it is always escaped."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from trepsim.study.answer import sentence

STYLE = (files("trepsim.show") / "blocks.css").read_text("utf-8")
LONG_TABLE = 15  # rows, past which a table scrolls and can be filtered
MOST_ROWS = 2_000  # the rest are in the CSV


@dataclass(frozen=True)
class Html:
    """Markup that is safe to show. `+` puts one part after another."""

    markup: str = ""

    def __add__(self, other: Html) -> Html:
        return Html(self.markup + other.markup)

    def __repr__(self) -> str:
        return "<part of a report>"

    def _repr_html_(self) -> str:
        # The last two classes keep MathJax from reading a name such as $x$ as mathematics.
        return f'<style>{STYLE}</style><div class="trepsim mathjax_ignore tex2jax_ignore">{self.markup}</div>'


def _safe(part: Any) -> str:
    return part.markup if isinstance(part, Html) else escape(str(part))


def tag(name: str, *parts: Any, **attributes: Any) -> Html:
    """An element. In attribute names `_` stands for `-`, and `class_` for `class`."""
    written = "".join(f' {k.rstrip("_").replace("_", "-")}="{escape(str(v))}"' for k, v in attributes.items())
    return Html(f"<{name}{written}>" + ("" if name == "img" else f"{''.join(map(_safe, parts))}</{name}>"))


def say(*sentences: str, kind: str = "said") -> Html:
    text = " ".join(map(sentence, filter(None, sentences)))
    return tag("p", text, class_=kind) if text else Html()


def doubt(*paragraphs: str) -> Html:
    return tag("div", *map(say, paragraphs), class_="doubt") if any(paragraphs) else Html()


def data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def figure(svg: bytes, title: str, description: str, wide: bool = False) -> Html:
    image = tag("img", src=data_address(svg, "image/svg+xml"), alt=f"{description} {sentence(title)}")
    return tag("figure", tag("figcaption", sentence(title)), tag("div", image), class_="wide" if wide else "plot")


def download(label: str, name: str, content: bytes) -> Html:
    """A link that holds its file, so that it works when the page is copied alone."""
    return tag("a", label, href=data_address(content, "application/octet-stream"), download=name, class_="file")


def dossier_link(label: str, page: str, settings: Mapping[str, Any]) -> Html:
    """Publishing a page also writes each dossier that it links to."""
    return tag("a", label, href=f"{page}.html", data_dossier=json.dumps(dict(settings)))


def _cell(value: Any) -> Html:
    return tag("td", value, class_="prose") if len(str(value)) > 36 else tag("td", value)


def table_of(titles: Sequence[str], rows: Iterable[Sequence[Any]]) -> Html:
    return table(dict(zip(titles, zip(*rows, strict=True), strict=True)))


def table(columns: Mapping[str, Any]) -> Html:
    rows = list(zip(*columns.values(), strict=True))
    head = tag("tr", *(tag("th", title, scope="col") for title in columns))
    body = [tag("tr", *map(_cell, row)) for row in rows[:MOST_ROWS]]
    shown = tag("table", tag("thead", head), tag("tbody", *body))
    rest = say(f"These are the first {MOST_ROWS:,} of {len(rows):,} rows." if len(rows) > MOST_ROWS else "")
    return tag("div", shown, class_="table long" if len(rows) > LONG_TABLE else "table") + rest
