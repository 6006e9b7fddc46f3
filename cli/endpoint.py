"""The language model's endpoint. It comes from flags or the environment, never from a library's files."""

import os
from typing import Annotated

import typer

from skilllog import BadInput, Endpoint

LlmUrl = Annotated[
    str | None,
    typer.Option(
        "--llm-url",
        metavar="URL",
        envvar="SKILLLOG_LLM_URL",
        help="An OpenAI-compatible endpoint, which is sent your skills' text. Its key goes in SKILLLOG_LLM_KEY.",
    ),
]
LlmModel = Annotated[
    str | None, typer.Option("--llm-model", metavar="NAME", envvar="SKILLLOG_LLM_MODEL", help="The model to ask there.")
]


def endpoint_of(url: str | None, model: str | None) -> Endpoint | None:
    if not url and not model:
        return None
    if not url or not model:
        raise BadInput("a language model needs both --llm-url and --llm-model")
    return Endpoint(url, model, os.environ.get("SKILLLOG_LLM_KEY") or None)
