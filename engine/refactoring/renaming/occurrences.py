"""The places where a text holds a name, and the cues that the text around each gives. Rules weigh the cues."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from typing import NamedTuple

_PATH_BEFORE = re.compile(r"""[^\s"'`()\[\]<>|,;=*]*+$""")
_PATH_AFTER = re.compile(r"(?:[/\\]++[\w.%-]*+)*+")
_QUALIFIER = re.compile(r"(?<![\w-])[\w-]++:$")
_REACH = 200
_NEIGHBOURING_LINES = 2
_MOST_LINES_OF_A_LIST = 500

_MARK = r"""[`*"'\u201c\u201d\u2018\u2019]*+"""
_SIGN = rf"{_MARK}[/@$]?"
_NAME = r"\w++(?:-\w++)*+"
_JOIN = r"(?:\s*+(?:[,/+&\u2192\u2194\u3001]|-+>)\s*+(?:and\s|or\s)?|\s(?:and|or)\s)"
_SKILLS_KEY = r"""(?<![\w-])["']?(?:[\w-]*[-_])?(?:skills?|skill[-_]name)["']?\s*+[:=]"""
_ITEM = r"^[\s>]*+(?:(?:[-*+]|\d++[.)]|#++|[\u2500-\u257f|][\u2500-\u257f\s|-]*+)\s*+)?"
_ENDS_ITEM = r"[ \t]*+(?:$|[|:(,\u2013\u2014\u2192\uff1a\uff08]|(?:--?>?|#|\.\.+)\s)"

# Each cue's patterns for the text that ends at the name, and for that which follows it.
_WORDINGS = [
    (cue, re.compile(rf"(?:{before})\Z", re.MULTILINE | re.IGNORECASE), re.compile(after, re.MULTILINE))
    for cue, before, after in (
        ("call", r"""\bSkill\(\s*+(?:\{\s*+)?(?:(?:skill|name|command)\s*+[=:]\s*+)?\\?["'`]?/?""", ""),
        ("skills_key", rf"""{_SKILLS_KEY}\s*+\[?(?:\s*+["']?[\w:/@.-]++["']?\s*+,)*+\s*+["']?""",
         r"""["']?[ \t]*+(?:[,\]}#]|$)"""),
        ("called_skill", rf"\bthe\s++{_SIGN}|[`*\"'/]", rf"{_MARK}\s++(?:sub-)?[Ss]kill\b(?!-)"),
        ("called_skill", r"\b(?:use|see|run|invoke|call|load)s?\s++", r"\s++skill\b(?!-)"),
        ("called_skill", r"\bskill(?::| named| called)?\**+\s++[`*\"']++/?|--skills?[ =]", ""),
        ("beside_skill", "", rf"{_MARK}\s++[Ss]kills?\b"),
        ("beside_skill", r"\bskills?:?\s++", ""),
        ("agent", r"""\bsubagent_type["']?\s*+[=:]\s*+["'`]?|^agent:\s*+["']?""", ""),
        ("agent", "", rf"{_MARK}\s++(?:[Ss]ub-?)?[Aa]gent\b(?!-)"),
        ("slash", r"(?<![\w/.:~}<\\*-])(?<!GET )(?<!PUT )(?<!POST )(?<!PATCH )(?<!DELETE )/", ""),
        ("command_line", r"^[ \t]*+(?:> )?/", r"[ \t]|$"),
        ("code", r"`[/@$]?", "[` (]"),
        ("bold", r"\*\*[`/]*+", r"[`:]*+\*\*"),
        ("link_text", rf"\[{_SIGN}", rf"{_MARK}\][(\[]"),
        ("alone", rf"(?:{_ITEM}|\|\s*+){_SIGN}", rf"/?{_MARK}{_ENDS_ITEM}"),
        ("pointed", rf"\b(?:use|see|run|invoke|call|load|type|routes? to)s?\s++(?:the\s++)?{_SIGN}", ""),
        ("article", r"\b(?:an?|your|our|any|each|every) (?:[a-z]++ )?", ""),
        ("package", r"\b(?:(?:pip3?|npm|pnpm|yarn|conda|brew|cargo|uv) (?:install|add|i) [^\n#;&|`]*|npx |uvx )", ""),
        ("sent_on", rf"\b(?:use|see|invoke)\s++(?:the\s++)?{_MARK}", rf"""{_MARK}(?:[.,;)]|\s++instead\b|["']?$)"""),
    )
]  # fmt: skip
_NAME_BEFORE = re.compile(rf"(?<![\w-])(?P<name>{_NAME})(?P<mark>{_MARK}){_JOIN}{_SIGN}\Z")
_NAME_AFTER = re.compile(rf"{_MARK}{_JOIN}(?P<mark>{_SIGN})(?P<name>{_NAME})")
_HEAD = re.compile(rf"{_ITEM}\[?{_SIGN}(?:[\w-]++:(?=\w))?({_NAME})(?:/?{_MARK}{_ENDS_ITEM}|{_MARK}\]|[`*])")
_MARKED = re.compile(rf"(?:`|\*\*)/?({_NAME})(?:`|\*\*)")
_CELL = re.compile(rf"\| *+{_SIGN}({_NAME}){_MARK} *+(?=\|)")
_LIST_ITEM = re.compile(r"""\s*+(?:-\s++["']?[\w:/@.-]++["']?|["'][\w:/@.-]++["'],?)\s*+(?:#.*+\s*+)?$""")
_LIST_KEY = re.compile(rf"\s*+(?:- )?{_SKILLS_KEY}\s*+\[?\s*+(?:#.*+\s*+)?$")


class Occurrence(NamedTuple):
    """A name in a text, with the text on either side. Lines count from 1 and columns from 0."""

    line: int
    column: int
    word: str
    before: str
    after: str

    @property
    def path_before(self) -> str:
        """The steps of a path that lead to the name, with their last slash."""
        found = _PATH_BEFORE.search(self.before) if self.before.endswith(("/", "\\")) else None
        return re.sub(r"\\+", "/", found[0]) if found else ""

    @property
    def path_after(self) -> str:
        found = _PATH_AFTER.match(self.after)
        # In a string, `\n` after a name is a line's end.
        return re.sub(r"\\+", "/", found[0]).rstrip(".") if found and not re.match(r'\\[nt"]\b|\\"', found[0]) else ""

    @property
    def qualifier(self) -> str:
        """The `plugin:` before the name."""
        return found[0] if self.before.endswith(":") and (found := _QUALIFIER.search(self.before)) else ""


def word_pattern(words: Collection[str]) -> re.Pattern[str]:
    """A pattern for any of the words where it is not part of a longer name. Chinese puts no space around a name."""

    def alone(word: str) -> str:
        letter = r"[0-9A-Za-z_\u00c0-\u024f-]" if word.isascii() else r"[\w-]"
        # `PDF` is seldom the skill `pdf`, but `PDF-Tools` is `pdf-tools`.
        return rf"(?<!{letter})(?{'i' if '-' in word else ''}:{re.escape(word)})(?!{letter})"

    return re.compile("|".join(map(alone, sorted(words, key=len, reverse=True))) or "(?!)")


def find_occurrences(lines: Sequence[str], pattern: re.Pattern[str]) -> Iterator[Occurrence]:
    """Finds a name in lines that end in `\\n`. Neighbouring lines count as its context, since prose is wrapped."""
    for number, line in enumerate(lines, 1):
        for match in pattern.finditer(line):
            start, end = match.span()
            above = lines[number - 2][-_REACH:] if number > 1 and start < _REACH else ""
            below = lines[number][:_REACH] if number < len(lines) and len(line) - end < _REACH else ""
            before, after = above + line[max(start - _REACH, 0) : start], line[end : end + _REACH] + below
            yield Occurrence(number, start, match[0], before, after)


def wording_cues(found: Occurrence, lines: Sequence[str], skills: Container[str]) -> Iterator[str]:
    """What the words around a name show. `skills` are the names of the library's other skills."""
    before = found.before.removesuffix(found.qualifier)
    yield from (cue for cue, left, right in _WORDINGS if right.match(found.after) and left.search(before))
    if re.search(r"\w[-_:]\w", found.word):
        yield "compound"
    for neighbour in (_NAME_BEFORE.search(before), _NAME_AFTER.match(found.after)):
        if neighbour and neighbour["name"] in skills and (neighbour["mark"] or "-" in neighbour["name"]):
            yield "in_series"
    near = lines[max(found.line - 1 - _NEIGHBOURING_LINES, 0) : found.line + _NEIGHBOURING_LINES]
    heads = (head[1] for line in near if (head := _HEAD.match(line, 0, _REACH)))
    cells = (name for line in near if line.startswith("|") for name in _CELL.findall(line, 0, 10 * _REACH))
    if any(name in skills for name in (*heads, *cells, *_MARKED.findall(before + found.word + found.after))):
        yield "among_skills"
    if _LIST_ITEM.match(lines[found.line - 1]):
        above = reversed(lines[max(found.line - _MOST_LINES_OF_A_LIST, 0) : found.line - 1])
        if _LIST_KEY.match(next((line for line in above if not _LIST_ITEM.match(line)), "")):
            yield "skills_key"
