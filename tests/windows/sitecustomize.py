"""With this folder on PYTHONPATH, every Python process takes the branches that it would take on Windows.

The system can't be changed for the standard library, which would then call what only Windows has. So each module
of trepsim, llvmlite and numba's cache gets an `os` of its own, which is called "nt" and can't fork.
"""

import builtins
import os
import types

IMITATING = ("trepsim", "llvmlite.binding.targets", "numba.core.caching")
MISSING = ("fork", "register_at_fork", "sched_getaffinity", "getuid", "killpg")

windows = types.ModuleType("os")
vars(windows).update({name: value for name, value in vars(os).items() if name not in MISSING}, name="nt")
real_import = builtins.__import__


def imitating_import(name, globals=None, *others, **options):
    importer = getattr((globals or {}).get("__spec__"), "name", "")
    if name == "os" and importer.startswith(IMITATING):
        return windows
    return real_import(name, globals, *others, **options)


builtins.__import__ = imitating_import
