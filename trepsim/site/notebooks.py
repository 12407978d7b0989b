"""Running notebooks with papermill, one after another in one kernel."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from trepsim.errors import TrepsimError, unknown
from trepsim.shipped import NOTEBOOKS

OUR_ERRORS = ("TrepsimError", "RuleError", "TooMuchWork")
KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--log-level=ERROR",
    "--IPKernelApp.code_to_run=__import__('trepsim.show.base');",  # most of what any report will import
]


def find(name: str) -> Path:
    """A notebook by its path, or by its name: in the project's notebooks/, or else among ours."""
    known = {path.stem: path for folder in (NOTEBOOKS, Path("notebooks")) for path in sorted(folder.glob("*.ipynb"))}
    if name not in known and not (name.endswith(".ipynb") and Path(name).is_file()):
        raise TrepsimError(unknown("notebook", name, known))
    return known.get(name, Path(name))


def parameters(notebook: Path) -> list[str]:
    import papermill  # which takes seconds, so it waits until the kernel is starting too

    try:
        return list(papermill.inspect_notebook(str(notebook)))
    except Exception as error:  # nbformat lets through whatever a broken file makes it raise
        raise TrepsimError(f"{notebook}: this can't be read as a notebook: {error!s:.200}") from None


class Kernel(KernelManager):
    """This very Python, whatever kernels the user has installed. Starting one takes seconds, so it is shared."""

    def __init__(self, folder: str):
        # Sockets in a folder can't clash over ports when make runs several reports at once.
        transport = {} if os.name == "nt" else {"transport": "ipc", "ip": f"{folder}/kernel"}
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), kernel_name="python3", **transport)
        self.clients: list[Any] = []

    def client(self, **options: Any) -> Any:
        self.clients.append(super().client(**options))
        return self.clients[-1]

    def run(self, notebook: Path, given: Mapping[str, Any], show_progress: bool) -> Any:
        """The notebook with its outputs."""
        import papermill

        bar = show_progress and sys.stderr.isatty() and {"desc": notebook.stem, "leave": False}
        try:
            return papermill.execute_notebook(
                str(notebook), None, dict(given), kernel_name="python3", progress_bar=bar, km=self
            )
        except papermill.PapermillExecutionError as error:
            where = "" if error.ename in OUR_ERRORS else f"{notebook}: cell {error.exec_count} failed: {error.ename}: "
            raise TrepsimError(where + error.evalue) from None
        finally:
            while self.clients:
                self.clients.pop().stop_channels()


@contextmanager
def kernel() -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory() as folder:
        manager = Kernel(folder)
        try:
            manager.start_kernel(env=os.environ | {"TREPSIM_UNATTENDED": "1"}, extra_arguments=KERNEL_OPTIONS)
            yield manager
        finally:
            if manager.has_kernel:
                manager.shutdown_kernel(now=True)
