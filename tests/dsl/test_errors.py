"""Each mistake gets its kind, its place, and words that say what to do."""

import pytest

from skilllog.dsl import RuleError

from .written import compiled, errors

KNOWN = 'q("a"). r("a", "b"). n(1). input owner(skill: Skill, team: Text).\n'

# The text, what the carets point at, and a part of the message or the hint.
MISTAKES = {
    "syntax": [
        ("p(X) :- q(X).", ":-", "write `if`"),
        ("p(X) if q(X), q(X).", ",", "write `and`"),
        ("p(X) if q(X) q(X).", "q", "write `and` or `or`"),
        ("p(X) if q(X)\np(X) if r(X, _).", "", "a dot is missing"),
        ("p(X) if q(X); r(X, _).", ";", "write `or`"),
        ("p(X) if q(X) && q(X).", "&&", "write `and`"),
        ("p(X) if q(X) AND q(X).", "AND", "write `and`"),
        ("p(X) if q(X) and NOT q(X).", "NOT", "write `not`"),
        ("p(X) if q(X) and \\+ q(X).", "\\+", "write `not`"),
        ("p(X) if q(X) and !q(X).", "!", "write `not`"),
        ("p(X) if n(X) and X == 1.", "==", "one `=` compares"),
        ("p(X) if n(X) and X <> 1.", "<>", "write `!=`"),
        ("p(X) if n(X) and X !== 1.", "!==", "write `!=`"),
        ("p(X) if n(X) and X \\= 1.", "\\=", "write `!=`"),
        ("p(X) if n(X) and X =< 1.", "=<", "write `<=`"),
        ("p(X) if n(X) and X ≥ 1.", "≥", "write `>=`"),
        ("p(X) if n(X) and 0 < X < 2.", "<", "do not chain"),
        ("p(X) if n(X) and X > 1,000.", "1,000", "no separators"),
        ("p(X) if n(X) and X > .5.", ".5", "put 0 before"),
        ("p(Y) if n(X) and Y is X + 1.", "is", "write `=`"),
        ("p(Y) if n(X) and Y = X % 2.", "%", "mod(X, N)"),
        ("p(Y) if n(X) and Y = X ** 2.", "**", "X * X"),
        ("p(Y) if q(X) and Y = X.lower().", "lower().", "`lower(X)`"),
        ('p(first(X if q(X) else "b")).', "else", "first(A if condition, B)"),
        ("p(X) where q(X).", "where", "head(X) if condition(X)"),
        ("if q(X) then p(X).", "then", "head(X) if condition(X)"),
        ("p(X), s(X) if q(X).", ",", "one conclusion"),
        ("p(X) if q(X) if q(X).", "if", "one `if`"),
        ("p if q(_).", "if", "write `()`"),
        ("SELECT * FROM q;", "SELECT * FROM", "not SQL"),
        ("select x from q", "select x from", "not SQL"),
        ('p(X) if q(X) and X LIKE "a%".', "LIKE", "starts_with"),
        ('p(X) if q(X) and X not in ("a", "b").', ",", "X not in [1, 2]"),
        ("p(X) if q(X) and X is not null.", "is not null", "not p(X, _)"),
        ("p(X) if q(X) and not exists r(X, _).", "exists r", "not p(X, _)"),
        ("p(N) if N = count(*).", "*", "count(X for p(X))"),
        ("p(N) if N = count(X where q(X)).", "where", "write `for`"),
        ("p(N) if N = count(X, Y for r(X, Y)).", "for", "sum(1 for"),
        ("p() if {X for q(X)} = {}.", "}", "written with `for`"),
        ("p(X) if owner(skill=X).", "skill=", "no names"),
        ("p(_X) if q(_X).", "_X", "`_` alone"),
        ("p(?x) if q(?x).", "?x", "Capitalised"),
        ("q('a').", "'", "double quotes"),
        ("q(\u201ca\u201d).", "\u201c", "straight double quotes"),
        ('q("a).', '"', "no closing quote"),
        ("q(pdf:extract).", "pdf:extract", 'quote it: "pdf:extract"'),
        ("q(web fetch).", "web", "double quotes"),
        ('q("a".', ".", "still open"),
        ('q("a")).', ")", "closes nothing"),
        ('q(\u200b"a").', "\u200b", "U+200B"),
        ("% note", "%", "starts with `#`"),
        ("// note", "//", "starts with `#`"),
        ("my-rule(1).", "my-rule", "write `my_rule`"),
        ("myRule(1).", "myRule", "write `my_rule`"),
        ("test(1).", "(", "is a keyword"),
        (".decl p(x: symbol)", ".decl", "input p(name: Text)"),
        ("import core.", "import core.", "`use pack.`"),
        ("use ./team.skl.", "./team.skl", 'quote it: "./team.skl"'),
        ("input p(x).", "x", "needs a type"),
        ("input p(x: Text) from p.csv.", "p.csv", 'quote it: "p.csv"'),
        ("param most = 2.", "most", "`param $limit = 2.`"),
        ("invariant i(X) error if q(X).", ".", "has no message"),
        ('invariant i(X) if q(X) message "m".', "if", "`error`, `warning` or `note`"),
        ('invariant i(X) error if q(X). message "m".', '. message "', "too early"),
        ('invariant i(X) error if q(X) message "m". help "h".', '. help "', "too early"),
        ('invariant i(X) error if q(X) message "m" hint "h".', "hint", "`help`"),
        ('p(X) if q(X) message "m".', "message", "only an invariant"),
        ('test t { expect q("a"). }', "t", 'quote it: "t"'),
        ('test "t" { expect q("a").', "", "close it with `}`"),
        ('test "t" { expect q("a"). }.', ".", "no dot follows"),
    ],
    "usage": [
        ('p(Y) if q(X) and Y = capture(X, "(a").', '"(a"', "no regular expression"),
        ('p(X) if q(X) and split(X, ",").', 'split(X, ",")', "gives a value"),
        ('param $p = split("a,b", ",").', 'split("a,b", ",")', "a param has one value"),
        ("q(web-fetch).", "web-fetch", 'quote it: "web-fetch"'),
        ("p(x) if q(_).", "x", "for a variable, write X"),
        ("p(X) if q(X) and X != null.", "null", "not p(X, _)"),
        ("?- q(X).", "- q(X)", "`? p(X).`"),
        ("p(X) if n(X) and X + 1.", "X + 1", "not a condition"),
        ("p(X) if q(X) and lower(X).", "lower(X)", "Result = lower(...)"),
        ("p(N) if N = q(_).", "q(_)", "not a value"),
        ("p(count(X)) if q(X).", "count(X)", "needs a `for`"),
        ("p(max(X, 2)) if n(X).", "max(X, 2)", "greatest(A, B)"),
        ("p(avg(X for n(X))).", "avg(X for n(X))", "mean"),
        ("p(lenght(X)) if q(X).", "lenght(X)", "did you mean `length`"),
        ("p({X for q(X)}).", "{X for q(X)}", "not stored"),
        ('p(X) if q(X) and matches(X, "(?=a)").', '"(?=a)"', "no look-around"),
        ("param $a = 1 / 0.", "1 / 0", "no value"),
        ('relation p(x: Text) from "p.csv".', '"p.csv"', "declare it with `input`"),
        ("input p(x: Text, y: Number) from layers(r).", "layers(r)", "declare it with `relation`"),
    ],
    "name": [
        ('p(X) if q(X) and glob(X, "*.md").', "glob", "`matches_glob`"),
        ("p(X) if ownr(X, _).", "ownr", "did you mean `owner`"),
        ("p(X) if n(X) and X > $most.", "$most", "param $most = 1."),
        ("param $a = $a + 1.", "$a", "through itself"),
        ("param $a = 1. param $a = 2.", "param $a = 2.", "also set at main.skl:2"),
        ("input owner(skill: Skill).", "owner", "already declared, at main.skl:1"),
        ("extend zz(1).", "zz", "no relation `zz`"),
        ("relation p(x: Text) from sort(r).", "sort(r)", "strong_components"),
        ('invariant i(X) fatal if q(X) message "m".', "fatal", "error, warning, note"),
        ('invariant i(Skill) note if q(Skill) message "{Skil}".', "{Skil}", "did you mean `Skill`"),
        ('invariant q(X) note if r(X, _) message "m".', "q", "already a relation"),
    ],
    "arity": [
        ("p(X) if owner(X).", "owner(X)", "see owner(skill, team) at main.skl:1"),
        ('q("a", "b").', 'q("a", "b")', "takes 1 argument, not 2"),
        ("p(X) if q(X) and contains(X).", "contains(X)", "takes 2 arguments"),
        ("p() if {X for q(X)} = {X, Y for r(X, Y)}.", "{X for q(X)} = {X, Y for r(X, Y)}", "1 column"),
        ("relation p(x: Text, y: Number) from layers(q).", "q", "a graph has 2 columns"),
        ("relation p(x: Text) from layers(r).", "p", "gives 2 columns"),
    ],
    "type": [
        ("q(1).", "q(1).", "column 1 of `q` holds text"),
        ("p(X) if n(X) and owner(_, X).", "owner(_, X)", "column `team` of `owner`"),
        ("p(X) if q(X) and X > 1.", "X > 1", "`number(T)`"),
        ("p(X + 1) if q(X).", "X + 1", "concat(A, B)"),
        ("p(sum(X for q(X))).", "sum(X for q(X))", "`sum` needs a number"),
        ("p() if {X for q(X)} = {X for n(X)}.", "{X for q(X)} = {X for n(X)}", "compared with"),
        ("? q(X) or n(X).", "? q(X) or n(X).", "a number in one `or` branch"),
        ('invariant i() note if q(X) or n(X) message "{X}".', None, "a number in one `or` branch"),
        ('invariant i(X) note if q(X) message "m" at X, X.', None, "a file and a line"),
        ("input p(x: String).", "String", "Text, Skill, Number"),
        ("relation p(x: min Text).", "x: min Text", "a Number"),
    ],
    "safety": [
        ("p(X, Y) if q(X).", "Y", "nothing gives Y a value"),
        ("p(Skill) if q(Skil).", "Skill", "did you mean `Skil`"),
        ("p(X) if q(X) and not r(X, Y).", "Y", "write `_` for anything"),
        ("p(X) if X > 1.", "X", "add a condition"),
        ("p(X) if n(X + 1).", "X", "add a condition"),
        ('p(X) if q(X) and X = "a" or X != "b".', "X", "add parentheses"),
        ("p(X, N) if N = count(Y for r(X, Y)).", "X", "add a condition on X"),
        ("q(Fetch).", "Fetch", 'quote it: "Fetch"'),
        ("q(Web-Fetch).", "Web", 'quote it: "Web-Fetch"'),
        ("q(_).", "_", "name a variable"),
    ],
    "stratification": [
        ("p(X) if q(X) and not s(X). s(X) if p(X).", "s(X)", "p needs not s, and s needs p"),
        ("p(X) if q(X) and not p(X).", "p(X)", "p needs not p"),
        ("p(N) if N = min(X for p(X)).", "p(X)", "`cost: min Number`"),
        ("p(X) if q(X) and {Y for p(Y)} = {Y for q(Y)}.", "p(Y)", "p needs a set of p"),
        ("relation g(a: Text, b: Text) from weak_components(r). r(A, B) if g(A, B).", None, "and r needs g"),
    ],
    "limit": [
        ("p(9007199254740993).", "9007199254740993", "in quotes"),
        ("p(1e999).", "1e999", "too large"),
        (f"p(X) if {'(' * 5000}q(X){')' * 5000}.", None, "more than 64 levels"),
        (f"p(X) if {'not ' * 5000}q(X).", None, "more than 64 levels"),
        (f"p({' + '.join('1' * 5000)}).", None, "more than 64 levels"),
        (f"p(X) if {' and '.join(['(q(X) or q(X))'] * 40)}.", None, "more than 256 alternatives"),
        (f"p(X) if {' and '.join(['q(X)'] * 129)}.", None, "more than 128 conditions"),
        (f"p() if {'{X for q(X)} = {X for q(X) and ' * 15}q(X){'}' * 15}.", None, "too large"),
        (f"p(concat({', '.join('X' * 65)})) if q(X).", None, "at most 64 arguments"),
        (f"p(X) if {' and '.join(['q(X)'] * 101)}.\n" * 100, None, "more than 10,000 conditions"),
    ],
}


@pytest.mark.parametrize(
    ("code", "text", "marked", "advice"),
    [pytest.param(code, *case, id=case[0][:50]) for code, cases in MISTAKES.items() for case in cases],
)
def test_mistake(code, text, marked, advice):
    error = errors(KNOWN + text)[0]
    assert (error.code, error.span.line) == (code, 2)
    assert marked in (None, error.span.text)
    assert advice in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("p(Skill) if r(Skill, Skil).", "Skil is used only once did you mean `Skill`?"),
        ("p(count(1 for q(_))).", "a constant gives at most 1"),
        ('invariant i(X) note if q(X) message "{x}".', "{x} is shown as it stands"),
        ('invariant i(X) note if q(X) message "{length(X)}".', "{length(X)} is shown as it stands"),
    ],
)
def test_warning(text, advice):
    [warning] = compiled(KNOWN + text).program.warnings
    assert advice in f"{warning.message} {warning.hint}"


def test_a_variable_that_tells_addends_apart_or_stands_in_a_message_is_used():
    text = 'p(sum(1 for r(A, B))). invariant i(X) note if r(X, Y) message "{Y} {{x}}".'
    assert compiled(KNOWN + text).program.warnings == ()


def test_an_error_shows_its_place_and_source():
    assert str(errors("size(1).\r\np(X) if\tsise(X).\r\n")[0]).splitlines() == [
        "main.skl:2:9: error: there is no relation `sise`",
        "    p(X) if sise(X).",
        "            ^^^^",
        "    hint: did you mean `size`?",
    ]


def test_one_run_shows_several_errors_in_order():
    assert [each.span.line for each in errors("a(X) :- q(X).\nb(1).\nc(X) if q(X), q(X).\nd('x').")] == [1, 3, 4]
    found = errors(KNOWN + "a(X) if zz(X).\nb(X) if r(X).\nc(X) if not q(X).\nq(1).\nd() if not d().")
    assert [each.code for each in found] == ["name", "arity", "safety", "type", "stratification"]


@pytest.mark.parametrize("line", ["p(X) :- q(X).\n", "p(X) if zz(X).\n"])
def test_a_flood_of_errors_is_cut(line):
    assert len(errors(line * 1000)) == 20


def test_a_long_line_is_cut_round_the_fault():
    _, source, carets, _ = str(errors("p(1). " * 500 + "q(X) :- p(X).")[0]).splitlines()
    assert len(source) < 130 and source[carets.index("^") :].startswith(":-")


def test_an_error_sends_no_escape_to_the_terminal():
    assert "\x1b" not in str(errors('use "\x1b[2J.skl".')[0])


@pytest.mark.parametrize("query", ["", "q(X) or n(X)", "zz(X)", "q(X). q(Y).", 'q("\udcff")', "not q(X)", "X = $none"])
def test_a_bad_query_is_an_error_in_the_query(query):
    with pytest.raises(RuleError, match=r"^query:1:"):
        compiled(KNOWN).query(query)
