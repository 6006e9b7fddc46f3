"""The default model on onnxruntime, which starts far sooner than torch and gives the same vectors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .download import MODEL_FILE, REPOSITORY, REVISION, TOKENIZER_FILE, download_model, downloaded_model
from .embedder import ModelUnavailable, Progress, encodable, first_line
from .vectors import Floats

# What sentence-transformers sets for this model. The tokenizer's file says 128, and pads.
_MAX_TOKENS = 256
# Far more than those tokens can cover; it only spares the tokenizer a huge text.
_MAX_CHARACTERS = 20_000
_BATCH = 16


class OnnxEmbedder:
    key = f"onnx:{REPOSITORY}@{REVISION}"

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Spinning threads would take the processor from the rest of a query, and from an idle server's neighbours.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(folder / MODEL_FILE, options, ["CPUExecutionProvider"])
        self._tokenizer = _load_tokenizer(folder / TOKENIZER_FILE)

    def embed(self, texts: Sequence[str]) -> Floats:
        tokens = [self._tokenizer.encode(encodable(text[:_MAX_CHARACTERS])).ids for text in texts]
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


def open_default(progress: Progress) -> OnnxEmbedder:
    # Read when onnxruntime is imported: a search must not reach the network.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError as error:
        raise ModelUnavailable(f"the default model cannot run here: {first_line(error)}") from error
    folder = downloaded_model()
    if folder is None:
        return _load(download_model(progress))
    try:
        return _load(folder)
    except ModelUnavailable as damaged:
        try:
            return _load(download_model(progress, again=True))
        except ModelUnavailable as error:
            raise ModelUnavailable(f"{damaged}; {error}") from error


def _load(folder: Path) -> OnnxEmbedder:
    try:
        return OnnxEmbedder(folder)
    except Exception as error:  # both libraries raise classes that derive from Exception alone
        raise ModelUnavailable(f"the model in {folder} does not load: {first_line(error)}") from error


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
