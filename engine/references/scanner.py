"""Scans a library's documents, from cached readings and on several cores where that pays."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

from ..files.cache import Cache, code_version, content_key
from ..repository.folders import Listings
from ..repository.forking import map_forked, partition_work
from ..repository.layout import Layout
from ..repository.model import Document, Skill
from .body import CachedBody
from .mentions import bare_name
from .model import DocumentFacts
from .names import NameResolver
from .path_guesses import PathGuesser
from .paths import PathResolver
from .resolver import Resolver
from .scan import DocumentScan, Resolved

_CHARACTERS_PER_PROCESS = 100_000


class ReferenceScanner:
    """Without `whole`, a method finds only the mentions in skills, which needs no other file and no cue."""

    def __init__(self, layout: Layout, resolver: Resolver) -> None:
        self.layout, self.names, self._resolver = layout, NameResolver(layout, resolver), resolver
        self._facts: dict[bool, dict[str, DocumentFacts]] = {False: {}, True: {}}
        self._may_matter = {False: cache(self._may_name_skill), True: cache(self._may_refer)}

    def of(self, source: Skill | Document, *, whole: bool = True) -> DocumentFacts:
        if source.id not in self._facts[whole]:
            document = self.layout.document_of(source) if isinstance(source, Skill) else source
            self._keep({source.id: self._scan(document, CachedBody(source.body), whole)}, whole)
        return self._facts[whole][source.id]

    @cached_property
    def scanned(self) -> dict[str, Document]:
        """The documents that are read for references: all but the copies of those that are no skill's."""
        documents = self.layout.documents.values()
        return {each.id: each for each in documents if each.kind == "skill" or not self.layout.copy_of(each)}

    def scan_all(self, *, whole: bool = True) -> None:
        """Does for every document what `of` would."""

        def scan(documents: list[Document]) -> tuple[dict[str, DocumentFacts], dict[str, bytes], Listings]:
            facts: dict[str, DocumentFacts] = {}
            fresh: dict[str, bytes] = {}
            for document in documents:
                key = keys[document.id]
                body = CachedBody(document.body, fresh.get(key) or saved.get(key))
                facts[document.id] = self._scan(document, body, whole)
                if data := body.to_save():
                    fresh[key] = data
            return facts, fresh, self.layout.folders.listed

        everything = self.scanned.values() if whole else map(self.layout.document_of, self.layout.skills)
        if not (waiting := [each for each in everything if each.id not in self._facts[whole]]):
            return
        store, keys = Cache("bodies"), {each.id: content_key(code_version(), each.body) for each in waiting}
        saved = store.get_many(keys.values())
        unread = sum(len(each.body) for each in waiting if keys[each.id] not in saved)
        for facts, fresh, listed in map_forked(scan, partition_work(waiting, unread // _CHARACTERS_PER_PROCESS)):
            self._keep(facts, whole)
            self.layout.folders.take(listed)
            store.put_many(fresh)

    def _keep(self, facts: Mapping[str, DocumentFacts], whole: bool) -> None:
        for kind in {False, whole}:
            self._facts[kind].update(facts)

    def _scan(self, document: Document, body: CachedBody, whole: bool) -> DocumentFacts:
        def folder_of_skill(id_: str) -> str | None:
            skill = self._resolver.skill(id_)
            return components.tree.from_top(skill.path) if skill.root == document.root else None

        resolved = Resolved(document, body, self._resolver, self._may_matter[whole])
        if not whole:
            return DocumentFacts(resolved.mentions)
        components = self.layout.components[document.root]
        paths = PathResolver(document, body, components, self._guessers[document.root])
        return DocumentScan(document, body, self._resolver, self.names, paths).facts(resolved, folder_of_skill)

    def _may_name_skill(self, written: str, form: str) -> bool:
        """A quick filter against `and/or`, `key:value` and `variable`, which are most of what is found."""
        if form == "link" or written.startswith("."):
            return True
        return not self._resolver.known_words.isdisjoint(bare_name(written).replace(":", "/").split("/"))

    def _may_refer(self, written: str, form: str) -> bool:
        if form not in ("path", "plugin", "code", "at") or (form == "path" and "." in written):
            return True
        if form in ("code", "at") and ("-" in written or written[-3:].lower() == ".md"):
            return True
        return self._may_name_skill(written, form) or bool(self.layout.named(bare_name(written)))

    @cached_property
    def _guessers(self) -> dict[Path, PathGuesser]:
        return {root: PathGuesser(tree, self.layout.copies[root]) for root, tree in self.layout.trees.items()}
