"""Making the pages that were ordered, side by side, and then the dossiers that they link to."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

from tqdm import tqdm

import trepsim
from trepsim.errors import TrepsimError, unknown
from trepsim.site import notebooks
from trepsim.site.contents import digest_of, from_project
from trepsim.site.folder import Folder, Record
from trepsim.site.jupyter import WARM, JupyterPool, Run
from trepsim.site.orders import EFFORT, SANDBOX, Failure, Order


def make(
    folder: Folder,
    orders: Sequence[Order],
    due: Callable[[Iterable[Order]], list[Order]],
    at_once: int,
    is_requested: bool = False,
) -> list[Failure]:
    """Write each page that can be made, and give the others. Each is made in another process, in case it crashes.

    `due` picks, from the dossiers that a page links to, those that have yet to be made.
    """
    running: dict[Future[Run], tuple[Order, Record]] = {}
    failures = []
    taken = _Parameters()

    def begin(order: Order) -> None:
        pool.start(len(running) + 1)
        record = _record(order, is_requested)
        run = pool.submit(order.notebook, _notebook(order), taken.given_to(order))
        running[run] = order, record

    def finish(run: Future[Run]) -> None:
        order, record = running.pop(run)
        try:
            _write(folder, order, record, run.result())
        except TrepsimError as error:
            failures.append(Failure(order, str(error)))
            return
        for linked in due(map(order.dossier, record.links)):
            begin(linked)

    with JupyterPool(at_once) as pool:
        pool.start(len(orders))  # which takes seconds, so the rest is done meanwhile
        taken.refuse_strays(orders)
        compile_once()
        for order in orders:
            begin(order)
        with tqdm(total=len(running), unit=" pages", leave=False, disable=None) as bar:
            while running:
                bar.set_postfix_str(", ".join(order.name for run, (order, _) in running.items() if run.running()))
                for run in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    finish(run)
                    bar.total = bar.n + 1 + len(running)
                    bar.update()
    return failures


def compile_once() -> None:
    """Any first compile happens here, with its notice in sight, and not in each notebook's Jupyter kernel."""
    trepsim.simulate("examples/starter", 1)


class _Parameters:
    """Which parameters each notebook takes."""

    def __init__(self) -> None:
        self.names: dict[Path, list[str]] = {Path(SANDBOX): ["rules", *EFFORT]}

    def taken_by(self, order: Order) -> list[str]:
        if order.notebook not in self.names:
            self.names[order.notebook] = notebooks.parameters(order.notebook, order.parameters)
        names = self.names[order.notebook]
        if order.changes and "settings" not in names:
            raise TrepsimError(f"{order.notebook}: {unknown('parameter', 'settings', names)}")
        return names

    def given_to(self, order: Order) -> dict[str, Any]:
        names = self.taken_by(order)
        return {name: value for name, value in order.parameters.items() if name in names}

    def refuse_strays(self, orders: Sequence[Order]) -> None:
        """papermill would only warn of a parameter that no notebook takes."""
        known = [name for order in orders for name in self.taken_by(order)]
        for order in orders:
            strays = order.given.keys() - {*known, *EFFORT}
            if strays:
                raise TrepsimError(f"{order.notebook}: {unknown('parameter', min(strays), known)}")


def _notebook(order: Order) -> Any:
    """An order's notebook. For a sandbox, that is one which prints the page."""
    from nbformat.v4 import new_notebook

    if order.kind != SANDBOX:
        return notebooks.read(order.notebook)
    parameters = notebooks.code("\n".join(f"{name} = None" for name in ("rules", *EFFORT)), "parameters")
    printing = notebooks.code(f"{WARM}.print_sandbox(rules, fights=fights, seed=seed, tolerance=tolerance)")
    return new_notebook(cells=[parameters, printing])  # type: ignore[no-untyped-call]


def _record(order: Order, is_requested: bool) -> Record:
    """Taken before the files are read, so that one which is saved meanwhile leaves the page out of date."""
    inputs = {from_project(path): digest_of(path) for path in (order.notebook, *order.rules.files)}
    return Record(order.name, order.recipe, inputs, is_requested=is_requested)


def _write(folder: Folder, order: Order, record: Record, run: Run) -> None:
    from trepsim.site.page import Page

    record.inputs = run.inputs | record.inputs
    if order.kind == SANDBOX:
        html = notebooks.printed(run.notebook.cells[-1])
        downloads = {}
    else:
        is_extra = bool(order.changes) and order.kind == "dossier"
        page = Page(run.notebook, order.kind, is_extra, order.name)
        record.links = page.dossiers()
        html = page.html()
        downloads = page.downloads()
    folder.write(record, {f"{order.name}.html": html.encode(), **downloads})
