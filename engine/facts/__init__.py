"""Supplies each input relation of the packs, from the repository, the graph and the log."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
