"""The `skilllog` command, its report formats and the MCP server."""

from .app import main

__all__ = ["main"]
