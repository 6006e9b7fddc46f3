"""Typed plans. The rules say what may be used and what it costs; a small generic search does the rest."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
