"""Answers small questions from the rows outward, at a cost that does not grow with the rest of the facts."""

from .assumed import Assumed, Change, Changes, IndexedFacts
from .consequences import consequences
from .lookup import Lookup
from .solver import TooMuchWork

__all__ = ["Assumed", "Change", "Changes", "IndexedFacts", "Lookup", "TooMuchWork", "consequences"]
