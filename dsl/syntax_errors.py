"""Turns a parser's complaint into the mistake that the author probably made."""

import re
from typing import Any

from lark import Token, UnexpectedInput, UnexpectedToken

from .diagnostics import Diagnostic
from .foreign_syntax import foreign_syntax_at
from .source import Source, Span

_WORD = re.compile(r"\w+|\S")
_RUN = re.compile(r"[\w:./@-]*\w")

_DESCRIPTIONS = {
    "DOT": "a dot",
    "COMMA": "a comma",
    "COLON": "`:`",
    "LPAR": "`(`",
    "RPAR": "`)`",
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "LSQB": "`[`",
    "RSQB": "`]`",
    "EQUAL": "`=`",
    "NAME": "a lower-case name",
    "VAR": "a capitalised name",
    "PARAM": "a `$param`",
    "STRING": "text in quotes",
    **{
        word.upper(): f"`{word}`"
        for word in ("if", "and", "or", "in", "for", "from", "message", "help", "at", "expect")
    },
}
_STATEMENT_WORDS = {"use", "param", "input", "relation", "action", "invariant", "test", "expect"}
_AFTER_CONDITIONS = {"DOT", "MESSAGE", "RPAR", "RBRACE", "OR"}
_INVARIANT = 'an invariant reads: invariant name(S) error if condition message "text".'


def explain_syntax_error(source: Source, fault: UnexpectedInput, start: int) -> Diagnostic:
    text = source.text
    at_end = isinstance(fault, UnexpectedToken) and fault.token.type == "$END"
    position = len(text) if at_end else fault.pos_in_stream or 0
    word = match[0] if (match := _WORD.match(text, position)) else ""
    here = Span(source, position, position + len(word))
    if idiom := foreign_syntax_at(source, position, start):
        return idiom
    if word and not word.isprintable():
        return Diagnostic("syntax", f"there is an invisible character here, U+{ord(word[0]):04X}", here, "delete it")

    previous = _previous_token(fault)
    before = str(previous or "")
    end = (previous.end_pos or 0) if previous else start
    after = Span(source, end, end)
    parser: Any = fault.interactive_parser
    expected: set[str] = parser.accepts() if parser else set()
    on_new_line = at_end or "\n" in text[end:position]

    if word == "," and ("AND" in expected or expected <= _AFTER_CONDITIONS):
        return Diagnostic("syntax", "a comma does not join conditions", here, "write `and`")
    if word in (",", "and", "or") and "IF" in expected:
        return Diagnostic(
            "syntax", "a rule has one conclusion", here, "write a fact or a rule for each, with its own dot"
        )
    if at_end and "EXPECT" in expected:
        return Diagnostic("syntax", "this test is still open", after, "close it with `}`")
    if word == "(" and before in _STATEMENT_WORDS:
        return Diagnostic("syntax", f"`{before}` is a keyword", here, "give the relation another name")
    last = Span(source, end - len(before), end)
    if before == "if" and expected == {"LPAR"}:
        return Diagnostic("syntax", "the name before `if` needs its arguments", last, "write `()` if there are none")
    if before in ("NOT", "Not"):
        return Diagnostic("syntax", "keywords are lower case", last, "write `not`")
    if previous and previous.type in ("VAR", "NAME") and word == "(" and before[0].isupper():
        return Diagnostic("syntax", "a relation's name is lower case", last, f"write `{_snake_case(before)}`")
    if previous and previous.type == "NAME" and position == end and (word == "-" or word[:1].isupper()):
        whole = Span(source, last.start, _run_end(text, position))
        if "RPAR" not in expected:
            hint = f"write `{_snake_case(whole.text)}`"
            return Diagnostic("syntax", "a name has only lower-case letters, digits and `_`", whole, hint)
    if previous and previous.type in ("NAME", "NUMBER") and "RPAR" in expected and position == end:
        whole = Span(source, last.start, _run_end(text, position))
        if whole.end > position:
            return Diagnostic("syntax", "text needs quotes", whole, f'quote it: "{whole.text}"')
    if previous and previous.type == "NAME" and "RPAR" in expected and word.isalnum() and word != "for":
        return Diagnostic("syntax", f"`{before}` is neither text nor a variable", last, "put text in double quotes")
    if expected == {"COLON"} or (expected == {"VAR"} and previous):
        hint = "a column is written `name: Type`, and the types are Text, Skill and Number"
        return Diagnostic(
            "syntax", f"`{before}` needs a type" if "COLON" in expected else f"`{before}` is no type", last, hint
        )
    if (expected == {"LPAR"} or (expected == {"LPAR", "NAME"} and word == ".")) and previous:
        return Diagnostic(
            "syntax", f"`{before}` needs its arguments", last, "write them in `(...)`, even if there are none"
        )
    if "NAME" in expected and "VAR" not in expected and word[:1].isupper():
        return Diagnostic("syntax", "a name here is lower case", here, f"write `{_snake_case(word)}`")
    if word in ("message", "help") and "MESSAGE" not in expected and "HELP" not in expected and "DOT" in expected:
        return Diagnostic("syntax", f"only an invariant has a `{word}`", here, _INVARIANT)
    if "HELP" in expected and re.match(r'\w+ +"', text[position:]) and word not in _STATEMENT_WORDS:
        return Diagnostic("syntax", f"an invariant has no `{word}`", here, "advice follows the word `help`")
    if "MESSAGE" in expected and (word in (".", "help") or at_end):
        return Diagnostic("syntax", "this invariant has no message", after if at_end else here, _INVARIANT)
    if word in ("error", "warning", "note") and "IF" in expected:
        return Diagnostic("syntax", "only an invariant has a severity", here, _INVARIANT)
    if "DOT" in expected and (on_new_line or word == "}"):
        hint = "end the statement with a dot" + (", or go on with `and`" if "AND" in expected and not at_end else "")
        return Diagnostic("syntax", "a dot is missing here", after, hint)
    if "AND" in expected and before in (")", "}") and (word == "not" or re.match(r"\w+\(", text[position:])):
        return Diagnostic("syntax", "nothing joins these two conditions", here, "write `and` or `or` between them")
    if word in ("<", ">", "=", "!") and "AND" in expected:
        return Diagnostic("syntax", "comparisons do not chain", here, "write `A < B and B < C`")
    if word == "." and "RPAR" in expected:
        return Diagnostic("syntax", "a `(` is still open here", here, "write `)`")
    if word == ")" and "DOT" in expected:
        return Diagnostic("syntax", "this `)` closes nothing", here, "remove it")
    if word == "if" and "AND" in expected:
        return Diagnostic("syntax", "a rule has one `if`", here, "write `and`, or end the rule before with a dot")
    if word == "expect":
        return Diagnostic("syntax", "`expect` belongs in a test", here, 'write `test "name" { expect p(1). }`')
    found = "the text ends here" if at_end else f"`{word}` cannot stand here"
    return Diagnostic("syntax", found, after if at_end else here, _expectation(expected, before))


def _run_end(text: str, position: int) -> int:
    """Where an unquoted name such as `pdf:extract` or `web.fetch` ends."""
    run = _RUN.match(text, position)
    return run.end() if run else position


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|-", "_", name).lower()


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
