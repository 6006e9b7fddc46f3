"""Adds an edge to a SKILL.md's front matter in the file's own style, and reads it back to prove that."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import cast

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ...repository import edge_type_of, flatten, read_document, read_edges
from ..edits import BYTE_ORDER_MARK, is_text, split_lines
from ..front_matter import as_read, ignore_problem

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"---[ \t]*+(?:\r\n?|\n)(?:.*?[\r\n])??(?=(?:---|\.\.\.)[ \t]*+(?:[\r\n]|\Z))", re.DOTALL)
_PLAIN = re.compile(r"[^\W\d][\w/@.-]*+(?::[\w/@.-]++)*+")
_HARMLESS = ("truncated_description", "invalid_edge")


class CannotDeclare(Exception):
    """Raised where front matter cannot be changed safely."""


def with_edge(data: bytes, edge_type: str, name: str) -> bytes:
    """The file with one more edge. No other byte changes."""
    text = data.decode("utf-8-sig", "replace")
    problems: list[str] = []
    read_document(as_read([text]), lambda kind, line, message: problems.append(kind))
    head = _FRONT_MATTER.match(text)
    if not is_text(data) or not head or any(kind not in _HARMLESS for kind in problems):
        raise CannotDeclare("its front matter has a fault, which `skilllog check` shows")
    try:
        start, end, new = _Writer(head[0]).addition(edge_type, name)
    except yaml.YAMLError:
        raise CannotDeclare("its front matter cannot be changed safely; edit it by hand") from None
    mark = BYTE_ORDER_MARK if data.startswith(BYTE_ORDER_MARK.encode()) else ""
    after = (mark + text[:start] + new + text[end:]).encode()
    edges, *rest = _meaning(data)
    if _meaning(after) != (edges + Counter([(edge_type, name)]), *rest):
        raise CannotDeclare("its front matter cannot be changed safely; edit it by hand")
    return after


def _meaning(data: bytes) -> tuple[Counter[tuple[str, str]], object, object, object]:
    """A file's edges, and all else that it says."""
    problems: list[str] = []
    document = read_document(as_read(split_lines(data)), lambda kind, line, message: problems.append(kind))
    edges = Counter((str(each.type), each.written) for each in read_edges(document.pairs, ignore_problem))
    fields = [
        (key, value)
        for key, value, _ in flatten(document.pairs)
        if not edge_type_of(key.lower().removeprefix("metadata.")) and key.lower() != "metadata"
    ]
    return edges, fields, document.body, problems


class _Writer:
    """Works out one replacement in the front matter's text: its start, its end, and the new text."""

    def __init__(self, text: str) -> None:
        self._text, self._top = text, cast("MappingNode", yaml.compose(text, yaml.BaseLoader))
        self._newline = next(_LINE_END.finditer(text))[0]
        self._metadata = next((value for key, value in self._top.value if key.value.lower() == "metadata"), None)

    def addition(self, edge_type: str, name: str) -> tuple[int, int, str]:
        declared = list(self._edge_keys())
        if own := next((value for _, key, value in declared if edge_type_of(key.value) == edge_type), None):
            return self._extended(own, name)
        key = edge_type.replace("_", "-")
        if declared:
            mapping, _, model = declared[0]
            has_underscores = any("_" in each.value for _, each, _ in declared)
            return self._added(mapping, edge_type if has_underscores else key, name, model)
        if isinstance(self._metadata, MappingNode):
            return self._added(self._metadata, key, name, None)
        line = f"{self._newline}{self._indent}{key}: {_scalar(name)}"
        if self._metadata is None:
            return self._below(self._top, f"{self._newline}metadata:{line}")
        if self._metadata.value == "" and not self._metadata.style:
            return self._below(self._metadata, line)
        raise CannotDeclare("its `metadata` is not a mapping; edit it by hand")

    def _edge_keys(self) -> Iterator[tuple[MappingNode, ScalarNode, Node]]:
        for mapping in (each for each in (self._top, self._metadata) if isinstance(each, MappingNode)):
            yield from ((mapping, key, value) for key, value in mapping.value if edge_type_of(key.value))

    @property
    def _indent(self) -> str:
        nested = (value for _, value in self._top.value if isinstance(value, MappingNode) and not value.flow_style)
        return " " * next((each.start_mark.column for each in nested), 2)

    def _extended(self, value: Node, name: str) -> tuple[int, int, str]:
        if isinstance(value, SequenceNode):
            last = value.value[-1] if value.value else None
            item = _scalar(name, getattr(last, "style", None))
            if not value.flow_style:
                return self._below(value, f"{self._newline}{self._item_prefix(value)}{item}")
            end = self._end(last) if last else value.start_mark.index + 1
            return end, end, f", {item}" if last else item
        if not isinstance(value, ScalarNode):
            raise CannotDeclare("it gives such edges as one object; edit it by hand")
        start, end = value.start_mark.index, self._end(value)
        if not value.value.strip() or (not value.style and value.value in ("~", "null")):
            return min(start, end), end, " " * (start >= end) + _scalar(name, value.style)
        end -= value.style in ('"', "'")
        # A list may be written out inside the text, since `metadata` holds only text.
        if inner := re.search(r"""(\[|\\?["'])?\s*+\]\Z""", self._text[start:end]):
            end, quote = start + inner.start() + len(inner[1] or ""), inner[1] or ""
            return end, end, name if quote == "[" else f", {quote}{name}{quote}"
        return end, end, f", {name}"

    def _added(self, mapping: MappingNode, key: str, name: str, model: Node | None) -> tuple[int, int, str]:
        """A new key, whose value is written as `model` is."""
        first = model.value[0] if isinstance(model, SequenceNode) and model.value else model
        value = _scalar(name, '"' if mapping.flow_style else getattr(first, "style", None))
        is_block_list = isinstance(model, SequenceNode) and not model.flow_style
        if isinstance(model, SequenceNode):
            value = f"{self._newline}{self._item_prefix(model)}{value}" if is_block_list else f"[{value}]"
        if not mapping.flow_style:
            indent = " " * mapping.value[0][0].start_mark.column
            return self._below(mapping, f"{self._newline}{indent}{key}:{' ' * (not is_block_list)}{value}")
        if not mapping.value:
            return mapping.start_mark.index + 1, mapping.start_mark.index + 1, f"{key}: {value}"
        end = self._end(mapping.value[-1][1])
        return end, end, f", {_scalar(key, mapping.value[0][0].style)}: {value}"

    def _item_prefix(self, items: SequenceNode) -> str:
        start = items.value[0].start_mark
        return str(self._text[start.index - start.column : start.index])

    def _below(self, node: Node, lines: str) -> tuple[int, int, str]:
        """Puts lines after the one on which a node ends, and so after any comment there."""
        end = next(_LINE_END.finditer(self._text, self._end(node))).start()
        return end, end, lines

    def _end(self, node: Node) -> int:
        """Where a node's own text ends. That of a block would take in the blank lines and comments below it."""
        while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        return len(self._text[: node.end_mark.index].rstrip())


def _scalar(text: str, style: str | None = None) -> str:
    if style == "'":
        return "'" + text.replace("'", "''") + "'"
    is_plain = style != '"' and _PLAIN.fullmatch(text) and isinstance(yaml.safe_load(text), str)
    return text if is_plain else json.dumps(text, ensure_ascii=False)
