"""A diff as Markdown with a Mermaid picture, for a pull request's summary. A name is only ever text in it."""

import re
from collections.abc import Iterator, Sequence

from ..printing import printable
from ..views import Flowchart
from .diff import Diff

# GitHub takes 65,536 characters in a comment, and a larger picture cannot be read.
_MAX_ROWS = 50
_MAX_ARROWS = 40
_MAX_NODES = 40
_MAX_CHARACTERS = 100
_STYLES = {
    "added": "stroke:#2da44e,stroke-width:3px",
    "removed": "stroke:#cf222e,stroke-width:3px,stroke-dasharray:4",
    "renamed": "stroke:#bf8700,stroke-width:3px",
    "moved": "stroke:#bf8700",
    "edited": "stroke:#0969da,stroke-width:3px",
}
_ARROWS = {"added": "==>", "removed": "-.->", "kept": "-->"}


def diff_as_markdown(diff: Diff) -> str:
    parts = [
        (e.change, f"{e.kind} (copy)" if e.is_copy else e.kind, _code(e.id), _code(e.old_name or e.old_path or ""))
        for e in diff.parts
    ]
    edges = [
        (e.change, _code(e.source), _code(e.type) + (" (prose)" if e.is_typed_by_prose else ""), _code(e.target))
        for e in diff.edges
    ]
    reached = [(_code(e.id), _code(e.cause), _code(e.via) if e.via != e.cause else "") for e in diff.reached]
    lines = [
        f"## Skills since {_code(diff.ref)}",
        "",
        f"{diff.summary}.",
        *_picture(diff),
        *_table("Parts", ("Change", "Kind", "Part", "Was"), parts),
        *_table("Edges", ("Change", "From", "Type", "To"), edges),
        *_table("Reached", ("Part", "By the change to", "Through"), reached),
    ]
    return "\n".join(lines) + "\n"


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", f"### {title}", "")
        yield from (f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows[:_MAX_ROWS]))
    if len(rows) > _MAX_ROWS:
        yield from ("", f"And {len(rows) - _MAX_ROWS:,} more, which `skilllog diff` lists.")


def _picture(diff: Diff) -> Iterator[str]:
    changed = {each.id: each for each in diff.parts if not each.is_copy}
    arrows = [(each.source, each.target, each.change, each.type) for each in diff.edges]
    joined = {arrow[:2] for arrow in arrows}
    arrows += dict.fromkeys((e.id, e.via, "kept", "") for e in diff.reached if (e.id, e.via) not in joined)
    drawn = arrows[:_MAX_ARROWS]
    ids = dict.fromkeys([*list(changed)[:_MAX_NODES], *(end for arrow in drawn for end in arrow[:2])])
    if not ids:
        return
    chart = Flowchart("LR", _STYLES)
    for id_ in ids:
        change = changed[id_].change if id_ in changed else ""
        chart.node(id_, _shortened(id_) + (change and f" ({change})"), style=change)
    for source, target, kept_or_not, type_ in drawn:
        chart.arrow(source, target, _ARROWS[kept_or_not], type_ and f"{kept_or_not} {type_}")
    yield from ("", f"```mermaid\n{chart}```")
    if len(arrows) > _MAX_ARROWS or len(changed) > _MAX_NODES:
        yield from ("", "The picture shows only the start of each list.")


def _shortened(text: str) -> str:
    half = _MAX_CHARACTERS // 2
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:half]}...{text[-half:]}"


def _code(text: str) -> str:
    """Text as a code span in a table's cell, where it can make no link, mention or markup."""
    text = _shortened(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 else ""
    # A bar ends the cell even in a code span, and whether a backslash escapes it depends on those before.
    return text and fence + padding + printable(text).replace("|", "\u2223") + padding + fence
