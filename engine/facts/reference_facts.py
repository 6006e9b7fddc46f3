"""The facts on what documents refer to. A row's source is a skill's id, or any other document's file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from skilllog.dsl import Location, Row

from .. import references
from ..graph import SkillGraph
from ..repository import Document, Skill, below
from .inputs import BulkInput, Input, Lines, PerDocument, SourcedRows

# A server's tool is `mcp__SERVER__tool`, or `mcp__plugin_PLUGIN_SERVER__tool` where a plugin brings the server.
_SERVER_TOOL = re.compile(r"mcp__(?:plugin_[^\W_][a-zA-Z0-9-]*+_)?((?:[a-zA-Z0-9-]|_(?!_))++)")
_STARTS = re.compile(
    r"\b(?:invokes?|calls?|runs?|launch|spawn|dispatch|(?:delegates?|hands? off) to)(?: the)? \**$", re.I
)
# A text that names a skill more often than this has long since said what it is.
_MAX_NAMINGS = 40
_SHORT_COMMIT = 7


def reference_inputs(graph: SkillGraph) -> dict[str, Input]:
    """The facts on mentions that lead somewhere."""

    def per_skill(stated: Callable[[Skill], Lines]) -> Input:
        return PerDocument(graph, lambda: graph.skills, stated, lambda: graph.scanner.scan_all(whole=False))

    def per_document(stated: Callable[[Document], Lines]) -> Input:
        return PerDocument(graph, lambda: graph.scanner.scanned, stated, lambda: graph.scanner.scan_all())

    def mentions(skill: Skill) -> Lines:
        return (((each.target, float(each.line)), each.line) for each in graph.scanner.skills_named(skill))

    def namings(skill: Skill) -> Lines:
        uses = Counter[str]()
        for each in graph.scanner.skills_named(skill):
            uses[each.target] += 1
            if uses[each.target] <= _MAX_NAMINGS and (each.form != "link" or each.label):
                yield (each.target, float(each.line), *references.wording_of(each)), each.line

    def starts(document: Document) -> Lines:
        for each in graph.scanner.of(document).referrals:
            if each.target in limited():
                yield (each.target, each.written, float(each.line), each.form, each.before, each.after), each.line

    @cache
    def limited() -> set[str]:
        documents = graph.layout.documents.values()
        return {each.id for each in documents for field in each.fields if field.key == "disable-model-invocation"}

    @cache
    def bundles() -> dict[str, list[Document]]:
        found: dict[str, list[Document]] = defaultdict(list)
        for each in graph.scanner.scanned.values():
            if each.kind == "bundled":
                found[each.owner].append(each)
        return found

    def calls(document: Document) -> Lines:
        components = graph.layout.components[document.root]
        for each in (document, *bundles().get(document.id, ())):
            facts = graph.scanner.of(each)
            found = [(e.target, _how(e), e.line) for e in facts.referrals]
            found += [(components.part_at(e.target) or "", "file", e.line) for e in facts.files]
            yield from (((to, how), line if each is document else 1) for to, how, line in found if to)
        for edge in graph.skills[document.id].edges if document.id in graph.skills else ():
            is_skill = graph.resolver.resolve(edge.written, document)
            if not is_skill and (part := graph.scanner.names.part(edge.written, "edge", document)):
                yield (part.id, edge.type), edge.line

    def exits(document: Document) -> Lines:
        components = graph.layout.components[document.root]
        climbing = [each for each in graph.scanner.of(document).files if "../" in each.written]
        if plugin := climbing and components.packaging.around(components.tree.from_top(document.file)):
            for each in climbing:
                is_outside = below(each.target, plugin.folder) is None or each.target.startswith("../")
                if is_outside and (each.markup != "block" or each.form == "command" or "$" in each.written):
                    yield (each.written, float(each.line), each.form, plugin.name), each.line

    def direct_scripts(document: Document) -> Lines:
        tree = graph.layout.trees[document.root]
        for each in graph.scanner.of(document).files:
            if each.form.startswith("direct"):
                mode = "executable" if tree.is_executable(each.target) else "plain"
                yield (each.written, float(each.line), mode), each.line

    return {
        "mentions": per_skill(lambda skill: [(row[:1], line) for row, line in mentions(skill)]),
        "mention_line": per_skill(mentions),
        "naming": per_skill(namings),
        "names_user_only": per_document(starts),
        "names_part": per_document(calls),
        "path_out_of_plugin": per_document(exits),
        "direct_script": per_document(direct_scripts),
        "guide": BulkInput(lambda: (((id_,), Location(id_, 1)) for id_ in graph.scanner.guides)),
        "refers": BulkInput(lambda: _referrals(graph)),
        "other_part_edge": BulkInput(lambda: _edges_to_other_parts(graph)),
        **_evidence_inputs(graph),
    }


def _evidence_inputs(graph: SkillGraph) -> dict[str, Input]:
    """The facts on mentions that lead nowhere."""
    evidence = cache(lambda: references.Evidence(graph.scanner))

    def gather_all() -> None:
        evidence().gather_all()

    def per_document(stated: Callable[[Document], Lines]) -> Input:
        return PerDocument(graph, lambda: graph.scanner.scanned, stated, gather_all)

    def per_miss(kinds: tuple[str, ...], rows: Callable[[references.Miss], Iterable[Row]]) -> Input:
        """Rows that start with a source, what it has written, and the line."""

        def stated(document: Document) -> Lines:
            misses = evidence().of(document)
            for each in (miss for kind in kinds for miss in getattr(misses, kind)):
                line = each.mention.line
                yield from (((each.written, float(line), *rest), line) for rest in rows(each))

        return per_document(stated)

    def guesses(document: Document) -> Lines:
        misses = [each for kind in evidence().of(document) for each in kind]
        found = {each.written: (each.guess, each.mention.line) for each in reversed(misses)}
        for edge, candidates in graph.unresolved.get(document.id, ()):
            found[edge.written] = None if candidates else graph.scanner.names.guess(edge.written, document), edge.line
        return [((written, guess.name, guess.typo_kind), line) for written, (guess, line) in found.items() if guess]

    def displacements(document: Document) -> Lines:
        tree = graph.layout.trees[document.root]
        for each in evidence().of(document).paths:
            if each.guess and (move := each.guess.move):
                folders = (graph.file_fact(document.root, tree.from_root(folder)) for folder in move)
                yield (each.written, *folders), each.mention.line

    def removals() -> SourcedRows:
        gather_all()
        for document, miss, removal, age in evidence().removals():
            path = graph.file_fact(document.root, graph.layout.trees[document.root].from_root(removal.path))
            row = document.id, miss.written, float(miss.mention.line), path, removal.commit[:_SHORT_COMMIT], age
            yield row, "git's history"

    def habits() -> SourcedRows:
        gather_all()
        for prefix, *counts in references.prefix_habits(graph.scanner):
            yield (prefix, *map(float, counts)), "all documents"

    def copies() -> SourcedRows:
        gather_all()
        return (((each.id, link.written), "all documents") for each, link in references.copied_links(graph.scanner))

    def repositories() -> SourcedRows:
        trees = (graph.layout.trees[root] for root, history in evidence().histories.items() if history.exists)
        return [((graph.file_fact(tree.root, tree.from_root(".")),), "git") for tree in trees]

    def shallow_clones() -> SourcedRows:
        return [((".git/shallow",), "git") for history in evidence().histories.values() if history.is_shallow]

    everything = "names", "paths", "anchors"
    return {
        "unresolved_name": per_miss(("names",), lambda miss: [(miss.form, float(miss.mention.candidates))]),
        "unresolved_path": per_miss(("paths",), lambda miss: [(miss.form,)]),
        "unresolved_anchor": per_miss(("anchors",), lambda _: [()]),
        "trait": per_miss(everything, lambda miss: [(each,) for each in sorted(miss.traits)]),
        "surroundings": per_miss(everything, lambda miss: [miss.surroundings]),
        "peers": per_miss(everything, lambda miss: [(e.scope, float(e.found), float(e.missed)) for e in miss.peers]),
        "prefix": per_miss(everything, lambda miss: [(miss.prefix,)] if miss.prefix else []),
        "guess": per_document(guesses),
        "displaced": per_document(displacements),
        "removed": BulkInput(removals),
        "habit": BulkInput(habits),
        "copied_link": BulkInput(copies),
        "git_repository": BulkInput(repositories),
        "shallow_clone": BulkInput(shallow_clones),
    }


def _how(mention: references.Mention) -> str:
    if mention.form == "spawn":
        return "agent"
    return "invoked" if mention.form != "call" and _STARTS.search(mention.before) else mention.form


def _referrals(graph: SkillGraph) -> SourcedRows:
    graph.scanner.scan_all()
    for document in (each for each in graph.scanner.scanned.values() if each.kind != "guide"):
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
