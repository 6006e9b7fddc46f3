from .embedder import Embedder, ModelUnavailable
from .index import Index, Match, Relevance
from .models import DEFAULT_MODEL, open_embedder
from .progress import Progress
from .suggestions import Suggestion, suggest

__all__ = [
    "DEFAULT_MODEL",
    "Embedder",
    "Index",
    "Match",
    "ModelUnavailable",
    "Progress",
    "Relevance",
    "Suggestion",
    "open_embedder",
    "suggest",
]
