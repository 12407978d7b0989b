"""How the kernel's functions are compiled, and cached on disk."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

from trepsim import limits
from trepsim.compiler import program

Function = TypeVar("Function", bound=Callable[..., Any])

SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(program.__file__), Path(limits.__file__)]
FINGERPRINT = sha256(b"".join(source.read_bytes() for source in SOURCES)).hexdigest()[:12]
# The kernel allocates nothing, so it can do without numba's reference counts.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def jitted(function: Function) -> Function:
    """For a function that only the kernel calls."""
    compiled: Function = njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function)
    return compiled


def entry(function: Callable[..., Any]) -> Any:
    """For a function that Python calls.

    Numba's cache misses edits to other files. It does go by the function's name, so all of them go in that.
    """
    function.__qualname__ += f"_{FINGERPRINT}"
    return njit(cache=True, nogil=True, **OPTIONS)(function)
