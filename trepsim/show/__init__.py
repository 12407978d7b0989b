"""What designers see. The public names, in __init__.pyi, are the pieces that notebooks share: see docs/notebooks.md."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
