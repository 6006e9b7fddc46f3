"""A check's report in the forms that CI services read."""

from .github import as_annotations
from .sarif import as_sarif

__all__ = ["as_annotations", "as_sarif"]
