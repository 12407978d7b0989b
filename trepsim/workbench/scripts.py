"""The front end's text. anywidget and a page that stands alone both need one module, so parts share their names."""

from importlib.resources import files

FOLDER = files(__package__)
SHARED = (
    *("elements", "edits", "words", "history", "sliders", "controls"),
    *("sections", "changes", "headline", "details", "workbench"),
)


def _joined(folder: str, *parts: str) -> str:
    return "\n".join((FOLDER / folder / f"{part}.js").read_text("utf-8") for part in parts)


LAB = _joined("front", *SHARED) + _joined("lab", "files", "search", "host")
SANDBOX = _joined("front", *SHARED) + _joined("sandbox", "requests", "sharing", "host")
WORKER = _joined("sandbox", "statistics", "difficulty", "tallies", "kernel", "worker")
STYLE = (FOLDER / "front" / "workbench.css").read_text("utf-8")
