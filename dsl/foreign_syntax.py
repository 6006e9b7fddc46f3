"""What people bring from Prolog, SQL and Python, and what to write here. Consulted only where parsing has failed."""

import re
from typing import NamedTuple

from .diagnostics import Diagnostic
from .source import Source, Span

_LOOK_BACK = 200
_LONGEST_SIGN = 4  # in tokens, up to the fault
_FOREIGN = "`{}` is not used here"
_RULE = "a rule reads `head(X) if condition(X).`"
_CHOICE = "a relation lists values, as in `p(X)`; or write `(X = 1 or X = 2)`"
_NO_NULL = "nothing is null: write `not p(X, _)` where a row is missing"
_AGGREGATE = "an aggregate reads `count(X for p(X))`"
_LINE_START = r"(?m:^)\s*"


class _Habit(NamedTuple):
    """`sign` must cover the place of the fault, and `after` must match what stands before the sign."""

    sign: str
    message: str
    hint: str
    after: str = ""


_HABITS = [
    _Habit(r":-|<-", _FOREIGN, "write `if`, as in `p(X) if q(X).`"),
    _Habit(r"->|(?i:then|where|when)\b", _FOREIGN, _RULE, after=r"\)\s*"),
    _Habit(r"(?i:select\s+\S+( \w+)?)", "this is not SQL", "a query reads `? p(X, Y) and Y > 1.`", after=_LINE_START),
    _Habit(r"\.(decl|input|output|type)\b", _FOREIGN, "a rule defines its relation; a table is `input p(name: Text).`"),
    _Habit(r"(import|include)\s+\S+", "other rules come in by `use`", 'write `use pack.` or `use "./team.skl".`'),
    _Habit(r"!={2,}|=?\\=+|=/=|<>|≠", "that is not how to say `is not`", "write `!=`"),
    _Habit(r"={2,}|=:=", _FOREIGN, "one `=` compares"),
    _Habit(r"=<|≤", _FOREIGN, "write `<=`"),
    _Habit(r"=>|≥", _FOREIGN, "write `>=` to compare; a rule reads `p(X) if q(X).`"),
    _Habit(r"(?i:is\s+(not\s+)?(null|none))\b", _FOREIGN, _NO_NULL),
    _Habit(r"(?i:is\s+not)\b", _FOREIGN, "write `!=`"),
    _Habit(r"is\b|:=", _FOREIGN, "write `=`, as in `Y = X + 1`"),
    _Habit(r"(?i:(not\s+)?in)\b", _FOREIGN, _CHOICE),
    _Habit(r"\[", "there are no lists", _CHOICE),
    _Habit(r"(?i:(not\s+)?i?like)\b|[=!]~", _FOREIGN, 'write `starts_with(X, "a")`, `contains` or `matches`'),
    _Habit(r"(?i:exists)\s+\S", "`exists` is not used here", "write `p(X, _)`, or `not p(X, _)`"),
    _Habit(r"\*|(?i:distinct)\s+\w", "an aggregate names a value, then `for`", _AGGREGATE, after=r"count\(\s*"),
    _Habit(r"if\b|(?i:where)\b|[:|]", _FOREIGN, "write `for`", after=r"(\{|\b(count|sum|mean|min|max)\()\s*\w+\s*"),
    _Habit(
        r"for\b",
        "an aggregate takes one value",
        "to count pairs, write `sum(1 for p(X, Y))`",
        after=r"\w\(\w+(\s*,\s*\w+)+\s*",
    ),
    _Habit(r"\}", "a set is written with `for`", "as in `{X for p(X)}`; for none, `not p(_)`", after=r"[=t]\s*\{[^{]*"),
    _Habit(r"\*\*|\^", "there is no power operator", "write `X * X`", after=r"[\w)]\s*"),
    _Habit(r"%|mod\b", "there is no remainder operator", "write `X - N * floor(X / N)`", after=r"\b[A-Z]\w*[ \t]*"),
    _Habit(r"\d+([,_]\d{3})+\b", "a number has no separators", "write only its digits, as in 1000"),
    _Habit(r"[a-z]\w*(\s*=|: )", "arguments have no names", "give them in order, with `_` for any", after=r"[(,]\s*"),
    _Habit(r"_\w+", "a name cannot start with `_`", "write `_` alone for anything, or a Capitalised variable"),
    _Habit(r"\?\w+", _FOREIGN, "a variable is Capitalised, as in `Skill`", after=r"[(,]\s*"),
    _Habit(r"\$?\w+", "a param's name is `$` and lower case", "as in `param $limit = 2.`", after=r"\bparam\s+"),
    _Habit(r"\$[A-Z]\w*", "a param's name is `$` and lower case", "as in `$limit`"),
    _Habit(r'[^\s"]*[./]\w+', "a file's name needs quotes", 'quote it: "{}"', after=r"\b(use|from)\s+"),
    _Habit(r"\w+", "a test's name needs quotes", 'quote it: "{}"', after=_LINE_START + r"test\s+"),
    _Habit(r'\.\s*(message|help)\s+"', "this dot ends the invariant too early", "only its last part has a dot"),
    _Habit(r"\.(?!\d)", "no dot follows a test", "remove it", after=r"\.\s*\}\s*"),
    _Habit(r"\.[0-9]+", "a number starts with a digit", "put 0 before the point"),
    _Habit(r"&&?|AND\b", _FOREIGN, "write `and`"),
    _Habit(r"\|\|?|OR\b", _FOREIGN, "write `or`"),
    _Habit(r";", _FOREIGN, "write `or` between alternatives, and a dot at the end of a statement"),
    _Habit(r"!(?!=)|~|\\\+|¬", _FOREIGN, "write `not`"),
    _Habit(r"IF\b", "keywords are lower case", "write `if`"),
    _Habit("['`\u2018\u2019\u201c\u201d]", "text stands in straight double quotes", 'write "text"'),
    _Habit(r'"(?!(\\.|[^"\\\n])*")', "this text has no closing quote on its line", r"a quote in text is written \""),
    _Habit(r"%|//|/\*|--", _FOREIGN, "a comment starts with `#`"),
]


def habit_at(source: Source, position: int, start: int) -> Diagnostic | None:
    """The parser may have taken the beginning of a foreign sign for one of ours, so a sign can start earlier."""
    text = source.text
    earliest = max(start, position - _LOOK_BACK)
    # What was read before the fault is sound, so its texts and comments hold no sign.
    read = re.sub(r'"(\\.|[^"\\\n])*"|#.*', lambda match: '"' * len(match[0]), text[earliest:position])
    ahead = read + text[position : position + _LOOK_BACK]
    beginnings = [*(sign.start() for sign in re.finditer(r"\w+|\S", read)), len(read)][-_LONGEST_SIGN:]
    for habit in _HABITS:
        for begin in beginnings:
            # The closing quote of a text can be any distance away.
            subject, offset = (text, position) if begin == len(read) else (ahead, begin)
            match = re.compile(habit.sign).match(subject, offset)
            if not match or begin + len(match[0]) <= len(read):
                continue
            if re.search(rf"(?:{habit.after})\Z", read[:begin]):
                span = Span(source, earliest + begin, earliest + begin + len(match[0]))
                return Diagnostic("syntax", habit.message.format(span.text), span, habit.hint.replace("{}", span.text))
    return None
