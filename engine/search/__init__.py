"""Finds skills by words and by meaning, and suggests edges between them. Importing it loads no heavy library."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
