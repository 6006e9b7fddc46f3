"""Turns a parser's complaint into the mistake that the author probably made, such as a habit from Prolog or SQL."""

import re
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput, UnexpectedToken

from .diagnostics import Diagnostic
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
_LOOK_BACK = 200
_MAX_SIGN_TOKENS = 4  # in tokens, up to the fault
_FOREIGN = "`{}` is not used here"
_RULE = "a rule reads `head(X) if condition(X).`"
_LIST = "write `X in [1, 2]`, or `X not in [1, 2]`"
_NO_NULL = "nothing is null: write `not p(X, _)` where a row is missing"
_AGGREGATE = "an aggregate reads `count(X for p(X))`"
_LINE_START = r"(?m:^)\s*"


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


class _Idiom(NamedTuple):
    """A foreign construct and its hint. `sign` must cover the fault, and `after` must match what precedes the sign."""

    sign: str
    message: str
    hint: str
    after: str = ""


_IDIOMS = [
    _Idiom(r":-|<-", _FOREIGN, "write `if`, as in `p(X) if q(X).`"),
    _Idiom(r"->|(?i:then|where|when)\b", _FOREIGN, _RULE, after=r"\)\s*"),
    _Idiom(r"(?i:else|otherwise)\b", _FOREIGN, "a choice reads `first(A if condition, B)`", after=r"[\w)\"]\s+"),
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
    beginnings = [*(sign.start() for sign in re.finditer(r"\w+|\S", read)), len(read)][-_MAX_SIGN_TOKENS:]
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
