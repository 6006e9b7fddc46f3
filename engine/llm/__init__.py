"""Asks a language model behind an OpenAI-compatible endpoint for JSON."""

from .client import Client
from .endpoint import Endpoint, EndpointError
from .replies import BadReply

__all__ = ["BadReply", "Client", "Endpoint", "EndpointError"]
