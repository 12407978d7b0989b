"""The cells of a grid: which there are, and where each one leads."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import tomlkit

from trepsim.rules.rules import Rules
from trepsim.search.grid import Grid, chosen_axes
from trepsim.show.blocks import Html, tag
from trepsim.show.names import page_name


def grid_axes(rules: Rules, axes: Mapping[str, Any], held: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The axes asked for, each as a list; or else the rule file's `[grid]`, with the `held` settings kept still."""
    return Grid(rules, chosen_axes(rules, axes, held)).axes


def cell_link(file: Rules, settings: Mapping[str, Any], publish: bool = False) -> Html:
    """Links to a rule file with some settings, in the sandbox and as a dossier; or the command that writes that.

    Each link shows wherever the site has its page. With `publish`, building this page builds the dossier too.
    """
    changed = {key: value for key, value in settings.items() if file.written(key) != value}
    page = page_name(file.source, "dossier", changed)
    order = json.dumps(changed) if publish else None
    link = tag("a", "Dossier", href=f"{quote(page)}.html", hidden="", data_dossier=order)
    address = urlencode({file.path(key).short: json.dumps(value) for key, value in changed.items()})
    trial = tag("a", "Sandbox", href=f"{quote(page_name(file.source, 'sandbox'))}.html#{address}", hidden="")
    source = Path(file.source).name if Path(file.source).is_absolute() else file.source
    sets = [word for key, value in changed.items() for word in ("--set", f"{key}={_typed(value)}")]
    command = tag("code", shlex.join(["trepsim", "report", source, "--notebook", "dossier", *sets]))
    how = tag("details", tag("summary", "Get its dossier"), command)
    return tag("div", trial, " ", link, how, class_="cell-link")


def _typed(value: Any) -> str:
    """As `--set` reads it."""
    if type(value) in (int, str):
        return str(value)
    holder = tomlkit.array()  # in which tables are written on one line
    holder.append(value)
    return holder.as_string()[1:-1]
