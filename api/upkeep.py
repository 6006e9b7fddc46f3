"""Health and maintenance."""

from .base import LibraryBase

__all__ = ["Upkeep"]


class Upkeep(LibraryBase):
    pass
