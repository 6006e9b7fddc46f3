"""The language server, for rule files and for the files of skills and other parts."""

from .server import EditorServer

__all__ = ["EditorServer"]
