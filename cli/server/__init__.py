"""The MCP server. Importing it loads the SDK, so `serve` does that only when it runs."""

from .app import build_server
from .http import Tokens, authority_of, listen, serve_http
from .stdio import take_standard_streams

__all__ = ["Tokens", "authority_of", "build_server", "listen", "serve_http", "take_standard_streams"]
