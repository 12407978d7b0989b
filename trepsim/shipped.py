"""Where the built-in games and the notebooks are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package. A checkout has them beside it.
ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
