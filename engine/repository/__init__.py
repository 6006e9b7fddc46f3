"""Reads folders of skills into a model, and resolves the names by which skills refer to each other."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
