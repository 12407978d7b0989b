"""A game's sandbox: the workbench in one page that needs no Python, with the kernel as WebAssembly."""
