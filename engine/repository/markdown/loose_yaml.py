"""Reads what is not quite YAML as its author meant it.

Each key is parsed alone, so that one bad value costs no other. A value that still fails is taken as plain text.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..files import valid_unicode
from .fences import KEY
from .yaml_reader import YamlReader
from .yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, YamlLimitError, check_depth

_ITEM = re.compile(r"-(?:\s+|$)")
_BLOCK_INDICATOR = re.compile(r"[|>][+-]?\d?[+-]?")
_INDENT = " \t\xa0\u3000"


class Line(NamedTuple):
    number: int
    indent: int
    text: str


class LooseReader:
    def __init__(self, source: str, first_line: int, *, as_text: bool) -> None:
        """Prepares to read `source`. Without `as_text`, a key whose value is not YAML is left out."""
        self.yaml = YamlReader(source)
        self.limit_error: YamlLimitError | None = None
        self._as_text = as_text
        self._lines = split_lines(source, first_line)

    def read(self) -> Pairs:
        return self._pairs(self._lines, 1)

    def _pairs(self, lines: list[Line], depth: int) -> Pairs:
        pairs: dict[str, Pair] = {}
        for key, value in _entries(lines):
            try:
                for pair in self._entry(key, value, depth):
                    self.yaml.add(pairs, pair)
            except YamlLimitError as error:
                if depth > 1:
                    raise
                self.limit_error = self.limit_error or error
        return Pairs(pairs, lines[0].number)

    def _entry(self, key: str, value: list[Line], depth: int) -> list[Pair]:
        first = value[0]
        node = self._parse([first._replace(text=f"{key}: {first.text}"), *value[1:]])
        if isinstance(node, Pairs):
            return list(node.pairs.values())
        if not self._as_text:
            return []
        is_prose = key.lower() in ("name", "description")
        return [Pair(key, as_text(value) if is_prose else self._value(value, depth + 1), first.number)]

    def _value(self, lines: list[Line], depth: int) -> Node:
        check_depth(depth, lines[0].number)
        below = [line for line in lines[1:] if _is_content(line)]
        if _is_content(lines[0]) or not below:
            return as_text(lines)
        if _ITEM.match(below[0].text):
            return Items([self._item(item) for item in _items(below)], below[0].number)
        return self._pairs(lines[1:], depth) if KEY.match(below[0].text) else as_text(lines)

    def _item(self, lines: list[Line]) -> Node:
        node = self._parse(lines)
        if isinstance(node, Items) and len(node.items) == 1:
            return node.items[0]
        return as_text([lines[0]._replace(text=lines[0].text[1:].lstrip()), *lines[1:]])

    def _parse(self, lines: list[Line]) -> Node | None:
        margin = lines[0].indent
        text = "".join(f"{' ' * (line.indent - margin)}{line.text}\n" for line in lines)
        try:
            return self.yaml.parse(text, lines[0].number)
        except YamlLimitError:
            raise
        except YamlError:
            return None


def split_lines(source: str, first_line: int) -> list[Line]:
    lines = []
    for number, line in enumerate(source.split("\n"), first_line):
        text = line.lstrip(_INDENT)
        lines.append(Line(number, len(line[: len(line) - len(text)].expandtabs(4)), text.rstrip()))
    return lines


def as_text(lines: list[Line]) -> Text:
    """A value as it is written, folded as YAML would fold it."""
    first, *rest = lines
    texts = [line.text for line in rest if line.indent > first.indent or not line.text.startswith("#")]
    if not _BLOCK_INDICATOR.fullmatch(first.text):
        return Text(_unquote(_fold([first.text, *texts])), first.number)
    return Text("\n".join(texts).strip() if first.text.startswith("|") else _fold(texts), first.number)


def _fold(texts: list[str]) -> str:
    paragraphs = "\n".join(texts).strip().split("\n\n")
    return "\n".join(paragraph.strip().replace("\n", " ") for paragraph in paragraphs)


def _unquote(text: str) -> str:
    """Drops quotes that wrap the whole value, but not those of `"this" or "that"`."""
    if len(text) < 2 or text[0] not in "\"'" or text[-1] != text[0]:
        return text
    quote, inner = text[0], text[1:-1]
    try:
        return valid_unicode(json.loads(text, strict=False))
    except ValueError:
        pass
    marks = list(re.finditer(rf"(?<![\w\\]){quote}|(?<!\\){quote}(?!\w)", inner))
    if marks and len(marks) % 2 == 0 and re.match(r"[^\s(\[=].(?!\w)", inner[max(marks[0].start() - 1, 0) :]):
        return text
    return inner.replace('\\"', '"') if quote == '"' else inner.replace("''", "'")


def _is_content(line: Line) -> bool:
    return bool(line.text) and not line.text.startswith("#")


def _entries(lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """Each key with the lines of its value, the first of which is what follows the colon."""
    key = ""
    value: list[Line] = []
    for line in lines:
        match = KEY.match(line.text)
        # A name fills one line, so a key indented below it is a slip and not more of the name.
        if match and (not value or line.indent <= value[0].indent or (key == "name" and value[0].text)):
            if value:
                yield key, value
            key, value = match["key"], [line._replace(text=line.text[match.end() :])]
        elif value:
            value.append(line)
    if value:
        yield key, value


def _items(lines: list[Line]) -> list[list[Line]]:
    items: list[list[Line]] = []
    for line in lines:
        if _ITEM.match(line.text):
            items.append([])
        items[-1].append(line)
    return items
