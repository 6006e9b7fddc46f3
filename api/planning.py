"""Plans that can run."""

from .base import LibraryBase

__all__ = ["Planning"]


class Planning(LibraryBase):
    pass
