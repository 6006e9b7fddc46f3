"""skilllog.toml and rule files, which may come from a stranger."""

import pytest

from skilllog import BadInput, Library, Source
from skilllog.dsl import compile_rules
from skilllog.engine.workspace import compiled

CYCLE = {"x/a": "depends-on: b", "x/b": "depends-on: a"}


def cycles(root):
    return [(each.severity, each.skills[0]) for each in Library.open(root).check().findings if each.rule == "acyclic"]


@pytest.mark.parametrize(
    ("config", "found"),
    [
        ("", [("error", "a"), ("error", "b")]),
        ('[severity]\nacyclic = "Note"', [("note", "a"), ("note", "b")]),
        ('\ufeff[severity]\r\nacyclic = "off"\r\n', []),
        ('[[ignore]]\nrule = "acyclic"\npath = "x/a"', [("error", "b")]),
        ('[[ignore]]\npath = "**/SKILL.md"', []),
    ],
)
def test_severities_and_ignores(make_library, config, found):
    assert cycles(make_library(CYCLE, {"skilllog.toml": config})) == found


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("rules = [", "not TOML"),
        ('rule = ["a.skl"]', "did you mean `rules`"),
        ('[severity]\nacyclic = "fatal"', "must be one of"),
        ('[params]\nrules = ["a.skl"]', "goes above"),
        ('[params]\nexclude = ["old"]', "goes above"),
        ('llm_url = "http://localhost:1"', "there is no key"),
        ("x = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_config_is_named(make_library, config, message):
    with pytest.raises(BadInput, match=f"skilllog.toml.*{message}"):
        Library.open(make_library(CYCLE, {"skilllog.toml": config})).check()


def test_a_severity_for_no_rule_is_warned_of(make_library):
    library = Library.open(make_library(CYCLE, {"skilllog.toml": '[severity]\nacylic = "off"'}))
    assert ["did you mean `acyclic`" in each for each in library.warnings] == [True]


def test_a_param_given_on_opening_beats_the_config(make_library):
    root = make_library(CYCLE, {"skilllog.toml": 'rules = "t.skl"\nparams = {k = 2}', "t.skl": "param $k = 1."})
    assert Library.open(root).query("K = $k") == [{"K": 2}]
    assert Library.open(root, params={"k": 3}).query("K = $k") == [{"K": 3}]


@pytest.mark.parametrize(
    ("listed", "rules"),
    [
        ("../private/secret.skl", ""),
        ("../private", ""),
        ("link.skl", ""),
        ("t.skl", 'use "../private/secret.skl".'),
        ("t.skl", 'input s(word: Text) from "../private/secret.csv".'),
        ("t.skl", 'input s(word: Text) from "{private}/secret.csv".'),
        ("t.skl", 'input s(word: Text) from "link.csv".'),
    ],
)
def test_rules_cannot_read_outside_the_library(make_library, listed, rules):
    private = make_library({}, {"secret.csv": "word\nhunter2\n", "secret.skl": "hunter2"}, root="private")
    root = make_library(CYCLE, {"skilllog.toml": f'rules = ["{listed}"]', "t.skl": rules.format(private=private)})
    for suffix in ("csv", "skl"):
        (root / f"link.{suffix}").symlink_to(private / f"secret.{suffix}")
    with pytest.raises(BadInput, match="outside the library") as fault:
        Library.open(root).check()
    assert "hunter2" not in str(fault.value)


def test_a_rule_file_that_the_user_names_may_read_beside_itself(make_library):
    team = make_library({}, {"t.skl": 'input s(word: Text) from "s.csv".', "s.csv": "word\nhello\n"}, root="team")
    assert Library.open(make_library(CYCLE), rules=team / "t.skl").query("s(W)") == [{"W": "hello"}]


def test_a_team_relation_may_share_a_bundled_name(make_library):
    library = Library.open(make_library({"a": "", "b": ""})).with_rules(Source("t", "stated_edge(7). run(8)."))
    library.edit_edge("add", "a", "depends_on", "b", reason="seen")
    assert library.query("stated_edge(X) and run(Y) and needs(A, B)") == [{"X": 7, "Y": 8, "A": "a", "B": "b"}]
    assert not library.propose_edge("add", "b", "depends_on", "a").accepted


def test_a_failed_reload_leaves_the_library_as_it_was(make_library):
    root = make_library({"a": ""}, {"skilllog.toml": 'rules = "t.skl"', "t.skl": "p(1)."})
    library = Library.open(root)
    assert library.query("p(X) and skill(S)") == [{"X": 1, "S": "a"}]
    make_library({"b": ""}, {"t.skl": "p("})
    with pytest.raises(BadInput):
        library.reload()
    assert library.count("skill(S)") == 1
    make_library({}, {"t.skl": "p(2)."})
    library.reload()
    assert library.query("p(X) and skill(S)") == [{"X": 2, "S": "a"}, {"X": 2, "S": "b"}]


def test_path(example):
    library = Library.open(example)
    way = [(edge.source, edge.target) for edge in library.path("render-page", "write-report")]
    assert way == [("render-page", "fetch-page"), ("extract-tables", "fetch-page"), ("write-report", "extract-tables")]
    assert library.path("render-page", "csv-to-json") == []


def test_compiled_rules_are_reused_until_a_used_file_changes(make_library, monkeypatch):
    compiles = []
    monkeypatch.setattr(compiled.dsl, "compile_rules", lambda *given: compiles.append(1) or compile_rules(*given))
    rules = 'use "./used.skl". q(X + 1) if p(X). test "t" { expect q(_). }'
    root = make_library(CYCLE, {"skilllog.toml": 'rules = "t.skl"', "t.skl": rules, "used.skl": "p(1)."})
    assert [Library.open(root).query("q(X)") for _ in range(2)] == [[{"X": 2}]] * 2
    assert [each.passed for each in Library.open(root).test()] == [True]
    assert len(compiles) == 1
    make_library({}, {"used.skl": "p(5)."})
    assert Library.open(root).query("q(X)") == [{"X": 6}]
    (root / "used.skl").rename(root.parent / "used.skl")
    (root / "used.skl").symlink_to(root.parent / "used.skl")
    with pytest.raises(BadInput, match="outside the library"):
        Library.open(root).query("q(X)")
