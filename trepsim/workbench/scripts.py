"""The front end's text. anywidget and a page that stands alone both need one module, so parts share their names."""

from importlib.resources import files

FOLDER = files(__package__)
SHARED = (
    *("elements", "edits", "words", "history", "sliders", "controls"),
    *("sections", "changes", "headline", "details", "workbench"),
)


def joined(folder: str, *parts: str) -> str:
    return "\n".join((FOLDER / folder / f"{part}.js").read_text("utf-8") for part in parts)


def front_end(host: str, *parts: str) -> str:
    """What both hosts share, and then one host's own parts."""
    return joined("front", *SHARED) + joined(host, *parts)


def style() -> str:
    return (FOLDER / "front" / "workbench.css").read_text("utf-8")
