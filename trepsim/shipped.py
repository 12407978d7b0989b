"""Where the built-in games, the notebooks and the other files that ship with the code are."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries these inside the package. A checkout has them beside it.
ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
REFERENCE = ROOT / "docs" / "rules.md"
MANUAL = [REFERENCE, *(REFERENCE.with_stem(topic) for topic in ("formulas", "fight", "recipes"))]
WORKFLOW = ROOT / ".github" / "workflows" / "pages.yml"


def built_ins() -> dict[str, Path]:
    """Each shipped rule file by the name that loads it, such as "trep" or "trep/variants/range"."""
    return {path.relative_to(DATA).with_suffix("").as_posix(): path for path in sorted(DATA.rglob("*.toml"))}


def manual() -> str:
    """The pages about rule files as one, for a project to keep. Links between them become links within it."""
    pages = {path.name: path.read_text("utf-8") for path in MANUAL}

    def within(link: re.Match[str]) -> str:
        page, section = link.groups()
        title = pages[page].partition("\n")[0].removeprefix("# ")
        return f"]({section or '#' + title.lower().replace(' ', '-')})"

    return re.sub(r"\]\((\w+\.md)(#.*?)?\)", within, "\n".join(pages.values()))
