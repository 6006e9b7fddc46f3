"""The current skills and typed edges, in igraph."""

import os
import posixpath
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from skilllog.dsl import BadInput, Location, did_you_mean

from .. import references, repository
from ..log import plain_id
from ..references import Resolver
from ..repository import DeclaredEdge, Document, Edge, ParsedLibrary, Part, Skill, below, lineage
from . import part_names
from .amendments import AmendedSkills, MergeResolver

_ROOT_SEPARATOR = "//"
_MAX_CANDIDATES_SHOWN = 10
_place = attrgetter("id", "name", "root", "path", "file", "plugin", "aliases")


class Unresolved(NamedTuple):
    declared: DeclaredEdge
    candidates: tuple[str, ...]


class SkillGraph:
    """The skills and their edges. `on_disk` are as their files have them, and `skills` as the log has maintained them.

    `symmetric_types` are the edges that hold both ways, and `surroundings` the repository around each root.
    """

    def __init__(
        self,
        roots: Sequence[Path],
        reading: ParsedLibrary,
        symmetric_types: Container[str],
        surroundings: Mapping[Path, repository.Surroundings],
    ) -> None:
        self.roots, self.symmetric_types, self._surroundings = tuple(roots), symmetric_types, surroundings
        self.on_disk = {skill.id: skill for skill in reading.skills}
        self.shadowed, self._reading = reading.shadowed, reading
        self._on_disk_problems, self._on_disk_resolver = reading.problems, Resolver(reading.skills)
        self.reset(AmendedSkills(self.on_disk, self.roots[0]))

    def reset(self, amended: AmendedSkills) -> None:
        """Starts again from these skills and the edges that they declare. Nothing that a copy shares is changed."""
        self.amended, self.skills = amended, amended.skills
        self.problems = tuple(each for each in self._on_disk_problems if not amended.is_gone(each.skill or ""))
        everyone = (*self.on_disk.values(), *amended.added.values())
        self.unmerged_resolver = Resolver(everyone) if amended.added else self._on_disk_resolver
        self.resolver = MergeResolver(self.unmerged_resolver, amended) if amended.in_effect else self.unmerged_resolver
        self._forget_texts()
        self._igraph: Any = None
        self._vertex = {skill_id: number for number, skill_id in enumerate(self.skills)}
        self.declared: dict[Edge, int] = {}  # with the line that declares each
        self._declared_by: dict[str, list[Edge]] = {}
        self._moved: set[Edge] = set()
        self.unresolved: dict[str, list[Unresolved]] = {}
        for skill in (*self.skills.values(), *amended.absorbed.values()):
            self._resolve_edges(skill)
        self._by_folder = {(skill.root, skill.path): skill for skill in self.skills.values()}

    @cached_property
    def layout(self) -> "repository.Layout":
        return repository.Layout(self.roots, tuple(self.skills.values()), self._reading, self.file_fact)

    @cached_property
    def scanner(self) -> "references.ReferenceScanner":
        return references.ReferenceScanner(self.layout, self.resolver)

    @cached_property
    def reader(self) -> "references.Reader":
        return references.Reader(self.scanner)

    def _forget_texts(self) -> None:
        for cached in ("layout", "scanner", "reader"):
            vars(self).pop(cached, None)

    @property
    def _graph(self) -> Any:
        """The igraph graph, made when an edge is first changed or walked: its import costs more than a small check."""
        if self._igraph is None:
            import igraph

            graph = igraph.Graph(len(self.skills), directed=True)
            graph.es["edge"] = []
            self._add(graph, list(self.declared))
            self._igraph = graph
        return self._igraph

    def changed_in(self, reading: ParsedLibrary) -> list[Skill] | None:
        """The skills that differ in a later reading. None where one has come, gone, moved or taken another name."""
        if len(reading.skills) != len(self.on_disk) or reading.shadowed != self.shadowed:
            return None
        pairs = [pair for pair in zip(self.on_disk.values(), reading.skills, strict=True) if pair[0] is not pair[1]]
        return [new for old, new in pairs if old != new] if all(_place(a) == _place(b) for a, b in pairs) else None

    def replace_skills(self, skills: Iterable[Skill], reading: ParsedLibrary) -> bool:
        """Takes in `changed_in(reading)`, where no amendment is in effect. Says whether declared edges changed."""
        added: list[Edge] = []
        removed: list[Edge] = []
        for skill in skills:
            self.on_disk[skill.id] = self.skills[skill.id] = self._by_folder[skill.root, skill.path] = skill
            before = self._declared_by.pop(skill.id, [])
            for edge in before:
                del self.declared[edge]
            self.unresolved.pop(skill.id, None)
            self._resolve_edges(skill)
            added += [edge for edge in self._declared_by.get(skill.id, ()) if edge not in before]
            removed += [edge for edge in before if edge not in self.declared]
        if self._igraph is not None:
            self.change(added, removed)
        self.problems = self._on_disk_problems = reading.problems
        self._reading = reading
        self._forget_texts()
        return bool(added or removed)

    def require_skills(self) -> None:
        if self.on_disk and not self.skills:
            raise BadInput("maintenance has retired every skill; `skilllog rollback` undoes that")
        if not self.skills:
            message = f"found no skill in {', '.join(map(str, self.roots))}: a skill is a folder with a SKILL.md"
            problems = (f"{each.file}:{each.line}: {each.message}" for each in self.problems[:10])
            raise BadInput("\n".join([message, *problems]))

    def require_parts(self) -> None:
        """Checks that there is something to check, which an agent or a manifest is too."""
        if self.on_disk or not self.layout.documents:
            self.require_skills()

    def find(self, written: str) -> Skill:
        """The one skill that a user means by an id, a name or a path."""
        if skill := self._skill_meant(written):
            return skill
        if others := part_names.parts_meant(self.layout, written):
            raise BadInput(f"there is no skill `{written}`; that is {part_names.described(others[0])}")
        hint = did_you_mean(written, self.skills)
        raise BadInput(f"there is no skill `{written}`" + (f"; {hint}" if hint else ""))

    def find_below(self, written: str, folders: Sequence[str]) -> Skill:
        """The one skill that a user means who stands in these folders of the first root. With none, it is `find`."""
        if not folders:
            return self.find(written)
        inside = {each.id: each for each in self.skills.values() if each.root != self.roots[0]}
        for skill, folder in product(self.skills.values(), folders):
            for path in (below(each, folder) for each in (skill.path, *skill.aliases)):
                if path is not None:
                    inside.setdefault(skill.id, replace(skill, path=path or "."))
        found = Resolver(inside.values()).resolve(written)
        skill = self.skills[found[0]] if len(found) == 1 else self.find(written)
        if skill.id not in inside:
            raise _outside(written, posixpath.relpath(f"/{skill.path}", f"/{folders[0]}"), self.roots[0])
        return skill

    def find_part(self, written: str) -> Skill | Part:
        """The one skill, or else the one other part, that a user means by an id, a name or a path."""
        if skill := self._skill_meant(written):
            return skill
        found = part_names.parts_meant(self.layout, written)
        if len(found) == 1:
            return found[0]
        if found:
            raise _ambiguous(written, [part.id for part in found])
        if written.startswith(("/", "@")) and (skill := self._skill_meant(written[1:])):
            return skill
        if owner := part_names.owner_of_file(self.layout, written):
            raise BadInput(f"`{written}` is no part of its own, but a file of `{owner}`")
        hint = part_names.nearest_name(self.layout, written, self.skills)
        what = "skill or other part" if part_names.other_parts(self.layout) else "skill"
        raise BadInput(f"there is no {what} `{written}`" + (f"; {hint}" if hint else ""))

    def _skill_meant(self, written: str) -> Skill | None:
        found = self.resolver.resolve(written)
        if len(found) == 1:
            return self.skills[found[0]]
        if found:
            raise _ambiguous(written, found)
        for gone in self.unmerged_resolver.resolve(written):
            if entry := self.amended.retired.get(self.amended.survivor(gone)):
                raise BadInput(f"`{written}` was retired by log entry {entry.number}: {entry.reason}")
        return self.find_from_top(written)

    def find_from_top(self, written: str) -> Skill | None:
        """The skill that a name means from the top of the repository. Raises where that lies outside the roots."""
        if not (around := self._surroundings.get(self.roots[0])):
            return None
        resolver = Resolver(around.skills)
        if len(found := resolver.resolve(written)) != 1:
            return None
        if found[0] not in self.on_disk:
            place = os.path.relpath(around.top / resolver.skill(found[0]).path, self.roots[0].resolve())
            raise _outside(written, Path(place).as_posix(), around.top)
        return self.skills.get(found[0])

    def current_id(self, logged_id: str, path: str | None) -> str:
        """Today's id for a logged one, which gains or loses `@path` as a twin comes or goes. An unknown id stays."""
        return self._by_place.get((path, plain_id(logged_id)), logged_id)

    @cached_property
    def _by_place(self) -> dict[tuple[str | None, str], str]:
        return {(skill.path, plain_id(skill.id)): skill.id for skill in self.on_disk.values()}

    def owner_of(self, root: Path, path: str) -> Skill | None:
        """The skill in whose folder a file lies."""
        return next(filter(None, (self._by_folder.get((root, folder)) for folder in lineage(path))), None)

    def declared_by(self, skill: Skill) -> list[tuple[Edge, int]]:
        return [(edge, self.declared[edge]) for edge in self._declared_by.get(skill.id, ())]

    def spellings(self, edge: Edge) -> set[Edge]:
        """The ways to write an edge: two, where this library's rules make it symmetric."""
        return {edge, Edge(edge.target, edge.type, edge.source)} if edge.type in self.symmetric_types else {edge}

    def declared_spellings(self, edge: Edge) -> list[Edge]:
        """The ways in which files write an edge, in order. Empty where no file declares it."""
        return sorted(each for each in self.spellings(edge) if each in self.declared)

    def is_declared_unmerged(self, edge: Edge) -> bool:
        """Whether a file declares it between these very skills, and not by way of a copy of one."""
        return any(each not in self._moved for each in self.declared_spellings(edge))

    def declaration_of(self, edge: Edge) -> Location:
        return self.location(self.skills[edge.source], self.declared[edge])

    def edges(self) -> list[Edge]:
        return list(self.declared if self._igraph is None else self._igraph.es["edge"])

    def edges_at(self, skill_id: str, direction: Literal["in", "out"]) -> list[Edge]:
        if skill_id not in self.skills or (not self.declared and self._igraph is None):
            return []
        edges = self._graph.es
        return [edges[number]["edge"] for number in self._graph.incident(self._vertex[skill_id], direction)]

    def has(self, edge: Edge) -> bool:
        return edge in self.edges_at(edge.source, "out")

    def change(self, added: Iterable[Edge], removed: Iterable[Edge]) -> None:
        """Adds and removes edges. Pass them in batches, since igraph indexes all its edges again on each call."""
        edges = self._graph.es
        gone = [
            number
            for edge in removed
            for number in self._graph.incident(self._vertex[edge.source], "out")
            if edges[number]["edge"] == edge
        ]
        if gone:
            self._graph.delete_edges(gone)
        self._add(self._graph, list(added))

    def file_fact(self, root: Path, path: str) -> str:
        """A file as rules see it. One path can be in two roots, so a later root's files are `root//path`."""
        return path if root is self.roots[0] or root == self.roots[0] else f"{root.as_posix()}{_ROOT_SEPARATOR}{path}"

    def split_file_fact(self, file: str) -> tuple[Path, str]:
        for root in self.roots[1:]:
            if file.startswith(prefix := root.as_posix() + _ROOT_SEPARATOR):
                return root, file.removeprefix(prefix)
        return self.roots[0], file

    def location(self, source: Skill | Document | Part, line: int = 1, file: str | None = None) -> Location:
        """A line of its file, or of another `file` in its root, as rules see it."""
        return Location(self.file_fact(source.root, file or source.file), line)

    def _add(self, graph: Any, edges: list[Edge]) -> None:
        if edges:
            ends = [(self._vertex[edge.source], self._vertex[edge.target]) for edge in edges]
            graph.add_edges(ends, {"edge": edges})

    def _resolve_edges(self, skill: Skill) -> None:
        for declared in skill.edges:
            found = self.unmerged_resolver.resolve(declared.written, skill)
            current = self.resolver.resolve(declared.written, skill) if self.amended.in_effect else found
            if len(current) == 1:
                self._declare(skill, declared, current[0], is_moved=found != current or skill.id not in self.skills)
            elif found and not current and declared.type in self.symmetric_types:
                continue  # an edge to a retired skill goes with it, unless it says that the skill is needed
            elif not found and self.resolver.is_registry_name(declared.written, skill):
                continue
            elif skill.id in self.skills and (current or not declared.optional):
                self.unresolved.setdefault(skill.id, []).append(Unresolved(declared, current))

    def _declare(self, skill: Skill, declared: DeclaredEdge, target: str, *, is_moved: bool) -> None:
        edge = Edge(self.amended.survivor(skill.id), declared.type, target)
        # The skill `pandas` that lists `pandas` under `dependencies` means the package.
        if edge.source not in self.skills or (edge.source == target and (declared.optional or is_moved)):
            return
        if edge not in self.declared:
            self.declared[edge] = declared.line if edge.source == skill.id else 1
            self._declared_by.setdefault(edge.source, []).append(edge)
            if is_moved:
                self._moved.add(edge)
        elif not is_moved:
            self._moved.discard(edge)


def _outside(written: str, place: str, top: Path) -> BadInput:
    return BadInput(f"`{written}` is at {place}, outside the root; to reach it, use -L {top}")


def _ambiguous(written: str, ids: Sequence[str]) -> BadInput:
    more = " and more" if len(ids) > _MAX_CANDIDATES_SHOWN else ""
    return BadInput(f"`{written}` could be {', '.join(ids[:_MAX_CANDIDATES_SHOWN])}{more}")
