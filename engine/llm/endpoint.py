"""Names an OpenAI-compatible server, and sees that credentials and text reach no other."""

import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from skilllog.dsl import BadInput

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_PORTS = {"http": 80, "https": 443}


class BadReply(BadInput):
    """The model gave no usable answer to one question. It may well answer others."""


class EndpointError(BadInput):
    """The server cannot be reached or refuses to serve, so there is no use in asking it more."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model's server, from flags or the environment. A library's files must never choose where text or keys go."""

    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    timeout: float = 120.0
    retries: int = 4
    max_tokens: int = 2048
    # Seconds for one reply, with all its retries. By default 600, or every try's `timeout` if that is more.
    deadline: float | None = None

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and self.url.isprintable()
        except ValueError:
            usable = False
        if not usable:
            raise EndpointError("the endpoint must be an http or https URL, such as http://localhost:8080/v1")
        if not self.model.strip():
            raise EndpointError("the endpoint needs the name of a model")
        if not (0 < self.timeout < math.inf and self.retries >= 0 and self.max_tokens > 0):
            raise EndpointError("the endpoint needs a time-out and a token limit above 0, and retries of 0 or more")
        if self.deadline is not None and not self.deadline > 0:
            raise EndpointError("the endpoint needs a deadline above 0")
        if self.key and not (self.key.isascii() and self.key.isprintable() and self.key == self.key.strip()):
            raise EndpointError("the key has a space at one end, a line break or a character that is not ASCII")


def open_client(endpoint: Endpoint) -> "OpenAI":
    """OpenAI's client, which waits out rate limits and time-outs."""
    import openai

    url, key = endpoint.url, endpoint.key
    client = openai.OpenAI(
        base_url=url,
        api_key=key or "none",  # or it would take OPENAI_API_KEY
        timeout=endpoint.timeout,
        max_retries=endpoint.retries,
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


def _origin(url: str, base: str = "") -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(urljoin(base, url))
        return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return "", "", None
