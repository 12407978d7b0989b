"""Where the built-in games, the notebooks and the other files that ship with the code are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries these inside the package. A checkout has them beside it.
ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
REFERENCE = ROOT / "docs" / "rules.md"
WORKFLOW = ROOT / ".github" / "workflows" / "pages.yml"


def built_ins() -> dict[str, Path]:
    """Each shipped rule file by the name that loads it, such as "trep" or "trep/variants/range"."""
    return {path.relative_to(DATA).with_suffix("").as_posix(): path for path in sorted(DATA.rglob("*.toml"))}
