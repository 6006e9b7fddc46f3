"""Plans the fixes that the rules call certain, for the findings that are reported."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from skilllog.dsl import BadInput

from ..check import Finding
from ..files import is_inside, read_file
from ..repository import Skill, read_document
from ..workspace import Session
from .edits import BYTE_ORDER_MARK, Edit, Rewrite, changed_file, edited, split_lines
from .front_matter import as_read, edge_edits

_UNQUOTED_DESCRIPTION = re.compile(r"description:[ \t]++([^\"'|>].*?)\s*$")

# By what was written and its line: what was meant.
_Corrections = dict[tuple[str, int], str]


def plan_fixes(session: Session, findings: Iterable[Finding]) -> Rewrite:
    graph = session.graph
    rules: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        for skill in (graph.skills[each] for each in finding.skills[:1]):
            if (finding.root, finding.path) == (skill.root, skill.file):
                rules[skill.id].add(finding.rule)
    corrections: dict[str, _Corrections] = defaultdict(dict)
    for rule, skill_id, written, line, meant in session.evaluator.rows(session.program.bundled("certain_fix")):
        if rule in rules.get(str(skill_id), ()):
            corrections[str(skill_id)][str(written), int(line)] = str(meant)
    file_fixes: dict[str, list[Callable[[Skill, bytes], bytes]]] = defaultdict(list)
    for rule, skill_id, fix in session.evaluator.rows(session.program.bundled("certain_file_fix")):
        if fix not in _FILE_FIXES:
            raise BadInput(f"certain_file_fix has no fix `{fix}`; there are {', '.join(_FILE_FIXES)}")
        if rule in rules.get(str(skill_id), ()):
            file_fixes[str(skill_id)].append(_FILE_FIXES[str(fix)])
    files, leftovers = [], []
    for skill in (graph.skills[each] for each in rules if each in corrections or each in file_fixes):
        before = read_file(skill.root / skill.file)
        after = _corrected(session, skill, before, corrections[skill.id])
        for rewrite in file_fixes[skill.id]:
            after = rewrite(skill, after)
        if after != before and is_inside(skill.root / skill.file, graph.roots):
            files.append(changed_file(skill.root, skill.file, before, after))
        elif after != before:
            leftovers.append(f"{skill.file}, which is a link that leaves the library")
    return Rewrite(tuple(files), leftovers=tuple(leftovers))


def _corrected(session: Session, skill: Skill, data: bytes, corrections: _Corrections) -> bytes:
    lines = split_lines(data)
    changes = {edge: meant for edge in skill.edges if (meant := corrections.get((edge.written, edge.line)))}
    edits = [*edge_edits(skill, data, changes), *_body_edits(session, skill, lines, corrections)]
    return edited(data, edits, skill.file)


def _body_edits(session: Session, skill: Skill, lines: list[str], corrections: _Corrections) -> Iterator[Edit]:
    facts = session.graph.scanner.of(skill)
    for end in (*facts.names, *facts.paths):
        if meant := corrections.get((end.written, end.line)):
            text = "".join(lines[end.line - 1 : end.line])
            if end.column is not None:
                yield Edit(end.line, end.column, end.written, meant)
            elif text.count(end.written) == 1:
                yield Edit(end.line, text.index(end.written), end.written, meant)


def _with_quoted_description(skill: Skill, data: bytes) -> bytes:
    """Quotes the description, but only where that ends the YAML fault and it reads as it did."""
    lines = split_lines(data)
    line = next((field.line for field in skill.fields if field.key == "description"), 0)
    value = _UNQUOTED_DESCRIPTION.match(lines[line - 1]) if 0 < line <= len(lines) else None
    if value is None:
        return data
    after = edited(data, [Edit(line, value.start(1), value[1], json.dumps(value[1], ensure_ascii=False))], skill.file)
    problems: list[str] = []
    document = read_document(as_read(split_lines(after)), lambda kind, line, message: problems.append(kind))
    return after if not problems and document.description == skill.description else data


_FILE_FIXES: dict[str, Callable[[Skill, bytes], bytes]] = {
    "quote_description": _with_quoted_description,
    "remove_bom": lambda _, data: data.removeprefix(BYTE_ORDER_MARK.encode()),
}
