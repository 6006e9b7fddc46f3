"""The facts on a repository's documents and parts: what each is, what repeats another, and what manifests list."""

from collections.abc import Iterator
from functools import cache

from skilllog.dsl import Location

from .. import repository
from ..repository import Document, below
from ..repository.packaging import Plugin
from .inputs import FactSource, SourcedRows, of_file


class PartFacts(FactSource):
    def part(self) -> SourcedRows:
        return (((part.id, part.kind), place) for part, place in self._parts())

    def part_name(self) -> SourcedRows:
        return (((part.id, part.name), place) for part, place in self._parts())

    def part_file(self) -> SourcedRows:
        return (((part.id, place.file), place) for part, place in self._parts())

    def known_as(self) -> SourcedRows:
        for components in self._layout.components.values():
            for name, parts in components.by_name.items():
                for part in parts:
                    yield (name.lower(), part.id, part.kind), self._graph.location(part, part.line)

    def document(self) -> SourcedRows:
        return (of_file(self._file_of(each), each.kind) for each in self._layout.documents.values())

    def file_owner(self) -> SourcedRows:
        return (of_file(self._file_of(each), each.owner) for each in self._layout.documents.values())

    def problem(self) -> SourcedRows:
        for each in (*self._graph.problems, *self._layout.problems):
            file = self._graph.file_fact(each.root, each.file)
            yield (each.kind, file, float(each.line), each.message), Location(file, each.line)

    def file_role(self) -> SourcedRows:
        for root, components in self._layout.components.items():
            for path, document in components.own():
                copy = self._layout.copies[root].get(path)
                found = {*components.roles(path), *(["translation"] if copy and copy.why == "translation" else [])}
                yield from (of_file(self._file_of(document), role) for role in sorted(found))

    def file_copy(self) -> SourcedRows:
        for root, each in self._layout.components.items():
            links = {path: (target, "link") for path, target in each.links.items() if target in each.documents}
            for path, (original, why) in (links | self._layout.copies[root]).items():
                if original and each.tree.is_in_root(path):
                    yield of_file(self._file(each.tree, path), self._file(each.tree, original), why)

    def copy_similarity(self) -> SourcedRows:
        drift = cache(repository.drift)  # the copies for several clients are mostly alike
        for copy, original in self._mirrors():
            if copy.body and copy.body == original.body:
                yield of_file(self._file_of(copy), 1.0, 1.0)
            elif copy.body and original.body:
                similarity, offset = drift(copy.body, original.body)
                line = copy.body_line + offset
                yield of_file(self._file_of(copy), similarity, float(line), line=line)

    def copy_lacks(self) -> SourcedRows:
        scanner, trees = self._graph.scanner, self._layout.trees
        for copy, original in self._mirrors():
            if copy.kind == "skill" and original.id in scanner.scanned:
                named = {each.written for each in scanner.of(copy).paths}
                for each in scanner.of(original).files if named else ():
                    if each.written in named and below(each.target, trees[copy.root].from_top(original.home)):
                        yield of_file(self._file_of(copy), each.written)

    def manifest(self) -> SourcedRows:
        for each in self._layout.components.values():
            for path, (_, client, base) in each.manifests.items():
                yield of_file(self._file(each.tree, path), client, self._file(each.tree, base))

    def manifest_scope(self) -> SourcedRows:
        for root, each in self._layout.components.items():
            for path, (_, _, base) in each.manifests.items():
                prefix = "" if below(each.tree.from_top("."), base) is not None else f"{each.tree.from_root(base)}/"
                yield (self._graph.file_fact(root, prefix),), Location(self._file(each.tree, path), 1)

    def manifest_entry(self) -> SourcedRows:
        for each in self._layout.components.values():
            for plugin in each.packaging.plugins:
                place = self._entry(each.tree, plugin)
                yield (place.file, plugin.entry.prefix, plugin.name, self._file(each.tree, plugin.folder)), place

    def plugin_needs(self) -> SourcedRows:
        for each in self._layout.components.values():
            for plugin in each.packaging.plugins:
                yield from (((plugin.name, name), self._entry(each.tree, plugin)) for name in plugin.entry.dependencies)

    def manifest_covers(self) -> SourcedRows:
        for each in self._layout.components.values():
            for path, part in (own for own in each.own() if own[1].owner == own[1].id):
                for place in (repository.folder_of(path), *each.aliases[part.id]) if part.kind == "skill" else (path,):
                    for plugin, depth in each.packaging.covers(part.kind, place):
                        yield (plugin.name, part.id, plugin.client, float(depth)), self._entry(each.tree, plugin)

    def _entry(self, tree: repository.FileTree, plugin: Plugin) -> Location:
        return Location(self._file(tree, plugin.manifest), plugin.entry.line)

    def _parts(self) -> Iterator[tuple[repository.Part, Location]]:
        return ((part, self._graph.location(part, part.line)) for part in self._layout.parts.values())

    def _mirrors(self) -> Iterator[tuple[Document, Document]]:
        for root, components in self._layout.components.items():
            for path, (original, why) in self._layout.copies[root].items():
                if original and why == "mirror" and components.tree.is_in_root(path):
                    yield components.documents[path], components.documents[original]
