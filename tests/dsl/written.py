"""Compiles and runs rules that a test writes out."""

from contextlib import closing

import pytest

from skilllog.dsl import BadInput, RuleError, Source, compile_rules, possible
from skilllog.engine.datalog import ENGINES, Evaluator, NoFacts


class Files:
    """A name that ends in .skl is a user's file, and any other a pack."""

    def __init__(self, texts):
        self.sources = {name: Source(name, text, pack=None if "." in name else name) for name, text in texts.items()}

    def pack(self, name):
        if name not in self.sources:
            raise BadInput(f"there is no {name}")
        return self.sources[name]

    def file(self, written, beside):
        return self.pack(written.removeprefix("./"))


def compiled(text, others=None, params=None):
    files = Files({"main.skl": text, **(others or {})})
    return compile_rules([files.sources["main.skl"]], files, params)


def answer(rules, query, facts=None):
    """The rows on which all back ends agree. One column is given without its tuples."""
    rules = compiled(rules) if isinstance(rules, str) else rules
    results = []
    for engine in ENGINES:
        with closing(Evaluator(rules.program, facts or NoFacts(), engine)) as evaluator:
            results.append(evaluator.select(possible(rules.query(query).rules)))
    assert results[0] == results[1]
    return [row[0] if len(row) == 1 else row for row in results[0]]


def errors(text, others=None):
    with pytest.raises(RuleError) as raised:
        compiled(text, others)
    return raised.value.diagnostics
