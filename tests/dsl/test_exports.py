"""A file's helpers stay out of sight and out of the way, and their names still resolve."""

import pytest

from skilllog import Library, RuleError, Source

CHAIN = {"a": "depends-on: b", "b": ""}


def with_rules(root, text):
    return Library.open(root).with_rules(Source("team.skl", text))


def test_the_listing_is_a_vocabulary_and_json_has_everything(cli, make_library):
    root = make_library(CHAIN)
    short, whole = cli("rules", "-L", root).out, cli("rules", "--all", "-L", root).out
    listed = cli("rules", "-L", root, "--format", "json").json
    assert listed == cli("rules", "--all", "-L", root, "--format", "json").json
    for each in listed:
        assert f" {each['signature']}" in whole
        assert (f"{each['kind']} {each['signature']}" in short) != each["hidden"], each["name"]
    shown = {
        each["name"] for each in listed if not each["hidden"] and each["kind"] not in ("invariant", "param", "type")
    }
    assert {"needs", "dep", "mentions"} <= shown and len(shown) <= 110


def test_a_relation_with_a_helpers_name_is_apart_from_it(make_library):
    library = with_rules(make_library(CHAIN), 'backbone("b", "a"). positive_edge(1).')
    assert library.warnings == [] and library.check().findings == ()
    assert library.query("backbone(A, B) and positive_edge(N)") == [{"A": "b", "B": "a", "N": 1}]
    assert "is your own" in with_rules(make_library(CHAIN), 'needs("b", "a").').warnings[0]


def test_a_helper_can_be_asked_extended_and_replaced(make_library):
    root = make_library(CHAIN)
    assert Library.open(root).why('backbone("a", "b")').holds
    assert with_rules(root, 'extend backbone("b", "a").').query("acyclic(A, _)") == [{"A": "a"}, {"A": "b"}]
    assert with_rules(root, 'replace backbone("x", "y").').query("backbone(A, _)") == [{"A": "x"}]


def test_a_teams_file_hides_its_helpers_from_the_files_that_use_it(make_library):
    files = {
        "base.skl": "export top, $n.\nparam $n = 1.\nstep($n).\ntop(X) if step(X).",
        "team.skl": 'use "base.skl".\nstep(2).',
    }
    root = make_library(CHAIN, files)
    library = Library.open(root, rules=root / "team.skl")
    assert library.query("top(A) and step(B)") == [{"A": 1, "B": 2}]
    assert [(each.file, each.hidden) for each in library.rules("step")] == [("base.skl", True), ("team.skl", False)]


def test_only_a_files_own_names_can_be_exported(make_library):
    with pytest.raises(RuleError, match=r"does not define `tops`[\s\S]*did you mean `top`"):
        with_rules(make_library(CHAIN), "export tops. top(1).")


def test_export_is_still_free_as_a_relations_name(make_library):
    library = with_rules(make_library(CHAIN), 'export("a"). sent(X) if export(X) and export (X).')
    assert library.query("sent(X)") == [{"X": "a"}]
