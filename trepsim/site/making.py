"""Making the pages that were ordered, side by side, and then the dossiers that they link to."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

from tqdm import tqdm

from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import load
from trepsim.site import notebooks
from trepsim.site.contents import digest_of, from_project
from trepsim.site.folder import Folder, Record
from trepsim.site.kernels import Kernels, Run
from trepsim.site.lab import compile_once
from trepsim.site.orders import EFFORT, WITHOUT_NOTEBOOK, Order


def make(
    folder: Folder,
    orders: Sequence[Order],
    due: Callable[[Iterable[Order]], list[Order]],
    at_once: int,
    is_requested: bool = False,
) -> None:
    """`due` picks, from the dossiers that a page links to, those that have yet to be made."""
    plain = [order for order in orders if order.kind in WITHOUT_NOTEBOOK]
    orders = [order for order in orders if order.kind not in WITHOUT_NOTEBOOK]
    running: dict[Future[Run], tuple[Order, Record]] = {}
    takes: dict[Path, list[str]] = {}

    def inspect(order: Order) -> list[str]:
        if order.notebook not in takes:
            takes[order.notebook] = notebooks.parameters(order.notebook, order.parameters)
        if order.changes and "settings" not in takes[order.notebook]:
            raise TrepsimError(f"{order.notebook}: {unknown('parameter', 'settings', takes[order.notebook])}")
        return takes[order.notebook]

    def begin(order: Order) -> None:
        parameters = {name: value for name, value in order.parameters.items() if name in inspect(order)}
        kernels.start(len(running) + 1)
        record = _record(order, is_requested)
        running[kernels.submit(order.notebook, parameters)] = order, record

    with Kernels(at_once) as kernels:
        kernels.start(len(orders))  # which takes seconds, so the rest is done meanwhile
        known = [name for order in orders for name in inspect(order)]
        for order in orders:
            if stray := order.given.keys() - {*known, *EFFORT}:
                raise TrepsimError(f"{order.notebook}: {unknown('parameter', min(stray), known)}")
        compile_once()
        for order in orders:
            begin(order)
        for order in plain:
            record = _record(order, is_requested)
            html = WITHOUT_NOTEBOOK[order.kind](load(order.rules.source), **order.given)
            folder.write(record, {f"{order.name}.html": html.encode()})
        with tqdm(total=len(running), unit=" pages", leave=False, disable=None) as bar:
            while running:
                bar.set_postfix_str(", ".join(job[1].name for run, job in running.items() if run.running()))
                for run in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    order, record = running.pop(run)
                    _write(folder, order, record, run.result())
                    for linked in due(map(order.dossier, record.links)):
                        begin(linked)
                    bar.total = bar.n + 1 + len(running)
                    bar.update()


def _record(order: Order, is_requested: bool) -> Record:
    """Taken before the files are read, so that one which is saved meanwhile leaves the page out of date."""
    inputs = {from_project(path): digest_of(path) for path in (order.notebook, *order.rules.files)}
    return Record(order.name, order.recipe, inputs, is_requested=is_requested)


def _write(folder: Folder, order: Order, record: Record, run: Run) -> None:
    from trepsim.site.page import Page

    page = Page(run.notebook, order.kind, is_extra=bool(order.changes) and order.kind == "dossier", name=order.name)
    record.inputs, record.links = run.inputs | record.inputs, page.dossiers()
    folder.write(record, page.downloads() | {f"{order.name}.html": page.html().encode()})
