"""The edges that could be declared, narrowed to those that a user chose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from skilllog.dsl import BadInput

from ...edits import edge_type
from ...facts import origin_of
from ...graph import SkillGraph
from ...repository import EDGE_TYPES, Edge
from ...workspace import Session
from .model import AdoptedEdge

_ORIGINS = ("log", "prose")


@dataclass(frozen=True)
class Choice:
    """An edge is chosen if it passes each part that is not empty. A copy of a skill stands for its original."""

    skills: frozenset[str]
    types: frozenset[str]
    origins: Sequence[str]
    edges: tuple[Edge, ...]

    @classmethod
    def of(
        cls,
        graph: SkillGraph,
        skills: Iterable[str],
        types: str | Iterable[str],
        origin: str | None,
        edges: Iterable[str | Sequence[str]],
    ) -> "Choice":
        def find(written: str) -> str:
            return original_of(graph, graph.find(written).id)

        if origin is not None and origin not in _ORIGINS:
            raise BadInput(f"there is no origin `{origin}`; there are {', '.join(_ORIGINS)}")
        single = []
        for given in [edges] if isinstance(edges, str) else edges:
            words = given.split() if isinstance(given, str) else given
            if len(words) != len(Edge._fields):
                raise BadInput(f"`{' '.join(words)}` is no edge: write a skill, a type and a skill")
            single.append(Edge(find(words[0]), edge_type(words[1]), find(words[2])))
        kinds = frozenset(map(edge_type, [types] if isinstance(types, str) else types))
        return cls(frozenset(map(find, skills)), kinds, (origin,) if origin else _ORIGINS, tuple(single))


def original_of(graph: SkillGraph, skill_id: str) -> str:
    """The skill that a mirror, a translation or a generated copy repeats, or else the skill itself."""
    layout, seen = graph.layout, set()
    document = layout.documents[skill_id]
    while document.id not in seen and (copy := layout.copy_of(document)) and copy.original:
        seen.add(document.id)
        original = layout.components[document.root].documents[copy.original]
        document = original if original.id in graph.skills else document
    return document.id


def chosen_edges(session: Session, choice: Choice) -> list[AdoptedEdge]:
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
            source, target = (original_of(graph, end) for end in history.skills_of(entry))
            if source != target:
                yield AdoptedEdge(source, entry.to or entry.type or "", target, "log", origin_of(entry))


def _from_prose(session: Session, choice: Choice) -> Iterator[AdoptedEdge]:
    graph, evaluator, bundled = session.graph, session.evaluator, session.program.bundled
    said = {row[:3]: row[3:] for row in sorted(evaluator.rows(bundled("sentence_type")), reverse=True)}
    # A copy's words are its original's, and a fixture's are no one's.
    checked = {row[0] for row in evaluator.rows(bundled("checked_skill"))}
    checked |= {*choice.skills, *(edge.source for edge in choice.edges)}
    edges = (Edge(*map(str, row)) for row in evaluator.rows(bundled("prose_edge")))
    usable = (each for each in edges if each.type in EDGE_TYPES and {each.source, each.target} <= graph.skills.keys())
    for edge in sorted(usable, key=lambda edge: (EDGE_TYPES.index(edge.type), edge)):
        target = original_of(graph, edge.target)
        if edge.source in checked and target != edge.source:
            line, sentence = said.get(edge, (0, ""))
            place = str(graph.location(graph.skills[edge.source], int(line))) if line else "a rule"
            yield AdoptedEdge(edge.source, edge.type, target, "prose", place, str(sentence))
