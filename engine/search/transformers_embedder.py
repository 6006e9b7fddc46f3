"""Any sentence-transformers model or folder, through the `models` extra."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..files.cache import content_key
from .download import with_hub_token
from .embedder import ModelUnavailable, Progress, encodable, first_line
from .vectors import Floats

_PROBE = "Extract the tables from a PDF, résumé 42, and plot them."


class TransformersEmbedder:
    def __init__(self, model: str, progress: Progress) -> None:
        if find_spec("sentence_transformers") is None:
            raise ModelUnavailable(f"the model {model} needs `pip install sentence-transformers`")
        if not model.strip():
            raise ModelUnavailable("the name of the model is empty")
        task = f"Loading {model}"
        progress(task, 0, None)
        try:
            from sentence_transformers import SentenceTransformer

            folder = Path(model).expanduser()
            source = str(folder.resolve()) if folder.is_dir() else model
            try:
                self._model = SentenceTransformer(source, trust_remote_code=False, local_files_only=True)
            except (OSError, ValueError):
                self._model = with_hub_token(
                    lambda token: SentenceTransformer(source, trust_remote_code=False, token=token)
                )
            # A name or a folder can come to hold other weights, and then one text's vector changes with them.
            self.key = f"st:{source}:{content_key(self.embed([_PROBE]).round(3).tobytes())}"
        except Exception as error:  # a model's loader can raise anything
            raise ModelUnavailable(f"the model {model} does not load: {first_line(error)}") from error
        progress(task, 1, 1)

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = self._model.encode(list(map(encodable, texts)), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)
