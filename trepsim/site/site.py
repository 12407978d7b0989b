"""The front page, and the navigation that all pages share. Both come from the pages that are there."""

import html
import json
import os
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from markupsafe import Markup

from trepsim.errors import TrepsimError
from trepsim.files import write
from trepsim.site.page import TEMPLATES

ORDER = ["grid", "dossier", "tweak", "worth", "encounters"]  # other notebooks follow, by name
NAVIGATION = re.compile(r'<nav id="site">.*?</nav>', re.DOTALL)


def _summaries(folder: Path) -> list[dict[str, Any]]:
    pages = []
    for path in sorted(folder.glob("*.html")):
        text = path.read_text("utf-8", errors="replace")
        if found := re.search(r'<meta name="trepsim" content="([^"]+)">', text):
            page = json.loads(html.unescape(found[1])) | {"file": path.name}
            picture = re.search(r"<img [^>]*>", text)
            pages.append(page | {"picture": Markup(picture[0]) if picture and not page["is_extra"] else ""})
    games = [page["game"] for page in pages if not page["is_extra"]]

    def place(page: dict[str, Any]) -> tuple[Any, ...]:
        """The game with most reports comes first."""
        return -games.count(page["game"]), page["game"], [*ORDER, page["kind"]].index(page["kind"]), page["kind"]

    return sorted(pages, key=place)


def write_index(folder: Path) -> Path:
    pages = _summaries(folder)
    if not pages:
        raise TrepsimError(f"{folder}: there are no reports here")
    main = [page for page in pages if not page["is_extra"]]
    games = [(game, list(own)) for game, own in groupby(main, key=lambda page: page["game"])]
    navigation = TEMPLATES.get_template("navigation.html").render(games=games)
    for page in pages:
        path = folder / page["file"]
        text, was = path.read_text("utf-8"), path.stat()
        if (linked := NAVIGATION.sub(lambda _: navigation, text, count=1)) != text:
            write(path, linked)
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))  # so that make still sees a stale page as stale
    extras = [page for page in pages if page["is_extra"]]
    index = folder / "index.html"
    write(index, TEMPLATES.get_template("index.html").render(games=games, extras=extras, title="Balance reports"))
    return index
