"""Where the built-in games and the notebooks are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package. A checkout has them beside it.
ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"


def built_ins() -> dict[str, Path]:
    """Each shipped rule file by the name that loads it, such as "trep" or "trep/variants/range"."""
    return {path.relative_to(DATA).with_suffix("").as_posix(): path for path in sorted(DATA.rglob("*.toml"))}
