"""Sets up OpenAI's client so that credentials and text reach only the server that they are meant for."""

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_PORTS = {"http": 80, "https": 443}

_Origin = tuple[str, str, int | None]


def open_client(url: str, key: str | None, timeout: float, retries: int) -> "OpenAI":
    import openai

    client = openai.OpenAI(
        base_url=url,
        api_key=key or "none",  # or it would take OPENAI_API_KEY
        timeout=timeout,
        max_retries=retries,
        http_client=openai.DefaultHttpxClient(event_hooks={"response": [_stop_redirect_elsewhere]}),
    )
    # The client takes these from the environment whatever its URL is, and has no option against it.
    is_meant = _origin(url) == _origin(os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL)
    headers = client._custom_headers.items() if is_meant else ()
    client._custom_headers = {name: value for name, value in headers if not key or name.lower() != "authorization"}
    if not is_meant and not is_openai(url):
        client.organization = client.project = None
    return client


def is_openai(url: str) -> bool:
    """Whether a URL is OpenAI's own, or that of one of its regions."""
    scheme, host, _ = _origin(url)
    return scheme == "https" and f".{host}".endswith(".api.openai.com")


def _stop_redirect_elsewhere(response: Any) -> None:
    """Leaves a redirect only where it stays on the server, or moves it from http to https."""
    if response.has_redirect_location:
        url = str(response.request.url)
        here = _origin(url)
        allowed = [here, ("https", here[1], 443)] if here[2] == _DEFAULT_PORTS["http"] else [here]
        if _origin(response.headers["Location"], url) not in allowed:
            del response.headers["Location"]


def _origin(url: str, base: str = "") -> _Origin:
    try:
        parts = urlsplit(urljoin(base, url))
        return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return "", "", None
