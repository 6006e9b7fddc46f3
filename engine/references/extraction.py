"""Extracts from prose whatever is written the way that skills are named. Nothing here knows which skills exist."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ..repository.markdown.prose import Inline, Passage, Position, Prose

ReferenceForm = Literal["link", "path", "plugin", "at", "slash", "phrase", "related", "code", "call", "agent"]

_WORD = r"\w++(?:[-.]++\w++)*+"
_NAME = rf"[@/]?(?:\.\.?/)*+\.?{_WORD}(?:[:/]\.?{_WORD})*+/?"
_START = r"(?<![\w/.:@~$}>\\`-])"

_CODE_NAME = re.compile(rf"(?:@\[(?=.*\]$))?(?P<name>{_NAME}(?=\]?$)|/{_WORD}(?::{_WORD})?(?= ))")
_SIGN_OR_CODE = re.compile(r"[/:@`](?:(?<=`)[^`]*+`|[\w.])")
_WORD_END = re.compile(r"[ `]")
_QUALIFIED = re.compile(rf"{_START}(?=[@/]|[\w.-]++[:/][\w.]){_NAME}")
_QUOTE = "[`\"'\u201c\u201d\u2018\u2019]"
_SKILL_WORD = re.compile(r"\s[Ss]kill\b(?!-)")
_BEFORE_SKILL_WORD = re.compile(
    rf"(?:\b[Tt]he\s++{_QUOTE}?|`(?={_NAME}`)|{_START}(?=\w++-\w))(?P<name>{_NAME}){_QUOTE}?\s*+$"
)
_AFTER_SKILL_WORD = re.compile(rf"kill(?: named| called)? `(?P<name>{_NAME})`")
_AGENT_WORD = re.compile(r"\s(?:[Ss]ub-?)?[Aa]gent\b(?!-)")
_LONGEST_PHRASE = 160
# A call of the tool that starts a skill, or of the one that starts an agent.
CALL = re.compile(
    rf"\bSkill\(\s*+(?:\{{\s*+)?(?:(?:skill|name|command)\s*+[=:]\s*+)?[\"']?/?"
    rf"(?P<call>{_WORD}(?::{_WORD})?)(?=[\"',)]| [^*])"
    rf"|\bsubagent_type[\"']?\s*+[=:]\s*+[\"'`]?(?P<agent>{_WORD}(?::++{_WORD})*+)(?![\w<{{\[-])"
)
_MARKDOWN_NAME = re.compile(rf"{_START}[\w-]++\.(?:md|MD)\b(?![/`])")
_KIND_COLUMN = re.compile(r"\W*+(?:skill|(?:sub-?)?agent)s?(?: name)?\W*+", re.IGNORECASE)

_SKILL_LIST = (
    r"(?:related|other|companion|complementary|sibling|required|prerequisite|recommended)[ \w-]{0,20}?[ -]skills\b"
    r"|(?:related|required) (?:sub-)?skill\b"
)
_RELATED = r"related\b|see also\b|works (?:well|best) with\b|pairs (?:well )?with\b"
_SKILL_LIST_TITLE = re.compile(rf"(?<![\w-])(?:{_SKILL_LIST})", re.IGNORECASE)
_RELATED_TITLE = re.compile(rf"(?<![\w-])(?:{_RELATED})", re.IGNORECASE)
_LABEL = re.compile(rf"\W{{0,4}}(?:{_SKILL_LIST}|{_RELATED})(?::\s*+(?:[Uu]se\s)?|$)", re.IGNORECASE)
# A name that stands alone at the head of an item, and is not the first word of a sentence.
_LISTED = re.compile(
    rf"[^\w`@/.]{{0,4}}(?P<code>`(?:@\[)?)?(?P<name>{_NAME})"
    r"(?(code)\]?`|(?=\.?\s*+$|\s*+[:,(\u2013\u2014\u2192]|\s++(?:--?>?|/|and|or)\s))"
    r"(?P<more>\s*+,\s*+(?:and\s|or\s)?|\s++(?:/|and|or)\s)?"
)
_ABSOLUTE_URL = re.compile(r"[A-Za-z][\w+.-]*+:|[/#]|$")


class Reference(NamedTuple):
    """Something that is written the way a skill is named, whether or not that skill exists."""

    written: str
    form: ReferenceForm
    passage: Passage
    start: int  # in the passage's text
    link: Inline | None = None

    def line(self, prose: Prose) -> int:
        return prose.line_at(self.link.start if self.link else self.passage.offsets[self.passage.piece_at(self.start)])

    def position(self, prose: Prose) -> Position:
        return prose.locate_link(self.link) if self.link else prose.locate(self.written, self.passage, self.start)


def find_references(prose: Prose) -> Iterator[Reference]:
    for passage in prose.passages:
        for link in passage.links:
            if not _ABSOLUTE_URL.match(link.content):
                yield Reference(link.content, "link", passage, passage.start_of(link.piece), link)
        if names := _names(passage):
            firsts = {start: (written, form) for written, form, start in reversed(names)}
            yield from [Reference(written, form, passage, start) for start, (written, form) in sorted(firsts.items())]


def list_title(passage: Passage) -> Literal["skill_list", "related_list"] | None:
    """Whether a passage stands under a title that announces skills, or one that announces related things."""
    label = _LABEL.match(passage.text)
    return _title_kind((*passage.headings, label[0]) if label else passage.headings, passage.lead)


@lru_cache(maxsize=256)
def _title_kind(headings: tuple[str, ...], lead: str) -> Literal["skill_list", "related_list"] | None:
    titles = "\n".join((*headings, lead) if _LABEL.fullmatch(lead) else headings)
    if _SKILL_LIST_TITLE.search(titles):
        return "skill_list"
    return "related_list" if _RELATED_TITLE.search(titles) else None


def _names(passage: Passage) -> list[tuple[str, ReferenceForm, int]]:
    """The names in a passage. The forms that most surely mean a skill come first, and a name keeps its first form.

    Most passages have no name, so a plain look for a character comes before each pattern.
    """
    text = passage.text
    found: list[tuple[str, ReferenceForm, int]] = []
    if "Skill(" in text or "subagent_type" in text:
        found += _calls(text)
    if "kill" in text:
        phrases = (*_named_before(_SKILL_WORD, passage), *_AFTER_SKILL_WORD.finditer(text))
        found += [(match["name"], "phrase", match.start("name")) for match in phrases]
    if "gent" in text:
        found += [(match["name"], "agent", match.start("name")) for match in _named_before(_AGENT_WORD, passage)]
    if ":" in text and (label := _LABEL.match(text)):
        found += _listed_names(text, label.end())
    elif (passage.group is not None and _title_kind(passage.headings, passage.lead) and _names_column(passage)) or (
        passage.group is not None and passage.column_title and _KIND_COLUMN.fullmatch(passage.column_title)
    ):
        found += _listed_names(text, 0)
    for code in passage.codes:
        if match := _CODE_NAME.match(code.content):
            found.append((match["name"], _form(match["name"]), passage.start_of(code.piece) + 1 + match.start("name")))
    if "/" in text or "@" in text or text.count(":") > text.count(": "):
        found += _qualified_names(text)
    if text.count(".md") > text.count(".md`"):
        found += [(match[0], "code", match.start()) for match in _MARKDOWN_NAME.finditer(text)]
    return found


def _calls(text: str) -> Iterator[tuple[str, ReferenceForm, int]]:
    for match in CALL.finditer(text):
        form: ReferenceForm = "call" if match["call"] else "agent"
        yield match[form], form, match.start(form)


def _named_before(kind: re.Pattern[str], passage: Passage) -> Iterator[re.Match[str]]:
    """The names that the word for a kind of part follows."""
    text = passage.text
    for word in kind.finditer(text):
        match = _BEFORE_SKILL_WORD.search(text, max(word.start() - _LONGEST_PHRASE, 0), word.start())
        if match and not passage.pieces[passage.piece_at(word.start())].startswith("`"):
            yield match


def _names_column(passage: Passage) -> bool:
    return not passage.cell or "skill" in passage.column_title.lower()


def _listed_names(text: str, position: int) -> Iterator[tuple[str, ReferenceForm, int]]:
    while match := _LISTED.match(text, position):
        yield match["name"], "related", match.start("name")
        if not match["more"]:
            return
        position = match.end()


def _qualified_names(text: str) -> Iterator[tuple[str, ReferenceForm, int]]:
    """The names with `/`, `:` or `@`. Only words that hold a sign are tried, which is several times faster."""
    position = 0
    while sign := _SIGN_OR_CODE.search(text, position):
        if sign[0][0] == "`":
            position = sign.end()
            continue
        start = max(text.rfind(" ", position, sign.start()), position)
        position = space.start() if (space := _WORD_END.search(text, sign.start())) else len(text)
        for match in _QUALIFIED.finditer(text, start, position):
            if (form := _form(match[0])) != "code":
                yield match[0], form, match.start()


def _form(name: str) -> ReferenceForm:
    if "/" in name[1:]:
        return "path"
    return "at" if name[0] == "@" else "slash" if name[0] == "/" else "plugin" if ":" in name else "code"
