"""Telling whether two copies of trepsim would give the same results."""

from functools import cache
from hashlib import sha256

from trepsim.shipped import PACKAGE

DECIDING = (
    "limits.py",
    *(
        f"{part}/**/*.py"
        for part in ("formulas", "rules", "compiler", "kernel", "engine", "estimates", "search", "questions")
    ),
)


@cache
def code_fingerprint() -> str:
    """A hash of the code that decides a result. It is the same on any system, whatever its line endings."""
    names = sorted(path.relative_to(PACKAGE).as_posix() for pattern in DECIDING for path in PACKAGE.glob(pattern))
    return sha256("".join((PACKAGE / name).read_text("utf-8") for name in names).encode()).hexdigest()[:16]
