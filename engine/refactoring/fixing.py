"""Plans the fixes that the rules call certain, for the findings that are reported."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from skilllog.dsl import BadInput

from ..check import Finding
from ..files import is_inside, read_file
from ..graph import SkillGraph
from ..references.resolver import split_anchor
from ..repository import Document, Skill, read_document
from ..workspace import Session
from .edits import BYTE_ORDER_MARK, Edit, Leftover, Rewrite, changed_file, edited, is_text, split_lines
from .front_matter import as_read, edge_edits, is_marked_generated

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
    files, left = [], list[Leftover]()
    for document in (documents[each] for each in sorted({*corrections, *file_fixes})):
        before, own = read_file(document.root / document.file), corrections[document.id]
        if obstacle := _obstacle(graph, document, before):
            places: list[int | None] = [line for _, line in own]
            left += (Leftover(document.file, line, *obstacle) for line in places or [None])
            continue
        after = edited(before, _edits(graph, document, before, own, left), document.file)
        for rewrite in file_fixes[document.id]:
            after = rewrite(graph.on_disk[document.id], after)
        if after != before:
            files.append(changed_file(document.root, document.file, before, after))
    return Rewrite(tuple(files)).leaving(left)


def _obstacle(graph: SkillGraph, document: Document, data: bytes) -> tuple[str, str] | None:
    if not is_inside(document.root / document.file, graph.roots):
        return "outside", "the file is reached through a link that leaves the library"
    if not is_text(data):
        return "not_text", "the file is not UTF-8 text"
    if document.kind == "guide" and is_marked_generated(data):
        return "generated", "the file is generated; change its source and generate it again"
    return None


def _edits(
    graph: SkillGraph, document: Document, data: bytes, corrections: _Corrections, left: list[Leftover]
) -> Iterator[Edit]:
    """The edits that make the corrections. One whose place in its line cannot be told goes to `left`."""
    if skill := graph.on_disk.get(document.id):
        changes = {edge: meant for edge in skill.edges if (meant := corrections.get((edge.written, edge.line)))}
        yield from edge_edits(skill, data, changes)
    facts, lines = graph.scanner.of(document), split_lines(data)
    # A correction is for a line, on which the same letters may be plain words too.
    marked = {(each.written, each.line) for each in facts.names if each.form != "word"}
    names = (each for each in facts.names if each.form != "word" or (each.written, each.line) not in marked)
    for each in (*names, *facts.paths):
        # A finding quotes a path without the variable for its skill's folder.
        written = each.written if (each.written, each.line) in corrections else split_anchor(each.written)[1]
        if not (meant := corrections.get((written, each.line))):
            continue
        if written != each.written:  # the variable stays where it is
            meant = split_anchor(meant)[1]
        text = "".join(lines[each.line - 1 : each.line])
        if each.column is not None:
            yield Edit(each.line, each.column + len(each.written) - len(written), written, meant)
        elif text.count(written) == 1:
            yield Edit(each.line, text.index(written), written, meant)
        else:
            left.append(Leftover(document.file, each.line, "unplaced", "the value is not written as it is read"))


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
