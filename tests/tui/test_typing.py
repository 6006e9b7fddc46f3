import os

import pytest

from skilllog import Library
from skilllog.tui.interpreter import (
    Vocabulary,
    complete,
    highlighted,
    is_complete,
    read_statements,
    split,
    starter_queries,
    with_values,
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('tag("a", 1.5).', "definition"),
        ('tag("a. b")', "query"),
        ("tag(X).", "query"),
        ('? tag("a").', "query"),
        ('p("a") and q("b").', "query"),
        ("param $x = 1.", "definition"),
        ("input(X)", "query"),
        ("log(X)", "query"),
        ("log", "command"),
        (":help", "command"),
        ('test "t" { expect p(1). }', "definition"),
    ],
)
def test_kinds_of_statement(text, kind):
    assert [(each.kind, each.text) for each in split(text)] == [(kind, text)]


@pytest.mark.parametrize("text", ["p(X", "p(X) and", "p(X) if q(X)", "invariant x(S)", 'test "t" { p(1).', "# doc"])
def test_an_open_statement_waits_for_more_or_an_empty_line(text):
    assert not is_complete(text)
    assert is_complete(f"{text}\n    ")


def test_a_statement_with_a_dot_is_answered_before_the_next_line_is_read():
    lines = iter(["? p(X).\n", "more\n"])
    assert next(read_statements(lines)).text == "? p(X)."
    assert list(lines) == ["more\n"]


def test_a_row_is_filled_into_its_query():
    assert with_values('p(A, "A", AB) and A != N', {"A": 'x"y', "N": 2.0}) == r'p("x\"y", "A", AB) and "x\"y" != 2'


@pytest.fixture
def vocabulary(make_library):
    return Vocabulary.of(Library.open(make_library({"web-fetch": "", "web-render": "", "mail": ""})))


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("skill(S) and depends_o| and p(S)", "skill(S) and depends_on( and p(S)"),
        ('needs("web-f|, X)', 'needs("web-fetch", X)'),
        ('needs(X, "render|")', 'needs(X, "web-render")'),
        ('edge(A, "sim|', 'edge(A, "similar_to"'),
        ("needs(Skill, X) and Sk|", "needs(Skill, X) and Skill"),
        ("edit-e|", "edit-edge "),
        ("edit-edge add mail conf|", "edit-edge add mail conflicts_with"),
        ("edit-edge add mail similar_to web-r|", "edit-edge add mail similar_to web-render"),
        ("rollback --dr|", "rollback --dry-run "),
        ("check acyc|", "check acyclic"),
        ('why needs("ma|', 'why needs("mail"'),
    ],
)
def test_the_word_at_the_cursor_is_completed(vocabulary, typed, completed):
    before, after = typed.split("|")
    first = complete(before, after, vocabulary)[0]
    assert before[: -first.replaces] + first.text + after == completed


def test_a_part_completes_by_its_name_though_a_skill_has_that_before_an_at_sign(make_library):
    files = {"odd/SKILL.md": "---\nname: lead@home\n---\n", "agents/lead.md": "---\nname: lead\n---\n"}
    vocabulary = Vocabulary.of(Library.open(make_library({}, files)))
    assert [each.text for each in complete("show lea", "", vocabulary)] == ["lead@home", "lead"]


def test_prose_is_not_completed(vocabulary):
    for typed in ("# nee", "search ma", 'description(S, "ma', 'invariant x(S) error if skill(S) message "ma'):
        assert complete(typed, "", vocabulary) == []


def test_highlighting():
    line = 'p(X) if not input("if") # if'
    found = [(line[start:end], style) for start, end, style in highlighted(line).spans]
    keyword = "bold magenta"
    assert found == [("X", "cyan"), ("if", keyword), ("not", keyword), ('"if"', "green"), ("# if", "italic")]


def test_the_three_queries_offered_have_answers(example, make_library):
    for root in (example, make_library({"a": "depends-on: gone"}), make_library({}, {"a/SKILL.md": ""}, "bare")):
        library = Library.open(root)
        assert [bool(library.query(query)) for query, _ in starter_queries(library)] == [True] * 3


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("show Two", 'show "Two Words"'),
        ('select mail "two w', 'select mail "Two Words"'),
        ('select "Two Words" ma', 'select "Two Words" mail'),
        ("load my", 'load "my rules/"'),
        ('load "my rules/"', 'load "my rules/team.skl"'),
        ("load ~/my", 'load "~/my rules/"'),
    ],
)
@pytest.mark.skipif(os.name == "nt", reason="folders end in a slash")
def test_an_argument_with_a_space_completes_in_quotes(typed, completed, tmp_path, monkeypatch):
    (tmp_path / "my rules").mkdir()
    (tmp_path / "my rules/team.skl").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    [candidate] = complete(typed, "", Vocabulary(skills=["mail", "Two Words"]))
    assert typed[: -candidate.replaces] + candidate.text == completed
