"""A designer's project: starting one, upgrading it, and opening it in JupyterLab."""
