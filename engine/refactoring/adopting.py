"""Turns the edges that prose or the log gives into declarations in front matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, filterfalse, groupby
from operator import attrgetter

from skilllog.dsl import BadInput

from ..edits import bisect, breaches_if_declared, edge_type, prose_edges
from ..facts import origin_of
from ..files import YamlEditError, is_inside, read_file
from ..graph import SkillGraph, original_of
from ..repository import EDGE_TYPES, Edge, qualified_name
from ..workspace import Session
from .adopting_files import FileAdoption, plan_files
from .edits import FileChange, changed_file
from .front_matter import Declaration, is_marked_generated, with_edges

_ORIGINS = ("log", "prose")
_DOUBTS = {
    "distrusted": "a rule distrusts it",
    "unconfirmed": "it is only read from the text: confirm it in `skilllog review`, or name it with --edge",
    "unsure": "it would say to pick only one of the two, and the words may speak of another job",
}


@dataclass(frozen=True)
class AdoptedEdge:
    """An edge to declare. `origin` is "prose" or "log", and `place` the line or the entry that gives it.

    For one that is not declared, `reason` is a short code or the invariant's name, and `message` says why.
    """

    source: str
    type: str
    target: str
    origin: str
    place: str
    sentence: str = ""
    reason: str | None = None
    message: str | None = None

    @property
    def edge(self) -> Edge:
        return Edge(self.source, self.type, self.target)

    def __str__(self) -> str:
        return str(self.edge)


@dataclass(frozen=True)
class Adoption:
    """The edges to declare, and the changes that declare them.

    `refused` edges break an invariant or cannot be written. `skipped` ones wait to be chosen singly.
    """

    files: tuple[FileChange, ...] = ()
    adopted: tuple[AdoptedEdge, ...] = ()
    refused: tuple[AdoptedEdge, ...] = ()
    skipped: tuple[AdoptedEdge, ...] = ()
    written: bool = False
    contracts: FileAdoption = field(default_factory=FileAdoption)


class Choice:
    """An edge is chosen if it passes each part that is not empty. A copy of a skill stands for its original."""

    def __init__(
        self,
        graph: SkillGraph,
        skills: Iterable[str],
        types: Iterable[str],
        origin: str | None,
        edges: Iterable[str | Sequence[str]],
        paths: Iterable[str],
    ) -> None:
        def find(written: str) -> str:
            return original_of(graph.layout, graph.find(written).id)

        if origin is not None and origin not in _ORIGINS:
            raise BadInput(f"there is no origin `{origin}`; there are {', '.join(_ORIGINS)}")
        self.skills = set(map(find, skills))
        self.types = set(map(edge_type, types))
        self.origins = [origin] if origin else _ORIGINS
        self.edges: list[Edge] = []
        self.paths: list[tuple[str, str]] = []
        for given in [edges] if isinstance(edges, str) else edges:
            if len(words := given.split() if isinstance(given, str) else given) != len(Edge._fields):
                raise BadInput(f"`{' '.join(words)}` is no edge: write a skill, a type and a skill")
            self.edges.append(Edge(find(words[0]), edge_type(words[1]), find(words[2])))
        for skill, _, path in (each.strip().partition(" ") for each in paths):
            if not path:
                raise BadInput(f"`{skill}` names no file: write a skill and a path")
            self.paths.append((find(skill), path.strip()))

    def passes(self, edge: Edge) -> bool:
        parts = ((edge.source, self.skills), (edge.type, self.types), (edge, self.edges))
        return all(not allowed or value in allowed for value, allowed in parts)


def plan_adoption(session: Session, choice: Choice) -> Adoption:
    """Whatever is named singly is all that is adopted."""
    adoption = Adoption() if choice.paths and not choice.edges else _Planner(session, choice).plan()
    if not choice.paths and (choice.edges or choice.types or "prose" not in choice.origins):
        return adoption
    changes, contracts = plan_files(session, choice.skills, choice.paths)
    return replace(adoption, files=(*adoption.files, *changes), contracts=contracts)


class _Planner:
    """Sorts the chosen edges into adopted, refused and skipped, and writes the adopted into their files' texts."""

    def __init__(self, session: Session, choice: Choice) -> None:
        self._session, self._graph, self._choice = session, session.graph, choice
        self._adopted: list[AdoptedEdge] = []
        self._refused: list[AdoptedEdge] = []
        self._skipped: list[AdoptedEdge] = []
        self._confirmed, self._distrusted = set(session.all_rows("confirmed_edge")), set(session.all_rows("distrusted"))
        self._before = cache(lambda skill: read_file(self._graph.skills[skill].root / self._graph.skills[skill].file))

    def plan(self) -> Adoption:
        waiting = list(filter(self._is_open, self._chosen()))
        settled = {frozenset(row[::2]) for row in (*self._session.all_rows("edge"), *self._graph.declared)}
        # Prose gives a pair one edge, and the next gets its turn only if that is refused.
        while turn := list(self._next_turn(waiting, settled | {_pair(each) for each in self._adopted})):
            bisect(turn, partial(self._admit, self._adopted))
            waiting = list(filterfalse(set(turn).__contains__, waiting))
        rest = [replace(each, reason="settled", message="the two have an edge already") for each in waiting]
        bisect(rest, partial(self._admit, self._skipped))
        return Adoption(tuple(self._files()), tuple(self._adopted), tuple(self._refused), tuple(self._skipped))

    def _files(self) -> Iterator[FileChange]:
        for source, edges in groupby(sorted(self._adopted, key=attrgetter("source")), attrgetter("source")):
            skill, before = self._graph.skills[source], self._before(source)
            yield changed_file(skill.root, skill.file, before, with_edges(before, map(self._declaration, edges)))

    def _next_turn(self, waiting: list[AdoptedEdge], taken: set[frozenset[str]]) -> Iterator[AdoptedEdge]:
        for each in waiting:
            if each.origin == "log" or self._choice.edges or _pair(each) not in taken:
                taken.add(_pair(each))
                yield each

    def _chosen(self) -> Iterable[AdoptedEdge]:
        """Those that no file declares yet, each once: the log's first, then prose's with the strongest type first."""
        graph = self._graph
        choice = self._choice
        found: dict[Edge, AdoptedEdge] = {}
        for each in chain(*(self._logged() if origin == "log" else self._from_prose() for origin in choice.origins)):
            # A symmetric edge goes into the file of the end that was asked for.
            ways = [each.edge, *(graph.spellings(each.edge) if each.origin == "log" or choice.edges else ())]
            edge = next(filter(choice.passes, ways), None)
            if edge and edge.source != edge.target and not graph.declared_spellings(edge):
                found.setdefault(min(graph.spellings(edge)), replace(each, source=edge.source, target=edge.target))
        for edge in filter(choice.passes, choice.edges):
            if min(graph.spellings(edge)) not in found and not graph.declared_spellings(edge):
                where = " or ".join("the log" if each == "log" else each for each in choice.origins)
                raise BadInput(f"there is no edge {edge} in {where}; `skilllog edit-edge add` logs a new one")
        return found.values()

    def _logged(self) -> Iterator[AdoptedEdge]:
        history = self._session.store.history
        last = filter(None, (next(history.observations(edge), None) for edge in list(history.observed)))
        for entry in sorted((each.entry for each in last if each.supports), key=attrgetter("number")):
            if all(end in self._graph.skills for end in history.skills_of(entry)):
                source, target = (original_of(self._graph.layout, end) for end in history.skills_of(entry))
                yield AdoptedEdge(source, entry.to or entry.type or "", target, "log", origin_of(entry))

    def _from_prose(self) -> Iterator[AdoptedEdge]:
        # A copy's words are its original's, and a fixture's are no one's.
        checked = {row[0] for row in (*self._session.all_rows("checked_skill"), *self._choice.edges)}
        for each in prose_edges(self._session, relation="prose_edge"):
            if each.type in EDGE_TYPES and (each.source in checked or each.source in self._choice.skills):
                target = original_of(self._graph.layout, each.target)
                yield AdoptedEdge(each.source, each.type, target, "prose", each.origin, each.sentence)

    def _is_open(self, each: AdoptedEdge) -> bool:
        """Whether an edge can go before the gate. If not, it is noted with the reason."""
        is_named = self._choice.edges
        last = next(self._session.store.history.observations(each.edge), None)
        if last and not last.supports:  # the log's removal would override the declaration
            noted = self._refused if is_named else self._skipped
            noted.append(replace(each, reason="removed", message=f"it was removed by {origin_of(last.entry)}"))
        elif doubt := not is_named and self._doubt(each):
            self._skipped.append(replace(each, reason=doubt, message=_DOUBTS[doubt]))
        elif obstacle := self._obstacle(each):
            self._refused.append(replace(each, reason=obstacle[0], message=obstacle[1]))
        else:
            return True
        return False

    def _doubt(self, each: AdoptedEdge) -> str | None:
        if not self._distrusted.isdisjoint(self._graph.spellings(each.edge)):
            return "distrusted"
        if each.origin == "prose" and each.edge not in self._confirmed:
            return "unconfirmed"
        return "unsure" if each.origin == "prose" and each.type == "similar_to" and not self._choice.types else None

    def _obstacle(self, edge: AdoptedEdge) -> tuple[str, str] | None:
        """Why the source's file cannot take an edge."""
        graph, skill = self._graph, self._graph.skills[edge.source]
        if absent := next((end for end in (edge.source, edge.target) if end not in graph.on_disk), None):
            return "no_file", f"{absent} is only in the log, and has no file"
        if not is_inside(skill.root / skill.file, graph.roots):
            return "outside", f"{skill.file} is reached through a link that leaves the library"
        if graph.layout.copy_of(graph.layout.document_of(skill)):
            return "copy", f"{skill.file} is a copy, whose original is not in the library"
        if is_marked_generated(self._before(skill.id)):
            return "generated", f"{skill.file} is generated; declare the edge in its source"
        try:
            with_edges(self._before(skill.id), [self._declaration(edge)])
        except YamlEditError as fault:
            return "front_matter", f"{skill.file} cannot take it: {fault}; edit it by hand"
        return None

    def _admit(self, passed: list[AdoptedEdge], batch: Sequence[AdoptedEdge]) -> bool:
        """Adds a batch to `passed` if the gate takes it with all that is adopted. Else a single edge is refused."""
        breaches = breaches_if_declared(self._session, [each.edge for each in (*self._adopted, *batch)], limit=1)
        if not breaches:
            passed += batch
        elif len(batch) == 1:
            self._refused.append(replace(batch[0], reason=breaches[0].rule, message=breaches[0].message))
        return not breaches

    def _declaration(self, edge: AdoptedEdge) -> Declaration:
        """Its type, and the plainest name that leads from the source to the target."""
        source, target = self._graph.skills[edge.source], self._graph.skills[edge.target]
        steps, resolve = target.path.split("/"), self._graph.resolver.resolve
        paths = ("/".join(steps[first:]) for first in reversed(range(len(steps))))
        names = (name for name in (target.name, qualified_name(target.plugin, target.name), *paths) if "," not in name)
        return edge.type, next((name for name in names if resolve(name, source) == (target.id,)), target.id)


def _pair(each: AdoptedEdge) -> frozenset[str]:
    return frozenset((each.source, each.target))
