"""Finds the default model's files on disk, and fetches them the first time."""

import os
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ..files.cache import cache_folder
from .embedder import ModelUnavailable, Progress, first_line

Result = TypeVar("Result")

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"
MODEL_FILE = "onnx/model.onnx"

_FILES = (TOKENIZER_FILE, MODEL_FILE)
_ANSWER_SECONDS = 5


def downloaded_model() -> Path | None:
    """The folder with the model's files, if any. The hub's layout is read directly, as its client is slow to import."""
    for cache in _caches():
        with suppress(OSError):
            if all((_snapshot(cache) / name).is_file() for name in _FILES):
                return _snapshot(cache)
    return None


def download_model(progress: Progress, *, again: bool = False) -> Path:
    # Read when the client is imported. Its telemetry is one more request to wait for where there is no network.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

    def fetch(token: str | bool | None) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # A download retries for a long while. One question that is not repeated tells an offline user at once.
        url = hf_hub_url(REPOSITORY, MODEL_FILE, revision=REVISION)
        get_hf_file_metadata(url, token=token, timeout=_ANSWER_SECONDS)
        cache = _writable_cache()
        for name in _FILES:
            bar = _bar_class(f"Downloading {REPOSITORY}: {name}", progress)
            hf_hub_download(
                REPOSITORY, name, revision=REVISION, cache_dir=cache, force_download=again, tqdm_class=bar, token=token
            )
        return _snapshot(cache)

    try:
        return with_hub_token(fetch)
    except Exception as error:  # the hub's client passes on whatever its HTTP library of the day raises
        raise ModelUnavailable(f"the model {REPOSITORY} could not be downloaded: {first_line(error)}") from error


def with_hub_token(fetch: Callable[[str | bool | None], Result]) -> Result:
    """Calls `fetch` with the `token` that the hub's client should send. Left alone, it sends yours to any mirror.

    A mirror gets HF_TOKEN only if it refuses to serve without one, and never the token of a saved login.
    """
    from huggingface_hub import constants

    if urlsplit(constants.ENDPOINT)[:2] == ("https", "huggingface.co"):
        return fetch(None)
    try:
        return fetch(False)
    except Exception as error:
        token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else os.environ.get("HF_TOKEN", "").strip()
        if not token or not _asks_for_token(error):
            raise
        return fetch(token)


def _asks_for_token(error: BaseException | None) -> bool:
    if error is None:
        return False
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or _asks_for_token(error.__cause__)


def _caches() -> tuple[Path, Path]:
    """The hub's cache, which other tools share, and then our own."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    hub = os.path.expanduser(hub)  # noqa: PTH111 (Path's raises with no home)
    return Path(os.path.expandvars(hub)), cache_folder() / "models"


def _writable_cache() -> Path:
    for cache in _caches():
        with suppress(OSError):
            cache.mkdir(parents=True, exist_ok=True)
            if os.access(cache, os.W_OK):
                return cache
    raise OSError("no cache folder can be written; set SKILLLOG_CACHE_DIR to one that can")


def _snapshot(cache: Path) -> Path:
    return cache / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION


def _bar_class(task: str, progress: Progress) -> Any:
    """A tqdm class that forwards to `progress`, since the hub reports only to something of that shape."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(task, int(self.n), self.total)

    return Bar
