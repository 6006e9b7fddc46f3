"""Working on rules: listing, testing, running and lowering them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from skilllog import dsl
from skilllog.dsl import BadInput, Severity, Source, did_you_mean, plain
from skilllog.engine import check as checks, datalog, workspace as ws

from .questions import Table, table_of

# A program, and those of its sources whose tests are run.
_Suite = tuple[dsl.Compilation, set[Source]]


@dataclass(frozen=True)
class Definition:
    """A relation, an invariant, an action, a param or a type. An invariant that is turned off has no severity.

    A `hidden` one is a helper that its file does not export.
    """

    name: str
    kind: str
    signature: str
    doc: str
    pack: str | None
    file: str
    line: int
    columns: tuple[dsl.Column, ...] = ()
    severity: Severity | None = None
    value: dsl.Setting | None = None
    rules: tuple[str, ...] = ()
    hidden: bool = False


@dataclass(frozen=True)
class RunResult:
    """A table for each `?` query, and a severity and a message for each violation of an invariant."""

    tables: list[Table]
    violations: list[tuple[Severity, str]]
    warnings: list[str]


def definitions(session: ws.Session, name: str | None) -> list[Definition]:
    """All that the loaded rules define, or what they define under one name."""
    program = session.program
    found = [definition_of(session, relation) for relation in program.relations.values()]
    for param, (value, span, hidden, items) in program.params.items():
        written, (file, line) = f"${param}", span.location
        doc, pack = span.comment_above, span.source.pack
        setting = plain(value) if items is None else tuple(map(plain, items))
        found.append(Definition(written, "param", written, doc, pack, file, line, value=setting, hidden=hidden))
    shown = {column.enumeration for each in found if not each.hidden for column in each.columns}
    for declared, span in program.enumerations.items():
        (type_, values, _), hidden = declared, declared not in shown
        doc, pack = span.comment_above, span.source.pack
        found.append(Definition(type_, "type", type_, doc, pack, *span.location, value=values, hidden=hidden))
    found.sort(key=lambda each: (each.pack is None, each.file, each.line))
    if name is None:
        return found
    if named := [each for each in found if name in (each.name, each.name.removeprefix("$"))]:
        return named
    hint = (
        did_you_mean(name, (each.name for each in found if not each.hidden))
        or "`skilllog rules --all` lists all that is"
    )
    raise BadInput(f"`{name}` is not defined; {hint}")


def definition_of(session: ws.Session, relation: dsl.Relation) -> Definition:
    invariant = next((each for each in session.program.invariants if each.relation is relation), None)
    return Definition(
        relation.name,
        relation.kind,
        relation.signature,
        relation.doc,
        relation.pack,
        *relation.span.location,
        columns=relation.columns,
        severity=checks.severity_of(invariant, session.config) if invariant else None,
        rules=tuple(span.text for span in dict.fromkeys(rule.span for rule in relation.rules)),
        hidden=relation.hidden,
    )


def test_suites(session: ws.Session, only: Sequence[Path], bundled: bool | None) -> list[_Suite]:
    named = set(session.rules.files.named(session.options.rules))
    own = {source for source in session.rules.compiled.sources if not source.pack or source in named}
    if only:
        own &= set(session.rules.files.named(only))
    suites = [(session.rules.compiled, own)]
    if bundled or (bundled is None and not own):
        # The packs' tests hold for the packs as shipped, not under a team's params and extensions.
        packs = ws.compile_cached([session.rules.files.pack("core")], session.rules.files, {})
        suites.append((packs, set(packs.sources) - own))
    return suites


def run_tests(
    session: ws.Session, suites: list[_Suite], engines: Iterable[str], tracker: datalog.CoverageTracker | None = None
) -> list[datalog.TestResult]:
    options, engines = session.options, [datalog.known_engine(engine) for engine in engines]
    tests = [(rules, test) for rules, sources in suites for test in rules.tests if test.tested in sources]
    results = []
    for done, (rules, test) in enumerate(tests, 1):
        results.append(datalog.run_test(rules, test, engines, options.limits, tracker))
        options.progress("Running tests", done, len(tests))
    return results


def _is_own(relation: dsl.Relation) -> bool:
    """Whether the user's files define or extend it."""
    spans = (relation.span, *relation.facts.values(), *(rule.span for rule in relation.rules))
    return any(not span.source.pack for span in spans)


def lowered(session: ws.Session, to: str, bundled: bool | None) -> str:
    """The rules as Datalog or as SQL."""
    if not (write := {"datalog": dsl.as_datalog, "sql": datalog.as_sql}.get(to.lower())):
        raise BadInput(f"rules are lowered to datalog or sql, not `{to}`")
    program, sources = session.program, session.rules.compiled.sources
    with_packs = all(source.pack for source in sources) if bundled is None else bundled
    relations = (program.relations[id_] for stratum in program.strata for id_ in stratum)
    return write(program, [each for each in relations if with_packs or _is_own(each)])


def run_file(file: Path, params: Mapping[str, dsl.Value], engine: str, limits: datalog.Limits | None) -> RunResult:
    """Answers a rule file's queries and checks its invariants, with no library."""
    files = ws.RuleFiles()
    program = ws.compile_cached(files.named([file]), files, params).program
    facts = ws.ProgramFacts(program, files, {})
    with closing(datalog.Evaluator(program, facts, datalog.known_engine(engine), limits)) as evaluator:
        violations = [
            (invariant.severity, f"{violation.message} [{invariant.relation.name}]")
            for invariant in program.invariants
            for violation in datalog.violations_of(evaluator, invariant)
        ]
        tables = [table_of(evaluator, query) for query in program.queries]
    return RunResult(tables, violations, list(map(str, program.warnings)))
