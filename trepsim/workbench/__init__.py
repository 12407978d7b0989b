"""The workbench: one form and one front end, with two hosts. `lab/` is for JupyterLab, and `sandbox/` for a page."""
