"""What a change to a library would do, and making it."""

from .base import LibraryBase

__all__ = ["Refactoring"]


class Refactoring(LibraryBase):
    pass
