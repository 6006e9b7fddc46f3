"""Gets one chat completion from an OpenAI-compatible server. Its client waits out rate limits and time-outs."""

import json
import math
import os
import re
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import urljoin, urlsplit

from skilllog.dsl import BadInput

if TYPE_CHECKING:
    from openai import OpenAI


_MIN_DEADLINE_SECONDS = 600.0
# OpenAI has deprecated the first, but many other servers ignore the second and would then write without limit.
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
# These refusals are of one question. Were they to stop a run, no later run would get past that question either.
_QUESTION_REFUSED = re.compile(
    r"context[ _](?:length|size|window)|content[ _](?:filter|policy|management policy)|reduce the length"
    r"|(?:prompt|input|request|message)s?[ _](?:is |was )?too[ _](?:long|large)|maximum (?:prompt|input|model) length"
    r"|(?:input|prompt) token count|model token limit|string_above_max_length|`inputs` (?:tokens|must have less)",
    re.IGNORECASE,
)
# Values of `finish_reason`. Servers have many words for a normal end, so it is the others that are listed.
_CUT_OFF = ("length", "model_length", "max_tokens", "error", "abort", "insufficient_system_resource")
_FILTERED = ("content_filter", "refusal")
_QUOTED_ERROR_CHARACTERS = 300


_OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_PORTS = {"http": 80, "https": 443}

_Origin = tuple[str, str, int | None]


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


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Reply(NamedTuple):
    """The model's `text`, which is empty where it wrote none, and the `finish_reason` if it was cut off."""

    text: str
    cut_off: str | None


class Chat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._options: tuple[str, ...] = ("response_format", "temperature", _TOKEN_LIMITS[is_openai(endpoint.url)])
        self._client = self._open()

    def complete(self, messages: Sequence[Message], schema: Mapping[str, object] | None) -> Reply:
        """Asks within the deadline. The client's time-out is for each read, so a slow trickle would never reach it."""
        endpoint = self._endpoint
        seconds = endpoint.deadline or max(_MIN_DEADLINE_SECONDS, endpoint.timeout * (endpoint.retries + 1))
        client, outcome = self._client, Future[Reply]()

        def ask() -> None:
            try:
                outcome.set_result(self._ask(client, messages, schema))
            except BaseException as fault:
                outcome.set_exception(fault)

        thread = threading.Thread(target=ask, daemon=True)
        thread.start()
        thread.join(min(seconds, threading.TIMEOUT_MAX))
        if not outcome.done():
            self._client = self._open()
            client.close()  # which ends the request, and keeps it from being sent again
            raise self._error(f"did not finish its answer within {seconds:g} seconds")
        return outcome.result()

    def _open(self) -> "OpenAI":
        return open_client(self._endpoint.url, self._endpoint.key, self._endpoint.timeout, self._endpoint.retries)

    def _ask(self, client: "OpenAI", messages: Sequence[Message], schema: Mapping[str, object] | None) -> Reply:
        import openai

        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        values = {
            "response_format": shape if schema else {"type": "json_object"},
            "temperature": 0,
            **dict.fromkeys(_TOKEN_LIMITS, self._endpoint.max_tokens),
        }
        options, tried = self._options, set(self._options)
        while True:
            request: dict[str, Any] = {name: values[name] for name in options}
            request |= {"model": self._endpoint.model, "messages": [message._asdict() for message in messages]}
            try:
                response = client.chat.completions.with_raw_response.create(**request)
            except openai.APITimeoutError as error:
                raise self._error(f"did not answer within {self._endpoint.timeout:g} seconds") from error
            except openai.APIConnectionError as error:
                raise self._error(f"cannot be reached: {error.__cause__ or error}") from error
            except openai.APIStatusError as error:
                status, said = error.status_code, str(error.body or error.message)
                if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _QUESTION_REFUSED.search(said):
                    raise BadReply(str(self._error(f"refused the request: {said}"))) from error
                if not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
                    raise self._error(_failure(status, said)) from error
                if not options:
                    raise self._error(f"refused the request: {said}") from error
                options = _options_after(said, options, tried)
                tried.update(options)
            else:
                self._options = options
                return self._reply(response.text)

    def _reply(self, body: str) -> Reply:
        try:
            choice = json.loads(body)["choices"][0]
            reason = str(choice.get("finish_reason")).lower()
            message = {} if reason in _FILTERED else choice["message"]
            content, refusal = message.get("content"), message.get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._error("did not answer with a chat completion; its URL usually ends in /v1") from error
        if refusal or reason in _FILTERED:
            raise BadReply(str(self._error(f"withheld its answer: {refusal or reason}")))
        return Reply(content if isinstance(content, str) else "", reason if reason in _CUT_OFF else None)

    def _error(self, what: str) -> EndpointError:
        if self._endpoint.key:
            what = what.replace(self._endpoint.key, "***")
        host = urlsplit(self._endpoint.url).netloc.rpartition("@")[2]
        return EndpointError(f"the endpoint at {host} {' '.join(what.split())[:_QUOTED_ERROR_CHARACTERS]}")


def _failure(status: int, said: str) -> str:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return f"keeps limiting the rate of requests: {said}"
    if status < HTTPStatus.BAD_REQUEST:
        return f"redirects to another server (status {status}); if you trust that one, give its URL"
    return f"answered with status {status}: {said}"


def _options_after(refusal: str, options: tuple[str, ...], tried: set[str]) -> tuple[str, ...]:
    """The options to try next, since servers differ in which they take. The one that a refusal names goes first."""
    refused = next((name for name in options if name in refusal), "response_format")
    if refused not in options:
        return ()
    untried = [name for name in _TOKEN_LIMITS if refused in _TOKEN_LIMITS and name not in tried]
    return (*(name for name in options if name != refused), *untried)


def open_client(url: str, key: str | None, timeout: float, retries: int) -> "OpenAI":
    """Sets up OpenAI's client so that credentials and text reach only the server that they are meant for."""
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
