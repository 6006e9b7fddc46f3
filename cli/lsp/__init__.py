"""The language server, for rule files and for the files of skills and other parts."""

from .server import serve_editor

__all__ = ["serve_editor"]
