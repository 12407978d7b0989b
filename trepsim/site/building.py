"""Bringing a site up to date with what it is made from, and clearing it away."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trepsim import limits
from trepsim.arguments.options import SEED, Effort
from trepsim.arguments.values import whole
from trepsim.errors import TrepsimError
from trepsim.rules.rules import load
from trepsim.site import orders
from trepsim.site.contents import digest
from trepsim.site.folder import FRONT, Folder, Record, opened
from trepsim.site.orders import Failure, Order
from trepsim.words.answer import Answer
from trepsim.words.sentences import listing

MOST_AT_ONCE = 6  # by default. Each kernel takes a few hundred megabytes


@dataclass(frozen=True, repr=False)
class Changes(Answer):
    """What was done to a site's pages; or with `check`, what would be."""

    folder: Path
    written: list[Path]
    removed: list[Path]
    is_done: bool = True

    def __bool__(self) -> bool:
        return bool(self.written or self.removed)

    def lines(self) -> list[str]:
        removed = "Removed" if self.is_done else "Would remove"
        wrote = "Wrote" if self.is_done else "Would write"
        lines = [f"{removed} {path}" for path in self.removed] + [f"{wrote} {path}" for path in self.written]
        return lines or [f"Nothing to do in {self.folder}."]

    def to_dict(self) -> dict[str, Any]:
        return {"written": list(map(str, self.written)), "removed": list(map(str, self.removed))}


def build(
    to: str | Path = "reports",
    *,
    fights: float | None = None,
    seed: int = SEED,
    tolerance: float | None = None,
    axes: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    check: bool = False,
) -> Changes:
    """Write the site of the project in the working folder, making only the pages that are out of date.

    `axes` is a slice of the grid, and `jobs` how many pages are made at once. `check` changes nothing.
    """
    _refuse_rule_folder(to)
    effort = orders.checked({"fights": fights, "seed": seed, "tolerance": tolerance})
    ordered = orders.of_project(effort, axes or {})
    _refuse_namesakes(ordered)
    with opened(to) as folder:
        wanted = Wanted(folder)
        due = wanted.out_of_date(ordered)
        if check:
            return _forecast(folder, wanted, due)
        failures = []
        if due:
            from trepsim.site.making import make

            failures = make(folder, due, wanted.out_of_date, _at_once(jobs))
        for failure in failures:  # whose old page stays, and so needs its dossiers
            wanted.add_linked(failure.order)
        for page in wanted.others():
            folder.remove(page)
        if folder.pages and not _has_front(folder):
            _write_front(folder)
        return _finish(folder, failures)


def report(
    source: str | None,
    settings: Mapping[str, Any],
    to: str | Path,
    notebook: str | None,
    given: Mapping[str, Any],
    every_cell: bool = False,
    with_index: bool = True,
) -> Changes:
    """Write some pages on any rules. Each notebook gets those of the `given` parameters that it takes."""
    from trepsim.site.making import make

    _refuse_rule_folder(to)
    rules = load(source or orders.main_game())
    ordered = orders.of_rules(rules, settings, notebook, orders.checked(given), every_cell)
    with opened(to) as folder:
        wanted = Wanted(folder)
        failures = make(folder, wanted.add(ordered), wanted.add, _at_once(None), is_requested=True)
        if with_index and folder.written:
            _write_front(folder)
        return _finish(folder, failures)


def index(to: str | Path) -> Changes:
    """Write the front page of the pages that are there."""
    with opened(to) as folder:
        _write_front(folder)
        return _finish(folder)


def clean(to: str | Path = "reports") -> Changes:
    """Remove what trepsim wrote in a folder, and nothing else."""
    with opened(to) as folder:
        for record in filter(None, [*folder.pages, folder.record(FRONT)]):
            folder.remove(record)
        return _finish(folder)


class Wanted:
    """The pages that belong in a site. They grow, as pages turn out to link to dossiers."""

    def __init__(self, folder: Folder):
        self.folder = folder
        self.names: set[str] = set()

    def add(self, some: Iterable[Order]) -> list[Order]:
        """Gives those that are new."""
        new = []
        for order in some:
            if order.name.casefold() not in self.names:
                self.names.add(order.name.casefold())
                new.append(order)
        return new

    def add_linked(self, order: Order) -> None:
        """Add the dossiers that a page linked to when it was last made."""
        record = self.folder.record(order.name)
        if record:
            self.add(map(order.dossier, record.links))

    def out_of_date(self, some: Iterable[Order]) -> list[Order]:
        """Add pages, and the dossiers that the current ones link to. Gives those that must be made."""
        due = []
        for order in self.add(some):
            record = self.folder.record(order.name)
            if record and record.recipe == order.recipe and self.folder.is_current(record):
                due += self.out_of_date(map(order.dossier, record.links))
            else:
                due.append(order)
        return due

    def others(self) -> list[Record]:
        """The pages to remove. One that `trepsim report` made stays for as long as it is true."""
        others = [page for page in self.folder.pages if page.name.casefold() not in self.names]
        return [page for page in others if not (page.is_requested and self.folder.is_current(page))]


def _forecast(folder: Folder, wanted: Wanted, due: Sequence[Order]) -> Changes:
    """What a build would do."""
    for order in due:  # which may well link to the same dossiers again
        wanted.add_linked(order)
    written = [folder.page(order.name) for order in due]
    removed = [folder.page(page.name) for page in wanted.others()]
    if written or removed or not _has_front(folder):
        written.append(folder.page(FRONT))
    return Changes(folder.path, written, removed, is_done=False)


def _refuse_rule_folder(to: str | Path) -> None:
    if Path(to).resolve() == orders.RULE_FILES.resolve():
        raise TrepsimError(f"{to} is for rule files, and a site would add its own to them. Choose another folder")


def _finish(folder: Folder, failures: Sequence[Failure] = ()) -> Changes:
    folder.tidy()
    if failures:
        raise TrepsimError(_explained(failures, len(folder.written)))
    return Changes(folder.path, folder.written, folder.removed)


def _explained(failures: Sequence[Failure], written: int) -> str:
    """Each cause once, with the pages that it cost."""
    pages: dict[str, list[str]] = {}
    for failure in failures:
        pages.setdefault(failure.cause, []).append(f"{failure.order.name}.html")
    lines = [f"could not make {listing(sorted(names))}: {cause}" for cause, names in pages.items()]
    if written:
        lines.append("The other pages are up to date.")
    return "\n".join(lines)


def _at_once(jobs: int | None) -> int:
    cores = Effort.of(None, {}).workers
    return min(cores, MOST_AT_ONCE) if jobs is None else whole("jobs", jobs, 1, limits.WORKERS)


def _refuse_namesakes(ordered: Sequence[Order]) -> None:
    first: dict[str, Order] = {}
    for order in ordered:
        other = first.setdefault(order.name.casefold(), order)
        if other is not order:
            raise TrepsimError(f"{other.rules.source} and {order.rules.source} would share {order.name}.html")


def _digest_of_pages(folder: Folder) -> str:
    return digest(json.dumps([page.files for page in folder.pages]).encode())


def _has_front(folder: Folder) -> bool:
    record = folder.record(FRONT)
    return bool(record and record.recipe == _digest_of_pages(folder) and folder.is_current(record))


def _write_front(folder: Folder) -> None:
    from trepsim.site.index import front_page

    paths = [folder.page(page.name) for page in folder.pages]
    pages = [path for path in paths if path.is_file()]
    if not pages:
        raise TrepsimError(f"{folder.path}: there are no reports here")
    folder.write(Record(FRONT, _digest_of_pages(folder)), front_page(pages))
