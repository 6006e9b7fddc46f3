"""The embedding models: the default one on onnxruntime, which starts far sooner than torch, and any other.

Another model's traits are learnt from a few fixed texts, so that one floor of fit serves all models.
"""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.cache import content_key
from .download import MODEL_FILE, REPOSITORY, REVISION, TOKENIZER_FILE, download_model, downloaded_model, with_hub_token
from .embedder import DEFAULT_MODEL, Embedder, ModelUnavailable, Progress, first_line, no_progress
from .vectors import Floats, embed_cached

# What sentence-transformers sets for this model. The tokenizer's file says 128, and pads.
_MAX_TOKENS = 256
# Far more than those tokens can cover; it only spares the tokenizer a huge text.
_MAX_CHARACTERS = 20_000
_BATCH = 16
_PROBE = "Extract the tables from a PDF, résumé 42, and plot them."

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


def open_embedder(model: str | None = None, progress: Progress = no_progress) -> Embedder:
    """The default model, or any sentence-transformers model or folder. Raises `ModelUnavailable` with the reason."""
    if model not in (None, DEFAULT_MODEL):
        return TransformersEmbedder(str(model), progress)
    # Read when onnxruntime is imported: a search must not reach the network.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError as error:
        raise ModelUnavailable(f"the default model cannot run here: {first_line(error)}") from error
    if not (folder := downloaded_model()):
        return OnnxEmbedder(download_model(progress))
    try:
        return OnnxEmbedder(folder)
    except ModelUnavailable as damaged:
        try:
            return OnnxEmbedder(download_model(progress, again=True))
        except ModelUnavailable as error:
            raise ModelUnavailable(f"{damaged}; {error}") from error


class OnnxEmbedder:
    key = f"onnx:{REPOSITORY}@{REVISION}"

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Spinning threads would take the processor from the rest of a query, and from an idle server's neighbours.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(folder / MODEL_FILE, options, ["CPUExecutionProvider"])
            self._tokenizer = _load_tokenizer(folder / TOKENIZER_FILE)
        except Exception as error:  # both libraries raise classes that derive from Exception alone
            raise ModelUnavailable(f"the model in {folder} does not load: {first_line(error)}") from error

    def embed(self, texts: Sequence[str]) -> Floats:
        tokens = [self._tokenizer.encode(_encodable(text[:_MAX_CHARACTERS])).ids for text in texts]
        # Texts of like length share a batch, so that little is spent on padding.
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
        vectors = np.concatenate([self._pool([tokens[row] for row in batch]) for batch in batches])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors[np.argsort(order)]

    def _pool(self, batch: Sequence[Sequence[int]]) -> Floats:
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        (states,) = self._session.run(["last_hidden_state"], inputs)
        # The sum has the direction of the mean.
        sums: Floats = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return sums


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
        vectors = self._model.encode(list(map(_encodable, texts)), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)


def _encodable(text: str) -> str:
    """Replaces lone surrogates, which a JSON request or a command line can hold and tokenizers refuse."""
    return text.encode("utf-8", "replace").decode()


def _load_tokenizer(file: Path) -> Any:
    """Loads the tokenizer by either interface: 1.0 changed it, and sentence-transformers may pin an older one."""
    import tokenizers

    package: Any = tokenizers
    tokenizer = package.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, package.Truncation(_MAX_TOKENS)
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer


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
