"""Turns the edges that prose or the log gives into declarations in front matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from skilllog.dsl import BadInput

from ..edits import bisect, breaches_if_declared, edge_type, prose_edges
from ..facts import origin_of
from ..files import YamlEditError, is_inside, read_file
from ..graph import SkillGraph, original_of
from ..repository import EDGE_TYPES, Edge, Skill, qualified_name
from ..workspace import Session
from .adopting_files import FileAdoption, plan_file_adoption
from .edits import FileChange, changed_file
from .front_matter import is_marked_generated, with_edges

_ORIGINS = ("log", "prose")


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

    files: tuple[FileChange, ...]
    adopted: tuple[AdoptedEdge, ...]
    refused: tuple[AdoptedEdge, ...]
    skipped: tuple[AdoptedEdge, ...]
    written: bool = False
    contracts: FileAdoption = field(default_factory=FileAdoption)


@dataclass(frozen=True)
class Choice:
    """An edge is chosen if it passes each part that is not empty. A copy of a skill stands for its original."""

    skills: frozenset[str]
    types: frozenset[str]
    origins: Sequence[str]
    edges: tuple[Edge, ...]
    paths: tuple[tuple[str, str], ...]

    @classmethod
    def of(
        cls,
        graph: SkillGraph,
        skills: Iterable[str],
        types: str | Iterable[str],
        origin: str | None,
        edges: Iterable[str | Sequence[str]],
        paths: Iterable[str] = (),
    ) -> "Choice":
        def find(written: str) -> str:
            return original_of(graph.layout, graph.find(written).id)

        if origin is not None and origin not in _ORIGINS:
            raise BadInput(f"there is no origin `{origin}`; there are {', '.join(_ORIGINS)}")
        single = []
        for given in [edges] if isinstance(edges, str) else edges:
            words = given.split() if isinstance(given, str) else given
            if len(words) != len(Edge._fields):
                raise BadInput(f"`{' '.join(words)}` is no edge: write a skill, a type and a skill")
            single.append(Edge(find(words[0]), edge_type(words[1]), find(words[2])))
        kinds = frozenset(map(edge_type, [types] if isinstance(types, str) else types))
        named = [each.strip().partition(" ") for each in ([paths] if isinstance(paths, str) else paths)]
        if alone := next((skill for skill, _, path in named if not path), None):
            raise BadInput(f"`{alone}` names no file: write a skill and a path")
        files = tuple((find(skill), path.strip()) for skill, _, path in named)
        return cls(frozenset(map(find, skills)), kinds, (origin,) if origin else _ORIGINS, tuple(single), files)


def _chosen_edges(session: Session, choice: Choice) -> list[AdoptedEdge]:
    """Those that no file declares yet, each once: the log's first, then prose's with the strongest type first."""
    graph, found = session.graph, dict[Edge, AdoptedEdge]()
    sources = {"log": _logged, "prose": _from_prose}
    for each in (each for origin in choice.origins for each in sources[origin](session, choice)):
        # A symmetric edge goes into the file of the end that was asked for.
        ways = [each.edge, *(graph.spellings(each.edge) if each.origin == "log" or choice.edges else ())]
        edge = next((way for way in ways if _passes(way, choice)), None)
        if edge and not graph.declared_spellings(edge):
            found.setdefault(min(graph.spellings(edge)), replace(each, source=edge.source, target=edge.target))
    for edge in (each for each in choice.edges if _passes(each, choice)):
        if min(graph.spellings(edge)) not in found and not graph.declared_spellings(edge):
            where = " or ".join("the log" if each == "log" else each for each in choice.origins)
            raise BadInput(f"there is no edge {edge} in {where}; `skilllog edit-edge add` logs a new one")
    return list(found.values())


def _passes(edge: Edge, choice: Choice) -> bool:
    parts = ((edge.source, choice.skills), (edge.type, choice.types), (edge, choice.edges))
    return all(not allowed or value in allowed for value, allowed in parts)


def _logged(session: Session, choice: Choice) -> Iterator[AdoptedEdge]:
    graph, history = session.graph, session.store.history
    last = filter(None, (next(history.observations(edge), None) for edge in list(history.observed)))
    for entry in sorted((each.entry for each in last if each.supports), key=lambda entry: entry.number):
        if all(end in graph.skills for end in history.skills_of(entry)):
            source, target = (original_of(graph.layout, end) for end in history.skills_of(entry))
            if source != target:
                yield AdoptedEdge(source, entry.to or entry.type or "", target, "log", origin_of(entry))


def _from_prose(session: Session, choice: Choice) -> Iterator[AdoptedEdge]:
    # A copy's words are its original's, and a fixture's are no one's.
    checked = {row[0] for row in (*session.all_rows("checked_skill"), *choice.edges)} | choice.skills
    for each in prose_edges(session, relation="prose_edge"):
        target = original_of(session.graph.layout, each.target)
        if each.type in EDGE_TYPES and each.source in checked and target != each.source:
            yield AdoptedEdge(each.source, each.type, target, "prose", each.origin, each.sentence)


def plan_adoption(session: Session, choice: Choice) -> Adoption:
    """Whatever is named singly is all that is adopted."""
    adoption = Adoption((), (), (), ()) if choice.paths and not choice.edges else _Planner(session, choice).plan()
    if not choice.paths and (choice.edges or choice.types or "prose" not in choice.origins):
        return adoption
    contracts = plan_file_adoption(session, choice.skills, choice.paths)
    return replace(adoption, files=(*adoption.files, *contracts.changes), contracts=replace(contracts, changes=()))


class _Planner:
    """Sorts the chosen edges into adopted, refused and skipped, and writes the adopted into their files' texts."""

    def __init__(self, session: Session, choice: Choice) -> None:
        self._session, self._graph, self._choice = session, session.graph, choice
        self._adopted: list[AdoptedEdge] = []
        self._refused: list[AdoptedEdge] = []
        self._skipped: list[AdoptedEdge] = []
        self._before: dict[str, bytes] = {}
        self._confirmed, self._distrusted = set(session.all_rows("confirmed_edge")), set(session.all_rows("distrusted"))

    def plan(self) -> Adoption:
        waiting = list(filter(self._is_open, _chosen_edges(self._session, self._choice)))
        settled = {frozenset(row[::2]) for row in (*self._session.all_rows("edge"), *self._graph.declared)}
        # Prose gives a pair one edge, and the next gets its turn only if that is refused.
        while True:
            taken = settled | {_pair(each) for each in self._adopted}
            turn, later = list[AdoptedEdge](), list[AdoptedEdge]()
            for each in waiting:
                is_free = each.origin == "log" or self._choice.edges or _pair(each) not in taken
                (turn if is_free else later).append(each)
                taken.add(_pair(each))
            if not turn:
                break
            bisect(turn, partial(self._admit, self._adopted))
            waiting = later
        settled_pairs = (replace(each, reason="settled", message="the two have an edge already") for each in waiting)
        bisect(list(settled_pairs), partial(self._admit, self._skipped))
        return Adoption(tuple(self._files()), tuple(self._adopted), tuple(self._refused), tuple(self._skipped))

    def _is_open(self, each: AdoptedEdge) -> bool:
        """Whether an edge can go before the gate. If not, it is noted with the reason."""
        last = next(self._session.store.history.observations(each.edge), None)
        if last and not last.supports:
            # The log's removal would override the declaration.
            noted = self._refused if self._choice.edges else self._skipped
            noted.append(replace(each, reason="removed", message=f"it was removed by {origin_of(last.entry)}"))
        elif not self._choice.edges and not self._distrusted.isdisjoint(self._graph.spellings(each.edge)):
            self._skipped.append(replace(each, reason="distrusted", message="a rule distrusts it"))
        elif each.origin == "prose" and each.edge not in self._confirmed and not self._choice.edges:
            message = "it is only read from the text: confirm it in `skilllog review`, or name it with --edge"
            self._skipped.append(replace(each, reason="unconfirmed", message=message))
        elif each.origin == "prose" and each.type == "similar_to" and not (self._choice.edges or self._choice.types):
            message = "it would say to pick only one of the two, and the words may speak of another job"
            self._skipped.append(replace(each, reason="unsure", message=message))
        elif obstacle := self._obstacle(each.edge):
            self._refused.append(replace(each, reason=obstacle[0], message=obstacle[1]))
        else:
            return True
        return False

    def _obstacle(self, edge: Edge) -> tuple[str, str] | None:
        """Why the source's file cannot take an edge."""
        graph, skill = self._graph, self._graph.skills[edge.source]
        if absent := next((end for end in (edge.source, edge.target) if end not in graph.on_disk), None):
            return "no_file", f"{absent} is only in the log, and has no file"
        if not is_inside(skill.root / skill.file, graph.roots):
            return "outside", f"{skill.file} is reached through a link that leaves the library"
        if graph.layout.copy_of(graph.layout.document_of(skill)):
            return "copy", f"{skill.file} is a copy, whose original is not in the library"
        if skill.id not in self._before:
            self._before[skill.id] = read_file(skill.root / skill.file)
        if is_marked_generated(self._before[skill.id]):
            return "generated", f"{skill.file} is generated; declare the edge in its source"
        try:
            with_edges(self._before[skill.id], [(edge.type, self._spelling(edge))])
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

    def _files(self) -> Iterator[FileChange]:
        after: dict[str, bytes] = {}
        for each in self._adopted:
            data = after.get(each.source, self._before[each.source])
            after[each.source] = with_edges(data, [(each.type, self._spelling(each.edge))])
        for skill in map(self._graph.skills.__getitem__, sorted(after)):
            yield changed_file(skill.root, skill.file, self._before[skill.id], after[skill.id])

    def _spelling(self, edge: Edge) -> str:
        """The plainest name that leads from the source to the target."""
        source, target = self._graph.skills[edge.source], self._graph.skills[edge.target]
        resolve = self._graph.resolver.resolve
        return next((name for name in _names(target) if resolve(name, source) == (target.id,)), target.id)


def _names(skill: Skill) -> Iterator[str]:
    steps = skill.path.split("/")
    paths = ("/".join(steps[-count:]) for count in range(1, len(steps) + 1))
    return (name for name in (skill.name, qualified_name(skill.plugin, skill.name), *paths) if "," not in name)


def _pair(each: AdoptedEdge) -> frozenset[object]:
    return frozenset((each.source, each.target))
