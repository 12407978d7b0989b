"""Which reports to write for some rules, and writing them."""

import json
from base64 import b64decode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from trepsim.errors import TrepsimError, unknown
from trepsim.files import write
from trepsim.publish import notebooks
from trepsim.publish.page import Page
from trepsim.report.names import page_name
from trepsim.rules.rules import Rules, load
from trepsim.study.grid import Grid, chosen_axes
from trepsim.study.options import Effort
from trepsim.study.progress import Progress

EFFORT = ("fights", "seed", "tolerance")


@dataclass(frozen=True)
class Order:
    notebook: Path
    settings: Mapping[str, Any]


def write_reports(
    source: str,
    settings: Mapping[str, Any],
    folder: Path,
    notebook: str | None,
    options: Mapping[str, Any],
    own: Mapping[str, Any],
    every_cell: bool = False,
) -> Iterator[Path]:
    """Write a notebook's page, or the pages that suit the rules, and each dossier that those link to.

    Each notebook is given those `options` that it takes. `own` parameters must all be taken.
    """
    file = load(source)
    rules, given = file.tweak(settings), _checked({**options, **own})
    names = (
        [notebook]
        if notebook
        else [*["grid"] * bool(rules.grid or "axes" in given), "dossier", *["tweak"] * bool(rules.base)]
    )
    orders = [Order(notebooks.find(name), settings) for name in names]
    if every_cell:
        axes = Grid(rules, chosen_axes(rules, given.get("axes", {}), settings)).axes
        cells = ({**settings, **dict(zip(axes, values, strict=True))} for values in product(*axes.values()))
        orders = [Order(notebooks.find("dossier"), cell) for cell in cells]
    takes = {path: notebooks.parameters(path) for path in {order.notebook for order in orders}}
    known = [name for names in takes.values() for name in names]
    for name in [*own, *["settings"] * bool(settings), *["axes"] * ("axes" in given and not every_cell)]:
        if name not in known:
            raise TrepsimError(f"{orders[0].notebook.name}: " + unknown("parameter", name, known))
    if "axes" in given:
        Grid(rules, chosen_axes(rules, given["axes"], settings))  # refuse it now, and not after a kernel starts

    written: set[str] = set()
    with notebooks.kernel() as kernel, Progress(len(orders) * every_cell, "pages") as progress:
        for order in orders:  # which grows as pages link to dossiers
            changed = {key: value for key, value in order.settings.items() if file.written(key) != value}
            name = page_name(source, order.notebook.stem, changed)
            if name in written:
                continue
            takes.setdefault(order.notebook, notebooks.parameters(order.notebook))
            values = {
                "rules": source,
                "settings": dict(order.settings if order.notebook.stem == "grid" else changed),
                **given,
            }
            ran = kernel.run(
                order.notebook, {k: v for k, v in values.items() if k in takes[order.notebook]}, not every_cell
            )
            page = Page(ran, order.notebook.stem, is_extra=bool(changed) and order.notebook.stem == "dossier")
            for link in page.body.select("a[download][href^='data:']"):
                write(folder / Path(str(link["download"])).name, b64decode(str(link["href"]).partition(",")[2]))
            linked = [json.loads(str(link["data-dossier"])) for link in page.body.select("a[data-dossier]")]
            orders += [Order(notebooks.find("dossier"), cell) for cell in linked]
            yield _finish(folder, name, page, rules)
            written.add(name)
            progress.advance(1)


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    """papermill would pass on whatever it was given, so refuse bad values and tidy the others."""
    effort = Effort.of(given.get("fights"), {name: given[name] for name in EFFORT[1:] if name in given})
    for name in ("axes", "settings"):
        if not isinstance(given.get(name, {}), dict):
            raise TrepsimError(f'{name} must be a table, such as {{ str_bonus = "[0, 1, 2]" }}')
    return given | {name: getattr(effort, name) for name in EFFORT if name in given}


def _finish(folder: Path, name: str, page: Page, rules: Rules) -> Path:
    path = folder / f"{name}.html"
    # For make: the files that this page depends on, each also as a target in case it is removed.
    needs = " ".join(str(file).replace(" ", "\\ ").replace("$", "$$").replace("#", "\\#") for file in rules.files)
    if not page.is_extra:
        write(folder / ".needs" / f"{name}.mk", f"{str(path).replace(' ', chr(92) + ' ')}: {needs}\n{needs}:\n")
    write(path, page.html())
    return path
