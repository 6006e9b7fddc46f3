"""Params, packs, invariants, actions, queries and inline tests."""

from contextlib import closing

import pytest

from skilllog.dsl import BadInput, RuleError, possible
from skilllog.engine.datalog import ENGINES, Evaluator, Limits, NoFacts, run_test, violations_of

from .written import answer, compiled, errors

PACK = {"pack": "export base, big. param $least = 2. base(1). base(2). big(X) if base(X) and X >= $least."}


def violations(text):
    program = compiled(text).program
    with closing(Evaluator(program, NoFacts())) as evaluator:
        return [each for invariant in program.invariants for each in violations_of(evaluator, invariant)]


def results(text, others=None, params=None):
    rules = compiled(text, others, params)
    return [run_test(rules, test, ENGINES, Limits()) for test in rules.tests]


def test_a_param_is_set_by_the_caller_then_the_user_then_the_pack():
    assert answer(compiled("use pack.", PACK), "big(X)") == [2]
    assert answer(compiled("use pack. param $least = 1.", PACK), "big(X)") == [1, 2]
    assert answer(compiled("use pack. param $least = 1.", PACK, {"least": "3"}), "big(X)") == []


def test_a_param_is_computed_from_others_in_any_order():
    assert answer('param $a = concat($b, text($c * 2)). param $b = "v". param $c = 2.', "X = $a") == ["v4"]


@pytest.mark.parametrize(
    ("params", "message"), [({"lest": 1}, "did you mean `.least`"), ({"least": "many"}, 'takes a number, not "many"')]
)
def test_a_bad_setting_is_refused(params, message):
    with pytest.raises(BadInput, match=message):
        compiled("use pack.", PACK, params)


def test_extend_adds_to_a_bundled_relation():
    assert answer(compiled("use pack. extend base(3).", PACK), "big(X)") == [2, 3]


def test_replace_drops_the_bundled_definition():
    assert answer(compiled("use pack. replace base(3). replace base(4).", PACK), "big(X)") == [3, 4]


def test_a_users_name_is_their_own_even_where_a_pack_has_it():
    rules = compiled('use pack. base("x", "y"). mine(X) if base(X, _).', PACK)
    assert answer(rules, "mine(X) and big(N)") == [("x", 2)]
    assert "`extend base(...)`" in rules.program.warnings[0].hint


def test_a_pack_never_sees_a_users_names():
    assert errors("use pack. mine(1).", {"pack": "p(X) if mine(X)."})[0].message == "there is no relation `mine`"


def test_files_may_use_each_other():
    others = {"team.skl": 'use "main.skl". q(X + 1) if p(X).'}
    assert answer(compiled('use "./team.skl". p(1). r(X) if q(X).', others), "r(X)") == [2]


def test_two_files_keep_their_helpers_apart():
    others = {"a.skl": "own(1). a(X) if own(X).", "b.skl": 'own("x"). b(X) if own(X).'}
    rules = compiled('use "a.skl". use "b.skl".', others)
    assert answer(rules, "a(X) and b(Y)") == [(1, "x")]
    with pytest.raises(RuleError, match=r"several files: a.skl:1 and b.skl:1"):
        rules.query("own(X)")


def test_a_name_that_two_used_files_define_is_not_guessed():
    others = {"a.skl": "own(1).", "b.skl": "own(2)."}
    [error] = errors('use "a.skl". use "b.skl". p(X) if own(X).', others)
    assert "defined in several files" in error.message


def test_a_missing_file_is_blamed_on_its_use():
    [error] = errors('p(1).\nuse "gone.skl".')
    assert (error.code, error.span.line, error.span.text) == ("file", 2, '"gone.skl"')


def test_a_violation_is_its_arguments_however_many_ways_it_could_be_worded():
    [found] = violations(
        'param $most = 1. size("a", 2). size("a", 3). size("b", 1).\n'
        "invariant small(S) warning if size(S, N) and N > $most\n"
        '    message "{S} has {N}, over {$most} {{really}}" help "Trim {S}.".'
    )
    assert (found.args, found.message, found.help) == (("a",), "a has 2, over 1 {really}", "Trim a.")
    assert found.invariant.severity == "warning"


def test_at_places_a_violation():
    [found] = violations('bad("f.md", 3). invariant i(F) note if bad(F, L) message "m" at F, L + 1.')
    assert (found.file, found.line) == ("f.md", 4)


def test_an_invariant_is_a_relation_that_rules_can_read():
    assert answer('p(1). invariant i(X) error if p(X) message "m". q(X) if i(X).', "q(X)") == [1]


def test_an_action_is_a_declared_relation():
    rules = compiled('action retire(skill: Skill). old("a"). retire(S) if old(S).')
    assert rules.program.relations["retire"].kind == "action"
    assert answer(rules, "retire(S)") == ["a"]


def test_a_query_in_a_file_has_its_variables_as_columns():
    program = compiled("p(1, 2). ? p(B, A) and count(X for p(X, _)) > 0.").program
    [query] = program.queries
    with closing(Evaluator(program, NoFacts())) as evaluator:
        assert (query.columns, evaluator.select(possible(query.rules))) == (("B", "A"), [(1, 2)])


def test_each_test_has_its_own_facts_and_params():
    text = """use pack.
        test "one" { param $least = 5. base(7). expect big(7) and not big(2). }
        test "two" { expect big(2) and not big(7). }"""
    assert [result.passed for result in results(text, PACK)] == [True, True]


def test_a_test_does_not_depend_on_the_callers_params():
    [result] = results('use pack. test "t" { param $least = 1. expect big(1). }', PACK, {"least": 9})
    assert result.passed


def test_a_failed_expectation_has_its_line_and_its_reason_on_each_back_end():
    [result] = results('input p(n: Number).\ntest "t" {\np(1).\nexpect p(1).\nexpect p(2).\n}')
    assert [(each.engine, each.line, each.message) for each in result.failures] == [
        (engine, 5, "expected p(2)") for engine in ENGINES
    ]
    assert str(result.failures[0].why) == "✗ p(2)  [no such fact]"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("size(1).", "this test expects nothing"),
        ("sise(1). expect not size(1).", "no rule reads `sise`"),
        ("expect not sise(1).", "did you mean `size`"),
        ("param $mots = 1. expect not size(1).", "did you mean `.most`"),
        ("assert size(1).", "`assert` cannot start a statement"),
    ],
)
def test_a_test_that_could_not_fail_is_an_error(body, message):
    with pytest.raises(RuleError, match=message):
        results(f'param $most = 2. input size(n: Number). test "t" {{ {body} }}')


def test_a_pack_adds_to_another_s_relation_only_by_saying_so():
    [clash] = errors("use one. use two.", {"one": "p(1).", "two": "p(2)."})
    assert clash.message == "`p` belongs to another pack, at one:1"
    assert answer(compiled("use one. use two.", {"one": "p(1).", "two": "extend p(2)."}), "p(X)") == [1, 2]
