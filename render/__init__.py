"""Results as lines of styled text. Nothing here imports Textual, so the commands use it too."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
