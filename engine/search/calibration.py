"""Learns the traits of any model from a few fixed texts, so that one floor of fit serves all models."""

from typing import NamedTuple

import numpy as np

from .embedder import Embedder, no_progress
from .vectors import Floats, embed_cached

# A skill's summary, a request that it serves, and that request in another language.
_PROBES = (
    ("pdf tables: Extract tables from PDF files.", "Get the figures out of this report.", "从这份报告中提取数据。"),
    ("weather: Look up the forecast for a city.", "Will it rain tomorrow?", "Wird es morgen regnen?"),
    ("code review: Find bugs in a pull request.", "Check my changes for mistakes.", "Проверь мои изменения на ошибки."),
    (
        "flights: Search and book plane tickets.",
        "I need to get to Rome on Friday.",
        "Necesito llegar a Roma el viernes.",
    ),
    ("charts: Plot data as a bar or line chart.", "Draw a graph of our sales.", "売上のグラフを描いて。"),
    ("recipes: Suggest meals from ingredients.", "What can I cook with eggs?", "Que puis-je cuisiner avec des œufs ?"),
    ("sql tuning: Speed up slow database queries.", "This join takes minutes.", "Questo join richiede minuti."),
    ("mail: Write and send email.", "Reply to my manager's message.", "Responda à mensagem do meu chefe."),
    ("stocks: Get share prices and market news.", "How are my investments doing?", "내 투자 성과는 어때?"),
    ("deploy: Release a service to Kubernetes.", "Ship this app to the cluster.", "把这个应用发布到集群。"),
)
# The default model's mean cosines between those requests and the other summaries, and their own.
_UNRELATED, _RELATED = 0.08, 0.362
# A translation is at least this alike, from 0 for an unrelated text to 1 for the same text, in a multilingual model.
_TRANSLATION_SIMILARITY = 0.6


class ModelTraits(NamedTuple):
    """`scale` and `shift` turn a model's cosine into the default model's. `multilingual` models match translations."""

    scale: float = 1.0
    shift: float = 0.0
    multilingual: bool = False


DEFAULT_TRAITS = ModelTraits()


def measure_traits(embedder: Embedder) -> ModelTraits:
    texts = [text for column in zip(*_PROBES, strict=True) for text in column]
    summaries, requests, translations = np.split(embed_cached(embedder, texts, "Trying the model", no_progress), 3)
    unrelated, related = _means(requests @ summaries.T)
    scale = (_RELATED - _UNRELATED) / max(related - unrelated, 1e-3)
    other, same = _means(requests @ translations.T)
    return ModelTraits(scale, _UNRELATED - scale * unrelated, same - other >= _TRANSLATION_SIMILARITY * (1 - other))


def _means(cosines: Floats) -> tuple[float, float]:
    """The means off the diagonal and on it."""
    own = np.eye(len(cosines), dtype=bool)
    return float(cosines[~own].mean()), float(cosines[own].mean())
