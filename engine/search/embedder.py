"""What search needs of an embedding model, and how its slow work tells the caller where it stands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from skilllog.dsl import BadInput

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


DEFAULT_MODEL = "all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"

# The task, how much of it is done, and how much there is in all, if that is known.
Progress = Callable[[str, int, int | None], None]


class ModelUnavailable(BadInput):
    """The embedding model cannot be had. Search can go on without it, by words alone."""


class Embedder(Protocol):
    @property
    def key(self) -> str:
        """The model's cache key, which differs whenever its vectors would."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of length 1 for each text. There is at least one text."""


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]


def no_progress(task: str, done: int, total: int | None) -> None:
    """Ignores progress: the default, for callers that show nothing."""
