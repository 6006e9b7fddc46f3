"""Turns violations into findings: placed in a file, with the config's severities and ignores applied."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, permutations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from skilllog import dsl
from skilllog.dsl import SEVERITIES, BadInput, Severity, as_literal, did_you_mean

from .. import datalog, repository
from ..repository import Skill
from ..workspace.config import CONFIG_NAME, Config, Ignore
from ..workspace.session import FINDING_INPUT, Session
from .comments import COMMENT, IgnoreComment, comments_in
from .prefetching import map_invariants, prefetch

if TYPE_CHECKING:
    from ..facts import SourcedRows
    from ..graph import SkillGraph

UNUSED_IGNORE = "unused_ignore"

_MAX_EXCERPT_LENGTH = 110
_COMMENT_ADVICE = "Remove it, or put it on the finding's line or alone on the line above."
_FILE_INPUTS = (
    *("on_disk", "tracked", "executable", "file_size", "file_fault", "line"),
    *("heading", "link", "code_block", "code_line"),
    *("setting", "setting_line", "setting_key", "setting_length"),
)


class _File(NamedTuple):
    lines: list[str]
    comments: dict[tuple[str, int | None], list[IgnoreComment]]  # by the rule and the line that they hide


_FILES: WeakKeyDictionary[repository.Layout, dict[tuple[Path, str | None], _File]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Finding:
    """A violation in a file. `path` is below `root`; ask `why` of `fact`. Findings with one `fault` have one cure.

    `excerpt` is the text of its line, cut short where that is long. It is empty where the file may not be read out.
    """

    rule: str
    severity: Severity
    message: str
    help: str
    path: str | None
    line: int | None
    skills: tuple[str, ...]
    root: Path
    fact: str | None
    fault: str = ""
    excerpt: str = ""


@dataclass(frozen=True)
class Report:
    """A check's result. `baselined` counts findings that the baseline hides, `mended` its entries that match none.

    Under `since`, `existing` counts the findings that the commit has too.
    """

    skills: int
    findings: tuple[Finding, ...]
    ignored: int = 0
    baselined: int = 0
    mended: int = 0
    existing: int = 0

    def fails_on(self, severity: Severity) -> bool:
        return any(SEVERITIES.index(finding.severity) <= SEVERITIES.index(severity) for finding in self.findings)


def severity_of(invariant: dsl.Invariant, config: Config) -> Severity | None:
    """The invariant's severity under the config, or None where it is off."""
    return config.severities.get(invariant.relation.name, invariant.severity)


def ignores_of(finding: Finding, session: Session) -> list[Ignore | IgnoreComment]:
    """The comments and ignores that hide a finding. Below a repository's top, a skill also goes by its short name."""
    config, skills = session.config, finding.skills
    comments = _comments_on(finding, session)
    if not config.ignores:
        return [*comments]
    if session.project.tops:
        for skill in filter(None, map(session.graph.skills.get, finding.skills)):
            names = skill.name, repository.qualified_name(skill.plugin, skill.name)
            skills += (*names, *(f"{name}@{config.path_of(skill.root, skill.path)}" for name in names))
    path = finding.path and config.path_of(finding.root, finding.path)
    return [*comments, *(ignore for ignore in config.ignores if ignore.covers(finding.rule, path, skills))]


def _comments_on(finding: Finding, session: Session) -> tuple[IgnoreComment, ...]:
    return tuple(_file(session.graph.layout, finding.root, finding.path).comments.get((finding.rule, finding.line), ()))


def _file(layout: repository.Layout, root: Path, path: str | None) -> _File:
    """A file that findings lie in. It is read once, for its comments and for the excerpts."""
    known = _FILES.setdefault(layout, {})
    if (root, path) not in known:
        text = (path and layout.text_of(root, path)) or ""
        known[root, path] = _File(text.split("\n"), {})
        for comment in comments_in(text, root, path or ""):
            known[root, path].comments.setdefault((comment.rule, comment.hidden_line), []).append(comment)
    return known[root, path]


def invariants_named(session: Session, names: Iterable[str] | None) -> list[dsl.Invariant] | None:
    """The invariants of these names. None, given or returned, stands for all."""
    if names is None:
        return None
    program, wanted = session.program, {names} if isinstance(names, str) else set(names)
    known = {invariant.relation.name for invariant in program.invariants}
    for name in sorted(wanted - known):
        hint = did_you_mean(name, known) or "`skilllog rules` lists them"
        raise BadInput(f"there is no invariant `{name}`; {hint}")
    return [invariant for invariant in program.invariants if invariant.relation.name in wanted]


def check(session: Session, only: Sequence[dsl.Invariant] | None = None, *, may_fork: bool = False) -> Report:
    """Checks the library as it was read. A fork is faster once, but what it derives is lost to later questions."""
    session.graph.require_parts()
    invariants = active_invariants(session, only)
    above = file_policies_above(session, invariants)
    here = [each for each in invariants if each not in above]
    findings = [finding for finding, _ in find_all(session, here, may_fork=may_fork)]
    if above:
        findings = [each for each in findings if not _is_on_a_rule_above(each)]
        findings += _found_from_above(session, above)
    return report_of(session, findings, unused_ignores(session, findings) if only is None else ())


def file_policies_above(session: Session, invariants: Iterable[dsl.Invariant]) -> list[dsl.Invariant]:
    """Those of a config above the root that read files by their paths, which their author wrote from its folder."""
    if not (session.config.is_above and session.config.rules):
        return []
    program, rules = session.program, session.rules
    inputs = {program.bundled(name).id for name in _FILE_INPUTS}
    given = {*rules.files.named(session.options.rules), *rules.unsaved}

    def reads_files(relation: dsl.Relation) -> bool:
        upstream = (program.relations[each] for each in program.upstream([relation.id]))
        return any(not each.pack and not inputs.isdisjoint(each.reads) for each in upstream)

    own = (each for each in invariants if not each.relation.pack and each.relation.span.source not in given)
    return [each for each in own if reads_files(each.relation)]


def _found_from_above(session: Session, invariants: Sequence[dsl.Invariant]) -> list[Finding]:
    """What these invariants find in the roots, when they are run from the config's folder."""
    with closing(whole := session.above(session.project.config_folder)), whole.current():
        found = [in_scope(each, whole) for each, _ in find_all(whole, invariants) if each.root == whole.project.root]
    return [each for each in found if each.path and not f"{each.path}/".startswith("../")]


def in_scope(finding: Finding, session: Session) -> Finding:
    """A finding of a session from `above`, placed in the user's root that holds it, or else as seen from the first."""
    project = session.project
    if not project.scope or finding.root != project.root:
        return finding
    for folder, root in project.scope.items():
        if path := finding.path and repository.below(finding.path, folder):
            return replace(finding, root=root, path=path)
    return replace(finding, root=next(iter(project.scope.values())), path=finding.path and project.shown(finding.path))


def _is_on_a_rule_above(finding: Finding) -> bool:
    return finding.rule == "rule_reads_nothing" and (finding.path or "").startswith("../")


def active_invariants(session: Session, only: Sequence[dsl.Invariant] | None = None) -> list[dsl.Invariant]:
    """All invariants, or those given, less those that the config turns off."""
    invariants = session.program.invariants if only is None else only
    return [each for each in invariants if severity_of(each, session.config)]


def find_all(
    session: Session, invariants: Sequence[dsl.Invariant], *, may_fork: bool = False
) -> list[tuple[Finding, dsl.Row]]:
    """Each finding, ignored or not, with the arguments of its fact.

    A fault in several places is one finding, at the first. A comment hides only its own place, so that is one more.
    """

    def find(invariant: dsl.Invariant) -> list[tuple[Finding, dsl.Row]]:
        return list(_findings_of(invariant, session))

    prefetch(session, invariants)
    session.options.progress("Checking invariants", 0, len(invariants))
    found = map_invariants(find, invariants, session) if may_fork else {}
    findings: dict[tuple[str, str | None, tuple[IgnoreComment, ...]], tuple[Finding, dsl.Row]] = {}
    for done, invariant in enumerate(invariants, 1):
        for finding, args in found[invariant] if invariant in found else find(invariant):
            findings.setdefault((invariant.relation.id, finding.fact, _comments_on(finding, session)), (finding, args))
        session.options.progress("Checking invariants", done, len(invariants))
    return list(findings.values())


def _findings_of(invariant: dsl.Invariant, session: Session) -> Iterator[tuple[Finding, dsl.Row]]:
    violations = list(datalog.violations_of(session.evaluator, invariant, each_place=True))
    causes = _causes(session, invariant) if violations else {}
    for violation in violations:
        finding = finding_of(violation, session.graph, session.config)
        if cause := causes.get((finding.rule, *violation.args[:2])):
            finding = replace(finding, fault=str(cause))
        yield finding, violation.args


def report_of(session: Session, findings: Sequence[Finding], unused: Iterable[Ignore | IgnoreComment] = ()) -> Report:
    """The findings that no ignore hides, and one for each unused ignore, the gravest first."""
    shown = [finding for finding in findings if not ignores_of(finding, session)]
    ignored = len(findings) - len(shown)
    shown += _findings_on(unused, session)
    roots = session.graph.roots
    shown.sort(key=lambda f: (SEVERITIES.index(f.severity), roots.index(f.root), f.path or "", f.line or 0, f.rule))
    return Report(len(session.graph.skills), tuple(_with_excerpts(shown, session.graph)), ignored)


def finding_rows(session: Session) -> SourcedRows:
    """The rows of `finding`. They are read in the middle of a question, so the check has an evaluator of its own."""
    program, graph = session.program, session.graph
    circular = program.downstream([program.bundled(FINDING_INPUT).id])
    invariants = [each for each in active_invariants(session) if each.relation.id not in circular]
    with closing(Session(session.project, session.rules, session.snapshot, base=session)) as checking:
        report = report_of(session, [finding for finding, _ in find_all(checking, invariants)])
    for each in report.findings:
        file, line = graph.file_fact(each.root, each.path) if each.path else "", each.line or 0
        yield (each.rule, each.severity, file, float(line), each.message), dsl.Location(file, line) if line else "check"


def unused_ignores(session: Session, findings: Iterable[Finding]) -> list[Ignore | IgnoreComment]:
    """Comments are looked for in the documents, less the copies, whose faults are reported in their originals."""
    layout, config = session.graph.layout, session.config
    # A config above the root may hide what only a run from there finds.
    written: list[Ignore | IgnoreComment] = [] if config.is_above else [*config.ignores]
    for document in layout.documents.values():
        if COMMENT.search(document.body) and not layout.copy_of(document):
            written += chain.from_iterable(_file(layout, document.root, document.file).comments.values())
    used = {ignore for finding in findings for ignore in ignores_of(finding, session)} if written else ()
    return [ignore for ignore in written if ignore not in used]


def finding_of(violation: datalog.Violation, graph: SkillGraph, config: Config) -> Finding:
    relation = violation.invariant.relation
    typed = zip(relation.columns, violation.args, strict=True)
    named = dict.fromkeys(str(arg) for column, arg in typed if column.type == "Skill" and arg in graph.skills)
    skills = [graph.skills[skill_id] for skill_id in named]
    root, path, line = graph.roots[0], None, violation.line
    if violation.file is not None:
        root, path = graph.split_file_fact(violation.file)
        skills = skills or list(filter(None, [graph.owner_of(root, path)]))
    elif skills:
        skill, line = _declaration(skills, violation, graph)
        root, path = skill.root, skill.file
    return Finding(
        rule=relation.name,
        severity=severity_of(violation.invariant, config) or violation.invariant.severity,
        message=violation.message,
        help=violation.help,
        path=path,
        line=line,
        skills=tuple(skill.id for skill in skills),
        root=root,
        fact=f"{relation.name}({', '.join(map(as_literal, violation.args))})",
        fault=violation.help if _help_is_specific(violation) else violation.message,
    )


def quoted_span(message: str, text: str) -> tuple[int, int] | None:
    """Where a line has the first thing that a message quotes of it."""
    for quoted in re.findall(r"`([^`]+)`", message):
        start = text.find(quoted)
        while start >= 0:
            end = start + len(quoted)
            if not re.search("[A-Za-z0-9]", text[start - 1 : start] + text[end : end + 1]):
                return start, end
            start = text.find(quoted, start + 1)
    return None


def _with_excerpts(findings: Iterable[Finding], graph: SkillGraph) -> Iterator[Finding]:
    for finding in findings:
        number, lines = max(finding.line or 0, 0), _file(graph.layout, finding.root, finding.path).lines
        text = " ".join("".join(lines[number - 1 : number]).split())
        if len(text) > _MAX_EXCERPT_LENGTH:
            first, last = quoted_span(finding.message, text) or (0, 0)
            start = max(0, min((first + last - _MAX_EXCERPT_LENGTH) // 2, first, len(text) - _MAX_EXCERPT_LENGTH))
            text = repository.excerpt(text, start, start + _MAX_EXCERPT_LENGTH)
        # A finding on a whole file lies on its first line, which says nothing of it.
        yield replace(finding, excerpt=text) if number > 1 or quoted_span(finding.message, text) else finding


def _causes(session: Session, invariant: dsl.Invariant) -> dict[dsl.Row, dsl.Value]:
    """What the rules' `cause` says that an invariant's findings share, by its name and their first two arguments."""
    with session.evaluator.question():
        rows = session.evaluator.rows(session.program.bundled("cause"), (invariant.relation.name, None, None, None))
    return {row[:3]: row[3] for row in sorted(rows, reverse=True)}


def _help_is_specific(violation: datalog.Violation) -> bool:
    """Whether findings may be grouped by their help. Errors never are, since each must be seen."""
    invariant = violation.invariant
    return invariant.severity != "error" and any(isinstance(part, dsl.Var) for part in invariant.help)


def _declaration(skills: Sequence[Skill], violation: datalog.Violation, graph: SkillGraph) -> tuple[Skill, int]:
    """The line that declares an edge between the first two skills, else the top of the first one's file."""
    pairs = permutations(skills[:2], 2) if len(skills) > 1 else [(skills[0], skills[0])]
    found = [(a, edge, line) for a, b in pairs for edge, line in graph.declared_by(a) if edge.target == b.id]
    named = [each for each in found if each[1].type in violation.args]
    return next(((skill, line) for skill, _, line in named + found if named or skill is skills[0]), (skills[0], 1))


def _findings_on(unused: Iterable[Ignore | IgnoreComment], session: Session) -> Iterator[Finding]:
    if not (severity := session.config.severities.get(UNUSED_IGNORE, "warning")):
        return
    for ignore in unused:
        if isinstance(ignore, Ignore):
            patterns = {"rule": ignore.rule, "path": ignore.path, "skill": ignore.skill}
            described = ", ".join(f"{key} `{pattern}`" for key, pattern in patterns.items() if pattern)
            message, advice = f"the ignore for {described} hides nothing", "Remove it, or correct its patterns."
            root, path = session.graph.roots[0], CONFIG_NAME
        else:
            known = {each.relation.name for each in session.program.invariants}
            message, advice = f"the comment that ignores `{ignore.rule}` hides nothing", _COMMENT_ADVICE
            if ignore.rule not in known:
                message += f"; {did_you_mean(ignore.rule, known) or 'there is no such rule'}"
            root, path = ignore.root, ignore.path
        yield Finding(UNUSED_IGNORE, severity, message, advice, path, ignore.line, (), root, None)
