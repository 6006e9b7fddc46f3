"""Asks a language model behind an OpenAI-compatible endpoint for JSON."""

from .client import BadReply, Client
from .endpoint import Endpoint, EndpointError

__all__ = ["BadReply", "Client", "Endpoint", "EndpointError"]
