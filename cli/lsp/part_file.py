"""Findings, completion and references in an open file of a skill or another part."""

import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from lsprotocol import types

from skilllog import Finding, Library
from skilllog.dsl import Span
from skilllog.engine.printing import printable
from skilllog.engine.repository import Part
from skilllog.engine.views import Target, targets_of

from . import protocol
from .protocol import Buffer

_MAX_NAMES = 200
_REFERENCE = re.compile(r"(?:\$\{\w+\}|[\w@$/.:~%-])+")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:<([^<>]+)>|([^\s()]+))[^()]*\)")
_NAME_BEGUN = re.compile(r"(?:(?<![\w:-])\w[\w:-]*)?\Z")
_EDGE_KEY = re.compile(r"""\s*["']?(?:depends.on|specializes|composes.with|similar.to|conflicts.with)["']?\s*:""", re.I)


def diagnostics(buffer: Buffer, findings: Iterable[Finding]) -> list[types.Diagnostic]:
    """The findings in this file, under whichever linked path they were reported."""
    real = os.path.realpath(buffer.path)
    placed = (each for each in findings if each.path and each.path.lower().endswith(buffer.path.name.lower()))
    return [
        protocol.diagnostic(_range_of(each, buffer), each.severity, each.rule, each.message, each.help)
        for each in placed
        if os.path.realpath(each.root / str(each.path)) == real
    ]


def completions(buffer: Buffer, offset: int, names: Mapping[str, Part]) -> list[types.CompletionItem]:
    """Where a name is expected, all that hold the word. In plain prose, only those that start with it."""
    line = _line_at(buffer, offset)
    before = buffer.text[line.start : offset]
    key = _EDGE_KEY.match(before)
    word = next(_NAME_BEGUN.finditer(before, key.end() if key else 0))[0]
    lead, folded = before.removesuffix(word), word.lower()
    is_edge = bool(key) or _is_under_edge_key(buffer, line)
    is_marked = is_edge or bool(re.search(r"(?<![\w/.:<])[/@]\Z", lead)) or (lead.endswith("`") and lead.count("`") % 2)
    offered = {name: part for name, part in names.items() if part.kind == "skill" or not is_edge}
    found = [name for name in offered if name.lower().startswith(folded) and (word or is_marked)]
    found += [name for name in offered if is_marked and folded in name.lower() and not name.lower().startswith(folded)]
    return [
        types.CompletionItem(
            label=name,
            kind=types.CompletionItemKind.Reference,
            detail=names[name].kind,
            documentation=printable(names[name].description or "", keep="\n") or None,
            sort_text=f"{number:04}",
            text_edit=types.TextEdit(buffer.range(offset - len(word), offset), name),
        )
        for number, name in enumerate(found[:_MAX_NAMES])
        if name == printable(name)
    ]


def hover(library: Library, buffer: Buffer, offset: int) -> types.Hover | None:
    where, targets = _followed(library, buffer, offset)
    blocks = list(map(protocol.about, targets))
    return protocol.hover(where, *blocks) if any(blocks) else None


def definitions(library: Library, buffer: Buffer, offset: int) -> list[types.Location]:
    return list(map(protocol.location_of, _followed(library, buffer, offset)[1]))


def _followed(library: Library, buffer: Buffer, offset: int) -> tuple[types.Range, list[Target]]:
    """The link or the word at the cursor, and what it leads to."""
    line = _line_at(buffer, offset)
    for pattern in (_LINK, _REFERENCE):
        for found in pattern.finditer(buffer.text, line.start, line.end):
            if found.start() <= offset <= found.end():
                written = (found[1] or found[2]) if pattern is _LINK else found[0].rstrip(".:")
                for spelling in filter(None, dict.fromkeys([written, unquote(written.partition("#")[0])])):
                    if targets := targets_of(library.session, buffer.path, spelling):
                        return buffer.range(*found.span()), targets
    return protocol.START, []


def _line_at(buffer: Buffer, offset: int) -> Span:
    return buffer.line(Span(buffer.source, offset, offset).line)


def _is_under_edge_key(buffer: Buffer, line: Span) -> bool:
    """Whether the line is an item of a list of edges."""
    above = (buffer.line(number).text for number in range(line.line, 0, -1))
    key = next((text for text in above if not text.lstrip().startswith("-")), "")
    return line.text.lstrip().startswith("-") and bool(_EDGE_KEY.match(key))


def _range_of(finding: Finding, buffer: Buffer) -> types.Range:
    """What the message quotes from the finding's line, or else the whole line."""
    line = buffer.line(finding.line or 1)
    for quoted in re.findall(r"`([^`]+)`", finding.message):
        if (column := line.text.find(quoted)) >= 0:
            return buffer.range(line.start + column, line.start + column + len(quoted))
    return buffer.text_range(finding.line or 1)
