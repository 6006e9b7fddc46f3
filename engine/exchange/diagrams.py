"""The map for drawing tools. A name is only ever a label, so that none can be read as syntax."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from xml.etree import ElementTree

from skilllog.dsl import BadInput

from ..printing import printable
from ..views import MENTIONS, EdgeBasis, Flowchart, MapEdge, graph_of
from ..workspace import Session

# Each kind of part that is drawn, with its shape in DOT and in Mermaid.
_SHAPES = {
    "skill": ("", "box"),
    "agent": ("ellipse", "stadium"),
    "command": ("cds", "flag"),
    "hooks": ("hexagon", "hexagon"),
    "plugin": ("folder", "subroutine"),
}
_DOT_STYLES = {
    "specializes": "arrowhead=empty",
    "similar_to": "style=dashed",
    "conflicts_with": "color=red, fontcolor=red",
}
_MERMAID_LINES = {"similar_to": "-.-", "conflicts_with": "x--x"}
# Mermaid's default `maxEdges` and `maxTextSize`. Beyond either it draws nothing.
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000
_GRAPHML_FLAGS = ("symmetric", "from_prose")


class Diagram:
    """What is drawn of a library: all of it, or the parts named in `around` with those one arrow away."""

    def __init__(self, session: Session, around: Sequence[str] = ()) -> None:
        graph = graph_of(session)
        self._symmetric = graph.symmetric
        # A copy would only repeat its original, and what a manifest lists is drawn as what its plugin ships.
        self._nodes = {
            id_: node
            for id_, node in graph.nodes.items()
            if node.kind == "skill" or (node.kind in _SHAPES and id_ not in graph.copies)
        }
        originals = self._nodes.keys() - graph.copies
        in_text = {id_ for id_ in originals if self._nodes[id_].kind != "plugin"}
        self._edges = [
            e for e in graph.edges if {e.source, e.target} <= (in_text if e.basis.is_in_text else self._nodes.keys())
        ]
        self._shipped = [edge for edge in graph.shipped if originals >= {edge.source, edge.target}]
        # A part is framed by the smallest plugin that ships it.
        sizes = Counter(edge.source for edge in self._shipped)
        by_size = sorted(self._shipped, key=lambda edge: -sizes[edge.source])
        self._frames = {e.target: self._label(e.source) for e in by_size} | {each: self._label(each) for each in sizes}
        if around:
            centre = {id_ for written in around for id_ in self._meant(session, written)}
            self._edges = [each for each in self._edges if each.source in centre or each.target in centre]
            kept = centre.union(_ends(self._edges))
            self._nodes = {id_: node for id_, node in self._nodes.items() if id_ in kept}

    def as_dot(self) -> str:
        """For Graphviz. A plugin is a frame around what it ships, and a node too only if it has an arrow."""
        ends = _ends(self._edges)
        drawn = (id_ for id_, node in self._nodes.items() if node.kind != "plugin" or id_ in ends)
        numbers, framed = {id_: f"n{number}" for number, id_ in enumerate(drawn)}, defaultdict(list)
        for id_, number in numbers.items():
            shape = _SHAPES[self._nodes[id_].kind][0]
            framed[self._frames.get(id_)].append(
                f"{number} [label={_dot_text(self._label(id_))}{shape and f', shape={shape}'}];"
            )
        lines = ["node [shape=box];", "rankdir=LR;"]
        for cluster, (frame, nodes) in enumerate(framed.items()):
            opening = f"subgraph cluster_{cluster} {{ label={_dot_text(frame or '')};"
            lines += [opening, *(f"    {each}" for each in nodes), "}"] if frame else nodes
        for edge in self._edges:
            direction = "dir=none" if self._is_undirected(edge) else None
            style = "style=dotted" if edge.basis.is_in_text else _DOT_STYLES.get(edge.type)
            attributes = ", ".join(filter(None, [f"label={_dot_text(_edge_label(edge))}", direction, style]))
            # Mentions are most of the arrows, and labels would hide the rest.
            attributes = 'tooltip="mentions", color=gray60, style=dotted' if edge.type == MENTIONS else attributes
            lines.append(f"{numbers[edge.source]} -> {numbers[edge.target]} [{attributes}];")
        return "digraph skills {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"

    def as_mermaid(self) -> str:
        """The parts that have an arrow. Where Mermaid would refuse so many, the least sure arrows are left out."""
        edges = sorted(self._edges, key=self._uncertainty)
        stated = sum(not edge.basis.is_in_text for edge in edges)
        count = max(stated, min(len(edges), _MERMAID_EDGES))
        while len(text := self._flowchart(edges[:count])) > _MERMAID_CHARACTERS and count > stated:
            count = max(stated, count - 10)
        return text

    def as_graphml(self) -> str:
        root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
        node_keys = ("name", "path", "description", "kind", "label")
        for owner, keys in (("node", node_keys), ("edge", ("type", "origin", *_GRAPHML_FLAGS))):
            for key in keys:
                kind = "boolean" if key in _GRAPHML_FLAGS else "string"
                ElementTree.SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
        graph = ElementTree.SubElement(root, "graph", edgedefault="directed")
        numbers = {id_: f"n{number}" for number, id_ in enumerate(self._nodes)}
        for id_, node in self._nodes.items():
            path = node.file.rpartition("/")[0] or "." if node.kind == "skill" else node.file
            element = ElementTree.SubElement(graph, "node", id=numbers[id_])
            _with_data(
                element, name=id_, path=path, description=node.description or "", kind=node.kind, label=self._label(id_)
            )
        ships = (edge for edge in self._shipped if edge.source in numbers and edge.target in numbers)
        for edge in (*self._edges, *ships):
            element = ElementTree.SubElement(graph, "edge", source=numbers[edge.source], target=numbers[edge.target])
            flags = {"symmetric": self._is_undirected(edge), "from_prose": edge.is_from_prose}
            _with_data(
                element, type=edge.type, origin=edge.origin, **{key: str(on).lower() for key, on in flags.items()}
            )
        ElementTree.indent(root)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"

    def _flowchart(self, edges: Sequence[MapEdge]) -> str:
        chart = Flowchart("LR")
        for id_ in _ends(edges):
            chart.node(id_, self._label(id_), _SHAPES[self._nodes[id_].kind][1], frame=self._frames.get(id_))
        for edge in edges:
            stated = _MERMAID_LINES.get(edge.type, "---") if self._is_undirected(edge) else "-->"
            chart.arrow(edge.source, edge.target, "-.->" if edge.basis.is_in_text else stated, _edge_label(edge))
        if more := len(self._edges) - len(edges):
            chart.node(None, f"{more:,} arrows are left out. Draw a part with --around, or all as DOT.")
        return str(chart)

    def _uncertainty(self, edge: MapEdge) -> int:
        """0 for a stated edge. Then come needs read from prose, arrows of other parts, other prose, and mentions."""
        if edge.is_from_prose:
            return 1 if edge.type == "depends_on" else 3
        if edge.basis is EdgeBasis.NAMED:
            return 4 if self._nodes[edge.source].kind == self._nodes[edge.target].kind == "skill" else 2
        return 0

    def _is_undirected(self, edge: MapEdge) -> bool:
        return edge.type in self._symmetric and not edge.basis.is_in_text

    def _label(self, id_: str) -> str:
        node = self._nodes[id_]
        return {"skill": id_, "command": f"/{node.name}"}.get(node.kind, f"{node.kind} {node.name}")

    def _meant(self, session: Session, written: str) -> list[str]:
        """The parts that a name means. A plugin stands for all that it ships."""
        if skills := session.graph.resolver.resolve(written):
            return list(skills)
        named = [written, f"plugin/{written}", *(part.id for part in session.graph.layout.named(written.lstrip("/")))]
        if not (found := [id_ for id_ in named if id_ in self._nodes]):
            raise BadInput(f"there is no skill, agent, command or plugin `{written}`")
        return found + [edge.target for edge in self._shipped if edge.source in found]


def _edge_label(edge: MapEdge) -> str:
    return f"{edge.type}, {edge.basis}" if edge.is_from_prose else edge.type


def _ends(edges: Sequence[MapEdge]) -> dict[str, None]:
    return dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))


def _dot_text(text: str) -> str:
    # Graphviz reads `\N` and `&amp;` even between quotes.
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _with_data(element: ElementTree.Element, **values: str) -> None:
    for key, value in values.items():
        ElementTree.SubElement(element, "data", key=key).text = printable(value, keep="\n\t")
