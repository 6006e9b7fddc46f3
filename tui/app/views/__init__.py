"""The views. To add one, write a `View` and name it below: it gets a tab, a key, help and a place in the palette."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .view import View

# A view's key is its position. `Flow` is the class `FlowView` in flow.py, which is imported when it is first shown.
VIEWS = ("Map", "Skills", "Query", "Findings", "Rules", "Log", "Health", "Flow", "Parts", "Review")


def view_class(title: str) -> "type[View]":
    found: type[View] = getattr(import_module(f".{title.lower()}", __package__), f"{title}View")
    return found
