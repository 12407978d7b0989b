"""Inside a Jupyter kernel: import what pages need once, and give each page the same start."""

import json
import os
import sys
import warnings
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import pyplot

import trepsim
import trepsim.show
from trepsim.site.files_read import FilesRead


class Start:
    """Whatever a notebook may change, as it was before the first one."""

    def __init__(self) -> None:
        for name in getattr(trepsim.show, "__all__", ()):
            getattr(trepsim.show, name)
        trepsim.sweep("examples/starter", fights=1)
        pyplot.close(pyplot.figure())  # which switches inline plots on

        shell: Any = InteractiveShell.instance()
        self.shell = shell
        self.files_read = FilesRead()
        shell.events.register("pre_run_cell", lambda cell: self.files_read.note_named_files(cell.raw_cell))
        self.path = list(sys.path)
        self.environment = dict(os.environ)
        self.style = mpl.rcParams.copy()
        self.options = _pandas_options()
        formatters: dict[str, Any] = shell.display_formatter.formatters
        self.formats = [(formatter, dict(formatter.type_printers)) for formatter in formatters.values()]
        self.names = {module: dict(vars(module)) for name, module in sys.modules.items() if name.startswith("trepsim")}

    def restore(self) -> None:
        self.shell.reset()
        os.chdir(self.files_read.project)
        os.environ.clear()
        os.environ.update(self.environment)
        sys.path[:] = self.path

        for module, names in self.names.items():
            vars(module).update(names)
        for name, module in list(sys.modules.items()):  # those that may hold what they have read
            file = getattr(module, "__dict__", {}).get("__file__")
            if name.startswith("trepsim.games") or (file and self.files_read.is_designers(Path(file))):
                del sys.modules[name]
        vars(trepsim).pop("games", None)

        pyplot.close("all")
        with warnings.catch_warnings(action="ignore"):  # of settings that are on their way out
            mpl.rcParams.update(self.style)
            for name, value in _pandas_options().items():
                if value != self.options.get(name, value):
                    pd.set_option(name, self.options[name])
        for formatter, printers in self.formats:
            formatter.type_printers = dict(printers)
        self.files_read.forget()


def _pandas_options(group: Any = pd.options, prefix: str = "") -> dict[str, Any]:
    options: dict[str, Any] = {}
    with warnings.catch_warnings(action="ignore"):
        for name in dir(group):
            value = getattr(group, name)
            if isinstance(value, type(pd.options)):
                options |= _pandas_options(value, f"{prefix}{name}.")
            else:
                options[prefix + name] = deepcopy(value)
    return options


start = cache(Start)


def print_sandbox(rules: str, **effort: Any) -> None:
    from trepsim.site.sandbox_page import sandbox

    print(sandbox(trepsim.load(rules), **effort), end="")


def print_inputs() -> None:
    os.chdir(start().files_read.project)
    print(json.dumps(start().files_read.inputs()))
