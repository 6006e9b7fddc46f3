"""Chooses what a diagram of a library shows: its parts, the arrows between them, and the plugin of each."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from skilllog.dsl import BadInput

from ..edits import ProseEdge, ShownEdge, all_edges, prose_edges
from ..views import MENTIONS
from ..workspace import Session

SHIPS = "ships"


class Node(NamedTuple):
    """A part in a diagram. `plugin` names the smallest plugin that ships the part."""

    label: str
    kind: str = "skill"
    path: str | None = None
    description: str | None = None
    plugin: str | None = None


@dataclass(frozen=True)
class Drawing:
    """What a diagram shows. `edges` come surest first: those that are stated, those read from prose, then mentions."""

    nodes: dict[str, Node]
    edges: Sequence[ShownEdge]
    shipments: Sequence[ShownEdge]
    symmetric: Container[str]

    def is_undirected(self, edge: ShownEdge) -> bool:
        return edge.type in self.symmetric and not isinstance(edge, ProseEdge)

    def with_only(self, ids: Container[str]) -> Self:
        def inner(edges: Iterable[ShownEdge]) -> list[ShownEdge]:
            return [each for each in edges if each.source in ids and each.target in ids]

        nodes = {id_: node for id_, node in self.nodes.items() if id_ in ids}
        return replace(self, nodes=nodes, edges=inner(self.edges), shipments=inner(self.shipments))


def drawing_of(session: Session, around: Sequence[str] = ()) -> Drawing:
    """The whole library, or the parts named in `around` with those one arrow away."""
    drawn = {str(id_) for id_, _ in session.rows("drawn_part", None, None)}
    shipped = sorted((f"plugin/{plugin}", str(id_)) for plugin, id_ in session.rows("ships", None, None))
    shipments = [ShownEdge(plugin, SHIPS, id_, "") for plugin, id_ in shipped if {plugin, id_} <= drawn]
    edges = _edges(session, drawn)
    nodes = _nodes(session, drawn, shipments)
    nodes |= {end: Node(end) for edge in edges for end in (edge.source, edge.target) if end not in nodes}
    whole = Drawing(nodes, edges, shipments, session.symmetric_types)
    if not around:
        return whole
    centre = {id_ for written in around for id_ in _meant(session, whole, written)}
    edges = [each for each in edges if each.source in centre or each.target in centre]
    return replace(whole, edges=edges).with_only(centre.union(*((each.source, each.target) for each in edges)))


def _edges(session: Session, drawn: set[str]) -> list[ShownEdge]:
    needs = sorted(session.rows("drawn_need", None, None))
    edges = [*all_edges(session), *(ShownEdge(str(a), "depends_on", str(b), "") for a, b in needs)]
    edges += [each for each in prose_edges(session) if each.source in drawn]
    joined = {frozenset((edge.source, edge.target)) for edge in edges}
    named = [(str(a), str(b)) for a, b in session.rows("drawn_mention", None, None) if {a, b} not in joined]
    # Prose edges join only skills, so a mention is all that shows an agent or a command.
    named.sort(key=lambda pair: (all(each in session.graph.skills for each in pair), pair))
    return edges + [ShownEdge(source, MENTIONS, target, "") for source, target in named]


def _nodes(session: Session, drawn: set[str], shipments: Sequence[ShownEdge]) -> dict[str, Node]:
    graph, sizes = session.graph, Counter(each.source for each in shipments)
    by_size = sorted(shipments, key=lambda each: sizes[each.source], reverse=True)
    plugin = {each.target: each.source.removeprefix("plugin/") for each in by_size}
    nodes = {id_: Node(id_, "skill", e.path, e.description or "", plugin.get(id_)) for id_, e in graph.skills.items()}
    for id_, part in sorted(graph.layout.parts.items()):
        if id_ in drawn and id_ not in nodes:
            label = f"/{part.name}" if part.kind == "command" else f"{part.kind} {part.name}"
            home = part.name if part.kind == "plugin" and sizes[id_] else plugin.get(id_)
            nodes[id_] = Node(label, part.kind, part.file, part.description or "", home)
    return nodes


def _meant(session: Session, drawing: Drawing, written: str) -> list[str]:
    """The parts that a name means. A plugin stands for all that it ships."""
    if skills := session.graph.resolver.resolve(written):
        return list(skills)
    named = [written, f"plugin/{written}", *(part.id for part in session.graph.layout.named(written.lstrip("/")))]
    if not (found := [id_ for id_ in named if id_ in drawing.nodes]):
        raise BadInput(f"there is no skill, agent, command or plugin `{written}`")
    return found + [each.target for each in drawing.shipments if each.source in found]
