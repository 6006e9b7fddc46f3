"""Answers what a change to a library would do, and makes it without touching any other byte."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
