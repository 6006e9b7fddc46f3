"""One side of a comparison as plain data, which another process can hand over and which outlives its files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import Invariant, Row, Value

from ..check import Finding, find_all
from ..repository import Document, Edge, Part, lineage, qualified_name
from ..workspace import Session

# The parts that others call by name, with or without their plugin's.
NAMED_KINDS = ("skill", "agent", "command")


class ResolvedDocument(NamedTuple):
    """A document. `names` are the parts that it names, and `paths` the files, by what is written.

    `unresolved` is what leads nowhere, as it is written and with its form.
    """

    document: Document
    names: dict[str, str]
    paths: dict[str, str]
    unresolved: set[tuple[str, str]]


class FindingWithArgs(NamedTuple):
    """A finding and the arguments of its fact. An argument that is its line's number is that line's text instead."""

    finding: Finding
    args: Row


@dataclass(frozen=True)
class Version:
    """A library at one side of a comparison.

    Ids and files are as rules see them, under today's roots. `texts` are by file, and `files` has folders too.
    """

    parts: dict[str, Part]
    outer_parts: dict[str, Part]  # those outside the roots that can be named in them
    texts: dict[str, ResolvedDocument]
    files: set[str]
    originals: dict[str, str]  # of each copy, by file
    secondary: set[str]
    edges: dict[Edge, bool]  # with whether only the text gives each
    catalogue: int

    def full_name(self, part_id: str) -> str:
        part = self.parts[part_id]
        return qualified_name(part.plugin, part.name) if part.kind in NAMED_KINDS else part.name


class VersionReader:
    """Reads a side. `roots` gives today's root for each of its own, where they differ."""

    def __init__(self, session: Session, roots: Mapping[Path, Path] | None = None) -> None:
        roots = roots or {root: root for root in session.options.roots}
        self._session, self._graph, self._roots = session, session.graph, roots
        moved = [(old.as_posix(), new) for old, new in roots.items() if old != new]
        self._spellings = [
            *((f"{old}//", f"{new.as_posix()}//") for old, new in moved),
            *((f"{old}/", (new / "_").as_posix()[:-1]) for old, new in moved),
        ]

    def version(self, *, with_edges: bool) -> Version:
        """Reads the side into plain data. Typing the edges in prose is slow, so it is done only `with_edges`."""
        graph, layout, today = self._graph, self._graph.layout, self._today
        graph.scanner.scan_all()
        rows, documents = self._session.all_rows, (layout.documents | graph.scanner.guides).values()
        parts = (
            part._replace(id=today(part.id), file=self._file(part.root, part.file)) for part in layout.parts.values()
        )
        secondary = {today(file) for (file,) in rows("secondary")}
        sizes = ((graph.skills[skill], size) for skill, size in rows("catalogue_size"))
        return Version(
            {part.id: part._replace(root=self._roots[part.root]) for part in parts},
            {today(part.id): part for part in layout.outer_parts() if part.kind in NAMED_KINDS},
            {self._file(each.root, each.file): self._text(each) for each in documents},
            set(self._files()),
            {today(file): today(original) for file, original, _ in rows("file_copy")},
            secondary,
            self._edges() if with_edges else {},
            sum(int(size) for skill, size in sizes if self._file(skill.root, skill.file) not in secondary),
        )

    def findings(self, invariants: Sequence[Invariant]) -> list[FindingWithArgs]:
        lines = cache(lambda root, path: (self._graph.layout.text_of(root, path) or "").split("\n"))

        def stable(value: Value, finding: Finding) -> Value:
            if isinstance(value, str):
                return self._today(value)
            if value != finding.line or not finding.path:
                return value
            return "line " + "".join(lines(finding.root, finding.path)[int(value) - 1 : int(value)]).strip()

        return [
            FindingWithArgs(replace(each, root=self._roots[each.root]), tuple(stable(arg, each) for arg in args))
            for each, args in find_all(self._session, invariants)
        ]

    def _text(self, document: Document) -> ResolvedDocument:
        graph, names, paths, unresolved = self._graph, {}, {}, set()
        if document.id in graph.scanner.scanned:
            facts, tree = graph.scanner.of(document), graph.layout.trees[document.root]
            names = {each.written: self._today(each.target) for each in facts.referrals}
            paths = {each.written: self._file(tree.root, tree.from_root(each.target)) for each in facts.files}
            unresolved = {(each.written, each.form) for each in (*facts.names, *facts.paths)}
        if skill := graph.skills.get(document.id):
            unresolved |= {(each.declared.written, "edge") for each in graph.unresolved.get(skill.id, ())}
            validators = skill.contract.validators if skill.contract else None
            for written in (*(edge.written for edge in skill.edges), *(each.text for each in validators or ())):
                if len(found := graph.resolver.resolve(written, skill)) == 1 and found[0] != skill.id:
                    names[written] = found[0]
        document = document._replace(id=self._today(document.id), root=self._roots[document.root])
        return ResolvedDocument(document, names, paths, unresolved)

    def _edges(self) -> dict[Edge, bool]:
        found = {}
        for relation, is_in_prose in (("edge", False), ("compared_prose_edge", True)):
            for source, type_, target in self._session.all_rows(relation):
                found[Edge(self._today(source), type_, self._today(target))] = is_in_prose
        return found

    def _files(self) -> Iterator[str]:
        for root, tree in self._graph.layout.trees.items():
            paths = {each for path in tree.files for each in lineage(path)}
            yield from (self._file(root, tree.from_root(path)) for path in paths)

    def _file(self, root: Path, path: str) -> str:
        return path if root is self._graph.roots[0] else self._today(self._graph.file_fact(root, path))

    def _today(self, text: str) -> str:
        for old, new in self._spellings:
            text = text.replace(old, new)
        return text
