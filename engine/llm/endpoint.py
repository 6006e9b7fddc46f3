"""Gets one chat completion from an OpenAI-compatible server. Its client waits out rate limits and time-outs."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from skilllog.dsl import BadInput

from .replies import BadReply

# Servers differ in which of these they take, so a refused request is sent again with fewer of them.
_OPTIONS = (("response_format", "temperature", "max_tokens"), ("temperature", "max_tokens"), ())
# These refusals are of one question. Were they to stop a run, no later run would get past that question either.
_QUESTION_REFUSED = re.compile(r"context[ _](?:length|size|window)|content[ _](?:filter|policy)", re.IGNORECASE)
_QUOTED_ERROR_CHARACTERS = 300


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
        if self.key and not (self.key.isascii() and self.key.isprintable() and self.key == self.key.strip()):
            raise EndpointError("the key has a space at one end, a line break or a character that is not ASCII")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Chat:
    def __init__(self, endpoint: Endpoint) -> None:
        import openai

        self._endpoint = endpoint
        self._first_options = 0
        # Left alone, the client would send the environment's OpenAI key and account to whatever server this is.
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )
        if urlsplit(endpoint.url).hostname != "api.openai.com":
            self._client.organization = self._client.project = None

    def complete(self, messages: Sequence[Message], schema: Mapping[str, object] | None) -> str:
        """The text of the reply, which is empty where the model wrote none."""
        import openai

        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        options = {
            "response_format": shape if schema else {"type": "json_object"},
            "temperature": 0,
            "max_tokens": self._endpoint.max_tokens,
        }
        refusal = ""
        for level in range(self._first_options, len(_OPTIONS)):
            request: dict[str, Any] = {name: options[name] for name in _OPTIONS[level]}
            request |= {"model": self._endpoint.model, "messages": [message._asdict() for message in messages]}
            try:
                response = self._client.chat.completions.with_raw_response.create(**request)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                refusal = f"refused the request: {error.body or error.message}"
                if _QUESTION_REFUSED.search(refusal):
                    raise BadReply(str(self._error(refusal))) from error
            except openai.APITimeoutError as error:
                raise self._error(f"did not answer within {self._endpoint.timeout:g} seconds") from error
            except openai.APIConnectionError as error:
                raise self._error(f"cannot be reached: {error.__cause__ or error}") from error
            except openai.RateLimitError as error:
                raise self._error(f"keeps limiting the rate of requests: {error.body or error.message}") from error
            except openai.APIStatusError as error:
                raise self._error(f"answered with status {error.status_code}: {error.body or error.message}") from error
            else:
                self._first_options = level
                return self._content(response.text)
        raise self._error(refusal)

    def _content(self, body: str) -> str:
        try:
            content = json.loads(body)["choices"][0]["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._error("did not answer with a chat completion; its URL usually ends in /v1") from error
        return content if isinstance(content, str) else ""

    def _error(self, what: str) -> EndpointError:
        if self._endpoint.key:
            what = what.replace(self._endpoint.key, "***")
        host = urlsplit(self._endpoint.url).netloc.rpartition("@")[2]
        return EndpointError(f"the endpoint at {host} {' '.join(what.split())[:_QUOTED_ERROR_CHARACTERS]}")
