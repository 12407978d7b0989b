"""Running notebooks side by side with papermill, in Jupyter kernels that stay warm."""

import json
import logging
import os
import tempfile
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from typing import Any, NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from trepsim.errors import TrepsimError
from trepsim.site import notebooks

OUR_ERRORS = ("TrepsimError", "RuleError", "TooMuchWork")
WARM = "__import__('importlib').import_module('trepsim.site.warm')"
OPTIONS = ["--HistoryManager.enabled=False", "--log-level=ERROR", f"--IPKernelApp.code_to_run={WARM};"]
# papermill and nbclient would log what we go on to raise.
logging.getLogger("papermill").addHandler(logging.NullHandler())


class Run(NamedTuple):
    notebook: Any  # with its outputs
    inputs: dict[str, str | None]  # each file that it read, with its digest


class JupyterKernel(KernelManager):
    """This very Python, whatever kernels the user has installed."""

    def __init__(self, sockets: Path):
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            kernel_name="python3",
            client_class="jupyter_client.asynchronous.AsyncKernelClient",  # the other never hears that a kernel died
            **({} if os.name == "nt" else {"transport": "ipc", "ip": str(sockets)}),  # which can't clash, as ports do
        )
        self.clients: list[Any] = []

    def client(self, **options: Any) -> Any:
        self.clients.append(super().client(**options))
        return self.clients[-1]

    def run(self, path: Path, notebook: Any, parameters: Mapping[str, Any]) -> Run:
        """Run a notebook between two cells of ours: one gives it a fresh start, and one asks what it read."""
        import papermill

        own_cells = notebook.cells
        notebook.cells = [notebooks.code(f"{WARM}.start().restore()"), *own_cells]
        notebook.cells.append(notebooks.code(f"{WARM}.print_inputs()"))
        options = {"kernel_name": "python3", "language": "python", "progress_bar": False, "start_timeout": 300}
        try:
            ran = papermill.execute_notebook(notebook, None, dict(parameters), km=self, **options)
        except papermill.PapermillExecutionError as error:
            if error.ename in OUR_ERRORS:
                raise TrepsimError(error.evalue) from None
            number = next((n for n, cell in enumerate(own_cells, 1) if cell.source == error.source), 0)
            raise TrepsimError(f"{path}: cell {number} failed: {error.ename}: {error.evalue}") from None
        except RuntimeError:
            if self.is_alive():
                raise
            raise TrepsimError(f"{path}: its Jupyter kernel died. Did it run out of memory?") from None
        finally:
            while self.clients:
                self.clients.pop().stop_channels()
        inputs = json.loads(notebooks.printed(ran.cells[-1]))
        ran.cells = ran.cells[1:-1]
        return Run(ran, inputs)


class JupyterPool:
    """Starts kernels as they are needed, up to a limit. Leaving the block ends them all, at once."""

    def __init__(self, most: int):
        self.most = most
        self.threads = ThreadPoolExecutor(most)
        self.started: list[JupyterKernel] = []
        self.idle: SimpleQueue[JupyterKernel] = SimpleQueue()
        self.sockets = tempfile.TemporaryDirectory()
        self.is_closed = False
        self.starting = Lock()  # so that none starts while the others are being ended

    def start(self, count: int) -> None:
        while len(self.started) < min(count, self.most):
            self._start_one()

    def _start_one(self) -> None:
        with self.starting:
            if self.is_closed:
                return
            kernel = JupyterKernel(Path(self.sockets.name, str(len(self.started))))
            self.started.append(kernel)
            kernel.start_kernel(env=os.environ | {"TREPSIM_UNATTENDED": "1"}, extra_arguments=OPTIONS)
            self.idle.put(kernel)

    def submit(self, path: Path, notebook: Any, parameters: Mapping[str, Any]) -> Future[Run]:
        def run() -> Run:
            kernel = self.idle.get()
            try:
                return kernel.run(path, notebook, parameters)
            finally:
                if kernel.is_alive():
                    self.idle.put(kernel)
                else:
                    self._start_one()

        return self.threads.submit(run)

    def __enter__(self) -> "JupyterPool":
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        with self.starting:
            self.is_closed = True
        for kernel in self.started:
            if kernel.has_kernel:
                kernel.shutdown_kernel(now=True)
        self.sockets.cleanup()
