"""Nothing that a rule or a fact says is ever run as SQL or as Python."""

import re
from contextlib import closing

import duckdb
import pytest

from skilllog.dsl import as_literal
from skilllog.engine.datalog import Limits, clause_code
from skilllog.engine.datalog.backends.duckdb import DuckDB
from skilllog.engine.datalog.limits import Watchdog

from ..dsl.written import answer, errors
from .given import Given

AWKWARD = [
    *[
        "'; DROP TABLE p; --",
        '" OR 1=1',
        "$v1",
        "$1",
        "?",
        "%",
        "\\",
        "{0}",
        "a\nb",
        "a\0b",
        "",
        " ",
        "\U0001f600",
        "\uffff",
    ],
    *[
        "__import__('os').getcwd()",
        "True",
        "None",
        "NULL",
        "nan",
        "1",
        "1.0",
        "X",
        "_",
        "X/0",
        "~p",
        "p0",
        "é",
        "e\u0301",
    ],
]
COPY = "q(X) if p(X) and not other(X). other(X) if p(X) and X != X."


def test_as_constants():
    facts = " ".join(f"p(X) if X = {as_literal(text)}." for text in AWKWARD)
    assert answer(facts + COPY, "q(X)") == sorted(AWKWARD)


def test_as_facts():
    facts = Given({"p": [(text,) for text in AWKWARD]})
    rules = "input p(text: Text)." + COPY
    assert answer(rules, "q(X)", facts) == sorted(AWKWARD)
    assert answer(rules, "All = join(X for q(X))", facts) == [", ".join(sorted(AWKWARD))]
    assert answer(rules, "q(X) and N = length(X) and U = upper(X)", facts) == [
        (text, len(text), text.upper()) for text in sorted(AWKWARD)
    ]
    assert answer(rules, "q(X) and q(Y) and contains(X, Y) and X > Y", facts) == sorted(
        (x, y) for x in AWKWARD for y in AWKWARD if y in x and x > y
    )


@pytest.mark.parametrize("name", ["select", "read_csv", "duckdb_settings", "sqlite_master", "t1", "old", "new", "main"])
def test_a_relation_may_have_a_name_that_sql_knows(name):
    rules = f"relation {name}(key: Number, n: max Number). {name}(1, 1). {name}(K, 2) if {name}(K, _)."
    assert answer(rules, f"{name}(_, N)") == [2]


@pytest.mark.parametrize("call", ['read_text("notes.txt")', 'getenv("HOME")', 'eval("1")'])
def test_only_the_languages_own_functions_can_be_called(call):
    assert errors(f"p(X) if X = {call}.")[0].message.startswith("there is no function")


def test_generated_python_holds_no_word_of_the_rules_or_facts(monkeypatch):
    sources, compiled = [], clause_code.compiled
    monkeypatch.setattr(clause_code, "compiled", lambda source: sources.append(source) or compiled(source))
    rules = "input exec(text: Text). " + " ".join(
        f"""lambda(Import, N) if exec(Import) and Import != {as_literal(text)} and not exec(concat(Import, "!"))
            and N = 1.5 * count(Os for exec(Os) and (Os = {as_literal(text)} or contains(Os, Import))) + 7."""
        for text in AWKWARD
    )
    assert {row[0] for row in answer(rules, "lambda(X, N)", Given({"exec": [(t,) for t in AWKWARD]}))} == set(AWKWARD)
    words = {word for source in sources for word in re.findall(r"\w+|\S", re.sub(r"\b[kv]\d+\b", "", source))}
    keywords = {"for", "in", "if", "is", "not", "lambda", "None", "True", "any", "finite", "meter", "member", "_", "0"}
    keywords |= {"def", "run", "tables", "given", "cache", "return"}
    assert {"lambda", "meter"} <= words <= keywords | set("()[]{},:|=!<>")


def test_the_database_itself_reaches_no_file(tmp_path):
    (tmp_path / "own.csv").write_text("a\n1\n")
    with closing(DuckDB(Watchdog(Limits()))) as backend:
        for sql in [
            f"FROM read_csv('{tmp_path / 'own.csv'}')",
            f"COPY (SELECT 1) TO '{tmp_path / 'new.csv'}'",
            "SET enable_external_access = true",
        ]:
            with pytest.raises(duckdb.Error, match=r"disabled|locked"):
                backend._connection.execute(sql)
    assert [path.name for path in tmp_path.iterdir()] == ["own.csv"]


def test_a_file_name_that_is_not_utf8_is_made_legible():
    assert answer("input p(text: Text).", "p(X)", Given({"p": [("a\udcff",)]})) == ["a\\udcff"]
