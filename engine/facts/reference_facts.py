"""The facts on what documents refer to. A row's source is a skill's id, or any other document's file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property

from skilllog.dsl import Location, Pattern, Row

from ..datalog import RowSet
from ..graph import SkillGraph
from ..repository import Document, Mention, Skill, UnresolvedReference, below
from .inputs import BulkInput, Input, Lines, Origin, PerSkill, SourcedRows, matching

# A server's tool is `mcp__SERVER__tool`, or `mcp__plugin_PLUGIN_SERVER__tool` where a plugin brings the server.
_SERVER_TOOL = re.compile(r"mcp__(?:plugin_[^\W_][a-zA-Z0-9-]*+_)?((?:[a-zA-Z0-9-]|_(?!_))++)")


class _Mentions(PerSkill):
    """Rows from the skills' bodies. Where all are asked for, all bodies are scanned together."""

    def rows(self) -> Collection[Row]:
        self._graph.scanner.scan_all(whole=False)
        return super().rows()


class _PerDocument:
    """Rows that start with a document's id, so that a question about one document scans no other."""

    def __init__(self, graph: SkillGraph, stated: Callable[[Document], Lines]) -> None:
        self._graph, self._stated = graph, stated

    @cached_property
    def _index(self) -> RowSet:
        return RowSet(self.rows())

    def rows(self) -> Collection[Row]:
        scanner = self._graph.scanner
        scanner.scan_all()
        return list({(id_, *rest): None for id_, each in scanner.scanned.items() for rest, _ in self._stated(each)})

    def matching(self, pattern: Pattern) -> Collection[Row]:
        if pattern[0] is None:
            return self._index.matching(pattern)
        document = self._graph.scanner.scanned.get(str(pattern[0]))
        return matching({(document.id, *rest) for rest, _ in self._stated(document)} if document else (), pattern)

    def origin(self, row: Row) -> Origin | None:
        document = self._graph.scanner.scanned.get(str(row[0]))
        line = next((line for rest, line in self._stated(document) if rest == row[1:]), None) if document else None
        return Location(self._graph.file_fact(document.root, document.file), line) if document and line else None


def reference_inputs(graph: SkillGraph) -> dict[str, Input]:
    def mentions(skill: Skill) -> tuple[Mention, ...]:
        return graph.scanner.of(skill, whole=False).mentions

    def unresolved(document: Document) -> tuple[UnresolvedReference, ...]:
        return (*graph.scanner.of(document).names, *graph.scanner.of(document).paths)

    def names(document: Document) -> Lines:
        found = graph.scanner.of(document).names
        return [((each.written, float(each.line), each.form, float(each.candidates)), each.line) for each in found]

    def paths(document: Document) -> Lines:
        return [((each.written, float(each.line), each.form), each.line) for each in graph.scanner.of(document).paths]

    def cues(document: Document) -> Lines:
        return [
            ((each.written, float(each.line), cue), each.line) for each in unresolved(document) for cue in each.cues
        ]

    def guesses(document: Document) -> Lines:
        found = {each.written: (each.guess, each.line) for each in reversed(unresolved(document))}
        for edge, candidates in graph.unresolved.get(document.id, ()):
            found[edge.written] = None if candidates else graph.scanner.names.guess(edge.written, document), edge.line
        return [((written, *guess), line) for written, (guess, line) in found.items() if guess]

    def starts(document: Document) -> Lines:
        for target, written, form, line, found in graph.scanner.of(document).referrals:
            if graph.scanner.names.limits_start(target):
                yield from (((target, written, float(line), cue), line) for cue in (form, *found))

    @cache
    def bundles() -> dict[str, list[Document]]:
        found: dict[str, list[Document]] = defaultdict(list)
        for each in graph.scanner.scanned.values():
            found[each.owner] += [each] * (each.kind == "bundled")
        return found

    def calls(document: Document) -> Lines:
        components = graph.layout.components[document.root]
        for each in (document, *bundles().get(document.id, ())):
            facts = graph.scanner.of(each)
            found = [(e.target, "invoked" if "invoked" in e.cues else e.form, e.line) for e in facts.referrals]
            found += [(components.part_at(e.target) or "", "file", e.line) for e in facts.files]
            yield from (((to, how), line if each is document else 1) for to, how, line in found if to)
        for edge in graph.skills[document.id].edges if document.id in graph.skills else ():
            is_skill = graph.resolver.resolve(edge.written, document)
            if not is_skill and (part := graph.scanner.names.part(edge.written, "edge", document)):
                yield (part.id, edge.type), edge.line

    def exits(document: Document) -> Lines:
        components = graph.layout.components[document.root]
        if plugin := components.packaging.around(components.tree.from_top(document.file)):
            for target, written, form, line in graph.scanner.of(document).files:
                if "../" in written and (below(target, plugin.folder) is None or target.startswith("../")):
                    yield (written, float(line), form, plugin.name), line

    def direct_scripts(document: Document) -> Lines:
        tree = graph.layout.trees[document.root]
        for target, written, form, line in graph.scanner.of(document).files:
            if form.startswith("direct"):
                mode = "executable" if tree.contents.is_executable(tree.on_disk(target)) else "plain"
                yield (written, float(line), mode), line

    return {
        "mentions": _Mentions(graph, lambda skill: [((target,), line) for target, line in mentions(skill)]),
        "mention_line": _Mentions(graph, lambda skill: [((to, float(line)), line) for to, line in mentions(skill)]),
        "unresolved_name": _PerDocument(graph, names),
        "unresolved_path": _PerDocument(graph, paths),
        "cue": _PerDocument(graph, cues),
        "guess": _PerDocument(graph, guesses),
        "start_cue": _PerDocument(graph, starts),
        "names_part": _PerDocument(graph, calls),
        "path_out_of_plugin": _PerDocument(graph, exits),
        "direct_script": _PerDocument(graph, direct_scripts),
        "refers": BulkInput(lambda: _referrals(graph)),
        "other_part_edge": BulkInput(lambda: _edges_to_other_parts(graph)),
    }


def _referrals(graph: SkillGraph) -> SourcedRows:
    graph.scanner.scan_all()
    for document in graph.scanner.scanned.values():
        file = graph.file_fact(document.root, document.file)
        for target, line in _targets(graph, document):
            if target != document.owner and target in graph.layout.parts:
                yield (document.owner, target, file, float(line)), Location(file, line)


def _targets(graph: SkillGraph, document: Document) -> Iterator[tuple[str | None, int]]:
    facts, components = graph.scanner.of(document), graph.layout.components[document.root]
    yield from ((each.target, each.line) for each in facts.referrals)
    yield from ((components.part_at(each.target), each.line) for each in facts.files)
    for plugin in components.packaging.by_manifest.get(components.tree.from_top(document.file), ()):
        named = (plugin.name,) if plugin.is_listing else plugin.entry.dependencies
        yield from ((f"plugin/{name}", plugin.entry.line) for name in named)
    if skill := graph.skills.get(document.id):
        yield from ((edge.target, line) for edge, line in graph.declared_by(skill))
    yield from ((f"server/{name}", line) for name, line in _servers_named(document))


def _servers_named(document: Document) -> Iterator[tuple[str, int]]:
    lines = enumerate(document.body.split("\n"), document.body_line) if "mcp__" in document.body else ()
    for line, text in (*((field.line, field.value) for field in document.fields), *lines):
        yield from ((name, line) for name in _SERVER_TOOL.findall(text))


def _edges_to_other_parts(graph: SkillGraph) -> SourcedRows:
    for skill_id, edges in graph.unresolved.items():
        skill = graph.skills[skill_id]
        for edge in (each.declared for each in edges if not each.candidates):
            if part := graph.scanner.names.part(edge.written, "edge", graph.layout.document_of(skill)):
                yield (skill_id, edge.written, part.kind), graph.location(skill, edge.line)
