"""Findings, completion and references in an open file of a skill or another part."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from urllib.parse import unquote

from lsprotocol import types

from skilllog import Finding, Library, operations
from skilllog.dsl import Span
from skilllog.engine.printing import printable
from skilllog.engine.repository import Part
from skilllog.engine.views import Target, names_from, targets_of

from . import protocol
from .protocol import Buffer, Completer

_MAX_NAMES = 200
_REFERENCE = re.compile(r"(?:\$\{\w+\}|[\w@$/.:~%-])+")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:<([^<>]+)>|([^\s()]+))[^()]*\)")
_NAME_BEGUN = re.compile(r"(?:(?<![\w:-])\w[\w:-]*)?\Z")
_EDGE_KEY = re.compile(r"""\s*["']?(?:depends.on|specializes|composes.with|similar.to|conflicts.with)["']?\s*:""", re.I)


class PartFile:
    """An open file that is no rule file. `checked` gives the library's findings."""

    def __init__(self, library: Library, buffer: Buffer, checked: Callable[[], Iterable[Finding]]) -> None:
        self._session, self._buffer, self._checked = library.session, buffer, checked
        self._is_inside = any(
            buffer.path.is_relative_to(root.absolute()) or buffer.path.resolve().is_relative_to(root.resolve())
            for root in (*library.roots, operations.config_folder(library.session))
        )

    def diagnostics(self) -> list[types.Diagnostic]:
        """The findings in this file, under whichever linked path they were reported."""
        buffer, findings = self._buffer, self._checked() if self._is_inside else ()
        placed = (each for each in findings if each.path and each.path.lower().endswith(buffer.path.name.lower()))
        return [
            protocol.diagnostic(_range_of(each, buffer), each.severity, each.rule, each.message, each.help)
            for each in placed
            if os.path.realpath(each.root / str(each.path)) == os.path.realpath(buffer.path)
        ]

    def completer(self) -> Completer:
        return partial(_completions, names_from(self._session, self._buffer.path) if self._is_inside else {})

    def hover(self, offset: int) -> types.Hover | None:
        where, targets = self._followed(offset)
        return protocol.hover(where, map(protocol.about, targets))

    def definitions(self, offset: int) -> list[types.Location]:
        return list(map(protocol.location_of, self._followed(offset)[1]))

    def _followed(self, offset: int) -> tuple[types.Range, list[Target]]:
        """The link or the word at the cursor, and what it leads to."""
        buffer, line = self._buffer, self._buffer.line_at(offset)
        for pattern in (_LINK, _REFERENCE):
            for found in pattern.finditer(buffer.text, line.start, line.end):
                if found.start() <= offset <= found.end():
                    written = (found[1] or found[2]) if pattern is _LINK else found[0].rstrip(".:")
                    for spelling in filter(None, dict.fromkeys([written, unquote(written.partition("#")[0])])):
                        if targets := targets_of(self._session, buffer.path, spelling):
                            return buffer.range(*found.span()), targets
        return protocol.START, []


def _completions(names: Mapping[str, Part], buffer: Buffer, offset: int) -> list[types.CompletionItem]:
    """Where a name is expected, all that hold the word. In plain prose, only those that start with it."""
    line = buffer.line_at(offset)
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
