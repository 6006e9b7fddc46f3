"""Runs the tests that are written in rule files."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from skilllog.dsl import BadInput, Compilation, RuleTest, one_line, possible

from .coverage import CoverageTracker, UnfiredRule
from .evaluator import Evaluator
from .facts import NoFacts
from .limits import Limits
from .proofs.steps import Step
from .proofs.why import explain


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
