"""Finds what may be a skill's name in a text, and the words around it. What they mean is for the rules to say."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..repository.excerpts import excerpt
from ..repository.markdown.prose import Passage, Prose
from .extraction import Reference, find_references

_MARK = "<skill>"
# How much of a sentence is kept on each side of a name.
_REACH = 200

_COMPOUND = r"[a-z0-9]++(?:-[a-z0-9]++)++"
_CALL = re.compile(r"""\bSkill\(\s*+(?:(?:skill|name)\s*+[=:]\s*+)?["']?/?(?P<name>\w[\w:-]*+)[^()]{0,200}+\)?""")
_WITH_ARGUMENTS = re.compile(rf"`(?P<name>(?:[\w-]++:)?{_COMPOUND}) ")
# A word with no markup is a name only where no noun follows it: "see code-review", but not "a code-review tool".
_ENDS_NAME = (
    r"(?=\s*+(?:$|[,;)|(\u2013\u2014\u2192]|[.:](?!\w))"
    r"|\s++(?:--?>?|skills?|and|or|for|instead|first|when|if|to|before|after)(?!\w))"
)
_BARE = re.compile(
    rf"(?<![\w/.:@`$-])(?P<name>{_COMPOUND}){_ENDS_NAME}"
    r"|\b(?:[Ss]ee|[Uu]se) (?P<word>[a-z][a-z0-9]++)(?=\s*+(?:$|[;)]|\.(?!\w))| instead\b| skill\b)"
)
_NAME = rf"(?:`[^`]{{1,80}}`|[/@]?(?:[\w-]++[:/])?{_COMPOUND})"
_JOINT = r"(?:,? (?:and|or|&|\+|/) |, )(?:the )?"
_LISTED_BEFORE = re.compile(rf"(?<![\w-])(?:{_NAME}(?: skill)?{_JOINT})++$")
_LISTED_AFTER = re.compile(rf"(?:(?: skill)?{_JOINT}{_NAME})*+(?: (?:sub-?)?skills?\b)?", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:the )?(?:(?:sub-?)?skill )?$|\bthe \"$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\betc)(?<!\d)[.!?][\"')]?\s++")
_NUMBERED = re.compile(r"[\s>]*+\d++[.)]\s")
_CELL_WALL = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(r"[`*]|^[^\w<(]++")


# Something that may name a skill, as it is written, and the form of reference that it resolves as.
Name = tuple[str, str]


class Context(NamedTuple):
    """What stands around a name on one line, which counts from 0.

    `words` is the sentence in lower case, with `<skill>` for the name and for any that are listed with it. `title` is
    the heading above, then the lead-in of the list or table, then the title of the column, with ` > ` between them.
    """

    line: int
    sentence: str
    words: str
    layout: str
    title: str


class _Spot(NamedTuple):
    """A name's place in a passage, with the code span or the link that holds it."""

    passage: Passage
    start: int
    end: int
    is_call: bool = False


class Wording:
    """One description or body, parsed."""

    def __init__(self, text: str) -> None:
        self._prose, self._lines = Prose(text, 0), text.split("\n")
        self._spots: dict[Name, list[_Spot]] = defaultdict(list)
        self._block_calls: dict[Name, list[int]] = defaultdict(list)
        references = defaultdict(list)
        for reference in find_references(self._prose):
            references[reference.passage].append(reference)
        for passage in self._prose.passages:
            for name, spot in _names_in(passage, references.get(passage, ())):
                self._spots[name].append(spot)
        for _, script, offset in self._prose.scripts if "Skill(" in text else ():
            line, counted = self._prose.line_at(offset), 0
            for call in _CALL.finditer(script):
                line, counted = line + script.count("\n", counted, call.start()), call.start()
                self._block_calls[(call["name"], "phrase")].append(line)

    def names(self) -> list[Name]:
        return list({**self._spots, **self._block_calls})

    def contexts(self, name: Name, most: int) -> list[Context]:
        """What stands around the first `most` uses of a name in prose, and as many calls in code blocks."""
        found = [self._in_passage(spot) for spot in self._spots.get(name, ())[:most]]
        return found + [self._in_block(line) for line in self._block_calls.get(name, ())[:most]]

    def _in_passage(self, spot: _Spot) -> Context:
        passage, start, end, is_call = spot
        text, line = passage.text, self._prose.line_at(passage.offsets[passage.piece_at(start)])
        before, after = self._around(spot, line, _REACH)
        # A look a little further shows whether the sentence goes on, and whether a word does.
        head, tail = self._around(spot, line, _REACH + 2) if _REACH in (len(before), len(after)) else (before, after)
        sentence = excerpt(head + text[start:end] + tail, len(head) - _REACH, len(head) + end - start + _REACH)
        before = _ARTICLE.sub("", _LISTED_BEFORE.sub("", before).lower(), 1)
        after = _LISTED_AFTER.sub("", after, 1)
        words = _plain(before + (f"skill({_MARK})" if is_call else _MARK) + after)
        title = _title(*passage.headings[-1:], passage.lead if passage.lead.endswith(":") else "", passage.column_title)
        return Context(line, sentence, words, self._layout(passage), title)

    def _around(self, spot: _Spot, line: int, reach: int) -> tuple[str, str]:
        """The sentence or the table's row before a name and after it, up to `reach` characters of each."""
        passage, start, end, _ = spot
        text = passage.text
        before = _SENTENCE_END.split(text[max(start - reach, 0) : start])[-1]
        after = text[end : end + reach]
        # All of an item is about the name at its head.
        if _plain(_LISTED_BEFORE.sub("", text[: min(start, _REACH)])) or passage.group is None:
            after = after[: stop.start() + 1] if (stop := _SENTENCE_END.search(after)) else after
        if passage.cell is not None:
            cells = _CELL_WALL.split(self._line(line).strip().strip("|").replace("*", ""))
            before = " | ".join([*cells[: passage.cell], before])[-reach:]
            after = " | ".join([after, *cells[passage.cell + 1 :]])[:reach]
        return before, after

    def _in_block(self, line: int) -> Context:
        text, passages = " ".join(self._line(line).split()), self._prose.passages
        number = bisect_left(passages, line, key=self._first_line)
        title = _title(*passages[number - 1].headings[-1:], passages[number - 1].text) if number else ""
        words = _plain(_CALL.sub(f"skill({_MARK})", text[: 2 * _REACH]))
        return Context(line, excerpt(text, 0, 2 * _REACH), words, "block", title)

    def _layout(self, passage: Passage) -> str:
        if passage.cell is not None:
            return "row"
        source = self._line(self._first_line(passage))
        if passage.group is not None:
            return "step" if _NUMBERED.match(source) else "item"
        return "heading" if source.startswith("#") else "paragraph"

    def _first_line(self, passage: Passage) -> int:
        return self._prose.line_at(passage.offsets[0] if passage.offsets else passage.links[0].start)

    def _line(self, number: int) -> str:
        return self._lines[number] if number < len(self._lines) else ""


def _names_in(passage: Passage, references: Collection[Reference]) -> Iterator[tuple[Name, _Spot]]:
    """A passage's calls, its references, and then the names that have no markup and so are no references."""
    text, starts = passage.text, set()

    def found() -> Iterator[tuple[Name, _Spot]]:
        for call in _CALL.finditer(text) if "Skill(" in text else ():
            yield (call["name"], "phrase"), _spot(passage, *call.span())._replace(is_call=True)
        for each in references:
            if each.link and (spot := _link_spot(each)):
                yield (each.written, each.form), spot
            elif not each.link:
                yield (each.written, each.form), _spot(passage, each.start, each.start + len(each.written))
        for code in passage.codes:
            if match := _WITH_ARGUMENTS.match(text, passage.start_of(code.piece)):
                yield (match["name"], "code"), _spot(passage, *match.span("name"))
        for match in _BARE.finditer(text) if "-" in text or "ee " in text or "se " in text else ():
            group = "name" if match["name"] else "word"
            if not passage.pieces[passage.piece_at(match.start(group))].startswith("`"):
                yield (match[group], "code"), _Spot(passage, *match.span(group))

    for name, spot in found():
        # A link and its text are one name twice, and either may be the one that resolves.
        if (key := (spot.start, name[1] == "link")) not in starts:
            starts.add(key)
            yield name, spot


def _spot(passage: Passage, start: int, end: int) -> _Spot:
    piece = passage.piece_at(start)
    if passage.pieces[piece].startswith("`"):
        return _Spot(passage, passage.start_of(piece), passage.start_of(piece + 1))
    return _Spot(passage, start, end)


def _link_spot(reference: Reference) -> _Spot | None:
    """The place of a link's text, if it has any."""
    passage, link = reference.passage, reference.link
    assert link
    last = bisect_left(passage.offsets, link.end)
    return _Spot(passage, reference.start, passage.start_of(last)) if last > link.piece else None


def _title(*parts: str) -> str:
    return " > ".join(_plain(_SENTENCE_END.split(part[-_REACH:])[-1]) for part in parts if part)


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).lower().split())
