"""The front page, and the navigation that all pages share. Both come from the pages that are there."""

import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from markupsafe import Markup

from trepsim.site.page import TEMPLATES

# Other notebooks follow, by name.
ORDER = ["grid", "sandbox", "dossier", "tweak", "worth", "encounters", "tournament", "tactics", "levels"]


def _summaries(files: Sequence[Path]) -> list[dict[str, Any]]:
    pages = []
    for path in sorted(files):
        text = path.read_text("utf-8", errors="replace")
        if found := re.search(r'<meta name="trepsim" content="([^"]+)">', text):
            page = json.loads(html.unescape(found[1])) | {"file": path.name}
            picture = re.search(r"<img [^>]*>", text)
            pages.append(page | {"picture": Markup(picture[0]) if picture and not page["is_extra"] else ""})
    titles = Counter((page["game"], page["title"]) for page in pages if not page["is_extra"])
    for page in pages:  # as for a variant with no name of its own
        page["title"] += f" ({Path(page['file']).stem})" * (titles[page["game"], page["title"]] > 1)
    games = [page["game"] for page in pages if not page["is_extra"]]

    def place(page: dict[str, Any]) -> tuple[Any, ...]:
        """The game with most reports comes first."""
        return -games.count(page["game"]), page["game"], [*ORDER, page["kind"]].index(page["kind"]), page["kind"]

    return sorted(pages, key=place)


def front_page(files: Sequence[Path]) -> dict[str, bytes]:
    """The front page of some pages, and the script that links them. A page copied without it shows no links."""
    pages = _summaries(files)
    main, extras = ([page for page in pages if page["is_extra"] == is_extra] for is_extra in (False, True))
    games = [(game, list(own)) for game, own in groupby(main, key=lambda page: page["game"])]
    site = {
        "menu": TEMPLATES.get_template("menu.html").render(games=games),
        "pages": {page["file"]: page.get("takes", {}) for page in pages},
    }
    values = {"games": games, "extras": extras, "site": site, "title": "Balance reports"}
    return {name: TEMPLATES.get_template(name).render(values).encode() for name in ("index.html", "navigation.js")}
