"""Turns OpenAPI operations and MCP tools into skill folders."""
