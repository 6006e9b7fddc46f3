"""The map as one web page, which works offline."""

from .writing import as_html

__all__ = ["as_html"]
