"""The MCP server. Importing it loads the SDK, so `serve` does that only when it runs."""

from .app import build_server

__all__ = ["build_server"]
