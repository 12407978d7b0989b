"""The workbench in one page that needs no Python, with the kernel as WebAssembly."""
