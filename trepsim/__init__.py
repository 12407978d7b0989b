"""Monte Carlo balance research for tabletop RPG designers."""

import lazy_loader

__version__ = "0.3.0"

# The names in __init__.pyi, each imported when first used, so that `trepsim --help` never waits for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
