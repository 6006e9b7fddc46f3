from .embedder import Embedder as Embedder, ModelUnavailable as ModelUnavailable
from .index import Index as Index, Match as Match, Relevance as Relevance
from .models import DEFAULT_MODEL as DEFAULT_MODEL, open_embedder as open_embedder
from .progress import Progress as Progress
from .suggestions import Suggestion as Suggestion, suggest as suggest
from .words import stems as stems
