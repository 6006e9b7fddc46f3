"""The scan of one text: each name, path and link that it mentions, and its headings and code blocks.

A scan depends on the text alone, so it is cached under the text's hash. It holds only offsets. Few mentions matter, so
what stands around one is read from the text when it is asked for.
"""

import marshal
import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Hashable
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from ..repository.words import SENTENCE_END
from .forms import Hit, find_hits, paths_in_block
from .markdown import Passage, Walk

# How much of a sentence is kept on each side of a mention.
_REACH = 400
_MARKER = re.compile(r"\A[\s>]*+(?:(?:[-*+]|\d++[.)]|#++)\s++)?(?:\[[ x]\] )?")
_LINE_BREAK = re.compile(r"[ \t\r]?\n[\s>]*+")
_HEAD = re.compile(r"[\s>]*+(?:(?:[-*+]|\d++[.)]|#++) )?\W{0,8}")
_HEADING_MARKS = re.compile(r"\A\s*+#++\s*+|\s#++\s*+\Z|\n\s*+[=-]++\s*+\Z")
_INLINE_MARKUP = re.compile(r"[`*_\[<&\\]")
_OWN_ID = re.compile(r"\{\s*#([^\s{}]++)\s*\}\s*$")
_HTML_ID = re.compile(r"<[A-Za-z][^<>]{0,300}?\b(?:id|name)=[\"']?([^\"'\s>]++)")
# Python counts superscripts, fractions and circled numbers as digits, and GitHub does not.
_NOT_IN_ANCHOR = re.compile(r"[^\w -]|[\u00b2\u00b3\u00b9\u00bc-\u00be\u2070-\u2089\u2150-\u215f\u2460-\u249b]")
_TAG_LINE = re.compile(r"^[ \t]*+<(/?)([A-Za-z][\w-]*+)(?:\s[^<>\n]*+)?>", re.MULTILINE)
_CLOSING_TAG = re.compile(r"</([\w-]++)>")
_LATIN = r"[0-9A-Za-z_\u00c0-\u024f-]"


class Heading(NamedTuple):
    """`anchor` is the `#fragment` that leads to it. An empty one has no text under it or its subheadings."""

    level: int
    title: str
    line: int
    anchor: str
    is_empty: bool


class CodeBlock(NamedTuple):
    """`line` is that of the first line of code."""

    language: str
    text: str
    line: int


class Mention:
    """A name, a path or a link as it is written in a text, and what it leads to once it is resolved.

    Its `form` is one of:
    - "link", "path", or "command" for a path that follows an interpreter;
    - "call" in `Skill("x")`, "spawn" after `subagent_type` or `agent:`, "preload" in an agent's `skills`;
    - "slash", "at" or "plugin" for `/x` or `$x-y`, `@x` and `a:x`;
    - "phrase" or "agent" beside the word "skill" or "agent";
    - "item" at the head of an item or a cell, "code" in backticks, and "word" with no mark at all.
    Its `markup` is "code", "bold", "block", "link_text" or "".
    """

    def __init__(self, scan: "Scan", hit: Hit, target: str = "", line: int = -1, candidates: int = 0) -> None:
        self.scan = scan
        self.start, self.written, self.form, self.markup, self._opens, self._closes = hit
        self._line = line
        self._place: Passage | None = None
        self.target = target  # a part's id, or a file's path from the top
        self.candidates = candidates  # how many skills an ambiguous name fits

    @classmethod
    def in_field(cls, written: str, form: str, line: int) -> "Mention":
        """One that is the whole value of a key, in front matter or a manifest."""
        return cls(Scan(written, _NO_STRUCTURE, line, "field"), (0, written, form, "", 0, len(written)))

    def leading_to(self, target: str) -> "Mention":
        """A copy with a target, since a link into a skill leads both to the skill and to a file."""
        return Mention(self.scan, self._hit, target, self.line)

    def __reduce__(self) -> tuple[Any, ...]:
        return Mention, (self.scan, self._hit, self.target, self._line, self.candidates)

    @property
    def _hit(self) -> Hit:
        return self.start, self.written, self.form, self.markup, self._opens, self._closes

    def __repr__(self) -> str:
        return f"<{self.form} {self.written!r} on line {self.line}>"

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def line(self) -> int:
        if self._line < 0:
            self._line = self.scan.line_at(self.start)
        return self._line

    @property
    def column(self) -> int | None:
        """Counted from 0. None in a field, whose value may be spelt otherwise in the file."""
        return None if self.scan.field else self.start - self.scan.text.rfind("\n", 0, self.start) - 1

    @property
    def layout(self) -> str:
        """One of "paragraph", "item", "step", "row", "heading", "block", "comment", "description" and "field"."""
        return self.scan.field or self._passage[2]

    @property
    def label(self) -> str:
        """The text of a link."""
        link = self.scan.text[self._opens : self._closes].removeprefix("!")
        return link[1 : max(link.rfind("]("), link.rfind("][")) if link.count("]") > 1 or "](" in link else -1]

    @property
    def is_head(self) -> bool:
        """Whether it is the first thing in an item, a cell or a heading."""
        start, _, layout, group, _ = self._passage
        return (group >= 0 or layout == "heading") and bool(_HEAD.fullmatch(self.scan.text, start, self._opens))

    @property
    def group(self) -> Hashable | None:
        """A key for the list, or the column of a table, that it stands in."""
        passage = self._passage
        return passage[3:] if passage[3] >= 0 else None

    @property
    def passage(self) -> int:
        """A key for its paragraph, item, cell or block."""
        return self._passage[0]

    @property
    def before(self) -> str:
        """The Markdown of its sentence, up to its backticks or its link. In a row or a block, that of its line."""
        text, start, (first, _, layout, _, _) = self.scan.text, self._opens, self._passage
        reach = max(start - _REACH, 0)
        if layout in ("row", "block"):
            return text[reach:start].rpartition("\n")[2].lstrip("| \t")
        lead = text[reach:start] if reach > first else _unmarked(text[first:start])
        return _one_line(SENTENCE_END.split(lead)[-1])

    @property
    def after(self) -> str:
        """The rest of its sentence or line. All of an item is about the name at its head."""
        end, (_, last, layout, _, _) = self._closes, self._passage
        if layout in ("row", "block"):
            return self.scan.text[end : end + _REACH].partition("\n")[0].rstrip("| \t\r")
        rest = self.scan.text[end : min(last, end + _REACH)]
        if (stop := SENTENCE_END.search(rest)) and not self.is_head:
            rest = rest[: stop.end()]
        return _one_line(rest.rstrip())

    @property
    def marked(self) -> str:
        """What is written, with the backticks, the call or the link around it."""
        return self.scan.text[self._opens : self._closes]

    @property
    def sentence(self) -> str:
        return self.before + self.marked + self.after

    @property
    def heading(self) -> str:
        """The nearest heading above it, unless that is the document's title."""
        return "".join(map(self.scan.opened.text_of, self._trail[-1:]))

    @property
    def headings(self) -> list[str]:
        """The headings that it stands under, the outermost first, less the document's title."""
        return list(map(self.scan.opened.text_of, self._trail))

    @property
    def _trail(self) -> list[int]:
        opened = self.scan.opened
        number = bisect_right(opened.headings, (opened.number_at(self._opens) + 1,))
        return opened.trails[number - 1] if number else []

    @property
    def lead(self) -> str:
        """The paragraph that introduces its list or table, or the passage before its code block."""
        opened, (_, _, layout, group, _) = self.scan.opened, self._passage
        if layout == "block":
            return opened.text_of(opened.number_at(self.start) - 1)
        return opened.text_of(opened.groups[group][0]) if group >= 0 else ""

    @property
    def column_title(self) -> str:
        opened, (_, _, _, group, column) = self.scan.opened, self._passage
        return opened.text_of(opened.groups[group][1] + column) if column >= 0 else ""

    @property
    def tag(self) -> str:
        """The name of the nearest tag around it, such as "example"."""
        tags = self.scan.opened.tags
        number = bisect_right(tags, self.start, key=itemgetter(0))
        return tags[number - 1][1] if number else ""

    @property
    def _passage(self) -> Passage:
        if self._place is None:
            self._place = self.scan.opened.passage_at(self._opens)
        return self._place


class Scan:
    """One text, scanned. `data` is what `scan_data` gave for it. `field` names the key whose value it is, if any."""

    def __init__(self, text: str, data: bytes, first_line: int = 1, field: str = "") -> None:
        self.text, self.first_line, self.field, self._data = text, first_line, field, data
        self._counted = 0, first_line

    def __reduce__(self) -> tuple[Any, ...]:
        return Scan, (self.text, self._data, self.first_line, self.field)

    @cached_property
    def opened(self) -> "_Structure":
        return _Structure(self.text, self._data)

    @property
    def hits(self) -> list[Hit]:
        """The mentions as plain tuples, for a caller that will drop most of them."""
        found: list[Hit] = marshal.loads(marshal.loads(self._data)[0])
        return found

    @property
    def mentions(self) -> list[Mention]:
        """All but the links to other sites."""
        return [Mention(self, hit) for hit in self.hits if hit[2] != "link" or is_local(hit[1])]

    @property
    def links(self) -> list[Mention]:
        return [Mention(self, hit) for hit in self.hits if hit[2] == "link"]

    @property
    def paths(self) -> list[Mention]:
        """Its paths and local links. In code blocks, also the bare names of files, which no check asks for."""
        hits = {hit[0]: hit for _, start, end in self.opened.blocks for hit in paths_in_block(self.text, start, end)}
        hits |= {hit[0]: hit for hit in self.hits if hit[2] == "path" or (hit[2] == "link" and is_local(hit[1]))}
        return [Mention(self, hits[start]) for start in sorted(hits)]

    @property
    def blocks(self) -> list[CodeBlock]:
        spans = self.opened.blocks
        return [CodeBlock(language, self.text[start:end], self.line_at(start)) for language, start, end in spans]

    @property
    def headings(self) -> list[Heading]:
        opened, uses, found = self.opened, Counter[str](), []
        marks = [*opened.headings, (len(opened.starts), 0)]
        for number, (passage, level) in enumerate(opened.headings):
            title = _plain(_OWN_ID.sub("", opened.text_of(passage)).rstrip())
            slug = anchor_of(title)
            anchor = f"{slug}-{uses[slug]}" if uses[slug] else slug
            uses[slug] += 1
            end = next(later for later in range(number + 1, len(marks)) if marks[later][1] <= level)
            is_empty = {"heading", "comment"}.issuperset(opened.layouts[passage : marks[end][0]])
            found.append(Heading(level, title.strip(), self.line_at(opened.starts[passage]), anchor, is_empty))
        return found

    @cached_property
    def anchors(self) -> set[str]:
        """The fragments that lead somewhere in it: to a heading, as GitHub spells them, or to an id."""
        own = (_OWN_ID.search(self.opened.text_of(passage)) for passage, _ in self.opened.headings)
        ids = (*(each[1] for each in own if each), *_HTML_ID.findall(self.text))
        return {*(each.anchor for each in self.headings), *(each.lower() for each in ids)}

    def line_at(self, offset: int) -> int:
        if self.field:
            return self.first_line
        # Lines are mostly asked for in order, so the count goes on from the last.
        last, line = self._counted
        line += self.text.count("\n", last, offset) - self.text.count("\n", offset, last)
        self._counted = offset, line
        return line

    def find(self, names: Collection[str]) -> list[Mention]:
        """Every place that has one of these names as a whole word: in plain words, code, comments and paths too.

        It has the form of the mention that it is, with or without a sign or a plugin before it, and else "word".
        """
        if not (present := sorted((name for name in names if name and name in self.text), key=len, reverse=True)):
            return []
        found, hits = [], self.hits
        for word in re.finditer("|".join(map(_whole_word, present)), self.text):
            start, end = word.span()
            number = bisect_left(hits, start + 1, key=itemgetter(0))
            hit = hits[number - 1] if number else None
            if hit and start < hit[0] + len(hit[1]):
                is_same = end == hit[0] + len(hit[1]) and (
                    start == hit[0] or hit[2] in ("slash", "at", "plugin", "call")
                )
                found.append(Mention(self, (start, word[0], hit[2] if is_same else "word", *hit[3:])))
            else:
                markup = "block" if self.opened.passage_at(start)[2] == "block" else ""
                found.append(Mention(self, (start, word[0], "word", markup, start, end)))
        return found


def scan(text: str, first_line: int = 1, *, markdown: bool = True) -> Scan:
    """Scans a text. One that is not Markdown, such as a script, is one code block."""
    if markdown:
        return Scan(text, scan_data(text), first_line)
    walk = Walk("")
    walk.masked += text.encode("ascii", "replace")
    walk.passages, walk.blocks = [(0, len(text), "block", -1, -1)], [("", 0, len(text))]
    return Scan(text, _packed(text, walk), first_line)


def scan_data(text: str) -> bytes:
    """All that a scan finds in a text, as the cache keeps it."""
    return _packed(text, Walk(text)) if text.strip() else _NO_STRUCTURE


def is_local(destination: str) -> bool:
    """Whether a link leads to a file, or to a place in its own."""
    return not _URL.match(destination)


def anchor_of(title: str) -> str:
    return _NOT_IN_ANCHOR.sub("", title.lower()).replace(" ", "-")


_URL = re.compile(r"[A-Za-z][\w+.-]*+:|//|$")
_NO_STRUCTURE = marshal.dumps((marshal.dumps([]), marshal.dumps(([b""] * 4, (), {}, [], []))))


def _packed(text: str, walk: Walk) -> bytes:
    # Passages go by column, since a tuple for each would be most of the cost of opening a scan.
    starts, ends, layouts, groups, columns = zip(*walk.passages, strict=True) if walk.passages else [()] * 5
    numbers = [array("i", each).tobytes() for each in (starts, ends, groups, columns)]
    outline = numbers, layouts, walk.groups, walk.headings, walk.blocks
    return marshal.dumps((marshal.dumps(find_hits(text, walk)), marshal.dumps(outline)))


class _Structure:
    """A scan's outline, unpacked."""

    def __init__(self, text: str, data: bytes) -> None:
        self._text, self._titles = text, {-1: ""}
        self.layouts: tuple[str, ...]
        self.groups: dict[int, tuple[int, int]]
        self.headings: list[tuple[int, int]]
        self.blocks: list[tuple[str, int, int]]
        numbers, self.layouts, self.groups, self.headings, self.blocks = marshal.loads(marshal.loads(data)[1])
        self.starts, self._ends, self._groups, self._columns = (array("i", each) for each in numbers)

    @cached_property
    def trails(self) -> list[list[int]]:
        """For each heading: its passage, after those of the headings that it stands under."""
        found, above = [], dict[int, int]()
        for passage, level in self.headings:
            above = {outer: each for outer, each in above.items() if outer < level} | {level: passage}
            found.append([each for outer, each in above.items() if outer > 1])
        return found

    @cached_property
    def tags(self) -> list[tuple[int, str]]:
        """Each offset at which the nearest open tag changes, and its name from there on."""
        found = []
        open_tags = [""]
        closed = set(_CLOSING_TAG.findall(self._text))
        for tag in _TAG_LINE.finditer(self._text) if closed else ():
            if self.passage_at(tag.start(2))[2] == "block":
                continue
            if tag[1] and tag[2] == open_tags[-1]:
                open_tags.pop()
            elif not tag[1] and tag[2] in closed:
                open_tags.append(tag[2])
                found.append((tag.end(), tag[2]))
                if (closing := self._text.find(f"</{tag[2]}>", tag.end(), self._text.find("\n", tag.end()))) >= 0:
                    open_tags.pop()
                    found.append((closing, open_tags[-1]))
                continue
            found.append((tag.end(), open_tags[-1]))
        return found

    def number_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def passage_at(self, offset: int) -> Passage:
        """The passage that holds an offset. An item ends where a list or a block inside it starts."""
        number, starts = self.number_at(offset), self.starts
        following = starts[number + 1] if number + 1 < len(starts) else len(self._text)
        if number < 0 or offset > (end := self._ends[number]):
            return offset, following, "paragraph", -1, -1
        return starts[number], min(end, following), self.layouts[number], self._groups[number], self._columns[number]

    def text_of(self, number: int) -> str:
        if number not in self._titles:
            start, end, layout, _, _ = self.passage_at(self.starts[number])
            text = self._text[max(start, end - 2 * _REACH) : end]
            text = _HEADING_MARKS.sub("", text) if layout == "heading" else _unmarked(text)
            self._titles[number] = _one_line(text.strip())
        return self._titles[number]


def _one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text) if "\n" in text else text


def _unmarked(text: str) -> str:
    """A passage less the marks of its quotation, item or heading."""
    return text[marks.end() :] if (marks := _MARKER.match(text)) else text


def _whole_word(name: str) -> str:
    """A pattern for a name that is no part of a longer one. Chinese puts no space around a name."""
    letter = _LATIN if name.isascii() else r"[\w-]"
    return rf"(?<!{letter}){re.escape(name)}(?!{letter})"


def _plain(title: str) -> str:
    """A heading as it is shown."""
    if not _INLINE_MARKUP.search(title):
        return title
    import pyromark

    events: Any = pyromark.events(f"# {title}")
    return "".join(each.get("Text") or each.get("Code") or "" for each in events if isinstance(each, dict))
