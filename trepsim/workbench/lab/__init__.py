"""The workbench in JupyterLab, where Python fights the fights and any rule can be changed."""
