"""The graph for drawing tools. A name is only ever a label, so that none can be read as syntax."""

import re
from collections.abc import Container, Mapping, Sequence
from xml.etree import ElementTree

from ..printing import printable
from ..repository import Skill
from ..workspace import ProseEdge, ShownEdge

MENTIONS = "mentions"

_DOT_STYLES = {
    "specializes": "arrowhead=empty",
    "similar_to": "style=dashed",
    "conflicts_with": "color=red, fontcolor=red",
}
_MERMAID_LINES = {"similar_to": "-.-", "conflicts_with": "x--x"}
_GRAPHML_FLAGS = ("symmetric", "from_prose")


def as_dot(skills: Mapping[str, Skill], edges: Sequence[ShownEdge], symmetric: Container[str]) -> str:
    nodes = _numbered(skills, edges)
    lines = [f"{node} [label={_dot_text(skill_id)}];" for skill_id, node in nodes.items()]
    for edge in edges:
        direction = "dir=none" if _is_undirected(edge, symmetric) else None
        style = "style=dotted" if isinstance(edge, ProseEdge) else _DOT_STYLES.get(edge.type)
        attributes = ", ".join(filter(None, [f"label={_dot_text(_label(edge))}", direction, style]))
        lines.append(f"{nodes[edge.source]} -> {nodes[edge.target]} [{attributes}];")
    return "digraph skills {\n    node [shape=box];\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def as_mermaid(skills: Mapping[str, Skill], edges: Sequence[ShownEdge], symmetric: Container[str]) -> str:
    """The graph in Mermaid, with only the skills that have an edge, since it draws a few hundred at most."""
    nodes = _numbered({}, edges)
    lines = [f'{node}["{mermaid_text(skill_id)}"]' for skill_id, node in nodes.items()]
    for edge in edges:
        if isinstance(edge, ProseEdge) or edge.type == MENTIONS:
            # A team's wording may give any text as a type.
            label = _label(edge) if edge.type.isidentifier() else mermaid_text(_label(edge))
            link = f'-.->|"{label}"|'
        else:
            arrow = _MERMAID_LINES.get(edge.type, "---") if edge.type in symmetric else "-->"
            link = f"{arrow}|{edge.type}|"
        lines.append(f"{nodes[edge.source]} {link} {nodes[edge.target]}")
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in lines)


def as_graphml(skills: Mapping[str, Skill], edges: Sequence[ShownEdge], symmetric: Container[str]) -> str:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in (("node", ("name", "path", "description")), ("edge", ("type", "origin", *_GRAPHML_FLAGS))):
        for key in keys:
            kind = "boolean" if key in _GRAPHML_FLAGS else "string"
            ElementTree.SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    graph, nodes = ElementTree.SubElement(root, "graph", edgedefault="directed"), _numbered(skills, edges)
    for skill_id, node in nodes.items():
        skill = skills.get(skill_id)
        about = {"path": skill.path, "description": skill.description or ""} if skill else {}
        _with_data(ElementTree.SubElement(graph, "node", id=node), name=skill_id, **about)
    for edge in edges:
        element = ElementTree.SubElement(graph, "edge", source=nodes[edge.source], target=nodes[edge.target])
        flags = {"symmetric": _is_undirected(edge, symmetric), "from_prose": isinstance(edge, ProseEdge)}
        _with_data(element, type=edge.type, origin=edge.origin, **{key: str(on).lower() for key, on in flags.items()})
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def mermaid_text(text: str) -> str:
    """Escapes text for a quoted label, where Mermaid reads HTML, Markdown and its own `#...;` codes."""
    return re.sub(r"[^\w .,/@-]|_", lambda found: f"#{ord(found[0])};", printable(text))


def _label(edge: ShownEdge) -> str:
    return f"{edge.type}, read from prose" if isinstance(edge, ProseEdge) else edge.type


def _is_undirected(edge: ShownEdge, symmetric: Container[str]) -> bool:
    return edge.type in symmetric and not isinstance(edge, ProseEdge)


def _numbered(skills: Mapping[str, Skill], edges: Sequence[ShownEdge]) -> dict[str, str]:
    ids = dict.fromkeys([*skills, *(end for edge in edges for end in (edge.source, edge.target))])
    return {skill_id: f"n{number}" for number, skill_id in enumerate(ids)}


def _dot_text(text: str) -> str:
    # Graphviz reads `\N` and `&amp;` even between quotes.
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _with_data(element: ElementTree.Element, **values: str) -> None:
    for key, value in values.items():
        ElementTree.SubElement(element, "data", key=key).text = printable(value, keep="\n\t")
