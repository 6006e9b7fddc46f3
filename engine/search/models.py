"""Chooses the route by which a model is run."""

from .embedder import Embedder, Progress, no_progress

DEFAULT_MODEL = "all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"


def open_embedder(model: str | None = None, progress: Progress = no_progress) -> Embedder:
    """The default model, or any sentence-transformers model or folder. Raises `ModelUnavailable` with the reason."""
    if model is None or model == DEFAULT_MODEL:
        from .onnx_embedder import open_default

        return open_default(progress)
    from .transformers_embedder import TransformersEmbedder

    return TransformersEmbedder(model, progress)
