"""Changes to the graph: entries, the gate that judges them, and merging of logs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
