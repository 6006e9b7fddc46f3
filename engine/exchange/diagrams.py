"""The graph for drawing tools. A name is only ever a label, so that none can be read as syntax."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from xml.etree import ElementTree

from ..edits import ProseEdge, ShownEdge
from ..printing import printable
from ..views import MENTIONS
from .drawing import Drawing, Node

_DOT_STYLES = {
    "specializes": "arrowhead=empty",
    "similar_to": "style=dashed",
    "conflicts_with": "color=red, fontcolor=red",
}
_DOT_SHAPES = {"agent": "ellipse", "command": "cds", "hooks": "hexagon", "plugin": "folder"}
_MERMAID_LINES = {"similar_to": "-.-", "conflicts_with": "x--x"}
_MERMAID_SHAPES = {"agent": "([{}])", "command": ">{}]", "hooks": "{{{{{}}}}}", "plugin": "[[{}]]"}
# Mermaid's default `maxEdges` and `maxTextSize`. Beyond either it draws nothing.
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000
_GRAPHML_FLAGS = ("symmetric", "from_prose")


def as_dot(drawing: Drawing) -> str:
    """The graph for Graphviz. A plugin is a frame around what it ships, and a node too only if it has an arrow."""

    def node_line(id_: str, node: Node) -> str:
        shape = f", shape={_DOT_SHAPES[node.kind]}" if node.kind in _DOT_SHAPES else ""
        return f"{numbers[id_]} [label={_dot_text(node.label)}{shape}];"

    ends = _ends(drawing.edges)
    numbers = _numbered(id_ for id_, node in drawing.nodes.items() if node.kind != "plugin" or id_ in ends)
    frame = lambda number, name: f"subgraph cluster_{number} {{ label={_dot_text(name)};"  # noqa: E731
    lines = list(_framed(drawing, numbers, node_line, frame, "}"))
    for edge in drawing.edges:
        direction = "dir=none" if drawing.is_undirected(edge) else None
        style = "style=dotted" if isinstance(edge, ProseEdge) else _DOT_STYLES.get(edge.type)
        attributes = ", ".join(filter(None, [f"label={_dot_text(_label(edge))}", direction, style]))
        # Mentions are most of the arrows, and labels would hide the rest.
        attributes = 'tooltip="mentions", color=gray60, style=dotted' if edge.type == MENTIONS else attributes
        lines.append(f"{numbers[edge.source]} -> {numbers[edge.target]} [{attributes}];")
    return "digraph skills {\n    node [shape=box];\n    rankdir=LR;\n" + _indented(lines) + "}\n"


def as_mermaid(drawing: Drawing) -> str:
    """The parts that have an arrow, in Mermaid. Where it would refuse so many, the least sure arrows are left out."""
    edges = sorted(drawing.edges, key=lambda edge: _uncertainty(drawing, edge))
    stated = sum(not _uncertainty(drawing, edge) for edge in edges)
    count = max(stated, min(len(edges), _MERMAID_EDGES))
    while len(text := _flowchart(drawing, set(edges[:count]))) > _MERMAID_CHARACTERS and count > stated:
        count = max(stated, count - 10)
    return text


def as_graphml(drawing: Drawing) -> str:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    node_keys = ("name", "path", "description", "kind", "label")
    for owner, keys in (("node", node_keys), ("edge", ("type", "origin", *_GRAPHML_FLAGS))):
        for key in keys:
            kind = "boolean" if key in _GRAPHML_FLAGS else "string"
            ElementTree.SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    graph, numbers = ElementTree.SubElement(root, "graph", edgedefault="directed"), _numbered(drawing.nodes)
    for id_, node in drawing.nodes.items():
        about = {"path": node.path, "description": node.description or ""} if node.path else {}
        element = ElementTree.SubElement(graph, "node", id=numbers[id_])
        _with_data(element, name=id_, **about, kind=node.kind, label=node.label)
    for edge in (*drawing.edges, *drawing.shipments):
        element = ElementTree.SubElement(graph, "edge", source=numbers[edge.source], target=numbers[edge.target])
        flags = {"symmetric": drawing.is_undirected(edge), "from_prose": isinstance(edge, ProseEdge)}
        _with_data(element, type=edge.type, origin=edge.origin, **{key: str(on).lower() for key, on in flags.items()})
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def mermaid_text(text: str) -> str:
    """Escapes text for a quoted label, where Mermaid reads HTML, Markdown and its own `#...;` codes."""
    return re.sub(r"[^\w .,/@-]|_", lambda found: f"#{ord(found[0])};", printable(text))


def _label(edge: ShownEdge) -> str:
    return f"{edge.type}, read from prose" if isinstance(edge, ProseEdge) else edge.type


def _uncertainty(drawing: Drawing, edge: ShownEdge) -> int:
    """Ranks an arrow, to choose which to leave out.

    0 for a stated edge. Then come needs read from prose, arrows of other parts, other prose, and mentions.
    """
    if isinstance(edge, ProseEdge):
        return 1 if edge.type == "depends_on" else 3
    if edge.type != MENTIONS:
        return 0
    return 4 if drawing.nodes[edge.source].kind == drawing.nodes[edge.target].kind == "skill" else 2


def _flowchart(drawing: Drawing, shown: set[ShownEdge]) -> str:
    def node_line(id_: str, node: Node) -> str:
        return numbers[id_] + _MERMAID_SHAPES.get(node.kind, "[{}]").format(f'"{mermaid_text(node.label)}"')

    edges = [each for each in drawing.edges if each in shown]
    numbers = _numbered(_ends(edges))
    frame = lambda number, name: f'subgraph p{number}["{mermaid_text(name)}"]'  # noqa: E731
    lines = list(_framed(drawing, numbers, node_line, frame, "end"))
    for edge in edges:
        if isinstance(edge, ProseEdge) or edge.type == MENTIONS:
            # A team's wording may give any text as a type.
            label = _label(edge) if edge.type.isidentifier() else mermaid_text(_label(edge))
            link = f'-.->|"{label}"|'
        else:
            arrow = _MERMAID_LINES.get(edge.type, "---") if drawing.is_undirected(edge) else "-->"
            link = f"{arrow}|{edge.type}|"
        lines.append(f"{numbers[edge.source]} {link} {numbers[edge.target]}")
    if more := len(drawing.edges) - len(edges):
        lines.append(f'more["Arrows left out: {more:,}. Draw a part with --around, or all as DOT."]')
    return "flowchart LR\n" + _indented(lines)


def _framed(
    drawing: Drawing,
    ids: Iterable[str],
    node_line: Callable[[str, Node], str],
    opening: Callable[[int, str], str],
    closing: str,
) -> Iterator[str]:
    """The lines of the nodes, with those of each plugin in a frame."""
    by_plugin: dict[str | None, list[str]] = {}
    for id_ in ids:
        by_plugin.setdefault(drawing.nodes[id_].plugin, []).append(node_line(id_, drawing.nodes[id_]))
    for number, (plugin, lines) in enumerate(by_plugin.items()):
        yield from (opening(number, f"plugin {plugin}"), *(f"    {e}" for e in lines), closing) if plugin else lines


def _ends(edges: Sequence[ShownEdge]) -> dict[str, None]:
    return dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))


def _numbered(ids: Iterable[str]) -> dict[str, str]:
    return {id_: f"n{number}" for number, id_ in enumerate(ids)}


def _indented(lines: Iterable[str]) -> str:
    return "".join(f"    {line}\n" for line in lines)


def _dot_text(text: str) -> str:
    # Graphviz reads `\N` and `&amp;` even between quotes.
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _with_data(element: ElementTree.Element, **values: str) -> None:
    for key, value in values.items():
        ElementTree.SubElement(element, "data", key=key).text = printable(value, keep="\n\t")
