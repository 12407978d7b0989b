"""The front page, and the navigation that all pages share. Both come from the pages that are there."""

import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup
from markupsafe import Markup

from trepsim.show.blocks import STYLE
from trepsim.site.page import TEMPLATES

# Other notebooks follow, by name.
ORDER = ["grid", "survey", "changes", "dossier", "tweak", "sandbox", "rate", "worth", "encounters", "tournament"]


@dataclass
class Listing:
    """A page as the front page lists it."""

    file: str
    picture: Markup
    links: list[str]  # the files of the dossiers that were made for it
    kind: str
    game: str
    title: str
    finding: str
    is_extra: bool  # the dossier of one rule set among many
    description: str = ""  # of its game
    takes: dict[str, Any] = field(default_factory=dict)  # the settings that a link may give a sandbox


def front_page(files: Sequence[Path]) -> dict[str, bytes]:
    """The front page of some pages, and the script that links them. A page copied without it shows no links."""
    pages = [listing for listing in map(_listing, sorted(files)) if listing]
    linked = {file for page in pages for file in page.links}  # a reader comes to these from their own page
    games = _by_game([page for page in pages if not (page.is_extra and page.file in linked)])
    site = {
        "menu": TEMPLATES.get_template("menu.html").render(games=games),
        "pages": {page.file: page.takes for page in pages},
    }
    values = {"games": games, "site": site, "title": "Balance reports", "style": Markup(STYLE)}
    return {name: TEMPLATES.get_template(name).render(values).encode() for name in ("index.html", "navigation.js")}


def _listing(path: Path) -> Listing | None:
    text = path.read_text("utf-8", errors="replace")
    summary = re.search(r'<meta name="trepsim" content="([^"]+)">', text)
    if not summary:
        return None
    links = [unquote(link) for link in re.findall(r'<a data-dossier=[^>]* href="([^"]+)"', text)]
    return Listing(path.name, _picture(text), links, **json.loads(html.unescape(summary[1])))


def _picture(page: str) -> Markup:
    """A page's first plot; or its heatmap, with the colours alone."""
    found = re.search(r'<figure class="map">.*?</figure>|<img [^>]*>', page, re.DOTALL)
    picture = BeautifulSoup(found[0] if found else "", "html.parser")
    for part in picture.select("figcaption, .said, .shared, caption, th, td a, .key:has(a), tr:has([scope=col])"):
        part.extract()
    return Markup(picture)


def _by_game(pages: Sequence[Listing]) -> list[tuple[str, list[Listing]]]:
    """The game with most pages comes first."""
    titles = Counter((page.game, page.title) for page in pages)
    games: dict[str, list[Listing]] = {}
    for page in sorted(pages, key=_place):
        if titles[page.game, page.title] > 1:  # as for a variant with no name of its own
            page.title += f" ({Path(page.file).stem})"
        games.setdefault(page.game, []).append(page)
    return sorted(games.items(), key=lambda game: (-len(game[1]), game[1][0].is_extra, game[0]))


def _place(page: Listing) -> tuple[int, str]:
    place = ORDER.index(page.kind) if page.kind in ORDER else len(ORDER)
    return place, page.kind
