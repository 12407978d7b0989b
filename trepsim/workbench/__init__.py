"""The workbench: one front end, in `front/`. lab.py hosts it in JupyterLab, and `sandbox/` in a published page."""

from importlib.resources import files

FRONT = files(__name__) / "front"
# anywidget and a page that stands alone both need one module, so its parts are joined and share their names.
PARTS = ("elements", "history", "controls", "readout", "tools", "workbench")
SCRIPT = "\n".join((FRONT / f"{part}.js").read_text("utf-8") for part in PARTS)
STYLE = (FRONT / "workbench.css").read_text("utf-8")
