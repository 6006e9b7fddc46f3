"""What has changed since a commit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from .text import line

if TYPE_CHECKING:
    from skilllog.engine.changes import Diff

_STYLES = {"added": "green", "removed": "red", "renamed": "yellow", "moved": "yellow", "edited": "blue"}


def diff_lines(diff: Diff) -> Iterator[Text]:
    for part in diff.parts:
        was = {"renamed": f", was {part.old_name}", "moved": f", was at {part.old_path}"}.get(part.change, "")
        yield line(_change(part.change), f"{part.kind} ", (part.id, "bold"), was, (" (copy)" * part.is_copy, "dim"))
    for edge in diff.edges:
        origin = " (prose)" * edge.is_typed_by_prose
        yield line(_change(edge.change), f"edge {edge.source} {edge.type} {edge.target}", (origin, "dim"))
    by_cause = defaultdict(list)
    for each in diff.reached:
        by_cause[each.cause].append(each.id if each.via == each.cause else f"{each.id} (through {each.via})")
    for cause, reached in sorted(by_cause.items()):
        yield line((cause, "bold"), f" reaches {', '.join(reached)}")


def _change(change: str) -> tuple[str, str]:
    return f"{change:<8}", _STYLES[change]
