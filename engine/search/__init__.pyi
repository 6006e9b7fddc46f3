from .background import BackgroundIndex as BackgroundIndex
from .calibration import measure_traits as measure_traits
from .embedder import Embedder as Embedder, ModelUnavailable as ModelUnavailable
from .fit import ModelTraits as ModelTraits
from .index import Index as Index, Match as Match, Relevance as Relevance
from .language import is_foreign as is_foreign
from .matching import Matching as Matching
from .models import (
    DEFAULT_MODEL as DEFAULT_MODEL,
    MULTILINGUAL_MODEL as MULTILINGUAL_MODEL,
    open_embedder as open_embedder,
)
from .progress import Progress as Progress
from .request_parts import request_parts as request_parts
from .suggestions import Suggestion as Suggestion, suggest as suggest
from .usage_history import PastRequest as PastRequest, UsageHistory as UsageHistory
from .words import stems as stems
