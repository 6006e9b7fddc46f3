"""Turns a parser's complaint into the slip that the author probably made."""

import re
from typing import Any

from lark import Token, UnexpectedInput, UnexpectedToken

from .diagnostics import Diagnostic
from .source import Source, Span

_WORD = re.compile(r"\w+|\S")

# What stands at the fault, and what to write in its place.
_FOREIGN = [
    (re.compile(pattern), message, hint)
    for pattern, message, hint in [
        (r":-|<-", "`{}` is not used here", "write `if`, as in `p(X) if q(X).`"),
        (r"(?<==)=+", "`==` is not used here", "one `=` compares"),
        (r"(?<=<)>|\\=", "that is not how to say `is not`", "write `!=`"),
        (r"&&?|AND\b", "`{}` is not used here", "write `and`"),
        (r"\|\|?|OR\b", "`{}` is not used here", "write `or`"),
        (r";", "`;` is not used here", "write `or` between alternatives, and a dot at the end of a statement"),
        (r"!(?!=)|~|\\\+", "`{}` is not used here", "write `not`"),
        (r"IF\b", "keywords are lower case", "write `if`"),
        ("['`\u2018\u2019\u201c\u201d]", "text stands in straight double quotes", 'write "text"'),
        (r'"(?!(\\.|[^"\\\n])*")', "this text has no closing quote on its line", r"a quote inside text is written \""),
        (r"%|(?<=/)[/*]|//|/\*|--", "that is not how a comment starts", "a comment starts with `#`"),
    ]
]

_DESCRIPTIONS = {
    "DOT": "a dot",
    "COMMA": "a comma",
    "COLON": "`:`",
    "LPAR": "`(`",
    "RPAR": "`)`",
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "EQUAL": "`=`",
    "NAME": "a lower-case name",
    "VAR": "a capitalised name",
    "PARAM": "a `$param`",
    "STRING": "text in quotes",
    **{word.upper(): f"`{word}`" for word in ("if", "and", "or", "for", "from", "message", "help", "at", "expect")},
}
_STATEMENT_WORDS = {"use", "param", "input", "relation", "action", "invariant", "test", "expect"}
_INVARIANT = 'an invariant reads: invariant name(S) error if condition message "text".'


def explain_slip(source: Source, fault: UnexpectedInput, start: int) -> Diagnostic:
    text = source.text
    at_end = isinstance(fault, UnexpectedToken) and fault.token.type == "$END"
    position = len(text) if at_end else fault.pos_in_stream or 0
    word = match[0] if (match := _WORD.match(text, position)) else ""
    here = Span(source, position, position + len(word))
    for pattern, message, hint in _FOREIGN:
        if match := pattern.match(text, position):
            return Diagnostic("syntax", message.format(match[0]), Span(source, position, match.end()), hint)

    previous = _previous_token(fault)
    before = str(previous or "")
    end = (previous.end_pos or 0) if previous else start
    after = Span(source, end, end)
    parser: Any = fault.interactive_parser
    expected: set[str] = parser.accepts() if parser else set()
    on_new_line = at_end or "\n" in text[end:position]

    if word == "," and "AND" in expected:
        return Diagnostic("syntax", "a comma does not join conditions", here, "write `and`")
    if word == "(" and before in _STATEMENT_WORDS:
        return Diagnostic("syntax", f"`{before}` is a keyword", here, "give the relation another name")
    if previous and previous.type in ("VAR", "NAME") and word == "(" and before[0].isupper():
        span = Span(source, end - len(before), end)
        return Diagnostic("syntax", "a relation's name is lower case", span, f"write `{before.lower()}`")
    if "NAME" in expected and "VAR" not in expected and word[:1].isupper():
        return Diagnostic("syntax", "a name here is lower case", here, f"write `{word.lower()}`")
    if previous and previous.type == "NAME" and position == end and (word == "-" or word[:1].isupper()):
        return Diagnostic("syntax", "a name has only lower-case letters, digits and `_`", here, "write `like_this`")
    if word in ("message", "help") and "MESSAGE" not in expected and "HELP" not in expected and "DOT" in expected:
        return Diagnostic("syntax", f"only an invariant has a `{word}`", here, _INVARIANT)
    if "MESSAGE" in expected and (word in (".", "help") or at_end):
        return Diagnostic("syntax", "this invariant has no message", after if at_end else here, _INVARIANT)
    if word in ("error", "warning", "note") and "IF" in expected:
        return Diagnostic("syntax", "only an invariant has a severity", here, _INVARIANT)
    if "DOT" in expected and (on_new_line or word == "}"):
        hint = "end the statement with a dot" + (", or go on with `and`" if "AND" in expected and not at_end else "")
        return Diagnostic("syntax", "a dot is missing here", after, hint)
    if word == "." and "RPAR" in expected and position == end and text[position + 1 : position + 2].isalpha():
        return Diagnostic("syntax", "text with a dot in it needs quotes", here, "quote it")
    found = "the text ends here" if at_end else f"`{word}` cannot stand here"
    return Diagnostic("syntax", found, after if at_end else here, _expectation(expected, before))


def _previous_token(fault: UnexpectedInput) -> Token | None:
    history = getattr(fault, "token_history", None)
    if history and history[-1] is not None:
        return history[-1]  # type: ignore[no-any-return]
    last = fault.state.value_stack[-1] if fault.state and fault.state.value_stack else None
    while last is not None and not isinstance(last, Token):
        last = next((child for child in reversed(last.children) if child is not None), None)
    return last


def _expectation(expected: set[str], before: str) -> str:
    if "INVARIANT" in expected:
        return "a statement starts here: a fact, a rule, `invariant`, `input`, `param`, `use`, `test` or `? query.`"
    if "NUMBER" in expected:
        return "expected a condition or a value"
    if expected == {"NAME"} and before == ")":
        return f"expected `error`, `warning` or `note`; {_INVARIANT}"
    *others, last = [words for name, words in _DESCRIPTIONS.items() if name in expected] or ["something else"]
    return f"expected {', '.join(others)} or {last}" if others else f"expected {last}"
