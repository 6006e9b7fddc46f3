"""Plans the fixes that the rules call certain, for the findings that are reported."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from skilllog.dsl import BadInput

from ..check import Finding
from ..files import read_file
from ..graph import SkillGraph
from ..references.resolver import split_anchor
from ..repository import Document, Skill, read_document
from ..workspace import Session
from .edits import BYTE_ORDER_MARK, Edit, Rewrite, as_read, barrier, changed_file, edited, split_lines
from .front_matter import edge_edits, is_marked_generated

_UNQUOTED_DESCRIPTION = re.compile(r"description:[ \t]++([^\"'|>].*?)\s*$")

# By what was written and its line: what was meant.
_Corrections = dict[tuple[str, int], str]


def plan_fixes(session: Session, findings: Iterable[Finding]) -> Rewrite:
    graph, documents = session.graph, session.graph.scanner.scanned
    lines = {(each.rule, each.root, each.path, each.line) for each in findings}
    reported = {each[:3] for each in lines}
    corrections: dict[str, _Corrections] = defaultdict(dict)
    rows = [row for row in session.all_rows("certain_fix") if row[1] in documents]
    # What is written on several lines is reported at one of them.
    faults = {row[:3] for row in rows if (row[0], documents[row[1]].root, documents[row[1]].file, row[3]) in lines}
    for _, source, written, line, meant in (row for row in rows if row[:3] in faults):
        corrections[source][written, int(line)] = meant
    file_fixes: dict[str, list[Callable[[Skill, bytes], bytes]]] = defaultdict(list)
    for rule, source, fix in session.all_rows("certain_file_fix"):
        if fix not in _FILE_FIXES:
            raise BadInput(f"certain_file_fix has no fix `{fix}`; there are {', '.join(_FILE_FIXES)}")
        if (skill := graph.on_disk.get(source)) and (rule, skill.root, skill.file) in reported:
            file_fixes[skill.id].append(_FILE_FIXES[fix])
    files, left = [], list[tuple[str, int | None, str]]()
    for document in (documents[each] for each in sorted({*corrections, *file_fixes})):
        root = document.root
        file = document.file
        own = corrections[document.id]
        before = read_file(root / file)
        is_generated = document.kind == "guide" and is_marked_generated(before)
        if reason := barrier(root / file, before, graph.roots) or ("generated" if is_generated else None):
            left += [(file, line, reason) for _, line in own] or [(file, None, reason)]
            continue
        edits = list(_edits(graph, document, before, own))
        left += ((file, each.line, "unplaced") for each in edits if each.column < 0)
        after = edited(before, (each for each in edits if each.column >= 0), file)
        for rewrite in file_fixes[document.id]:
            after = rewrite(graph.on_disk[document.id], after)
        if after != before:
            files.append(changed_file(root, file, before, after))
    return Rewrite(tuple(files)).leaving(left)


def _edits(graph: SkillGraph, document: Document, data: bytes, corrections: _Corrections) -> Iterator[Edit]:
    """The edits that make the corrections. One whose place in its line cannot be told has the column -1."""
    if skill := graph.on_disk.get(document.id):
        yield from edge_edits(skill, data, lambda edge: corrections.get((edge.written, edge.line)))
    facts, lines = graph.scanner.of(document), split_lines(data)
    # A correction is for a line, on which the same letters may be plain words too.
    marked = {(each.written, each.line) for each in facts.names if each.form != "word"}
    names = (each for each in facts.names if each.form != "word" or (each.written, each.line) not in marked)
    for each in (*names, *facts.paths):
        # A finding quotes a path without the variable for its skill's folder.
        written = each.written if (each.written, each.line) in corrections else split_anchor(each.written)[1]
        if not (meant := corrections.get((written, each.line))):
            continue
        meant = meant if written == each.written else split_anchor(meant)[1]  # the variable stays where it is
        text = "".join(lines[each.line - 1 : each.line])
        if each.column is not None:
            yield Edit(each.line, each.column + len(each.written) - len(written), written, meant)
        else:
            yield Edit(each.line, text.index(written) if text.count(written) == 1 else -1, written, meant)


def _with_quoted_description(skill: Skill, data: bytes) -> bytes:
    """Quotes the description, but only where that ends the YAML fault and it reads as it did."""
    lines = split_lines(data)
    line = next((field.line for field in skill.fields if field.key == "description"), 0)
    value = _UNQUOTED_DESCRIPTION.match(lines[line - 1]) if 0 < line <= len(lines) else None
    if value is None:
        return data
    after = edited(data, [Edit(line, value.start(1), value[1], json.dumps(value[1], ensure_ascii=False))], skill.file)
    problems: list[str] = []
    document = read_document(as_read(after), lambda kind, line, message: problems.append(kind))
    return after if not problems and document.description == skill.description else data


_FILE_FIXES: dict[str, Callable[[Skill, bytes], bytes]] = {
    "quote_description": _with_quoted_description,
    "remove_bom": lambda _, data: data.removeprefix(BYTE_ORDER_MARK.encode()),
}
