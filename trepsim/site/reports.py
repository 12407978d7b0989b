"""Which reports to write for some rules, and writing them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from trepsim.engine.progress import Progress
from trepsim.errors import TrepsimError, unknown
from trepsim.files import write
from trepsim.rules.rules import Rules, load
from trepsim.show.names import page_name
from trepsim.site import notebooks
from trepsim.site.page import Page
from trepsim.study.grid import Grid, chosen_axes
from trepsim.study.options import Effort

EFFORT = ("fights", "seed", "tolerance")
Order = tuple[Path, Mapping[str, Any]]  # a notebook, and the settings to run it with


def write_reports(
    source: str,
    settings: Mapping[str, Any],
    folder: Path,
    notebook: str | None,
    given: Mapping[str, Any],
    every_cell: bool = False,
) -> Iterator[Path]:
    """Write a notebook's page, or the pages that suit the rules, and each dossier that those link to.

    Each notebook gets those of the `given` parameters that it takes.
    """
    file, given = load(source), _checked(given)
    rules = file.tweak(settings)
    orders = _orders(rules, settings, notebook, given.get("axes"), every_cell)

    takes, written = cache(notebooks.parameters), set()
    with notebooks.kernel() as kernel, Progress(len(orders) if every_cell else 0, "pages") as progress:
        known = [name for path in dict(orders) for name in takes(path)]
        for name in [*given, *(["settings"] if settings else [])]:
            if name not in known and name not in EFFORT and not (name == "axes" and every_cell):
                raise TrepsimError(f"{orders[0][0].name}: " + unknown("parameter", name, known))
        for path, cell in orders:  # which grows as pages link to dossiers
            changed = {key: value for key, value in cell.items() if file.written(key) != value}
            if (name := page_name(source, path.stem, changed)) in written:
                continue
            written.add(name)
            # A setting holds one of a grid's axes still, even at the value that the file already has.
            values = {"rules": source, "settings": dict(cell) if path.stem == "grid" else changed, **given}
            ran = kernel.run(path, {key: values[key] for key in takes(path) if key in values}, not every_cell)
            page = Page(ran, path.stem, is_extra=bool(changed) and path.stem == "dossier")
            orders += [(notebooks.find("dossier"), linked) for linked in page.dossiers()]
            yield _write(folder / f"{name}.html", page, rules)
            progress.advance(1)


def _orders(
    rules: Rules, settings: Mapping[str, Any], notebook: str | None, axes: Any, every_cell: bool
) -> list[Order]:
    if axes or every_cell:  # a bad axis is refused now, and not after a kernel has started
        axes = Grid(rules, chosen_axes(rules, axes or {}, settings)).axes
    if every_cell:
        cells = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
        dossier = notebooks.find("dossier")
        return [(dossier, {**settings, **cell}) for cell in cells]
    if notebook:
        return [(notebooks.find(notebook), settings)]
    suits = {"grid": axes or rules.grid, "dossier": True, "tweak": rules.base}
    return [(notebooks.find(name), settings) for name, is_wanted in suits.items() if is_wanted]


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """papermill would pass on whatever it was given, so refuse bad values and tidy the others."""
    effort = Effort.of(given.get("fights"), {name: given[name] for name in EFFORT[1:] if name in given})
    if given.keys() & {"rules", "settings"}:
        raise TrepsimError("give the rules as the first argument, and settings with --set")
    if not isinstance(given.get("axes", {}), dict):
        raise TrepsimError('axes must be a table, such as { str_bonus = "[0, 1, 2]" }')
    return {**given, **{name: getattr(effort, name) for name in EFFORT if name in given}}


def _write(path: Path, page: Page, rules: Rules) -> Path:
    for name, content in page.downloads().items():
        write(path.with_name(name), content)
    if not page.is_extra:  # tell make which files it depends on, each also as a target in case it is removed
        target, *needs = (re.sub(r"[ #]", r"\\\g<0>", str(file).replace("$", "$$")) for file in (path, *rules.files))
        write(path.parent / ".needs" / f"{path.stem}.mk", f"{target}: {' '.join(needs)}\n{' '.join(needs)}:\n")
    write(path, page.html())
    return path
