"""The facts on a repository's documents and parts: what each is, what repeats another, and what manifests list."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from skilllog.dsl import Location, Row

from .. import repository
from ..graph import SkillGraph
from ..repository import Document, Part
from .inputs import BulkInput, Input, SourcedRows


def part_inputs(graph: SkillGraph) -> dict[str, Input]:
    def per_part(stated: Callable[[Part], Row]) -> BulkInput:
        return BulkInput(
            lambda: ((stated(each), graph.location(each, each.line)) for each in graph.layout.parts.values())
        )

    def per_document(stated: Callable[[Document], Row]) -> BulkInput:
        def rows() -> SourcedRows:
            places = ((each, graph.location(each)) for each in graph.layout.documents.values())
            return (((place.file, *stated(each)), place) for each, place in places)

        return BulkInput(rows)

    return {
        "part": per_part(lambda part: (part.id, part.kind)),
        "part_name": per_part(lambda part: (part.id, part.name)),
        "part_file": per_part(lambda part: (part.id, graph.file_fact(part.root, part.file))),
        "document": per_document(lambda document: (document.kind,)),
        "file_owner": per_document(lambda document: (document.owner,)),
        "file_role": BulkInput(lambda: _roles(graph)),
        "file_copy": BulkInput(lambda: _copies(graph)),
        "copy_similarity": BulkInput(lambda: _similarities(graph)),
        "copy_lacks": BulkInput(lambda: _lacking(graph)),
        "manifest_covers": BulkInput(lambda: _covers(graph)),
        "manifest_scope": BulkInput(lambda: _scopes(graph)),
        "plugin_needs": BulkInput(lambda: _dependencies(graph)),
    }


def _roles(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        for path, document in components.own():
            place, copy = graph.location(document), graph.layout.copies[root].get(path)
            found = {*components.roles(path), *(["translation"] if copy and copy.why == "translation" else [])}
            yield from (((place.file, role), place) for role in sorted(found))


def _copies(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        tree = components.tree
        links = {path: (target, "link") for path, target in components.links.items() if target in components.documents}
        for path, (original, why) in (links | graph.layout.copies[root]).items():
            if original and tree.is_in_root(path):
                file, other = (graph.file_fact(root, tree.from_root(each)) for each in (path, original))
                yield (file, other, why), Location(file, 1)


def _mirrors(graph: SkillGraph) -> Iterator[tuple[Document, Document]]:
    for root, components in graph.layout.components.items():
        for path, (original, why) in graph.layout.copies[root].items():
            if original and why == "mirror" and components.tree.is_in_root(path):
                yield components.documents[path], components.documents[original]


def _similarities(graph: SkillGraph) -> SourcedRows:
    for copy, original in _mirrors(graph):
        if copy.body and original.body:
            similarity, line = (1.0, 1) if copy.body == original.body else repository.drift(copy, original)
            place = graph.location(copy, line)
            yield (place.file, similarity, float(line)), place


def _lacking(graph: SkillGraph) -> SourcedRows:
    for copy, original in _mirrors(graph):
        if copy.kind == "skill" and original.id in graph.scanner.scanned:
            tree, place = graph.layout.trees[copy.root], graph.location(copy)
            named = {each.written for each in graph.scanner.of(copy).paths}
            for each in graph.scanner.of(original).files if named else ():
                if each.written in named and repository.below(each.target, tree.from_top(original.home)):
                    yield (place.file, each.written), place


def _covers(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        for path, document in components.own():
            if document.owner != document.id:
                continue
            is_skill = document.kind == "skill"
            for place in (repository.folder_of(path), *components.aliases[document.id]) if is_skill else (path,):
                for plugin, depth in components.packaging.covers(document.kind, place):
                    manifest = graph.file_fact(root, components.tree.from_root(plugin.manifest))
                    yield (plugin.name, document.id, plugin.client, float(depth)), Location(manifest, plugin.entry.line)


def _scopes(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        tree = components.tree
        for path, (_, _, base) in components.manifests.items():
            prefix = "" if repository.below(tree.from_top("."), base) is not None else f"{tree.from_root(base)}/"
            yield (graph.file_fact(root, prefix),), Location(graph.file_fact(root, tree.from_root(path)), 1)


def _dependencies(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        for plugin in components.packaging.plugins:
            place = Location(graph.file_fact(root, components.tree.from_root(plugin.manifest)), plugin.entry.line)
            yield from (((plugin.name, name), place) for name in plugin.entry.dependencies)
