"""Markdown to the passages that a reader takes for prose. Code blocks, HTML and comments give none."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Strikethrough", "Link", "Image"})


class Position(NamedTuple):
    """`column` counts characters from 0. It is None where escapes make the source differ from the text."""

    line: int
    column: int | None


class Inline(NamedTuple):
    """A link's destination or a code span's content, with its passage's piece and its bytes in the source."""

    content: str
    piece: int
    start: int
    end: int


class Passage:
    """The text of one paragraph, heading, item or cell. A code span keeps its backticks, and nothing else has any."""

    __slots__ = (
        "bold", "cell", "codes", "column_title", "group", "headings", "is_heading", "lead", "links", "offsets",
        "pieces", "starts", "text",
    )  # fmt: skip

    def __init__(self) -> None:
        self.text = ""
        self.pieces: list[str] = []
        self.offsets: list[int] = []
        self.starts: list[int] = []
        self.bold: list[int] = []
        self.codes: list[Inline] = []
        self.links: list[Inline] = []
        self.headings: tuple[str, ...] = ()  # those above it, less the document's title
        self.is_heading = False
        self.lead = ""  # the paragraph that introduces its list or table
        self.group: int | None = None  # the list or table whose item or cell it starts
        self.cell: int | None = None
        self.column_title = ""

    def piece_at(self, index: int) -> int:
        return bisect_right(self._starts(), index) - 1

    def start_of(self, piece: int) -> int:
        return self._starts()[piece]

    def _starts(self) -> list[int]:
        if not self.starts:
            self.starts = [0, *accumulate(map(len, self.pieces))]
        return self.starts


class Prose:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self._source, self._first_line = text.encode(), first_line
        self.passages: list[Passage] = []
        self.scripts: list[tuple[str, str, int]] = []  # each code block's language, text and first byte
        self._headings: dict[str, str] = {}
        self._above: tuple[str, ...] = ()
        self._lead = ""
        self._groups: list[int] = []
        self._starts_group = False
        self._cell: int | None = None
        self._column_titles: dict[int, str] = {}
        self._in_table_head = False
        self._language: str | None = None
        if text.strip():
            self._read(text)

    def line_at(self, offset: int) -> int:
        return self._first_line + bisect_right(self._line_starts, offset)

    def locate(self, written: str, passage: Passage, index: int) -> Position:
        """Where the text at this index of a passage stands in the source."""
        piece = passage.piece_at(index)
        offset = passage.offsets[piece] + len(passage.pieces[piece][: index - passage.start_of(piece)].encode())
        wanted = written.encode()
        # A code span may open with several backticks and a space.
        return self._position(self._source.find(wanted, offset, offset + len(wanted) + 4), offset)

    def locate_link(self, link: Inline) -> Position:
        wanted = link.content.encode()
        inline = re.search(rb"\]\(\s*+<?(" + re.escape(wanted) + rb")(?=[\s>)])(?!.*\]\()", self._inside(link))
        if inline:
            return self._position(link.start + inline.start(1), link.start)
        return self._position(self._definitions.get(wanted, -1), link.start)

    def _inside(self, link: Inline) -> bytes:
        return self._source[link.start : link.end]

    @cached_property
    def _definitions(self) -> dict[bytes, int]:
        found = re.finditer(rb"(?m)^[ >]*+\[[^\]\n]++\]:\s*+<?([^\s>]++)", self._source)
        return {match[1]: match.start(1) for match in reversed(list(found))}

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self._source.split(b"\n")))

    def _position(self, offset: int, nearby: int) -> Position:
        if offset < 0:
            return Position(self.line_at(nearby), None)
        line_start = self._source.rfind(b"\n", 0, offset) + 1
        return Position(self.line_at(offset), len(self._source[line_start:offset].decode()))

    def _read(self, text: str) -> None:
        import pyromark

        passage = Passage()
        # This loop sees every event of a library, so the common kinds are handled in place.
        events: Any = pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES)
        for event, span in events:
            if type(event) is str:
                piece = " "
            elif (piece := event.get("Text")) is not None:
                if self._language is not None:
                    self.scripts.append((self._language, piece, span["start"]))
                    continue
                piece = piece.replace("`", "'")
            elif (code := event.get("Code")) is not None:
                passage.codes.append(Inline(code, len(passage.pieces), span["start"], span["end"]))
                piece = "`" + code.replace("`", "'") + "`"
            elif "InlineHtml" in event:
                piece = " "
            else:
                opens = "Start" in event
                if tag := event["Start"] if opens else event.get("End"):
                    name, details = (tag, None) if type(tag) is str else next(iter(tag.items()))
                    if name not in _INLINE_TAGS:
                        if passage.pieces or passage.links:
                            self._finish(passage, details if name == "Heading" and not opens else None)
                            passage = Passage()
                        self._enter(name, details, span["start"]) if opens else self._leave(name)
                    elif opens and name == "Strong":
                        passage.bold.append(len(passage.pieces))
                    elif opens and details and details["link_type"] != "Email":
                        link = Inline(details["dest_url"], len(passage.pieces), span["start"], span["end"])
                        passage.links.append(link)
                continue
            passage.pieces.append(piece)
            passage.offsets.append(span["start"])

    def _finish(self, passage: Passage, heading_level: str | None) -> None:
        passage.text = "".join(passage.pieces)
        if heading_level:
            # Levels are "H1" to "H6".
            self._headings = {level: title for level, title in self._headings.items() if level < heading_level}
            self._headings[heading_level] = passage.text
            self._above = tuple(title for level, title in self._headings.items() if level != "H1")
            self._lead, passage.is_heading = "", True
        elif self._starts_group:
            passage.group, passage.lead, passage.cell = self._groups[-1], self._lead, self._cell
            if self._cell is not None:
                if self._in_table_head:
                    self._column_titles[self._cell] = passage.text
                    passage.group = None
                passage.column_title = self._column_titles.get(self._cell, "")
        elif not self._groups:
            self._lead = passage.text
        passage.headings = self._above
        self._starts_group = False
        self.passages.append(passage)

    def _enter(self, name: str, details: Any, offset: int) -> None:
        if name == "Item":
            self._starts_group = True
        elif name == "TableCell":
            self._starts_group, self._cell = True, 0 if self._cell is None else self._cell + 1
        elif name in ("List", "Table"):
            self._groups.append(offset)
        elif name == "TableHead":
            self._in_table_head, self._column_titles = True, {}
        elif name == "CodeBlock":
            self._language = details["Fenced"] if isinstance(details, dict) else ""

    def _leave(self, name: str) -> None:
        self._starts_group = False
        if name in ("TableRow", "TableHead"):
            self._cell, self._in_table_head = None, False
        elif name in ("List", "Table"):
            self._groups.pop()
        elif name == "CodeBlock":
            self._language = None
