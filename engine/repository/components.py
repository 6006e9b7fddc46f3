"""The documents and parts of one root, and what each is called and is for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from . import kinds, roles
from .model import Document, DocumentKind, Entry, Part, Problem
from .packaging import Packaging
from .paths import below, folder_of, lineage, nearest
from .readers.hooks import Script
from .tree import FileTree


class Components:
    """One root's documents and parts, by their paths in its tree. Those outside the root only give names their meaning.

    `read_components` fills it in.
    """

    def __init__(self, tree: FileTree) -> None:
        self.tree = tree
        self.documents: dict[str, Document] = {}
        self.parts: dict[str, Part] = {}
        self.problems: list[Problem] = []
        self.links: dict[str, str] = {}
        self.scripts: dict[str, Sequence[Script]] = {}
        self.packages: dict[str, Sequence[Entry]] = {}
        self.containers: dict[str, str] = {}
        self.skills: dict[str, Document] = {}  # by folder
        self.aliases: dict[str, list[str]] = {}
        self.manifests: dict[str, tuple[DocumentKind, str, str]] = {}
        self.packaging = Packaging(())  # until the manifests are read

    def own(self) -> Iterator[tuple[str, Document]]:
        """The documents in the root."""
        return (each for each in self.documents.items() if self.tree.is_in_root(each[0]))

    def named(self, name: str) -> list[Part]:
        """The skills, agents and commands that have this name, with or without their plugin's."""
        return self.by_name.get(name, [])

    def part_at(self, path: str) -> str | None:
        """The id of the part that a file or folder belongs to."""
        path = self.links.get(path, path)
        if document := self.documents.get(path):
            return document.owner
        return self.skills[folder].id if (folder := nearest(path, self.skills)) else None

    def roles(self, path: str) -> Iterator[str]:
        document, file = self.documents[path], self.documents[path].file
        if document.kind == "skill":
            yield from roles.folder_roles(folder_of(document.home))
            yield from roles.skill_roles(document.home)
        else:
            yield from roles.folder_roles(folder_of(document.home if self._skill_of(path) else file))
        if document.kind == "bundled":
            yield from roles.name_roles(file)
        elif document.kind == "instructions":
            yield from roles.instruction_roles(file)
        # A skill inside another's samples is no more meant to be loaded than they are.
        outer = nearest(folder_of(self.tree.from_top(document.home)), self.skills) if self._skill_of(path) else None
        for home in filter(None, {outer, self._skill_of(path)}):
            inner = folder_of(below(path, home) or ".")
            # A nested skill's own folder is its name, unless that is the outer skill's folder of templates.
            is_nested = home == outer and home != self._skill_of(path) and not inner.startswith("templates")
            yield from roles.folder_roles(folder_of(inner) if is_nested else inner, in_skill=home != ".")
        if roles.is_generated(document.body):
            yield "generated"

    def _skill_of(self, path: str) -> str | None:
        return nearest(folder_of(path), self.skills) if self.documents[path].kind in ("skill", "bundled") else None

    @cached_property
    def by_name(self) -> dict[str, list[Part]]:
        """The skills, agents and commands under each name by which a client or a text may call them."""
        found = defaultdict(list)
        for path, document in self.documents.items():
            if document.kind in ("skill", "agent", "command"):
                names = {document.name, posixpath.basename(folder_of(path))} if document.kind == "skill" else set()
                if container := self.containers.get(path):
                    inner = below(folder_of(path), container)
                    names = {document.name, kinds.prompt_stem(path)}
                    names |= {f"{inner.replace('/', ':')}:{name}" for name in names if inner}
                plugins = {e.name for folder in lineage(path) for e in self.packaging.by_folder.get(folder, ())}
                for name in names | {f"{plugin}:{name}" for plugin in plugins for name in names}:
                    found[name].append(self.parts[document.id])
        return found
