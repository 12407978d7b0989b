"""The front page, and the navigation that all pages share. Both come from the pages that are there."""

import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from trepsim.site.page import TEMPLATES

# Other notebooks follow, by name.
ORDER = ["grid", "sandbox", "dossier", "tweak", "worth", "encounters", "tournament", "tactics", "levels"]


@dataclass
class Listing:
    """A page as the front page lists it. Each page carries all of this but its file's name."""

    file: str
    picture: Markup
    kind: str
    game: str
    title: str
    finding: str
    is_extra: bool  # a dossier of one rule set, which another page links to
    takes: dict[str, Any] = field(default_factory=dict)  # the settings that a link may give a sandbox


def front_page(files: Sequence[Path]) -> dict[str, bytes]:
    """The front page of some pages, and the script that links them. A page copied without it shows no links."""
    pages = [listing for listing in map(_listing, sorted(files)) if listing]
    games = _by_game([page for page in pages if not page.is_extra])
    site = {
        "menu": TEMPLATES.get_template("menu.html").render(games=games),
        "pages": {page.file: page.takes for page in pages},
    }
    extras = [page for page in pages if page.is_extra]
    values = {"games": games, "extras": extras, "site": site, "title": "Balance reports"}
    return {name: TEMPLATES.get_template(name).render(values).encode() for name in ("index.html", "navigation.js")}


def _listing(path: Path) -> Listing | None:
    text = path.read_text("utf-8", errors="replace")
    summary = re.search(r'<meta name="trepsim" content="([^"]+)">', text)
    if not summary:
        return None
    picture = re.search(r"<img [^>]*>", text)
    return Listing(path.name, Markup(picture[0] if picture else ""), **json.loads(html.unescape(summary[1])))


def _by_game(pages: Sequence[Listing]) -> list[tuple[str, list[Listing]]]:
    """The game with most pages comes first."""
    titles = Counter((page.game, page.title) for page in pages)
    games: dict[str, list[Listing]] = {}
    for page in sorted(pages, key=_place):
        if titles[page.game, page.title] > 1:  # as for a variant with no name of its own
            page.title += f" ({Path(page.file).stem})"
        games.setdefault(page.game, []).append(page)
    return sorted(games.items(), key=lambda game: (-len(game[1]), game[0]))


def _place(page: Listing) -> tuple[int, str]:
    place = ORDER.index(page.kind) if page.kind in ORDER else len(ORDER)
    return place, page.kind
