"""How the kernel's functions are compiled, and cached on disk."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from numba import njit, types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from trepsim import limits
from trepsim.compiler import program
from trepsim.kernel.background import in_background

Function = TypeVar("Function", bound=Callable[..., Any])

SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(program.__file__), Path(limits.__file__)]
FINGERPRINT = sha256(b"".join(source.read_bytes() for source in SOURCES)).hexdigest()[:12]
# The kernel allocates nothing, so it can do without numba's reference counts.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
ONCE = "This happens once, and takes a little while."
EACH_TIME = "To have this happen only once, set NUMBA_CACHE_DIR to a folder that you can write to."


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache, but it doesn't first import every function that numba can compile, and scipy too.

    That is half of a short command's time, and the kernel calls none of them.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only costs the next run its time
            super().save_overload(signature, compiled)


class _OnlyForInlining(JITCodeLibrary):  # type: ignore[misc]
    """Numba would optimise each helper and make machine code of it, though only its callers' code is ever run."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _Helper(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: None, *others: Any):
        super().__init__(typing, target, _OnlyForInlining(target.codegen(), "helper"), *others)


def jitted(function: Function) -> Function:
    """For a function that only the kernel calls."""
    compiled: Function = njit(function, forceinline=True, no_cpython_wrapper=True, pipeline_class=_Helper, **OPTIONS)
    return compiled


def entry(function: Callable[..., Any], inline: bool = False) -> Any:
    """For a function that Python calls, or whose code it reads.

    Numba's cache misses edits to other files. It does go by the function's name, so all of them go in that.
    """
    function.__qualname__ += f"_{FINGERPRINT}"
    compiled = njit(nogil=True, forceinline=inline, **OPTIONS)(function)
    with suppress(RuntimeError):  # there is no folder that numba can write to
        compiled._cache = _QuickCache(function)
    return compiled


def record_type(record: tuple[Any, ...]) -> Any:
    """Numba's type for a kind of named tuple, from one that holds the type of each field."""
    return types.BaseTuple.from_types(record, type(record))


class _FirstRun(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation only when its cache has nothing."""

    def __init__(self, what: str):
        self.what = what
        self.has_said = False
        self.is_kept = False  # whether what is compiled goes into the cache

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"]
        if not self.has_said and function.py_func.__module__.startswith(__package__):
            self.has_said = True
            self.is_kept = isinstance(function._cache, _QuickCache)
            print(f"trepsim: compiling {self.what}. {ONCE if self.is_kept else EACH_TIME}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


@cache
def prepare(what: str, compile_for: Callable[[int], None], bits: int) -> None:
    """Load code for one width of column. If it is compiled to be kept, compile all, so that no tweak ever waits."""

    def load() -> None:
        first_run = _FirstRun(what)
        with event.install_listener("numba:compile", first_run):
            compile_for(bits)
            if first_run.is_kept:
                for width in program.LARGEST:
                    compile_for(width)

    in_background(load).result()
