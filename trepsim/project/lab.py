"""Opening a project in JupyterLab."""

import os
from pathlib import Path

from trepsim.errors import TrepsimError
from trepsim.site.making import compile_once

START = "notebooks/start.ipynb"


def lab(*options: str) -> None:
    """Serve the working folder in JupyterLab, open at the workbench, until Ctrl-C. `options` are JupyterLab's."""
    if not Path(START).is_file():
        raise TrepsimError(f"there is no {START} here. Go to your project, or start one with `trepsim init`")
    compile_once()
    from jupyterlab.labapp import LabApp

    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{START}", *as_root, *options])
