"""Damaged programs either run or get a diagnostic. SKILLLOG_SEEDS=1000 tries more."""

import os
import random
import re
from contextlib import closing

import pytest

from skilllog.dsl import RuleError, Source, as_datalog, format_rules
from skilllog.engine.datalog import ENGINES, Evaluator, NoFacts, as_sql, explain

from .sample import SAMPLE, USED
from .written import compiled

SEEDS = range(int(os.environ.get("SKILLLOG_SEEDS", "12")))
TOKENS = re.findall(r'"[^"\n]*"|#.*\n|[$\w]+|\s+|.', SAMPLE)
STRAYS = [*"\"\\(){}[].,:;_-$?#%'\0\x1b\ufeff\u2028\udc80é\r\n", "1e999", " for ", " not ", ":-", "replace ", "{S}"]
VALUES = ["_", "S", "N", "1", '"a"', "$most", "link", "link(S, N)", "(S or N)", "-N", "{S for link(S, _)}", "text(N)"]


def damaged(chance):
    tokens = list(TOKENS)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, roll = chance.randrange(len(tokens) or 1), chance.random()
        if roll < 0.5 and tokens:
            # One value for another mostly parses, and so reaches the later passes.
            places = [i for i, token in enumerate(tokens) if re.fullmatch(r'[A-Z]|\d|_|"."|\$\w+', token)]
            tokens[chance.choice(places or [at])] = chance.choice(VALUES)
        elif roll < 0.95:
            tokens[at : at + chance.randrange(3)] = chance.choices(
                chance.choice([TOKENS, STRAYS]), k=chance.randrange(3)
            )
        else:
            del tokens[at + 1 :]
    return "".join(tokens)


def exercise(text, runs):
    rules = compiled(text, USED)
    for each in [rules, *map(rules.for_test, rules.tests)]:
        program = each.program
        as_datalog(program, program.relations.values())
        as_sql(program, program.relations.values())
    tidy = format_rules(Source("main.skl", text))
    assert format_rules(Source("main.skl", tidy)) == tidy
    if runs:
        results = []
        for engine in ENGINES:
            with closing(Evaluator(program, NoFacts(), engine)) as evaluator:
                results.append([explain(evaluator, query).holds for query in program.queries])
        assert results[0] == results[1], text


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_programs(seed):
    chance, refused = random.Random(seed), 0
    for attempt in range(60):
        text = damaged(chance)
        try:
            exercise(text, runs=attempt % 10 == 0)
        except RuleError as error:
            refused += 1
            assert str(error).encode()
            for each in error.diagnostics:
                assert 0 <= each.span.start <= each.span.end <= len(each.span.source.text), text
    assert 0 < refused < 60


def test_every_beginning_of_a_program_is_read_or_refused_at_its_end():
    for end in range(0, len(SAMPLE), 7):
        try:
            format_rules(Source("main.skl", SAMPLE[:end]))
        except RuleError as error:
            assert error.diagnostics[0].span.line >= SAMPLE[:end].count("\n") - 1
