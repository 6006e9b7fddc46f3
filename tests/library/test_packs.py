import pytest

from skilllog import Library
from skilllog.rules import PACKS


def test_the_packs_pass_their_own_tests_on_every_back_end(tmp_path):
    results = Library.open(tmp_path).test(bundled=True)
    assert len(results) > 20
    assert [(each.name, each.failures) for each in results if not each.passed] == []


def test_the_example_rules_pass_their_tests(example):
    assert [each.passed for each in Library.open(example).test()] == [True] * 3


def test_the_packs_compile_without_a_warning_and_are_all_loaded(tmp_path):
    library = Library.open(tmp_path)
    assert library.warnings == []
    assert {each.pack for each in library.rules()} == PACKS.keys() - {"core"}


def test_everything_bundled_is_documented(tmp_path):
    assert [each.name for each in Library.open(tmp_path).rules() if not each.doc] == []


@pytest.mark.parametrize("folder", ["rules", "examples"])
def test_rule_files_are_formatted(example, folder):
    assert Library.fmt(example.parents[1] / folder, write=False) == []


def test_the_packs_are_as_a_repeated_check_takes_them_to_be_without_loading_them(tmp_path):
    program = Library.open(tmp_path).session.program
    assert program.warnings == () and not any(each.table for each in program.relations.values())
    assert program.downstream(["similarity"]).isdisjoint(each.relation.id for each in program.invariants)
