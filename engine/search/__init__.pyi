from .clauses import request_parts as request_parts
from .embedder import (
    DEFAULT_MODEL as DEFAULT_MODEL,
    MULTILINGUAL_MODEL as MULTILINGUAL_MODEL,
    Embedder as Embedder,
    ModelUnavailable as ModelUnavailable,
    Progress as Progress,
)
from .index import Index as Index, Match as Match, Relevance as Relevance
from .learning import PastRequest as PastRequest, UsageHistory as UsageHistory
from .matching import Matching as Matching
from .models import ModelTraits as ModelTraits, measure_traits as measure_traits, open_embedder as open_embedder
from .suggestions import Suggestion as Suggestion, similar_pairs as similar_pairs, suggest as suggest
from .texts import what_it_does as what_it_does, what_it_needs as what_it_needs
from .words import is_foreign as is_foreign, stems as stems
