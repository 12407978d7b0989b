"""Running notebooks side by side with papermill, in Jupyter kernels that stay warm."""

import json
import logging
import os
import tempfile
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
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


class Kernel(KernelManager):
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

    def run(self, path: Path, parameters: Mapping[str, Any]) -> Run:
        import papermill
        from nbformat.v4 import new_code_cell

        notebook = notebooks.read(path)
        first, last = (new_code_cell(f"{WARM}.{call}") for call in ("start().restore()", "print_inputs()"))  # type: ignore[no-untyped-call]
        own, notebook.cells = notebook.cells, [first, *notebook.cells, last]
        options = {"kernel_name": "python3", "language": "python", "progress_bar": False, "start_timeout": 300}
        try:
            ran = papermill.execute_notebook(notebook, None, dict(parameters), km=self, **options)
        except papermill.PapermillExecutionError as error:
            number = next((n for n, cell in enumerate(own, 1) if cell.source == error.source), 0)
            where = "" if error.ename in OUR_ERRORS else f"{path}: cell {number} failed: {error.ename}: "
            raise TrepsimError(where + error.evalue) from None
        except RuntimeError:
            if self.is_alive():
                raise
            raise TrepsimError(f"{path}: its Jupyter kernel died. Did it run out of memory?") from None
        finally:
            while self.clients:
                self.clients.pop().stop_channels()
        _, *ran.cells, last = ran.cells
        printed = "".join(output.text for output in last.outputs if output.get("name") == "stdout")
        return Run(ran, json.loads(printed))


class Kernels:
    """Starts kernels as they are needed, up to a limit. Leaving the block ends them all, at once."""

    def __init__(self, most: int):
        self.most, self.threads = most, ThreadPoolExecutor(most)
        self.started: list[Kernel] = []
        self.idle: SimpleQueue[Kernel] = SimpleQueue()
        self.sockets = tempfile.TemporaryDirectory()

    def start(self, count: int) -> None:
        while len(self.started) < min(count, self.most):
            self.started.append(kernel := Kernel(Path(self.sockets.name, str(len(self.started)))))
            kernel.start_kernel(env=os.environ | {"TREPSIM_UNATTENDED": "1"}, extra_arguments=OPTIONS)
            self.idle.put(kernel)

    def submit(self, path: Path, parameters: Mapping[str, Any]) -> Future[Run]:
        def run() -> Run:
            kernel = self.idle.get()
            try:
                return kernel.run(path, parameters)
            finally:
                self.idle.put(kernel)

        return self.threads.submit(run)

    def __enter__(self) -> "Kernels":
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        for kernel in self.started:
            if kernel.has_kernel:
                kernel.shutdown_kernel(now=True)
        self.sockets.cleanup()
