"""Turns violations into findings: placed in a file, with the config's severities and ignores applied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from skilllog.dsl import SEVERITIES, BadInput, Invariant, Program, Severity, Var, as_literal, did_you_mean

from ..datalog import Violation, violations_of
from ..graph import SkillGraph
from ..repository import Skill
from .config import CONFIG_NAME, Config, Ignore
from .workspace import Workspace

UNUSED_IGNORE = "unused_ignore"


@dataclass(frozen=True)
class Finding:
    """`path` is relative to `root`. `fact` is what to ask `why` of. Findings with one `fault` have one cure."""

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


@dataclass(frozen=True)
class Report:
    """`baselined` findings are hidden by the baseline, and `mended` entries of it match no finding any more."""

    skills: int
    findings: tuple[Finding, ...]
    ignored: int = 0
    baselined: int = 0
    mended: int = 0

    def fails_on(self, severity: Severity) -> bool:
        return any(SEVERITIES.index(finding.severity) <= SEVERITIES.index(severity) for finding in self.findings)


def severity_of(invariant: Invariant, config: Config) -> Severity | None:
    """None where it is turned off."""
    return config.severities.get(invariant.relation.name, invariant.severity)


def ignores_of(finding: Finding, config: Config) -> list[Ignore]:
    return [ignore for ignore in config.ignores if ignore.covers(finding.rule, finding.path, finding.skills)]


def invariants_named(program: Program, names: Iterable[str] | None) -> list[Invariant] | None:
    """None stands for all."""
    if names is None:
        return None
    wanted = {names} if isinstance(names, str) else set(names)
    known = {invariant.relation.name for invariant in program.invariants}
    for name in sorted(wanted - known):
        hint = did_you_mean(name, known) or "`skilllog rules` lists them"
        raise BadInput(f"there is no invariant `{name}`; {hint}")
    return [invariant for invariant in program.invariants if invariant.relation.name in wanted]


def check(workspace: Workspace, only: Sequence[Invariant] | None = None) -> Report:
    workspace.graph.require_skills()
    config, program = workspace.config, workspace.program
    invariants = [each for each in (program.invariants if only is None else only) if severity_of(each, config)]
    reading_bodies = program.downstream([program.bundled("cue").id])
    if any(each.relation.id in reading_bodies for each in invariants):
        workspace.graph.scanner.scan_all()  # it cannot fork once DuckDB has started a thread
    findings: dict[tuple[str, str | None], Finding] = {}
    for done, invariant in enumerate(invariants, 1):
        for violation in violations_of(workspace.evaluator, invariant):
            finding = finding_of(violation, workspace.graph, config)
            findings.setdefault((invariant.relation.id, finding.fact), finding)
        workspace.options.progress("Checking invariants", done, len(invariants))
    hidden_by = [(finding, ignores_of(finding, config)) for finding in findings.values()]
    shown = [finding for finding, ignores in hidden_by if not ignores]
    ignored = len(findings) - len(shown)
    if only is None:
        shown += _unused_ignores({ignore for _, ignores in hidden_by for ignore in ignores}, workspace)
    roots = workspace.graph.roots
    shown.sort(key=lambda f: (SEVERITIES.index(f.severity), roots.index(f.root), f.path or "", f.line or 0, f.rule))
    return Report(len(workspace.graph.skills), tuple(shown), ignored)


def finding_of(violation: Violation, graph: SkillGraph, config: Config) -> Finding:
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


def _help_is_specific(violation: Violation) -> bool:
    """Errors are never taken for one by their help, since each must be seen."""
    invariant = violation.invariant
    return invariant.severity != "error" and any(isinstance(part, Var) for part in invariant.help)


def _declaration(skills: Sequence[Skill], violation: Violation, graph: SkillGraph) -> tuple[Skill, int]:
    """The line that declares an edge between the first two skills, else the top of the first one's file."""
    pairs = permutations(skills[:2], 2) if len(skills) > 1 else [(skills[0], skills[0])]
    found = [(a, edge, line) for a, b in pairs for edge, line in graph.declared_by(a) if edge.target == b.id]
    named = [each for each in found if each[1].type in violation.args]
    return next(((skill, line) for skill, _, line in named + found if named or skill is skills[0]), (skills[0], 1))


def _unused_ignores(used: set[Ignore], workspace: Workspace) -> Iterator[Finding]:
    severity = workspace.config.severities.get(UNUSED_IGNORE, "warning")
    for ignore in workspace.config.ignores:
        if severity and ignore not in used:
            patterns = {"rule": ignore.rule, "path": ignore.path, "skill": ignore.skill}
            described = ", ".join(f"{key} `{pattern}`" for key, pattern in patterns.items() if pattern)
            message, advice = f"the ignore for {described} hides nothing", "Remove it, or correct its patterns."
            root = workspace.graph.roots[0]
            yield Finding(UNUSED_IGNORE, severity, message, advice, CONFIG_NAME, ignore.line, (), root, None)
