"""From usage to a cleaner library. The rules diagnose and decide; this supplies evidence and carries them out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
