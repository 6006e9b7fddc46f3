"""Joins a library's files, config, rules and log, and answers questions about the whole."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
