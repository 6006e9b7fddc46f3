"""The current skills and typed edges, in igraph."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from skilllog.dsl import BadInput, Location, did_you_mean

from ..skills import DeclaredEdge, Reading, Resolver, Skill, lineage

SYMMETRIC_TYPES = frozenset({"composes_with", "similar_to", "conflicts_with"})

_ROOT_SEPARATOR = "//"
_MOST_CANDIDATES_SHOWN = 10


class Edge(NamedTuple):
    source: str
    type: str
    target: str

    @property
    def spellings(self) -> set["Edge"]:
        """The ways to write this edge: two, where it is symmetric."""
        return {self, Edge(self.target, self.type, self.source)} if self.type in SYMMETRIC_TYPES else {self}

    def __str__(self) -> str:
        return " ".join(self)


class Unresolved(NamedTuple):
    declared: DeclaredEdge
    candidates: tuple[str, ...]


class SkillGraph:
    def __init__(self, roots: Sequence[Path], reading: Reading) -> None:
        import igraph

        self.roots = tuple(roots)
        self.problems = reading.problems
        self.skills = {skill.id: skill for skill in reading.skills}
        self.resolver = Resolver(reading.skills)
        self.declared: dict[Edge, int] = {}  # with the line that declares each
        self._declared_by: dict[str, list[Edge]] = {}
        self.unresolved: dict[str, list[Unresolved]] = {}
        for skill in reading.skills:
            self._resolve_edges(skill)
        self._by_folder = {(skill.root, skill.path): skill for skill in reading.skills}
        self._vertex = {skill_id: number for number, skill_id in enumerate(self.skills)}
        self._graph = igraph.Graph(len(self.skills), directed=True)
        self._graph.es["edge"] = []
        self._add(list(self.declared))

    def find(self, written: str) -> Skill:
        """The one skill that a user means by an id, a name or a path."""
        found = self.resolver.resolve(written)
        if len(found) == 1:
            return self.skills[found[0]]
        if found:
            more = " and more" if len(found) > _MOST_CANDIDATES_SHOWN else ""
            raise BadInput(f"`{written}` could be {', '.join(found[:_MOST_CANDIDATES_SHOWN])}{more}")
        hint = did_you_mean(written, self.skills)
        raise BadInput(f"there is no skill `{written}`" + (f"; {hint}" if hint else ""))

    def current_id(self, logged_id: str, path: str | None) -> str:
        """An id gains or loses its `@path` when a twin comes or goes. One that fits no skill stays as it is."""
        plain = logged_id.removesuffix(f"@{path}")
        if (twin := f"{plain}@{path}") in self.skills:
            return twin
        return plain if plain in self.skills and self.skills[plain].path == path else logged_id

    def owner_of(self, root: Path, path: str) -> Skill | None:
        """The skill in whose folder a file lies."""
        return next(filter(None, (self._by_folder.get((root, folder)) for folder in lineage(path))), None)

    def declared_by(self, skill: Skill) -> list[tuple[Edge, int]]:
        return [(edge, self.declared[edge]) for edge in self._declared_by.get(skill.id, ())]

    def declaration_of(self, edge: Edge) -> Location:
        return self.location(self.skills[edge.source], self.declared[edge])

    def edges(self) -> list[Edge]:
        return list(self._graph.es["edge"])

    def edges_at(self, skill_id: str, direction: Literal["in", "out"]) -> list[Edge]:
        if skill_id not in self._vertex:
            return []
        edges = self._graph.es
        return [edges[number]["edge"] for number in self._graph.incident(self._vertex[skill_id], direction)]

    def has(self, edge: Edge) -> bool:
        return edge in self.edges_at(edge.source, "out")

    def change(self, added: Iterable[Edge], removed: Iterable[Edge]) -> None:
        """igraph indexes all its edges again on each call, so changes come in batches."""
        edges = self._graph.es
        gone = [
            number
            for edge in removed
            for number in self._graph.incident(self._vertex[edge.source], "out")
            if edges[number]["edge"] == edge
        ]
        if gone:
            self._graph.delete_edges(gone)
        self._add(list(added))

    def file_fact(self, root: Path, path: str) -> str:
        """A file as rules see it. One path can be in two roots, so a later root's files are `root//path`."""
        return path if root == self.roots[0] else f"{root.as_posix()}{_ROOT_SEPARATOR}{path}"

    def split_file_fact(self, file: str) -> tuple[Path, str]:
        for root in self.roots[1:]:
            if file.startswith(prefix := root.as_posix() + _ROOT_SEPARATOR):
                return root, file.removeprefix(prefix)
        return self.roots[0], file

    def location(self, skill: Skill, line: int = 1, file: str | None = None) -> Location:
        return Location(self.file_fact(skill.root, file or skill.file), line)

    def _add(self, edges: list[Edge]) -> None:
        if edges:
            ends = [(self._vertex[edge.source], self._vertex[edge.target]) for edge in edges]
            self._graph.add_edges(ends, {"edge": edges})

    def _resolve_edges(self, skill: Skill) -> None:
        for declared in skill.edges:
            found = self.resolver.resolve(declared.written, skill)
            if len(found) == 1:
                # The skill `pandas` that lists `pandas` under `dependencies` means the package.
                edge = Edge(skill.id, declared.type, found[0])
                if edge not in self.declared and not (declared.optional and edge.target == skill.id):
                    self.declared[edge] = declared.line
                    self._declared_by.setdefault(skill.id, []).append(edge)
            elif found or not declared.optional:
                self.unresolved.setdefault(skill.id, []).append(Unresolved(declared, found))
