"""Runs the tests that are written in rule files, and finds the rules that none of them fires."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from skilllog.dsl import (
    BadInput,
    Compilation,
    Program,
    Relation,
    Rule,
    RuleTest,
    Source,
    Span,
    filled_in,
    one_line,
    possible,
    relations_read,
)

from .evaluator import Evaluator
from .facts import NoFacts
from .limits import LimitExceeded, Limits
from .proofs.prover import Step
from .proofs.why import explain

# A statement, and which of its `or` branches. It is the same in every test's program.
_Key = tuple[Span, int]


@dataclass(frozen=True)
class UnfiredRule:
    """A rule or an invariant. Of several `or` branches, `branch` has the conditions that set this one apart."""

    name: str
    file: str
    line: int
    branch: str = ""


class CoverageTracker:
    """Tracks the rules of some sources. A test fires one that gives a row to a relation that its `expect`s rest on."""

    def __init__(self, programs: Iterable[tuple[Program, Collection[Source]]]) -> None:
        self._waiting = {
            key: UnfiredRule(relation.name, *rule.span.location, _what_sets_apart(rule, branches))
            for program, sources in programs
            for relation in program.relations.values()
            for key, rule, branches in _rules_of(relation)
            if rule.span.source in sources
        }
        self.total = len(self._waiting)

    def take(self, test: Program, limits: Limits) -> None:
        """Notes what one test's program fires."""
        expected = relations_read(rule.clause for query in test.queries for rule in query.rules)
        rules = (each for id_ in sorted(test.upstream(expected)) for each in _rules_of(test.relations[id_]))
        # A test that passes a limit has failed already.
        with closing(Evaluator(test, NoFacts(), "memory", limits)) as evaluator, suppress(LimitExceeded):
            for key, rule, _ in rules:
                if key in self._waiting and evaluator.select(possible([rule]), 1):
                    del self._waiting[key]

    def unfired(self) -> list[UnfiredRule]:
        return sorted(self._waiting.values(), key=lambda each: (each.file, each.line))


def _rules_of(relation: Relation) -> Iterator[tuple[_Key, Rule, list[Rule]]]:
    statements: dict[Span, list[Rule]] = defaultdict(list)
    for rule in relation.rules:
        statements[rule.span].append(rule)
    for span, branches in statements.items():
        yield from (((span, number), rule, branches) for number, rule in enumerate(branches))


def _what_sets_apart(rule: Rule, branches: list[Rule]) -> str:
    shared = set.intersection(*(set(branch.conditions) for branch in branches))
    return " and ".join(filled_in(each.node, {}) for each in rule.conditions if each not in shared)


@dataclass(frozen=True)
class TestFailure:
    engine: str | None
    file: str
    line: int
    message: str
    why: Step | None = None


@dataclass(frozen=True)
class TestResult:
    name: str
    file: str
    line: int
    passed: bool
    failures: tuple[TestFailure, ...]


@dataclass(frozen=True)
class Coverage:
    """The results of tests, and which of so many `rules` none of them fires. Each `or` branch counts as a rule."""

    tests: list[TestResult]
    rules: int
    unfired: list[UnfiredRule]


def run_test(
    rules: Compilation, test: RuleTest, engines: Sequence[str], limits: Limits, tracker: CoverageTracker | None = None
) -> TestResult:
    """Runs one test on each back end. Raises RuleError for a test that does not compile."""
    compiled = rules.for_test(test)
    failures = tuple(failure for engine in engines for failure in _failures(compiled, test, engine, limits))
    if tracker:
        tracker.take(compiled.program, limits)
    return TestResult(test.name, *test.span.location, not failures, failures)


def _failures(rules: Compilation, test: RuleTest, engine: str, limits: Limits) -> Iterable[TestFailure]:
    with closing(Evaluator(rules.program, NoFacts(), engine, limits)) as evaluator:
        for expected in rules.program.queries:
            try:
                if not evaluator.select(possible(expected.rules), 1):
                    message = f"expected {one_line(expected.span.text)}"
                    yield TestFailure(engine, *expected.span.location, message, explain(evaluator, expected))
            except BadInput as fault:
                yield TestFailure(engine, *test.span.location, str(fault))
                return
