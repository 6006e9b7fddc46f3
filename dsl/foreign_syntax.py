"""What people bring from Prolog, SQL and Python, and what to write here. Consulted only where parsing has failed."""

import re
from typing import NamedTuple

from .diagnostics import Diagnostic
from .source import Source, Span

_LOOK_BACK = 200
_LONGEST_SIGN = 4  # in tokens, up to the fault
_FOREIGN = "`{}` is not used here"
_RULE = "a rule reads `head(X) if condition(X).`"
_LIST = "write `X in [1, 2]`, or `X not in [1, 2]`"
_NO_NULL = "nothing is null: write `not p(X, _)` where a row is missing"
_AGGREGATE = "an aggregate reads `count(X for p(X))`"
_LINE_START = r"(?m:^)\s*"


class _Idiom(NamedTuple):
    """A foreign construct and its hint. `sign` must cover the fault, and `after` must match what precedes the sign."""

    sign: str
    message: str
    hint: str
    after: str = ""


_IDIOMS = [
    _Idiom(r":-|<-", _FOREIGN, "write `if`, as in `p(X) if q(X).`"),
    _Idiom(r"->|(?i:then|where|when)\b", _FOREIGN, _RULE, after=r"\)\s*"),
    _Idiom(r"(?i:select\s+\S+( \w+)?)", "this is not SQL", "a query reads `? p(X, Y) and Y > 1.`", after=_LINE_START),
    _Idiom(r"\.(decl|input|output|type)\b", _FOREIGN, "a rule defines its relation; a table is `input p(name: Text).`"),
    _Idiom(r"(import|include)\s+\S+", "other rules come in by `use`", 'write `use pack.` or `use "./team.skl".`'),
    _Idiom(r"!={2,}|=?\\=+|=/=|<>|≠", "that is not how to say `is not`", "write `!=`"),
    _Idiom(r"={2,}|=:=", _FOREIGN, "one `=` compares"),
    _Idiom(r"=<|≤", _FOREIGN, "write `<=`"),
    _Idiom(r"=>|≥", _FOREIGN, "write `>=` to compare; a rule reads `p(X) if q(X).`"),
    _Idiom(r"(?i:is\s+(not\s+)?(null|none))\b", _FOREIGN, _NO_NULL),
    _Idiom(r"(?i:is\s+not)\b", _FOREIGN, "write `!=`"),
    _Idiom(r"is\b|:=", _FOREIGN, "write `=`, as in `Y = X + 1`"),
    _Idiom(r"(NOT\s+)?IN\b", "keywords are lower case", _LIST),
    _Idiom(r",", "a list stands in square brackets", _LIST, after=r"\bin\s*\([^(),]*"),
    _Idiom(r"(?i:(not\s+)?i?like)\b|[=!]~", _FOREIGN, 'write `starts_with(X, "a")`, `contains` or `matches`'),
    _Idiom(r"(?i:exists)\s+\S", "`exists` is not used here", "write `p(X, _)`, or `not p(X, _)`"),
    _Idiom(r"\*|(?i:distinct)\s+\w", "an aggregate names a value, then `for`", _AGGREGATE, after=r"count\(\s*"),
    _Idiom(r"if\b|(?i:where)\b|[:|]", _FOREIGN, "write `for`", after=r"(\{|\b(count|sum|mean|min|max)\()\s*\w+\s*"),
    _Idiom(
        r"for\b",
        "an aggregate takes one value",
        "to count pairs, write `sum(1 for p(X, Y))`",
        after=r"\w\(\w+(\s*,\s*\w+)+\s*",
    ),
    _Idiom(r"\}", "a set is written with `for`", "as in `{X for p(X)}`; for none, `not p(_)`", after=r"[=t]\s*\{[^{]*"),
    _Idiom(r"\*\*|\^", "there is no power operator", "write `X * X`", after=r"[\w)]\s*"),
    _Idiom(r"%|mod\b", "there is no remainder operator", "write `mod(X, N)`", after=r"\b[A-Z]\w*[ \t]*"),
    _Idiom(r"\d+([,_]\d{3})+\b", "a number has no separators", "write only its digits, as in 1000"),
    _Idiom(r"[a-z]\w*(\s*=|: )", "arguments have no names", "give them in order, with `_` for any", after=r"[(,]\s*"),
    _Idiom(r"_\w+", "a name cannot start with `_`", "write `_` alone for anything, or a Capitalised variable"),
    _Idiom(r"\?\w+", _FOREIGN, "a variable is Capitalised, as in `Skill`", after=r"[(,]\s*"),
    _Idiom(r"\$?\w+", "a param's name is `$` and lower case", "as in `param $limit = 2.`", after=r"\bparam\s+"),
    _Idiom(r"\$[A-Z]\w*", "a param's name is `$` and lower case", "as in `$limit`"),
    _Idiom(r'[^\s"]*[./]\w+', "a file's name needs quotes", 'quote it: "{}"', after=r"\b(use|from)\s+"),
    _Idiom(r"\w+", "a test's name needs quotes", 'quote it: "{}"', after=_LINE_START + r"test\s+"),
    _Idiom(r'\.\s*(message|help)\s+"', "this dot ends the invariant too early", "only its last part has a dot"),
    _Idiom(r"\.(?!\d)", "no dot follows a test", "remove it", after=r"\.\s*\}\s*"),
    _Idiom(r"\.[0-9]+", "a number starts with a digit", "put 0 before the point"),
    _Idiom(r"&&?|AND\b", _FOREIGN, "write `and`"),
    _Idiom(r"\|\|?|OR\b", _FOREIGN, "write `or`"),
    _Idiom(r";", _FOREIGN, "write `or` between alternatives, and a dot at the end of a statement"),
    _Idiom(r"!(?!=)|~|\\\+|¬", _FOREIGN, "write `not`"),
    _Idiom(r"IF\b", "keywords are lower case", "write `if`"),
    _Idiom("['`\u2018\u2019\u201c\u201d]", "text stands in straight double quotes", 'write "text"'),
    _Idiom(r'"(?!(\\.|[^"\\\n])*")', "this text has no closing quote on its line", r"a quote in text is written \""),
    _Idiom(r"%|//|/\*|--", _FOREIGN, "a comment starts with `#`"),
]


def foreign_syntax_at(source: Source, position: int, start: int) -> Diagnostic | None:
    """Diagnoses foreign syntax at a fault. A sign may start earlier, if the parser took its beginning for ours."""
    text = source.text
    earliest = max(start, position - _LOOK_BACK)
    # What was read before the fault is sound, so its texts and comments hold no sign.
    read = re.sub(r'"(\\.|[^"\\\n])*"|#.*', lambda match: '"' * len(match[0]), text[earliest:position])
    ahead = read + text[position : position + _LOOK_BACK]
    beginnings = [*(sign.start() for sign in re.finditer(r"\w+|\S", read)), len(read)][-_LONGEST_SIGN:]
    for idiom in _IDIOMS:
        for begin in beginnings:
            # The closing quote of a text can be any distance away.
            subject, offset = (text, position) if begin == len(read) else (ahead, begin)
            match = re.compile(idiom.sign).match(subject, offset)
            if not match or begin + len(match[0]) <= len(read):
                continue
            if re.search(rf"(?:{idiom.after})\Z", read[:begin]):
                span = Span(source, earliest + begin, earliest + begin + len(match[0]))
                return Diagnostic("syntax", idiom.message.format(span.text), span, idiom.hint.replace("{}", span.text))
    return None
