"""Markdown to the passages that a reader takes for prose. Code blocks, HTML and comments give none."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Strikethrough", "Link", "Image"})
_SIGNS = re.compile(r"[`/:@\[]")


class Position(NamedTuple):
    """A place in the source. `column` counts characters from 0, and is None where escapes make the text differ."""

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
        "bold", "cell", "codes", "column_title", "group", "headings", "lead", "links", "offsets",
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
        opening = self._source.rfind(b"](", link.start, link.end)
        offset = self._source.find(wanted, opening + 2, link.end) if opening >= 0 else -1
        return self._position(offset if offset >= 0 else self._definitions.get(wanted, -1), link.start)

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

        # This loop sees every event of a library, so the common kinds are handled in place.
        passage = Passage()
        events: Any = pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES)
        for event, span in events:
            if type(event) is str or "InlineHtml" in event:
                piece = " "
            elif "Text" in event:
                if self._language is not None:
                    self.scripts.append((self._language, event["Text"], span["start"]))
                    continue
                piece = event["Text"].replace("`", "'")
            elif "End" in event:
                tag = event["End"]
                if type(tag) is not str or tag not in _INLINE_TAGS:
                    passage = self._leave(tag, passage)
                continue
            elif "Start" in event:
                tag = event["Start"]
                if tag == "TableCell":
                    self._starts_group, self._cell = True, 0 if self._cell is None else self._cell + 1
                elif tag == "Strong":
                    passage.bold.append(len(passage.pieces))
                else:
                    passage = self._enter(tag, span, passage)
                continue
            elif "Code" in event:
                passage.codes.append(Inline(event["Code"], len(passage.pieces), span["start"], span["end"]))
                piece = "`" + event["Code"].replace("`", "'") + "`"
            else:
                continue
            passage.pieces.append(piece)
            passage.offsets.append(span["start"])

    def _enter(self, tag: Any, span: Any, passage: Passage) -> Passage:
        """Handles a start tag, which pyromark writes as its name, or as a one-key dictionary where it has details."""
        name, details = (tag, None) if type(tag) is str else tag.popitem()
        if name in _INLINE_TAGS:
            if details and details["link_type"] != "Email":
                passage.links.append(Inline(details["dest_url"], len(passage.pieces), span["start"], span["end"]))
            return passage
        if passage.pieces or passage.links:
            passage = self._finish(passage)
        if name == "Item":
            self._starts_group = True
        elif name in ("List", "Table"):
            self._groups.append(span["start"])
        elif name == "TableHead":
            self._in_table_head, self._column_titles = True, {}
        elif name == "CodeBlock":
            self._language = details["Fenced"] if isinstance(details, dict) else ""
        return passage

    def _leave(self, tag: Any, passage: Passage) -> Passage:
        name, details = (tag, None) if type(tag) is str else tag.popitem()
        if passage.pieces or passage.links:
            passage = self._finish(passage, details if name == "Heading" else None)
        self._starts_group = False
        if name in ("TableRow", "TableHead"):
            self._cell, self._in_table_head = None, False
        elif name in ("List", "Table"):
            self._groups.pop()
        elif name == "CodeBlock":
            self._language = None
        return passage

    def _finish(self, passage: Passage, heading_level: str | None = None) -> Passage:
        """Records a complete passage, and gives an empty one for the text that follows."""
        text = passage.text = "".join(passage.pieces)
        if self._cell is not None:
            if self._in_table_head:
                self._column_titles[self._cell] = text
            elif self._cell and not (passage.links or self._may_refer(text, self._cell)):
                # Such cells are half of all passages.
                passage.pieces, passage.offsets, passage.bold = [], [], []
                return passage
            passage.cell, passage.column_title = self._cell, self._column_titles.get(self._cell, "")
        if heading_level:
            # Levels are "H1" to "H6".
            self._headings = {level: title for level, title in self._headings.items() if level < heading_level}
            self._headings[heading_level] = text
            self._above = tuple(title for level, title in self._headings.items() if level != "H1")
            self._lead = ""
        elif self._starts_group and not self._in_table_head:
            passage.group, passage.lead = self._groups[-1], self._lead
        elif not self._groups:
            self._lead = text
        passage.headings, self._starts_group = self._above, False
        self.passages.append(passage)
        return Passage()

    def _may_refer(self, text: str, cell: int) -> bool:
        return "kill" in text or bool(_SIGNS.search(text)) or "skill" in self._column_titles.get(cell, "").lower()
